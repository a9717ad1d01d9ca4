"""Values to and from JSON-like data, by their Dafny type."""

import json
import re
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from math import isfinite

from dafny_binding.execute.runtime.literals import rows
from dafny_binding.execute.runtime.sorts import Sort, Variant
from dafny_binding.execute.runtime.values import COLLECT, NULL, Data, Heap, Map, Value, characters, whole_if_possible

_NUMBER = re.compile(r"[-+]?[0-9]{1,4000}(?:\.[0-9]{1,4000}|/[1-9][0-9]{0,3999})?")
_MAX_EXPONENT = 4_000
_LISTS = (list, tuple, set, frozenset)


class Mismatch(ValueError):
    """The data does not have the shape of the type. The message says where and how."""


def from_plain(sort: Sort, data: object, path: str) -> Value:
    """`path` names the data in errors. The result has the type's shape, and may still be outside a subset type."""
    kind = sort.kind
    if kind == "bool" and isinstance(data, bool):
        return data
    if kind in ("int", "bv", "real") and (number := _number(data)) is not None:
        if kind == "real" or isinstance(number, int):
            return number
    elif kind == "char" and isinstance(data, str) and len(data) == 1:
        return ord(data)
    elif sort.is_string and isinstance(data, str):
        return characters(data, is_utf16=sort.machine.is_utf16)
    elif kind in ("seq", "set", "multiset") and (items := _items(sort, data)) is not None:
        return COLLECT[kind](_elements(sort.element, items, path))
    elif kind == "tuple" and isinstance(data, list | tuple) and len(data) == len(sort.items):
        return tuple([from_plain(part, data[i], f"{path}.{i}") for i, part in enumerate(sort.items)])
    elif kind == "map" and (entries := _entries(sort, data)) is not None:
        key, item = sort.items
        found = Map([(from_plain(key, k, f"a key of {path}"), from_plain(item, v, f"{path}[{k}]")) for k, v in entries])
        if len(found) < len(entries):
            raise Mismatch(f"`{path}` gives a key twice")
        return found
    elif kind == "datatype":
        return _datatype(sort, data, path)
    elif kind in ("array", "object") and data is None:
        return NULL
    elif kind == "array":
        return _array(sort, data, path)
    elif kind == "object" and isinstance(data, Mapping):
        names = [field.name for field, _ in sort.fields if not field.is_function]
        check_names(data, names, path, "field")
        cells = [None if f.is_function else from_plain(s, data[f.name], f"{path}.{f.name}") for f, s in sort.fields]
        return sort.machine.allocate(sort, cells)
    elif kind == "abstract" and (value := _untyped(data)) is not None:
        return value
    elif kind in ("arrow", "unknown"):
        raise Mismatch(f"`{path}` has the type `{sort}`, which JSON cannot give; write a fixture in Dafny")
    raise _mismatch(sort, data, path)


def to_plain(sort: Sort, value: Value, heap: Heap | None = None) -> object:
    """What `from_plain` reads back, ready for `json.dumps`. Raises `Mismatch` for a function or an object."""
    kind = sort.kind
    if kind == "char":
        return chr(value)
    if sort.is_string:
        return "".join(map(chr, value))
    if kind == "real":
        return value if isinstance(value, int) else float(value) if _is_short(value) else str(value)
    if kind in ("seq", "set", "multiset"):
        items = [to_plain(sort.element, item, heap) for item in (value.elements() if kind == "multiset" else value)]
        return items if kind == "seq" else sorted(items, key=json.dumps)
    if kind == "map":
        pairs = [[to_plain(sort.items[0], k, heap), to_plain(sort.items[1], v, heap)] for k, v in value.items()]
        return sorted(pairs, key=json.dumps)
    if kind in ("tuple", "datatype"):
        parts = [to_plain(*part, heap) for part in sort.parts(value)]
        if kind == "tuple":
            return parts
        return {sort.cases[value.tag].symbol.name: parts} if parts else sort.cases[value.tag].symbol.name
    if value is NULL:
        return None
    if kind == "array":
        cells = (heap or {}).get(value) or value.cells
        return rows([to_plain(sort.element, cell, heap) for cell in cells], value.lengths)
    if isinstance(value, int) and kind != "object":
        return value
    raise Mismatch(f"a `{sort}` cannot be written as JSON")


def check_names(data: Mapping[str, object], names: list[str], path: str, noun: str) -> None:
    known = ", ".join(f"`{name}`" for name in names) or "none"
    for name in data:
        if name not in names:
            raise Mismatch(f"`{path}` has `{name}`, which is no {noun}; there are: {known}")
    for name in names:
        if name not in data:
            raise Mismatch(f"`{path}` lacks the {noun} `{name}`")


def _mismatch(sort: Sort, data: object, path: str) -> Mismatch:
    shown = str(data) if isinstance(data, Decimal) else json.dumps(data, default=str, ensure_ascii=False, skipkeys=True)
    return Mismatch(f"`{path}` should be of type `{sort}`, and is {shown if len(shown) <= 40 else shown[:37] + '...'}")


def _number(data: object) -> int | Fraction | None:
    if isinstance(data, float) and isfinite(data):
        data = Decimal(repr(data))
    if isinstance(data, Decimal) and data.is_finite() and abs(data.adjusted()) <= _MAX_EXPONENT:
        return whole_if_possible(Fraction(data))
    if isinstance(data, str) and _NUMBER.fullmatch(data):
        return whole_if_possible(Fraction(data))
    return whole_if_possible(data) if isinstance(data, int | Fraction) and not isinstance(data, bool) else None


def _is_short(value: Fraction) -> bool:
    return abs(value) < 1e15 and _number(float(value)) == value


def _untyped(data: object) -> Value:
    if isinstance(data, str):
        return tuple(map(ord, data))
    if isinstance(data, list | tuple):
        items = tuple([_untyped(item) for item in data])
        return None if None in items else items
    return data if isinstance(data, bool) else _number(data)


def _items(sort: Sort, data: object) -> list[object] | None:
    is_text = isinstance(data, str) and sort.element.kind == "char"
    return list(data) if isinstance(data, (*_LISTS, str)) and (is_text or not isinstance(data, str)) else None


def _elements(sort: Sort, items: list[object], path: str) -> list[Value]:
    if sort.kind in ("int", "bv", "real") and set(map(type, items)) <= {int}:
        return items
    return [from_plain(sort, item, f"{path}[{index}]") for index, item in enumerate(items)]


def _entries(sort: Sort, data: object) -> list[tuple[object, object]] | None:
    if isinstance(data, Mapping):
        truths = {"true": True, "false": False} if sort.items[0].kind == "bool" else {}
        return [(truths.get(key, key), value) for key, value in data.items()]
    if isinstance(data, list) and all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in data):
        return [(key, value) for key, value in data]
    return None


def _array(sort: Sort, data: object, path: str) -> Value:
    level, lengths = [data], []
    for axis in range(sort.rank):
        lists = [list(row) for row in level if isinstance(row, list | tuple | str)]
        is_text = sort.element.kind == "char" and axis == sort.rank - 1
        if len(lists) < len(level) or len(set(map(len, lists))) > 1 or (not is_text and str in map(type, level)):
            raise _mismatch(sort, data, path)
        lengths.append(len(lists[0]) if lists else 0)
        level = [item for row in lists for item in row]
    return sort.machine.allocate(sort, _elements(sort.element, level, path), tuple(lengths))


def _datatype(sort: Sort, data: object, path: str) -> Data:
    tags = {case.symbol.name: tag for tag, case in enumerate(sort.cases)}
    bare = [tag for tag, case in enumerate(sort.cases) if not case.sorts]
    filled = [tag for tag, case in enumerate(sort.cases) if case.sorts]
    if isinstance(data, str) and tags.get(data) in bare:
        return Data(sort.cases[tags[data]].tag)
    if isinstance(data, Mapping) and len(data) == 1 and (name := next(iter(data))) in tags:
        return Data(sort.cases[tags[name]].tag, _arguments(sort.cases[tags[name]], data[name], f"{path}.{name}"))
    # An option may be written as null or as its value, and a record as its fields.
    if data is None and len(bare) == 1:
        return Data(sort.cases[bare[0]].tag)
    if len(filled) == 1 and len(bare) <= 1:
        case = sort.cases[filled[0]]
        if len(case.sorts) > 1 or (isinstance(data, Mapping) and tuple(data) == case.names):
            return Data(sort.cases[filled[0]].tag, _arguments(case, data, path))
        could_be_its_value = not isinstance(data, Mapping) or case.sorts[0].kind in ("map", "datatype", "object")
        if could_be_its_value and case.sorts[0].shape.symbol is not sort.shape.symbol:
            return Data(sort.cases[filled[0]].tag, (from_plain(case.sorts[0], data, path),))
    raise Mismatch(f"{_mismatch(sort, data, path)}; its constructors are {', '.join(tags)}")


def _arguments(case: Variant, data: object, path: str) -> tuple[Value, ...]:
    if isinstance(data, Mapping) and (len(case.sorts) != 1 or tuple(data) == case.names):
        check_names(data, list(case.names), path, "field")
        data = [data[name] for name in case.names]
    is_sole_collection = len(case.sorts) == 1 and case.sorts[0].kind in ("seq", "set", "multiset", "array")
    if is_sole_collection and isinstance(data, list | tuple) and not any(isinstance(i, (*_LISTS, str)) for i in data):
        data = [data]
    if not isinstance(data, list | tuple) or len(data) != len(case.sorts):
        if len(case.sorts) != 1:
            raise Mismatch(f"`{path}` should list the {len(case.sorts)} arguments of `{case.symbol.name}`")
        data = [data]
    names = [name or str(index) for index, name in enumerate(case.names)]
    return tuple([from_plain(s, item, f"{path}.{name}") for s, item, name in zip(case.sorts, data, names, strict=True)])
