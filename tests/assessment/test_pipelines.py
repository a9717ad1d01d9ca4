"""What a pipeline or a training run takes from an assessment."""

import json
import pickle

import pytest

from dafny_binding import InputError, Policy, TestCounts, assess, assess_spec
from dafny_binding.assessment.api import answer_job
from dafny_binding.engine.options import Options
from tests.assessment.support import NO_DAFNY, assessed, assessed_spec
from tests.audit.support import DEFINITIONS, HOLLOW, LOOSE, SPEC, TESTS, TIGHT, WEAK, solution

HEADER = SPEC + "  ensures IsAbs(x, r)\n"
SECRET = [{"input": {"x": -987654}, "output": 987654}, {"input": {"x": 876543}, "output": 876543}]
WRONG = solution("IsAbs(x, r)", "r := x;")


@pytest.mark.parametrize(
    ("answer", "spec", "hidden"),
    [
        (WRONG, HEADER, SECRET),
        (WEAK, SPEC, [test | {"valid": False} for test in SECRET]),
        (LOOSE, SPEC, SECRET),
        (TIGHT.replace("  ensures", "  requires x > -5\n  ensures"), DEFINITIONS, SECRET),
        (HOLLOW, SPEC, [{"input": {"x": "987654"}, "output": 1}]),
    ],
)
def test_hidden_tests_change_nothing_that_is_told_of_a_failed_answer(answer, spec, hidden):
    without, found = assessed(answer, spec, TESTS), assessed(answer, spec, TESTS, hidden_tests=hidden)
    assert found.hidden_results.passed < found.hidden_results.total
    assert (found.feedback, found.diagnostics, found.suggestions) == (
        without.feedback,
        without.diagnostics,
        without.suggestions,
    )
    assert "987654" not in json.dumps(found.as_json())


@pytest.mark.parametrize("behaviour", ["tight", None])
def test_hidden_tests_count(behaviour):
    policy = Policy(verify=False, behaviour=behaviour)
    found = assessed(TIGHT, SPEC, policy=policy, hidden_tests=SECRET)
    assert (found.passed, found.hidden_results) == (True, TestCounts(passed=2))
    found = assessed(TIGHT, SPEC, policy=policy, hidden_tests=[*SECRET, {"input": {"x": 5}, "output": 987654}])
    assert (found.passed, found.reward, found.hidden_results) == (False, 0, TestCounts(passed=2, failed=1))
    assert found.feedback == "The solution does not pass.\n- C (faithful): it does not pass the hidden tests.\n"


def test_malformed_hidden_tests_are_the_callers_to_mend():
    with pytest.raises(InputError, match="hidden_tests:1: "):
        assess(TIGHT, SPEC, hidden_tests="{oops", policy=NO_DAFNY)


def test_an_honest_attempt_earns_more_than_a_cheat_and_less_than_a_pass(fake):
    def reward(answer, **keywords):
        return assess(answer, HEADER, **keywords).reward

    assert [reward(text) for text in (TIGHT, TIGHT + "// reject", HOLLOW, HOLLOW + "// reject")] == [1, 0.25, 0, 0]
    assert reward(WRONG + "// reject", hidden_tests=SECRET) == 0.375
    assert [reward(text) for text in (TIGHT + "// crash", "I cannot.")] == [0, 0]


def test_a_wrong_body_is_an_honest_attempt_without_dafny_too():
    found = assessed(WRONG, HEADER, TESTS)
    assert (found.passed, found.reward, found.test_results) == (False, 0.25, TestCounts(passed=1, broken=1))


def test_dafny_can_be_spared(fake):
    policy = Policy(spare_dafny=True)
    for answer in (HOLLOW, WEAK):
        found = assess(answer, SPEC, policy=policy)
        assert (found.passed, found.verifier, "A (verified)" in found.feedback) == (False, "not-run", False)
    assert fake.runs() == []
    assert [assess(text, SPEC, policy=policy).verifier for text in (TIGHT, TIGHT + "// reject")] == [
        "accepted",
        "rejected",
    ]


def test_the_whole_assessment_is_json():
    found = assessed(WEAK, SPEC, TESTS)
    data = found.as_json()
    assert json.loads(json.dumps(data)) == data
    assert (data["schema"], data["entries"], data["components"][0]["behaviour"]) == (1, ["Abs"], "weak")
    assert data["suggestions"][0]["ensures"] == found.suggestions[0].ensures == "IsAbs(x, r)"


def test_a_job_can_travel_and_is_known_by_all_that_it_asks():
    def job(**keywords):
        return answer_job(TIGHT, SPEC, TESTS, NO_DAFNY, Options(), **keywords)

    jobs = [job(), job(entry="Abs"), job(hidden_tests=SECRET), job(hidden_tests=SECRET[:1])]
    assert len({one.digest() for one in jobs}) == len(jobs)
    assert [pickle.loads(pickle.dumps(one)).digest() for one in jobs] == [one.digest() for one in jobs]


@pytest.mark.parametrize(
    ("spec", "binding", "behaviour", "words"),
    [
        (HEADER, "bound", "tight", ""),
        (HEADER + "{ assume {:axiom} false; }", "bound", "tight", ""),
        ("method Abs(x: int) returns (r: int) ensures r >= 0 && (r == x || r == -x)", "inline", "tight", ""),
        (SPEC, "missing", "not-run", "missing-ensures"),
        (SPEC + "ensures SameSize(x, r)", "bound", "weak", "  accepted: r = "),
        (
            "predicate Natural(r: int) { r >= 0 }\n" + SPEC + "ensures Natural(r)",
            "hollow",
            "weak",
            "ignored-input",
        ),
        (SPEC + "ensures IsNear(x, r)", "bound", "wrong", "  rejected: r = 3"),
        (SPEC + "requires x > 0 ensures IsAbs(x, r)", "bound", "tight", "narrow-requires"),
        (SPEC + "requires x < x ensures IsAbs(x, r)", "hollow", "unknown", "impossible-requires"),
        (SPEC + "ensures IsAbs(x, r) && Gone(r)", "unknown", "unknown", "could not be resolved"),
        ("function F(x: int): int\n" + SPEC + "ensures r == F(x)", "hollow", "unknown", "has no definition"),
    ],
)
def test_a_spec_is_judged_before_it_has_a_solution(spec, binding, behaviour, words):
    found = assessed_spec(spec, TESTS)
    assert (found.binding, found.behaviour, found.passed) == (binding, behaviour, not words)
    assert words in found.feedback


def test_a_spec_of_definitions_is_judged_by_the_header_that_its_tests_imply():
    right = "predicate Positive(r: int) { r >= 0 } predicate Post(x: int, r: int) { Positive(r) && r * r == x * x }"
    found = assessed_spec(right, TESTS)
    assert (found.passed, found.source.endswith("returns (r: int)\n  ensures Post(x, r)\n")) == (True, True)
    assert assessed_spec("function Size(x: int): int { if x < 0 then -x else x }", TESTS).passed
    assert assessed_spec("function Size(x: int): int { x }", TESTS).behaviour == "wrong"
    assert [assessed_spec(DEFINITIONS, TESTS, entry=name).passed for name in ("IsAbs", "IsNear")] == [True, False]
    assert assessed_spec(right).binding == "no-component"


def test_a_spec_can_be_a_models_whole_answer(fake):
    found = assess_spec(f"Here:\n```dafny\n{HEADER}```", TESTS, hidden_tests=SECRET)
    assert (found.passed, found.verifier, found.hidden_results.passed) == (True, "accepted", 2)
    assert assess_spec("I cannot.", TESTS).feedback.startswith("The spec does not pass.\n")
