"""The walks over any node, none of which recurses."""

from collections.abc import Iterator

from attrs import fields

from dafny_binding.syntax.nodes import Node

_CHILD_FIELDS: dict[type, tuple[str, ...]] = {}


def children(node: Node) -> list[Node]:
    """The nodes directly below this one, in the order of its fields."""
    found: list[Node] = []
    names = _CHILD_FIELDS.get(node.__class__)
    if names is None:
        names = _CHILD_FIELDS[node.__class__] = _child_fields(node)
    for name in names:
        value = getattr(node, name)
        if value.__class__ is tuple:
            if value and isinstance(value[0], Node):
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


def _child_fields(node: Node) -> tuple[str, ...]:
    """The fields that may hold nodes, in any node of this class. No field holds both nodes and plain data."""
    names = [field.name for field in fields(node.__class__)]
    return tuple([name for name in names if not isinstance(getattr(node, name), int | str)])
