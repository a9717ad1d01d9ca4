"""Values as Dafny literals."""

from collections.abc import Collection, Sequence
from fractions import Fraction
from functools import partial
from itertools import groupby

from dafny_binding.execute.runtime.sorts import MAX_CHAR, NUMERIC, REPEATED, Sort
from dafny_binding.execute.runtime.stack import LEVELS_BETWEEN_CHECKS, with_room
from dafny_binding.execute.runtime.values import LONG, NULL, Data, Heap, Reference, Uniform, Value

_ESCAPES = {0: "\\0", 9: "\\t", 10: "\\n", 13: "\\r", 92: "\\\\"}
_MAX_DECIMAL_BITS = 10_000
_MAX_PLACES = 40
_MAX_BITS_IN_ALL = 1 << 23


def literal(sort: Sort, value: Value, heap: Heap | None = None, hidden: Collection[str] = ()) -> str:
    """Dafny has no literal for an array or an object. An array is shown as the sequence of its elements, and an object
    as `Class(field := value)`, without the `hidden` fields."""
    return _Printer(heap or {}, hidden).literal(sort, value)


def rows(cells: Sequence[Value], lengths: Sequence[int]) -> list[Value]:
    """An array's cells as nested lists."""
    if len(lengths) == 1:
        return list(cells)
    if not cells and len(lengths) > 2:
        return []
    size = len(cells) // lengths[0] if lengths[0] else 0
    return [rows(cells[row * size : (row + 1) * size], lengths[1:]) for row in range(lengths[0])]


class _Printer:
    def __init__(self, heap: Heap, hidden: Collection[str]) -> None:
        self.heap = heap
        self.hidden = hidden
        self.depth = 0
        self.seen: set[Reference] = set()
        self.bits_left = _MAX_BITS_IN_ALL
        """One large number may be held many times over at little cost, but not written out."""

    def literal(self, sort: Sort, value: Value) -> str:
        if sort.kind in NUMERIC:
            return self._literal(sort, value)
        self.depth += 1
        is_due = self.depth % LEVELS_BETWEEN_CHECKS == 0
        text = with_room(partial(self._literal, sort, value)) if is_due else self._literal(sort, value)
        self.depth -= 1
        return text

    def _literal(self, sort: Sort, value: Value) -> str:
        sort = sort.of(value) if value.__class__ is Data else sort
        kind = sort.kind
        if value is None:
            return "*"
        if kind == "char":
            return f"'{_character(sort, value, 39)}'"
        if kind in ("int", "bv", "real"):
            self.bits_left -= value.numerator.bit_length() + value.denominator.bit_length() - 1
            if self.bits_left < 0:
                return "..."
        if kind == "real":
            return _real(Fraction(value))
        if kind == "seq" and len(value) >= LONG and sort.element.kind in REPEATED and (runs := self._runs(sort, value)):
            return runs
        if sort.is_string:
            return '"' + "".join([_character(sort, character, 34) for character in value]) + '"'
        if kind == "seq":
            return f"[{', '.join([self.literal(sort.element, item) for item in value])}]"
        if kind in ("set", "multiset"):
            items = [self.literal(sort.element, item) for item in (value if kind == "set" else value.elements())]
            return f"{sort.shape.name.removeprefix('set')}{{{', '.join(sorted(items, key=_order))}}}"
        if kind == "map":
            key, item = sort.items
            entries = sorted([(self.literal(key, k), self.literal(item, v)) for k, v in value.items()], key=_first)
            return f"{sort.shape.name}[{', '.join([f'{k} := {v}' for k, v in entries])}]"
        if kind in ("tuple", "datatype"):
            name = sort.cases[value.tag].symbol.name if kind == "datatype" else ""
            parts = [self.literal(inner, part) for inner, part in sort.parts(value)]
            return f"{name}({', '.join(parts)})" if parts or not name else name
        if isinstance(value, Reference):
            return self._reference(value)
        if kind == "arrow":
            return " ".join(value.text.split())
        return _untyped(value)

    def _runs(self, sort: Sort, elements: tuple[int, ...]) -> str | None:
        """As in `[7] + seq(4095, _ => 0)`. None if no number is repeated so often."""
        if elements.__class__ is Uniform:
            runs = [(elements[0], len(elements))]
        else:
            runs = [(element, len(list(run))) for element, run in groupby(elements)]
        if all(length < LONG for _, length in runs):
            return None
        pieces = []
        for is_long, group in groupby(runs, key=lambda run: run[1] >= LONG):
            shown = [(self.literal(sort.element, element), length) for element, length in group]
            if is_long:
                pieces += [f"seq({length}, _ => {text})" for text, length in shown]
            else:
                pieces.append(f"[{', '.join([text for text, length in shown for _ in range(length)])}]")
        return " + ".join(pieces)

    def _reference(self, reference: Reference) -> str:
        if reference is NULL:
            return "null"
        sort, cells = reference.sort, self.heap.get(reference) or reference.cells
        if sort.kind == "array" and (sort.element.kind != "object" or reference not in self.seen):
            self.seen.add(reference)
            return self._rows(sort.element, rows(cells, reference.lengths), sort.rank)
        if reference in self.seen:
            return f"{sort.shape.name}(...)"
        self.seen.add(reference)
        fields = [
            f"{field.name}{'()' if field.is_function else ''} := {self.literal(field_sort, cell)}"
            for (field, field_sort), cell in zip(sort.fields, cells, strict=True)
            if field.qualified_name not in self.hidden and (not field.is_function or field in sort.machine.guessed)
        ]
        return f"{sort.shape.name}({', '.join(fields)})"

    def _rows(self, element: Sort, items: list[Value], rank: int) -> str:
        shown = [self.literal(element, item) if rank == 1 else self._rows(element, item, rank - 1) for item in items]
        return f"[{', '.join(shown)}]"


def _untyped(value: Value) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return str(value) if value.bit_length() < _MAX_DECIMAL_BITS else f"{value:#x}"
    if isinstance(value, tuple):
        return f"[{', '.join([_untyped(item) for item in value])}]"
    return _real(value) if isinstance(value, Fraction) else "*"


def _real(value: Fraction) -> str:
    numerator, denominator = value.numerator, value.denominator
    if max(numerator.bit_length(), denominator.bit_length()) >= _MAX_DECIMAL_BITS:
        return f"({_untyped(numerator)} as real / {_untyped(denominator)} as real)"
    places = next((places for places in range(1, _MAX_PLACES) if 10**places % denominator == 0), None)
    if places is None:
        return f"{numerator}.0 / {denominator}.0"
    digits = str(abs(numerator) * 10**places // denominator).zfill(places + 1)
    return f"{'-' if numerator < 0 else ''}{digits[:-places]}.{digits[-places:]}"


def _character(sort: Sort, code: int, quote: int) -> str:
    if code == quote:
        return "\\" + chr(code)
    if code in _ESCAPES:
        return _ESCAPES[code]
    if 0 <= code <= MAX_CHAR and chr(code).isprintable():
        return chr(code)
    return f"\\u{code:04X}" if sort.machine.is_utf16 else f"\\U{{{code:X}}}"


def _order(text: str) -> tuple[int, int, str]:
    """Puts integers in their order, and anything else in some fixed one."""
    number = int(text) if len(text) < 20 and text.removeprefix("-").isdecimal() else 0
    return number, len(text), text


def _first(entry: tuple[str, str]) -> tuple[int, int, str]:
    return _order(entry[0])
