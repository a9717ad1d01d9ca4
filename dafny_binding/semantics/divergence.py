"""Whether a method's body plainly never returns."""

from collections.abc import Sequence

from dafny_binding.semantics.reasoner import is_always_true
from dafny_binding.semantics.resolution import resolution
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.syntax import nodes as n

_NEXT, _RETURN, _BREAK = "next", "return", "break"


def never_returns(symbol: Symbol, body: n.Block) -> bool:
    """Whether every path ends in a loop that has no way out, or in a call of the method itself."""
    resolution(symbol).part(body)
    return not _exits(symbol, body)


def _exits(symbol: Symbol, statement: n.Node | None) -> set[str]:
    """The ways in which control may leave a statement. A jump that may go further than one loop counts as a return."""
    match statement:
        case n.Block():
            found: set[str] = set()
            for inner in statement.statements:
                found |= _exits(symbol, inner)
                if _NEXT not in found:
                    return found
                found.remove(_NEXT)
            return found | {_NEXT}
        case n.If():
            bodies = [branch.body for branch in statement.branches]
            return _any(symbol, bodies if statement.alternatives else [*bodies, statement.otherwise])
        case n.Match() if statement.cases:
            return _any(symbol, [case.body for case in statement.cases])
        case n.While():
            return _loop(symbol, [statement.body], is_always_true(symbol, statement.guard))
        case n.WhileCases():
            is_endless = any(is_always_true(symbol, branch.guard) for branch in statement.branches[:8])
            return _loop(symbol, [branch.body for branch in statement.branches], is_endless)
        case n.For():
            return _loop(symbol, [statement.body], isinstance(statement.last, n.Wildcard))
        case n.Labeled() | n.Framed():
            return _exits(symbol, statement.body)
        case n.Jump() if statement.label is None and statement.levels <= 1:
            return {_BREAK} if statement.keyword == "break" else set()
        case n.Jump():
            return {_RETURN}
        case n.CallStmt():
            return set() if _calls_itself(symbol, statement.call) else {_NEXT}
        case n.VarDecl() | n.Assign() | n.Simple():
            if any(_calls_itself(symbol, value) for value in statement.values):
                return set()
            if isinstance(statement, n.Simple):
                return {_RETURN} if statement.keyword in ("return", "yield") else {_NEXT}
            return {_NEXT, _RETURN} if statement.operator == ":-" and not statement.mode else {_NEXT}
    return {_NEXT}


def _any(symbol: Symbol, bodies: Sequence[n.Node | None]) -> set[str]:
    found: set[str] = set()
    for body in bodies:
        found |= _exits(symbol, body)
    return found


def _loop(symbol: Symbol, bodies: Sequence[n.Node | None], is_endless: bool) -> set[str]:
    inner = _any(symbol, bodies)
    return (inner & {_RETURN}) | ({_NEXT} if _BREAK in inner or not is_endless else set())


def _calls_itself(symbol: Symbol, value: n.Expr) -> bool:
    return isinstance(value, n.Call) and resolution(symbol).target(value.callee) is symbol
