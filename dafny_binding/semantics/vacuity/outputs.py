"""A routine's outputs, and which of them an expression depends on."""

from collections.abc import Collection
from typing import NamedTuple

from dafny_binding.semantics.components import automatic_invariant
from dafny_binding.semantics.names.members import fields, representation
from dafny_binding.semantics.names.resolution import field_type, resolution
from dafny_binding.semantics.names.signatures import (
    clauses,
    constructors,
    implementation,
    postconditions,
    self_type,
    signature,
    versions,
)
from dafny_binding.semantics.pairing.fingerprint import shape as fingerprint
from dafny_binding.semantics.symbols import Symbol, per_symbol
from dafny_binding.semantics.types.assignability import passed
from dafny_binding.semantics.types.model import Type
from dafny_binding.semantics.vacuity.flow import ANYTHING, ELEMENTS, RESULT, THIS, Path, Read, Source, path_of, sources
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import walk
from dafny_binding.syntax.operators import conjuncts

MAX_OUTPUTS = 32

_COLLECTIONS = frozenset({"set", "iset", "seq", "multiset"})
_MAX_UNFOLDED = 64
_MAX_CHARACTERS = 20_000


class DeclaredOutput(NamedTuple):
    """An out-parameter; a function's result, whose `node` is None if it has no name; or an entry of `modifies`.

    An entry has the `shape` of its objects, a `path` if it names one object outright, and a `field` if it names one.
    """

    owner: Symbol
    node: n.Variable | n.Expr | None
    shape: Type | None = None
    path: Path | None = None
    field: Symbol | None = None


@per_symbol
def outputs(symbol: Symbol) -> list[DeclaredOutput]:
    """The first few of which there is something to say: not a `()`, nor an object with no mutable field."""
    shape, found = signature(symbol), resolution(symbol)
    pairs = zip(shape.results, shape.result_types, strict=True)
    listed = [DeclaredOutput(symbol, result) for result, declared in pairs if not is_unit(declared)]
    if symbol.is_function and not shape.results and not is_unit(shape.result):
        listed.append(DeclaredOutput(symbol, None))
    if automatic_invariant(symbol):
        return listed[:MAX_OUTPUTS]
    for owner, clause in clauses(symbol, "modifies"):
        if found.part(clause).unresolved:
            continue
        for entry in clause.expressions:
            holder = entry.target if isinstance(entry, n.FieldFrame) else entry
            field = found.target(entry) if isinstance(entry, n.FieldFrame) else None
            objects = representation(found.type_of(holder) if holder else self_type(symbol.owner or symbol))
            path = path_of(symbol, holder)
            if objects.symbol is None and objects.name in _COLLECTIONS:
                objects, path = representation(objects.argument(0)), None
            if _is_mutable(objects):
                listed.append(DeclaredOutput(owner, entry, objects, path, field if isinstance(field, Symbol) else None))
    return listed[:MAX_OUTPUTS]


def depends_on(symbol: Symbol, found: Collection[Source], output: DeclaredOutput) -> bool:
    """Whether an expression with these `sources` may depend on the output."""
    if ANYTHING in found:
        return True
    if output.shape is None:
        history = (
            output.node.name + "s" if symbol.kind == "iterator" and isinstance(output.node, n.Variable) else RESULT
        )
        return output.node in found or history in found or (symbol.is_function and is_applied_indirectly(symbol))
    reads = [source for source in found if isinstance(source, Read) and _may_be_part(source.field, output)]
    if any(read.path is None or output.path is None or read.path == output.path for read in reads):
        return True
    if any(read.path in _preserved(symbol) and _may_be_same(symbol, read.path, output) for read in reads):
        return True
    return bool(reads) and _relates_references(symbol)


@per_symbol
def promised_sources(symbol: Symbol) -> set[Source]:
    """What a routine's resolved postconditions depend on."""
    return {source for _, clause in postconditions(symbol) for source in sources(symbol, clause.expressions[0])}


def unmentioned_results(symbol: Symbol) -> list[DeclaredOutput]:
    """Those on which no resolved postcondition depends, where another result is spoken of. It takes no reasoning."""
    results = [output for output in outputs(symbol) if output.shape is None]
    if len(results) < 2:
        return []
    free = [output for output in results if not depends_on(symbol, promised_sources(symbol), output)]
    return free if len(free) < len(results) else []


def possible_aliases(symbol: Symbol, output: DeclaredOutput) -> list[Path]:
    """The objects outside the frame of which the postconditions speak, and that a caller may make the modified one."""
    reads = [
        found for found in promised_sources(symbol) if isinstance(found, Read) and _may_be_part(found.field, output)
    ]
    return [read.path for read in reads if read.path and _may_be_same(symbol, read.path, output)]


@per_symbol
def _preserved(symbol: Symbol) -> set[Path | None]:
    """The objects that a postcondition compares with their earlier selves, or of which it repeats a precondition.

    Outside the frame, such a claim has a point only where the object is the modified one under another name.
    """
    required = {fingerprint(part) for _, c in clauses(symbol, "requires") for part in conjuncts(c.expressions[0])}
    found: set[Path | None] = set()
    for _, clause in postconditions(symbol):
        for claim in conjuncts(clause.expressions[0]):
            earlier = [node for node in walk(claim) if _has_two_states(symbol, node)]
            for part in [claim] if fingerprint(claim) in required else earlier:
                found.update([path_of(symbol, node) for node in walk(part) if isinstance(node, n.Expr)])
                found.update([(THIS,)] if THIS in sources(symbol, claim) else [])
    return found


def _has_two_states(symbol: Symbol, node: n.Node) -> bool:
    callee = resolution(symbol).target(node.callee) if isinstance(node, n.Call) else None
    if isinstance(callee, Symbol):
        return "twostate" in callee.declaration.modifiers
    return isinstance(node, n.Builtin) and node.name in ("old", "unchanged")


def _may_be_same(symbol: Symbol, path: Path | None, output: DeclaredOutput) -> bool:
    """Whether an object that the frame does not name may be this entry of it."""
    if path is None or output.shape is None or any(path == other.path for other in outputs(symbol)):
        return False
    last = path[-1]
    if isinstance(last, str):
        held = self_type(symbol.owner or symbol)
    else:
        held = representation(field_type(last) if isinstance(last, Symbol) else resolution(symbol).type_of(last))
    if passed(held, output.shape, {}) is None and passed(output.shape, held, {}) is None:
        return False
    for _, clause in clauses(symbol, "requires"):
        resolution(symbol).part(clause)
        for claim in conjuncts(clause.expressions[0]):
            apart = claim.operands if isinstance(claim, n.Comparison) and claim.operators == ("!=",) else ()
            if {path_of(symbol, operand) for operand in apart} == {path, output.path}:
                return False
    return True


def _may_be_part(field: Symbol | str | None, output: DeclaredOutput) -> bool:
    assert output.shape is not None
    holder = output.shape.symbol
    if field is None or output.field:
        return field is None or (
            isinstance(field, Symbol) and output.field is not None and field.name == output.field.name
        )
    if holder is None:
        return output.shape.name == "object" or field == ELEMENTS
    return isinstance(field, Symbol) and (holder.kind != "class" or field.name in _variables(holder))


@per_symbol
def _variables(holder: Symbol) -> frozenset[str]:
    return frozenset([field.name for field in fields(holder) if field.kind == "var"])


def _is_mutable(objects: Type) -> bool:
    if objects.symbol is None:
        return objects.name == "object" or bool(objects.rank)
    return objects.symbol.kind in ("class", "trait") and bool(_variables(objects.symbol))


def is_unit(declared: Type) -> bool:
    shape = representation(declared)
    cases = constructors(shape.symbol) if shape.symbol else ()
    return (shape.name == "tuple" and not shape.arguments) or (len(cases) == 1 and not signature(cases[0]).parameters)


@per_symbol
def is_applied_indirectly(function: Symbol) -> bool:
    """Whether a function's postconditions may speak of it through another function."""
    unfolded = _unfolded(function, "ensures")
    if unfolded is None:
        return True
    inner = [resolution(holder).part(node) for holder, node in unfolded if holder is not function]
    return any(use.symbol in versions(function) for part in inner for use in part.uses)


@per_symbol
def _relates_references(symbol: Symbol) -> bool:
    """Whether the contract may say that two names are one object, as `requires a == b` and `a in Repr` do."""
    unfolded = _unfolded(symbol, "requires", "ensures")
    for holder, node in unfolded or ():
        for inner in walk(node):
            if isinstance(inner, n.Comparison) and {"==", "in", "<=", ">="} & set(inner.operators):
                has_null = any(isinstance(operand, n.Literal) for operand in inner.operands)
                compared = resolution(holder).type_of(inner.operands[0])
                if not has_null and _may_hold_references(compared, holder is not symbol):
                    return True
    return unfolded is None


def _unfolded(symbol: Symbol, *keywords: str) -> list[tuple[Symbol, n.Clause | n.Expr]] | None:
    """Some clauses, and the definitions of the functions that they lead to. None if those are many or unresolved."""
    found: list[tuple[Symbol, n.Clause | n.Expr]] = [(symbol, clause) for _, clause in clauses(symbol, *keywords)]
    seen = {symbol}
    for holder, node in found:
        is_costly = len(seen) > _MAX_UNFOLDED or (holder is not symbol and node.end - node.start > _MAX_CHARACTERS)
        if is_costly or (part := resolution(holder).part(node)).unresolved:
            return None
        for function in [use.symbol for use in part.uses if use.symbol.is_function]:
            if function not in seen:
                seen.add(function)
                body = (implementation(function) or function).routine.body
                promises = [(function, clause) for _, clause in clauses(function, "ensures")]
                found += [(function, body)] if isinstance(body, n.Expr) else promises
    return found


def _may_hold_references(found: Type, is_instantiated: bool) -> bool:
    shape = representation(found)
    if shape.symbol or shape.rank or shape.name in ("object", "?") or (shape.is_parameter and is_instantiated):
        return True
    return any(argument.symbol or _may_hold_references(argument, is_instantiated) for argument in shape.arguments)
