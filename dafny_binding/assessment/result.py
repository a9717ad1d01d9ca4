"""What a caller is told of one answer, or of one spec."""

import json
from typing import Any

from attrs import field, frozen

from dafny_binding.assessment.feedback import feedback
from dafny_binding.assessment.grading import failures, reward
from dafny_binding.assessment.measurement import Job, Measurement, SampleBinding, TestCounts
from dafny_binding.assessment.policy import Policy
from dafny_binding.engine.results import Component, Diagnostic, to_json
from dafny_binding.suggestions.advice import Suggestion
from dafny_binding.verdicts import Behaviour, Verdict

SCHEMA = 1


@frozen(kw_only=True)
class Assessment:
    """`verifier`, `binding` and `behaviour` are surfaces A, B and C. `feedback` is empty if it `passed`.

    `source` is the Dafny that was judged, which the lines of `diagnostics` refer to. With `error`, a surface could not
    be measured, and the solution does not pass. `assumptions` has a sentence for each that the task itself makes and
    that an entry rests on. `reward` is from 0 to 1, as `docs/pipelines.md` defines it.
    """

    passed: bool
    policy: Policy
    verifier: Verdict
    binding: SampleBinding
    behaviour: Behaviour
    feedback: str = field(repr=False)
    diagnostics: tuple[Diagnostic, ...] = field(repr=False)
    source: str = field(repr=False)
    error: str | None
    reward: float = 0.0
    entries: tuple[str, ...] = ()
    components: tuple[Component, ...] = field(default=(), repr=False)
    suggestions: tuple[Suggestion, ...] = field(default=(), repr=False)
    assumptions: tuple[str, ...] = field(default=(), repr=False)
    test_results: TestCounts | None = None
    hidden_results: TestCounts | None = None

    def __bool__(self) -> bool:
        return self.passed

    def as_json(self) -> dict[str, Any]:
        """Every field as JSON data, with the `schema` of the format."""
        data: dict[str, Any] = json.loads(json.dumps({"schema": SCHEMA, **to_json(self)}))
        return data


def assessment_of(job: Job, result: Measurement) -> Assessment:
    """For a job that `answer_job` or `spec_job` made, wherever it was measured."""
    assert job.policy is not None
    return _assessment(result, job.policy, job.bundle.solution.root.text, "spec" if job.is_spec else "solution")


def unread(problem: str, policy: Policy, subject: str = "solution") -> Assessment:
    """For an answer that no job could be made of, since there is no Dafny in it."""
    return _assessment(Measurement(error=problem), policy, "", subject)


def _assessment(result: Measurement, policy: Policy, source: str, subject: str) -> Assessment:
    failed = failures(policy, result)
    return Assessment(
        passed=not failed,
        policy=policy,
        verifier=result.verifier,
        binding=result.binding,
        behaviour=result.behaviour,
        feedback=feedback(result, failed, source, subject),
        diagnostics=result.diagnostics,
        source=source,
        error=result.error,
        reward=reward(policy, result),
        entries=result.entries,
        components=result.components,
        suggestions=result.suggestions,
        assumptions=tuple([assumption.message for assumption in result.assumptions]),
        test_results=result.test_results,
        hidden_results=result.hidden_results,
    )
