"""Whether anything can meet a contract: on any input, or on one of a few small ones."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice, product
from typing import NamedTuple, TypeAlias

from dafny_binding.semantics.components import automatic_invariant
from dafny_binding.semantics.names.members import representation
from dafny_binding.semantics.names.resolution import field_type, resolution
from dafny_binding.semantics.names.signatures import PlacedClause, clauses, constructors, instantiation, signature
from dafny_binding.semantics.reasoner.contract import FUEL
from dafny_binding.semantics.reasoner.frames import Unfolding
from dafny_binding.semantics.reasoner.inquiry import Inquiry
from dafny_binding.semantics.reasoner.terms import FALSE, TRUE, OutOfBudgetError, Term
from dafny_binding.semantics.reasoner.theories import COLLECTIONS
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.model import Type
from dafny_binding.syntax import literal_value, walk
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.operators import conjuncts

# The faults that small inputs show are at the edges: nothing, one, minus one, and the contract's own numbers.
_SMALL = (0, 1, -1, 2)
_MAX_NUMBERS = 10
_MAX_CASES = 4
_MAX_NESTING = 2
_MAX_INPUTS = 27
_MAX_INSTANCES = 16
_FUEL_FOR_INPUTS = 2 * FUEL
_UNFOLDING_FOR_A_CLAUSE = 200
_EMPTY = {"seq": "[]", "set": "{}", "iset": "iset{}", "multiset": "multiset{}", "map": "map[]", "imap": "imap[]"}


class Unmet(NamedTuple):
    """Postconditions that nothing meets, given these `premises`. With an `input`, it is shown for that input alone.

    The input gives some parameters a value, in Dafny's notation. The others may have any that the preconditions allow.
    """

    clauses: tuple[PlacedClause, ...]
    premises: tuple[PlacedClause, ...] = ()
    input: tuple[tuple[str, str], ...] = ()


_Input: TypeAlias = n.Variable | Symbol
"""A parameter, or a field of `this` on entry."""


class _Sample(NamedTuple):
    """A value for an input. An array has no literal and a field is in the heap, so a `fact` says what they are."""

    text: str
    value: Term
    fact: Term = TRUE


class Promises(Inquiry):
    """The questions about postconditions that no body proves."""

    def __enter__(self) -> Promises:
        super().__enter__()
        return self

    def unmet(self, ensures: Sequence[PlacedClause]) -> Unmet | None:
        """For resolved postconditions, under preconditions that are not known to conflict."""
        self._translator.is_thrifty = False
        self.refuel()
        try:
            self._start()
            promised = {placed: self._claim(placed.clause.expressions[0], None) for placed in ensures}
            promised = {placed: self._with_small_instances(formula) for placed, formula in promised.items()}
            if self._search.refutes([*promised.values(), *self._translator.lemmas], self._given):
                needed = self._fewest({**(self._premises or {}), **promised}, [])
                blamed = tuple([placed for placed in needed if placed in promised])
                return Unmet(blamed, tuple([p for p in needed if p not in promised])) if blamed else None
        except OutOfBudgetError:
            pass
        return self.unmet_on_small_input(ensures)

    def unmet_on_small_input(self, ensures: Sequence[PlacedClause], *, wholly: bool = False) -> Unmet | None:
        """With `wholly`, every precondition must be proved of the input, also those about something else."""
        found, requires = resolution(self._symbol), clauses(self._symbol, "requires")
        if any(found.part(clause).unresolved for _, clause in requires):
            return None
        self._translator.is_thrifty = False
        self.refuel(_FUEL_FOR_INPUTS)
        try:
            contract = [*requires, *ensures]
            for given in chain(self._inputs(contract, with_fields=False), self._inputs(contract, with_fields=True)):
                if blamed := self._unmet_on(given, requires, ensures, wholly):
                    return Unmet(blamed, (), tuple([(parameter.name, given[parameter].text) for parameter in given]))
        except OutOfBudgetError:
            pass
        return None

    def _unmet_on(
        self,
        given: Mapping[_Input, _Sample],
        requires: Sequence[PlacedClause],
        ensures: Sequence[PlacedClause],
        wholly: bool,
    ) -> tuple[PlacedClause, ...]:
        translator = self._translator
        self._know_frame()
        before, after = self._frame("before", None), self._frame("after", None)
        for frame in (before, after):
            frame.values.update({key: sample.value for key, sample in given.items() if isinstance(key, n.Variable)})
        # Any precondition may speak of a field, as `Valid()` does.
        wholly = wholly or any(isinstance(key, Symbol) for key in given)
        known = [sample.fact for sample in given.values()]
        owed: list[Term] = []
        for _, clause in requires:
            for claim in conjuncts(clause.expressions[0]):
                is_owed = wholly or any(before.found.target(node) in given for node in walk(claim))
                (owed if is_owed else known).append(self._translated(claim, before, _UNFOLDING_FOR_A_CLAUSE))
        if FALSE in owed or not self._refutes([*known, translator.negated(translator.all_of(owed))]):
            return ()
        promised = {p: self._translated(p.clause.expressions[0], after, _UNFOLDING_FOR_A_CLAUSE) for p in ensures}
        if not self._refutes([*known, *promised.values()]) or self._refutes(known):
            return ()
        return self._fewest(promised, known)

    def _with_small_instances(self, formula: Term) -> Term:
        """The formula, and what its outermost `forall`s say of small numbers."""
        translator, found = self._translator, [formula]
        for part in formula.args if formula.op == "and" else (formula,):
            if part.op == "forall" and part.meaning.instance and all(v.kind == "int" for v in part.meaning.variables):
                numbers = [translator.constant(number) for number in _SMALL]
                for values in islice(product(numbers, repeat=len(part.meaning.variables)), _MAX_INSTANCES):
                    if translator.fuel > translator.reserve:
                        found.append(part.meaning.instance(values))
        return translator.all_of(found)

    def _inputs(self, contract: Sequence[PlacedClause], *, with_fields: bool) -> Iterator[dict[_Input, _Sample]]:
        """Values for the parameters and fields that the contract mentions, the simplest first."""
        frame, declared = self._frame("before", None), signature(self._symbol)
        nodes = [node for _, clause in contract for node in walk(clause)]
        fields = self._fields(nodes, frame) if with_fields else {}
        if with_fields and not fields:
            return
        mentioned = {frame.found.target(node) for node in nodes if isinstance(node, n.Name)}
        written = [literal_value(node) for node in nodes if isinstance(node, n.Literal) and node.kind == "int"]
        near = [number + step for number in written if isinstance(number, int) for step in (0, 1, -1)]
        numbers = list(dict.fromkeys([*_SMALL, *near]))[:_MAX_NUMBERS]
        choices: dict[_Input, list[_Sample]] = {}
        for parameter, found in zip(declared.parameters, declared.parameter_types, strict=True):
            if parameter in mentioned and (samples := self._samples(parameter, found, numbers, frame)):
                choices[parameter] = samples
        for field, name in fields.items():
            if samples := self._typed(field_type(field), _SMALL[:2], _MAX_NESTING):
                held = self._translator.translate(name, frame)
                choices[field] = [
                    sample._replace(fact=self._translator.equal(held, sample.value)) for sample in samples
                ]
        for positions in islice(_by_total([len(samples) for samples in choices.values()]), _MAX_INPUTS):
            yield {parameter: choices[parameter][at] for parameter, at in zip(choices, positions, strict=True)}

    def _fields(self, nodes: Sequence[n.Node], frame: Unfolding) -> dict[Symbol, n.Name]:
        """The variables of `this` whose earlier values a method's contract reads, each with a name for it."""
        if self._symbol.kind != "method" or automatic_invariant(self._symbol):
            return {}
        olds = [node for node in nodes if isinstance(node, n.Builtin) and node.name == "old"]
        names = [(frame.found.target(x), x) for old in olds for x in walk(old) if isinstance(x, n.Name)]
        return {field: name for field, name in names if isinstance(field, Symbol) and field.kind == "var"}

    def _samples(self, parameter: n.Variable, declared: Type, numbers: list[int], frame: Unfolding) -> list[_Sample]:
        translator, shape = self._translator, representation(declared)
        if shape.rank == 1 and declared.symbol is None and not declared.nullable:
            array = translator.parameter(parameter, frame)
            return [_Sample("[]", array, translator.same(translator.length(array, "Length"), translator.zero))]
        return self._typed(
            declared, [*dict.fromkeys([*numbers[: len(_SMALL)], *_edges(declared), *numbers])], _MAX_NESTING
        )

    def _typed(self, declared: Type, numbers: Sequence[int], depth: int) -> list[_Sample]:
        """Only those that are proved to have the declared type."""
        translator, typed = self._translator, []
        for sample in self._values(representation(declared), numbers, depth):
            if self._refutes([translator.negated(translator.constraint(declared, sample.value))]):
                typed.append(sample)
        return typed

    def _constructed(self, shape: Type, case: Symbol, depth: int) -> list[_Sample]:
        """The case with the simplest value in each of its fields, if each has one."""
        parts = []
        for declared in signature(case).parameter_types:
            samples = self._typed(declared.substitute(instantiation(shape)), _SMALL[:2], depth - 1) if depth else []
            if not samples:
                return []
            parts.append(samples[0])
        text = f"{case.name}({', '.join(part.text for part in parts)})" if parts else case.name
        return [_Sample(text, self._translator.constructed(case, [part.value for part in parts]))]

    def _values(self, shape: Type, numbers: Sequence[int], depth: int) -> list[_Sample]:
        translator = self._translator
        if shape.symbol is not None:
            cases = constructors(shape.symbol)[:_MAX_CASES]
            return [sample for case in cases for sample in self._constructed(shape, case, depth)]
        if shape.name == "bool":
            return [_Sample("false", FALSE), _Sample("true", TRUE)]
        if shape.name == "int" or shape.width is not None:
            return [_Sample(str(number), translator.constant(number)) for number in numbers]
        if shape.name == "real":
            return [_Sample(f"{number}.0", translator.constant(number)) for number in numbers]
        if shape.name not in COLLECTIONS:
            return []
        found = [_Sample(_EMPTY[shape.name], translator.display(shape.name, ()))]
        element = shape.argument(0)
        if shape.name in ("seq", "set") and element.symbol is None and element.name in ("int", "nat"):
            for number in (0, -1) if element.name == "int" else (0,):
                text = f"[{number}]" if shape.name == "seq" else f"{{{number}}}"
                found.append(_Sample(text, translator.display(shape.name, (translator.constant(number),))))
        return found


def _edges(declared: Type) -> list[int]:
    """The numbers at and next to those that a subset type or a newtype is defined by, of which some are its ends."""
    constraint = getattr(declared.symbol.declaration, "constraint", None) if declared.symbol else None
    if constraint is None:
        return [(1 << declared.width) - 1] if declared.width else []
    written = [literal_value(node) for node in walk(constraint) if isinstance(node, n.Literal) and node.kind == "int"]
    return [edge for number in written if isinstance(number, int) for edge in (number, number - 1, -number)]


def _by_total(sizes: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """Each choice of a position in lists of these sizes, by the sum of the positions."""
    level = [(0,) * len(sizes)]
    while level:
        yield from level
        following = []
        for positions in level:
            for index, size in enumerate(sizes):
                if positions[index] + 1 < size:
                    following.append((*positions[:index], positions[index] + 1, *positions[index + 1 :]))
        level = list(dict.fromkeys(following))
