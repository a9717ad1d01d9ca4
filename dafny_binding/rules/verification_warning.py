"""`verification-warning`: a warning of Dafny's own, in its words."""

from collections.abc import Sequence

from dafny_binding.rules.findings import DafnyRun, Finding


def verification_warning(run: DafnyRun, findings: Sequence[Finding]) -> list[Finding]:
    """A warning of a vacuous proof is left out where `impossible-requires` says so."""
    impossible = {finding.component for finding in findings if finding.code == "impossible-requires"}
    warnings = [m for m in run.messages if not m.is_error and not (m.is_vacuous_ensures and m.component in impossible)]
    return [*findings, *[Finding("verification-warning", m.text, m.place, m.component, m.related) for m in warnings]]
