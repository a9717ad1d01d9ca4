import sys
from pathlib import Path

import pytest

from dafny_binding import InputError, check_binding
from dafny_binding.sources.loader import Loader

USER = "module A { import opened S method M() returns (r: int) ensures P(r) { r := 1; } }"
SPEC = "module S { predicate P(r: int) { r > 0 } }"


def binding(loaded):
    return check_binding(loaded.program).components[-1].binding


@pytest.mark.parametrize(
    ("settings", "other", "is_read"),
    [
        ("", ".hidden/s.dfy", True),
        ("", "s.dfyi", False),
        ('includes = ["*.dfy", "*.dfyi"]', "s.dfyi", True),
        ('includes = ["*.*"]', "s.dfyi", True),
        ('includes = ["**.dfy"]', "x/y/s.dfy", True),
        ('includes = ["a.dfy", "*/S.DFY"]', "x/s.dfy", True),
        ('includes = ["a.dfy", "*/s.dfy"]', "x/y/s.dfy", False),
        ('includes = ["a.dfy", "x**/s.dfy"]', "x/y/s.dfy", False),
        ('includes = ["a.dfy", "x/"]', "x/y/s.dfy", True),
        ('includes = ["a.dfy", "x"]', "x/s.dfy", False),
        ('includes = ["a.dfy", "?*.dfy"]', "s.dfy", False),
        ('includes = ["*.dfy", "{x}/*.dfy"]', "{x}/s.dfy", True),
        ('includes = ["*.dfy", "x/**/*.dfy", "**/t.dfy"]', "x/y/s.dfy", True),
        ("includes = ['a.dfy', 'x\\*.dfy']", "x/s.dfy", True),
        ('excludes = ["x"]', "x/y/s.dfy", False),
        ('excludes = ["**/Y"]', "x/y/s.dfy", False),
        ('excludes = ["y"]', "x/y/s.dfy", True),
        ('includes = ["a.dfy"]\n[options]\nlibrary = "x/s.dfy, x"', "x/s.dfy", True),
        ('includes = ["a.dfy"]\n[options]\nlibrary = ["x"]', "x/.y/s.dfy", True),
    ],
)
def test_patterns_mean_what_they_do_to_dafny(project, settings, other, is_read):
    project({"dfyconfig.toml": settings, "a.dfy": USER, other: SPEC})
    loaded = Loader().load("a.dfy")
    assert (loaded.project is not None, loaded.program.problems) == (True, ())
    assert binding(loaded) == ("bound" if is_read else "unknown")


@pytest.mark.parametrize(
    ("own", "base", "files"),
    [
        ("", "", ["a.dfy", "s.dfy"]),
        ("", "includes = []", ["a.dfy", "s.dfy"]),
        ("", 'includes = ["../app/a.dfy"]', ["a.dfy"]),
        ('includes = ["a.dfy"]', 'includes = ["*.dfy"]', ["a.dfy", "b.dfy"]),
        ('excludes = ["../common/*.dfy"]', 'includes = ["*.dfy"]', ["a.dfy", "s.dfy"]),
        ('includes = ["a.dfy", "s.dfy"]', 'excludes = ["../app/s.dfy"]', ["a.dfy", "s.dfy"]),
        ("", 'excludes = ["../app/s.dfy"]', ["a.dfy"]),
    ],
)
def test_a_base_lends_its_patterns_and_has_no_default(project, own, base, files):
    settings = {"app/dfyconfig.toml": f'base = "../common/base.toml"\n{own}', "common/base.toml": base}
    project({"app/a.dfy": "", "app/s.dfy": "", "common/b.dfy": "", **settings})
    assert [Path(path).name for path in Loader().load("app/a.dfy").project.files] == files


def test_the_search_goes_upwards_until_a_project_covers_the_file_or_cannot_be_read(project):
    folder = project({"dfyconfig.toml": "", "s.dfy": SPEC, "x/dfyconfig.toml": "includes = []", "x/a.dfy": USER})
    loaded = Loader().load("x/a.dfy")
    assert (loaded.project.path, binding(loaded)) == (str(folder / "dfyconfig.toml"), "bound")
    project({"x/dfyconfig.toml": "include = []"})
    loaded = Loader().load("x/a.dfy")
    assert loaded.project is None
    assert "unknown key `include`; did you mean `includes`?" in loaded.program.problems[0].message


def test_a_library_that_is_a_project_is_read_as_sources_with_its_own_libraries(project):
    project(
        {
            "app/dfyconfig.toml": 'options.library = ["../lib/dfyconfig.toml"]',
            "app/a.dfy": USER,
            "lib/dfyconfig.toml": 'options.library = ["../app/dfyconfig.toml", "../core"]',
            "lib/s.dfy": "module S refines Core { }",
            "core/c.dfy": SPEC.replace("S", "Core"),
        }
    )
    loaded = Loader().load("app/a.dfy")
    assert (binding(loaded), loaded.libraries, loaded.program.options, loaded.program.problems) == ("bound", (), {}, ())


@pytest.mark.parametrize("name", ["gone.dfy", "gone", "gone.toml", "gone.doo"])
def test_a_missing_library_is_named_and_the_rest_is_read(project, name):
    project({"dfyconfig.toml": f'options.library = ["{name}"]', "a.dfy": USER, "s.dfy": SPEC})
    loaded = Loader().load("a.dfy")
    assert ([name in problem.message for problem in loaded.program.problems], binding(loaded)) == ([True], "bound")


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_a_link_to_a_folder_is_followed_once(project):
    project({"app/dfyconfig.toml": "", "app/a.dfy": USER, "vendor/s.dfy": SPEC})
    for link, target in {"app/v": "../vendor", "app/up": "..", "vendor/back": "../app", "app/self": "self"}.items():
        Path(link).symlink_to(target)
    loaded = Loader().load("app/a.dfy")
    assert (binding(loaded), len(loaded.project.files)) == ("bound", 2)


def test_the_callers_options_come_before_the_projects_and_those_before_the_configurations(project):
    configuration = 'version = 1\n[dafny]\nfunction-syntax = 3\nunicode-char = false\ngeneral-traits = "Full"'
    project({"a.dfy": "", "dafny-binding.toml": configuration})
    options = {"function-syntax": "3", "unicode-char": False, "general-traits": "full"}
    assert Loader().load("a.dfy").program.options == options
    settings = '[options]\nunicode-char = true\nresource-limit = 10e6\nreferrers = true\nsolver-path = "x"'
    project({"dfyconfig.toml": settings + '\nerror-limit = "many"'})
    loaded = Loader(options={"referrers": "false"}).load("a.dfy")
    assert loaded.program.options == options | {"unicode-char": True, "resource-limit": 10_000_000, "referrers": False}
    assert str(loaded.program.options["resource-limit"]) == "10000000"


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("unicode-chars = true", "did you mean `unicode-char`"),
        ('solver-path = "z3"', "unknown Dafny option"),
        ("no-verify = true", "unknown Dafny option"),
        ("unicode-char = 1", "true or false"),
        ("function-syntax = 5", "one of 3, 4"),
        ("resource-limit = 1.5", "whole number"),
        ("resource-limit = 1e10", "whole number"),
        ("verification-time-limit = -1", "whole number"),
    ],
)
def test_a_wrong_option_is_refused(project, entry, cause):
    project({"a.dfy": "", "dafny-binding.toml": f"[dafny]\n{entry}"})
    with pytest.raises(InputError, match=f"^dafny-binding.toml: .*{cause}"):
        Loader().load("a.dfy")


def test_a_wrong_option_from_the_caller_is_refused(project):
    project({"a.dfy": ""})
    with pytest.raises(InputError, match="unknown Dafny option `plugin`"):
        Loader(options={"plugin": "x.dll"}).load("a.dfy")
