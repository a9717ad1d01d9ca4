"""The attributes that change what Dafny checks, read as it reads them."""

from typing import NamedTuple

from dafny_binding.semantics.names.modules import lineage
from dafny_binding.semantics.names.signatures import versions
from dafny_binding.semantics.symbols import Symbol, Unit
from dafny_binding.semantics.trust.edges import sees
from dafny_binding.syntax import nodes as n

_ONLY = ("only", "@VerifyOnly")


class PlacedAttribute(NamedTuple):
    """An attribute, and the declaration in whose text it stands."""

    holder: Symbol
    attribute: n.Attribute


def marked(symbol: Symbol, *names: str) -> PlacedAttribute | None:
    """An attribute of the declaration, or of one that it refines, whose attributes it inherits."""
    for version in versions(symbol):
        if attribute := version.declaration.attribute(*names):
            return PlacedAttribute(version, attribute)
    return None


def switched_off(symbol: Symbol, name: str) -> PlacedAttribute | None:
    """The attribute that gives the declaration `{:name false}`. Of those that say `true` or `false`, the last does."""
    for version in versions(symbol):
        for attribute in reversed(version.declaration.attributes):
            if attribute.name == name and (value := _truth(attribute)) is not None:
                return None if value else PlacedAttribute(version, attribute)
    return None


def selecting_member(symbol: Symbol) -> PlacedAttribute | None:
    """The `{:only}` that switches off a member's proof: one in its file, in a module that its own can see."""
    selected = _selected(symbol.unit)
    if not selected or symbol.scope is not None or symbol.declaration.attribute(*_ONLY):
        return None
    return next((placed for placed in selected if sees(symbol.parent.module, placed.holder.parent.module)), None)


def has_automatic_requires(routine: Symbol) -> bool:
    """Whether `{:autoReq}` gives a routine the preconditions of the functions that it calls.

    The nearest attribute decides: the routine's, its type's, or that of a module around it.
    """
    for holder in (routine, *[scope.header for scope in routine.parent.outwards()]):
        if holder is not None and (placed := _inherited_by_any(holder, "autoReq", "@AutoRequires")):
            return _truth(placed.attribute) is not False
    return False


def _inherited_by_any(holder: Symbol, *names: str) -> PlacedAttribute | None:
    """As `marked`, for modules too, which refine one of another name."""
    if holder.kind != "module" or holder.scope is None:
        return marked(holder, *names)
    for header in filter(None, [scope.header for scope in lineage(holder.scope)]):
        if attribute := header.declaration.attribute(*names):
            return PlacedAttribute(header, attribute)
    return None


def _truth(attribute: n.Attribute) -> bool | None:
    match attribute.arguments:
        case (n.Literal(kind="bool", text=text),):
            return text == "true"
    return None


def _selected(unit: Unit) -> list[PlacedAttribute]:
    """The members of a file that are marked `{:only}`."""
    links = unit.world.links
    cached: tuple[object, list[PlacedAttribute]] | None = links.get((_selected, unit))
    if cached is None or cached[0] is not unit.symbols:
        found = [
            PlacedAttribute(symbol, attribute)
            for declaration, symbol in unit.symbols.items()
            if declaration.attributes and symbol.scope is None and (attribute := declaration.attribute(*_ONLY))
        ]
        cached = links[_selected, unit] = (unit.symbols, found)
    return cached[1]
