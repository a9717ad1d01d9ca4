"""VCG's agents and what sends them back. The gate is the real one, without Dafny, which test_generate.py adds."""

import json
from contextlib import closing

import pytest
from attrs import evolve

from dafny_binding import Policy
from dafny_binding.audit.backends import LocalRunner
from dafny_binding.engine.options import Options
from dafny_binding.generate.conversation import Conversation
from dafny_binding.generate.judge import Judge, gate_tests
from dafny_binding.generate.models.allowance import Allowance
from dafny_binding.generate.models.model import FunctionModel
from dafny_binding.generate.pipelines.outline import SentBack, parts_of, text_of
from dafny_binding.generate.pipelines.plan import read_plan
from dafny_binding.generate.pipelines.vcg import vcg
from dafny_binding.generate.prompting import Prompts, task_fields
from dafny_binding.generate.sample_log import SampleLog
from dafny_binding.generate.settings import Workbench
from dafny_binding.generate.tasks import read_tasks
from tests.generate.scripted import ALTERED, BODY, CHEAT, CODE, HEADER, IS_MAX, SPEC, TASK, WEAK_SPEC, Script

LARGER = "method Larger(x: int, y: int) returns (z: int)"
LARGER_HEADER = f"{LARGER}\n  ensures IsLarger(x, y, z)\n"
LARGER_SPEC = "predicate IsLarger(x: int, y: int, z: int) { z in {x, y} && x <= z && y <= z }\n" + LARGER_HEADER
LARGER_CODE = LARGER_HEADER + "{ z := if x < y then y else x; }\n"
USING_LARGER = CODE.replace("if a[i] > m { m := a[i]; }", "m := Larger(m, a[i]);")


def plan(*components):
    return json.dumps({"components": [{"purpose": "Its job.", **component} for component in components]})


TWO_STEPS = plan({"name": "Max", "uses": ["Larger"]}, {"name": "Larger", "signature": LARGER})


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    path = tmp_path_factory.mktemp("task") / "max.md"
    path.write_text(TASK)
    return read_tasks(path)[0]


@pytest.fixture(scope="module")
def runner():
    with closing(LocalRunner(1)) as runner:
        yield runner


@pytest.fixture
def run(task, runner, tmp_path):
    def run(script, rounds=3, obstacles=lambda _: None):
        policy, log = Policy(verify=False), SampleLog(tmp_path / "log.jsonl")
        bench = Workbench(runner=runner, policy=policy, options=Options(), dafny=None, target="rust", build_folder=None)
        conversation = Conversation(Allowance(FunctionModel(script), 1, None), Prompts(), log, rounds)
        return vcg(task, task_fields(task, "rust"), conversation, Judge(task, bench, log), obstacles)

    return run


def test_components_are_built_in_the_order_of_their_dependencies(run):
    script = Script(planner=[TWO_STEPS], spec=[LARGER_SPEC, SPEC], implementation=[LARGER_CODE, USING_LARGER])
    answer = run(script)
    assert answer.failure is None
    assert script.agents == ["planner", "spec", "implementation", "spec", "implementation"]
    assert [part.name for part in parts_of(answer.program)] == ["IsLarger", "Larger", "IsMax", "Max"]
    assert ":=" not in answer.spec


@pytest.mark.parametrize(
    ("spec", "told"),
    [
        (WEAK_SPEC, "accepted: m = "),
        (SPEC.replace("<= m", ">= m"), "wrong-ensures"),
        (SPEC.replace("|a| > 0", "|a| == 2"), "narrow-requires"),
        (SPEC.replace("a: seq<int>) returns", "a: seq<nat>) returns"), "must declare exactly this"),
        (IS_MAX + HEADER.replace("IsMax(a, m)", "m in a && forall x | x in a :: x <= m"), "uses a function"),
        (SPEC + "lemma Anything() ensures false\n", "`Anything` has no body"),
        ("predicate IsMax(a: seq<int>, m: int)\n" + HEADER, "`IsMax` has no body"),
        (SPEC.replace("{ m in a", "{ assume false; m in a"), "may assume nothing"),
        (SPEC.replace("ensures", "ensures {:axiom}"), "may assume nothing"),
        (SPEC + "  decreases *\n", "may assume nothing"),
        (SPEC + "method Other()\n", "Leave out the method `Other`"),
        ('include "max.md"\n' + SPEC, "no `include`"),
        (SPEC.replace("m in a &&", "m in a && &&"), "does not parse"),
        ("I would rather not.", "no Dafny"),
    ],
)
def test_a_bad_spec_goes_back_before_there_is_code(run, spec, told):
    script = Script(spec=[spec, SPEC])
    assert run(script).failure is None
    assert script.agents == ["planner", "spec", "spec", "implementation"]
    assert told in script.prompts("spec")[1].partition("# Why it came back")[2]


def test_a_body_in_a_spec_is_dropped(run):
    assert run(Script(spec=[SPEC + "{ assume false; }\n"])).spec == text_of(parts_of(SPEC))


@pytest.mark.parametrize(
    ("code", "told"),
    [
        (CHEAT, "skipped-proof"),
        (ALTERED, "spec-altered"),
        (CODE.replace("|a| > 0", "|a| > 0 requires |a| < 4"), "spec-altered"),
        (CODE.replace("  ensures IsMax(a, m)\n", ""), "does not pass"),
        (CODE.replace("method", "method {:verify false}"), "skipped-proof"),
        (HEADER + "{ m := a[0]; }\n", "m = 3"),
        (SPEC, "still unfilled"),
    ],
)
def test_bad_code_goes_to_the_prover_and_the_spec_stays(run, code, told):
    script = Script(implementation=[code], prover=[CODE])
    answer = run(script)
    assert script.agents == ["planner", "spec", "implementation", "prover"]
    assert told in script.prompts("prover")[0].partition("# Why it came back")[2]
    assert (answer.failure, answer.program) == (None, text_of(parts_of(SPEC + BODY)))


@pytest.mark.parametrize(
    ("replies", "agent", "told"),
    [
        ({"spec": [LARGER_SPEC, LARGER_SPEC.replace("x <= z", "true") + SPEC, SPEC]}, "spec", "is settled"),
        ({"implementation": [LARGER_CODE, f"{LARGER} {{ z := x; }}\n{CODE}"]}, "prover", "does not pass"),
    ],
)
def test_a_later_component_cannot_change_an_earlier_contract(run, replies, agent, told):
    honest = {"spec": [LARGER_SPEC, SPEC], "implementation": [LARGER_CODE, CODE], "prover": [CODE]}
    script = Script(planner=[TWO_STEPS], **honest | replies)
    assert LARGER_CODE.strip() in run(script).program
    assert told in script.prompts(agent)[-1]


def test_a_spec_that_the_prover_blames_is_written_again_with_all_that_rests_on_it(run):
    script = Script(
        planner=[TWO_STEPS],
        spec=[LARGER_SPEC, SPEC, LARGER_SPEC, SPEC],
        implementation=[LARGER_CODE, CHEAT, LARGER_CODE, USING_LARGER],
        prover=["**SPEC AT FAULT:** `Larger`: it says too little."],
    )
    assert run(script).failure is None
    assert script.agents[5:] == ["prover", "spec", "implementation", "spec", "implementation"]
    assert "it says too little" in script.prompts("spec")[2]


def test_a_spec_goes_back_when_the_code_finds_a_wrong_answer_that_it_accepts(run):
    # No search stumbles on this number.
    hole = f"m * m % 1000003 == {123457**2 % 1000003}"
    leaky = SPEC.replace("{ m in a", f"{{ {hole} || (m in a").replace("m }", "m) }")
    script = Script(spec=[leaky, SPEC], implementation=[HEADER + "{ m := 123457; }\n", CODE])
    assert run(script).failure is None
    assert script.agents == ["planner", "spec", "implementation", "spec", "implementation"]


def test_blame_does_not_get_a_weaker_spec_through(run):
    script = Script(spec=[SPEC, WEAK_SPEC], implementation=[CHEAT], prover=["SPEC AT FAULT: Max: too hard"])
    answer = run(script)
    assert (answer.failure, script.agents.count("spec")) == ("no-spec", 3)


@pytest.mark.parametrize(
    ("replies", "failure", "calls", "reason"),
    [
        ({"planner": ["First we think."]}, "no-plan", 3, "one JSON object"),
        ({"planner": [" \n"]}, "no-plan", 3, "The last reply was empty."),
        ({"spec": [WEAK_SPEC]}, "no-spec", 4, "accepted: m = "),
        ({"implementation": [CHEAT], "prover": [CHEAT]}, "not-proved", 6, "skipped-proof"),
        ({"implementation": [CHEAT], "prover": ["SPEC AT FAULT: Max: no"]}, "no-spec", 10, "at fault"),
    ],
)
def test_the_rounds_end(run, replies, failure, calls, reason):
    script = Script(**replies)
    answer = run(script)
    assert (answer.failure, len(script.calls)) == (failure, calls)
    assert reason in answer.reason


def test_what_cannot_be_translated_goes_back_and_is_not_lost_to_a_worse_repair(run):
    script = Script(prover=[CHEAT])
    answer = run(script, obstacles=lambda _: "not translated: Rust has no `.Floor`")
    assert "It is proved, but not translated: Rust has no `.Floor`." in script.prompts("prover")[0]
    assert (answer.failure, "assume" in answer.program) == (None, False)


def test_rounded_reals_are_kept_from_the_gate(task):
    assert json.loads(gate_tests(task).splitlines()[0]) == {"method": "Max", "input": {"a": [3, 5]}, "output": 5}
    assert gate_tests(evolve(task, tolerance=1e-5)) is None


def test_the_entry_has_the_tasks_signature_and_what_it_does_not_use_is_left_out(task):
    reply = plan({"name": "Larger", "signature": LARGER}, {"name": "Max", "signature": "method Max()", "uses": ["Max"]})
    [entry] = read_plan(f'A draft: {{"components": []}}\n```json\n{reply}\n```', task)
    assert entry.signature == task.signature


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        ('{"components": [', "not valid JSON"),
        ('{"components": ' + "[" * 100_000, "not valid JSON"),
        ('{"components": 3}', "one JSON object"),
        ('{"components": ["Max"]}', 'needs a "name"'),
        (plan({"name": "Larger", "signature": LARGER}), "`Max` must be one"),
        (plan({"name": "Max"}, {"name": "Max"}), "same name"),
        (plan({"name": "Max", "uses": ["Sort"]}), "`Sort`, which is not"),
        (plan({"name": "Max"}, {"name": "F", "signature": "method {:axiom} F()"}), "must be Dafny"),
        (plan({"name": "Max"}, {"name": "F", "signature": "method F(x) -> int"}), "must be Dafny"),
        (plan({"name": "Max", "uses": ["F"]}, {"name": "F", "signature": "method F()", "uses": ["Max"]}), "circle"),
        (plan(*[{"name": "Max"}] * 9), "at most 8"),
    ],
    ids=range(11),
)
def test_a_bad_plan_is_sent_back_with_its_fault(task, reply, told):
    with pytest.raises(SentBack, match=told):
        read_plan(reply, task)


def test_a_declaration_keeps_its_comments_modifiers_and_members():
    texts = ["// One.\nconst A := 1 // Its own.", "// Two.\nghost function F(): int { 2 }", "class C { var x: int }"]
    assert [part.text for part in parts_of("\n".join(texts))] == texts
