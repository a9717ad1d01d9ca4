import io
import zipfile
from pathlib import Path

import pytest

from dafny_binding import InputError, check_binding
from dafny_binding.sources import gathering, libraries
from dafny_binding.sources.loader import Loader

MANIFEST = 'doo_file_version = "1.0"\n[options]\nno-verify = false\n'
METHOD = "method M() returns (r: int) ensures P(r) { r := 1; }"
USER = f"module A {{ import opened S {METHOD} }}"
LIBRARY = """// s.dfy
include "gone.dfy"
module Unused { const text := @"
}
module S {
" }
@DisableNonlinearArithmetic
module {:options "/x"} S refines Base { }
const top := 1
abstract module Base {
  class C { var x: int }
  predicate P(r: int) { r in {1, 2} }
}
"""
STANDARD = "module Std.Math { import Core predicate P(r: int) { r > 0 } } module Std.Core { } module Std.Json { }"


def doo(program=LIBRARY, manifest=MANIFEST, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, text in {"manifest.toml": manifest, "program": program}.items():
            if text is not None:
                archive.writestr(zipfile.ZipInfo(name), "\ufeff" + text, method)
    return data.getvalue()


def modules(program):
    return sorted(Path(file.path).stem for file in program.others)


def binding(loaded):
    return check_binding(loaded.program, loaded.spec).components[-1].binding


def loaded_with(project, data):
    project({"dfyconfig.toml": 'options.library = ["s.doo"]', "a.dfy": USER, "s.doo": data})
    return Loader().load("a.dfy")


@pytest.mark.parametrize(
    "settings",
    [
        {"dfyconfig.toml": 'includes = ["*.dfy", "s.doo"]'},
        {"dfyconfig.toml": 'includes = ["*"]'},
        {"dfyconfig.toml": 'options.library = ["s.doo"]'},
        {"dafny-binding.toml": 'libraries = ["s.doo"]'},
    ],
)
def test_the_modules_that_are_used_are_taken_from_a_library(project, settings):
    folder = project({"a.dfy": USER, "s.doo": doo(), **settings})
    loaded = Loader().load("a.dfy")
    assert (binding(loaded), modules(loaded.program), loaded.program.problems) == ("bound", ["Base", "S"], ())
    (library,) = loaded.libraries
    assert (library.path, library.is_proved, library.is_standard) == (str(folder / "s.doo"), True, False)
    assert [loaded.library_of(file.path) for file in loaded.program.files] == [None, library, library]
    assert library.path in loaded.watched


def test_a_librarys_default_module_joins_the_programs(project):
    project({"a.dfy": METHOD, "s.doo": doo("predicate P(r: int) module X { } const c := 1")})
    project({"dafny-binding.toml": 'libraries = ["s.doo"]'})
    loaded = Loader().load("a.dfy")
    assert (binding(loaded), modules(loaded.program)) == ("bound", ["_module"])


@pytest.mark.parametrize(
    "manifest", [MANIFEST.replace("false", "true"), MANIFEST + "hidden-no-verify = true", 'doo_file_version = "1.0"']
)
def test_a_library_is_proved_only_if_its_manifest_says_so(project, manifest):
    assert not loaded_with(project, doo(manifest=manifest)).libraries[0].is_proved


def test_a_library_that_was_built_with_the_standard_one_turns_that_on(project):
    assert loaded_with(project, doo()).program.options == {}
    loaded = loaded_with(project, doo(manifest=MANIFEST + "standard-libraries = true"))
    assert loaded.program.options == {"standard-libraries": True}


def test_a_module_stays_parsed_until_its_library_changes(project):
    project({"dafny-binding.toml": 'libraries = ["s.doo"]', "s.doo": doo()})
    loader = Loader()
    first = loader.load(loader.set_buffer("a.dfy", USER))
    loader.refresh()
    assert loader.load(loader.set_buffer("a.dfy", USER + " ")).program.others == first.program.others
    project({"s.doo": doo("module S { }")})
    assert modules(loader.load("a.dfy").program) == ["S"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"version https://git-lfs.github.com/spec/v1", "not a Dafny library"),
        (doo()[:-30], "damaged"),
        (doo(program=None), "no `program`"),
        (doo(manifest=None), "no `manifest.toml`"),
        (doo(manifest="["), "not valid TOML"),
        (doo(manifest='doo_file_version = "2.0"'), "is 2.0, and this release reads 1.0"),
        (doo(manifest=" " * (2 << 20)), "`manifest.toml` is larger than the limit of 1 MB"),
        (doo(method=zipfile.ZIP_BZIP2), "not packed with Deflate"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_library_that_cannot_be_read_is_named_and_accuses_nobody(project, data, cause):
    loaded = loaded_with(project, data)
    (problem,) = loaded.program.problems
    assert problem.message.startswith("Cannot read the library s.doo")
    assert (cause in problem.message, binding(loaded), loaded.libraries) == (True, "unknown", ())


def test_a_program_that_unpacks_too_large_is_refused(project, monkeypatch):
    monkeypatch.setattr(libraries, "MAX_FILE_BYTES", 1 << 20)
    assert (
        "`program` is larger than the limit" in loaded_with(project, doo(" " * (2 << 20))).program.problems[0].message
    )


def test_a_damaged_byte_anywhere_is_noticed_or_harmless(project):
    whole = doo("module S { predicate P(r: int) }")
    for index in range(len(whole)):
        loaded = loaded_with(project, whole[:index] + bytes([whole[index] ^ 0xFF]) + whole[index + 1 :])
        assert (len(loaded.program.problems), modules(loaded.program)) in [(1, []), (0, ["S"])]


def test_too_many_libraries_are_refused(project, monkeypatch):
    monkeypatch.setattr(gathering, "MAX_LIBRARIES", 0)
    with pytest.raises(InputError, match="limit of 0 libraries"):
        loaded_with(project, doo())


def test_a_library_cannot_be_included(project):
    project({"a.dfy": 'include "s.doo"', "s.doo": doo()})
    assert "this is a compiled library" in Loader().load("a.dfy").program.problems[0].message


@pytest.mark.parametrize(
    "text",
    [
        f"import opened Std.Math {METHOD}",
        f"module A {{ module B {{ import opened Std.Math {METHOD} }} }}",
        f"module A refines Std.Math {{ {METHOD} }}",
        METHOD.replace("P(", "Std.Math.P("),
    ],
)
def test_the_standard_library_needs_no_setting(project, text):
    project({"a.dfy": text, "dafny/std.doo": doo(STANDARD)})
    loaded = Loader(lambda: "dafny/std.doo").load("a.dfy")
    assert (binding(loaded), modules(loaded.program)) == ("bound", ["Std.Core", "Std.Math"])
    assert (loaded.program.options, loaded.libraries[0].is_standard) == ({"standard-libraries": True}, True)
    assert len(Loader(lambda: None).load("a.dfy").program.problems) == 1


def test_the_standard_library_has_a_second_part_and_serves_a_spec(project):
    second = doo("module Std.FileIO { import Math }")
    project({"a.dfy": "", "a.spec.dfy": "import Std.FileIO", "s.doo": doo(STANDARD), "s-notarget.doo": second})
    loaded = Loader(lambda: "s.doo").load("a.dfy")
    assert modules(loaded.spec) == ["Std.Core", "Std.FileIO", "Std.Math"]
    assert all(loaded.library_of(file.path).is_standard for file in loaded.spec.others)


@pytest.mark.parametrize(
    "files",
    [
        {"a.dfy": '// import Std.Math\nconst s := "Std.Math"'},
        {"a.dfy": "module Math { } module A { import Math }"},
        {"a.dfy": "datatype K = Std | Other const k := K.Std.Other?"},
        {"a.dfy": "module Std.Math { } import Std.Math"},
        {"a.dfy": "module A { module Std { module Math { } } import Std.Math }"},
        {"a.dfy": "import Std.Math", "dafny-binding.toml": "dafny.standard-libraries = false"},
        {"a.dfy": "import Std.Math", "dafny-binding.toml": 'libraries = ["s.doo"]', "s.doo": doo(STANDARD)},
    ],
)
def test_the_standard_library_is_not_looked_for_unless_it_is_needed(project, files):
    project(files)
    loaded = Loader(lambda: pytest.fail("looked for it")).load("a.dfy")
    assert not loaded.program.options.get("standard-libraries")


def test_a_missing_standard_library_is_said_once_with_the_remedy(project):
    text = f"module A {{ import opened Std.Math import Std.Json {METHOD} }}"
    project({"a.dfy": text, "a.spec.dfy": "import Std.Math"})
    loaded = Loader(lambda: None).load("a.dfy")
    (problem,) = loaded.program.problems
    assert (text[problem.start : problem.end], loaded.spec.problems) == ("Math", ())
    assert "Install Dafny 4.4 or later" in problem.message
