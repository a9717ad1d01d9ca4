"""The types of a task's values: inferring them, and writing a value as a test of that type."""

import math
from collections.abc import Iterable
from functools import reduce

from dafny_binding.semantics.types.model import BOOL, CHAR, INT, NAT, REAL, STRING, UNKNOWN, Type

# LeetCode writes both as lists. A linked list becomes a `seq<int>`, and a tree, given level by level, a datatype.
LINKED_LIST = Type("ListNode")
TREE = Type("Tree")

DATATYPES = {
    "Option": "datatype Option<T> = None | Some(value: T)",
    "Tree": "datatype Tree = Leaf | Node(left: Tree, value: int, right: Tree)",
}

# A tests file may nest 200 levels, and a node takes two.
_MAX_TREE_HEIGHT = 95
# Dafny's Rust backend has no plain tuple of more parts.
_MAX_TUPLE_PARTS = 12


class Misfit(ValueError):
    """A value is not of a type, or values have no type in common."""


def sequence(item: Type) -> Type:
    return Type("seq", (item,))


def option(item: Type) -> Type:
    """An empty list or tree is its own None."""
    return item if item in (LINKED_LIST, TREE) else Type("Option", (item,))


def parts_of(whole: Type) -> list[Type]:
    """The type and every type within it."""
    return [whole, *[part for argument in whole.arguments for part in parts_of(argument)]]


def in_dafny(found: Type) -> Type:
    """The type as the signature has it. What no test shows, such as the items of lists that are all empty, is `int`."""
    if found == LINKED_LIST:
        return sequence(INT)
    return INT if found.is_unknown else Type(found.name, tuple(map(in_dafny, found.arguments)))


def common_type(values: Iterable[object]) -> Type:
    """The narrowest type that holds all the values. Raises `Misfit`."""
    return reduce(_joined, dict.fromkeys(map(_type_of, values)), UNKNOWN)


def completed(declared: Type, inferred: Type) -> Type:
    """The declared type, with what it leaves open taken from the inferred one."""
    if declared.is_unknown:
        return inferred
    if declared.name == "Option" and inferred.name != "Option":
        inferred = Type("Option", (inferred,))
    if declared.name != inferred.name or len(declared.arguments) != len(inferred.arguments):
        return inferred if UNKNOWN in parts_of(declared) and not inferred.is_unknown else declared
    return Type(declared.name, tuple(map(completed, declared.arguments, inferred.arguments)))


def as_json(wanted: Type, value: object) -> object:
    """The value as a tests file writes it. Equal values are written alike. Raises `Misfit`."""
    name = wanted.name
    if wanted == BOOL and isinstance(value, bool):
        return value
    if wanted in (INT, NAT, REAL, UNKNOWN) and isinstance(value, int | float) and not isinstance(value, bool):
        number = int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value
        is_whole = isinstance(number, int)
        if (is_whole and (wanted != NAT or number >= 0)) or (wanted == REAL and math.isfinite(number)):
            return number
    elif wanted in (CHAR, STRING) and isinstance(value, str):
        if (wanted == STRING or len(value) == 1) and _is_unicode(value):
            return value
    elif wanted == STRING and isinstance(value, list):
        return "".join([str(as_json(CHAR, item)) for item in value])
    elif name in ("seq", "array") and isinstance(value, list | tuple):
        if wanted.arguments[0] == INT and set(map(type, value)) <= {int}:
            return list(value)
        return [as_json(wanted.arguments[0], item) for item in value]
    elif name in ("set", "multiset") and isinstance(value, set | list | tuple):
        items = [as_json(wanted.arguments[0], item) for item in value]
        return sorted({repr(item): item for item in items}.values() if name == "set" else items, key=repr)
    elif name == "tuple" and isinstance(value, list | tuple) and len(value) == len(wanted.arguments):
        return list(map(as_json, wanted.arguments, value))
    elif name == "map" and isinstance(value, dict):
        keys, values = wanted.arguments
        return sorted([[as_json(keys, key), as_json(values, item)] for key, item in value.items()], key=repr)
    elif name == "Option":
        return None if value is None else _some(wanted.arguments[0], value)
    elif wanted == LINKED_LIST:
        return as_json(sequence(INT), [] if value is None else value)
    elif wanted == TREE and (value is None or isinstance(value, list)):
        return _tree(value or [])
    raise Misfit(f"{_excerpt(value)} is not of type `{in_dafny(wanted)}`")


def _some(wanted: Type, value: object) -> object:
    """An option is written as its value, unless that could be taken for a constructor."""
    data = as_json(wanted, value)
    return {"Some": {"value": data}} if data == "None" or wanted.name == "Option" else data


def _tree(levels: list[object]) -> object:
    """`levels` lists the nodes breadth first, with None for a missing child."""
    if not levels or levels[0] is None:
        return "Leaf"
    root = ["Leaf", as_json(INT, levels[0]), "Leaf"]
    vacancies = [(root, 0, 1), (root, 2, 1)]
    for index, value in enumerate(levels[1:]):
        if value is None:
            continue
        if index >= len(vacancies):
            raise Misfit(f"{_excerpt(levels)} is not a tree, since a node has no parent")
        parent, side, height = vacancies[index]
        if height >= _MAX_TREE_HEIGHT:
            raise Misfit(f"a tree is higher than the limit of {_MAX_TREE_HEIGHT} levels")
        node = ["Leaf", as_json(INT, value), "Leaf"]
        parent[side] = {"Node": node}
        vacancies += [(node, 0, height + 1), (node, 2, height + 1)]
    return {"Node": root}


def _type_of(value: object) -> Type:
    match value:
        case None:
            return option(UNKNOWN)
        case bool():
            return BOOL
        case int():
            return INT
        case float():
            return REAL
        case str():
            return STRING
        case tuple() if 2 <= len(value) <= _MAX_TUPLE_PARTS:
            return Type("tuple", tuple(map(_type_of, value)))
        case list() | tuple():
            return _list_type(list(value))
        case set():
            return Type("set", (common_type(value),))
        case dict():
            return Type("map", (common_type(value), common_type(value.values())))
    raise Misfit(f"Dafny has no type for {_excerpt(value)}")


def _list_type(items: list[object]) -> Type:
    """JSON has no tuples, so a short list of mixed items is one."""
    try:
        return sequence(common_type(items))
    except Misfit:
        if not 2 <= len(items) <= _MAX_TUPLE_PARTS:
            raise
        return Type("tuple", tuple(map(_type_of, items)))


def _joined(first: Type, second: Type) -> Type:
    if first == second or second.is_unknown:
        return first
    if first.is_unknown:
        return second
    if {first, second} == {INT, REAL}:
        return REAL
    if "Option" in (first.name, second.name):
        inner = [side.arguments[0] if side.name == "Option" else side for side in (first, second)]
        return option(_joined(*inner))
    if STRING not in (first, second):
        if first.name == second.name and len(first.arguments) == len(second.arguments):
            return Type(first.name, tuple(map(_joined, first.arguments, second.arguments)))
        if {first.name, second.name} <= {"seq", "tuple"}:
            return sequence(reduce(_joined, first.arguments + second.arguments))
    raise Misfit(f"`{in_dafny(first)}` and `{in_dafny(second)}` have no type in common")


def _is_unicode(text: str) -> bool:
    """Half of a surrogate pair is no character of Dafny's."""
    return text.isascii() or not any("\ud800" <= character <= "\udfff" for character in text)


def _excerpt(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 40 else f"{text[:37]}..."
