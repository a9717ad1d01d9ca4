"""Values as a driver reads and writes them: whole numbers in hexadecimal, with spaces between.

A bool is 0 or 1, a char its code point, and a real its numerator and denominator. A collection is its size and then
its items, a tuple its parts, and a datatype's value the index of its constructor and then its fields.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from attrs import frozen

from dafny_binding.generate.translation.program import ports
from dafny_binding.generate.translation.results import Obstacle
from dafny_binding.semantics.names.members import representation
from dafny_binding.semantics.names.signatures import constructors, instantiation, signature
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.model import Type

_COLLECTIONS = ("seq", "set", "multiset", "array")
_NUMBER = re.compile(r"[-+]?[0-9]{1,4000}(?:\.[0-9]{1,4000}|/[1-9][0-9]{0,3999})?")
# A datatype that holds itself at a larger type has no end of them.
_MAX_FORMS = 200
# Rust has no plain tuple of more parts.
MAX_TUPLE_PARTS = 12
_SHOWN_CHARACTERS = 200

WireValue = Any
"""A bool, an int or a Fraction, or a tuple: of items (sorted for a set), of sorted pairs, or of a tag and fields."""


class WrongType(ValueError):
    """A test's value is not of the type that the entry has."""


@frozen
class WireConstructor:
    name: str
    fields: tuple[str, ...]
    parts: tuple[int, ...]


@frozen
class Form:
    """How a type travels. `parts` are indices of other forms. A map has one: the pair of a key and its value."""

    kind: str
    parts: tuple[int, ...] = ()
    datatype: Symbol | None = None
    variants: tuple[WireConstructor, ...] = ()


class Wire:
    """The forms of some types and of all within them."""

    def __init__(self) -> None:
        self.forms: list[Form] = []
        self._types: dict[Type, int] = {}

    def add(self, written: Type) -> int:
        """The index of the type's form. Raises `Obstacle` if its values cannot travel."""
        found = representation(written)
        if found not in self._types:
            if len(self.forms) == _MAX_FORMS:
                raise Obstacle(f"the entry's signature reaches more than {_MAX_FORMS} types")
            index = self._types[found] = len(self.forms)
            self.forms.append(Form(found.name))
            self.forms[index] = self._form(found)
        return self._types[found]

    def from_json(self, index: int, data: object) -> WireValue:
        """Reads a value as a tests file has it. Raises `WrongType`."""
        form = self.forms[index]
        if form.kind == "bool" and isinstance(data, bool):
            return data
        if form.kind in ("int", "real") and (number := _number(data)) is not None:
            if form.kind == "real" or number.denominator == 1:
                return number if form.kind == "real" else int(number)
        elif form.kind == "char" and isinstance(data, str) and len(data) == 1:
            return ord(data)
        elif form.kind in _COLLECTIONS and (isinstance(data, list) or (isinstance(data, str) and self._is_text(form))):
            return _collected(form.kind, [self.from_json(form.parts[0], item) for item in data])
        elif form.kind == "tuple" and isinstance(data, list) and len(data) == len(form.parts):
            return tuple(map(self.from_json, form.parts, data))
        elif form.kind == "map" and isinstance(data, list):
            return _collected("map", [self.from_json(form.parts[0], pair) for pair in data])
        elif form.kind == "map" and isinstance(data, Mapping):
            is_bool = self.forms[self.forms[form.parts[0]].parts[0]].kind == "bool"
            truths = {"true": True, "false": False} if is_bool else {}
            return self.from_json(index, [[truths.get(key, key), value] for key, value in data.items()])
        elif form.kind == "datatype" and (value := self._datatype(form, data)) is not None:
            return value
        wanted = next(found for found, place in self._types.items() if place == index)
        raise WrongType(f"{_cut(json.dumps(data, default=str))} is not of type `{wanted}`")

    def encoded(self, index: int, value: WireValue) -> str:
        numbers: list[int] = []
        self._write(self.forms[index], value, numbers)
        return " ".join([f"{number:x}" for number in numbers])

    def decoded(self, index: int, text: str) -> WireValue:
        """Raises `ValueError` if the text is not one value."""
        numbers = iter([int(word, 16) for word in text.split()])
        try:
            value = self._read(self.forms[index], numbers)
        except (StopIteration, IndexError, ZeroDivisionError):
            raise ValueError("it is cut short or malformed") from None
        if next(numbers, None) is not None:
            raise ValueError("more follows it")
        return value

    def agree(self, index: int, actual: WireValue, expected: WireValue, tolerance: Fraction) -> bool:
        """Reals may differ by the tolerance, or above 1 by that share of what is expected."""
        form = self.forms[index]
        if actual == expected or not tolerance or form.kind in ("bool", "int", "char"):
            return bool(actual == expected)
        if form.kind == "real":
            return bool(abs(actual - expected) <= tolerance * max(1, abs(expected)))
        if len(actual) != len(expected) or (form.kind == "datatype" and actual[0] != expected[0]):
            return False
        pairs = zip(self._parts(form, actual), self._parts(form, expected), strict=True)
        return all(self.agree(part, mine, theirs, tolerance) for (part, mine), (_, theirs) in pairs)

    def shown(self, index: int, value: WireValue) -> str:
        """The start of the value, much as a test would write it."""
        form = self.forms[index]
        if form.kind in ("int", "real"):
            if max(value.numerator.bit_length(), value.denominator.bit_length()) > 4 * _SHOWN_CHARACTERS:
                return "a very long number"
            is_decimal = value.denominator > 1 and Fraction(repr(float(value))) == value
            return repr(float(value)) if is_decimal else str(value)
        if form.kind in ("bool", "char"):
            return json.dumps(value if form.kind == "bool" else chr(value))
        if form.kind == "seq" and self._is_text(form):
            return _cut(json.dumps("".join(map(chr, value[:_SHOWN_CHARACTERS]))))
        parts = ", ".join([self.shown(*part) for part in self._parts(form, value[:_SHOWN_CHARACTERS])])
        if form.kind == "datatype":
            return _cut(form.variants[value[0]].name + (f"({parts})" if parts else ""))
        return _cut(f"[{parts}]")

    def _form(self, found: Type) -> Form:
        if found.symbol is None:
            if found.name in ("bool", "int", "real", "char") or found.width is not None:
                return Form("int" if found.width is not None else found.name)
            if found.name == "map":
                return Form("map", (self.add(Type("tuple", found.arguments)),))
            is_tuple = found.name == "tuple" and len(found.arguments) <= MAX_TUPLE_PARTS
            if is_tuple or (found.name in _COLLECTIONS and not found.nullable):
                return Form(found.name, tuple(map(self.add, found.arguments)))
        elif found.symbol.kind == "datatype":
            variants = []
            for case in constructors(found.symbol):
                fields = ports(signature(case).parameters, signature(case).parameter_types)
                if not all(field.name for field in fields):
                    raise Obstacle(f"the fields of `{case.name}` need names, since the entry's signature has it")
                parts = [self.add(field.type.substitute(instantiation(found))) for field in fields]
                variants.append(WireConstructor(case.name, tuple([field.name for field in fields]), tuple(parts)))
            return Form("datatype", datatype=found.symbol, variants=tuple(variants))
        subject = "a type that is not declared" if found.is_unknown else f"`{found}`"
        raise Obstacle(f"the entry's signature has {subject}, whose values a test cannot pass or compare")

    def _is_text(self, form: Form) -> bool:
        return self.forms[form.parts[0]].kind == "char"

    def _datatype(self, form: Form, data: object) -> WireValue:
        for tag, variant in enumerate(form.variants):
            if data == variant.name and not variant.parts:
                return (tag,)
            if isinstance(data, Mapping) and list(data) == [variant.name]:
                return tag, *self._fields(variant, data[variant.name])
        # An option may be written as null or as its value, and a record as its fields.
        bare = [tag for tag, variant in enumerate(form.variants) if not variant.parts]
        filled = [tag for tag, variant in enumerate(form.variants) if variant.parts]
        if data is None and len(bare) == 1:
            return (bare[0],)
        if len(filled) != 1 or len(bare) > 1:
            return None
        variant = form.variants[filled[0]]
        is_its_value = len(variant.parts) == 1 and not isinstance(data, Mapping)
        if is_its_value and self.forms[variant.parts[0]] is form:
            return None
        return filled[0], *self._fields(variant, [data] if is_its_value else data)

    def _fields(self, variant: WireConstructor, data: object) -> list[WireValue]:
        if isinstance(data, Mapping) and set(data) == set(variant.fields):
            data = [data[name] for name in variant.fields]
        elif len(variant.parts) == 1:
            is_collection = self.forms[variant.parts[0]].kind in _COLLECTIONS
            is_listed = isinstance(data, list) and len(data) == 1
            has_parts = isinstance(data, list) and any(isinstance(item, list | str) for item in data)
            if not is_listed or (is_collection and not has_parts):
                data = [data]
        if not isinstance(data, list) or len(data) != len(variant.parts):
            raise WrongType(f"`{variant.name}` needs the fields {', '.join(variant.fields)}")
        return list(map(self.from_json, variant.parts, data))

    def _parts(self, form: Form, value: WireValue) -> list[tuple[int, WireValue]]:
        if form.kind == "datatype":
            return list(zip(form.variants[value[0]].parts, value[1:], strict=True))
        if form.kind == "tuple":
            return list(zip(form.parts, value, strict=True))
        return [(form.parts[0], item) for item in value]

    def _write(self, form: Form, value: WireValue, numbers: list[int]) -> None:
        if form.kind in ("bool", "int", "char"):
            numbers.append(value)
        elif form.kind == "real":
            numbers += [value.numerator, value.denominator]
        else:
            if form.kind != "tuple":
                numbers.append(value[0] if form.kind == "datatype" else len(value))
            for part, item in self._parts(form, value):
                self._write(self.forms[part], item, numbers)

    def _read(self, form: Form, numbers: Iterator[int]) -> WireValue:
        if form.kind == "tuple":
            return self._read_all(form.parts, numbers)
        first = next(numbers)
        if form.kind in ("bool", "int", "char"):
            return bool(first) if form.kind == "bool" else first
        if form.kind == "real":
            return Fraction(first, next(numbers))
        if form.kind == "datatype":
            return first, *self._read_all(form.variants[first].parts, numbers)
        return _collected(form.kind, [self._read(self.forms[form.parts[0]], numbers) for _ in range(first)])

    def _read_all(self, parts: Sequence[int], numbers: Iterator[int]) -> WireValue:
        return tuple([self._read(self.forms[part], numbers) for part in parts])


def _collected(kind: str, items: list[WireValue]) -> WireValue:
    if kind == "set":
        return tuple(sorted(set(items)))
    return tuple(sorted(items) if kind in ("multiset", "map") else items)


def _number(data: object) -> Fraction | None:
    if isinstance(data, str):
        return Fraction(data) if _NUMBER.fullmatch(data) else None
    return Fraction(data) if isinstance(data, int | Decimal) and not isinstance(data, bool) else None


def _cut(text: str) -> str:
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[: _SHOWN_CHARACTERS - 3]}..."
