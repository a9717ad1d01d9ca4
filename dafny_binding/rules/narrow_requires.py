"""`narrow-requires`: the precondition rejects a test's input."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from dafny_binding.rules import witnesses as w
from dafny_binding.rules.findings import Finding, display_name
from dafny_binding.semantics.symbols import Symbol

if TYPE_CHECKING:
    from dafny_binding.execute.evidence import Evidence


def narrow_requires(symbol: Symbol, evidence: Evidence) -> Iterator[Finding]:
    if not evidence.excluded:
        return
    test = evidence.excluded[0]
    message = (
        f"The precondition of {display_name(symbol)} rejects {w.values(test.input) + ', ' if test.input else ''}"
        f"the input of {w.the_test(test)}: {w.cause(test)}.{w.and_others(evidence.excluded)} "
        "Dafny proves nothing about that call, so widen the precondition or drop the test."
    )
    notes = w.test_notes(evidence.excluded, "The precondition rejects this input.")
    place, witness = w.place_of(symbol, test.clause), {"input": test.input}
    yield Finding("narrow-requires", message, place, symbol.qualified_name, notes, witness)
