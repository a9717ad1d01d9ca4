"""Code for method bodies.

A statement's code gives None, or the `_Jump` that it ends with. Proofs are left out. Where Dafny allows any choice,
the first is taken, so a run gives one of the body's possible outcomes.
"""

from collections.abc import Callable, Sequence
from itertools import product
from math import prod

from dafny_binding.execute import containers, members
from dafny_binding.execute.context import Context, slot_of
from dafny_binding.execute.expressions import outcome_member
from dafny_binding.execute.machine import FAULTS, MAX_CALL_DEPTH, Code, Exhausted, Frame, Machine, undefined
from dafny_binding.execute.members import Callee
from dafny_binding.execute.names import receiver
from dafny_binding.execute.patterns import matcher
from dafny_binding.execute.quantifiers import instances, such_that
from dafny_binding.execute.sorts import Sort
from dafny_binding.execute.values import Reference, Undefined, Value
from dafny_binding.semantics.signatures import implementation, signature
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.syntax import nodes as n

Store = Callable[[Value], object]
Target = Callable[[Frame], Store]
"""Finds the place that an assignment writes. All places are found before any is written."""


class _Jump:
    __slots__ = ()


_RETURN = _Jump()


def method(machine: Machine, symbol: Symbol) -> Callee:
    """It gives the tuple of results. A constructor takes its new object as the receiver."""
    return members.dispatched(machine, symbol, _method)


def blank(sort: Sort) -> Value:
    """The default value, or None where the type has none."""
    try:
        return sort.default()
    except Undefined:
        return None


def new_object(sort: Sort) -> Reference:
    created = sort.machine.allocate(sort, [blank(field) for _, field in sort.fields])
    sort.machine.writable(created)
    return created


def _method(machine: Machine, symbol: Symbol) -> Callee:
    known: Callee | None = machine.cache.get((method, symbol))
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
            raise Undefined(f"`{symbol.name}` has no body")
        if body is None:
            context.part(block)
            body, cost = Statements(context).costed(block)
        machine.charge(cost + 20)
        if machine.depth > MAX_CALL_DEPTH:
            raise Exhausted("the recursion is too deep")
        frame = dict(zip(slots, arguments, strict=True))
        frame.update([(slot_of(result), value) for result in results if (value := blank(result.sort)) is not None])
        old = machine.old
        if remembers:
            machine.charge(sum([4 + (len(cells) >> 2) for cells in machine.heap.values()]))
            machine.old = {reference: cells.copy() for reference, cells in machine.heap.items()}
        machine.depth += 1
        try:
            body(frame)
        finally:
            machine.depth, machine.old = machine.depth - 1, old
        return tuple([result.code(frame) for result in results])

    machine.cache[method, symbol] = call
    return call


class Statements:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.machine = context.machine
        self._loops: list[tuple[_Jump, _Jump]] = []
        """The jumps that break and continue each enclosing loop."""
        self._labels: dict[str, tuple[_Jump, _Jump]] = {}
        self._ghosts: set[n.Variable] = set()

    def costed(self, node: n.Stmt) -> tuple[Code, int]:
        before = self.machine.nodes
        code = self.statement(node) or _nothing
        cost, self.machine.nodes = self.machine.nodes - before, before
        return code, cost + 3

    def statement(self, node: n.Stmt | None, jumps: tuple[_Jump, _Jump] | None = None) -> Code | None:
        """None for a statement that has no effect."""
        context = self.context
        self.machine.nodes += 1
        match node:
            case n.Block():
                return self.block(node.statements)
            case n.VarDecl() | n.Assign():
                return self._assignment(node)
            case n.CallStmt():
                called = None if self._is_lemma(node.call) else self.call(node.call)
                return called and _for_effect(called)
            case n.Claim(keyword="assume" | "expect"):
                return self._claim(node)
            case n.Simple(keyword="return"):
                results = [self._variable(result) for result in signature(context.symbol).results]
                assign = _assigned(results, self._values(node.values, [])) if node.values else _nothing
                return lambda frame: assign(frame) or _RETURN
            case n.Jump():
                enclosing = self._loops[-node.levels] if node.levels <= len(self._loops) else None
                jump = self._labels.get(node.label) if node.label else enclosing
                return (lambda frame: jump[node.keyword == "continue"]) if jump else undefined("a jump has no loop")
            case n.If():
                return self._branches(node.branches, node.otherwise)
            case n.While() | n.WhileCases() | n.For():
                self._loops.append(jumps or (_Jump(), _Jump()))
                loop = self._for(node) if isinstance(node, n.For) else self._while(node)
                self._loops.pop()
                return loop
            case n.Match():
                return self._match(node)
            case n.Forall() if node.body and not node.clauses:
                return self._forall(node, node.body)
            case n.Labeled():
                return self._labeled(node)
            case n.Framed():
                return self.statement(node.body)
            case n.Simple(keyword="..." | "yield"):
                return undefined(f"`{node.keyword}` cannot be run")
        return None

    def block(self, statements: Sequence[n.Stmt]) -> Code | None:
        return in_order([code for statement in statements if (code := self.statement(statement))])

    def call(self, node: n.Expr) -> Code | None:
        """Code for the results, if this is the call of a method."""
        callee = self.context.resolution.target(node.callee) if isinstance(node, n.Call) else None
        if not isinstance(node, n.Call) or not isinstance(callee, Symbol) or callee.kind not in ("method", "lemma"):
            return None
        holder = receiver(self.context, node.callee, callee)
        given = members.argument_list(self.context, callee, holder, node.arguments, node.names)
        run = method(self.machine, callee)
        return lambda frame: run(given(frame))

    def targets(self, node: n.VarDecl | n.Assign) -> list[Target]:
        if isinstance(node, n.Assign):
            return [self._target(target) for target in node.targets]
        return [self._variable(p) if isinstance(p, n.Variable) else self._pattern(p) for p in node.patterns]

    def _is_lemma(self, call: n.Expr) -> bool:
        callee = self.context.resolution.target(call.callee if isinstance(call, n.Call) else call)
        return isinstance(callee, Symbol) and callee.kind == "lemma"

    def _claim(self, node: n.Claim) -> Code:
        holds, refusal = self.context.code(node.condition), undefined(f"`{self.context.excerpt(node)}` fails")

        def check(frame: Frame) -> None:
            try:
                failed = not holds(frame)
            except FAULTS:
                return
            if failed:
                refusal(frame)

        return check

    def _assignment(self, node: n.VarDecl | n.Assign) -> Code:
        context = self.context
        places: Sequence[n.Node] = node.patterns if isinstance(node, n.VarDecl) else node.targets
        named = [place if isinstance(node, n.VarDecl) else context.resolution.target(place) for place in places]
        variables = [variable for variable in named if isinstance(variable, n.Variable)]
        if isinstance(node, n.VarDecl) and node.ghost:
            self._ghosts.update(variables)
        code = self._plain_assignment(node, places, variables)
        if not variables or not self._ghosts.issuperset(named):
            return code
        slots = [context.slot(variable) for variable in variables]

        def ghostly(frame: Frame) -> Value:
            # Ghost code need not be computable, and matters only if a result depends on it.
            try:
                return code(frame)
            except FAULTS:
                for slot in slots:
                    frame.pop(slot, None)

        return ghostly

    def _plain_assignment(
        self, node: n.VarDecl | n.Assign, places: Sequence[n.Node], variables: list[n.Variable]
    ) -> Code:
        context, sorts = self.context, [self.context.sort(place) for place in places]
        if node.operator == ":|":
            refusal = undefined(f"no value fits `{context.excerpt(node)}`")
            if len(variables) < len(places):
                return refusal
            found = such_that(context, [context.variable(variable) for variable in variables], node.values[0])
            return lambda frame: None if found(frame) else refusal(frame)
        if node.operator is None:
            return _assigned(self.targets(node), lambda frame: [blank(sort) for sort in sorts])
        if node.operator == ":-":
            return self._unless_failure(node)
        if len(variables) == len(places) == len(node.values) == 1 and self._is_expression(node.values[0]):
            slot, value = context.slot(variables[0]), context.code(node.values[0])

            def assign(frame: Frame) -> None:
                frame[slot] = value(frame)

            return assign
        return _assigned(self.targets(node), self._values(node.values, sorts))

    def _is_expression(self, node: n.Expr) -> bool:
        callee = self.context.resolution.target(node.callee) if isinstance(node, n.Call) else None
        is_method = isinstance(callee, Symbol) and callee.kind in ("method", "lemma")
        return not is_method and not isinstance(node, n.New | n.NewArray | n.Wildcard)

    def _unless_failure(self, node: n.VarDecl | n.Assign) -> Code:
        context, first, targets = self.context, node.values[0], self.targets(node)
        sort = context.sort(first)
        sort = sort.items[0] if sort.kind == "tuple" and sort.items else sort
        failed, propagate, extract = [outcome_member(context, sort, m) for m in _OUTCOME]
        values, results = self._values(node.values, []), signature(context.symbol).results

        def run(frame: Frame) -> Value:
            stores, (outcome, *rest) = [target(frame) for target in targets], values(frame)
            has_failed, extracts = failed((outcome,)), len(stores) > len(rest)
            if has_failed and node.mode:
                raise Undefined(f"`{context.excerpt(node)}` fails")
            for store, value in zip(stores[extracts:], rest, strict=True):
                store(value)
            if has_failed:
                frame[context.slot(results[0])] = propagate((outcome,))
                return _RETURN
            if extracts:
                stores[0](extract((outcome,)))
            return None

        return run

    def _values(self, nodes: Sequence[n.Expr], sorts: Sequence[Sort]) -> Code:
        if called := self.call(nodes[0]):
            return called
        sorts = sorts if len(sorts) == len(nodes) else [self.context.sort(node) for node in nodes]
        return members.tuple_of([self._value(node, sort) for node, sort in zip(nodes, sorts, strict=True)])

    def _value(self, node: n.Expr, sort: Sort) -> Code:
        if isinstance(node, n.Wildcard):
            return lambda frame: sort.default()
        if isinstance(node, n.New):
            return self._new(node)
        return self._new_array(node) if isinstance(node, n.NewArray) else self.context.code(node)

    def _new(self, node: n.New) -> Code:
        sort, constructor = self.context.sort(node), self.context.resolution.target(node)
        if sort.kind != "object":
            return undefined(f"`{self.context.excerpt(node)}` cannot be run")
        self.machine.nodes += 30 + len(sort.fields)
        if not isinstance(constructor, Symbol) or not constructor.is_routine:
            return lambda frame: new_object(sort)
        given = members.argument_list(
            self.context, constructor, lambda frame: new_object(sort), node.arguments, node.names
        )
        construct = method(self.machine, constructor)

        def create(frame: Frame) -> Value:
            arguments = given(frame)
            construct(arguments)
            return arguments[0]

        return create

    def _new_array(self, node: n.NewArray) -> Code:
        context, machine, sort = self.context, self.machine, self.context.sort(node)
        lengths = members.tuple_of(context.codes(node.lengths))
        items = None if node.items is None else members.tuple_of(context.codes(node.items))
        initializer = node.initializer and context.code(node.initializer)
        machine.nodes += 30

        def create(frame: Frame) -> Reference:
            cells = items(frame) if items else ()
            shape = lengths(frame) or (len(cells),)
            if min(shape) < 0 or (items and shape != (len(cells),)):
                raise Undefined(f"`{context.excerpt(node)}` has a wrong length")
            machine.reserve(prod([length or 1 for length in shape]))
            if initializer:
                element = initializer(frame).apply
                cells = [element(indices) for indices in product(*map(range, shape))]
            elif not items:
                cells = (blank(sort.element),) * prod(shape)
            array = machine.allocate(sort, cells, shape)
            machine.writable(array)
            return array

        return create

    def _variable(self, variable: n.Variable) -> Target:
        slot = self.context.slot(variable)
        self.machine.nodes += 4
        return lambda frame: lambda value: frame.pop(slot, None) if value is None else frame.__setitem__(slot, value)

    def _pattern(self, pattern: n.Pattern) -> Target:
        fits = matcher(self.context, pattern)
        return lambda frame: lambda value: fits(value, frame)

    def _target(self, node: n.Expr) -> Target:
        context, machine, target = self.context, self.machine, self.context.resolution.target(node)
        if isinstance(target, n.Variable):
            return self._variable(target)
        machine.nodes += 8
        indices = members.tuple_of(context.codes(node.indices)) if isinstance(node, n.Index) else None
        holder = context.code(node.target) if isinstance(node, n.Index | n.Member) else context.this.code
        field = node.name if isinstance(node, n.Name | n.Member) else ""

        def place(frame: Frame) -> Store:
            reference = holder(frame)
            position = containers.offset(reference, indices(frame)) if indices else reference.sort.positions[field]
            return lambda value: machine.writable(reference).__setitem__(position, value)

        return place

    def _guard(self, node: n.Expr) -> Code:
        return (lambda frame: False) if isinstance(node, n.Wildcard) else self.context.code(node)

    def _branches(
        self, branches: Sequence[n.Branch], otherwise: n.Block | None, *, last: Code | None = None
    ) -> Code | None:
        bodies = [self.statement(branch.body) for branch in branches if isinstance(branch.body, n.Block)]
        rest = self.statement(otherwise) or last
        if not rest and not any(bodies):
            return None
        guarded = [(self._guard(branch.guard), body or _nothing) for branch, body in zip(branches, bodies, strict=True)]
        final = rest or _nothing

        def choose(frame: Frame) -> Value:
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

        def choose(frame: Frame) -> Value:
            value = subject(frame)
            for fits, body in cases:
                if fits(value, frame):
                    return body(frame)
            raise Undefined("no case of a `match` fits")

        return choose

    def _while(self, node: n.While | n.WhileCases) -> Code:
        machine, (leave, again) = self.machine, self._loops[-1]
        before = machine.nodes
        if isinstance(node, n.WhileCases):
            guard: Code = lambda frame: True  # noqa: E731
            body = self._branches(node.branches, None, last=lambda frame: leave) or _nothing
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
        target, value = self._target(assignments[0].targets[0]), self.context.code(assignments[0].values[0])
        cost = self.machine.nodes - before
        writes = instances(self.context, node.binders, lambda frame: (target(frame), value(frame)), cost, node)

        def assign_all(frame: Frame) -> None:
            for store, item in writes(frame):
                store(item)

        return assign_all

    def _labeled(self, node: n.Labeled) -> Code | None:
        jumps = (_Jump(), _Jump())
        self._labels.update(dict.fromkeys(node.labels, jumps))
        body = self.statement(node.body, jumps)
        return body and (lambda frame: None if (jump := body(frame)) is jumps[0] else jump)


_OUTCOME = ("IsFailure", "PropagateFailure", "Extract")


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


def _assigned(targets: Sequence[Target], values: Code) -> Code:
    def assign(frame: Frame) -> None:
        stores = [target(frame) for target in targets]
        for store, value in zip(stores, values(frame), strict=True):
            store(value)

    return assign


def _for_effect(call: Code) -> Code:
    def run(frame: Frame) -> None:
        call(frame)

    return run


def _nothing(frame: Frame) -> None:
    return None
