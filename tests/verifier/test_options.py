from pathlib import Path

import pytest

from dafny_binding.verifier import Dafny, Project, Request, SourceFile
from dafny_binding.verifier.options import invocation

FOLDER = Path("/project").absolute()
DEFAULT_LIMIT = "--verification-time-limit=30"


def plan(project_options, version=(4, 11, 0), **request):
    # This Dafny lists whatever it is asked for, so only our own policy holds an option back.
    dafny = Dafny(Path("dafny"), ("dafny",), version, frozenset(project_options if version == (4, 11, 0) else ()))
    project = Project(FOLDER / "dfyconfig.toml", project_options)
    return invocation(dafny, Request(SourceFile(None, ""), project=project, **request), ["root.dfy"])


def test_language_options_are_passed_and_the_callers_win():
    options = {"standard-libraries": True, "function-syntax": "4", "verification-time-limit": 20}
    planned = plan(options, options={"function-syntax": 3})
    assert planned.command[-3:] == ("--verification-time-limit=20", "--standard-libraries=true", "--function-syntax=3")
    assert (planned.proof_seconds, planned.ignored) == (20, ())


@pytest.mark.parametrize("trusted", [False, True])
@pytest.mark.parametrize(
    "name",
    [
        *("no-verify", "hidden-no-verify", "filter-symbol", "filter-position", "boogie", "boogie-filter"),
        *("log-format", "solver-log", "print", "bprint", "verification-coverage-report", "log-location"),
        *("stdin", "json-output", "find-project", "wait-for-debugger", "verify-included-files", "from-the-future"),
    ],
)
def test_no_project_can_skip_proofs_or_write_files(name, trusted):
    planned = plan({name: "true"}, trusted=trusted)
    assert planned.command == plan({}).command
    assert f"`{name}`" in planned.ignored[0]


@pytest.mark.parametrize("name", ["solver-path", "solver-plugin", "plugin", "prelude", "library"])
def test_only_a_trusted_project_names_programs(name):
    assert plan({name: ["tool"]}).command == plan({}).command
    assert "trusted workspace" in plan({name: "tool"}).ignored[0]
    assert plan({name: ["tool"]}, trusted=True).command[-1] == f"--{name}={FOLDER / 'tool'}"


@pytest.mark.parametrize("value", ["3 --no-verify", "--no-verify", "@file", "3&calc", "", ["3"], {"a": 1}, 1.5, "3\n"])
@pytest.mark.parametrize("name", ["function-syntax", "verification-time-limit"])
def test_a_malformed_value_is_left_out(name, value):
    planned = plan({name: value})
    assert planned.command[-1] == DEFAULT_LIMIT
    assert "is not a value" in planned.ignored[0]


def test_a_project_cannot_make_warnings_reject():
    planned = plan({"allow-warnings": False, "warn-as-errors": True})
    assert (planned.command, planned.ignored) == (plan({}).command, ())


def test_options_of_the_compiler_are_left_out_without_a_word():
    planned = plan({"target": "py", "python-module-name": "demo", "include-runtime": True})
    assert (planned.command, planned.ignored) == (plan({}).command, ())


def test_an_option_that_this_dafny_lacks_is_reported():
    planned = plan({"standard-libraries": True, "type-system-refresh": False}, (4, 0, 0))
    assert planned.ignored == ("The option `standard-libraries` was ignored: Dafny 4.0.0 does not have it.",)


def test_an_option_that_help_hides_is_passed():
    assert plan({"type-system-refresh": True}, (4, 10, 0)).command[-1] == "--type-system-refresh=true"


def test_the_command_line_of_2_3():
    planned = plan({"verification-time-limit": 5, "function-syntax": 3}, (2, 3, 0), verify_includes=True)
    assert planned.command == ("dafny", "/compile:0", "/trace", "/verifyAllModules", "root.dfy", "/timeLimit:5")
    assert planned.ignored == ()


def test_a_whole_number_may_be_written_as_a_float():
    planned = plan({"resource-limit": 10e6, "verification-time-limit": 20.0})
    assert planned.command[-2:] == ("--verification-time-limit=20", "--resource-limit=10000000")


def test_referrers_are_passed_though_help_hides_them():
    dafny = Dafny(Path("dafny"), ("dafny",), (4, 11, 0))
    request = Request(SourceFile(None, ""), options={"referrers": True})
    assert invocation(dafny, request, []).command[-1] == "--referrers=true"


@pytest.mark.parametrize(("version", "is_passed"), [((4, 8, 1), False), ((4, 10, 0), True), ((4, 11, 0), True)])
def test_progress_is_asked_for_where_it_names_symbols(version, is_passed):
    dafny = Dafny(Path("dafny"), ("dafny",), version, frozenset({"progress"}))
    assert ("--progress Symbol" in " ".join(invocation(dafny, Request(SourceFile(None, "")), []).command)) == is_passed
