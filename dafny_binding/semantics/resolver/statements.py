"""The scopes and types of statements."""

from dafny_binding.host import with_stack_room
from dafny_binding.semantics.names.members import expand, find_member
from dafny_binding.semantics.names.signatures import instantiation, signature
from dafny_binding.semantics.resolver.expressions import ExpressionResolver
from dafny_binding.semantics.resolver.state import Use
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.inference import TypeVariable, unify
from dafny_binding.semantics.types.model import BOOL, UNKNOWN, Type
from dafny_binding.syntax import nodes as n


class StatementResolver(ExpressionResolver):
    """The part of the resolver that handles statements."""

    def statement(self, statement: n.Stmt | None) -> None:
        if isinstance(statement, n.VarDecl):
            self._declaration(statement)
        elif isinstance(statement, n.Block | n.If | n.Labeled | n.Calc):
            # Statements nest only through these, and through expressions.
            with_stack_room(self._scoped, statement)
        elif statement is not None:
            self._scoped(statement)

    def _scoped(self, statement: n.Stmt) -> None:
        """Any statement whose variables end with it."""
        mark, in_proof = self.mark(), self.in_proof
        match statement:
            case n.Block():
                for inner in statement.statements:
                    self.statement(inner)
            case n.Assign():
                self._assignment(statement)
            case n.CallStmt():
                self.infer(statement.call)
                self.statement(statement.proof)
            case n.Claim():
                self.in_proof |= statement.keyword == "assert"
                self.check(statement.condition, BOOL)
                self.infer_all((statement.message,))
                self.statement(statement.proof)
            case n.Simple():
                self._simple(statement)
            case n.If():
                self._branches(statement.branches)
                self.statement(statement.otherwise)
            case n.While():
                self.check(statement.guard, BOOL)
                self.clauses(statement.clauses)
                self.statement(statement.body)
            case n.WhileCases():
                self.clauses(statement.clauses)
                self._branches(statement.branches)
            case n.For():
                bounds = self._common((statement.first, statement.last))
                unify(self.declare(statement.variable), bounds, expand)
                self.clauses(statement.clauses)
                self.statement(statement.body)
            case n.Match():
                self._cases(statement)
            case n.Forall():
                self.binders(statement.binders)
                self.clauses(statement.clauses)
                self.statement(statement.body)
            case n.Calc():
                self.in_proof = True
                self._common(statement.lines)
                for hint in statement.hints:
                    self.statement(hint)
            case n.Labeled():
                self.statement(statement.body)
            case n.Framed():
                self.clauses(statement.clauses)
                self.statement(statement.body)
        self.release(mark)
        self.in_proof = in_proof

    def _branches(self, branches: tuple[n.Branch, ...]) -> None:
        for branch in branches:
            mark = self.mark()
            self.check(branch.guard, BOOL)
            assert isinstance(branch.body, n.Block)
            self.statement(branch.body)
            self.release(mark)

    def _cases(self, statement: n.Match) -> None:
        subject = self.infer(statement.subject)
        for case in statement.cases:
            mark = self.mark()
            self.pattern(case.pattern, subject, refutable=True)
            assert isinstance(case.body, n.Block)
            self.statement(case.body)
            self.release(mark)

    def _simple(self, statement: n.Simple) -> None:
        if statement.keyword in ("return", "yield"):
            expected = signature(self.symbol).result_types or (signature(self.symbol).result,)
            for value, result in zip(self._values(statement, len(expected)), expected, strict=False):
                self._joined(value, result)
            return
        unresolved = len(self.unresolved)
        self.in_proof |= statement.keyword in ("reveal", "hide")
        self.infer_all(statement.values)
        if statement.keyword == "reveal":
            # What else a `reveal` can name is the label of an assertion.
            del self.unresolved[unresolved:]

    def _declaration(self, statement: n.VarDecl) -> None:
        if statement.operator in (":=", ":-"):
            values = self._values(statement, len(statement.patterns))
        else:
            values = [TypeVariable() for _ in statement.patterns]
        for index, pattern in enumerate(statement.patterns):
            self.pattern(pattern, expand(values[index]) if index < len(values) else UNKNOWN, refutable=False)
        if statement.operator == ":|":
            self.check(statement.values[0], BOOL)
        self.statement(statement.proof)

    def _assignment(self, statement: n.Assign) -> None:
        targets = [self.infer(target) for target in statement.targets]
        if statement.operator == ":|":
            self.check(statement.values[0], BOOL)
        else:
            for target, value in zip(targets, self._values(statement, len(targets)), strict=False):
                self._joined(target, value)
        self.statement(statement.proof)

    def _values(self, statement: n.VarDecl | n.Assign | n.Simple, count: int) -> list[Type]:
        """The type of what each of `count` targets receives."""
        values = [self.infer(value) for value in statement.values]
        first = statement.values[0] if values else None
        callee = self.targets.get(first.callee) if isinstance(first, n.Call) else None
        if isinstance(callee, Symbol) and not callee.is_function and len(signature(callee).results) > 1:
            values = list(values[0].arguments)
        if isinstance(statement, n.Simple) or statement.operator != ":-" or not values:
            return values
        extracted = self.once_known(values[0], lambda known: self._extracted(statement, known))
        return values[1:] if count < len(values) else [extracted, *values[1:]]

    def _extracted(self, statement: n.Stmt, outcome: Type) -> Type:
        """`:-` calls three members without naming them."""
        found = UNKNOWN
        for name in ("IsFailure", "PropagateFailure", "Extract"):
            member, instance = find_member(outcome, name) or (None, UNKNOWN)
            if isinstance(member, Symbol):
                self.uses.append(Use(statement, member, self.in_proof))
                shape = signature(member)
                result = shape.result if member.is_function else (*shape.result_types, UNKNOWN)[0]
                found = result.substitute(instantiation(instance)) if name == "Extract" else found
        return found
