"""An audit from start to end. Memory grows with the number of samples, by a few words each, and not with their size."""

import json
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, closing
from pathlib import Path
from queue import Empty, SimpleQueue
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING, Any

from attrs import evolve, frozen

from dafny_binding.assessment.bundle import Bundle, Packer, Text
from dafny_binding.assessment.measurement import Job, Measurement
from dafny_binding.assessment.samples import Dataset, Sample
from dafny_binding.audit.backends import ClusterRunner, LocalRunner, Runner
from dafny_binding.audit.journal import Journal, open_journal
from dafny_binding.audit.reports.folder import OutputFolder, claim
from dafny_binding.audit.summary import Audit, AuditTally
from dafny_binding.engine.options import Options
from dafny_binding.engine.results import to_json
from dafny_binding.errors import InputError, crash_report

if TYPE_CHECKING:
    from dafny_binding.engine.toolchain import Toolchain

RECORD_SCHEMA = 1

Progress = Callable[[int, int, int], None]
"""Is told how many samples are done, how many of those an earlier run had done, and how many there are."""

# A wait without a limit cannot be interrupted on Windows.
_WAKE_SECONDS = 0.2


@frozen(kw_only=True)
class Plan:
    """With `verify` as None, Dafny is run if there is one, unless the audit is static."""

    options: Options
    verify: bool | None = None
    use_recorded: bool = True
    dafny: str | None = None
    out: Path | None = None
    jobs: int | None = None
    scheduler: str | None = None


def run_audit(dataset: Dataset, plan: Plan, progress: Progress = lambda *_: None) -> Audit:
    """Raises `InputError` if the data set as a whole cannot be read. A bad sample is only a row with an error."""
    if plan.out is not None:
        claim(plan.out)
    total = unverified = 0
    for sample in dataset.samples():
        total += 1
        unverified += sample.solution is not None and not _has_verdict(sample, plan)
    notes = list(dataset.notes)
    with ExitStack() as stack:
        journal = stack.enter_context(open_journal(plan.out))
        spool = stack.enter_context(TemporaryFile("w+", encoding="ascii", dir=plan.out))
        with closing(ClusterRunner(plan.scheduler) if plan.scheduler else LocalRunner(plan.jobs)) as runner:
            options = evolve(plan.options, toolchain=_toolchain(plan, runner, notes) if unverified else None)
            work = _Work(runner, journal, lambda done, reused: progress(done, reused, total))
            _measure_all(dataset, evolve(plan, options=options), work, spool, notes)
        tally = AuditTally(options)
        if plan.out is None:
            for record, _ in _records(spool, journal):
                tally.add(record)
            return tally.audit(dataset.name, notes)
        folder = stack.enter_context(closing(OutputFolder(plan.out)))
        for record, sources in _records(spool, journal):
            tally.add(record)
            folder.add(record, sources)
        audit = tally.audit(dataset.name, notes)
        folder.finish(audit)
        return audit


def _has_verdict(sample: Sample, plan: Plan) -> bool:
    return plan.use_recorded and sample.verifier != "not-run"


def _toolchain(plan: Plan, runner: Runner, notes: list[str]) -> "Toolchain | None":
    is_required = plan.verify or (plan.verify is None and plan.dafny is not None)
    if not is_required and (plan.verify is False or plan.options.static):
        notes += ["Dafny was not run, since the audit is static. --verify runs it."] if plan.verify is None else []
        return None
    try:
        return runner.toolchain(plan.dafny)
    except InputError as problem:
        if is_required:
            raise
        notes.append(f"Dafny was not run: {problem}")
        return None


class _Work:
    """Keeps the runner fed, and journals each result. Samples with the same digest share one job."""

    def __init__(self, runner: Runner, journal: Journal, report: Callable[[int, int], None]) -> None:
        self._runner, self._journal, self._report = runner, journal, report
        self._finished: SimpleQueue[Future[Measurement]] = SimpleQueue()
        self._jobs: dict[Future[Measurement], tuple[str, Job]] = {}
        self._waiting: dict[str, list[str]] = {}
        self._fresh: set[str] = set()
        self._done = self._reused = 0
        report(0, 0)

    def add(self, name: str, job: Job) -> str:
        digest = job.digest()
        if digest in self._journal:
            self._reused += digest not in self._fresh
            self.count(1)
        elif digest in self._waiting:
            self._waiting[digest].append(name)
        else:
            self._waiting[digest] = [name]
            future = self._runner.submit(job)
            self._jobs[future] = digest, job
            future.add_done_callback(self._finished.put)
        self.collect(self._runner.capacity)
        return digest

    def count(self, samples: int) -> None:
        self._done += samples
        self._report(self._done, self._reused)

    def collect(self, leave: int) -> None:
        """Takes what is finished, and waits until no more than `leave` jobs are not."""
        while len(self._jobs) > leave or not self._finished.empty():
            try:
                future = self._finished.get(timeout=_WAKE_SECONDS)
            except Empty:
                continue
            digest, job = self._jobs.pop(future)
            names = self._waiting.pop(digest)
            self._journal.add(digest, names[0], self._runner.result(job, future))
            self._fresh.add(digest)
            self.count(len(names))


def _measure_all(dataset: Dataset, plan: Plan, work: _Work, spool: IO[str], notes: list[str]) -> None:
    """The spool gets a line for each sample, in order: what the data set says of it, and the text that was judged."""
    packer, without_dafny = Packer(with_tests=not plan.options.static), evolve(plan.options, toolchain=None)
    trusted: set[str] = set()
    for sample in dataset.samples():
        is_recorded = _has_verdict(sample, plan)
        bundle, digest, error = None, None, sample.error
        try:
            bundle = packer.pack(sample)
        except Exception as problem:
            error = _joined(error, str(problem) if isinstance(problem, InputError) else crash_report(problem))
            work.count(1)
        else:
            digest = work.add(sample.id, Job(bundle, without_dafny if is_recorded else plan.options))
            trusted.update(bundle.config.trusted)
        source = "recorded" if is_recorded else "dafny" if bundle and plan.options.toolchain else None
        described = _described(sample, bundle) | {"digest": digest, "verifier_source": source, "error": error}
        texts = [bundle.solution.root.text, bundle.spec and bundle.spec.root.text] if bundle and plan.out else None
        spool.write(json.dumps([described, sample.verifier, texts]) + "\n")
    work.collect(0)
    if trusted:
        notes.append(f"The configuration trusts these assumptions: {', '.join(sorted(trusted))}.")


def _described(sample: Sample, bundle: Bundle | None) -> dict[str, Any]:
    def file(text: Text | None) -> dict[str, Any] | None:
        return {"path": bundle.name(text.path), "sha256": text.sha256()} if bundle and text else None

    return {
        "schema": RECORD_SCHEMA,
        "id": sample.id,
        "problem": sample.problem or sample.id,
        "group": sample.group,
        "solution": file(bundle.solution.root if bundle else None),
        "spec": file(bundle.spec.root if bundle and bundle.spec else None),
        "tests": file(bundle.tests if bundle else None),
        "extracted": bool(bundle and bundle.extracted),
        "hidden_tests": sample.hidden_tests,
    }


def _records(spool: IO[str], journal: Journal) -> Iterator[tuple[dict[str, Any], list[str | None] | None]]:
    spool.seek(0)
    for described, recorded, texts in map(json.loads, spool):
        result = journal[described["digest"]] if described["digest"] else Measurement()
        record = described | to_json(result) | {"error": _joined(described["error"], result.error)}
        del record["transient"], record["suggestions"]
        if described["verifier_source"] == "recorded":
            record["verifier"] = recorded
        yield record, texts


def _joined(*errors: str | None) -> str | None:
    return "; ".join(dict.fromkeys(filter(None, errors))) or None
