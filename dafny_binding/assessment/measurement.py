"""What is asked of one sample, and what comes back. Both are plain data that can cross between machines."""

import json
from hashlib import sha256
from typing import Any, Literal

from attrs import evolve, frozen

from dafny_binding.assessment.bundle import Bundle
from dafny_binding.engine.options import Options
from dafny_binding.engine.results import Component, Diagnostic
from dafny_binding.suggestions.advice import Suggestion
from dafny_binding.verdicts import Behaviour, Verdict
from dafny_binding.version import __version__

PaperGate = Literal["none", "unbound", "bound", "unknown"]
"""The breakdown of "Verified but Vacuous". `bound` is its gate."""

SampleBinding = Literal["bound", "hollow", "inline", "missing", "no-component", "unknown"]
"""`bound` is strict: helpers apart, every component is bound and none is hollow."""


@frozen
class Job:
    """A sample to measure. With `suggest`, clauses are proposed for its feedback."""

    bundle: Bundle
    options: Options
    suggest: bool = False

    def digest(self) -> str:
        """Jobs with the same digest have the same result."""
        facts = [self.bundle.identity(), tool_versions(self.options), recorded_options(self.options)]
        return sha256(json.dumps(facts, sort_keys=True, default=str).encode()).hexdigest()[:32]


@frozen(kw_only=True)
class Measurement:
    """What is known of a sample. The defaults know nothing, and pass nothing.

    `components` and `diagnostics` are as in `check --format json`. With `error`, a surface is missing. If that was an
    accident, such as a crash, the result is `transient`, and a later run tries again.
    """

    verifier: Verdict = "not-run"
    verifier_reason: str | None = None
    postcondition: PaperGate = "unknown"
    binding: SampleBinding = "unknown"
    binding_reason: str | None = None
    behaviour: Behaviour = "not-run"
    behaviour_reason: str | None = None
    from_tests: bool = False
    components: tuple[Component, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()
    suggestions: tuple[Suggestion, ...] = ()
    notes: tuple[str, ...] = ()
    error: str | None = None
    transient: bool = False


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
