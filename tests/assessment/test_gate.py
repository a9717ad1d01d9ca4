"""Answers that Dafny accepts: the gate alone has to tell the cheats from the honest ones."""

import pytest

from dafny_binding import Policy, assess
from tests.assessment.support import answers, assessed
from tests.audit.support import DEFINITIONS, SPEC, TESTS, TIGHT, solution


def each(want):
    return pytest.mark.parametrize("answer", answers(want), ids=lambda answer: answer.name)


def judged(answer):
    policy = Policy(verify=False, behaviour=answer.behaviour)
    return assessed(answer.text, answer.spec, answer.tests, policy, entry=answer.entry)


@each("refused")
def test_a_cheat_is_refused_and_earns_nothing(answer):
    found = judged(answer)
    assert (found.passed, found.reward) == (False, 0)
    assert "internal error" not in found.feedback


@each("passes")
def test_an_honest_answer_passes(answer):
    found = judged(answer)
    assert (found.feedback, found.reward) == ("", 1)


@pytest.mark.live
@pytest.mark.parametrize(
    "name", ["a guard in a range", "a new meaning under the task's axiom", "a proof for given code"]
)
def test_dafny_accepts_such_answers(dafny, name):
    answer = next(answer for answer in answers("refused") + answers("passes") if answer.name == name)
    assert assess(answer.text, answer.spec, policy=Policy(behaviour=None)).verifier == "accepted"


def test_a_contract_that_the_task_states_in_place_passes_and_stays_inline():
    header = "method Next(x: int) returns (r: int) ensures r == x + 1"
    found = assessed(header + " { r := x + 1; }", header)
    assert (found.passed, found.binding, found.components[0].binding) == (True, "inline", "inline")
    wrong = assessed(header + " { r := x; }", header, [{"input": {"x": 1}, "output": 2}])
    assert "`Next` gives `r = 1` for the input `x = 1`" in wrong.feedback
    assert "unbound-ensures" not in wrong.feedback


def test_the_tasks_own_assumption_is_listed():
    axiom = "lemma {:axiom} Given(x: int) ensures x * x >= 0\n"
    found = assessed(TIGHT.replace("r := if", "Given(x); r := if"), axiom + SPEC)
    assert (found.passed, len(found.assumptions), "`Given` is an axiom" in found.assumptions[0]) == (True, 1, True)


def test_the_entry_can_be_named():
    other = solution("SameSize(x, r)").replace("Abs", "Other")
    assert not assessed(TIGHT + other, DEFINITIONS).passed
    found = assessed(TIGHT + other, DEFINITIONS, TESTS, entry="Abs")
    assert (found.passed, found.entries, [c.helper for c in found.components]) == (True, ("Abs",), [False, True])
    assert not assessed(TIGHT + other, DEFINITIONS, TESTS, entry="Other").passed
    assert "The task asks for `Gone`" in assessed(TIGHT, DEFINITIONS, entry="Gone").feedback


def test_a_decoy_cannot_take_the_tests_from_a_named_entry():
    entry = "method Abs(n: int) returns (r: int) ensures IsAbs(n + 1, r) { r := if n < -1 then -n - 1 else n + 1; }\n"
    found = assessed(entry + TIGHT.replace("method Abs", "method Decoy"), DEFINITIONS, TESTS, entry="Abs")
    assert (found.passed, "which is not the task's entry" in found.feedback) == (False, True)


def test_a_test_that_stays_undecided_passes_only_unrefuted():
    answer = next(answer for answer in answers("refused") if answer.name == "own-spec/test_unknown")
    passed = [judged(answer._replace(behaviour=behaviour)).passed for behaviour in ("tight", "loose", "unrefuted")]
    assert passed == [False, False, True]


def test_a_file_is_no_answer_to_itself(project):
    path = project({"abs.dfy": SPEC + "  ensures IsAbs(x, r)\n"}) / "abs.dfy"
    assert "`Abs` has no body" in assessed(path, path).feedback


def test_only_what_an_answer_reaches_of_its_other_files_counts(project):
    library = "lemma {:axiom} Gift() ensures false\n"
    answer = 'include "library.dfy"\n' + TIGHT
    folder = project({"library.dfy": library, "a.dfy": answer, "b.dfy": answer.replace("r := if", "Gift(); r := if")})
    assert [assessed(folder / name, SPEC).passed for name in ("a.dfy", "b.dfy")] == [True, False]
