"""What stands in for a declaration without a body: something that its own contract allows.

A function gets a value when it is first asked, and keeps it for that input. A method gets results and a new state.
"""

from collections.abc import Iterable

from dafny_binding.execute.compiler import containers, members
from dafny_binding.execute.compiler.containers import Region
from dafny_binding.execute.compiler.context import HEAP, Context, slot_of
from dafny_binding.execute.quantifiers import formulas
from dafny_binding.execute.representation import reached
from dafny_binding.execute.runtime.faults import Undefined
from dafny_binding.execute.runtime.machine import Frame, Guesses
from dafny_binding.execute.runtime.observers import is_observer
from dafny_binding.execute.runtime.sorts import EMPTY, Sort, sort_of
from dafny_binding.execute.runtime.values import NULL, Reference, Value, references
from dafny_binding.execute.search.lvalues import Places
from dafny_binding.execute.search.random_values import Generator
from dafny_binding.execute.search.repair import Repair
from dafny_binding.semantics.names.members import ancestry
from dafny_binding.semantics.names.resolution import field_type, resolution
from dafny_binding.semantics.names.signatures import clauses, implementation, instantiation, signature
from dafny_binding.semantics.pairing.spec import is_declared_axiom
from dafny_binding.semantics.symbols import Scope, Symbol, until_edit
from dafny_binding.semantics.types.model import Type
from dafny_binding.syntax import nodes as n

_TRIES = 3
_CHANCE_OF_TRUE = 0.75
"""A predicate without a body is mostly required, and seldom denied."""


class StandIns:
    """A `Guesser`. The functions in `withheld` get no value."""

    def __init__(self, generator: Generator) -> None:
        self.generator = generator
        self.machine = generator.machine
        self.withheld: set[Symbol] = set()
        self.asked: Guesses | None = None
        """If it is set, the guesses that are used are noted in it."""
        self._promises: dict[tuple[Symbol, Type | None], _Promise] = {}

    def value(self, symbol: Symbol, arguments: tuple[Value, ...]) -> Value:
        machine = self.machine
        if symbol in self.withheld:
            raise Undefined(f"`{symbol.name}` has no body")
        machine.guessed.add(symbol)
        promise = self._promise(symbol, _trait_instance(symbol, arguments))
        if promise.is_observer:
            holder = arguments[0]
            position = holder.sort.positions.get(symbol.name)
            held = None if position is None else (machine.heap.get(holder) or holder.cells)[position]
            if held is None:
                raise Undefined(f"`{symbol.name}` has no body")
            return held
        key = (symbol, arguments, promise.state(arguments))
        if key not in machine.guesses:
            machine.guesses[key] = promise.kept(arguments)[0]
        if self.asked is not None:
            self.asked[key] = machine.guesses[key]
        return machine.guesses[key]

    def results(self, symbol: Symbol, arguments: tuple[Value, ...]) -> tuple[Value, ...]:
        machine, old = self.machine, self.machine.old
        machine.charge(sum([4 + (len(cells) >> 2) for cells in machine.heap.values()]))
        machine.old = {reference: cells.copy() for reference, cells in machine.heap.items()}
        try:
            return self._promise(symbol).kept(arguments)
        finally:
            machine.old = old

    def _promise(self, symbol: Symbol, instance: Type | None = None) -> "_Promise":
        if (symbol, instance) not in self._promises:
            self._promises[symbol, instance] = _Promise(self.generator, symbol, instance)
        return self._promises[symbol, instance]


def _trait_instance(symbol: Symbol, arguments: tuple[Value, ...]) -> Type | None:
    """The symbol's trait with its type arguments, if the receiver tells them.

    Only the search makes an object of a trait, so its sort is exact. One of a class may come from generic code.
    """
    receiver = arguments[0] if arguments and symbol.owner and not symbol.is_static else None
    if not isinstance(receiver, Reference) or receiver is NULL:
        return None
    own: Type = receiver.sort.shape
    if own.symbol is None or own.symbol.kind != "trait":
        return None
    return next((ancestor for ancestor in ancestry(own) if ancestor.symbol is symbol.owner), None)


def axiomatised(guessed: Iterable[Symbol], judged: Symbol) -> set[Symbol]:
    """Those of which more is assumed than their own contracts say, so that a guess may be one that they cannot have."""
    open_ones = set(guessed)
    if not open_ones:
        return set()
    about = [subjects for axiom, subjects in _axioms(judged.world.scope) if axiom is not judged]
    return {symbol for symbol in open_ones if any(symbol in subjects for subjects in about)}


@until_edit
def _axioms(root: Scope) -> list[tuple[Symbol, set[Symbol]]]:
    """Each claim of the program that is not proved, with the other declarations that it speaks of."""
    found = []
    for symbol in [symbol for unit in root.world.units for symbol in unit.symbols.values()]:
        is_claim = symbol.is_routine and (symbol.kind == "lemma" or symbol.is_function)
        if not is_claim or (implementation(symbol) and not is_declared_axiom(symbol)):
            continue
        used = [use.symbol for _, c in clauses(symbol, "ensures") for use in resolution(symbol).part(c).uses]
        # A function's own postcondition is obeyed, but only where that function is asked.
        if symbol.kind == "lemma" or not _is_defined_by_others(symbol):
            found.append((symbol, set(reached(used)) - {symbol}))
    return found


def _is_defined_by_others(function: Symbol) -> bool:
    """As in `ensures Size() == |Contents()|`, which says nothing of `Contents`."""
    written = [" ".join(holder.text(c.expressions[0]).split()) for holder, c in clauses(function, "ensures")]
    names = [f"{function.name}(", f"this.{function.name}(", *[f"{r.name} ==" for r in signature(function).results]]
    return len(written) == 1 and written[0].startswith(tuple(names)) and " == " in written[0]


class _Promise:
    """The contract of one declaration without a body, and a solver for it."""

    def __init__(self, generator: Generator, symbol: Symbol, instance: Type | None) -> None:
        self.generator, self.machine, self.symbol = generator, generator.machine, symbol
        self.is_observer = is_observer(symbol)
        self.is_twostate = "twostate" in symbol.declaration.modifiers
        self.is_method = symbol.is_routine and not symbol.is_function
        context, declared = Context(self.machine, symbol), signature(symbol)
        known = context.type_arguments = instantiation(instance) if instance else {}
        self.slots = members.parameter_slots(context)
        self.results = [context.variable(result) for result in declared.results]
        if not self.is_method:
            written = declared.result if symbol.is_function else field_type(symbol)
            self.results = self.results or [context.fresh(sort_of(self.machine, written.substitute(known)))]
            context.result = self.results[0] if symbol.is_function else None
        ensures, frames = self._parts(context, "ensures"), self._parts(context, "modifies", "reads")
        self.frame_of = containers.region(context, frames)
        self.postcondition = formulas.all_of([formulas.outline(context.term(claim)) for claim in ensures])
        unknown = {slot_of(result) for result in self.results} | ({HEAP} if self.is_method else set())
        self.repair = Repair(Places(generator, frozenset(unknown), self._may_write))
        types = declared.result_types if self.is_method else [written]
        self.is_generic = any(_has_open_parameter(result, known) for result in types)
        self._region: Region = []
        self._newest = 0
        self._is_running = False

    def state(self, arguments: tuple[Value, ...]) -> Value:
        """All that a function may read of the heap."""
        found = set()
        for reference, field in self.frame_of(dict(zip(self.slots, arguments, strict=True))):
            cells = tuple(self.machine.heap.get(reference) or reference.cells)
            self.machine.charge(len(cells))
            found.add((reference, cells if field is None else cells[reference.sort.positions[field]]))
        if not self.is_twostate:
            return frozenset(found)
        # It may read anything in the old state, and an object that is unchanged there is as in its own cells.
        self.machine.charge(sum(map(len, self.machine.old.values())))
        earlier = [(r, tuple(cells)) for r, cells in self.machine.old.items() if tuple(cells) != r.cells]
        return frozenset(found), frozenset(earlier)

    def kept(self, arguments: tuple[Value, ...]) -> tuple[Value, ...]:
        """Results that meet the postcondition. Raises `Undefined` if none are found."""
        if self._is_running or (self.is_generic and not self.is_method):
            raise Undefined(f"`{self.symbol.name}` has no body")
        if self.is_generic:
            # Values do not carry their types, so what a caller has put for the type parameter is not known.
            self.machine.trusts_types = False
        frame: Frame = dict(zip(self.slots, arguments, strict=True))
        self._region, self._newest = self.frame_of(frame), self.machine.allocate(None, ())
        if self.symbol.kind == "constructor":
            self._region = [*self._region, (arguments[0], None)]
            self._fill(arguments[0])
        self._is_running = True
        try:
            for attempt in range(_TRIES):
                frame.update({slot_of(result): self._start(result.sort, attempt) for result in self.results})
                self.repair.solve(self.postcondition, frame)
                values = tuple([frame[slot_of(result)] for result in self.results])
                if self._is_possible(values) and self.repair.holds(self.postcondition, frame):
                    return values
        finally:
            self._is_running = False
        raise Undefined(f"`{self.symbol.name}` has no body, and nothing was found that meets its postcondition")

    def _parts(self, context: Context, *keywords: str) -> list[n.Expr]:
        written = [placed.clause for placed in clauses(self.symbol, *keywords)]
        for clause in written:
            self.machine.take_in(clause)
            context.part(clause)
        return [expression for clause in written for expression in clause.expressions]

    def _start(self, sort: Sort, attempt: int) -> Value:
        if sort.kind == "bool" and self.is_twostate:
            # It says which steps are allowed, and if it allowed none there would be no output to judge.
            return attempt == 0
        if sort.kind == "bool":
            return self.generator.random.random() < _CHANCE_OF_TRUE if attempt == 0 else attempt == 1
        is_blank = attempt == _TRIES - 1 and sort.kind in EMPTY
        return sort.default() if is_blank else self.generator.value(sort, 1)

    def _is_possible(self, values: tuple[Value, ...]) -> bool:
        """A function allocates nothing."""
        if not self.is_method and any(found > self._newest for found in references(values, self.machine.heap)):
            return False
        return all(result.sort.admits(value) for result, value in zip(self.results, values, strict=True))

    def _fill(self, created: Reference) -> None:
        cells = self.machine.writable(created)
        for position, (_, sort) in enumerate(created.sort.fields):
            cells[position] = self.generator.value(sort, 2)

    def _may_write(self, reference: Reference, field: str | None) -> bool:
        return reference > self._newest or (reference, None) in self._region or (reference, field) in self._region


def _has_open_parameter(written: Type, known: dict[str, Type]) -> bool:
    if written.is_parameter:
        return written.name not in known
    return any(_has_open_parameter(argument, known) for argument in written.arguments)
