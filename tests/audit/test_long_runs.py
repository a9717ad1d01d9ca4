import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from dafny_binding import InputError, audit_dataset
from dafny_binding.assessment import measurement
from dafny_binding.assessment.sample_verdicts import measure
from dafny_binding.audit import backends
from dafny_binding.execute.contract import CompiledContract
from tests.audit.support import DEFINITIONS, INLINE, SPEC, TESTS, TIGHT, counts, install_fake, jsonl, manifest, records
from tests.verifier.support import is_running, wait_until

JOURNAL = Path("out/journal/results.jsonl")
HANGS = TIGHT + "// hang"
# A test run that was started in the background ignores Ctrl-C, and so would its children.
INTERRUPTIBLE = (
    "import runpy, signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
    "runpy.run_module('dafny_binding', run_name='__main__')"
)


def taken_over(**options):
    seen = []
    audit_dataset("m.jsonl", out="out", progress=lambda *numbers: seen.append(numbers), **{"verify": False, **options})
    done, reused, total = seen[-1]
    assert done == total
    return reused


def test_a_second_run_redoes_only_what_changed(project, warm, fake, tmp_path, monkeypatch):
    files = {"a.dfy": 'include "lib.dfy"\n' + TIGHT, "lib.dfy": "", "spec.dfy": SPEC, "t.jsonl": jsonl(TESTS)}
    project(files | {"m.jsonl": manifest({"solution": "a.dfy", "spec": "spec.dfy", "tests": "t.jsonl"}, INLINE)})
    assert (taken_over(), taken_over()) == (0, 2)
    for name, text in files.items():
        project({name: text + "\n"})
        assert taken_over() == 1, name
    assert (taken_over(seed=1), taken_over(static=True), taken_over()) == (0, 0, 2)
    assert (taken_over(verify=True), taken_over(verify=True)) == (0, 2)
    assert taken_over(verify=True, dafny=install_fake(tmp_path / "other", "4.10.0")) == 0
    project({"dafny-binding.toml": 'trusted = ["Lemma"]'})
    assert taken_over() == 0
    monkeypatch.setattr(measurement, "__version__", "99")
    assert taken_over() == 0


def test_a_torn_journal_costs_only_its_torn_lines(project, warm):
    project({"m.jsonl": manifest(TIGHT, INLINE, TIGHT + "\n")})
    whole = audit_dataset("m.jsonl", out="out", static=True, verify=False)
    JOURNAL.write_bytes(b'\0\0\n[]\n{"schema": 2}\n' + JOURNAL.read_bytes()[:-40])
    assert (taken_over(static=True), taken_over(static=True)) == (2, 3)
    assert json.loads(Path("out/summary.json").read_text()) == whole.as_json()


def test_a_journal_line_with_one_letter_changed_is_done_again(project, warm):
    project({"m.jsonl": manifest(TIGHT, INLINE)})
    whole = audit_dataset("m.jsonl", out="out", static=True, verify=False)
    JOURNAL.write_text(JOURNAL.read_text().replace('"name": "Abs"', '"name": "AbS"', 1))
    assert (taken_over(static=True), "AbS" in Path("out/samples.jsonl").read_text()) == (1, False)
    assert json.loads(Path("out/summary.json").read_text()) == whole.as_json()


@pytest.mark.crashes
def test_the_result_of_a_crash_is_never_written_to_the_journal(project, warm, monkeypatch):
    project({"m.jsonl": manifest(TIGHT)})
    with monkeypatch.context() as patch:
        # The sample is measured in this process, whose evaluator crashes.
        patch.setattr(backends, "measure_in", lambda pool, job: list(measure(job))[-1])
        patch.setattr(CompiledContract, "__init__", lambda *_, **__: 1 / 0)
        crashed = audit_dataset("m.jsonl", out="out", verify=False)
    assert (crashed.errors, counts(crashed.end_to_end), JOURNAL.read_text()) == (1, (0, 1), "")
    assert (taken_over(), records()[0]["behaviour"], records()[0]["error"]) == (0, "tight", None)


def test_equal_samples_are_measured_once_and_counted_twice(project, warm, fake):
    project({"m.jsonl": manifest(TIGHT, TIGHT)})
    assert (counts(audit_dataset("m.jsonl", static=True, verify=True).verified), len(fake.runs())) == ((2, 2), 1)


@pytest.mark.parametrize("how", ["kill", "interrupt"])
def test_a_stopped_run_leaves_no_process_and_resumes(project, warm, fake, how):
    if how == "interrupt" and os.name == "nt":
        pytest.skip("Ctrl-C cannot be sent to one process on Windows")
    project({"m.jsonl": manifest(TIGHT, INLINE, HANGS, TIGHT + "// reject")})
    arguments = ["audit", "m.jsonl", "--static", "--verify", "--out", "out", "--jobs", "1"]
    with subprocess.Popen([sys.executable, "-c", INTERRUPTIBLE, *arguments], stderr=subprocess.PIPE) as run:
        wait_until(lambda: fake.runs("hang") and JOURNAL.read_text().count("\n") == 2)
        family = [child.pid for child in psutil.Process(run.pid).children(recursive=True)]
        run.kill() if how == "kill" else run.send_signal(signal.SIGINT)
        errors = run.communicate()[1].decode()
    assert how == "kill" or (run.returncode, errors) == (130, "dafny-binding: stopped; the same command resumes\n")
    wait_until(lambda: not any(map(is_running, family)))
    fake.release()
    assert taken_over(static=True, verify=True) == 2
    audit_dataset("m.jsonl", static=True, verify=True, out="unbroken")
    for name in ("summary.json", "samples.jsonl", "report.html"):
        assert Path("out", name).read_bytes() == Path("unbroken", name).read_bytes()


def test_a_dying_worker_costs_one_sample_which_the_next_run_redoes(project, warm, fake):
    project({"m.jsonl": manifest(TIGHT, HANGS, INLINE)})
    with ThreadPoolExecutor() as threads:
        running = threads.submit(audit_dataset, "m.jsonl", static=True, verify=True, out="out")
        wait_until(lambda: fake.runs("hang"))
        parents = psutil.Process(fake.runs("hang")[0]).parents()
        next(parent for parent in parents if parent.ppid() == os.getpid()).kill()
        assert (counts(running.result().verified), running.result().errors) == ((2, 3), 1)
    assert "worker process died" in records()[1]["error"]
    fake.release()
    assert (taken_over(static=True, verify=True), records()[1]["verifier"]) == (2, "accepted")


def test_a_sample_that_runs_out_of_time_keeps_what_was_known(project, warm, fake):
    project({"m.jsonl": manifest(HANGS)})
    audit_dataset("m.jsonl", time_limit=5, out="out")
    assert [records()[0][key] for key in ("verifier", "binding", "behaviour")] == ["timeout", "bound", "tight"]
    wait_until(lambda: not any(map(is_running, fake.runs())))


def test_a_cluster_gives_the_same_results_without_the_files(project, warm, fake, monkeypatch):
    distributed = pytest.importorskip("distributed")
    from dafny_binding.audit.backends import ClusterRunner

    files = {"a.dfy": 'include "lib.dfy"\n' + TIGHT, "lib.dfy": DEFINITIONS, "t.jsonl": jsonl(TESTS)}
    row = {"solution": "a.dfy", "spec": "lib.dfy", "tests": "t.jsonl"}
    project(files | {"m.jsonl": manifest(INLINE + "// reject", "gone.dfy", row)})
    local = audit_dataset("m.jsonl", out="local")
    submit = ClusterRunner.submit

    def submit_without_files(runner, job):
        for name in files if job.bundle.tests else ():
            Path(name).unlink()
        return submit(runner, job)

    monkeypatch.setattr(ClusterRunner, "submit", submit_without_files)
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        worker_dashboard_address="127.0.0.1:0",
    ) as cluster:
        assert audit_dataset("m.jsonl", out="out", scheduler=cluster.scheduler_address) == local
        with pytest.raises(InputError, match="on the cluster: There is no Dafny"):
            audit_dataset("m.jsonl", scheduler=cluster.scheduler_address, dafny="./nowhere")
    assert (records(), counts(local.end_to_end), Path("a.dfy").exists()) == (records("local"), (1, 3), False)


def test_a_cluster_without_dask_says_what_to_install(project, monkeypatch):
    project({"m.jsonl": manifest(TIGHT)})
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"pip install '\.\[dask\]'"):
        audit_dataset("m.jsonl", scheduler="unused")


def test_an_address_that_is_none_is_refused_at_once(project):
    project({"m.jsonl": manifest(TIGHT)})
    with pytest.raises(InputError, match="cannot reach a Dask scheduler"):
        audit_dataset("m.jsonl", scheduler="nonsense://127.0.0.1:0")
