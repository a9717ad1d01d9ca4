"""Walks over any node, without recursion."""

from collections.abc import Iterator

from attrs import fields

from dafny_binding.syntax.nodes import Node

_PLAIN_DATA = {"int", "str", "bool", "str | None", "int | None", "tuple[str, ...]", "tuple[str | None, ...]"}
_CHILD_FIELDS: dict[type, tuple[str, ...]] = {}


def children(node: Node) -> list[Node]:
    """The nodes directly below this one, in the order of its fields."""
    found: list[Node] = []
    names = _CHILD_FIELDS.get(node.__class__)
    if names is None:
        names = tuple(field.name for field in fields(node.__class__) if str(field.type) not in _PLAIN_DATA)
        _CHILD_FIELDS[node.__class__] = names
    for name in names:
        value = getattr(node, name)
        if value.__class__ is tuple:
            found += value
        elif isinstance(value, Node):
            found.append(value)
    return found


def walk(node: Node) -> Iterator[Node]:
    """The node and everything below it, parents first."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(children(node))


def height(node: Node) -> int:
    levels, level = 0, [node]
    while level:
        levels += 1
        level = [child for parent in level for child in children(parent)]
    return levels
