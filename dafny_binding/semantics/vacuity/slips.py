"""Ways of writing a claim that Dafny reads otherwise than its author does."""

from collections.abc import Iterator
from typing import NamedTuple

from dafny_binding.semantics.components import automatic_invariant
from dafny_binding.semantics.names.members import representation
from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import clauses, postconditions, signature
from dafny_binding.semantics.pairing.fingerprint import shape
from dafny_binding.semantics.reasoner.inquiry import Inquiry
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.assignability import is_reference
from dafny_binding.semantics.vacuity.claims import Stated, implication, is_resolved, tokens
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import walk
from dafny_binding.syntax.operators import conjuncts, sides


class ExistsImplies(NamedTuple):
    """`exists x :: A ==> B`, which any `x` outside `A` satisfies. The `arrow` may be in a `called` predicate."""

    quantifier: n.Quantifier
    variable: n.Variable
    arrow: n.Binary
    called: Symbol | None = None


class OldReference(NamedTuple):
    """An `old` round a reference that stays the same, so that its `use` reads the present state."""

    old: n.Builtin
    use: n.Expr


class SelfComparison(NamedTuple):
    """A conjunct that compares a value with itself."""

    claim: n.Expr


def exists_implies(symbol: Symbol, claim: Stated) -> Iterator[ExistsImplies]:
    if "exists" not in symbol.text(claim.expression):
        return
    for node in walk(claim.expression):
        if not isinstance(node, n.Quantifier) or node.kind != "exists":
            continue
        ranged = {binder.variable.name for binder in node.binders if binder.source}
        ranged.update(*[_names(binder.range) for binder in node.binders if binder.range])
        free = [binder.variable for binder in node.binders if binder.variable.name not in ranged]
        body, called = node.body, None
        if isinstance(body, n.Call) and not body.names and is_resolved(symbol, claim):
            called = _predicate(symbol, body)
        inner = called.routine.body if called else body
        while isinstance(inner, n.Let):
            inner = inner.body
        if not isinstance(inner, n.Binary) or not (arrow := implication(inner)):
            continue
        guarded = _guarded_names(called.routine.body if called else body, arrow[0])
        if called and isinstance(body, n.Call):
            pairs = zip(signature(called).parameters, body.arguments, strict=False)
            guarded = {given.name for formal, given in pairs if formal.name in guarded and isinstance(given, n.Name)}
        if variable := next((variable for variable in free if variable.name in guarded), None):
            yield ExistsImplies(node, variable, inner, called)


def old_references(symbol: Symbol, claim: Stated, inquiry: Inquiry) -> Iterator[OldReference]:
    if "old" not in symbol.piece.words or "old" not in symbol.text(claim.expression) or not _changes_state(symbol):
        return
    pending = [node for node in walk(claim.expression) if not isinstance(node, n.Name | n.Literal)]
    olds = [node for node in pending if isinstance(node, n.Builtin) and node.name == "old"]
    if not olds or not is_resolved(symbol, claim):
        return
    found = resolution(symbol)
    aliases: dict[object, n.Builtin] = {old: old for old in olds}
    for node in pending:
        if any(old.start < node.start < old.end for old in olds):
            continue
        if isinstance(node, n.VarDecl) and node.operator == ":=":
            pairs = zip(node.patterns, node.values, strict=False)
            aliases.update({pattern: old for pattern, value in pairs for old in olds if old is value})
        for holder in _dereferenced(symbol, node):
            while isinstance(holder, n.Index) and not representation(found.type_of(holder.target)).rank:
                holder = holder.target
            old = aliases.get(holder) or aliases.get(found.target(holder))
            if old and isinstance(node, n.Expr) and _stays_the_same(symbol, old.operands[0], inquiry):
                yield OldReference(old, node)
                return


def self_comparisons(symbol: Symbol, claim: Stated) -> Iterator[SelfComparison]:
    """In a proof, such a comparison is a way to mention a term, and so to trigger a quantifier."""
    pending = [claim.expression] if claim.is_specification or claim.keyword == "invariant" else []
    for node in pending:
        if is_self_comparison(symbol, node):
            yield SelfComparison(node)
        elif isinstance(node, n.Logical):
            pending += node.operands
        elif arrow := implication(node):
            pending.append(arrow[1])
        elif isinstance(node, n.Let | n.Quantifier):
            pending.append(node.body)
        elif isinstance(node, n.IfExpr):
            pending += [branch.body for branch in node.branches if isinstance(branch.body, n.Expr)] + [node.otherwise]
        elif isinstance(node, n.MatchExpr):
            pending += [case.body for case in node.cases if isinstance(case.body, n.Expr)]


def is_self_comparison(symbol: Symbol, claim: n.Expr) -> bool:
    """`e == e`, `e <= e` or `e <==> e`. Not-a-number differs from itself, so floating point is left out."""
    if isinstance(claim, n.Comparison) and claim.operators in (("==",), ("<=",), (">=",)):
        left, right = claim.operands
    elif isinstance(claim, n.Binary) and claim.operator == "<==>":
        left, right = claim.left, claim.right
    else:
        return False
    if left.__class__ is not right.__class__ or _last_word(symbol, left) != _last_word(symbol, right):
        return False
    # Two choices by `:|` may differ, though they read the same.
    words = tokens(symbol, left)
    return words == tokens(symbol, right) and ":|" not in words and symbol.piece.words.isdisjoint(("fp32", "fp64"))


def _last_word(symbol: Symbol, node: n.Expr) -> str:
    """A cheap sign that two expressions differ."""
    return symbol.text(node).rstrip(") ]|")[-1:]


def _names(node: n.Node) -> set[str]:
    return {inner.name for inner in walk(node) if isinstance(inner, n.Name)}


def _guarded_names(body: n.Node | None, guard: n.Expr) -> set[str]:
    """The names on which an antecedent depends, also through the lets that lead to it."""
    names = _names(guard)
    for step in reversed(body.steps) if isinstance(body, n.Let) else ():
        if isinstance(step, n.VarDecl) and any(isinstance(p, n.Variable) and p.name in names for p in step.patterns):
            names |= _names(step)
    return names


def _predicate(symbol: Symbol, call: n.Call) -> Symbol | None:
    callee = resolution(symbol).target(call.callee)
    return callee if isinstance(callee, Symbol) and callee.is_function and not clauses(callee, "requires") else None


def _changes_state(symbol: Symbol) -> bool:
    is_twostate = "twostate" in symbol.declaration.modifiers
    return is_twostate or bool(clauses(symbol, "modifies") or automatic_invariant(symbol))


def _dereferenced(symbol: Symbol, node: n.Node) -> list[n.Expr]:
    """The references whose mutable state this expression reads, or is taken to compare."""
    found = resolution(symbol)
    holders: list[n.Expr] = []
    if isinstance(node, n.Index | n.Slice):
        holders = [node.target]
    elif isinstance(node, n.Member):
        field = found.target(node)
        holders = [node.target] if isinstance(field, Symbol) and field.kind == "var" else []
    elif isinstance(node, n.Call):
        callee = found.target(node.callee)
        if isinstance(callee, Symbol) and callee.is_function and "twostate" not in callee.declaration.modifiers:
            frames = [clause for _, clause in clauses(callee, "reads")]
            read = set().union(*map(_names, frames))
            pairs = zip(signature(callee).parameters, node.arguments, strict=False)
            holders = [given for formal, given in pairs if formal.name in read and not node.names]
            holders += [node.callee.target] if frames and isinstance(node.callee, n.Member) else []
    elif isinstance(node, n.Comparison) and node.operators == ("==",):
        holders = [side for side in node.operands if _is_old_of_variable(symbol, side, node)]
    return [holder for holder in holders if is_reference(found.type_of(holder))]


def _is_old_of_variable(symbol: Symbol, side: n.Expr, equation: n.Comparison) -> bool:
    """As in `a == old(a)`. Of a field, the same words say that it still holds the same object."""
    if not isinstance(side, n.Builtin) or side.name != "old":
        return False
    found = resolution(symbol)
    variable = found.target(side.operands[0])
    return variable in signature(symbol).parameters and any(found.target(x) is variable for x in equation.operands)


def _stays_the_same(symbol: Symbol, reference: n.Expr, inquiry: Inquiry) -> bool:
    """By `modifies`, or by a postcondition that says so. Otherwise `old` may be there to name the earlier object."""
    inquiry.refuel()
    if inquiry.is_unchanged(reference):
        return True
    both = {shape(reference), shape(n.Builtin(0, 0, "old", (reference,)))}
    for _, clause in postconditions(symbol):
        for claim in conjuncts(clause.expressions[0]):
            if set(map(shape, sides(claim))) == both:
                return True
    return _is_never_assigned(symbol, reference)


def _is_never_assigned(symbol: Symbol, reference: n.Expr) -> bool:
    """Whether this is a field of `this` or a parameter that neither the body nor a method that it calls assigns."""
    found, routine = resolution(symbol), symbol.routine
    field = found.target(reference)
    holder = reference.target if isinstance(reference, n.Member) else None
    is_held = holder is None or isinstance(holder, n.This) or found.target(holder) in signature(symbol).parameters
    if not is_held or not isinstance(field, Symbol) or not isinstance(routine.body, n.Block) or routine.damage:
        return False
    part = found.part(routine.body)
    if part.unresolved or any(use.symbol.is_routine and clauses(use.symbol, "modifies") for use in part.uses):
        return False
    for node in walk(routine.body):
        if isinstance(node, n.Framed) or (isinstance(node, n.Assign) and field in map(found.target, node.targets)):
            return False
    return True
