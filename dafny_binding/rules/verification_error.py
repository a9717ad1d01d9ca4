"""`verification-error`: an error of Dafny's own, in its words."""

from collections.abc import Sequence

from dafny_binding.rules.findings import DafnyRun, Finding


def verification_error(run: DafnyRun, findings: Sequence[Finding]) -> list[Finding]:
    errors = [
        Finding("verification-error", m.text, m.place, m.component, m.related) for m in run.messages if m.is_error
    ]
    return [*findings, *errors]
