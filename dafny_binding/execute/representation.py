"""The fields that a contract leaves free by design, and the constants that it mentions."""

from collections.abc import Iterable
from fractions import Fraction

from attrs import frozen

from dafny_binding.execute.compiler.patterns import value_of
from dafny_binding.execute.runtime.machine import MAX_SOURCE
from dafny_binding.execute.runtime.values import Value
from dafny_binding.semantics.names.members import ancestry, find_member
from dafny_binding.semantics.names.resolution import parts, resolution
from dafny_binding.semantics.names.signatures import clauses, implementation, self_type
from dafny_binding.semantics.symbols import Symbol, per_symbol
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import walk

_MAX_REACHED = 200
_MAX_CONSTANTS = 60
_MAX_LITERAL_LENGTH = 200


@frozen
class Constants:
    """In the order in which they were met. A character or a string is as the evaluator holds it."""

    integers: tuple[int, ...] = ()
    reals: tuple[int | Fraction, ...] = ()
    characters: tuple[int, ...] = ()
    strings: tuple[tuple[int, ...], ...] = ()


def representation_fields(symbol: Symbol) -> frozenset[str]:
    """Those that the postcondition reaches only through `Valid()` or its frame, if it reaches any other way at all."""
    found = resolution(symbol)
    used = [use.symbol for _, clause in clauses(symbol, "ensures") for use in found.part(clause).uses]
    everything = reached(used, receiver=symbol.owner)
    invariants = [other for other in everything if _is_invariant(other)]
    if not invariants:
        return frozenset()
    frames = [use.symbol for v in invariants for _, c in clauses(v, "reads") for use in resolution(v).part(c).uses]
    frame_fields = {field for field in frames if _is_field(field) and "ghost" in field.declaration.modifiers}
    outside = reached(used, through_invariants=False, receiver=symbol.owner)
    spoken_of = {field for field in outside if _is_field(field)} - frame_fields
    if not spoken_of:
        return frozenset()
    return frozenset(field.qualified_name for field in everything if _is_field(field) and field not in spoken_of)


def constants(symbol: Symbol, *keywords: str, body: bool = False) -> Constants:
    """The literals of these clauses and of what they use, and those of the routine's own body if that is asked for."""
    found, written = resolution(symbol), [placed.clause for placed in clauses(symbol, *keywords)]
    literals = [node for clause in written for node in _literals(clause)]
    for other in reached([use.symbol for clause in written for use in found.part(clause).uses]):
        if other is not symbol:
            literals += _literals_of(other)
    if body and (holder := implementation(symbol)):
        literals += _literals_of(holder)
    kinds: dict[str, dict[Value, None]] = {"int": {}, "real": {}, "char": {}, "string": {}}
    for kind, value in literals:
        if kind in kinds and len(kinds[kind]) < _MAX_CONSTANTS:
            kinds[kind][value] = None
    return Constants(*map(tuple, kinds.values()))


def reaches_more_than(symbol: Symbol, characters: int) -> bool:
    """Whether the functions that its contract depends on are longer than this. No more than that is resolved."""
    written = [placed.clause for placed in clauses(symbol, "requires", "ensures")]
    found = list(dict.fromkeys(use.symbol for clause in written for use in resolution(symbol).part(clause).uses))
    for other in found:
        if other.is_function or other.kind == "const":
            characters -= other.declaration.end - other.declaration.start
            if characters < 0:
                return True
            found += [further for further in _mentions(other) if further not in found]
    return False


def _is_invariant(symbol: Symbol) -> bool:
    return symbol.is_function and symbol.name == "Valid" and symbol.owner is not None


def _is_field(symbol: Symbol) -> bool:
    return symbol.kind in ("var", "const") and not symbol.is_static


def reached(
    start: Iterable[Symbol], *, through_invariants: bool = True, receiver: Symbol | None = None
) -> list[Symbol]:
    """These declarations, and what the functions and constants among them depend on.

    A trait's function depends on its override in the class `receiver`.
    """
    found = list(dict.fromkeys(start))
    seen = set(found)
    for symbol in found:
        if len(found) > _MAX_REACHED:
            break
        if (symbol.is_function or symbol.kind == "const") and (through_invariants or not _is_invariant(symbol)):
            fresh = [other for other in _mentions(symbol) + _overrides(symbol, receiver) if other not in seen]
            seen.update(fresh)
            found += fresh
    return found


def _overrides(symbol: Symbol, receiver: Symbol | None) -> list[Symbol]:
    if receiver is None or not symbol.is_function or symbol.owner is None or symbol.owner.kind != "trait":
        return []
    if implementation(symbol) or all(ancestor.symbol is not symbol.owner for ancestor in ancestry(self_type(receiver))):
        return []
    found = find_member(self_type(receiver), symbol.name)
    return [found[0]] if found and isinstance(found[0], Symbol) else []


@per_symbol
def _mentions(symbol: Symbol) -> list[Symbol]:
    found = resolution(symbol)
    # A function without a body means what its postcondition says.
    keywords = ("reads", "ensures") if symbol.is_function and not implementation(symbol) else ("reads",)
    meant = [node for node in parts(symbol) if not isinstance(node, n.Clause) or node.keyword in keywords]
    return list(dict.fromkeys(use.symbol for node in meant for use in found.part(node).uses if not use.in_proof))


@per_symbol
def _literals_of(symbol: Symbol) -> list[tuple[str, Value]]:
    declaration = symbol.declaration
    return _literals(declaration) if declaration.end - declaration.start <= MAX_SOURCE else []


def _literals(root: n.Node) -> list[tuple[str, Value]]:
    found = []
    for node in walk(root):
        if node.end - node.start > _MAX_LITERAL_LENGTH:
            continue
        if isinstance(node, n.Literal):
            found.append((node.kind, value_of(node)))
        elif isinstance(node, n.Unary) and node.operator == "-" and isinstance(node.operand, n.Literal):
            found += [(node.operand.kind, -value_of(node.operand))] if node.operand.kind in ("int", "real") else []
    return found
