import asyncio
import runpy
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from dafny_binding import InputError, Policy, assess, assess_async
from tests.audit.support import DEFINITIONS, HOLLOW, INLINE, LOOSE, MISSING, SPEC, TESTS, TIGHT, WEAK, jsonl, solution
from tests.dafny import ROOT
from tests.verifier.support import is_running, wait_until

NO_DAFNY = Policy(verify=False)


def test_a_good_answer_passes_with_nothing_to_say(fake):
    found = assess(f"Here:\n```dafny\n{TIGHT}```", SPEC, TESTS)
    assert (found.verifier, found.binding, found.behaviour) == ("accepted", "bound", "tight")
    assert (bool(found), found.feedback, found.source) == (True, "", TIGHT)


@pytest.mark.parametrize(
    ("behaviour", "passing"),
    [("tight", [TIGHT]), ("loose", [TIGHT, LOOSE]), ("unrefuted", [TIGHT, LOOSE]), (None, [TIGHT, LOOSE, WEAK])],
)
def test_the_policy_decides_but_never_waives_b(behaviour, passing):
    policy = Policy(verify=False, behaviour=behaviour)
    texts = (TIGHT, LOOSE, WEAK, HOLLOW, INLINE, MISSING)
    assert [text for text in texts if assess(text, SPEC, policy=policy).passed] == passing


def test_feedback_has_the_finding_its_line_its_witness_and_a_clause():
    lines = assess(WEAK, SPEC, policy=NO_DAFNY).feedback.splitlines()
    assert lines[1].startswith("- C (faithful): weak.")
    assert "  > ensures SameSize(x, r)" in lines
    for start in (
        "warning[weak-ensures] on line 2: ",
        "  input: x = ",
        "  accepted: r = ",
        "  ensures IsAbs(x, r)  //",
    ):
        assert any(line.startswith(start) for line in lines), start


@pytest.mark.parametrize("spec", [SPEC, SPEC + "  ensures IsAbs(x, r)\n"])
def test_feedback_offers_no_clause_that_would_excuse_a_wrong_body(spec):
    (offer,) = assess(solution(None, "r := 0;"), spec, policy=NO_DAFNY).feedback.split("best first:\n")[1].splitlines()
    assert offer.startswith("  ensures IsAbs(x, r)  // ") and "the body breaks it: it gives `r = 0`" in offer


def test_a_precondition_cannot_dodge_the_tests():
    narrowed = TIGHT.replace("  ensures", "  requires x >= 0\n  ensures")
    found = assess(narrowed, DEFINITIONS, TESTS, policy=NO_DAFNY)
    assert (found.passed, found.binding, "narrow-requires" in found.feedback) == (False, "bound", True)


@pytest.mark.parametrize("start", ["lemma", "ghost method", "method {:test}"])
def test_a_decoy_cannot_take_the_place_of_what_is_tested(start):
    answer = f"{start} Abs(x: int) returns (r: int) {{ r := 0; }}\n" + TIGHT.replace("method Abs", "method Decoy")
    found = assess(answer, DEFINITIONS, [test | {"method": "Abs"} for test in TESTS], policy=NO_DAFNY)
    assert (found.passed, found.binding, "`Abs`" in found.feedback) in [
        (False, "no-component", True),
        (False, "hollow", True),
    ]


def test_files_and_fixtures_can_be_given(project):
    fixtures = "method Main() { var r := Abs(-3); expect r == -3; }"
    project({"abs.dfy": TIGHT, "spec.dfy": SPEC, "t.jsonl": jsonl(TESTS)})
    assert assess(Path("abs.dfy"), Path("spec.dfy"), Path("t.jsonl"), policy=NO_DAFNY).passed
    assert [d.code for d in assess(TIGHT, SPEC, fixtures, policy=NO_DAFNY).diagnostics] == ["wrong-ensures"]


@pytest.mark.parametrize("answer", ["", "I cannot.", "method Abs(", "\0\ud800" + TIGHT, "method M() {" * 5000])
def test_a_bad_answer_fails_and_never_raises(answer):
    found = assess(answer + "?", SPEC, policy=NO_DAFNY)
    assert (found.passed, found.feedback.splitlines()[0]) == (False, "The solution does not pass.")


def test_the_callers_own_mistakes_raise(no_dafny):
    with pytest.raises(InputError, match="no Dafny at"):
        assess(TIGHT, SPEC)
    with pytest.raises(InputError, match="the text of the spec"):
        assess(TIGHT, "spec.dfy", policy=NO_DAFNY)
    with pytest.raises(InputError, match="tests:1: "):
        assess(TIGHT, SPEC, "{oops", policy=NO_DAFNY)
    with pytest.raises(TypeError, match="`solution` must be text or a path"):
        assess(None, SPEC)
    with pytest.raises(ValueError, match="behaviour"):
        Policy(behaviour="weak")


def test_a_crash_of_dafny_is_no_pass(fake):
    found = assess(TIGHT + "// crash", SPEC)
    assert (found.passed, found.verifier, "crashed" in found.error) == (False, "error", True)


def test_threads_get_the_same_results():
    texts = [TIGHT, WEAK, HOLLOW, INLINE] * 4
    with ThreadPoolExecutor(8) as threads:
        found = list(threads.map(lambda text: assess(text, SPEC, policy=NO_DAFNY), texts))
    assert found == [assess(text, SPEC, policy=NO_DAFNY) for text in texts[:4]] * 4


async def test_cancelling_a_task_ends_its_dafny(fake):
    task = asyncio.create_task(assess_async(TIGHT + "// hang", SPEC))
    await asyncio.to_thread(wait_until, lambda: fake.runs("hang"))
    task.cancel()
    await asyncio.to_thread(wait_until, lambda: not is_running(fake.runs("hang")[0]))
    found = await asyncio.gather(assess_async(TIGHT, SPEC), assess_async(INLINE, SPEC))
    assert (task.cancelled(), [result.passed for result in found]) == (True, [True, False])


@pytest.mark.live
def test_feedback_has_dafnys_error_and_the_clause_that_failed(dafny):
    found = assess(solution("IsAbs(x, r)", "r := x;"), SPEC)
    assert (found.passed, found.verifier, found.binding) == (False, "rejected", "bound")
    assert "error[verification-error]" in found.feedback
    assert "  > ensures IsAbs(x, r)\n" in found.feedback


def test_the_example_loop_repairs_with_the_callers_generator(fake):
    repair = runpy.run_path(str(ROOT / "examples" / "repair_loop.py"))["repair"]
    prompts, answers = [], iter([MISSING, WEAK, TIGHT])
    result = repair(lambda prompt: prompts.append(prompt) or next(answers), SPEC)
    assert (result.passed, len(prompts)) == (True, 3)
    assert "missing" in prompts[1] and "weak-ensures" in prompts[2]
