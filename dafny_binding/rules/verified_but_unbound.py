"""`verified-but-unbound`: Dafny proved a component that fails the gate. It takes the place of the gate's finding."""

from collections.abc import Sequence

from attrs import evolve

from dafny_binding.codes import UNBOUND
from dafny_binding.rules.findings import DafnyRun, Finding


def verified_but_unbound(run: DafnyRun, findings: Sequence[Finding]) -> list[Finding]:
    return [
        evolve(finding, code="verified-but-unbound", message=f"verified but unbound: {finding.message}")
        if finding.code in UNBOUND and finding.component in run.proved
        else finding
        for finding in findings
    ]
