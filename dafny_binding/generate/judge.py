"""The gate as the pipelines use it: on the audit's workers, with public tests only, and each verdict kept."""

import json
from functools import partial

from attrs import evolve, field, frozen

from dafny_binding.assessment.api import NoProgram, answer_job, spec_job
from dafny_binding.assessment.feedback import feedback
from dafny_binding.assessment.measurement import Job, Measurement
from dafny_binding.assessment.policy import Policy
from dafny_binding.assessment.result import assessment_of
from dafny_binding.engine.toolchain import SelfTest, find_dafny, self_test
from dafny_binding.errors import InputError
from dafny_binding.generate.sample_log import SampleLog
from dafny_binding.generate.settings import Workbench
from dafny_binding.generate.tasks import Task
from dafny_binding.verdicts import Verdict
from dafny_binding.workers.pool import JobFailed

_DAFNY_ERRORS = ("verification-error", "syntax-error")


@frozen(kw_only=True)
class Judgement:
    """`faulty_spec` names a component whose frozen contract has a witness against it."""

    passed: bool
    verifier: Verdict = "not-run"
    feedback: str = field(default="", repr=False)
    faulty_spec: str = ""


def gate_tests(task: Task) -> str | None:
    """The public tests, each naming the entry, since another component may have the same parameters.

    There are none for a task with a tolerance: its reals are rounded, so a correct spec would reject them.
    """
    if task.tolerance:
        return None
    opening = f'{{"method": {json.dumps(task.entry)}, '
    return "".join(f"{opening}{line.removeprefix('{')}\n" for line in task.public_tests.lines) or None


def require_working_dafny(bench: Workbench) -> None:
    """A Dafny with no solver would have every round paid for in vain. Raises `InputError`."""
    try:
        result = bench.runner.run(partial(_self_test, bench.dafny))
    except JobFailed as failure:
        raise InputError(f"Dafny could not be tried: {failure}") from None
    if not result.works:
        raise InputError(f"Dafny does not verify as it should, and `dafny-binding doctor` says more: {result.reason}")


class Judge:
    def __init__(self, task: Task, bench: Workbench, log: SampleLog) -> None:
        self._entry, self._tests = task.entry, gate_tests(task)
        self._bench, self._log = bench, log

    def on_spec(self, spec: str, component: str) -> Judgement:
        """As `assess_spec`."""
        tests = self._tests if component == self._entry else None
        return self._judged(spec_job(spec, tests, self._bench.policy, self._bench.options, entry=component))

    def on_code(self, program: str, spec: str, *, with_tests: bool) -> Judgement:
        """As `assess`. Every method of the spec is an entry, so one that is proved already cannot be undone."""
        tests = self._tests if with_tests else None
        try:
            return self._judged(answer_job(program, spec, tests, self._bench.policy, self._bench.options))
        except NoProgram as problem:
            return Judgement(passed=False, feedback=str(problem))

    def on_dafny_alone(self, program: str) -> Judgement:
        """Nothing counts, and nothing is told, but what Dafny says."""
        try:
            job = answer_job(program, None, None, Policy(behaviour=None), self._bench.options)
        except NoProgram as problem:
            return Judgement(passed=False, feedback=str(problem))
        return self._judged(evolve(job, policy=None, suggest=False))

    def _judged(self, job: Job) -> Judgement:
        if kept := self._log.find(job.digest(), Judgement):
            return kept
        runner = self._bench.runner
        result = runner.result(job, runner.submit(job))
        judgement = _by_gate(job, result, self._entry) if job.policy else _by_dafny(job, result)
        # Even an accident is kept. The next prompt tells of it, and a run that resumes must write the same prompt.
        self._log.add(job.digest(), judgement)
        return judgement


def _self_test(dafny: str | None) -> SelfTest:
    return self_test(find_dafny(dafny))


def _by_gate(job: Job, result: Measurement, entry: str) -> Judgement:
    found = assessment_of(job, result)
    judgement = Judgement(passed=found.passed, verifier=found.verifier, feedback=found.feedback)
    refuted = ("weak", "wrong", "loose") if found.policy.behaviour == "tight" else ("weak", "wrong")
    # Unless it is bound, the contract that was run may not be the frozen one.
    if not result.passes_b or found.behaviour not in refuted:
        return judgement
    faulty = [c.name for c in found.components if c.behaviour in refuted and c.name in found.entries]
    # A witness that comes of running the body on a test is in no component's verdict, and the tests are the entry's.
    return evolve(judgement, faulty_spec=faulty[0] if faulty else entry)


def _by_dafny(job: Job, result: Measurement) -> Judgement:
    if result.verifier == "accepted":
        return Judgement(passed=True, verifier=result.verifier)
    errors = Measurement(diagnostics=tuple([found for found in result.diagnostics if found.code in _DAFNY_ERRORS]))
    verdict = f"Dafny: {result.verifier}. {result.verifier_reason or ''}".strip()
    told = feedback(errors, [verdict], job.bundle.solution.root.text, "program")
    return Judgement(passed=False, verifier=result.verifier, feedback=told)
