"""`wrong-ensures`: the contract rejects a positive test."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from dafny_binding.rules import witnesses as w
from dafny_binding.rules.findings import Finding, display_name
from dafny_binding.semantics.symbols import Symbol

if TYPE_CHECKING:
    from dafny_binding.execute.evidence import Evidence


def wrong_ensures(symbol: Symbol, evidence: Evidence) -> Iterator[Finding]:
    if not evidence.rejected:
        return
    test = evidence.rejected[0]
    message = (
        f"The postcondition of {display_name(symbol)} rejects {w.values(test.output or {})}{w.for_input(test.input)}, "
        f"which {w.the_test(test)} expects: {w.cause(test)}.{w.and_others(evidence.rejected)} "
        "Correct the contract or the test."
    )
    notes = w.test_notes(evidence.rejected, "The postcondition rejects what this test expects.")
    witness = {"input": test.input, "rejected": [test.output]}
    yield Finding("wrong-ensures", message, w.place_of(symbol, test.clause), symbol.qualified_name, notes, witness)
