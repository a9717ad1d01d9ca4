import codecs
import os

import pytest

from dafny_binding import InputError, check_binding, parse_file
from dafny_binding.sources.decoding import decode
from dafny_binding.sources.loader import Loader

PREDICATE = "predicate P(r: int) { r > 0 }\n"
METHOD = "method M() returns (r: int) ensures P(r) { r := 1; }\n"
CLEAN = "// café\nconst c := 'é'\n/* naïve */ method M() returns (r: int)\n{ }\n"

SAVED = {
    "UTF-8 mark": codecs.BOM_UTF8 + CLEAN.encode(),
    "UTF-16 LE": codecs.BOM_UTF16_LE + CLEAN.encode("utf-16-le"),
    "UTF-16 BE": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "UTF-16 unmarked": CLEAN.encode("utf-16-le"),
    "UTF-32": CLEAN.encode("utf-32"),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "tabs": CLEAN.replace(" ", "\t").encode(),
    "Latin-1": CLEAN.encode("latin-1"),
    "Latin-1 beside UTF-8": CLEAN.encode().replace("café".encode(), b"caf\xe9"),
    "no final newline": CLEAN.rstrip().encode(),
}


def binding(path):
    loaded = Loader().load(path)
    return check_binding(loaded.program, loaded.spec).components[-1].binding


@pytest.mark.parametrize("form", SAVED)
def test_however_a_file_is_saved_it_reads_the_same_and_writes_back_whole(project, form):
    project({"clean.dfy": CLEAN, "é x/saved.DFY": SAVED[form]})
    assert check_binding(parse_file("é x/saved.DFY")) == check_binding(parse_file("clean.dfy"))
    decoded = decode(SAVED[form], "saved")
    assert decoded.encode(decoded.exact) == SAVED[form]


@pytest.mark.parametrize(
    ("path", "cause"),
    [("absent.dfy", "no such file"), ("binary.dfy", "binary"), ("d", "folder"), ("cut.dfy", "not valid UTF-16")],
)
def test_an_unreadable_file_is_named_with_its_cause(project, path, cause):
    project({"binary.dfy": b"\x7fELF\0\0\x01", "d/a.dfy": "", "cut.dfy": CLEAN.encode("utf-16")[:-1]})
    with pytest.raises(InputError, match=f"^{path}: .*{cause}"):
        parse_file(path)


def test_an_oversized_file_is_refused():
    with pytest.raises(InputError, match="limit of 32 MB"):
        decode(b" " * (33 << 20), "big.dfy")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_an_included_pipe_does_not_hang(project):
    os.mkfifo(project({"a.dfy": 'include "pipe.dfy"'}) / "pipe.dfy")
    assert "pipe or a device" in parse_file("a.dfy").problems[0].message


def test_includes_nest_and_are_read_once(project):
    project(
        {
            "src/a.dfy": 'include "..\\lib\\b.dfy" include "../lib/c.dfy"' + METHOD,
            "lib/b.dfy": 'include "c.dfy" method Unbound() returns (r: int)',
            "lib/c.dfy": PREDICATE,
        }
    )
    program = parse_file("src/a.dfy")
    report = check_binding(program)
    assert (len(program.files), report.bound, report.diagnostics) == (3, True, ())


def test_a_missing_include_accuses_nobody(project):
    project({"a.dfy": 'include "b.dfy"\n' + METHOD})
    report = check_binding(parse_file("a.dfy"))
    assert [(d.code, d.line, d.column) for d in report.diagnostics] == [("broken-include", 1, 9)]
    assert report.components[0].binding == "unknown"


def test_a_circle_of_includes_is_named_and_still_read(project):
    project({"a.dfy": 'include "b.dfy"\n' + METHOD, "b.dfy": 'include "a.dfy"\n' + PREDICATE})
    report = check_binding(parse_file("a.dfy"))
    assert report.bound
    assert [d.message for d in report.diagnostics] == [
        "These files include each other in a circle: a.dfy -> b.dfy -> a.dfy."
    ]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("", "bound"),
        ('includes = ["src/**/*.dfy", "lib/spec.dfy"]', "bound"),
        ('includes = ["src/*.dfy"]', "unknown"),
        ('excludes = ["lib/**"]', "unknown"),
        ('excludes = ["src/a.dfy"]', "unknown"),
        ('includes = ["src/*.dfy"]\nbase = "lib/base.toml"', "bound"),
        ('includes = ["src/*.dfy"]\n[options]\nlibrary = ["lib"]', "bound"),
        ("includes = 3", "unknown"),
        ('base = "dfyconfig.toml"', "unknown"),
    ],
)
def test_a_project_names_the_other_files(project, settings, expected):
    files = {
        "src/a.dfy": f"module A {{ import opened Spec {METHOD} }}",
        "lib/spec.dfy": f"module Spec {{ {PREDICATE} }}",
    }
    project({"dfyconfig.toml": settings, "lib/base.toml": 'includes = ["spec.dfy"]', **files})
    assert binding("src/a.dfy") == expected


def test_only_the_needed_files_of_a_library_are_loaded(project):
    project(
        {
            "dafny-binding.toml": 'libraries = ["std"]',
            "a.dfy": "module A { import Std.Sets " + METHOD.replace("P(", "Sets.Deep.P(") + "}",
            "std/sets.dfy": "module Std.Sets.Deep refines Base { }",
            "std/base.dfy": f"module Std.Base {{ {PREDICATE} }}",
            "std/other.dfy": "module Std.Other { }",
        }
    )
    assert (binding("a.dfy"), len(parse_file("a.dfy").files)) == ("bound", 3)


def test_the_given_spec_comes_before_a_pattern_and_a_pattern_before_the_sibling(project):
    folder = project({"out/x_1.dfy": "", "out/x_1.spec.dfy": "", "specs/x.dfy": "", "given.dfy": ""})
    assert Loader().load("out/x_1.dfy").spec.root.path == str(folder / "out" / "x_1.spec.dfy")
    project({"dafny-binding.toml": '[specs]\n"out/{id}_*.dfy" = "specs/{id}.dfy"'})
    assert Loader().load("out/x_1.dfy").spec.root.path == str(folder / "specs" / "x.dfy")
    assert Loader().load("out/x_1.dfy", "given.dfy").spec.root.path == str(folder / "given.dfy")
    project({"out/y_1.dfy": ""})
    with pytest.raises(InputError, match=r"the spec of .*y_1.dfy: .*y.dfy: no such file"):
        Loader().load("out/y_1.dfy")


def test_a_buffer_stands_in_for_its_file_and_a_changed_file_is_read_again(project):
    project({"a.dfy": 'include "b.dfy"', "b.dfy": "const disk := 1"})
    loader = Loader()
    loader.set_buffer("b.dfy", "const unsaved := 1")
    assert loader.load("a.dfy").program.others[0].source.text == "const unsaved := 1"
    loader.drop_buffer("b.dfy")
    assert loader.load("a.dfy").program.others[0].source.text == "const disk := 1"
    project({"b.dfy": "const changed := 1"})
    assert loader.load("a.dfy").program.others[0].source.text == "const changed := 1"
