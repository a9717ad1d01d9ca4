"""`impossible-requires` on Dafny's word, for a project that asks for `warn-contradictory-assumptions`."""

from collections.abc import Sequence

from dafny_binding.rules.findings import DafnyRun, Finding

# Either already explains why anything can be proved.
_CAUSES = ("impossible-requires", "skipped-proof")
_MESSAGE = (
    "Dafny proved this postcondition from contradictory assumptions, so the proof says nothing. "
    "Can any input meet the precondition?"
)


def vacuous_proof(run: DafnyRun, findings: Sequence[Finding]) -> list[Finding]:
    found = list(findings)
    explained = {finding.component for finding in findings if finding.code in _CAUSES}
    for message in run.messages:
        if message.is_vacuous_ensures and message.component not in explained:
            explained.add(message.component)
            found.append(Finding("impossible-requires", _MESSAGE, message.place, message.component))
    return found
