"""One routine's contract and body, compiled."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import islice, product
from typing import NamedTuple

from attrs import evolve, field, frozen

from dafny_binding.execute.compiler import containers, members, statements
from dafny_binding.execute.compiler.assignments import new_object
from dafny_binding.execute.compiler.containers import Region
from dafny_binding.execute.compiler.context import Context, Operand, is_static, slot_of
from dafny_binding.execute.compiler.dispatch import new_machine
from dafny_binding.execute.representation import reached, representation_fields
from dafny_binding.execute.runtime.literals import literal
from dafny_binding.execute.runtime.machine import MAX_SOURCE, TOO_DEEP, Code, Frame, Guesser, Guesses, Unknown
from dafny_binding.execute.runtime.sorts import Sort, sort_of
from dafny_binding.execute.runtime.values import NULL, Heap, Reference, Value, references
from dafny_binding.execute.runtime.well_typed import well_shaped
from dafny_binding.phrases import excerpt
from dafny_binding.semantics.components import automatic_invariant
from dafny_binding.semantics.names.resolution import Resolution
from dafny_binding.semantics.names.signatures import PlacedClause, clauses, signature
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.model import UNKNOWN, Type
from dafny_binding.syntax import nodes as n

Truth = bool | Unknown
"""Compare it with `is True` and `is False`."""

STEPS = 3_000_000
"""What one question may cost, unless the caller says otherwise."""

_MAX_ALIASINGS = 16
_MAX_FORMALS = 200


class Formal(NamedTuple):
    """A parameter, the receiver or a result."""

    name: str
    term: Operand
    is_ghost: bool = False

    @property
    def sort(self) -> Sort:
        return self.term.sort


@frozen(eq=False)
class Input:
    """The state before a call: a value for each of `CompiledContract.inputs`, and the references that they reach."""

    values: tuple[Value, ...]
    reachable: frozenset[Reference] = frozenset()
    guesses: Guesses = field(factory=dict)
    """What functions without a body mean on this input. It grows as they are asked."""


@frozen(eq=False)
class Output:
    """The state after a call: a value for each of `CompiledContract.results`, and the contents of what has changed."""

    values: tuple[Value, ...]
    changes: Heap = field(factory=dict)


class Refusal(NamedTuple):
    """What says no: a clause, or else the type of the named input or result."""

    clause: PlacedClause | None
    formal: Formal | None = None


class _Condition(NamedTuple):
    placed: PlacedClause
    term: Operand


class CompiledContract:
    """A routine's precondition and postcondition as predicates, and its body as a function.

    What cannot be computed within `steps` is `Unknown`, whatever the program does. Only a bug of ours raises.
    All questions draw on one budget, which `machine.allow` sets and which starts out as good as unlimited in steps.
    """

    def __init__(self, symbol: Symbol) -> None:
        self.symbol = symbol
        self.machine = machine = new_machine(symbol)
        machine.allow(1 << 60)
        self.context = context = Context(machine, symbol, guarded=True)
        declared, this = signature(symbol), [Formal("this", context.this)]
        self.inputs = [_formal(context, parameter) for parameter in declared.parameters]
        self.results = [_formal(context, result) for result in declared.results]
        if symbol.kind == "constructor":
            self.results = this
        elif not is_static(symbol):
            self.inputs = this + self.inputs
        if symbol.is_function:
            self.results = self.results or [Formal("result", context.fresh(sort_of(machine, declared.result)))]
            context.result = self.results[0].term
        self._excess = _excess(symbol)
        self.requires, self.ensures = self._conditions("requires"), self._conditions("ensures")
        frames = [] if self._excess else [placed.clause for placed in clauses(symbol, "modifies")]
        for frame in frames:
            context.part(frame)
        self.modifies = bool(frames)
        self._region = containers.region(context, [written for frame in frames for written in frame.expressions])
        self._altered_constants = False
        self._input_slots = [slot_of(formal.term) for formal in self.inputs]
        self._result_slots = [slot_of(formal.term) for formal in self.results]
        self._constrained = [(i, formal) for i, formal in enumerate(self.results) if not formal.sort.is_plain]

    @cached_property
    def obstacle(self) -> str | None:
        """Why the contract cannot be run at all."""
        if self.symbol.declaration.damage == "header":
            return "the contract did not parse"
        if self._excess:
            return self._excess
        if self.symbol.kind == "iterator":
            return "an iterator's contract is not run"
        if automatic_invariant(self.symbol):
            return "the clauses that `autocontracts` adds are not run"
        if any(formal.sort.kind == "arrow" for formal in self.results):
            return "a function as a result cannot be compared with others"
        unknown = [formal.name for formal in self.inputs + self.results if _has_unknown(formal.sort)]
        return f"the type of `{unknown[0]}` could not be resolved" if unknown else None

    @cached_property
    def hidden(self) -> frozenset[str]:
        """The qualified names of the fields that are free by design."""
        return representation_fields(self.symbol)

    @cached_property
    def spoken_of(self) -> frozenset[Symbol]:
        """The declarations that the postcondition depends on."""
        found = self.context.resolution
        used = [use.symbol for c in self.ensures for use in found.part(c.placed.clause).uses]
        return frozenset(reached(used, receiver=self.symbol.owner))

    def input(self, values: Sequence[Value]) -> Input:
        return Input(tuple(values), frozenset(references(values, {})))

    def allows(self, given: Input, steps: int = STEPS) -> Truth:
        return _truth(self.excluding(given, steps))

    def accepts(self, given: Input, output: Output, steps: int = STEPS) -> Truth:
        return _truth(self.rejecting(given, output, steps))

    def excluding(self, given: Input, steps: int = STEPS) -> Refusal | Unknown | None:
        """What keeps the input from meeting the precondition, if anything does."""
        typed = [
            (formal, value) for formal, value in zip(self.inputs, given.values, strict=True) if not formal.sort.is_plain
        ]
        frame = self.enter(given)
        if any(reference.sort.kind == "object" for reference in given.reachable):
            for formal, value in typed:
                fits = self.machine.attempt(_cells_fit, {r: list(r.cells) for r in references([value], {})}, steps)
                if fits is not True:
                    return fits if isinstance(fits, Unknown) else Refusal(None, formal)
        return self._refusal(typed, self.requires, frame, steps)

    def rejecting(self, given: Input, output: Output, steps: int = STEPS) -> Refusal | Unknown | None:
        """What keeps the output from meeting the postcondition, if anything does."""
        typed = [(formal, output.values[index]) for index, formal in self._constrained]
        frame = self.enter(given, output)
        fits = self.machine.attempt(_cells_fit, output.changes, steps) if output.changes else True
        if fits is not True:
            return fits if isinstance(fits, Unknown) else Refusal(None)
        return self._refusal(typed, self.ensures, frame, steps)

    def run(self, given: Input, steps: int = STEPS) -> Output | Unknown:
        """What the body gives."""
        self.enter(given)
        values = self.machine.attempt(self._call, given.values, steps)
        if isinstance(values, Unknown):
            return values
        output = Output(values, self.machine.settle(given.reachable))
        return output if self.is_well_shaped(given, output) else Unknown("the body is not well typed")

    @contextmanager
    def guessing(self, guesser: Guesser | None) -> Iterator[None]:
        """For a while, this stands in for what has no body. With None, nothing does."""
        machine, earlier = self.machine, self.machine.guesser
        machine.guesser = guesser
        if machine.guessed:
            machine.forget()
        try:
            yield
        finally:
            machine.guesser = earlier
            if machine.guessed:
                machine.forget()

    def is_well_shaped(self, given: Input, output: Output | None = None) -> bool:
        """Ask it of values that the program computed, before they are used as an input or an output."""
        formals, values = (self.results, output.values) if output else (self.inputs, given.values)
        changes = output.changes if output else {}
        parts = [(formal.sort, value) for formal, value in zip(formals, values, strict=False)]
        return len(formals) == len(values) and well_shaped(
            parts + [(changed.sort, changed) for changed in changes], changes
        )

    def aliased(self, given: Input, output: Output) -> Iterator[Output]:
        """The same output by contents, but with a result that is an input's array, or another result's.

        A test states contents only, so it cannot tell these apart.
        """

        def contents(reference: Reference) -> object:
            return reference.lengths, tuple(output.changes.get(reference) or reference.cells)

        known = [*given.reachable, *references(output.values, {})]
        choices = [
            [value, *[r for r in known if r is not value and r.sort.rank and contents(r) == contents(value)]]
            if isinstance(value, Reference) and value is not NULL and value not in given.reachable
            else [value]
            for value in output.values
        ]
        return (Output(values, output.changes) for values in islice(product(*choices), 1, _MAX_ALIASINGS))

    def region(self, given: Input) -> Region | Unknown:
        """What the routine may modify."""
        found = self.machine.attempt(self._region, self.enter(given), STEPS) if self.modifies else []
        return found if isinstance(found, Unknown) else [part for part in found if part[0] is not NULL]

    def predicate(self, clause: n.Expr, found: Resolution) -> Callable[[Input, Output, int], Truth]:
        """Compiles another postcondition, which `found`, a `Resolution` of the same routine, has resolved.

        The predicate takes an input, an output and a number of steps. It is `Unknown` where the clause is not
        well-formed, as when it calls a function outside its precondition.
        """
        context = self.context.with_resolution(found)
        self.machine.parts[n.Clause(clause.start, clause.end, "ensures", (clause,))] = context
        code = context.code(clause)
        return lambda given, output, steps: self._holds(code, self.enter(given, output), steps)

    def enter(self, given: Input, output: Output | None = None) -> Frame:
        """Puts the machine in the state before the call, or after it, and gives the variables."""
        machine, frame = self.machine, dict(zip(self._input_slots, given.values, strict=True))
        machine.old, machine.preexisting = {}, given.reachable
        machine.heap = output.changes if output else {}
        machine.interpret(given.guesses)
        # Functions may read a new object's constants without saying so, and a mutant may differ in those.
        alters_constants = any(r.sort.kind == "object" and r not in given.reachable for r in machine.heap)
        if alters_constants or self._altered_constants:
            machine.forget()
        self._altered_constants = alters_constants
        if output:
            frame.update(zip(self._result_slots, output.values, strict=True))
        return frame

    def shown_input(self, given: Input) -> dict[str, str]:
        """Dafny literals, by name."""
        pairs = zip(self.inputs, given.values, strict=True)
        return {formal.name: literal(formal.sort, value, None, self.hidden) for formal, value in pairs}

    def shown_output(self, given: Input, output: Output) -> dict[str, str]:
        """The results and the inputs that may be modified."""
        pairs = list(zip(self.results, output.values, strict=True))
        pairs += [(self.inputs[index], given.values[index]) for index in self.modified_inputs(given)]
        return {formal.name: literal(formal.sort, value, output.changes, self.hidden) for formal, value in pairs}

    def differ(self, given: Input, first: Output, second: Output) -> bool:
        """By contents, leaving out representation."""
        if first.values == second.values and first.changes == second.changes:
            return False
        if not self.modifies and all(formal.sort.is_plain for formal in self.results):
            return True
        for formal, one, other in zip(self.results, first.values, second.values, strict=True):
            is_plain_array = formal.sort.rank and formal.sort.element.is_plain and NULL not in (one, other)
            if is_plain_array and not first.changes and not second.changes and one.cells != other.cells:
                return True
        shown = self.shown_output(given, first)
        self.machine.pay(2 * sum(map(len, shown.values())))
        return shown != self.shown_output(given, second)

    def modified_inputs(self, given: Input) -> list[int]:
        """The positions of the inputs through which something may be modified."""
        if not self.modifies:
            return []
        region = self.region(given)
        mutable = given.reachable if isinstance(region, Unknown) else {reference for reference, _ in region}
        return [i for i, value in enumerate(given.values) if not mutable.isdisjoint(references([value], {}))]

    def _conditions(self, keyword: str) -> list[_Condition]:
        if self._excess:
            return []
        found = []
        for placed in clauses(self.symbol, keyword):
            self.context.part(placed.clause)
            found.append(_Condition(placed, self.context.term(placed.clause.expressions[0])))
        return found

    def _refusal(
        self, typed: list[tuple[Formal, Value]], conditions: list[_Condition], frame: Frame, steps: int
    ) -> Refusal | Unknown | None:
        doubt = None
        for formal, value in typed:
            fits = self.machine.attempt(formal.sort.admits, value, steps)
            if fits is False:
                return Refusal(None, formal)
            doubt = fits if isinstance(fits, Unknown) else doubt
        for placed, term in conditions:
            try:
                holds = self._holds(term.code, frame, steps)
            except RecursionError:
                # The clause nests too deeply to be compiled within the host's recursion limit.
                holds = Unknown(TOO_DEEP, costly=True)
            self.machine.pay(placed.clause.end - placed.clause.start >> 3)
            if holds is False:
                return Refusal(placed)
            if isinstance(holds, Unknown) and doubt is None:
                # What is left is worth a look only if it is quick.
                doubt = Unknown(holds.reason, holds.costly, excerpt(placed.owner.text(placed.clause)))
                steps = steps >> 3 if holds.costly else steps
        return doubt

    def _holds(self, code: Code, frame: Frame, steps: int) -> Truth:
        value = self.machine.attempt(code, frame, steps)
        return value if isinstance(value, bool | Unknown) else Unknown("a clause is not a condition")

    def _call(self, arguments: tuple[Value, ...]) -> tuple[Value, ...]:
        if self.symbol.is_function:
            return (members.function(self.machine, self.symbol)(arguments),)
        run = statements.method(self.machine, self.symbol)
        if self.symbol.kind != "constructor":
            return tuple(run(arguments))
        created = new_object(self.context.this.sort)
        run((created, *arguments))
        return (created,)


def _formal(context: Context, variable: n.Variable) -> Formal:
    sort, written = context.sort(variable), variable.type
    if isinstance(written, n.TypeName) and not written.arguments and UNKNOWN in sort.type.arguments:
        # For a bare `array` or `seq`, Dafny adds type parameters to the routine.
        added = tuple([Type(f"'_T{position}") for position in range(len(sort.type.arguments))])
        context.declare(variable, sort_of(context.machine, evolve(sort.type, arguments=added)))
    return Formal(variable.name, context.variable(variable), "ghost" in variable.modifiers)


def _excess(symbol: Symbol) -> str | None:
    """Why the contract is too large to be compiled."""
    declared, written = signature(symbol), clauses(symbol, "requires", "ensures", "modifies")
    if len(declared.parameters) + len(declared.results) > _MAX_FORMALS:
        return f"there are more than {_MAX_FORMALS} parameters and results"
    if sum([placed.clause.end - placed.clause.start for placed in written]) > MAX_SOURCE:
        return f"the contract is longer than {MAX_SOURCE:,} characters"
    return None


def _truth(refusal: Refusal | Unknown | None) -> Truth:
    return refusal if isinstance(refusal, Unknown) else refusal is None


def _cells_fit(changes: Heap) -> bool:
    for reference, cells in changes.items():
        sort = reference.sort
        if sort.kind != "array":
            typed = [(part, cell) for (_, part), cell in zip(sort.fields, cells, strict=True)]
        else:
            typed = [] if sort.element.is_plain else [(sort.element, cell) for cell in sort.distinct(cells)]
        if not all(cell is None or part.admits(cell) for part, cell in typed):
            return False
    return True


def _has_unknown(sort: Sort) -> bool:
    return sort.kind == "unknown" or any(item.kind == "unknown" for item in sort.items)
