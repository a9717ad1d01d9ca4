"""What is asked of one sample, and what comes back. Both are plain data that can cross between machines."""

import json
from hashlib import sha256
from typing import TYPE_CHECKING, Any, Literal

from attrs import asdict, evolve, field, frozen

from dafny_binding.assessment.bundle import Bundle, Text
from dafny_binding.assessment.policy import Policy
from dafny_binding.engine.comparison.outcomes import ChangeKind
from dafny_binding.engine.options import Options
from dafny_binding.engine.results import Component, Diagnostic
from dafny_binding.suggestions.advice import Suggestion
from dafny_binding.verdicts import Behaviour, Verdict
from dafny_binding.version import __version__

if TYPE_CHECKING:
    from dafny_binding.testcases.files import Examples

PaperGate = Literal["none", "unbound", "bound", "unknown"]
"""The breakdown of "Verified but Vacuous". `bound` is its gate."""

SampleBinding = Literal["bound", "hollow", "inline", "missing", "no-component", "unknown"]
"""`bound` is strict: each routine that owes a contract is bound, is code, and is not hollow."""


@frozen
class Job:
    """A sample to measure. With `suggest`, clauses are proposed for its feedback.

    The `policy` says whether Dafny may be spared. If it `is_spec`, the bundle's solution is a spec that has none yet.
    With `as_written`, a contract that the answer wrote itself is run as it stands, as release 0.1.0 did.
    With `probe`, Dafny is also asked to prove what running the contracts has shown. The solution of a
    `reference` is a spec with which this one's contracts are compared.
    """

    bundle: Bundle
    options: Options
    suggest: bool = False
    policy: Policy | None = None
    entry: str | None = None
    hidden_tests: Text | None = None
    is_spec: bool = False
    as_written: bool = False
    probe: bool = False
    reference: Bundle | None = None

    def digest(self) -> str:
        """Jobs with the same digest have the same result."""
        facts: list[object] = [self.bundle.identity(), tool_versions(self.options), recorded_options(self.options)]
        hidden = self.hidden_tests and self.hidden_tests.sha256()
        asked = [self.suggest, self.policy and asdict(self.policy), self.entry, hidden, self.is_spec, self.as_written]
        if any(asked):
            facts.append(asked)
        if self.probe and self.options.toolchain:
            facts.append("probe")
        if self.reference:
            facts.append(self.reference.identity())
        return sha256(json.dumps(facts, sort_keys=True, default=str).encode()).hexdigest()[:32]


@frozen(kw_only=True)
class TestCounts:
    """How an answer did on some tests.

    A test is `broken` if the body breaks its own contract there. It has `failed` if the contract is at fault: that
    rejects the test, or is the answer's own and lets the body give another output.
    """

    __test__ = False  # For pytest, which would take the name for its own.

    passed: int = 0
    failed: int = 0
    broken: int = 0
    undecided: int = 0

    @property
    def total(self) -> int:
        return self.passed + self.failed + self.broken + self.undecided


@frozen
class TaskAssumption:
    """Something that an entry rests on, and that the task assumes or the configuration trusts."""

    declaration: str
    kind: str
    message: str


@frozen(kw_only=True)
class Measurement:
    """What is known of a sample. The defaults know nothing, and pass nothing.

    `components` and `diagnostics` are as in `check --format json`. With `error`, a surface is missing. If that was an
    accident, such as a crash, the result is `transient`, and a later run tries again. If it `is_proof`, all of its
    `entries` are lemmas, so that surface C has nothing to run. The faults are sentences, and any of them fails C.

    An answer that is not `bound` still `passes_b` if it has the contract that its task gives, even an inline one.
    """

    verifier: Verdict = "not-run"
    verifier_reason: str | None = None
    postcondition: PaperGate = "unknown"
    binding: SampleBinding = "unknown"
    binding_reason: str | None = None
    passes_b: bool = False
    behaviour: Behaviour = "not-run"
    behaviour_reason: str | None = None
    from_tests: bool = False
    components: tuple[Component, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()
    suggestions: tuple[Suggestion, ...] = ()
    notes: tuple[str, ...] = ()
    error: str | None = None
    transient: bool = False
    entries: tuple[str, ...] = ()
    is_proof: bool = False
    assumptions: tuple[TaskAssumption, ...] = ()
    contract_faults: tuple[str, ...] = ()
    body_faults: tuple[str, ...] = ()
    test_results: TestCounts | None = None
    hidden_results: TestCounts | None = field(default=None, metadata={"optional": True})
    reference: ChangeKind | None = field(default=None, metadata={"optional": True})


def hidden_examples(job: Job) -> "Examples | None":
    """Raises `InputError` if the hidden tests are malformed."""
    from dafny_binding.testcases.files import parse_examples

    hidden = job.hidden_tests
    return parse_examples(hidden.text, hidden.path or "hidden_tests") if hidden else None


def cut_short(known: Measurement, job: Job, why: str, *, timed_out: bool) -> Measurement:
    """The result of a job that stopped when only this much was known."""
    if job.options.toolchain and known.verifier == "not-run":
        known = evolve(known, verifier="timeout" if timed_out else "error", verifier_reason="Dafny gave no verdict.")
    if not job.options.static and known.behaviour == "not-run":
        known = evolve(known, behaviour="unknown", behaviour_reason="The contracts were not run to the end.")
    return evolve(known, error=why, transient=not timed_out)


def tool_versions(options: Options) -> dict[str, str | None]:
    """The `tools` of a summary or a certificate."""
    dafny, solver = (options.toolchain.version, options.toolchain.solver) if options.toolchain else (None, None)
    return {"dafny-binding": __version__, "dafny": dafny, "solver": solver}


def recorded_options(options: Options) -> dict[str, Any]:
    """The `options` of a summary or a certificate."""
    return {name: getattr(options, name) for name in ("static", "seed", "budget", "time_limit", "trust_project")}
