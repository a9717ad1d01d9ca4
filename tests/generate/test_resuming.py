"""A run that is stopped in any way goes on, with the same results and without paying twice."""

import json
import random
import signal
import subprocess
import sys
import threading
import time
from functools import partial
from pathlib import Path

import pytest

from dafny_binding import InputError
from dafny_binding.generate.api import generate_solutions
from tests.generate.scripted import CHEAT, CODE, HONEST, SPEC, TASK, WEAK_SPEC, Script, agent_of, served

pytest.importorskip("openai")


def generate(model, **options):
    return generate_solutions("max.md", model, **{"out": "out", "target": "python", "jobs": 1} | options)


def learner(messages):
    """Its reply depends on the prompt alone: a weak spec and a cheat, each mended when it comes back."""
    came_back = "# Why it came back" in messages[-1]["content"]
    replies = {"spec": SPEC if came_back else WEAK_SPEC, "implementation": CHEAT, "prover": CODE}
    return replies.get(agent_of(messages), HONEST["planner"][0])


def kept_prompts(out):
    lines = [line for log in Path(out).rglob("log.jsonl") for line in log.read_text().split("\n")[:-1]]
    steps = [json.loads(line) for line in lines if line.endswith("}}")]
    return [step["value"]["messages"] for step in steps if step["kind"] == "Exchange"]


def test_killed_at_random_it_ends_with_the_same_results_and_repeats_no_finished_call(stand_in, python_runtime, project):
    project({f"tasks/{name}.md": TASK.replace("The largest", f"The largest {name}") for name in ("a", "b")})
    calls, called, chance = [], threading.Semaphore(0), random.Random(16)

    def model(messages):
        calls.append(messages)
        called.release()
        return learner(messages)

    with served(model) as url:
        command = [sys.executable, "-m", "dafny_binding", "generate", "tasks", "--model", "m", "--base-url", url]
        command += ["--target", "python", "--jobs", "1", "--out"]
        while len(finished := kept_prompts("out")) < 8:
            calls.clear()
            called = threading.Semaphore(0)
            with subprocess.Popen([*command, "out"], stdout=subprocess.DEVNULL) as process:
                try:
                    assert all(called.acquire(timeout=120) for _ in range(chance.randint(2, 3)))
                    time.sleep(chance.random() / 5)
                finally:
                    process.kill()
            assert not [call for call in calls if call in finished]
        calls.clear()
        resumed = subprocess.run([*command, "out"], capture_output=True, check=True)
        assert len(calls) == 10 - len(finished)
        whole = subprocess.run([*command, "whole"], capture_output=True, check=True)
    assert resumed.stdout == whole.stdout
    for name in ("manifest.jsonl", "report/summary.json"):
        assert Path("out", name).read_bytes() == Path("whole", name).read_bytes()


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
def test_ctrl_c_does_not_wait_for_the_model(stand_in):
    called, released = threading.Event(), threading.Event()
    with served(lambda _: called.set() or (released.wait() and "")) as url:
        command = [sys.executable, "-m", "dafny_binding", "generate", "max.md", "--model", "m", "--base-url", url]
        # A shell's background job ignores the signal, and would hand that on.
        hear = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        with subprocess.Popen([*command, "--out", "out"], stderr=subprocess.PIPE, preexec_fn=hear) as process:
            try:
                assert called.wait(120)
                process.send_signal(signal.SIGINT)
                errors = process.communicate(timeout=60)[1]
            finally:
                process.kill()
                released.set()
    assert (process.returncode, errors.splitlines()[-1]) == (130, b"dafny-binding: stopped; the same command resumes")


def test_a_model_that_fails_stops_the_run_and_a_torn_line_costs_only_its_step(stand_in, python_runtime):
    with pytest.raises(InputError, match="the model `Script` raised IndexError"):
        generate(Script(implementation=[]))
    [log] = Path("out").rglob("log.jsonl")
    log.write_bytes(log.read_bytes()[:-20])
    script, told = Script(), []
    first = generate(script).samples
    assert (script.agents, first[0].status, first[0].rounds) == (["implementation"], "passed", 3)
    assert generate(script, progress=lambda *counts: told.append(counts)).samples == first
    assert (len(script.calls), told) == (1, [(1, 1, 1)])


def test_more_rounds_go_on_from_the_last_and_a_changed_task_is_asked_anew(stand_in, python_runtime, project):
    script = Script(spec=[WEAK_SPEC, SPEC])
    assert generate(script, rounds=1).samples[0].status == "no-spec"
    [sample] = generate(script, rounds=2).samples
    assert (sample.status, script.agents) == ("passed", ["planner", "spec", "spec", "implementation"])
    project({"max.md": TASK.replace("largest number", "greatest number")})
    assert generate(Script(planner=[""]), rounds=1).samples[0].status == "no-plan"
    assert not sample.folder.exists(), "the certificate of an earlier program must not stay"


def test_the_budget_of_tokens_counts_earlier_runs(stand_in, python_runtime):
    script = Script()
    with served(script) as url:
        for budget, status, calls in [(150, "out-of-tokens", 2), (200, "out-of-tokens", 2), (201, "passed", 3)]:
            [sample] = generate("m", base_url=url, token_budget=budget).samples
            assert (sample.status, len(script.calls), sample.tokens) == (status, calls, 100 * calls)


def test_two_runs_do_not_share_a_folder(stand_in):
    with pytest.raises(InputError, match="another run is writing"):
        generate(lambda _: generate(Script()))
