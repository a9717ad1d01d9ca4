"""What a type is made of: its definition and its members."""

from collections.abc import Iterator

from attrs import frozen

from dafny_binding.semantics.names.signatures import (
    constructors,
    instantiation,
    refined_scopes,
    resolve_type,
    signature,
    versions,
)
from dafny_binding.semantics.symbols import Symbol, per_symbol
from dafny_binding.semantics.types.inference import followed
from dafny_binding.semantics.types.model import BOOL, INT, NAT, OBJECT, UNKNOWN, Type, arrow
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import walk

_MAX_DEFINITION_CHAIN = 64


@frozen
class Selector:
    """A member that has no declaration of its own.

    `kind` is `destructor` or `discriminator`, of these `constructors`; `item`, of a tuple; or `builtin`, such as
    `Length`, `Keys`, `Floor`, `RotateLeft`, `requires`, and the members of an `iterator`.
    """

    kind: str
    name: str
    constructors: tuple[Symbol, ...] = ()
    iterator: Symbol | None = None


@per_symbol
def definition(symbol: Symbol) -> Type | None:
    """What a synonym, a subset type or a newtype is defined over."""
    for version in versions(symbol):
        declaration = version.declaration
        if not isinstance(declaration, d.TypeDeclaration):
            return None
        written = declaration.base or (declaration.variable and declaration.variable.type)
        if written:
            return resolve_type(version, written)
        if declaration.constraint:
            # In `newtype Byte = x | 0 <= x < 256` the literals decide.
            kinds = {node.kind for node in walk(declaration.constraint) if isinstance(node, n.Literal)}
            return Type("real") if "real" in kinds else INT if "int" in kinds else UNKNOWN
    return None


def unfolded(found: Type) -> Type | None:
    """One step from a synonym, a subset type or a newtype to what it is defined over."""
    if found.symbol is None:
        return INT if found.name == "nat" else None
    defined = definition(found.symbol)
    return defined and followed(defined.substitute(instantiation(found)))


def expand(found: Type) -> Type:
    """The type without synonyms and subset types at its top: `nat` gives `int`. A newtype stays."""
    found = followed(found)
    for _ in range(_MAX_DEFINITION_CHAIN):
        if found.symbol is None:
            return INT if found.name == "nat" else found
        if found.symbol.kind != "type" or (inner := unfolded(found)) is None:
            return found
        found = inner
    return UNKNOWN


def representation(found: Type) -> Type:
    """As `expand`, and through newtypes too."""
    found = followed(found)
    for _ in range(_MAX_DEFINITION_CHAIN):
        if (inner := unfolded(found)) is None:
            return found
        found = inner
    return UNKNOWN


def ancestry(instance: Type) -> Iterator[Type]:
    """A declared type, then each trait that it extends and each type that it is defined over."""
    pending, seen = [instance], set()
    while pending:
        found = pending.pop(0)
        if found.symbol is None:
            yield found
        elif found.symbol not in seen:
            seen.add(found.symbol)
            yield found
            pending += [parent.substitute(instantiation(found)) for parent in _parents(found.symbol)]
            pending += filter(None, [unfolded(found)])


def fields(symbol: Symbol) -> list[Symbol]:
    """The `var`s and `const`s that each instance of a type has, inherited ones included."""
    found: dict[str, Symbol] = {}
    for ancestor in ancestry(Type(symbol.name, (), symbol)):
        if ancestor.symbol is None or ancestor.symbol.scope is None:
            continue
        for scope in refined_scopes(ancestor.symbol.scope):
            for member in scope.symbols():
                if isinstance(member.declaration, d.Field) and not member.is_static:
                    found.setdefault(member.name, member)
    return list(found.values())


def find_member(receiver: Type, name: str) -> tuple[Symbol | Selector, Type] | None:
    """A member with, for a symbol, the instance of the type that declares it, and for a selector, its own type."""
    for ancestor in ancestry(followed(receiver)):
        symbol = ancestor.symbol
        if symbol is None:
            found = _builtin_member(ancestor, name)
        elif symbol.scope is None:
            found = _iterator_member(symbol, ancestor, name)
        else:
            for scope in refined_scopes(symbol.scope):
                if member := scope.member(name):
                    return member, ancestor
            found = _datatype_member(symbol, ancestor, name)
        if found:
            return found
    return None


@per_symbol
def _parents(symbol: Symbol) -> list[Type]:
    return [
        resolve_type(version, parent)
        for version in versions(symbol)
        if isinstance(version.declaration, d.TypeDeclaration)
        for parent in version.declaration.parents
    ]


@per_symbol
def _selectors(symbol: Symbol) -> dict[str, tuple[Selector, Type]]:
    owners: dict[str, list[Symbol]] = {}
    types: dict[str, Type] = {}
    for constructor in constructors(symbol):
        declared = signature(constructor)
        for parameter, parameter_type in zip(declared.parameters, declared.parameter_types, strict=True):
            owners.setdefault(parameter.name, []).append(constructor)
            types[parameter.name] = parameter_type
    found = {name: (Selector("destructor", name, tuple(owners[name])), types[name]) for name in owners}
    return found | {c.name + "?": (Selector("discriminator", c.name + "?", (c,)), BOOL) for c in constructors(symbol)}


def _datatype_member(symbol: Symbol, instance: Type, name: str) -> tuple[Selector, Type] | None:
    found = _selectors(symbol).get(name)
    return found and (found[0], found[1].substitute(instantiation(instance)))


def _iterator_member(symbol: Symbol, instance: Type, name: str) -> tuple[Selector, Type] | None:
    declared = signature(symbol)
    types = {"Valid": arrow((), BOOL), "MoveNext": arrow((), BOOL)}
    types |= {v.name + "s": Type("seq", (t,)) for v, t in zip(declared.results, declared.result_types, strict=True)}
    variables = declared.parameters + declared.results
    types |= {v.name: t for v, t in zip(variables, declared.parameter_types + declared.result_types, strict=True)}
    found = Type("set", (OBJECT,)) if name.startswith("_") else types.get(name)
    selector = Selector("builtin", name, iterator=symbol)
    return None if found is None else (selector, found.substitute(instantiation(instance)))


def _builtin_member(receiver: Type, name: str) -> tuple[Selector, Type] | None:
    kind, found = receiver.name, None
    if kind == "tuple" and name.isdigit() and len(name) < 9:
        return Selector("item", name), receiver.argument(int(name))
    if receiver.rank and name.rstrip("0123456789") == "Length":
        found = INT
    elif kind in ("map", "imap") and name in ("Keys", "Values", "Items"):
        element = Type("tuple", receiver.arguments) if name == "Items" else receiver.argument(name == "Values")
        found = Type("set" if kind == "map" else "iset", (element,))
    elif kind == "real" and name == "Floor":
        found = INT
    elif kind == "ORDINAL" and name in ("IsLimit", "IsSucc", "IsNat", "Offset"):
        found = NAT if name == "Offset" else BOOL
    elif receiver.width is not None and name in ("RotateLeft", "RotateRight"):
        found = arrow((NAT,), receiver)
    elif kind == "arrow" and name in ("requires", "reads"):
        found = arrow(receiver.arguments[:-1], BOOL if name == "requires" else Type("set", (OBJECT,)))
    elif kind in ("fp32", "fp64"):
        found = UNKNOWN
    return None if found is None else (Selector("builtin", name), found)
