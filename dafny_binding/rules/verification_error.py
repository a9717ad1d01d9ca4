"""`verification-error`: an error of Dafny's own, in its words."""

from collections.abc import Sequence

from dafny_binding.rules.findings import DafnyRun, Finding


def verification_error(run: DafnyRun, findings: Sequence[Finding]) -> list[Finding]:
    errors = [Finding("verification-error", e.text, e.place, e.component, e.related) for e in run.errors]
    return [*findings, *errors]
