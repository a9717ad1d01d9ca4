"""Inputs that meet a routine's precondition."""

from collections import Counter
from collections.abc import Iterator
from math import inf
from random import Random

from dafny_binding.execute.compiler.context import HEAP, slot_of
from dafny_binding.execute.contract import CompiledContract, Input
from dafny_binding.execute.quantifiers import formulas
from dafny_binding.execute.quantifiers.formulas import Formula
from dafny_binding.execute.representation import constants
from dafny_binding.execute.runtime.machine import Unknown
from dafny_binding.execute.runtime.values import Value
from dafny_binding.execute.search.budget import BUDGET
from dafny_binding.execute.search.lvalues import Places
from dafny_binding.execute.search.mutants import mutant, simpler
from dafny_binding.execute.search.random_values import Generator
from dafny_binding.execute.search.repair import Repair

_SIZES = (1, 2, 2, 3, 0, 3, 2, 1, 3, 4, 2, 4, 3, 5, 4, 5, 6, 3, 6, 8)
_MODEST = 100
_INPUTS_BEFORE_LARGE = 20


class Inputs:
    """A source of inputs, the small ones first, which a seed fixes. `steps` is what the search for one may cost."""

    def __init__(self, contract: CompiledContract, seed: int, steps: int) -> None:
        self.contract = contract
        self.steps = steps
        found = constants(contract.symbol, "requires", "ensures", body=True)
        self.generator = Generator(contract.context, Random(seed), found)
        self.found: list[Input] = []
        self.obstacles: Counter[str] = Counter()
        """Why candidates could not be judged."""
        self._slots = [slot_of(formal.term) for formal in contract.inputs]
        self._repair = Repair(Places(self.generator, frozenset([*self._slots, HEAP]), lambda reference, field: True))
        self._precondition: Formula | None = None
        self._seen: set[object] = set()
        self._styles: list[str] = []
        self._takes_text = any(formal.sort.is_string for formal in contract.inputs)
        self._tries = 0
        self._largest = max(_SIZES)
        self._magnitude = inf
        self._is_bold = False
        self._boldest = 48

    def take(self, count: int, steps: int) -> Iterator[Input]:
        """Up to `count` more, at a cost of about `steps` at most."""
        machine, failures = self.contract.machine, 0
        while count > 0 and steps > 0 and machine.left > 0:
            before = machine.left
            given = self.next()
            machine.pay(BUDGET.candidate_steps)
            steps -= before - machine.left
            if given is not None:
                count, failures = count - 1, 0
                yield given
            elif (failures := failures + 1) > (BUDGET.misses if self.found else BUDGET.first_misses) or not self._slots:
                return

    def next(self, goal: Formula | None = None) -> Input | None:
        """One try at a new input, which aims at the goal as well."""
        generator, machine = self.generator, self.contract.machine
        reuses = self._styles and generator.random.random() < 0.5
        size = min(_SIZES[self._tries % len(_SIZES)], self._largest)
        # The first inputs found are to be small, so that the budget reaches to many of them.
        size = min(size, 3 + len(self.found) // 2 + self._tries // len(_SIZES))
        if self._is_bold and self._tries % 5 == 0:
            size = self._boldest if self._tries % 4 == 0 else min(self._boldest, 12)
        is_stuck = not self.found and self._tries > BUDGET.misses and self._tries % 2
        generator.vary(size, generator.random.choice(self._styles) if reuses else "lines" if is_stuck else None)
        is_late = self._is_bold or len(self.found) >= _INPUTS_BEFORE_LARGE
        generator.magnitude = min(self._magnitude, 1 << 65 if is_late else _MODEST)
        self._tries += 1
        machine.heap = {}
        values = machine.attempt(self._candidate, goal, self.steps)
        if isinstance(values, Unknown):
            if not values.costly:
                self.obstacles[values.reason] += 1
            return None
        given = self._admitted(values)
        if given is not None:
            self._styles.append(generator.style)
            self.found.append(given)
        return given

    def aimed(self, goal: Formula, tries: int) -> Iterator[Input | None]:
        """New inputs, aimed at the goal, which they may miss. None stands for one that is too large to build."""
        places = self._repair.places
        for _ in range(tries):
            places.fell_short = False
            given = self.next(goal)
            if given or places.fell_short:
                yield None if places.fell_short else given

    def _admitted(self, values: tuple[Value, ...]) -> Input | None:
        """The input, if it is new and meets the precondition."""
        given = self.contract.input(values)
        if not self.contract.is_well_shaped(given):
            return None
        key = values
        if given.reachable or any(formal.sort.kind == "arrow" for formal in self.contract.inputs):
            key = tuple(self.contract.shown_input(given).values())
            self.contract.machine.pay(2 * sum(map(len, key)))
        if key in self._seen:
            return None
        self._seen.add(key)
        allowed = self.contract.allows(given, self.steps)
        if isinstance(allowed, Unknown) and self.contract.machine.left > 0:
            self.obstacles[allowed.reason] += 1
        return given if allowed is True else None

    def grow(self) -> None:
        """From now on some inputs are large, as a body that does no work often fails only on those."""
        self._is_bold = True

    def calm(self) -> None:
        """From now on a number is large only where a goal asks for that."""
        self._magnitude = min(self._magnitude, _MODEST)

    def back_off(self) -> None:
        """The last input cost too much, so later ones are to be smaller."""
        if self.generator.size > max(_SIZES):
            self._boldest //= 2
            self._magnitude = min(self._magnitude, self._boldest**2)
            return
        self._magnitude = max(min(self._magnitude, self.generator.magnitude, 4 * _MODEST) // 4, 3)
        if self._magnitude < _MODEST:
            self._largest = max(min(self._largest, self.generator.size) - 1, 2)

    def simpler(self, given: Input) -> Iterator[Input]:
        """Smaller inputs, which may not meet the precondition."""
        for index, formal in enumerate(self.contract.inputs):
            for value in simpler(formal.sort, given.values[index]):
                yield self.contract.input((*given.values[:index], value, *given.values[index + 1 :]))

    def holds(self, goal: Formula, given: Input) -> bool:
        frame = self.contract.enter(given)
        return self.contract.machine.attempt(lambda f: self._repair.holds(goal, f), frame, self.steps) is True

    def _candidate(self, goal: Formula | None) -> tuple[Value, ...]:
        contract, generator = self.contract, self.generator
        if self._precondition is None:
            typed = [part for formal in contract.inputs for part in formulas.type_constraints(formal.term)]
            self._precondition = formulas.all_of([*typed, *[formulas.formula(c.term) for c in contract.requires]])
        # Where few candidates get through, those that did are the best place to look for more.
        is_hard = self._tries > 4 * len(self.found) > 0 and not self.found[0].reachable and self._slots
        if is_hard and generator.random.random() < 0.6:
            values = list(generator.random.choice(self.found).values)
            index = generator.below(len(values))
            values[index] = mutant(generator, contract.inputs[index].sort, values[index], ())
        else:
            values = [generator.value(formal.sort) for formal in contract.inputs]
            self._relate(values)
        frame = dict(zip(self._slots, values, strict=True))
        # Text that a precondition parses cannot be mended, and drawing it afresh is many times cheaper than trying.
        is_redrawn = self._takes_text and self._tries > BUDGET.misses // 4 + 4 * len(self.found) and self._tries % 16
        if goal is not None or not is_redrawn:
            self._repair.solve(formulas.all_of([goal or formulas.TRUE, self._precondition]), frame)
        contract.machine.settle()
        return tuple([frame[slot] for slot in self._slots])

    def _relate(self, values: list[Value]) -> None:
        """Sometimes makes one input a copy, a near copy or an element of another, as chance seldom does."""
        formals, generator = self.contract.inputs, self.generator
        if len(formals) < 2 or generator.random.random() > 0.3:
            return
        target, source = generator.random.sample(range(len(formals)), 2)
        sort, other = formals[target].sort, formals[source].sort
        if sort is other and sort.kind != "object":
            copies = sort.kind != "array" and generator.random.random() < 0.5
            values[target] = values[source] if copies else mutant(generator, sort, values[source], ())
        elif parts := [part for part_sort, part in other.parts(values[source]) if part_sort is sort]:
            values[target] = generator.random.choice(parts)
