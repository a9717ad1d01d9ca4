import io
import json
import subprocess
import sys

import pytest

from dafny_binding import __version__

BOUND = "predicate P(x: int, r: int) { r == x }\nmethod M(x: int) returns (r: int) ensures P(x, r) { r := x; }\n"
MISSING = "method M() returns (r: int) { r := 0; }\n"
INLINE = "method M(x: int) returns (r: int) ensures r == x { r := x; }\n"


@pytest.fixture
def check(command):
    return lambda *arguments: command("check", "--static", *arguments)


@pytest.fixture
def findings(check):
    def run(*arguments):
        files = json.loads(check("--format", "json", *arguments)[1])["files"]
        return [f"{d['line']} {d['code']} {d['severity']}" for file in files for d in file["diagnostics"]]

    return run


def test_text_shows_the_source_and_a_summary(project, check):
    project({"a.dfy": "\t/* 名 \x1b */ " + MISSING, "b.dfy": BOUND})
    assert check(".") == (
        1,
        "warning[missing-ensures]: `M` has no postcondition, so Dafny proves nothing about `r`. "
        "Add an `ensures` that says what is right.\n"
        " --> a.dfy:1:19\n"
        "1 |     /* 名 \ufffd */ method M() returns (r: int) { r := 0; }\n"
        "  |                       ^\n"
        "\n"
        "2 files, 2 components: 1 bound, 1 missing.\n"
        "1 warning. Try `dafny-binding explain missing-ensures`.\n",
        "",
    )


def test_colour_is_for_terminals(project, check, monkeypatch):
    project({"a.dfy": MISSING})
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    for name, value in {"TERM": "xterm", "TERM_PROGRAM": "any", "NO_COLOR": ""}.items():
        monkeypatch.setenv(name, value)
    assert "\x1b[1;33mwarning" in check("a.dfy")[1]
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in check("a.dfy")[1]


def test_verbose_lists_components(project, check):
    project({"a.dfy": BOUND})
    assert check("a.dfy", "--verbose")[1].startswith("a.dfy:2: M: bound to P\n")


@pytest.mark.parametrize(
    ("text", "flags", "status"),
    [
        (BOUND, [], 0),
        (INLINE, [], 0),
        (INLINE, ["--fail-on", "information"], 1),
        (MISSING, [], 1),
        (MISSING, ["--fail-on", "error"], 0),
        ("method (", ["--fail-on", "never"], 0),
        (BOUND, ["--spec", "absent.dfy"], 2),
        (BOUND, ["--jobs", "0"], 2),
    ],
)
def test_exit_status(project, check, text, flags, status):
    project({"a.dfy": text})
    assert check("a.dfy", *flags)[0] == status


def test_json_lists_each_file_once_and_a_bad_one_stops_nothing(project, check):
    project({"d/a.DFY": BOUND, "d/binary.dfy": b"\0\1\2", "d/.hidden/b.dfy": MISSING, "d/notes.txt": "x"})
    status, output, errors = check("d", "./d/a.DFY", "absent.dfy", "--format", "json")
    good, binary, absent = json.loads(output)["files"]
    assert (status, errors.count("\n")) == (2, 2)
    assert (binary["components"], absent["error"]) == ([], "absent.dfy: no such file")
    assert (good["spec"], good["verifier"], good["error"], good["diagnostics"]) == (None, "not-run", None, [])
    assert good["components"][1] == {
        "name": "M",
        "kind": "method",
        "line": 2,
        "binding": "bound",
        "references": ["P"],
        "helper": False,
        "hollow": False,
        "behaviour": "not-run",
        "verifier": "not-run",
    }


def test_a_folder_without_dafny_is_no_success(project, check):
    project({"d/notes.txt": ""})
    assert check("d")[::2] == (2, "dafny-binding: d: there are no .dfy files in this folder\n")


def test_standard_input(project, findings, monkeypatch):
    project({"a.spec.dfy": BOUND.split("\n")[0]})
    for flags, severity in (([], "information"), (["--stdin-path", "a.dfy"], "warning")):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(INLINE.encode("utf-16"))))
        assert findings("-", *flags) == [f"1 unbound-ensures {severity}"]


def test_what_was_not_read_is_not_called_clean(project, check, monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    status, output, errors = check("-")
    assert (status, errors) == (2, "dafny-binding: standard input is closed\n")
    assert output.endswith("No findings in what could be checked.\n")


def test_the_budget_has_the_limit_that_the_setting_has(project, command):
    status, _, errors = command("check", "a.dfy", "--budget", "1e308")
    assert (status, errors.splitlines()[-1].split(": ")[-1]) == (2, "'1e308' is more than 1000")


def test_sarif(project, check):
    project({"a b/é.dfy": "/* 😀 */ " + MISSING})
    log = json.loads(check(".", "absent.dfy", "--format", "sarif")[1])
    (run,) = log["runs"]
    (result,) = run["results"]
    assert (log["version"], run["invocations"][0]["executionSuccessful"]) == ("2.1.0", False)
    assert (result["ruleId"], result["level"]) == (run["tool"]["driver"]["rules"][0]["id"], "warning")
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%20b/%C3%A9.dfy"},
        "region": {"startLine": 1, "startColumn": 16, "endLine": 1, "endColumn": 17},
    }


def test_github_annotations_escape_users_text(project, check):
    project({"a,b%.dfy": "const c := % 1"})
    assert check(".", "--format", "github")[1] == (
        "::error file=a%2Cb%25.dfy,line=1,endLine=1,col=12,endColumn=12,title=syntax-error"
        "::expected an expression, found `%25`\n"
    )


IGNORE = "// dafny-binding: ignore[missing-ensures] any value will do\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (IGNORE + "// More words.\n" + MISSING, []),
        (MISSING.rstrip() + IGNORE, []),
        ("method M()\n" + IGNORE + "returns (r: int) { }", []),
        (IGNORE + MISSING + MISSING.replace("M", "N"), ["3 missing-ensures warning"]),
        (MISSING + IGNORE + MISSING.replace("M", "N"), ["1 missing-ensures warning"]),
        (IGNORE + f"module A {{ class C {{ {MISSING} }} }}\n" + MISSING, ["4 missing-ensures warning"]),
        (MISSING + "// dafny-binding: ignore-file[missing-ensures]", []),
        (f'const s := "{IGNORE.strip()}"\n' + MISSING, ["2 missing-ensures warning"]),
        (IGNORE + BOUND, ["1 stale-ignore warning"]),
        (IGNORE.replace("]", ", trivial-ensures]") + MISSING, ["1 stale-ignore warning"]),
        (IGNORE.replace("missing", "mising") + BOUND, ["1 stale-ignore warning"]),
        ("// dafny-binding: ignore\n" + BOUND, ["1 stale-ignore warning"]),
        (IGNORE.replace("missing", "weak") + BOUND, []),
    ],
)
def test_ignore_comments(project, findings, text, expected):
    project({"a.dfy": text})
    assert findings("a.dfy") == expected


def test_an_ignore_comment_leaves_the_binding(project, check):
    project({"a.dfy": IGNORE + MISSING})
    assert check("a.dfy") == (0, "1 file, 1 component: 1 missing.\nNo findings.\n", "")


def test_a_baseline_survives_edits_and_another_working_folder(project, check, findings, monkeypatch):
    folder = project({"src/a.dfy": MISSING})
    assert check("src", "--write-baseline", "known.json")[0] == 0
    project({"src/a.dfy": MISSING.replace("M", "New") + MISSING})
    monkeypatch.chdir(folder / "src")
    assert findings(".", "--baseline", "../known.json") == ["1 missing-ensures warning"]


def test_a_baseline_of_version_1_opens(project, check):
    row = '{"path": "a.dfy", "component": "M", "code": "missing-ensures", "count": 1}'
    project({"a.dfy": MISSING, "known.json": f'{{"version": 1, "findings": [{row}]}}'})
    status, output, _ = check("a.dfy", "--baseline", "known.json")
    assert (status, output.splitlines()[-1]) == (0, "No findings; 1 in the baseline.")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not JSON"),
        ("[]", "not a baseline"),
        ('{"version": 3, "findings": []}', "version 3"),
        ('{"version": 1, "findings": [1]}', "finding 1"),
    ],
)
def test_a_bad_baseline_is_refused(project, check, text, cause):
    project({"a.dfy": MISSING, "known.json": text})
    status, _, errors = check("a.dfy", "--baseline", "known.json")
    assert (status, cause in errors) == (2, True)


def test_the_nearest_configuration_sets_severities_and_excludes(project, findings):
    settings = 'exclude = ["generated", "old/*.dfy"]\n[severity]\nmissing-ensures = "error"'
    names = ["a.dfy", "x/generated/b.dfy", "old/c.dfy", "quiet/d.dfy"]
    project({"dafny-binding.toml": settings, "quiet/dafny-binding.toml": 'severity.missing-ensures = "off"'})
    project(dict.fromkeys(names, MISSING))
    assert findings(".") == findings("old/c.dfy") == ["1 missing-ensures error"]
    assert findings("old/c.dfy", "--force-exclude") == []


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("excludes = []", "unknown key `excludes`; did you mean `exclude`?"),
        ('exclude = "a"', "`exclude` must be a list of strings"),
        ('severity.missing-ensure = "off"', "unknown code `missing-ensure`"),
        ('severity.missing-ensures = "fatal"', "unknown severity `fatal`"),
        ('libraries = ["absent"]', "`absent` is not a folder"),
        ('specs."*.dfy" = "{id}.dfy"', "uses `{id}`"),
        ("version = 2", "reads version 1"),
        ("budget = 0", "`budget` must be"),
        ("exclude = [", "not valid TOML"),
    ],
)
def test_a_wrong_setting_is_named_once(project, check, settings, cause):
    project({"dafny-binding.toml": settings, "a.dfy": BOUND, "b.dfy": BOUND})
    status, _, errors = check("a.dfy", "b.dfy")
    assert (status, errors.count("\n")) == (2, 1)
    assert errors.startswith("dafny-binding: dafny-binding.toml: ")
    assert cause in errors


def test_spawned_workers_give_the_same_output_in_the_same_order(project, command):
    project({f"{number:02}.dfy": (BOUND, MISSING, INLINE)[number % 3] for number in range(12)})
    script = "import multiprocessing as m, dafny_binding.cli as c; m.set_start_method('spawn'); c.main()"
    arguments = ["check", ".", "--format", "json", "--jobs"]
    spawned = subprocess.run(
        [sys.executable, "-c", script, *arguments, "2"], capture_output=True, text=True, check=True
    )
    assert spawned.stdout == command(*arguments, "1")[1]


def test_the_static_check_loads_nothing_heavy(project):
    project({"a.dfy": BOUND})
    script = "import sys, dafny_binding.cli as c; c.main(['check', '--static', 'a.dfy']); print(*sys.modules)"
    loaded = set(subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split())
    assert "dafny_binding.syntax" in loaded
    assert not loaded & {"lsprotocol", "psutil", "asyncio", "dafny_binding.execute", "dafny_binding.verifier"}


def test_version_and_explain(command):
    assert command("--version") == (0, f"dafny-binding {__version__}\n", "")
    assert command("explain", "missing-ensures")[1].startswith("# missing-ensures\n")
    assert "did you mean `missing-ensures`" in command("explain", "missing-ensure")[2]
