"""The tests in a `Main` or a test method: each call of a component, with the `expect`s and `assert`s after it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple
from zlib import crc32

from dafny_binding.execute.compiler import members
from dafny_binding.execute.compiler.assignments import Assignee
from dafny_binding.execute.compiler.context import HEAP, Context, pattern_variables
from dafny_binding.execute.compiler.dispatch import new_machine
from dafny_binding.execute.compiler.names import receiver
from dafny_binding.execute.compiler.statements import Statements, in_order, method
from dafny_binding.execute.runtime.faults import FAULTS, Exhausted, Undefined
from dafny_binding.execute.runtime.machine import Code, Frame, Machine, Unknown
from dafny_binding.execute.runtime.sorts import Sort
from dafny_binding.execute.runtime.stack import LEVELS_BETWEEN_CHECKS, with_room
from dafny_binding.execute.runtime.values import NULL, Data, Function, Heap, Map, Reference, Value, bulk, references
from dafny_binding.semantics.components import component
from dafny_binding.semantics.names.signatures import clauses, signature
from dafny_binding.semantics.symbols import Symbol, per_symbol
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import walk

_STEPS = 6_000_000
_STEPS_PER_CALL = 400_000
_SHARE_OF_TIME = 0.4
_MAX_SEQUEL = 16
_MAX_CALLS = 2_000


class Observation(NamedTuple):
    """One call. `results` is None unless every one is fixed. `changes` has the arrays whose contents are fixed."""

    fixture: Symbol
    call: n.Call
    callee: Symbol
    arguments: tuple[Value, ...]
    results: tuple[Value, ...] | None
    changes: Heap


class _Fix(NamedTuple):
    """A variable, or the contents of the array in it, and the value that a claim gives it."""

    variable: n.Variable
    contents: bool
    value: Code


@per_symbol
def observations(fixture: Symbol) -> tuple[Observation, ...]:
    """Runs the fixture as far as it can be run. A claim is read, never checked."""
    body = fixture.routine.body
    if not isinstance(body, n.Block) or fixture.piece.words.isdisjoint(("expect", "assert")):
        return ()
    machine = new_machine(fixture, 1 + crc32(fixture.qualified_name.encode("utf-8", "replace")))
    context = Context(machine, fixture)
    if not any(_is_component(use.symbol) for use in context.resolution.part(body).uses):
        return ()
    context.part(body)
    reader = _Reader(context)
    code = reader.statement(body)
    machine.allow(_STEPS, share=_SHARE_OF_TIME)
    if code:
        machine.attempt(code, {}, _STEPS)
    return tuple(reader.found)


def _is_component(symbol: Symbol) -> bool:
    return symbol.is_routine and symbol.kind != "constructor" and component(symbol).binding != "exempt"


class _Reader(Statements):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.found: list[Observation] = []
        self._depth = 0

    def block(self, statements: Sequence[n.Stmt]) -> Code | None:
        codes: list[Code | None] = []
        self._depth += 1
        for index, statement in enumerate(statements):
            if isinstance(statement, n.Claim):
                codes += [self._inline(*pair) for pair in _equations(statement.condition) if _is_check(statement)]
            elif (call := self._component_call(statement)) and (sequel := self._sequel(statements, index)):
                codes.append(self._observed(statement, call, sequel))
            elif isinstance(statement, n.Block) and self._depth <= 2 and self._stands_alone(statement):
                codes.append(_optional(self.machine, self.statement(statement)))
            else:
                codes.append(self.statement(statement))
        self._depth -= 1
        return in_order([code for code in codes if code])

    def _stands_alone(self, block: n.Block) -> bool:
        """If it uses no outer variable, what follows does not depend on how far it got."""
        targets = [self.context.resolution.target(node) for node in walk(block) if isinstance(node, n.Name)]
        return all(block.start <= t.start < block.end for t in targets if isinstance(t, n.Variable))

    def _callee(self, node: n.Expr | bool) -> Symbol | None:
        callee = self.context.resolution.target(node.callee) if isinstance(node, n.Call) else None
        return callee if isinstance(callee, Symbol) and _is_component(callee) else None

    def _component_call(self, statement: n.Stmt) -> n.Call | None:
        call = statement.call if isinstance(statement, n.CallStmt) else None
        if isinstance(statement, n.VarDecl | n.Assign) and statement.operator == ":=" and len(statement.values) == 1:
            call = statement.values[0]
        return call if isinstance(call, n.Call) and self._callee(call) else None

    def _sequel(self, statements: Sequence[n.Stmt], index: int) -> list[n.Claim | n.VarDecl]:
        """The checks after a call, and the declarations among them, as far as nothing can have changed its outputs."""
        found: list[n.Claim | n.VarDecl] = []
        for position in range(index + 1, min(index + _MAX_SEQUEL, len(statements))):
            statement = statements[position]
            if isinstance(statement, n.Claim):
                if _is_check(statement):
                    found.append(statement)
            elif isinstance(statement, n.VarDecl) and statement.operator == ":=" and not self._modifies(statement):
                found.append(statement)
            elif not (isinstance(statement, n.Simple) and statement.keyword in ("print", "reveal")):
                break
        while found and not isinstance(found[-1], n.Claim):
            found.pop()
        return found

    def _modifies(self, declaration: n.VarDecl) -> bool:
        callees = [self.context.resolution.target(v.callee if isinstance(v, n.Call) else v) for v in declaration.values]
        return any(isinstance(c, Symbol) and c.is_routine and clauses(c, "modifies") for c in callees)

    def _arguments(self, call: n.Call, callee: Symbol) -> Code:
        holder = receiver(self.context, call.callee, callee)
        return members.argument_list(self.context, callee, holder, call.arguments, call.names)

    def _inline(self, subject: n.Expr, value: n.Expr | bool) -> Code | None:
        """`expect F(x) == v`, where the function is a component."""
        callee = self._callee(subject)
        if callee is None or not isinstance(subject, n.Call) or self._callee(value):
            return None
        arguments, expected = self._arguments(subject, callee), self._code(value)
        return _optional(
            self.machine, lambda frame: self._note(subject, callee, arguments(frame), (expected(frame),), {})
        )

    def _code(self, value: n.Expr | bool) -> Code:
        return (lambda frame: value) if isinstance(value, bool) else self.context.code(value)

    def _observed(self, statement: n.Stmt, call: n.Call, sequel: list[n.Claim | n.VarDecl]) -> Code:
        context, machine, callee = self.context, self.machine, self._callee(call)
        assert callee is not None
        targets: list[Assignee] = []
        places: Sequence[object] = ()
        if isinstance(statement, n.VarDecl | n.Assign):
            targets = self.targets(statement)
            is_new = isinstance(statement, n.VarDecl)
            places = statement.patterns if is_new else list(map(context.resolution.target, statement.targets))  # type: ignore[union-attr]
        modifies = bool(clauses(callee, "modifies"))
        prepare, fixes = self._fixes(sequel, places, modifies)
        arguments, run = self._arguments(call, callee), _runner(machine, callee)

        def observe(frame: Frame) -> None:
            given, stores = arguments(frame), [target(frame) for target in targets]
            results: dict[object, Value] = {}
            changes: Heap = {}
            ahead = frame.copy() if prepare else frame
            machine.charge(len(ahead) >> 3 if prepare else 0)
            usable = fixes if prepare is None or prepare(ahead) else []
            for fix in usable:
                try:
                    value = fix.value(ahead)
                    if fix.variable in places:
                        results[fix.variable] = _array(context.sort(fix.variable), value) if fix.contents else value
                    elif fix.contents and len(value) == len(
                        (array := context.variable(fix.variable).code(frame)).cells
                    ):
                        changes[array] = list(value)
                except FAULTS as error:
                    machine.raise_if_bug(error)
            is_fixed = all(place in results for place in places) and len(places) == _result_count(callee)
            values = tuple([results[place] for place in places]) if is_fixed else None
            self._note(call, callee, given, values, changes)
            if values is None or modifies:
                values = run(given, must=modifies) or (None,) * len(stores)
            for store, value in zip(stores, values, strict=False):
                store(value)

        return observe

    def _fixes(
        self, sequel: list[n.Claim | n.VarDecl], outputs: Sequence[object], modifies: bool
    ) -> tuple[Code | None, list[_Fix]]:
        """The values are computed before the call, after the code for the declarations that they need."""
        context, found, declarations = self.context, [], []
        unknown = {slot for place in outputs if isinstance(place, n.Variable) for slot in context.variable(place).slots}
        unknown |= {HEAP} if modifies else set()
        for step in [step for step in sequel if isinstance(step, n.VarDecl)]:
            is_plain = all(self._is_expression(value) and not self._callee(value) for value in step.values)
            if is_plain and all(unknown.isdisjoint(context.slots(value)) for value in step.values):
                declarations.append(self.assignment(step))
            else:
                unknown.update([context.slot(v) for pattern in step.patterns for v in pattern_variables(pattern)])
        claims = [step for step in sequel if isinstance(step, n.Claim)]
        for subject, value in [pair for claim in claims for pair in _equations(claim.condition)]:
            contents = isinstance(subject, n.Slice) and subject.low is None and subject.high is None
            named = subject.target if contents and isinstance(subject, n.Slice) else subject
            variable = context.resolution.target(named)
            if isinstance(variable, n.Variable) and (
                isinstance(value, bool) or unknown.isdisjoint(context.slots(value))
            ):
                found.append(_Fix(variable, contents and context.sort(named).kind == "array", self._code(value)))
        declare = in_order(declarations)
        return declare and _optional(self.machine, lambda frame: declare(frame) or True), found

    def _note(
        self, call: n.Call, callee: Symbol, given: tuple[Value, ...], results: tuple[Value, ...] | None, changes: Heap
    ) -> None:
        if len(self.found) >= _MAX_CALLS:
            raise Exhausted("there are too many calls")
        copy = _snapshot(self.machine, [given, results, *changes.values()])
        final = {copy(reference): list(map(copy, cells)) for reference, cells in changes.items()}
        self.found.append(Observation(self.context.symbol, call, callee, copy(given), copy(results), final))


def _result_count(callee: Symbol) -> int:
    return 1 if callee.is_function else len(signature(callee).results)


def _runner(machine: Machine, callee: Symbol) -> Callable[..., tuple[Value, ...] | None]:
    body = members.function(machine, callee) if callee.is_function else method(machine, callee)

    def run(given: tuple[Value, ...], *, must: bool) -> tuple[Value, ...] | None:
        """What follows can do without the results of a call, but not without its changes."""
        try:
            with machine.limited(_STEPS_PER_CALL):
                return (body(given),) if callee.is_function else tuple(body(given))
        except Exhausted:
            pass
        except FAULTS as error:
            machine.raise_if_bug(error)
        if must:
            raise Undefined(f"`{callee.name}` could not be run")
        return None

    return run


def _array(sort: Sort, elements: Sequence[Value]) -> Reference:
    return sort.machine.allocate(sort, elements, (len(elements),))


def _optional(machine: Machine, code: Code | None) -> Code | None:
    def run(frame: Frame) -> Value:
        try:
            return code and code(frame)
        except FAULTS as error:
            machine.raise_if_bug(error)
            return None

    return code and run


def _is_check(statement: n.Stmt) -> bool:
    return isinstance(statement, n.Claim) and statement.keyword != "assume"


def _equations(condition: n.Expr) -> list[tuple[n.Expr, n.Expr | bool]]:
    """What a claim says is equal to what, both ways round."""
    match condition:
        case n.Logical(operator="&&"):
            return [pair for operand in condition.operands for pair in _equations(operand)]
        case n.Unary(operator="!"):
            return [(condition.operand, False)]
        case (
            n.Comparison(operators=("==",), operands=(left, right)) | n.Binary(operator="<==>", left=left, right=right)
        ):
            return _equated(left, right)
    return [(condition, True)]


def _equated(left: n.Expr, right: n.Expr) -> list[tuple[n.Expr, n.Expr | bool]]:
    rows = [side.items for side in (left, right) if isinstance(side, n.TupleDisplay) and not side.names]
    rows += [side.items for side in (left, right) if isinstance(side, n.Display) and side.kind == "seq"]
    if len(rows) == 2 and len(rows[0]) == len(rows[1]):
        return [pair for items in zip(*rows, strict=True) for pair in _equated(*items)]
    return [(left, right), (right, left)]


def _snapshot(machine: Machine, roots: list[Value]) -> Callable[[Value], Value]:
    """Copies values so that they keep their present contents, and can be used by another machine."""
    values = [tuple(root) for root in roots if root]
    originals = list(references(values, machine.heap))
    machine.charge(10 * len(originals) + 2 * bulk(values, machine.heap))
    copies = {NULL: NULL} | {old: machine.allocate(old.sort, (), old.lengths) for old in originals}

    def copy(value: Value, depth: int = 0) -> Value:
        if depth > LEVELS_BETWEEN_CHECKS:
            return with_room(lambda: copy(value), machine.on_fresh_stack)
        if isinstance(value, Reference):
            return copies[value]
        if isinstance(value, Function):
            return _lent(machine, value)
        if isinstance(value, tuple | frozenset):
            return value.__class__([part if part.__class__ is int else copy(part, depth + 1) for part in value])
        if isinstance(value, Map):
            return Map([(copy(key, depth + 1), copy(item, depth + 1)) for key, item in value.items()])
        return Data(value.tag, copy(value.fields, depth + 1)) if isinstance(value, Data) and originals else value

    for old in originals:
        copies[old].cells = copy(tuple(machine.heap.get(old) or old.cells))
    return copy


def _lent(machine: Machine, function: Function) -> Function:
    """The function's code belongs to this machine, which gives it a small budget of its own for each call."""

    def apply(arguments: tuple[Value, ...]) -> Value:
        machine.allow(_STEPS_PER_CALL >> 6)
        value = machine.attempt(function.apply, arguments, _STEPS_PER_CALL)
        if isinstance(value, Unknown):
            raise Undefined(value.reason)
        return value

    return Function(apply, function.text)
