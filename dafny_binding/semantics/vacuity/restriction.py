"""Postconditions that plainly restrict an out-parameter, as `r == F(x)` does.

Most real contracts have one, and finding it spares them the reasoner. A mistake here can only cost a finding.
"""

from dafny_binding.semantics.names.resolution import Resolution, resolution
from dafny_binding.semantics.names.signatures import signature
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.model import Type
from dafny_binding.syntax import children
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.operators import MIRRORED, conjuncts

_MAX_DEPTH = 3
_MAX_CHARACTERS = 4_000
_MAX_CLAIMS = 12
_MANY_VALUED = frozenset({"bool", "int", "nat", "real", "char", "seq", "set", "multiset", "map", "array", "array2"})


def restricts(symbol: Symbol, claim: n.Expr, result: n.Variable) -> bool:
    """Whether, for any inputs, some value of the result's type breaks the resolved claim."""
    declared = resolution(symbol).type_of(result)
    is_plain = declared.symbol is None and declared.name in _MANY_VALUED and not symbol.is_function
    return is_plain and _restricts(resolution(symbol), claim, result, declared, _MAX_DEPTH)


def _restricts(found: Resolution, claims: n.Expr, result: n.Variable, declared: Type, depth: int) -> bool:
    if claims.end - claims.start > _MAX_CHARACTERS:
        return False
    calls = []
    for claim in conjuncts(claims)[:_MAX_CLAIMS]:
        if isinstance(claim, n.Comparison):
            for left, operator, right in zip(claim.operands, claim.operators, claim.operands[1:], strict=False):
                if _bounds(found, left, operator, right, result, declared):
                    return True
                if operator in MIRRORED and _bounds(found, right, MIRRORED[operator], left, result, declared):
                    return True
        elif isinstance(claim, n.Binary) and claim.operator == "<==>":
            sides = ((claim.left, claim.right), (claim.right, claim.left))
            if any(_bounds(found, one, "==", other, result, declared) for one, other in sides):
                return True
        elif isinstance(claim, n.Let):
            is_apart = not any(_mentions(found, step, result) for step in claim.steps)
            if is_apart and depth and _restricts(found, claim.body, result, declared, depth - 1):
                return True
        elif isinstance(claim, n.IfExpr) and depth:
            branches = [branch.body for branch in claim.branches if isinstance(branch.body, n.Expr)]
            if not any(_mentions(found, branch.guard, result) for branch in claim.branches) and all(
                _restricts(found, body, result, declared, depth - 1) for body in (*branches, claim.otherwise)
            ):
                return True
        elif isinstance(claim, n.Call) and depth and not claim.names:
            calls.append(claim)
    return any(_passes_on(found, call, result, declared, depth - 1) for call in calls[:3])


def _passes_on(found: Resolution, call: n.Call, result: n.Variable, declared: Type, depth: int) -> bool:
    callee = found.target(call.callee)
    if not isinstance(callee, Symbol) or not callee.is_function or not isinstance(callee.routine.body, n.Expr):
        return False
    pairs = zip(signature(callee).parameters, call.arguments, strict=False)
    given = [(parameter, argument) for parameter, argument in pairs if _mentions(found, argument, result)]
    body = callee.routine.body
    if len(given) != 1 or found.target(given[0][1]) is not result or body.end - body.start > _MAX_CHARACTERS:
        return False
    resolution(callee).part(body)
    return _restricts(resolution(callee), body, given[0][0], declared, depth)


def _bounds(found: Resolution, side: n.Expr, operator: str, other: n.Expr, result: n.Variable, declared: Type) -> bool:
    if isinstance(side, n.Cardinality) or (isinstance(side, n.Member) and side.name.startswith("Length")):
        side, scale = side.operand if isinstance(side, n.Cardinality) else side.target, "nat"
    else:
        scale = declared.name
    if found.target(side) is not result:
        return False
    if operator in ("<", "<="):
        is_binding = scale in ("int", "real", "nat")
    elif operator in (">", ">="):
        is_positive = isinstance(other, n.Literal) and (operator == ">" or other.text[0] != "0")
        is_binding = scale in ("int", "real") or (scale == "nat" and is_positive)
    else:
        is_binding = operator == "==" or (operator == "in" and scale != "bool")
    return is_binding and not _mentions(found, other, result)


def _mentions(found: Resolution, node: n.Node, result: n.Variable) -> bool:
    pending = [node]
    for inner in pending:
        if isinstance(inner, n.Name):
            if found.target(inner) is result:
                return True
        elif not isinstance(inner, n.Literal):
            pending += children(inner)
    return False
