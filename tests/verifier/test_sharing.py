"""The files of a project share one run, and each gets the result that it would have got alone."""

from pathlib import Path

import pytest
from attrs import evolve

from dafny_binding.verifier import Location, Message, Outcome, Project, Proof, Request, Result, RunVerdict, Verifier
from dafny_binding.verifier.sharing import shares
from tests.verifier.support import declared, source

pytestmark = pytest.mark.usefixtures("scratch")

FOLDER = Path("/project").absolute()
TEXTS = ["lemma A() { assume x; }\n", "lemma B() {}\nlemma C() ensures false {}\n", "predicate D() { true }\n"]


def project(texts, **settings):
    files = [source(FOLDER / f"{number}.dfy", text) for number, text in enumerate(texts)]
    others = [tuple(other for other in files if other is not file) for file in files]
    return [
        Request(file, rest, project=Project(FOLDER / "dfyconfig.toml", {}, rest), **settings)
        for file, rest in zip(files, others, strict=True)
    ]


@pytest.mark.parametrize("texts", [TEXTS, [*TEXTS, "lemma E() {}\n???"]])
def test_a_project_is_run_once(stand_in, calls, texts):
    with Verifier(stand_in, warm=False) as verifier:
        results = verifier.verify_each(project(texts))
        assert calls() == ["verify"]
        assert results == [verifier.verify(request) for request in project(texts)]


def test_other_programs_and_other_options_are_not_mixed(stand_in, calls):
    requests = project(TEXTS)[:2] + project(TEXTS, options={"function-syntax": 3})[:1] + project(["lemma C() {}"])
    with Verifier(stand_in, warm=False) as verifier:
        results = verifier.verify_each(requests)
    assert ([result.verdict[0] for result in results], calls()) == (list("araa"), ["verify"] * 3)


@pytest.mark.live
def test_a_project_is_run_once_by_the_installed_dafny(dafny):
    texts = ["module A { lemma L() ensures true {} }\n", "module B { lemma M() ensures false {} }\n"]
    requests = [evolve(each, root=evolve(each.root, declarations=declared(each.root.text))) for each in project(texts)]
    with Verifier(dafny) as verifier:
        results = verifier.verify_each(requests)
        assert results[0].output == results[1].output
        assert results == [verifier.verify(request) for request in requests]
    assert [result.verdict for result in results] == ["accepted", "rejected"]


@pytest.mark.parametrize(
    ("failed", "file", "known"),
    [("C", "1.dfy", [True] * 3), ("C", "0.dfy", [False, False, True]), ("Inherited", "1.dfy", [False] * 3)],
)
def test_a_failure_that_belongs_to_no_one_file_is_not_shared_out(failed, file, known):
    error = Message("error", Location(FOLDER / file, 1, 1, 0), "no")
    result = Result(RunVerdict.REJECTED, "", (error,), (Proof(failed, Outcome.FAILED),), finished=True)
    assert [share is not None for share in shares(result, project(TEXTS))] == known


def test_a_crash_is_not_shared_out():
    assert shares(Result(RunVerdict.ERROR, "Dafny crashed."), project(TEXTS)) == [None] * 3
