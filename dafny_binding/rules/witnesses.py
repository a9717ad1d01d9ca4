"""What the behavioural rules share: how a witness and a test are named, and where a finding goes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from dafny_binding.phrases import excerpt, listed
from dafny_binding.rules.findings import Note, Place, clause_place
from dafny_binding.semantics.names.modules import is_abstract
from dafny_binding.semantics.names.signatures import PlacedClause, implementation, postconditions
from dafny_binding.semantics.pairing.spec import counterpart, fills_hole, is_declared_axiom
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.vacuity.silence import is_taken_on_trust
from dafny_binding.testcases.origin import TestOrigin

if TYPE_CHECKING:
    from dafny_binding.execute.evidence import Ambiguity, FailedCase, Shown

_MAX_SHOWN = 6
_MAX_WIDTH = 60
_MAX_ASSUMED = 3
_TOKEN = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])+'|[\w.]+|.""", re.DOTALL)
_OUTLINES = ((4, 8), (3, 6), (2, 6), (2, 4), (1, 6), (1, 3), (1, 1), (0, 0))
"""A depth and a number of items, from the fullest to the barest."""


def values(shown: Shown) -> str:
    """`x = 1, s = [2]`, in backquotes."""
    parts = [f"{name} = {abridged(value)}" for name, value in list(shown.items())[:_MAX_SHOWN]]
    if len(shown) > _MAX_SHOWN:
        parts.append("...")
    return f"`{', '.join(parts)}`"


def abridged(literal: str) -> str:
    """Short enough for a message. Whole parts are left out, the deepest and the last first, so brackets stay paired."""
    if len(literal) <= _MAX_WIDTH:
        return literal
    tokens = _TOKEN.findall(literal)
    versions = (_outline(tokens, depth, items) for depth, items in _OUTLINES)
    return next((text for text in versions if len(text) <= _MAX_WIDTH), literal[: _MAX_WIDTH - 3] + "...")


def for_input(shown: Shown) -> str:
    return f" for the input {values(shown)}" if shown else ""


def both_accepted(ambiguity: Ambiguity) -> str:
    """Of many outputs, only those that differ are named, and of a large one only the parts that do."""
    first, second = ambiguity.first, ambiguity.second
    names = [name for name in first if len(first) <= 2 or first[name] != second.get(name)]
    pair: Sequence[Shown] = [{name: output[name] for name in names} for output in (first, second)]
    if ambiguity.differences[0] and any(len(value) > _MAX_WIDTH for output in pair for value in output.values()):
        pair = ambiguity.differences
    return f"accepts both {values(pair[0])} and {values(pair[1])}{for_input(ambiguity.input)}"


def rests_on(ambiguity: Ambiguity) -> str:
    """A sentence on the functions without a body that were given a value, if there are any."""
    if not ambiguity.assumed:
        return ""
    names = list(dict.fromkeys(call.partition("(")[0] for call in ambiguity.assumed))
    taken = [f"{abridged(call)} == {abridged(value)}" for call, value in ambiguity.assumed.items()]
    some = ", among others" if len(taken) > _MAX_ASSUMED else ""
    has = "has" if len(names) == 1 else "have"
    return f" {listed(names[:_MAX_SHOWN])} {has} no body, so it may be that {listed(taken[:_MAX_ASSUMED])}{some}."


def ambiguity_witness(ambiguity: Ambiguity) -> dict[str, object]:
    witness: dict[str, object] = {"input": ambiguity.input, "accepted": [ambiguity.first, ambiguity.second]}
    if ambiguity.assumed:
        witness["assumed"] = ambiguity.assumed
    return witness | ({"negative_test": ambiguity.negative_test} if ambiguity.negative_test else {})


def is_defined_by_its_body(symbol: Symbol) -> bool:
    """Then its postcondition is a convenience. A function that an answer supplies has only its contract to go by."""
    if not symbol.is_function or implementation(symbol) is None:
        return False
    return not symbol.world.is_paired or (counterpart(symbol) is not None and not fills_hole(symbol))


def may_say_little(symbol: Symbol) -> bool:
    """Whether no body is proved against the contract here, so that a weak one is likely meant.

    To assume little of an extern or an axiom is the safe way. An abstract function is a parameter of its module or
    trait, and the less that is asked of it, the more definitions fit.
    """
    has_body = implementation(symbol) is not None
    if symbol.declaration.attribute("extern", "@Extern") or (is_declared_axiom(symbol) and not has_body):
        return True
    if symbol.world.is_paired:
        return False
    is_in_trait = symbol.owner is not None and symbol.owner.kind == "trait"
    is_parameter = symbol.is_function and not has_body and (is_in_trait or is_abstract(symbol.parent.module))
    return is_parameter or is_taken_on_trust(symbol)


def the_test(failure: FailedCase) -> str:
    return f"the test {failure.origin.label}" if isinstance(failure.origin, TestOrigin) else "a test"


def and_others(failures: Sequence[FailedCase]) -> str:
    count = len(failures) - 1
    return f" The same goes for {count} more test{'s' * (count > 1)}." if count else ""


def test_notes(failures: Sequence[FailedCase], message: str) -> tuple[Note, ...]:
    origins = [failure.origin for failure in failures[:_MAX_SHOWN]]
    return tuple(Note(Place.of(*o.call), message) for o in origins if isinstance(o, TestOrigin) and o.call)


def place_of(symbol: Symbol, placed: PlacedClause | None) -> Place:
    return clause_place(symbol, *placed) if placed else Place.name_of(symbol)


def postcondition_place(symbol: Symbol) -> Place:
    return place_of(symbol, next((placed for placed in postconditions(symbol) if placed.owner is symbol), None))


def cause(failure: FailedCase) -> str:
    if placed := failure.clause:
        return f"`{excerpt(placed.owner.text(placed.clause.expressions[0]))}` is false"
    return "`{}` must be of type `{}`".format(*failure.typed) if failure.typed else "its type has no such value"


def _outline(tokens: Sequence[str], most_depth: int, most_items: int) -> str:
    """With `...` for what is nested deeper, and for the items after the first few in each pair of brackets."""
    kept: list[str] = []
    items = [1]
    for token in tokens:
        if token in ")]}" and len(items) > 1:
            items.pop()
        is_shown = len(items) <= most_depth + 1 and max(items[1:], default=0) <= most_items
        if token == ",":
            items[-1] += 1
        if is_shown:
            kept.append(token if len(token) <= _MAX_WIDTH // 2 else f"{token[: _MAX_WIDTH // 4]}...{token[-3:]}")
        elif not kept[-1].endswith("..."):
            kept.append(" ..." if kept[-1] == "," else "...")
        if token in "([{":
            items.append(1)
    return "".join(kept)
