"""`dafny-binding diff` on folders and revisions, and in each format."""

import json
import subprocess

import pytest

SPEC = "module Spec { predicate Ok(x: int) { x > 0 } }\n"
IMPL = (
    'include "spec.dfy"\nmodule Impl { import opened Spec\n  method M() returns (r: int) ensures Ok(r) { r := 1; } }\n'
)
LAX = SPEC.replace("x > 0", "x >= 0")


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *identity, *arguments], capture_output=True, text=True, check=True).stdout


@pytest.fixture
def repository(project):
    folder = project({"src/spec.dfy": SPEC, "src/impl.dfy": IMPL, ".gitignore": "build/\n"})
    git("init", "-q")
    git("symbolic-ref", "HEAD", "refs/heads/main")
    git("add", ".")
    git("commit", "-qm", "First")
    return folder


@pytest.fixture
def changes(command):
    def run(*arguments):
        status, output, errors = command("diff", *arguments, "--format", "json")
        assert errors == ""
        return status, [(one["component"], one["change"], one["path"]) for one in json.loads(output)["changes"]]

    return run


WEAKER = (1, [("Spec.Ok", "weaker", "src/spec.dfy")])


def test_the_working_tree_against_a_revision(repository, project, changes):
    assert changes("main") == (0, [])
    project({"src/spec.dfy": LAX})
    before = git("status", "--porcelain", "--ignored")
    assert changes("main") == WEAKER
    assert changes("main", "src") == WEAKER
    assert changes("main", "src/impl.dfy") == WEAKER
    assert git("status", "--porcelain", "--ignored") == before


def test_two_revisions(repository, project, changes):
    project({"src/spec.dfy": LAX})
    git("commit", "-qam", "Second")
    project({"src/spec.dfy": "not Dafny"})
    assert changes("HEAD~1", "HEAD") == WEAKER
    assert changes("HEAD", "HEAD~1") == (0, [("Spec.Ok", "stronger", "src/spec.dfy")])


def test_a_folder_may_have_the_name_of_a_branch(repository, project, changes):
    project({"main/notes.txt": "", "src/spec.dfy": LAX})
    assert changes("main") == WEAKER


def test_ignored_files_are_no_change(repository, project, changes):
    project({"build/copy.dfy": "lemma L() ensures false { assume false; }"})
    assert changes("main") == (0, [])


def test_a_declaration_that_moves(repository, project, changes):
    (repository / "src/spec.dfy").unlink()
    project({"src/impl.dfy": SPEC + IMPL.split("\n", 1)[1]})
    assert changes("main") == (0, [])
    project({"src/impl.dfy": LAX + IMPL.split("\n", 1)[1]})
    assert changes("main") == (1, [("Spec.Ok", "weaker", "src/impl.dfy")])


def test_a_deleted_file_loses_its_contracts(repository, changes):
    (repository / "src/impl.dfy").unlink()
    assert changes("main") == (1, [("Impl.M", "removed", "src/impl.dfy")])
    assert ("Impl.M", "removed", "src/impl.dfy") in changes("main", "src/impl.dfy")[1]


def test_an_import_that_is_turned_in_another_file(project, changes):
    library = "module A { predicate P(x: int) { x > 0 } } module B { predicate P(x: int) { true } }\n"
    user = 'include "l.dfy"\nmodule U { import L  method M() returns (r: int) ensures L.X.P(r) { } }'
    for side, target in (("old", "A"), ("new", "B")):
        project({f"{side}/l.dfy": library + f"module L {{ import X = {target} }}", f"{side}/u.dfy": user})
    assert changes("old", "new") == (1, [("U.M", "weaker", "new/u.dfy")])


def test_a_solution_against_its_own_spec(project, changes):
    header = "method M() returns (r: int) ensures r > 0"
    project({"a.spec.dfy": header, "a.dfy": header + " { r := 1; }"})
    assert changes("a.spec.dfy", "a.dfy") == (0, [])


def test_a_syntax_error_does_not_pass(repository, project, command):
    project({"src/impl.dfy": IMPL.replace("r := 1;", "r := ;")})
    status, output, errors = command("diff", "main")
    assert status == 2
    assert "src/impl.dfy:3" in errors
    assert "Not everything could be compared." in output


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["mian"], "mian: no such file, folder or git revision"),
        (["main", "nowhere"], "nowhere: no such file, folder or git revision"),
        (["src", "src/spec.dfy"], "a file and a folder"),
        (["src/spec.dfy"], "give a second file or folder"),
        (["--", "--output=x"], "no such file, folder or git revision"),
    ],
)
def test_bad_arguments(repository, command, arguments, cause):
    status, output, errors = command("diff", *arguments)
    assert (status, output) == (2, "")
    assert cause in errors


def test_outside_a_repository(project, command, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(project({"a.dfy": SPEC}).parent))
    status, _, errors = command("diff", "main")
    assert status == 2
    assert "no git repository" in errors


def test_the_formats_agree(project, command):
    project({"old/spec.dfy": SPEC, "old/impl.dfy": IMPL, "new/spec.dfy": LAX})
    project({"new/impl.dfy": IMPL.replace("r := 1;", "assume false;")})
    said = {name: command("diff", "old", "new", "--format", name) for name in ("text", "markdown", "sarif", "github")}
    for status, output, _ in said.values():
        assert status == 1
        assert "now accepts `r = 0`" in output
        assert "assume false" in output
    (run,) = json.loads(said["sarif"][1])["runs"]
    assert {result["ruleId"] for result in run["results"]} == {"weakened-contract", "new-assumption"}
    assert "::warning file=new/spec.dfy,line=1," in said["github"][1]


def test_text_stays_text_in_markdown(project, command):
    lemma = "lemma L() ensures true {{ {} }}"
    project({"old.dfy": lemma.format(""), "new.dfy": lemma.format('assume "` <img src=x> @all" == "";')})
    _, output, _ = command("diff", "old.dfy", "new.dfy", "--format", "markdown")
    assert '`` assume "` <img src=x> @all" == ""' in output
