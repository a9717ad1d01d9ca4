"""Code for method bodies.

A statement's code gives None, or the `Exit` that it ends with. Proofs are left out. Where Dafny allows any choice,
the first is taken, so a run gives one of the body's possible outcomes. A strict machine fails there.
"""

from __future__ import annotations

from collections.abc import Sequence

from dafny_binding.execute.compiler import members
from dafny_binding.execute.compiler.assignments import Assignments, Exit, blank
from dafny_binding.execute.compiler.context import Context, slot_of
from dafny_binding.execute.compiler.members import CompiledFunction
from dafny_binding.execute.compiler.patterns import first_fitting, matcher
from dafny_binding.execute.quantifiers.binders import instances
from dafny_binding.execute.runtime.faults import FAULTS, Undefined
from dafny_binding.execute.runtime.machine import Code, Frame, Machine, undefined
from dafny_binding.execute.runtime.values import Value
from dafny_binding.semantics.names.signatures import implementation, signature
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.syntax import nodes as n


def method(machine: Machine, symbol: Symbol) -> CompiledFunction:
    """It gives the tuple of results. A constructor takes its new object as the receiver."""
    return members.dispatched(machine, symbol, _method)


def _method(machine: Machine, symbol: Symbol) -> CompiledFunction:
    known: CompiledFunction | None = machine.cache.get((method, symbol))
    if known is not None:
        return known
    context = Context(machine, symbol)
    slots, results = members.parameter_slots(context), [context.variable(r) for r in signature(symbol).results]
    holder = implementation(symbol)
    block = holder and holder.routine.body
    remembers = holder is not None and "old" in holder.piece.words
    body: Code | None = None
    cost = 0

    def call(arguments: tuple[Value, ...]) -> tuple[Value, ...]:
        nonlocal body, cost
        if not isinstance(block, n.Block):
            if machine.guesser is None or symbol.declaration.damage:
                raise Undefined(f"`{symbol.name}` has no body")
            return machine.guesser.results(symbol, arguments)
        if body is None:
            machine.take_in(block)
            context.part(block)
            body, cost = Statements(context).costed(block)
            body = members.modelled(machine, symbol, body)
        machine.charge(cost + 20)
        frame = dict(zip(slots, arguments, strict=True))
        frame.update([(slot_of(result), value) for result in results if (value := blank(result.sort)) is not None])
        old = machine.old
        if remembers:
            machine.charge(sum([4 + (len(cells) >> 2) for cells in machine.heap.values()]))
            machine.old = {reference: cells.copy() for reference, cells in machine.heap.items()}
        is_deep = machine.depth > machine.ceiling
        machine.depth += 1
        try:
            machine.descend(body, frame) if is_deep else body(frame)
        finally:
            machine.depth, machine.old = machine.depth - 1, old
        return tuple([result.code(frame) for result in results])

    machine.cache[method, symbol] = call
    return call


class Statements(Assignments):
    """The compiler of one body's statements."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._loops: list[tuple[Exit, Exit]] = []
        """The jumps that break and continue each enclosing loop."""
        self._labels: dict[str, tuple[Exit, Exit]] = {}

    def callee(self, symbol: Symbol) -> CompiledFunction:
        return method(self.machine, symbol)

    def costed(self, node: n.Stmt) -> tuple[Code, int]:
        before = self.machine.nodes
        code = self.statement(node) or _nothing
        cost, self.machine.nodes = self.machine.nodes - before, before
        return code, cost + 3

    def statement(self, node: n.Stmt | None, jumps: tuple[Exit, Exit] | None = None) -> Code | None:
        """None for a statement that has no effect."""
        return self.machine.nested(lambda: self._statement(node, jumps))

    def _statement(self, node: n.Stmt | None, jumps: tuple[Exit, Exit] | None) -> Code | None:
        self.machine.nodes += 1
        match node:
            case n.Block():
                return self.block(node.statements)
            case n.VarDecl() | n.Assign():
                return self.assignment(node)
            case n.CallStmt():
                called = None if self._is_lemma(node.call) else self.call(node.call)
                return called and _for_effect(called)
            case n.Claim(keyword="assume" | "expect"):
                return self._claim(node)
            case n.Simple(keyword="return"):
                return self.returning(node)
            case n.Jump():
                enclosing = self._loops[-node.levels] if node.levels <= len(self._loops) else None
                jump = self._labels.get(node.label) if node.label else enclosing
                return (lambda frame: jump[node.keyword == "continue"]) if jump else undefined("a jump has no loop")
            case n.If():
                return self._branches(node.branches, node.otherwise, alternatives=node.alternatives)
            case n.While() | n.WhileCases() | n.For():
                self._loops.append(jumps or (Exit(), Exit()))
                loop = self._for(node) if isinstance(node, n.For) else self._while(node)
                self._loops.pop()
                return loop
            case n.Match():
                return self._match(node)
            case n.Forall() if node.body and not node.clauses:
                return self._forall(node, node.body)
            case n.Labeled():
                return self._labeled(node)
            case n.Framed(keyword="modify", body=None):
                return members.after_choice(self.machine, _nothing)
            case n.Framed():
                return self.statement(node.body)
            case n.Simple(keyword="..." | "yield"):
                return undefined(f"`{node.keyword}` cannot be run")
        return None

    def block(self, statements: Sequence[n.Stmt]) -> Code | None:
        return in_order([code for statement in statements if (code := self.statement(statement))])

    def _is_lemma(self, call: n.Expr) -> bool:
        callee = self.context.resolution.target(call.callee if isinstance(call, n.Call) else call)
        return isinstance(callee, Symbol) and callee.kind == "lemma"

    def _claim(self, node: n.Claim) -> Code:
        holds, refusal = self.context.code(node.condition), undefined(f"`{self.context.excerpt(node)}` fails")

        def check(frame: Frame) -> None:
            try:
                failed = not holds(frame)
            except FAULTS as error:
                self.machine.raise_if_bug(error)
                self.machine.choose()
                return
            if failed:
                refusal(frame)

        return check

    def _guard(self, node: n.Expr) -> Code:
        if isinstance(node, n.Wildcard):
            return members.after_choice(self.machine, lambda frame: False)
        return self.context.code(node)

    def _branches(
        self, branches: Sequence[n.Branch], otherwise: n.Block | None, *, alternatives: bool, last: Code | None = None
    ) -> Code | None:
        bodies = [self.statement(branch.body) for branch in branches if isinstance(branch.body, n.Block)]
        rest = self.statement(otherwise) or last
        if not rest and not any(bodies):
            return None
        guarded = [(self._guard(branch.guard), body or _nothing) for branch, body in zip(branches, bodies, strict=True)]
        final, machine = rest or _nothing, self.machine

        def choose(frame: Frame) -> Value:
            if alternatives and machine.is_strict and sum([bool(guard(frame)) for guard, _ in guarded]) > 1:
                machine.choose()
            for guard, body in guarded:
                if guard(frame):
                    return body(frame)
            return final(frame)

        return choose

    def _match(self, node: n.Match) -> Code | None:
        bodies = [self.statement(case.body) for case in node.cases if isinstance(case.body, n.Block)]
        if not any(bodies):
            return None
        subject = self.context.code(node.subject)
        cases = [(matcher(self.context, c.pattern), b or _nothing) for c, b in zip(node.cases, bodies, strict=True)]
        return first_fitting(subject, cases)

    def _while(self, node: n.While | n.WhileCases) -> Code:
        machine, (leave, again) = self.machine, self._loops[-1]
        before = machine.nodes
        if isinstance(node, n.WhileCases):
            guard: Code = lambda frame: True  # noqa: E731
            body = self._branches(node.branches, None, alternatives=True, last=lambda frame: leave) or _nothing
        elif node.body is None:
            return undefined("a loop has no body")
        else:
            guard, body = self._guard(node.guard), self.statement(node.body) or _nothing
        cost, machine.nodes = machine.nodes - before + 2, before

        def loop(frame: Frame) -> Value:
            while guard(frame):
                machine.fuel -= cost
                if machine.fuel < 0:
                    machine.refuel()
                jump = body(frame)
                if jump is not None and jump is not again:
                    return None if jump is leave else jump
            return None

        return loop

    def _for(self, node: n.For) -> Code:
        if node.body is None:
            return undefined("a loop has no body")
        machine, slot, (leave, again) = self.machine, self.context.slot(node.variable), self._loops[-1]
        first = self.context.code(node.first)
        last = None if isinstance(node.last, n.Wildcard) else self.context.code(node.last)
        body, cost = self.costed(node.body)

        def loop(frame: Frame) -> Value:
            start = first(frame)
            end = last(frame) if last else start + (1 << 60 if node.upward else -1 << 60)
            for index in range(start, end) if node.upward else range(start - 1, end - 1, -1):
                machine.fuel -= cost
                if machine.fuel < 0:
                    machine.refuel()
                frame[slot] = index
                jump = body(frame)
                if jump is not None and jump is not again:
                    return None if jump is leave else jump
            return None

        return loop

    def _forall(self, node: n.Forall, body: n.Block) -> Code | None:
        assignments = [statement for statement in body.statements if isinstance(statement, n.Assign)]
        if not assignments:
            return None
        before = self.machine.nodes
        target, value = self.target(assignments[0].targets[0]), self.context.code(assignments[0].values[0])
        cost = self.machine.nodes - before
        writes = instances(self.context, node.binders, lambda frame: (target(frame), value(frame)), cost, node)

        def assign_all(frame: Frame) -> None:
            for store, item in writes(frame):
                store(item)

        return assign_all

    def _labeled(self, node: n.Labeled) -> Code | None:
        jumps = (Exit(), Exit())
        self._labels.update(dict.fromkeys(node.labels, jumps))
        body = self.statement(node.body, jumps)
        return body and (lambda frame: None if (jump := body(frame)) is jumps[0] else jump)


def in_order(codes: Sequence[Code]) -> Code | None:
    if len(codes) <= 1:
        return codes[0] if codes else None

    def run(frame: Frame) -> Value:
        for code in codes:
            jump = code(frame)
            if jump is not None:
                return jump
        return None

    return run


def _for_effect(call: Code) -> Code:
    def run(frame: Frame) -> None:
        call(frame)

    return run


def _nothing(frame: Frame) -> None:
    return None
