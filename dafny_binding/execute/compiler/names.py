"""Code for names, members and calls."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from math import floor
from operator import index

from dafny_binding.execute.compiler import members
from dafny_binding.execute.compiler.context import Context, Operand, is_static
from dafny_binding.execute.compiler.logic import conjunction
from dafny_binding.execute.compiler.operators import rotated
from dafny_binding.execute.runtime.faults import ILL_TYPED, Exhausted, IllFormed, Undefined
from dafny_binding.execute.runtime.machine import Code, Frame, undefined
from dafny_binding.execute.runtime.values import MAX_WEIGHT, Data, Function, Reference, Value
from dafny_binding.semantics.names.members import Selector
from dafny_binding.semantics.names.signatures import signature
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.syntax import nodes as n

_VIEWS: dict[str, Callable[[Value], Iterable[Value]]] = {
    "Keys": lambda entries: entries.keys(),
    "Values": lambda entries: entries.values(),
    "Items": lambda entries: entries.items(),
}


def name(context: Context, node: n.Name | n.Member) -> Code:
    target, machine = context.resolution.target(node), context.machine
    if isinstance(target, n.Variable):
        term = context.variable(target)
        return term.code if term.node is None else _alias(term, term.node)
    if isinstance(target, Selector):
        return _selection(context, node, target)
    if not isinstance(target, Symbol):
        return undefined(f"`{node.name}` could not be resolved")
    if (tag := members.tag_of(target)) is not None:
        return _construction(context, target, tag, (), ())
    holder = receiver(context, node, target)
    bound = members.tuple_of([holder] if holder else [])
    if target.is_function:
        run, allowed = members.function(machine, target), members.precondition(machine, target)
        text = context.excerpt(node)

        def as_value(frame: Frame) -> Function:
            first = bound(frame)
            return Function(lambda rest: run(first + rest), text, lambda rest: allowed(first + rest))

        return as_value
    if target.kind == "const" and (holder is None or members.definition_of(target)):
        value = members.constant(machine, target)
        return lambda frame: value(bound(frame))
    if target.kind in ("var", "const") and holder is not None:
        return _field(context, holder, target.name)
    return undefined(f"`{node.name}` is not a value")


def call(context: Context, node: n.Call) -> Code:
    callee, machine = node.callee, context.machine
    target = context.resolution.target(callee)
    if context.result is not None and context.is_own_result(node):
        return context.result.code
    if node.depth or node.label:
        return undefined(f"`{context.excerpt(node)}` cannot be run")
    if isinstance(target, Symbol) and (tag := members.tag_of(target)) is not None:
        return _construction(context, target, tag, node.arguments, node.names)
    if isinstance(target, Symbol) and target.is_function:
        if context.result is not None and target is context.symbol:
            return undefined(f"the contract of `{target.name}` speaks of its results on other inputs")
        run = (members.guarded_function if context.guarded else members.function)(machine, target)
        given = members.argument_list(context, target, receiver(context, callee, target), node.arguments, node.names)
        machine.nodes += 4
        return lambda frame: run(given(frame))
    applied, arguments = context.code(callee), members.tuple_of(context.codes(node.arguments))
    return lambda frame: applied(frame).apply(arguments(frame))


def receiver(context: Context, node: n.Expr, member: Symbol) -> Code | None:
    if is_static(member):
        return None
    return context.code(node.target) if isinstance(node, n.Member) else context.this.code


def function_literal(context: Context, node: n.Lambda) -> Code:
    machine, slots = context.machine, [context.slot(parameter) for parameter in node.parameters]
    body, cost = context.costed(node.body)
    required = conjunction(machine, [context.code(c.expressions[0]) for c in node.clauses if c.keyword == "requires"])
    text = context.symbol.piece.text[node.start : min(node.end, node.start + 200)]

    def create(frame: Frame) -> Function:
        captured = frame.copy()
        steps = cost + 8 + (len(captured) >> 2)
        machine.charge(len(captured) >> 2)

        def run(arguments: tuple[Value, ...], code: Code = body) -> Value:
            machine.charge(steps)
            inner = captured.copy()
            inner.update(zip(slots, arguments, strict=True))
            is_deep = machine.depth > machine.ceiling
            machine.depth += 1
            try:
                return machine.descend(code, inner) if is_deep else code(inner)
            finally:
                machine.depth -= 1

        return Function(run, text, lambda arguments: run(arguments, required))

    return create


def field_update(context: Context, node: n.FieldUpdate) -> Code:
    target, values, sort = context.code(node.target), context.codes(node.values), context.sort(node.target)
    positions = tuple(map(str, range(len(sort.items)))) if sort.kind == "tuple" else ()

    def update(frame: Frame) -> Value:
        old = target(frame)
        fields, names = (list(old), positions) if positions else (list(old.fields), sort.cases[old.tag].names)
        for field, value in zip(node.names, values, strict=True):
            if field not in names:
                raise Undefined(f"this value has no `{field}`")
            fields[names.index(field)] = value(frame)
        context.machine.charge(20 + len(fields))
        return context.machine.weighed(tuple(fields)) if positions else _bounded(Data(old.tag, tuple(fields)))

    return update


def _alias(term: Operand, node: n.Expr) -> Code:
    """It pays for each use, since a chain of lets can unfold to a term of exponential size."""
    machine, before = term.context.machine, term.context.machine.nodes
    code, cost = term.context.costed(node)
    machine.nodes = before

    def run(frame: Frame) -> Value:
        machine.charge(cost)
        return code(frame)

    return run


def _construction(
    context: Context, constructor: Symbol, tag: int, given: tuple[n.Expr, ...], names: tuple[str | None, ...]
) -> Code:
    if not signature(constructor).parameters:
        only = Data(tag)
        return lambda frame: only
    machine, arguments = context.machine, members.argument_list(context, constructor, None, given, names)
    machine.nodes += 20
    return lambda frame: _bounded(Data(tag, arguments(frame)))


def _bounded(value: Data) -> Data:
    if value.size > MAX_WEIGHT:
        raise Exhausted("a value is too large")
    return value


def _field(context: Context, holder: Code, field: str) -> Code:
    machine = context.machine

    def read(frame: Frame) -> Value:
        reference = holder(frame)
        if reference.__class__ is not Reference:
            # A constant of a datatype or a newtype, which has no definition.
            raise IllFormed(ILL_TYPED)
        value = (machine.heap.get(reference) or reference.cells)[reference.sort.positions[field]]
        if value is None:
            raise Undefined(f"`{field}` has no value yet")
        return value

    return read


def _selection(context: Context, node: n.Name | n.Member, selector: Selector) -> Code:
    holder = context.term(node.target) if isinstance(node, n.Member) else context.this
    target, member, machine = holder.code, selector.name, context.machine
    if selector.kind == "discriminator":
        tag = members.tag_of(selector.constructors[0])
        return lambda frame: target(frame).tag == tag
    if selector.kind == "destructor":
        positions = destructor_positions(selector)

        def destruct(frame: Frame) -> Value:
            value = target(frame)
            if value.tag not in positions:
                raise Undefined(f"this value has no `{member}`")
            return value.fields[positions[value.tag]]

        return destruct
    if selector.kind == "item":
        position = int(member)
        return lambda frame: target(frame)[position]
    if member.startswith("Length"):
        axis = int(member[6:12] or 0)
        return lambda frame: target(frame).lengths[axis]
    if member in _VIEWS and holder.sort.kind == "map":
        view = _VIEWS[member]

        def listed(frame: Frame) -> frozenset[Value]:
            entries = target(frame)
            machine.charge(len(entries))
            return frozenset(view(entries))

        return listed
    width = holder.sort.width
    built_in: dict[str, Code] = {
        "Floor": lambda frame: floor(target(frame)),
        "RotateLeft": lambda frame: Function(lambda by: rotated(target(frame), by[0], width), member),
        "RotateRight": lambda frame: Function(lambda by: rotated(target(frame), width - by[0], width), member),
        # Every ordinal that is held is a natural number.
        "IsNat": lambda frame: index(target(frame)) >= 0,
        "IsLimit": lambda frame: index(target(frame)) == 0,
        "IsSucc": lambda frame: index(target(frame)) > 0,
        "Offset": lambda frame: index(target(frame)),
        "requires": lambda frame: Function(target(frame).requires, member),
    }
    return built_in.get(member) or undefined(f"`{member}` cannot be computed")


def destructor_positions(selector: Selector) -> dict[int | None, int]:
    """Where the field is, by the tag of each constructor that has it."""
    return {
        members.tag_of(case): [parameter.name for parameter in signature(case).parameters].index(selector.name)
        for case in selector.constructors
    }
