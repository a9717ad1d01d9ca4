"""Whether a method's body plainly never returns."""

from collections.abc import Sequence

from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.reasoner import Premises
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import walk

_NEXT, _RETURN, _BREAK = "next", "return", "break"
_MAX_PARTNERS = 4
_MAX_PARTNER_CHARACTERS = 4_000


def never_returns(symbol: Symbol, body: n.Block) -> bool:
    """Whether every path ends in a loop that has no way out, or in a call that leads straight back."""
    return _is_stuck(symbol, body, None)


def _is_stuck(symbol: Symbol, body: n.Block, caller: Symbol | None) -> bool:
    resolution(symbol).part(body)
    with Premises(symbol) as contract:
        return not _Exits(symbol, caller, contract, _fixed_locals(symbol, body)).of(body)


def _fixed_locals(symbol: Symbol, body: n.Block) -> dict[n.Variable, n.Literal]:
    """The variables that start as a literal and are never assigned."""
    fixed, assigned = {}, set()
    for node in walk(body):
        if isinstance(node, n.VarDecl) and node.operator == ":=":
            for variable, value in zip(node.patterns, node.values, strict=False):
                if isinstance(variable, n.Variable) and isinstance(value, n.Literal):
                    fixed[variable] = value
        elif isinstance(node, n.Assign):
            assigned.update([resolution(symbol).target(target) for target in node.targets])
    return {variable: value for variable, value in fixed.items() if variable not in assigned}


class _Exits:
    def __init__(
        self, symbol: Symbol, caller: Symbol | None, contract: Premises, fixed: dict[n.Variable, n.Literal]
    ) -> None:
        self._symbol = symbol
        self._caller = caller
        self._partners: dict[Symbol, bool] = {}
        self._contract = contract
        self._fixed = fixed

    def of(self, statement: n.Node | None) -> set[str]:
        """The ways in which control may leave a statement. A jump that may leave several loops counts as a return."""
        match statement:
            case n.Block():
                found: set[str] = set()
                for inner in statement.statements:
                    found |= self.of(inner)
                    if _NEXT not in found:
                        return found
                    found.remove(_NEXT)
                return found | {_NEXT}
            case n.If():
                bodies = [branch.body for branch in statement.branches if getattr(branch.guard, "text", "") != "false"]
                return self._any(bodies if statement.alternatives else [*bodies, statement.otherwise])
            case n.Match() if statement.cases:
                return self._any([case.body for case in statement.cases])
            case n.While():
                return self._loop([statement.body], self._always(statement.guard, statement.clauses))
            case n.WhileCases():
                is_endless = any(self._always(branch.guard, statement.clauses) for branch in statement.branches[:8])
                return self._loop([branch.body for branch in statement.branches], is_endless)
            case n.For():
                return self._loop([statement.body], isinstance(statement.last, n.Wildcard))
            case n.Labeled() | n.Framed():
                return self.of(statement.body)
            case n.Jump() if statement.label is None and statement.levels <= 1:
                return {_BREAK} if statement.keyword == "break" else set()
            case n.Jump():
                return {_RETURN}
            case n.CallStmt():
                return set() if self._recurs(statement.call) else {_NEXT}
            case n.VarDecl() | n.Assign() | n.Simple():
                if any(map(self._recurs, statement.values)):
                    return set()
                if isinstance(statement, n.Simple):
                    return {_RETURN} if statement.keyword in ("return", "yield") else {_NEXT}
                return {_NEXT, _RETURN} if statement.operator == ":-" and not statement.mode else {_NEXT}
        return {_NEXT}

    def _any(self, bodies: Sequence[n.Node | None]) -> set[str]:
        found: set[str] = set()
        for body in bodies:
            found |= self.of(body)
        return found

    def _loop(self, bodies: Sequence[n.Node | None], is_endless: bool) -> set[str]:
        inner = self._any(bodies)
        return (inner & {_RETURN}) | ({_NEXT} if _BREAK in inner or not is_endless else set())

    def _always(self, guard: n.Expr, clauses: tuple[n.Clause, ...]) -> bool:
        if isinstance(guard, n.Literal):
            return guard.text == "true"
        invariants = [clause.expressions[0] for clause in clauses if clause.keyword == "invariant"]
        return self._contract.is_invariably_true(guard, invariants, self._fixed)

    def _recurs(self, value: n.Expr) -> bool:
        callee = resolution(self._symbol).target(value.callee) if isinstance(value, n.Call) else None
        if not isinstance(callee, Symbol) or callee.kind != "method" or not callee.is_routine:
            return False
        if callee is self._symbol or self._caller:
            return callee in (self._symbol, self._caller)
        if callee not in self._partners and len(self._partners) < _MAX_PARTNERS:
            body = callee.routine.body
            is_partner = self._symbol.name in callee.piece.words and len(callee.piece.text) < _MAX_PARTNER_CHARACTERS
            if is_partner and isinstance(body, n.Block):
                self._partners[callee] = _is_stuck(callee, body, self._symbol)
        return self._partners.get(callee, False)
