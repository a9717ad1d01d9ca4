"""`loose-ensures`: the contract allows two outputs for one input."""

from collections.abc import Iterator

from dafny_binding.execute.evidence import Evidence
from dafny_binding.rules import witnesses as w
from dafny_binding.rules.findings import Finding, display_name
from dafny_binding.semantics.symbols import Symbol


def loose_ensures(symbol: Symbol, evidence: Evidence) -> Iterator[Finding]:
    if evidence.verdict != "loose" or evidence.ambiguity is None:
        return
    message = (
        f"The postcondition of {display_name(symbol)} {w.both_accepted(evidence.ambiguity)}. "
        "If only one is right, add an `ensures` that tells them apart."
    )
    place, witness = w.postcondition_place(symbol), w.ambiguity_witness(evidence.ambiguity)
    yield Finding("loose-ensures", "information", message, place, symbol.qualified_name, witness=witness)
