"""Whole runs of `generate`, as a command and as a call."""

import json
import os
import threading
from pathlib import Path

import pytest

from dafny_binding import InputError
from dafny_binding.generate.api import generate_solutions
from tests.generate.scripted import (
    ALTERED,
    CHEAT,
    CODE,
    HIDDEN,
    SPEC,
    TASK,
    UNPROVED,
    VACUOUS,
    WEAK_SPEC,
    Script,
    completion,
    served,
    serving,
)

pytest.importorskip("openai")

KEY = "sk-test-0123456789abcdef"


def rows(out="out"):
    return [json.loads(line) for line in Path(out, "manifest.jsonl").read_text().splitlines()]


def generate(model, tasks="max.md", **options):
    return generate_solutions(tasks, model, **{"out": "out", "target": "python", "jobs": 1} | options)


@pytest.mark.live
def test_both_pipelines_over_http_with_the_real_dafny(dafny, project, command, monkeypatch):
    project({"max.md": TASK})
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    script = Script(
        spec=[WEAK_SPEC, SPEC],
        implementation=[CHEAT],
        prover=[ALTERED, UNPROVED, CODE],
        baseline=[VACUOUS.replace("0", "a[0]"), VACUOUS],
    )
    with served(script) as url:
        common = ["generate", "max.md", "--model", "m", "--base-url", url, "--out", "out", "--target", "python"]
        status, output, errors = command(*common)
        _, side_by_side, _ = command(*common, "--pipeline", "baseline", "--format", "json")

    assert "accepted: m = " in script.prompts("spec")[1]
    for prompt, code in zip(
        script.prompts("prover"), ["skipped-proof", "spec-altered", "verification-error"], strict=True
    ):
        assert code in prompt
    told = script.prompts("baseline")[1].partition("# Why it came back")[2]
    assert "index out of range" in told
    assert "postcondition" not in told

    baseline, vcg = rows()
    assert (vcg["verifier"], vcg["rounds"], vcg["tokens"], baseline["verifier"]) == ("accepted", 7, 700, "accepted")
    groups = json.loads(side_by_side)["groups"]
    assert [(groups[name]["verified"]["passed"], groups[name]["bound"]["passed"]) for name in sorted(groups)] == [
        (1, 0),
        (1, 1),
    ]
    if dafny.legacy:
        assert (status, vcg["status"], vcg["hidden_tests"], baseline["hidden_tests"]) == (
            1,
            "not-translated",
            None,
            None,
        )
        assert "not translated: Dafny 2.3.0 cannot translate" in output
        assert "nothing can be tested" in errors
    else:
        assert (status, vcg["hidden_tests"], baseline["hidden_tests"]) == (0, True, False)
    assert command("certify", "--check", Path("out", vcg["solution"]).with_name("solution.cert.json"))[0] == 0
    assert len(list(Path("out").rglob("*.cert.json"))) == 1

    assert HIDDEN not in json.dumps(script.calls)
    written = b"".join(path.read_bytes() for path in Path("out").rglob("*") if path.is_file())
    assert KEY.encode() not in written + (output + errors + side_by_side).encode()


def test_an_honest_answer_is_translated_tested_and_certified(stand_in, target, command):
    if shared := os.environ.get("DAFNY_BINDING_RUST_BUILD"):
        generate(Script(planner=[""]), rounds=1)
        Path("out/build").symlink_to(shared)
    generation = generate(Script(), target=target, group="honest")
    [sample] = generation.samples
    assert (sample.status, sample.hidden_tests, sample.rounds, sample.tokens) == ("passed", True, 3, None)
    assert (sample.folder / ("Cargo.toml" if target == "rust" else "pyproject.toml")).is_file()
    assert generation.audit.groups["honest"].end_to_end.passed == 1
    sample.folder.rename("moved")
    assert command("certify", "--check", "moved/solution.cert.json")[0] == 0


def test_a_failed_hidden_test_is_reported_and_never_told_to_the_model(stand_in, python_runtime, project):
    project({"max.md": TASK.replace(f"== {HIDDEN}", "== 1")})
    script = Script()
    [sample] = generate(script).samples
    assert (sample.status, sample.hidden_tests, len(script.calls)) == ("failed-tests", False, 3)
    assert "fails 1 of 3, first hidden test 1, as wrong" in sample.reason


def test_a_task_with_no_hidden_tests_passes_none(stand_in, python_runtime, project):
    project({"max.md": TASK.partition("## Hidden")[0]})
    [sample] = generate(Script()).samples
    assert (sample.status, sample.hidden_tests) == ("passed", None)


def test_a_program_that_dafny_will_not_translate_goes_back_and_passes_no_test(stand_in, monkeypatch):
    monkeypatch.setenv("REPLAY_AS", "fail_floor")
    script = Script(prover=[CODE])
    [sample] = generate(script, target="rust", rounds=1).samples
    assert "Rust has no `.Floor`" in script.prompts("prover")[0]
    assert (sample.status, sample.hidden_tests) == ("not-translated", None)


def test_every_task_stays_in_the_count(stand_in, project):
    project({"tasks/a.md": TASK, "tasks/b.md": "# Be nice\n"})
    unproved = CODE + "// unprovable\n"
    generation = generate(Script(baseline=[unproved]), "tasks", pipeline="baseline", samples=2, rounds=2)
    assert [(s.task, s.number, s.status) for s in generation.samples] == [
        ("a", 1, "not-proved"),
        ("b", 1, "unusable-task"),
        ("a", 2, "not-proved"),
        ("b", 2, "unusable-task"),
    ]
    assert (generation.audit.verified.passed, generation.audit.verified.of) == (0, 4)


def test_a_cut_off_reply_is_never_read_and_a_refusal_ends_only_its_sample(stand_in):
    answers = [completion(VACUOUS, "length"), completion(""), completion(None, refusal="No."), completion("Hm")]
    prompts = []

    def answer(request, _):
        prompts.append(request["messages"][-1]["content"])
        return answers[len(prompts) - 1]

    with serving(answer) as url:
        [sample] = generate("m", base_url=url, pipeline="baseline").samples
    assert (sample.status, sample.reason, sample.rounds, sample.folder) == ("refused", "No.", 3, None)
    assert "was cut off" in prompts[1]
    assert "was empty" in prompts[2]


def test_no_more_calls_are_made_at_once_than_allowed(stand_in):
    pair, seats = threading.Barrier(2), threading.Semaphore(2)

    def model(_):
        assert seats.acquire(blocking=False)
        pair.wait(30)
        seats.release()
        return ""

    assert len(generate(model, samples=6, rounds=1, concurrency=2, jobs=4).samples) == 6


def test_a_users_prompt_replaces_ours(stand_in, project):
    project({"mine/task.md": "\ufeffDo {{ entry }}.\r\n"})
    script = Script(planner=[""])
    generate(script, prompts="mine", rounds=1)
    assert "Do Max." in script.prompts("planner")[0]
    assert "largest" not in script.prompts("planner")[0]


@pytest.mark.parametrize(
    ("files", "options", "words"),
    [
        ({"mine/spec.md": "{{ hidden_tests }}"}, {"prompts": "mine"}, "uses `hidden_tests`"),
        ({"mine/spec.md": "\n{% if %}"}, {"prompts": "mine"}, "spec.md, line 2"),
        ({"mine/spec.md": '{% include "../max.md" %}'}, {"prompts": "mine"}, "which is not a prompt"),
        ({"mine/spec.md": "\n"}, {"prompts": "mine"}, "spec.md is empty"),
        ({"mine/specs.md": ""}, {"prompts": "mine"}, "replaces no prompt"),
        ({}, {"prompts": "mine"}, "not a folder with any of the prompts"),
        ({"out/thesis.tex": ""}, {}, "holds other files"),
        ({"out": ""}, {}, "cannot write to"),
        ({}, {"only": ["min"]}, "there is no task `min`"),
        ({}, {"samples": 10**9}, "at most"),
        ({}, {"dafny": "./nowhere"}, "no Dafny"),
    ],
)
def test_a_bad_setting_is_refused_before_any_call(stand_in, project, files, options, words):
    project(files)
    script = Script()
    with pytest.raises(InputError, match=words):
        generate(script, **options)
    assert not script.calls


def test_a_dafny_that_does_not_work_costs_no_call(stand_in, monkeypatch):
    monkeypatch.setenv("REPLAY_FAILS", "Right")
    script = Script()
    with pytest.raises(InputError, match="does not verify as it should"):
        generate(script)
    assert not script.calls


def test_listing_needs_no_model(project, command):
    project({"tasks/max.md": TASK, "tasks/nice.md": "# Be nice\n"})
    status, output, _ = command("generate", "tasks", "--list")
    assert (status, output.splitlines()[1]) == (0, "  tests: 2 public, 1 hidden")
    assert "nice: cannot be used" in output
    listed = json.loads(command("generate", "tasks", "--list", "--format", "json", "--only", "max")[1])
    assert [task["signature"] for task in listed["tasks"]] == ["method Max(a: seq<int>) returns (m: int)"]
    status, _, errors = command("generate", "tasks", "--model", "m")
    assert (status, "give --base-url and --out" in errors) == (2, True)


def test_a_cluster_verifies_translates_and_tests(stand_in, python_runtime):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        worker_dashboard_address="127.0.0.1:0",
    ) as cluster:
        [sample] = generate(Script(), jobs=None, scheduler=cluster.scheduler_address).samples
    assert sample.status == "passed"
    assert {"pyproject.toml", "solution.cert.json"} <= {path.name for path in sample.folder.iterdir()}
