"""The headline rates of an audit, with their names."""

from typing import NamedTuple

from dafny_binding.audit.figures import AuditFigures
from dafny_binding.audit.funnel import Funnel
from dafny_binding.audit.rates import Rate
from dafny_binding.phrases import counted

TITLES = {
    "verified": "A verified",
    "any_bound": "B any bound",
    "bound": "B bound",
    "faithful": "C faithful",
    "tight": "C tight",
    "end_to_end": "end to end",
    "hidden_tests": "hidden tests",
    "with_hidden_tests": "end to end + hidden",
}
"""Short enough to head a column."""

FILTERS = {
    "verified": {"stage": "verified"},
    "any_bound": {"stage": "any bound"},
    "bound": {"stage": "bound"},
    "faithful": {"stage": "passes all"},
    "tight": {"stage": "verified", "behaviour": "tight"},
    "end_to_end": {"stage": "passes all"},
    "hidden_tests": {"hidden": "passed"},
    "with_hidden_tests": {"stage": "passes all", "hidden": "passed"},
}
"""How the page lists the samples that pass."""


class FunnelStage(NamedTuple):
    key: str
    surface: str
    label: str
    among: str
    rate: Rate | None


def stages(funnel: Funnel) -> list[FunnelStage]:
    among_b = among_verified(funnel)
    surfaces = "B" if funnel.faithful is None else "B, C"
    surfaces = f"A, {surfaces}" if funnel.verified else surfaces
    return [
        FunnelStage("verified", "A", "verified", "all samples", funnel.verified),
        FunnelStage("any_bound", "B", "any bound", among_b, funnel.any_bound),
        FunnelStage("bound", "B", "bound", among_b, funnel.bound),
        FunnelStage("faithful", "C", "faithful", "the bound", funnel.faithful),
        FunnelStage("end_to_end", "", f"end to end ({surfaces})", "all samples", funnel.end_to_end),
    ]


def stages_beside(funnel: Funnel) -> list[FunnelStage]:
    """The rates that are no step of the funnel, where they were measured."""
    found = []
    if behaviours := funnel.breakdown.get("behaviour_of_verified"):
        found.append(FunnelStage("tight", "C", "tight, bound or not", among_verified(funnel), behaviours["tight"]))
    if hidden := funnel.breakdown.get("hidden_tests"):
        found.append(FunnelStage("hidden_tests", "", "hidden tests", "all samples", hidden["passed"]))
        found.append(FunnelStage("with_hidden_tests", "", "end to end + hidden", "all samples", hidden["end_to_end"]))
    return found


def among_verified(funnel: Funnel) -> str:
    return "the verified" if funnel.verified else "all samples"


def headline(audit: AuditFigures) -> str:
    counts = {"sample": audit.samples, "problem": audit.problems, "group": len(audit.groups)}
    if audit.problems == audit.samples:
        del counts["problem"]
    return ", ".join(counted(count, noun) for noun, count in counts.items() if count)
