"""`weak-ensures`: the contract accepts a negative test, a body that does no work, any answer beyond a bound, or
an object whose invariant is broken.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from attrs import evolve

from dafny_binding.rules import witnesses as w
from dafny_binding.rules.findings import Finding, display_name
from dafny_binding.semantics.symbols import Symbol

if TYPE_CHECKING:
    from dafny_binding.execute.evidence import Ambiguity, Evidence, Gap, Shortcut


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
    elif evidence.shortcut and not w.is_defined_by_its_body(symbol):
        fault, witness = _shown(evidence.shortcut, evidence.ambiguity)
        finding = Finding("weak-ensures", f"{subject} {fault}", place, symbol.qualified_name, witness=witness)
        # With no input to show, nothing says that the routine could have done other than fail.
        may_have_to_fail = evidence.shortcut.may_be_failure
        is_minor = may_have_to_fail or w.may_say_little(symbol)
        yield evolve(finding, severity="hint") if is_minor else finding


def _shown(shortcut: Gap, ambiguity: Ambiguity | None) -> tuple[str, dict[str, object]]:
    """The rest of the message, and the witness."""
    from dafny_binding.execute.evidence import LostInvariant, Shortcut

    witness = w.ambiguity_witness(ambiguity) if ambiguity else {"input": {}}
    if isinstance(shortcut, LostInvariant):
        assert ambiguity is not None
        fault = f"{w.both_accepted(ambiguity)}; after the second, `{shortcut.call}` no longer holds."
        advice = f"Add `ensures {shortcut.call}`, so that callers can go on using the object."
        return f"{fault}{w.rests_on(ambiguity)} {advice}", witness | {"broken_invariant": shortcut.call}
    extent = _extent(shortcut.inputs, ambiguity)
    if isinstance(shortcut, Shortcut):
        fault = f"a body that {_does(shortcut)}"
        advice = "Add an `ensures` that such a body would fail."
        witness["trivial_body"] = list(shortcut.returns)
        if shortcut.overwrites:
            witness["overwrites"] = shortcut.overwrites
    else:
        fault = f"any {shortcut.direction} `{shortcut.result}`"
        advice = "Add an `ensures` that bounds it on that side, or says that the bound is reached."
    if ambiguity is None:
        return f"is met by {fault}, whatever the input. {advice}", witness
    return f"{w.both_accepted(ambiguity)}; {fault} meets it{extent}.{w.rests_on(ambiguity)} {advice}", witness


def _extent(inputs: int | None, ambiguity: Ambiguity | None) -> str:
    if not inputs or not ambiguity or not ambiguity.input:
        return ""
    return f" on all {inputs} inputs tried" if inputs > 1 else " on the one input tried"


def _does(shortcut: Shortcut) -> str:
    deeds = []
    if shortcut.returns:
        deeds.append(f"just returns `{w.abridged(', '.join(shortcut.returns))}`")
    if shortcut.overwrites:
        deeds.append(f"only does `{shortcut.overwrites}`")
    elif shortcut.modifies:
        deeds.append("changes nothing")
    return " and ".join(deeds)
