"""Functions, constants and constructors, each compiled once for a machine, when it is first called."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from dafny_binding.execute.compiler.context import Context, is_static, reads_heap, slot_of
from dafny_binding.execute.compiler.logic import conjunction
from dafny_binding.execute.runtime.faults import FAULTS, IllFormed, Undefined, Unhashable
from dafny_binding.execute.runtime.machine import Code, Frame, Machine, undefined
from dafny_binding.execute.runtime.sorts import sort_of, tag_at
from dafny_binding.execute.runtime.values import NULL, Data, Reference, Value
from dafny_binding.semantics.names.members import find_member
from dafny_binding.semantics.names.signatures import (
    clauses,
    constructors,
    implementation,
    self_type,
    signature,
    versions,
)
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax import nodes as n

CompiledFunction = Callable[[tuple[Value, ...]], Value]
"""Takes the receiver, unless the routine is static, and then the arguments."""

_CALL_STEPS = 10
_SMALL_BODY = 12
_HASHING = {"seq": 3, "multiset": 0}
"""Looking an argument up in the memo takes a step for every 2 ** this many elements."""


def function(machine: Machine, symbol: Symbol) -> CompiledFunction:
    """The function that a call runs, which for a trait's member depends on the receiver."""
    return dispatched(machine, symbol, _function)


def precondition(machine: Machine, symbol: Symbol) -> CompiledFunction:
    def build(context: Context) -> Code:
        required = [placed.clause for placed in clauses(symbol, "requires")]
        for clause in required:
            machine.take_in(clause)
            context.part(clause)
        return conjunction(machine, [context.code(clause.expressions[0]) for clause in required])

    return _memoised(machine, symbol, precondition, build)


def guarded_function(machine: Machine, symbol: Symbol) -> CompiledFunction:
    """As `function`, but without a value where its precondition is false."""
    call = function(machine, symbol)
    if not clauses(symbol, "requires"):
        return call
    allowed = precondition(machine, symbol)

    def guarded(arguments: tuple[Value, ...]) -> Value:
        try:
            refused = not allowed(arguments)
        except FAULTS as error:
            machine.raise_if_bug(error)
            refused = False
        if refused:
            raise Undefined(f"`{symbol.name}` is called outside its precondition")
        return call(arguments)

    return guarded


def constant(machine: Machine, symbol: Symbol) -> CompiledFunction:
    symbol = machine.refined(symbol)

    def build(context: Context) -> Code:
        value = definition_of(symbol)
        if value is None:
            return _guessed(context, f"the constant `{symbol.name}` has no definition")
        machine.take_in(value)
        context.part(value)
        return context.code(value)

    return _memoised(machine, symbol, constant, build)


def definition_of(symbol: Symbol) -> n.Expr | None:
    declarations = [version.declaration for version in versions(symbol)]
    return next((found.value for found in declarations if isinstance(found, d.Field) and found.value), None)


def tag_of(constructor: Symbol) -> int | None:
    """The position of a datatype's constructor."""
    if not isinstance(constructor.declaration, d.Constructor):
        return None
    for header in constructor.parent.headers:
        tags: dict[Symbol, int] | None = header.memo.get(tag_of)
        if tags is None:
            tags = header.memo[tag_of] = {case: tag_at(header, at) for at, case in enumerate(constructors(header))}
        if constructor in tags:
            return tags[constructor]
    return None


def dispatched(
    machine: Machine, symbol: Symbol, compile_one: Callable[[Machine, Symbol], CompiledFunction]
) -> CompiledFunction:
    symbol, owner = machine.refined(symbol), symbol.owner
    if owner is None or owner.kind != "trait" or symbol.is_static:
        return compile_one(machine, symbol)
    trait = sort_of(machine, self_type(owner))
    overrides: dict[object, CompiledFunction] = {}

    def dispatch(arguments: tuple[Value, ...]) -> Value:
        if arguments[0] is NULL or not isinstance(arguments[0], Reference | Data):
            raise IllFormed(f"the type of the value on which `{symbol.name}` is called is not known")
        sort = trait.of(arguments[0])
        if sort not in overrides:
            found = find_member(sort.shape, symbol.name)
            overrides[sort] = compile_one(machine, found[0] if found and isinstance(found[0], Symbol) else symbol)
        return overrides[sort](arguments)

    return dispatch


def parameter_slots(context: Context) -> list[int]:
    """Where a `CompiledFunction`'s arguments go."""
    slots = [context.slot(parameter) for parameter in signature(context.symbol).parameters]
    return slots if is_static(context.symbol) else [slot_of(context.this), *slots]


def argument_list(
    context: Context, callee: Symbol, receiver: Code | None, given: Sequence[n.Expr], names: Sequence[str | None]
) -> Code:
    """Code for the tuple that a `CompiledFunction` takes, with named arguments and default values in their places."""
    parameters, codes = signature(callee).parameters, context.codes(given)
    first = [receiver] if receiver else []
    if not names and len(given) == len(parameters):
        return tuple_of(first + codes)
    positions = {parameter.name or str(index): index for index, parameter in enumerate(parameters)}
    placed = {positions.get(name, -1) if name else i: codes[i] for i, name in enumerate(names or [None] * len(given))}
    missing = [parameter for index, parameter in enumerate(parameters) if index not in placed]
    if any(not 0 <= index < len(parameters) for index in placed) or any(p.default is None for p in missing):
        return undefined(f"the arguments of `{callee.name}` do not fit its parameters")
    inner = Context(context.machine, callee)
    slots = parameter_slots(inner)
    known = [(slots[len(first) + index], code) for index, code in placed.items()] + [(slots[0], c) for c in first]

    def complete(frame: Frame) -> tuple[Value, ...]:
        callee_frame = {slot: code(frame) for slot, code in known}
        fill_defaults(inner, missing, callee_frame)
        return tuple([callee_frame[slot] for slot in slots])

    return complete


def fill_defaults(context: Context, missing: Sequence[n.Variable], frame: Frame) -> None:
    """A default value may mention any other parameter, so each waits for those that it needs."""
    waiting = {context.slot(parameter): parameter.default for parameter in missing if parameter.default}
    while waiting:
        context.machine.charge(_CALL_STEPS * len(waiting))
        for default in waiting.values():
            context.part(default)
        ready = [slot for slot, default in waiting.items() if context.slots(default).isdisjoint(waiting)]
        if not ready:
            raise Undefined("default values depend on each other")
        for slot in ready:
            frame[slot] = context.code(waiting.pop(slot))(frame)


def modelled(machine: Machine, symbol: Symbol, body: Code) -> Code:
    """The body of an extern is one way in which the real code may behave, so running it is a choice."""
    if not symbol.declaration.attribute("extern", "@Extern"):
        return body
    return after_choice(machine, body)


def after_choice(machine: Machine, code: Code) -> Code:
    def run(frame: Frame) -> Value:
        machine.choose()
        return code(frame)

    return run


def tuple_of(codes: Sequence[Code]) -> Code:
    match codes:
        case [only]:
            return lambda frame: (only(frame),)
        case [first, second]:
            return lambda frame: (first(frame), second(frame))
        case [first, second, third]:
            return lambda frame: (first(frame), second(frame), third(frame))
    return lambda frame: tuple([code(frame) for code in codes])


def _function(machine: Machine, symbol: Symbol) -> CompiledFunction:
    def build(context: Context) -> Code:
        holder = implementation(symbol)
        body = holder and holder.routine.body
        if not isinstance(body, n.Expr):
            if symbol.declaration.damage:
                return undefined(f"`{symbol.name}` did not parse")
            return _guessed(context, f"`{symbol.name}` has no body")
        machine.take_in(body)
        context.part(body)
        return modelled(machine, symbol, context.code(body))

    return _memoised(machine, symbol, function, build)


def _guessed(context: Context, reason: str) -> Code:
    machine, symbol, slots = context.machine, context.symbol, parameter_slots(context)

    def guess(frame: Frame) -> Value:
        if machine.guesser is None:
            raise Undefined(reason)
        return machine.guesser.value(symbol, tuple([frame[slot] for slot in slots]))

    return guess


def _memoised(machine: Machine, symbol: Symbol, role: object, build: Callable[[Context], Code]) -> CompiledFunction:
    known: CompiledFunction | None = machine.cache.get((role, symbol))
    if known is not None:
        return known
    context = Context(machine, symbol)
    slots = parameter_slots(context)
    offset = len(slots) - len(signature(symbol).parameters)
    sorts = [sort_of(machine, declared) for declared in signature(symbol).parameter_types]
    hashed = [(offset + i, _HASHING[sort.kind]) for i, sort in enumerate(sorts) if sort.kind in _HASHING]
    on_heap, twostate = reads_heap(symbol), "twostate" in symbol.declaration.modifiers
    memo: dict[Value, Value] = machine.heap_memo if on_heap else {}
    machine.memos.append(memo)
    body: Code | None = None
    cost, name = 0, next(machine.slots)

    def call(arguments: tuple[Value, ...]) -> Value:
        nonlocal body, cost
        key: Value = arguments
        if on_heap:
            key = None if machine.heap or twostate else (name, arguments)
        for index, shift in hashed:
            machine.fuel -= len(arguments[index]) >> shift
        try:
            value = memo.get(key)
        except Unhashable:
            key = value = None
        if value is not None:
            return value
        if body is None:
            before = machine.nodes
            body = build(context)
            size, machine.nodes = machine.nodes - before, before
            # A large body is mostly branches that are not taken.
            cost = _CALL_STEPS + min(size, _SMALL_BODY + size // 2)
        machine.fuel -= cost
        if machine.fuel < 0:
            machine.refuel()
        frame, is_deep = dict(zip(slots, arguments)), machine.depth > machine.ceiling  # noqa: B905
        machine.depth += 1
        try:
            value = machine.descend(body, frame) if is_deep else body(frame)
        finally:
            machine.depth -= 1
        if key is not None:
            memo[key] = value
        return value

    machine.cache[role, symbol] = call
    return call
