"""What the behavioural rules share: how a witness and a test are named, and where a finding goes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from dafny_binding.rules.findings import Note, Place, clause_place, excerpt
from dafny_binding.semantics.names.signatures import PlacedClause, postconditions
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.testcases.origin import TestOrigin

if TYPE_CHECKING:
    from dafny_binding.execute.evidence import Ambiguity, Failure, Shown

_MAX_SHOWN = 6
_MAX_WIDTH = 60


def values(shown: Shown) -> str:
    """`x = 1, s = [2]`, in backquotes."""
    parts = [f"{name} = {_clipped(value)}" for name, value in list(shown.items())[:_MAX_SHOWN]]
    return f"`{', '.join(parts + ['...'] * (len(shown) > _MAX_SHOWN))}`"


def for_input(shown: Shown) -> str:
    return f" for the input {values(shown)}" if shown else ""


def both_accepted(ambiguity: Ambiguity) -> str:
    """Of many outputs, only those that differ are named."""
    first, second = ambiguity.first, ambiguity.second
    names = [name for name in first if len(first) <= 2 or first[name] != second.get(name)]
    starts = {name: _first_difference(first[name], second.get(name, "")) for name in names}
    pair = [values({name: _from(starts[name], output[name]) for name in names}) for output in (first, second)]
    return f"accepts both {pair[0]} and {pair[1]}{for_input(ambiguity.input)}"


def ambiguity_witness(ambiguity: Ambiguity) -> dict[str, object]:
    witness: dict[str, object] = {"input": ambiguity.input, "accepted": [ambiguity.first, ambiguity.second]}
    return witness | ({"negative_test": ambiguity.negative_test} if ambiguity.negative_test else {})


def the_test(failure: Failure) -> str:
    return f"the test {failure.origin.label}" if isinstance(failure.origin, TestOrigin) else "a test"


def and_others(failures: Sequence[Failure]) -> str:
    count = len(failures) - 1
    return f" The same goes for {count} more test{'s' * (count > 1)}." if count else ""


def test_notes(failures: Sequence[Failure], message: str) -> tuple[Note, ...]:
    origins = [failure.origin for failure in failures[:_MAX_SHOWN]]
    return tuple(Note(Place.of(*o.call), message) for o in origins if isinstance(o, TestOrigin) and o.call)


def place_of(symbol: Symbol, placed: PlacedClause | None) -> Place:
    return clause_place(symbol, *placed) if placed else Place.name_of(symbol)


def postcondition_place(symbol: Symbol) -> Place:
    return place_of(symbol, next((placed for placed in postconditions(symbol) if placed.owner is symbol), None))


def cause(failure: Failure) -> str:
    if placed := failure.clause:
        return f"`{excerpt(placed.owner.text(placed.clause.expressions[0]))}` is false"
    return "`{}` must be of type `{}`".format(*failure.typed) if failure.typed else "its type has no such value"


def _clipped(value: str) -> str:
    return value if len(value) <= _MAX_WIDTH else value[: _MAX_WIDTH - 3] + "..."


def _first_difference(one: str, other: str) -> int:
    """Zero where it shows without help."""
    at = next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))
    return at if one != other and at > _MAX_WIDTH - 10 and max(len(one), len(other)) > _MAX_WIDTH else 0


def _from(start: int, value: str) -> str:
    return "..." + value[start - _MAX_WIDTH // 2 :] if start else value
