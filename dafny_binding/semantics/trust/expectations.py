"""What an `expect` stands in for: the proof of a postcondition, or a check that the proof can do without."""

from itertools import pairwise
from typing import Literal, TypeGuard

from dafny_binding.semantics.components import component
from dafny_binding.semantics.names.resolution import resolution, resolved
from dafny_binding.semantics.names.signatures import postconditions, signature
from dafny_binding.semantics.symbols import Symbol, per_symbol
from dafny_binding.semantics.types.model import BOOL
from dafny_binding.semantics.vacuity.claims import is_literally, tokens
from dafny_binding.semantics.vacuity.flow import THIS, sources
from dafny_binding.semantics.vacuity.occurrences import promises
from dafny_binding.semantics.vacuity.outputs import depends_on, outputs
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax import literal_value, walk
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.operators import conjuncts

_ORDERS = frozenset({"<", "<=", ">", ">="})
# A bound nearer to zero is about a sign or a case, and not about what a machine can hold.
_LEAST_LIMIT = 100


def expectation(symbol: Symbol, statement: n.Node) -> Literal["expect", "run-time-check", "test"]:
    """The verifier assumes what an `expect` checks at run time. In a test that is the point."""
    if not symbol.is_routine:
        return "run-time-check"
    if promises_nothing(symbol):
        return "test"
    if not isinstance(statement, n.Claim) or statement in _repeats_of_assertions(symbol):
        return "run-time-check"
    if component(symbol).binding == "exempt" and not symbol.is_function:
        # Whoever calls it takes its postcondition for proved.
        return "expect"
    resolved(symbol)
    if is_literally(statement.condition, "false"):
        is_goal = statement in _outermost(symbol) or _states_goal(symbol, _guards(symbol, statement))
    elif _is_limit(symbol, statement.condition):
        is_goal = False
    else:
        is_goal = _is_about_output(symbol, statement.condition) or _states_goal(symbol, [statement.condition])
    return "expect" if is_goal else "run-time-check"


def promises_nothing(routine: Symbol) -> bool:
    """Whether a method neither has a postcondition nor owes one, as `Main` and tests do."""
    return not routine.is_function and not postconditions(routine) and component(routine).binding == "exempt"


@per_symbol
def _repeats_of_assertions(symbol: Symbol) -> set[n.Stmt]:
    """The statements that claim what an `assert` has just proved, as is done to test the compiled code too."""
    found: set[n.Stmt] = set()
    blocks = [node for node in walk(symbol.declaration) if isinstance(node, n.Block)]
    for before, after in [pair for block in blocks for pair in pairwise(block.statements)]:
        if not isinstance(before, n.Claim) or not isinstance(after, n.Claim):
            continue
        if before.keyword == "assert" and tokens(symbol, before.condition) == tokens(symbol, after.condition):
            found.add(after)
    return found


def _is_about_output(symbol: Symbol, condition: n.Expr) -> bool:
    found = sources(symbol, condition)
    if (symbol.kind == "constructor" and THIS in found) or not found.isdisjoint(_copies_of_results(symbol)):
        return True
    return any(depends_on(symbol, found, output) for output in outputs(symbol))


def _is_limit(symbol: Symbol, condition: n.Expr) -> bool:
    """Whether it only keeps values under a large constant, in own code that promises no such bound."""
    if symbol.world.is_paired or not all(_is_cap(symbol, claim) for claim in conjuncts(condition)):
        return False
    promised = [(claim.holder, node) for claim in promises(symbol) for node in walk(claim.node)]
    return not any(_is_order(node) and any(_is_large(holder, x) for x in node.operands) for holder, node in promised)


def _is_cap(symbol: Symbol, claim: n.Expr) -> bool:
    """As in `size < 65536` or `-LIMIT <= sum <= LIMIT`."""
    if not isinstance(claim, n.Comparison) or not _is_order(claim):
        return False
    *lower, highest = claim.operands if claim.operators[0][0] == "<" else reversed(claim.operands)
    return _is_large(symbol, highest) and (len(lower) == 1 or (len(lower) == 2 and _is_floor(lower[0])))


def _is_floor(bound: n.Expr) -> bool:
    return is_literally(bound, "0") or isinstance(bound, n.Unary)


def _is_order(node: n.Node) -> TypeGuard[n.Comparison]:
    return isinstance(node, n.Comparison) and _ORDERS.issuperset(node.operators)


def _is_large(symbol: Symbol, bound: n.Expr) -> bool:
    """Whether it is a large number, or a constant that is declared as one."""
    target = resolution(symbol).target(bound)
    declaration = target.declaration if isinstance(target, Symbol) else None
    written = declaration.value if isinstance(declaration, d.Field) else bound
    value = literal_value(written) if isinstance(written, n.Literal) else None
    return isinstance(value, int) and value >= _LEAST_LIMIT


def _states_goal(symbol: Symbol, conditions: list[n.Expr]) -> bool:
    """Whether they hold what the body has computed against a function that a postcondition applies.

    The same test of the inputs alone is one that a `requires` could make.
    """
    target, parameters = resolution(symbol).target, signature(symbol).parameters
    applied = {
        claim.at(node.callee).target
        for claim in promises(symbol)
        for node in walk(claim.node)
        if isinstance(node, n.Call)
    }
    applied.update([use.symbol for _, clause in postconditions(symbol) for use in resolution(symbol).part(clause).uses])
    flags = _flags(symbol)
    nodes = [node for condition in conditions for node in walk(condition)]
    nodes += [inner for node in nodes if target(node) in flags for inner in walk(flags[target(node)])]
    callees = [target(node.callee) for node in nodes if isinstance(node, n.Call)]
    if not any(isinstance(callee, Symbol) and callee.is_function and callee in applied for callee in callees):
        return False
    variables = {found for node in nodes if isinstance(found := target(node), n.Variable)}
    return bool(variables.difference(parameters, flags, nodes))


@per_symbol
def _flags(symbol: Symbol) -> dict[object, n.Expr]:
    """The `bool` locals, each with the condition that it starts as."""
    found = resolution(symbol)
    flags: dict[object, n.Expr] = {}
    for node in walk(symbol.declaration):
        if isinstance(node, n.VarDecl) and node.operator == ":=":
            pairs = zip(node.patterns, node.values, strict=False)
            flags.update({pattern: value for pattern, value in pairs if found.type_of(value) == BOOL})
    return flags


def _guards(symbol: Symbol, statement: n.Stmt) -> list[n.Expr]:
    """Those of the `if` that has this statement in a branch of its own."""
    for node in walk(symbol.declaration):
        if isinstance(node, n.If):
            blocks = [*[branch.body for branch in node.branches], node.otherwise]
            if any(isinstance(block, n.Block) and statement in block.statements for block in blocks):
                return [branch.guard for branch in node.branches]
    return []


@per_symbol
def _copies_of_results(symbol: Symbol) -> set[n.Variable]:
    """The locals that are returned as they are, or are copied from a result, where something is promised of that."""
    body = symbol.routine.by_method or symbol.routine.body
    if body is None or not (postconditions(symbol) or symbol.is_function):
        return set()
    target, shape = resolution(symbol).target, signature(symbol)
    pending: list[object] = list(shape.results)
    copies: dict[object, list[object]] = {}
    for node in walk(body):
        if isinstance(node, n.Simple) and node.keyword == "return":
            pending += map(target, node.values)
        elif isinstance(node, n.VarDecl | n.Assign) and node.operator == ":=":
            receivers = node.patterns if isinstance(node, n.VarDecl) else map(target, node.targets)
            for receiver, value in zip(receivers, map(target, node.values), strict=False):
                copies.setdefault(receiver, []).append(value)
                copies.setdefault(value, []).append(receiver)
    found: set[n.Variable] = set()
    for variable in pending:
        if isinstance(variable, n.Variable) and variable not in found and variable not in shape.parameters:
            found.add(variable)
            pending += copies.get(variable, ())
    return found


@per_symbol
def _outermost(symbol: Symbol) -> frozenset[n.Stmt]:
    """The statements that every run of the body comes to, up to the first that may leave it."""
    body, found = symbol.routine.by_method or symbol.routine.body, set()
    for statement in body.statements if isinstance(body, n.Block) else ():
        found.add(statement)
        if any(isinstance(inner, n.Simple) and inner.keyword == "return" for inner in walk(statement)):
            break
    return frozenset(found)
