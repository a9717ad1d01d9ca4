"""`weak-ensures` with Dafny's word behind it: the trivial body that it names verifies."""

from collections.abc import Sequence

from attrs import evolve

from dafny_binding.phrases import excerpt
from dafny_binding.rules.findings import DafnyRun, Finding


def proved_weakness(run: DafnyRun, findings: Sequence[Finding]) -> list[Finding]:
    return [_with_proof(finding, run) if finding.code == "weak-ensures" else finding for finding in findings]


def _with_proof(finding: Finding, run: DafnyRun) -> Finding:
    body = run.trivial_bodies.get(finding.component or "")
    if body is None:
        return finding
    named = f"the body `{excerpt(body)}`" if body else "an empty body"
    return evolve(finding, message=f"{finding.message} Dafny also verifies this with {named}.")
