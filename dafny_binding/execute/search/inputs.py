"""Inputs that meet a routine's precondition."""

from collections import Counter
from collections.abc import Iterator
from math import inf
from random import Random

from attrs import evolve

from dafny_binding.execute.compiler.context import HEAP, slot_of
from dafny_binding.execute.contract import CompiledContract, Input
from dafny_binding.execute.quantifiers import formulas
from dafny_binding.execute.quantifiers.formulas import Formula
from dafny_binding.execute.representation import constants
from dafny_binding.execute.runtime.machine import Unknown
from dafny_binding.execute.runtime.values import Value
from dafny_binding.execute.search.budget import BUDGET, Budget
from dafny_binding.execute.search.lvalues import Places
from dafny_binding.execute.search.mutants import mutant, simpler
from dafny_binding.execute.search.random_values import Generator, Pattern
from dafny_binding.execute.search.repair import Repair
from dafny_binding.phrases import excerpt

_SIZES = (1, 2, 2, 3, 0, 3, 2, 1, 3, 4, 2, 4, 3, 5, 4, 5, 6, 3, 6, 8)
_MODEST = 100
_TIES = (
    *[Pattern(length, (number,)) for length, number in ((2, 0), (2, 1), (3, 2), (4, 0), (4, 1), (6, 1))],
    *[Pattern(2, (1, 0)), Pattern(3, (1, -1)), Pattern(4, (1, 2)), Pattern(3, (2, 1, 3)), Pattern(5, (2, 2, 1))],
)
"""Constant sequences with equal arguments, and then short ones that repeat, where a free order shows."""
_LONG_TIES = (Pattern(6, (1, 2)), Pattern(8, (1, 1, 2, 2)))
"""For a contract about what occurs several times."""
_UNEVEN_TIES = (Pattern(2, (1,), 1), Pattern(5, (1,), 1), Pattern(4, (1, 2), 2))
"""One sequence occurs twice in another."""
_INPUTS_BEFORE_LARGE = 20


class Inputs:
    """A source of inputs, the small ones first, which a seed fixes. `steps` is what the search for one may cost."""

    def __init__(self, contract: CompiledContract, seed: int, steps: int, budget: Budget = BUDGET) -> None:
        self.budget = budget
        self.contract = contract
        self.steps = steps
        found = constants(contract.symbol, "requires", "ensures", body=contract.symbol.kind != "lemma")
        self.generator = Generator(contract.context, Random(seed), found)
        self.found: list[Input] = []
        self.is_patient = True
        """Whether to search long for a first input."""
        self._doubts: Counter[str] = Counter()
        """Why candidates could not be judged."""
        self._nearest: tuple[int, Input] | None = None
        """The candidate that got furthest through the precondition, with the position of the clause that refused it."""
        self._refusals = 0
        self._costly = 0
        """How many candidates in a row ran out of steps."""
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

    @property
    def are_too_large(self) -> bool:
        """Whether the search for a first input was given up because the candidates ran out of steps."""
        return not self.found and self._costly >= BUDGET.costly_misses * (2 if self.is_patient else 1)

    @property
    def is_large(self) -> bool:
        """Whether the contract has reached so much code that only a few inputs can be afforded."""
        return self.contract.machine.source_size > self.budget.large_source

    def take(self, count: int, steps: int) -> Iterator[Input]:
        """Up to `count` more, at a cost of about `steps` at most."""
        machine, failures, granted = self.contract.machine, 0, steps
        while count > 0 and steps > 0 and machine.left > 0:
            before = machine.left
            given = self.next()
            machine.pay(BUDGET.candidate_steps)
            steps -= before - machine.left
            if given is not None:
                count, failures = count - 1, 0
                yield given
                continue
            failures += 1
            is_first = self.is_patient and not self.found
            if failures > (BUDGET.first_misses if is_first else BUDGET.misses) or not (self._slots or machine.guesses):
                return
            is_hopeless = self.is_large and not self.found and granted - steps > self.budget.first_input_steps_if_large
            if self.are_too_large or is_hopeless:
                return

    def next(self, goal: Formula | None = None) -> Input | None:
        """One try at a new input, which aims at the goal as well."""
        generator, machine = self.generator, self.contract.machine
        reuses = self._styles and generator.random.random() < 0.5
        size = min(_SIZES[self._tries % len(_SIZES)], self._largest)
        # The first inputs found are to be small, so that the budget reaches to many of them.
        size = min(size, 3 + len(self.found) // 2 + self._tries // len(_SIZES))
        if self._costly and not self.found:
            size = self._costly % 2
        if self._is_bold and self._tries % 5 == 0:
            size = self._boldest if self._tries % 4 == 0 else min(self._boldest, 12)
        is_stuck = not self.found and self._tries > BUDGET.misses and self._tries % 2
        generator.vary(size, generator.random.choice(self._styles) if reuses else "lines" if is_stuck else None)
        is_late = self._is_bold or len(self.found) >= _INPUTS_BEFORE_LARGE
        generator.magnitude = min(self._magnitude, 1 << 65 if is_late else _MODEST)
        self._tries += 1
        machine.heap, machine.old, machine.preexisting = {}, {}, frozenset()
        machine.interpret({})
        values = machine.attempt(self._candidate, goal, self.steps)
        if isinstance(values, Unknown):
            self._doubt(values)
            return None
        given = self._admitted(values)
        if given is not None:
            self._styles.append(generator.style)
            self.found.append(given)
        return given

    def ties(self) -> Iterator[Input]:
        """Tiny inputs in which much is equal, which is where a contract most often allows two answers."""
        sequences = sum(formal.sort.kind == "seq" or formal.sort.rank == 1 for formal in self.contract.inputs)
        patterns = [*_TIES, *(_LONG_TIES if sequences else ())]
        if sequences > 1:
            patterns[2:2] = [
                uneven._replace(shortfall=way * uneven.shortfall) for uneven in _UNEVEN_TIES for way in (1, -1)
            ]
        for pattern in patterns:
            self.generator.pattern = pattern
            try:
                given = self.next()
            finally:
                self.generator.pattern = None
            if given is not None:
                yield given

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
        given = evolve(self.contract.input(values), guesses=self.contract.machine.guesses)
        if not self.contract.is_well_shaped(given):
            return None
        key = values
        if given.reachable or any(formal.sort.kind == "arrow" for formal in self.contract.inputs):
            key = tuple(self.contract.shown_input(given).values())
            self.contract.machine.pay(2 * sum(map(len, key)))
        # With another meaning of the functions that have no body, the same values are another input.
        if key in self._seen and not (self.found and self.found[0].guesses):
            return None
        self._seen.add(key)
        refusal = self.contract.excluding(given, self.steps)
        if isinstance(refusal, Unknown):
            self._doubt(refusal)
            return None
        self._costly = 0
        if refusal and refusal.clause:
            self._refusals += 1
            position = [condition.placed for condition in self.contract.requires].index(refusal.clause)
            if self._nearest is None or position >= self._nearest[0]:
                self._nearest = position, given
        return None if refusal else given

    def _doubt(self, doubt: Unknown) -> None:
        """Where every candidate is too large for the steps, as a disk of a realistic size is, they are raised once."""
        if self.contract.machine.left > 0:
            self._doubts[doubt.explanation] += 1
        self._costly = self._costly + 1 if doubt.costly else 0
        if self._costly == BUDGET.costly_misses and not self.found and self.is_patient:
            self.steps *= BUDGET.large_state_factor

    def obstacle(self) -> str | None:
        """What stood in the way of the candidates."""
        if self._nearest is None or self._doubts.total() > self._refusals:
            return self._doubts.most_common(1)[0][0] if self._doubts else None
        position, given = self._nearest
        machine, (placed, term) = self.contract.machine, self.contract.requires[position]
        machine.grant(self.steps)
        frame = self.contract.enter(given)
        part = machine.attempt(lambda f: self._repair.culprit(formulas.outline(term), f), frame, self.steps)
        clause = excerpt(placed.owner.text(placed.clause))
        is_news = isinstance(part, str) and part not in clause
        return f"`{clause}` was false" + (f", at `{part}`" if is_news else "")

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
            self._precondition = formulas.all_of([*typed, *[formulas.outline(c.term) for c in contract.requires]])
        # Where few candidates get through, those that did are the best place to look for more.
        is_hard = self._tries > 4 * len(self.found) > 0 and not self.found[0].reachable and self._slots
        if is_hard and not generator.pattern and generator.random.random() < 0.6:
            values = list(generator.random.choice(self.found).values)
            index = generator.below(len(values))
            values[index] = mutant(generator, contract.inputs[index].sort, values[index], ())
        else:
            values = generator.values([formal.sort for formal in contract.inputs])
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
        if len(formals) < 2 or generator.pattern or generator.random.random() > 0.3:
            return
        target, source = generator.random.sample(range(len(formals)), 2)
        sort, other = formals[target].sort, formals[source].sort
        if sort is other and sort.kind != "object":
            copies = sort.kind != "array" and generator.random.random() < 0.5
            values[target] = values[source] if copies else mutant(generator, sort, values[source], ())
        elif parts := [part for part_sort, part in other.parts(values[source]) if part_sort is sort]:
            values[target] = generator.random.choice(parts)
