"""Outputs for an input: one that the contract accepts, and others to set against it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, permutations, product

from dafny_binding.execute.compiler.containers import Region
from dafny_binding.execute.compiler.context import HEAP, slot_of
from dafny_binding.execute.contract import CompiledContract, Input, Output
from dafny_binding.execute.quantifiers import formulas
from dafny_binding.execute.quantifiers.formulas import Formula
from dafny_binding.execute.runtime.machine import Unknown
from dafny_binding.execute.runtime.sorts import NUMERIC, Sort
from dafny_binding.execute.runtime.values import NULL, Data, Heap, Reference, Value, references
from dafny_binding.execute.search.budget import BUDGET
from dafny_binding.execute.search.lvalues import Places
from dafny_binding.execute.search.mutants import mutant, neighbours, rearranged, substituted
from dafny_binding.execute.search.random_values import Generator
from dafny_binding.execute.search.repair import Repair
from dafny_binding.phrases import excerpt

_MAX_HINTS = 40
_MAX_PERMUTED = 3

_Site = tuple[Reference, int | None]
"""An array, or one field of an object."""


class Outputs:
    """A source of outputs. `steps` is what one run of the body or of the contract may cost."""

    def __init__(self, contract: CompiledContract, generator: Generator, steps: int) -> None:
        self.contract = contract
        self.generator = generator
        self.steps = steps
        self._slots = [slot_of(formal.term) for formal in contract.results]
        self._repairs: dict[int | None, Repair] = {}
        self._postcondition: Formula | None = None
        self.suspects: list[Input] = []
        """The inputs on which the contract rejected what the body gave."""
        self._region: Region = []
        self._ran_out = False

    def accepted(self, given: Input) -> Output | Unknown:
        """The body's output if the contract accepts it, and otherwise one that is found by search."""
        contract = self.contract
        output = contract.run(given, self.steps)
        if isinstance(output, Output):
            verdict = contract.accepts(given, output, self.steps)
            if verdict is not False:
                return verdict if isinstance(verdict, Unknown) else output
            self.suspects.append(given)
        doubt = output if isinstance(output, Unknown) and output.costly else None
        spent, self._ran_out = contract.machine.spent, False
        unmet: Counter[str] = Counter()
        for candidate in self._candidates(given):
            refusal = contract.rejecting(given, candidate, self.steps)
            if refusal is None:
                return candidate
            if isinstance(refusal, Unknown):
                doubt = refusal if doubt is None else doubt
            elif refusal.clause:
                unmet[excerpt(refusal.clause.owner.text(refusal.clause.clause))] += 1
            if contract.machine.spent - spent > 2 * self.steps:
                doubt = Unknown("the budget is spent", costly=True) if doubt is None else doubt
                break
        clause = unmet.most_common(1)[0][0] if unmet else None
        missed = Unknown("no output was found that meets the postcondition", self._ran_out, clause)
        return missed if doubt is None else doubt

    def mutants(self, given: Input, right: Output, count: int) -> list[Output]:
        """About `count` outputs that differ a little from this one. They have its types, subset types included."""
        writable = self._sites(given, right)
        sites = self._visible(given, right, writable)

        def both(_: None) -> list[Output]:
            return self._mutants(given, right, sites, count) + self._substitutes(given, right, sites, writable)

        found = self.contract.machine.attempt(both, None, 4 * self.steps)
        return [] if isinstance(found, Unknown) else found

    def every_small(self, given: Input, right: Output) -> Iterator[Output]:
        """For a tiny input: the results with every small number, and every order of each sequence."""
        numbers = sorted({-1, *range(BUDGET.small_numbers), *map(int, self._hints(given))}, key=abs)
        options = [_small_values(f.sort, v, numbers) for f, v in zip(self.contract.results, right.values, strict=True)]
        for values in islice(product(*options), 1, BUDGET.small_outputs):
            yield Output(values, right.changes)
        for reference, position in self._visible(given, right, self._sites(given, right)):
            if position is None:
                for cells in _orders(right.changes.get(reference) or reference.cells):
                    yield Output(right.values, {**right.changes, reference: list(cells)})

    def rivals(self, given: Input, right: Output) -> Iterator[Output]:
        """Outputs that are built to meet the contract, from a wrong start, where one change alone would not do."""
        if (alternative := self._solved(given, None, None)) is not None:
            yield alternative
        for other in self.mutants(given, right, 2 * len(self._slots))[: 2 * len(self._slots)]:
            changed = [i for i, value in enumerate(other.values) if value is not right.values[i]]
            kept = changed[0] if changed and len(self._slots) > 1 else None
            if (alternative := self._solved(given, other, kept)) is not None:
                yield alternative

    def flipped(self, given: Input, right: Output) -> Iterator[Output]:
        """Outputs in which a flag is the opposite and the rest is built to suit it, as when a success fails."""
        for index, formal in enumerate(self.contract.results):
            if formal.sort.kind == "bool" and (self.contract.modifies or len(self._slots) > 1):
                values = (*right.values[:index], not right.values[index], *right.values[index + 1 :])
                if (solved := self._solved(given, Output(values, right.changes), index)) is not None:
                    yield solved

    def mended(self, given: Input, start: Output, goal: Formula) -> list[Output]:
        """Outputs like this one that are built to meet the goal as well as the contract."""
        tries = [self._solved(given, start, None, goal=goal) for _ in range(BUDGET.output_searches)]
        return [output for output in tries if output is not None]

    def _candidates(self, given: Input) -> Iterator[Output]:
        for attempt in range(BUDGET.output_searches):
            if (solved := self._solved(given, None, None, blank=attempt == 0)) is not None:
                yield solved
            elif self._ran_out:
                # Another start would run out of steps as well.
                break
        yield from self._index_pairs()
        if len(self._slots) != 1:
            return
        sort = self.contract.results[0].sort
        numbers = dict.fromkeys([0, -1, *map(int, self._hints(given)), *range(BUDGET.scanned_numbers)])
        if sort.kind in NUMERIC:
            yield from (Output((number,)) for number in numbers)
        for case in sort.cases[: BUDGET.output_searches]:
            if len(case.sorts) <= 1 and all(part.kind in NUMERIC for part in case.sorts):
                yield from (Output((Data(case.tag, parts),)) for parts in product(numbers, repeat=len(case.sorts)))

    def _index_pairs(self) -> Iterator[Output]:
        """Every pair of small indices, as two results or in a tuple, which a case of a datatype may hold."""
        sorts = [formal.sort for formal in self.contract.results]
        pairs = product(range(BUDGET.scanned_indices), repeat=2)
        if _are_two_integers(sorts):
            yield from map(Output, pairs)
        elif len(sorts) == 1 and sorts[0].kind == "tuple" and _are_two_integers(sorts[0].items):
            yield from (Output((pair,)) for pair in pairs)
        for case in sorts[0].cases[: BUDGET.output_searches] if len(sorts) == 1 else ():
            if len(case.sorts) == 1 and case.sorts[0].kind == "tuple" and _are_two_integers(case.sorts[0].items):
                yield from (Output((Data(case.tag, (pair,)),)) for pair in pairs)

    def _solved(
        self, given: Input, start: Output | None, kept: int | None, *, blank: bool = False, goal: Formula | None = None
    ) -> Output | None:
        contract, machine = self.contract, self.contract.machine
        region = contract.region(given)
        if isinstance(region, Unknown):
            return None
        self._region = region
        if kept not in self._repairs:
            unknown = frozenset([HEAP, *[slot for index, slot in enumerate(self._slots) if index != kept]])
            self._repairs[kept] = Repair(Places(self.generator, unknown, self._may_write))

        def solve(repair: Repair) -> Output:
            if self._postcondition is None:
                self._postcondition = formulas.all_of([formulas.outline(c.term) for c in contract.ensures])
            frame = contract.enter(given)
            if start is None:
                values = [self._start(formal.sort, blank) for formal in contract.results]
            else:
                values, machine.heap = list(start.values), _copied(start.changes)
            frame.update(zip(self._slots, values, strict=True))
            repair.solve(formulas.all_of([self._postcondition, goal]) if goal else self._postcondition, frame)
            # Fresh references may be shared with `start`, whose contents must stay as they are.
            shared = given.reachable.union(references(start.values, {})) if start else given.reachable
            return Output(tuple([frame[slot] for slot in self._slots]), machine.settle(shared))

        solved = machine.attempt(solve, self._repairs[kept], self.steps)
        self._ran_out |= isinstance(solved, Unknown) and solved.costly
        return solved if isinstance(solved, Output) and contract.is_well_shaped(given, solved) else None

    def _start(self, sort: Sort, blank: bool) -> Value:
        return sort.default() if blank and sort.kind not in ("object", "arrow") else self.generator.value(sort)

    def _may_write(self, reference: Reference, field: str | None) -> bool:
        allowed = (reference, None) in self._region or (reference, field) in self._region
        return allowed or reference not in self.contract.machine.preexisting

    def _sites(self, given: Input, right: Output) -> list[_Site]:
        """What may be changed in place: the frame, and the objects that the routine made."""
        region = self.contract.region(given)
        named: Region = [] if isinstance(region, Unknown) else region
        roots = [*right.values, *[reference for reference, _ in named]]
        made = [r for r in references(roots, right.changes) if r not in given.reachable and r.sort.kind == "object"]
        sites: list[_Site] = []
        for reference, field in [*named, *[(reference, None) for reference in made]]:
            if reference.sort.kind == "array":
                sites += [(reference, None)] if reference.cells else []
            for position, (symbol, _) in enumerate(reference.sort.fields):
                is_fixed = symbol.kind == "const" and reference in given.reachable
                is_fixed |= symbol.is_function and symbol not in self.contract.spoken_of
                if field in (None, symbol.name) and not is_fixed:
                    sites.append((reference, position))
        return sites

    def _visible(self, given: Input, right: Output, sites: list[_Site]) -> list[_Site]:
        """Those that can be reached without going through a representation."""
        if not sites:
            return []
        roots, heap, hidden = [*given.values, *right.values], right.changes, self.contract.hidden
        masked = dict(heap)
        for reference in references(roots, heap) if hidden else ():
            if reference.sort.kind == "object":
                cells = zip(reference.sort.fields, heap.get(reference) or reference.cells, strict=True)
                masked[reference] = [0 if field.qualified_name in hidden else cell for (field, _), cell in cells]
        reached = set(references(roots, masked))
        return [
            (reference, at)
            for reference, at in sites
            if reference in reached and (at is None or reference.sort.fields[at][0].qualified_name not in hidden)
        ]

    def _substitutes(self, given: Input, right: Output, visible: list[_Site], sites: list[_Site]) -> list[Output]:
        """One element is replaced wherever it is held, so that an object and its representation still agree."""
        if not self.contract.hidden:
            return []
        cells = {reference: right.changes.get(reference) or list(reference.cells) for reference, _ in sites}
        fields = [(reference.sort.fields[at][1], cells[reference][at]) for reference, at in visible if at is not None]
        held = [part for sort, value in fields if value is not None for part in sort.parts(value) or [(sort, value)]]
        held = [(sort, value) for sort, value in held if sort.kind in (*NUMERIC, "abstract")]
        found = []
        for target, old in self.generator.random.sample(held, min(len(held), BUDGET.substitutions)):
            new, changes = mutant(self.generator, target, old, ()), _copied(cells)
            for reference, at in sites:
                row = changes[reference]
                for position in range(len(row)) if at is None else (at,):
                    sort = reference.sort.element if at is None else reference.sort.fields[at][1]
                    row[position] = substituted(sort, row[position], target, old, new)
            if new != old:
                found.append(Output(right.values, right.changes | changes))
        return found

    def _mutants(self, given: Input, right: Output, sites: list[_Site], count: int) -> list[Output]:
        formals, generator, hints = self.contract.results, self.generator, self._hints(given)
        self.contract.enter(given)
        found: list[Output] = []
        seen: set[object] = {(index, _contents(value)) for index, value in enumerate(right.values)}

        def is_new(key: object, sort: Sort, value: Value) -> bool:
            generator.machine.reserve(len(value) if isinstance(value, tuple) else 0)
            if (key, _contents(value)) in seen:
                return False
            seen.add((key, _contents(value)))
            return sort.admits(value)

        def add(index: int, value: Value) -> None:
            if is_new(index, formals[index].sort, value):
                found.append(Output((*right.values[:index], value, *right.values[index + 1 :]), right.changes))

        for index, formal in enumerate(formals):
            for value in neighbours(formal.sort, right.values[index]):
                add(index, value)
        if any(tuple(cells) != reference.cells for reference, cells in right.changes.items()):
            found.append(Output(right.values))
        is_settled = not sites and all(formal.sort.kind == "bool" for formal in formals)
        for _ in range(0 if is_settled or not (formals or sites) else 2 * count):
            if len(found) >= count:
                break
            choice = generator.below(len(formals) + len(sites))
            if choice < len(formals):
                add(choice, mutant(generator, formals[choice].sort, right.values[choice], hints))
                continue
            reference, position = sites[choice - len(formals)]
            old = list(right.changes.get(reference) or reference.cells)
            if position is None:
                cells = rearranged(generator, reference.sort, old, hints)
                fits = all(reference.sort.element.admits(cell) for cell in cells)
            else:
                cells, sort = old.copy(), reference.sort.fields[position][1]
                cells[position] = mutant(generator, sort, old[position], hints)
                fits = sort.admits(cells[position])
            if fits and cells != old and (reference, *cells) not in seen:
                seen.add((reference, *cells))
                found.append(Output(right.values, {**right.changes, reference: cells}))
        found = found or self._other_objects(right, sites)
        generator.machine.settle(given.reachable)
        return found

    def _other_objects(self, right: Output, sites: list[_Site]) -> list[Output]:
        """Where an output only refers to objects that it may not change, as a getter's does, it may refer to others."""
        found = []
        for index, formal in enumerate(self.contract.results):
            if formal.sort.kind == "object" and self.contract.symbol.kind != "constructor":
                other = self.generator.value(formal.sort, 1)
                found.append(Output((*right.values[:index], other, *right.values[index + 1 :]), right.changes))
        for reference, position in sites:
            if position is not None and (sort := reference.sort.fields[position][1]).kind == "object":
                cells = list(right.changes.get(reference) or reference.cells)
                cells[position] = self.generator.value(sort, 1)
                found.append(Output(right.values, {**right.changes, reference: cells}))
        return found

    def _hints(self, given: Input) -> list[Value]:
        """The numbers in the input, its lengths and its indices."""
        pending = [(formal.sort, value) for formal, value in zip(self.contract.inputs, given.values, strict=True)]
        found: list[Value] = list(self.generator.constants.integers[:6])
        for sort, value in pending:
            if sort.kind in ("int", "real", "bv"):
                found.append(value)
            elif len(pending) < _MAX_HINTS and sort.kind != "char":
                parts = sort.parts(value)
                self.contract.machine.pay(len(parts))
                found += [len(parts), *range(min(len(parts), 8))]
                pending += parts[:_MAX_HINTS]
        return found


def _small_values(sort: Sort, value: Value, numbers: list[int]) -> list[Value]:
    """The value, and then others to try in its place."""
    others: Sequence[Value] = []
    if sort.kind == "bool":
        others = [not value]
    elif sort.kind == "int":
        others = numbers
    elif sort.kind == "seq":
        others = _orders(value)
    elif sort.rank == 1 and value is not NULL:
        others = [sort.machine.allocate(sort, cells, value.lengths) for cells in _orders(value.cells)]
    elif sort.kind == "tuple" and len(value) <= 2:
        others = list(product(*[_small_values(part, item, numbers) for part, item in sort.parts(value)]))
    elif sort.kind == "datatype" and len(value.fields) == 1 and sort.parts(value)[0][0].kind != "datatype":
        others = [Data(value.tag, (other,)) for other in _small_values(*sort.parts(value)[0], numbers)]
    return list(dict.fromkeys([value, *others]))


def _are_two_integers(sorts: Sequence[Sort]) -> bool:
    return [sort.kind for sort in sorts] == ["int", "int"]


def _orders(items: Sequence[Value]) -> list[tuple[Value, ...]]:
    """Every other order of a few items. Of more, the first ones have the exchanges of neighbours."""
    if len(items) <= _MAX_PERMUTED:
        return list(dict.fromkeys(permutations(items)))[1:]
    unequal = [at for at in range(min(len(items) - 1, _MAX_HINTS)) if items[at] != items[at + 1]]
    return [(*items[:at], items[at + 1], items[at], *items[at + 2 :]) for at in unequal[: _MAX_PERMUTED * 2]]


def _contents(value: Value) -> object:
    is_array = isinstance(value, Reference) and value is not NULL and value.sort.kind == "array"
    return (value.lengths, value.cells) if is_array else value


def _copied(heap: Heap) -> Heap:
    return {reference: cells.copy() for reference, cells in heap.items()}
