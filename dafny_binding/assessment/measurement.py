"""What is asked of one sample, and what comes back. Both are plain data that can cross between machines."""

import json
import math
from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import TYPE_CHECKING, Any, Literal

from attrs import evolve, field, frozen

from dafny_binding.assessment.bundle import Bundle
from dafny_binding.version import __version__

if TYPE_CHECKING:
    from dafny_binding.assessment.toolchain import Toolchain
    from dafny_binding.engine.report import Behaviour, Verdict

DEFAULT_TIME_LIMIT = 300.0

PaperGate = Literal["none", "unbound", "bound", "unknown"]
"""The breakdown of "Verified but Vacuous". `bound` is its gate."""

SampleBinding = Literal["bound", "hollow", "inline", "missing", "no-component", "unknown"]
"""`bound` is strict: helpers apart, every component is bound and none is hollow."""


@frozen(kw_only=True)
class Settings:
    """Surface A is measured if there is a `toolchain`. `seed` and `budget` override the configuration's."""

    toolchain: "Toolchain | None" = None
    static: bool = False
    seed: int | None = None
    budget: float | None = None
    time_limit: float = field(default=DEFAULT_TIME_LIMIT, converter=float)
    trust_project: bool = False
    suggest: bool = False

    def __attrs_post_init__(self) -> None:
        for name, value in (("budget", self.budget), ("time_limit", self.time_limit)):
            if value is not None and not 0 < value < math.inf:
                raise ValueError(f"{name} must be a number above 0, not {value}")

    def tools(self) -> dict[str, str | None]:
        dafny, solver = (self.toolchain.version, self.toolchain.solver) if self.toolchain else (None, None)
        return {"dafny-binding": __version__, "dafny": dafny, "solver": solver}

    def options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("static", "seed", "budget", "time_limit", "trust_project")}


@frozen
class Job:
    bundle: Bundle
    settings: Settings

    def digest(self) -> str:
        """Jobs with the same digest have the same result."""
        facts = [self.bundle.identity(), self.settings.tools(), self.settings.options()]
        return sha256(json.dumps(facts, sort_keys=True, default=str).encode()).hexdigest()[:32]


@frozen(kw_only=True)
class Measurement:
    """The defaults are those of a sample of which nothing is known, and pass nothing.

    `components` and `diagnostics` are as in `check --format json`. With `error`, a surface is missing. If that was an
    accident, such as a crash, the result is `transient`, and a later run tries again.
    """

    verifier: "Verdict" = "not-run"
    verifier_reason: str | None = None
    postcondition: PaperGate = "unknown"
    binding: SampleBinding = "unknown"
    binding_reason: str | None = None
    behaviour: "Behaviour" = "not-run"
    behaviour_reason: str | None = None
    from_tests: bool = False
    components: Sequence[Mapping[str, Any]] = ()
    diagnostics: Sequence[Mapping[str, Any]] = ()
    suggestions: Sequence[Mapping[str, Any]] = ()
    notes: Sequence[str] = ()
    error: str | None = None
    transient: bool = False


def cut_short(known: Measurement, job: Job, why: str, *, timed_out: bool) -> Measurement:
    """The result of a job that stopped when only this much was known."""
    if job.settings.toolchain and known.verifier == "not-run":
        known = evolve(known, verifier="timeout" if timed_out else "error", verifier_reason="Dafny gave no verdict.")
    if not job.settings.static and known.behaviour == "not-run":
        known = evolve(known, behaviour="unknown", behaviour_reason="The contracts were not run to the end.")
    return evolve(known, error=why, transient=not timed_out)


def bug_report(error: Exception) -> str:
    return f"dafny-binding failed on it, which is a bug: {type(error).__name__}: {error}"[:500]
