"""`weak-ensures`: the contract accepts a negative test, or a body that does no work."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from dafny_binding.rules import witnesses as w
from dafny_binding.rules.findings import Finding, display_name, excerpt
from dafny_binding.semantics.symbols import Symbol

if TYPE_CHECKING:
    from dafny_binding.execute.evidence import Evidence, Shortcut


def weak_ensures(symbol: Symbol, evidence: Evidence) -> Iterator[Finding]:
    subject, place = f"The postcondition of {display_name(symbol)}", w.postcondition_place(symbol)
    if evidence.accepted:
        test = evidence.accepted[0]
        message = (
            f"{subject} accepts {w.values(test.output or {})}{w.for_input(test.input)}, which {w.the_test(test)} marks "
            f"as wrong.{w.and_others(evidence.accepted)} Add an `ensures` that rules it out."
        )
        witness: dict[str, object] = {"input": test.input, "accepted": [test.output]}
        yield Finding("weak-ensures", message, place, symbol.qualified_name, witness=witness)
    elif evidence.shortcut and evidence.ambiguity:
        count, has_input = evidence.shortcut.inputs, bool(evidence.ambiguity.input)
        extent = f" on all {count} inputs tried" if count > 1 else " on the one input tried" * has_input
        message = (
            f"{subject} {w.both_accepted(evidence.ambiguity)}; a body that {_does(evidence.shortcut)} meets "
            f"it{extent}. Add an `ensures` that such a body would fail."
        )
        witness = w.ambiguity_witness(evidence.ambiguity) | {"trivial_body": list(evidence.shortcut.returns)}
        yield Finding("weak-ensures", message, place, symbol.qualified_name, witness=witness)


def _does(shortcut: Shortcut) -> str:
    deeds = [f"just returns `{excerpt(', '.join(shortcut.returns))}`"] * bool(shortcut.returns)
    return " and ".join(deeds + ["changes nothing"] * shortcut.modifies)
