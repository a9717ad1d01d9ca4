"""An audit from start to end. Memory grows with the number of samples, by a few words each, and not with their size."""

import pickle
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, closing
from functools import lru_cache
from pathlib import Path
from queue import Empty, SimpleQueue
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING

from attrs import evolve, frozen

from dafny_binding.assessment.bundle import Bundle, Packer, Text
from dafny_binding.assessment.measurement import Job, Measurement
from dafny_binding.assessment.samples import Dataset, Sample
from dafny_binding.audit.backends import ClusterRunner, LocalRunner, Runner
from dafny_binding.audit.duplicates import program_of
from dafny_binding.audit.inputs.manifest import ManifestSample
from dafny_binding.audit.journal import Journal, open_journal
from dafny_binding.audit.limits import MAX_GROUPS
from dafny_binding.audit.outcomes import Criteria
from dafny_binding.audit.reasons import failures_of
from dafny_binding.audit.records import SampleDescription, SampleFile, SampleRecord, SampleTexts
from dafny_binding.audit.reports.folder import OutputFolder, claim
from dafny_binding.audit.summary import Audit
from dafny_binding.audit.tally import AuditTally
from dafny_binding.engine.options import Options
from dafny_binding.errors import InputError, crash_report

if TYPE_CHECKING:
    from dafny_binding.engine.toolchain import Toolchain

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
    total, unverified = _counted(dataset, plan)
    notes = list(dataset.notes)
    with ExitStack() as stack:
        journal = stack.enter_context(open_journal(plan.out))
        spool = stack.enter_context(TemporaryFile(dir=plan.out))
        with closing(ClusterRunner(plan.scheduler) if plan.scheduler else LocalRunner(plan.jobs)) as runner:
            options = evolve(plan.options, toolchain=_toolchain(plan, runner, notes) if unverified else None)
            work = _Work(runner, journal, lambda done, reused: progress(done, reused, total))
            criteria = _measure_all(dataset, evolve(plan, options=options), work, spool, notes)
        tally = AuditTally(options, criteria)
        if plan.out is None:
            for record in _records(spool, journal):
                tally.add(record)
            return tally.audit(dataset.name, notes)
        folder = stack.enter_context(closing(OutputFolder(plan.out, criteria)))
        for record in _records(spool, journal):
            tally.add(record)
            folder.add(record)
        audit = tally.audit(dataset.name, notes)
        folder.finish(audit)
        return audit


def _counted(dataset: Dataset, plan: Plan) -> tuple[int, int]:
    """How many samples there are, and how many have no verdict. Too many groups are refused before any work."""
    total = unverified = 0
    groups = set()
    for sample in dataset.samples():
        total += 1
        unverified += sample.solution is not None and not _has_verdict(sample, plan)
        groups.add(sample.group)
        if len(groups) > MAX_GROUPS:
            raise InputError(f"{dataset.name}: an audit takes at most {MAX_GROUPS:,} groups; is `group` the model?")
    return total, unverified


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


def _measure_all(dataset: Dataset, plan: Plan, work: _Work, spool: IO[bytes], notes: list[str]) -> Criteria:
    """The spool gets a record for each sample, in order, whose result is only what the data set says of it."""
    packer, without_dafny = Packer(with_tests=not plan.options.static), evolve(plan.options, toolchain=None)
    trusted: set[str] = set()
    has_a = has_hidden_tests = False
    partly_tested = 0
    unusable: Counter[str] = Counter()
    for sample in dataset.samples():
        is_recorded = _has_verdict(sample, plan)
        bundle, digest, error = None, None, sample.error
        try:
            bundle = packer.pack(sample)
        except Exception as problem:
            error = _joined(error, str(problem) if isinstance(problem, InputError) else crash_report(problem))
            work.count(1)
        else:
            options, reference = without_dafny if is_recorded else plan.options, _reference(packer, sample, unusable)
            digest = work.add(sample.id, Job(bundle, options, probe=True, reference=reference))
            trusted.update(bundle.config.trusted)
            partly_tested += bundle.tests is not None and _has_unread_asserts(bundle.tests.text)
        stated = Measurement(verifier=sample.verifier, error=error)
        texts = _texts(bundle) if bundle and plan.out else None
        described = _described(sample, bundle, digest, plan)
        pickle.dump(SampleRecord(described, stated, texts), spool)
        has_a |= described.verifier_source is not None
        has_hidden_tests |= sample.hidden_tests is not None
    work.collect(0)
    if trusted:
        notes.append(f"The configuration trusts these assumptions: {', '.join(sorted(trusted))}.")
    if partly_tested:
        notes.append(f"Samples with `assert` lines that were left out, as they are not constant: {partly_tested:,}.")
    for why, count in unusable.items():
        notes.append(f"Samples whose `reference` could not be used: {count:,}. The first is {why}.")
    return Criteria(has_a, not plan.options.static, has_hidden_tests)


def _reference(packer: Packer, sample: Sample, unusable: Counter[str]) -> Bundle | None:
    """Other data sets use the name for other things, so one that is no Dafny is only counted, under the first cause."""
    try:
        return packer.pack(Sample(solution=sample.reference, folder=sample.folder)) if sample.reference else None
    except InputError as error:
        unusable[next(iter(unusable), f"{sample.id}: {error}".replace("the solution", "the reference"))] += 1
        return None


@lru_cache(maxsize=16)
def _has_unread_asserts(tests: str) -> bool:
    """The samples of a problem tend to follow each other, and to share their tests."""
    from dafny_binding.testcases.files import parse_examples

    try:
        return "assert" in tests and bool(parse_examples(tests, "tests").unread)
    except InputError:
        return False  # The sample's own result says what is wrong with them.


def _described(sample: Sample, bundle: Bundle | None, digest: str | None, plan: Plan) -> SampleDescription:
    def file(text: Text | None) -> SampleFile | None:
        return SampleFile(bundle.name(text.path), text.sha256()) if bundle and text else None

    is_run = bundle is not None and plan.options.toolchain is not None
    return SampleDescription(
        id=sample.id,
        problem=sample.problem or sample.id,
        group=sample.group,
        solution=file(bundle.solution.root if bundle else None),
        spec=file(bundle.spec.root if bundle and bundle.spec else None),
        tests=file(bundle.tests if bundle else None),
        extracted=bool(bundle and bundle.extracted),
        hidden_tests=sample.hidden_tests,
        digest=digest,
        verifier_source="recorded" if _has_verdict(sample, plan) else "dafny" if is_run else None,
        program=program_of(bundle.solution.root.text) if bundle else None,
        tokens=sample.tokens if isinstance(sample, ManifestSample) else None,
        rounds=sample.rounds if isinstance(sample, ManifestSample) else None,
    )


def _texts(bundle: Bundle) -> SampleTexts:
    return SampleTexts(bundle.solution.root.text, bundle.spec.root.text if bundle.spec else None)


def _records(spool: IO[bytes], journal: Journal) -> Iterator[SampleRecord]:
    end = spool.tell()
    spool.seek(0)
    while spool.tell() < end:
        record: SampleRecord = pickle.load(spool)
        sample, stated = record.sample, record.result
        measured = journal[sample.digest] if sample.digest else Measurement()
        verifier = stated.verifier if sample.verifier_source == "recorded" else measured.verifier
        result = evolve(measured, verifier=verifier, error=_joined(stated.error, measured.error))
        yield evolve(record, result=result, failures=failures_of(result))


def _joined(*errors: str | None) -> str | None:
    return "; ".join(dict.fromkeys(filter(None, errors))) or None
