"""`loose-ensures`: the contract allows two outputs for one input."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from attrs import evolve

from dafny_binding.rules import witnesses as w
from dafny_binding.rules.findings import Finding, display_name
from dafny_binding.semantics.symbols import Symbol

if TYPE_CHECKING:
    from dafny_binding.execute.evidence import Evidence


def loose_ensures(symbol: Symbol, evidence: Evidence) -> Iterator[Finding]:
    if evidence.verdict != "loose" or evidence.ambiguity is None or w.is_defined_by_its_body(symbol):
        return
    message = (
        f"The postcondition of {display_name(symbol)} {w.both_accepted(evidence.ambiguity)}."
        f"{w.rests_on(evidence.ambiguity)} If only one is right, add an `ensures` that tells them apart."
    )
    place, witness = w.postcondition_place(symbol), w.ambiguity_witness(evidence.ambiguity)
    finding = Finding("loose-ensures", message, place, symbol.qualified_name, witness=witness)
    is_likely_meant = evidence.ambiguity.by_design or evidence.ambiguity.assumed or w.may_say_little(symbol)
    yield evolve(finding, severity="hint") if is_likely_meant else finding
