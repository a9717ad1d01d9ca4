"""`body-breaks-ensures`: running the body gives what its own postcondition rejects."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from dafny_binding.rules import witnesses as w
from dafny_binding.rules.findings import Finding, display_name
from dafny_binding.semantics.symbols import Symbol

if TYPE_CHECKING:
    from dafny_binding.execute.evidence import Evidence


def body_breaks_ensures(symbol: Symbol, evidence: Evidence) -> Iterator[Finding]:
    run = evidence.breach
    if run is None:
        return
    if run.output:
        message = (
            f"The body of {display_name(symbol)} gives {w.values(run.output)}{w.for_input(run.input)}, which breaks "
            f"its postcondition: {w.cause(run)}. Correct the body or the contract."
        )
    else:
        message = (
            f"The postcondition of {display_name(symbol)} does not hold{w.for_input(run.input)}: {w.cause(run)}. "
            "Correct it, or add a `requires` that rules this out."
        )
    witness = {"input": run.input, "rejected": [run.output]}
    yield Finding("body-breaks-ensures", message, w.place_of(symbol, run.clause), symbol.qualified_name, (), witness)
