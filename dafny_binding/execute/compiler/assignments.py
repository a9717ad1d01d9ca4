"""Code for assignments, and for what can stand on their right: calls of methods, and `new`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from itertools import product
from math import prod

from dafny_binding.execute.compiler import containers, members
from dafny_binding.execute.compiler.context import Context
from dafny_binding.execute.compiler.expressions import outcome_member
from dafny_binding.execute.compiler.members import CompiledFunction
from dafny_binding.execute.compiler.names import receiver
from dafny_binding.execute.compiler.patterns import matcher
from dafny_binding.execute.quantifiers.binders import such_that
from dafny_binding.execute.runtime.faults import FAULTS, Undefined
from dafny_binding.execute.runtime.machine import Code, Frame, undefined
from dafny_binding.execute.runtime.sorts import Sort
from dafny_binding.execute.runtime.values import Reference, Value
from dafny_binding.semantics.names.signatures import signature
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.syntax import nodes as n

Store = Callable[[Value], object]
Assignee = Callable[[Frame], Store]
"""Finds the place that an assignment writes. All places are found before any is written."""


_OUTCOME = ("IsFailure", "PropagateFailure", "Extract")


class Exit:
    """How a statement ends, if not by reaching its end."""

    __slots__ = ()


RETURN = Exit()


def blank(sort: Sort) -> Value:
    """The default value, or None where the type has none or the machine may not choose one."""
    if sort.machine.is_strict:
        return None
    try:
        return sort.default()
    except Undefined:
        return None


def new_object(sort: Sort) -> Reference:
    created = sort.machine.allocate(sort, [blank(field) for _, field in sort.fields])
    sort.machine.writable(created)
    return created


class Assignments(ABC):
    """The part of `Statements` that compiles assignments."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.machine = context.machine
        self._ghosts: set[n.Variable] = set()

    @abstractmethod
    def callee(self, symbol: Symbol) -> CompiledFunction: ...

    def call(self, node: n.Expr) -> Code | None:
        """Code for the results, if this is the call of a method."""
        callee = self.context.resolution.target(node.callee) if isinstance(node, n.Call) else None
        if not isinstance(node, n.Call) or not isinstance(callee, Symbol) or callee.kind not in ("method", "lemma"):
            return None
        holder = receiver(self.context, node.callee, callee)
        given = members.argument_list(self.context, callee, holder, node.arguments, node.names)
        run = self.callee(callee)
        return lambda frame: run(given(frame))

    def targets(self, node: n.VarDecl | n.Assign) -> list[Assignee]:
        if isinstance(node, n.Assign):
            return [self.target(target) for target in node.targets]
        return [self._variable(p) if isinstance(p, n.Variable) else self._pattern(p) for p in node.patterns]

    def returning(self, node: n.Simple) -> Code:
        if not node.values:
            return lambda frame: RETURN
        results = [self._variable(result) for result in signature(self.context.symbol).results]
        assign = _assigned(results, self._values(node.values, []))
        return lambda frame: assign(frame) or RETURN

    def assignment(self, node: n.VarDecl | n.Assign) -> Code:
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
            except FAULTS as error:
                self.machine.raise_if_bug(error)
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
                return RETURN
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
            return members.after_choice(self.machine, lambda frame: sort.default())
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
        construct = self.callee(constructor)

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
                if cells and cells[0] is None:
                    # A slice of the array would hand on elements that have no value.
                    machine.trusts_types = False
            array = machine.allocate(sort, cells, shape)
            machine.writable(array)
            return array

        return create

    def _variable(self, variable: n.Variable) -> Assignee:
        slot = self.context.slot(variable)
        self.machine.nodes += 4
        return lambda frame: lambda value: frame.pop(slot, None) if value is None else frame.__setitem__(slot, value)

    def _pattern(self, pattern: n.Pattern) -> Assignee:
        fits = matcher(self.context, pattern)
        return lambda frame: lambda value: fits(value, frame)

    def target(self, node: n.Expr) -> Assignee:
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


def _assigned(targets: Sequence[Assignee], values: Code) -> Code:
    def assign(frame: Frame) -> None:
        stores = [target(frame) for target in targets]
        for store, value in zip(stores, values(frame), strict=True):
            store(value)

    return assign
