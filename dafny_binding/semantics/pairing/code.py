"""Code that a spec gives, and whether a solution has done more to it than add a proof."""

from collections.abc import Collection

from attrs import evolve

from dafny_binding.host import recursive
from dafny_binding.semantics.names.resolution import resolved
from dafny_binding.semantics.pairing.fingerprint import Shape, shape_in
from dafny_binding.semantics.pairing.spec import assumes_false, is_hole
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import walk


def gives_code(original: Symbol) -> bool:
    """Whether a method or a `by method` of the spec is to be kept. One that only sets constants holds a place."""
    body = _compiled_body(original)
    if not isinstance(body, n.Block) or _is_ghost(original) or is_hole(original):
        return False
    if original.routine.by_method and any(map(assumes_false, walk(body))):
        return False
    return not all(map(_sets_constants, _Code(original, ()).block(body).statements))


def has_same_code(copy: Symbol, original: Symbol, *, with_ghosts: bool = False) -> bool:
    """Whether two bodies do the same steps. `with_ghosts`, they also have the same ghost variables and assumptions."""
    if with_ghosts:
        return _shape(copy, None) == _shape(original, None)
    # A variable that only the proof reads is ghost in all but name.
    added = _variable_names(copy) - _variable_names(original)
    return _shape(original, ()) in (_shape(copy, ()), _shape(copy, added))


def _compiled_body(routine: Symbol) -> n.Expr | n.Block | None:
    return routine.routine.by_method or routine.routine.body


def _shape(routine: Symbol, ghosts: Collection[str] | None) -> Shape:
    body = routine.routine.body if ghosts is None else _compiled_body(routine)
    return shape_in(routine, _Code(routine, ghosts).block(body) if isinstance(body, n.Block) else body)


def _variable_names(routine: Symbol) -> set[str]:
    return {node.name for node in walk(routine.declaration) if isinstance(node, n.Variable)}


def _is_ghost(symbol: Symbol) -> bool:
    return symbol.kind == "lemma" or "ghost" in symbol.declaration.modifiers


def _sets_constants(statement: n.Stmt) -> bool:
    if not isinstance(statement, n.Assign | n.Simple):
        return False
    constant = n.Literal | n.Unary | n.Display | n.MapDisplay | n.Wildcard | n.NewArray | n.TypeExpr
    return all(isinstance(node, constant) for value in statement.values for node in walk(value))


class _Code:
    """Takes the proof out of a body. `ghosts` has more names of ghost variables; with None, ghost code stays."""

    def __init__(self, routine: Symbol, ghosts: Collection[str] | None) -> None:
        self._target = resolved(routine).target
        self._keeps_ghosts = ghosts is None
        self._ghosts: set[object] = set()
        for node in walk(routine.declaration) if ghosts is not None else ():
            if isinstance(node, n.VarDecl):
                variables = [v for pattern in node.patterns for v in walk(pattern) if isinstance(v, n.Variable)]
                is_unread = all(v.name in (ghosts or ()) for v in variables) and not self._calls_method(node)
                if node.ghost or is_unread:
                    self._ghosts.update(variables)

    @recursive
    def block(self, block: n.Block) -> n.Block:
        kept: list[n.Stmt] = []
        for statement in block.statements:
            inner = self._statement(statement)
            is_bare = isinstance(inner, n.Block) and not any(isinstance(s, n.VarDecl) for s in inner.statements)
            if isinstance(inner, n.Block) and is_bare:
                kept += inner.statements
            elif inner is not None:
                kept.append(inner)
        return evolve(block, statements=tuple(kept))

    def _statement(self, statement: n.Stmt | None) -> n.Stmt | None:
        match statement:
            case n.Block():
                return self.block(statement)
            case n.Claim():
                is_kept = statement.keyword == "expect" or (statement.keyword == "assume" and self._keeps_ghosts)
                return statement if is_kept else None
            case n.Calc() | n.Simple(keyword="reveal" | "hide"):
                return None
            case n.CallStmt():
                callee = self._target(statement.call.callee if isinstance(statement.call, n.Call) else statement.call)
                return None if isinstance(callee, Symbol) and _is_ghost(callee) else statement
            case n.VarDecl():
                is_ghost = any(node in self._ghosts for pattern in statement.patterns for node in walk(pattern))
                return None if is_ghost and not self._calls_method(statement) else statement
            case n.Assign():
                return self._assignment(statement)
            case n.If() | n.WhileCases() | n.Match():
                return self._cases(statement)
            case n.While() | n.For() | n.Forall():
                body = statement.body and self.block(statement.body)
                return evolve(statement, clauses=(), body=body) if body and body.statements else None
            case n.Labeled():
                inner = self._statement(statement.body)
                is_target = inner and any(isinstance(s, n.Jump) and s.label in statement.labels for s in walk(inner))
                return evolve(statement, body=inner) if is_target else inner
            case n.Framed(keyword="opaque"):
                return self._statement(statement.body)
        return statement

    def _assignment(self, statement: n.Assign) -> n.Assign | None:
        kept = [index for index, target in enumerate(statement.targets) if not self._is_ghost_target(target)]
        if len(kept) == len(statement.targets) or self._calls_method(statement):
            return statement
        if not kept:
            return None
        if len(statement.values) != len(statement.targets):
            return statement
        targets, values = (tuple([side[index] for index in kept]) for side in (statement.targets, statement.values))
        return evolve(statement, targets=targets, values=values)

    def _cases(self, statement: n.If | n.WhileCases | n.Match) -> n.Stmt | None:
        """One in which nothing is left is a proof by cases."""
        if isinstance(statement, n.Match):
            cases = tuple([evolve(case, body=self._body(case)) for case in statement.cases])
            return evolve(statement, cases=cases) if any(self._has_steps(case) for case in cases) else None
        branches = [evolve(branch, body=self._body(branch)) for branch in statement.branches]
        if isinstance(statement, n.WhileCases):
            return evolve(statement, clauses=(), branches=tuple(branches))
        otherwise = statement.otherwise and self.block(statement.otherwise)
        otherwise = otherwise if otherwise and otherwise.statements else None
        while branches and not otherwise and not statement.alternatives and not self._has_steps(branches[-1]):
            branches.pop()
        is_left = otherwise or any(map(self._has_steps, branches))
        return evolve(statement, branches=tuple(branches), otherwise=otherwise) if is_left else None

    def _body(self, case: n.Branch | n.Case) -> n.Expr | n.Block:
        return self.block(case.body) if isinstance(case.body, n.Block) else case.body

    def _has_steps(self, case: n.Branch | n.Case) -> bool:
        return not isinstance(case.body, n.Block) or bool(case.body.statements)

    def _is_ghost_target(self, target: n.Expr) -> bool:
        found = self._target(target)
        if self._keeps_ghosts:
            return False
        if isinstance(found, Symbol):
            return _is_ghost(found)
        return found in self._ghosts or (isinstance(found, n.Variable) and "ghost" in found.modifiers)

    def _calls_method(self, statement: n.VarDecl | n.Assign) -> bool:
        callees = [self._target(value.callee) for value in statement.values if isinstance(value, n.Call)]
        return any(isinstance(c, Symbol) and c.kind == "method" and not _is_ghost(c) for c in callees)
