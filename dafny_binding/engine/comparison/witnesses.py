"""Inputs and outputs on which two versions of a contract disagree.

The versions are compiled apart, each in its own program. A candidate crosses between them as a line of a tests file,
and both judge the values that are read back from that line.
"""

from collections.abc import Callable, Iterator, Mapping
from copy import copy
from itertools import chain, islice
from typing import Any, Literal

from attrs import define

from dafny_binding.engine.comparison.outcomes import Witness
from dafny_binding.engine.comparison.versions import TwoVersions
from dafny_binding.engine.options import Search
from dafny_binding.execute.contract import CompiledContract, Input, Output
from dafny_binding.execute.examples import ABSENT, as_plain, plain_input, plain_output
from dafny_binding.execute.quantifiers import formulas
from dafny_binding.execute.quantifiers.formulas import Formula
from dafny_binding.execute.runtime.json_values import Mismatch, to_plain
from dafny_binding.execute.runtime.machine import Unknown
from dafny_binding.execute.search.inputs import Inputs
from dafny_binding.execute.search.outputs import Outputs
from dafny_binding.execute.search.trivial_bodies import guards, trivial_bodies
from dafny_binding.syntax import nodes as n

Direction = Literal["weaker", "stronger"]

# For each version: about as much as judging one contract takes.
_STEPS = 3_000_000
_QUESTION_STEPS = 40_000
_INPUTS = 40
_INPUTS_PER_GOAL = 4
_GOALS = 12
_MUTANTS = 12
_TRIVIAL_BODIES = 6
# A search that could decide fewer of its candidates than this has not shown that there is no witness.
_DECIDED_SHARE = 0.9


@define
class Disagreements:
    """The witnesses that were found, and how many of the candidates both versions could judge."""

    found: dict[Direction, Witness]
    decided: int = 0
    undecided: int = 0

    @property
    def is_thorough(self) -> bool:
        return self.decided > 0 and self.decided >= _DECIDED_SHARE * (self.decided + self.undecided)


def disagreements(
    pair: TwoVersions, wanted: set[Direction], search: Search, *, of_bodies: bool = False
) -> Disagreements:
    """Looks until it has a witness for each direction that is `wanted`. With `of_bodies`, it compares two functions."""
    old, new = CompiledContract(pair.old), CompiledContract(pair.new)
    comparison = _Comparison(old, new, search)
    is_alike = (len(old.inputs), len(old.results)) == (len(new.inputs), len(new.results))
    if old.obstacle or new.obstacle or not is_alike:
        return comparison.result
    for source in (new, old):
        for contract in (old, new):
            contract.machine.allow(int(_STEPS * search.budget), search.budget)
        for _ in comparison.tries(source, of_bodies):
            if wanted <= comparison.result.found.keys():
                return comparison.result
    return comparison.result


class _Comparison:
    def __init__(self, old: CompiledContract, new: CompiledContract, search: Search) -> None:
        self._old, self._new, self._search = old, new, search
        self._steps = max(1, int(_QUESTION_STEPS * search.budget))
        self.result = Disagreements({})

    def tries(self, source: CompiledContract, of_bodies: bool) -> Iterator[None]:
        """Yields after each input."""
        inputs = Inputs(source, self._search.seed, self._steps)
        outputs = Outputs(source, inputs.generator, self._steps)
        for given in self._inputs(source, inputs, of_bodies):
            try:
                values = [
                    to_plain(formal.sort, value) for formal, value in zip(source.inputs, given.values, strict=True)
                ]
                was, now = (
                    plain_input(c, dict(zip(_input_names(c), values, strict=True))) for c in (self._old, self._new)
                )
            except Mismatch:
                self.result.undecided += 1
                continue
            if of_bodies:
                self._compare_values(was, now)
            elif self._both_allow(was, now):
                for output in self._outputs(source, outputs, given):
                    self._compare_outputs(source, given, output, was, now)
            yield

    def _inputs(self, source: CompiledContract, inputs: Inputs, of_bodies: bool) -> Iterator[Input]:
        yield from inputs.take(int(_INPUTS * self._search.budget) + 1, source.machine.left // 2)
        yield from self._aimed(inputs, _truths if of_bodies else guards)
        if not of_bodies:
            # The other version may take what this one only just refuses.
            unguarded = copy(source)
            unguarded.requires = []
            yield from self._aimed(Inputs(unguarded, self._search.seed, self._steps), lambda _: _near_misses(source))

    def _aimed(self, inputs: Inputs, find_goals: Callable[[CompiledContract], list[Formula]]) -> Iterator[Input]:
        goals = inputs.contract.machine.attempt(find_goals, inputs.contract, self._steps)
        for goal in [] if isinstance(goals, Unknown) else goals[:_GOALS]:
            yield from filter(None, [inputs.next(goal) for _ in range(_INPUTS_PER_GOAL)])

    def _outputs(self, source: CompiledContract, outputs: Outputs, given: Input) -> Iterator[Output]:
        """Those that do no work come first, since they make the plainest witnesses."""
        right = outputs.accepted(given)
        yield from (body.output(given) for body in islice(trivial_bodies(source), _TRIVIAL_BODIES))
        if isinstance(right, Unknown):
            self.result.undecided += 1
        else:
            yield from chain([right], outputs.mutants(given, right, _MUTANTS), outputs.rivals(given, right))

    def _both_allow(self, was: Input, now: Input) -> bool:
        before, after = self._old.allows(was, self._steps), self._new.allows(now, self._steps)
        if self._is_decided(before, after) and before != after:
            self.result.found.setdefault("weaker" if before else "stronger", Witness(self._new.shown_input(now)))
        return before is True and after is True

    def _compare_outputs(self, source: CompiledContract, given: Input, output: Output, was: Input, now: Input) -> None:
        try:
            line = as_plain(source, given, output)
            earlier, later = _read(line, source, self._old, was), _read(line, source, self._new, now)
        except Mismatch:
            earlier = later = None
        if earlier is None or later is None:
            self.result.undecided += 1
            return
        before, after = self._old.accepts(was, earlier, self._steps), self._new.accepts(now, later, self._steps)
        if self._is_decided(before, after) and before != after:
            shown = (self._new.shown_output(now, later),)
            witness = Witness(self._new.shown_input(now), *((shown, None) if after else (None, shown)))
            self.result.found.setdefault("weaker" if after else "stronger", witness)

    def _compare_values(self, was: Input, now: Input) -> None:
        if self._old.allows(was, self._steps) is not True or self._new.allows(now, self._steps) is not True:
            return
        earlier, later = self._old.run(was, self._steps), self._new.run(now, self._steps)
        if not self._is_decided(earlier, later) or isinstance(earlier, Unknown) or isinstance(later, Unknown):
            return
        before, after = self._old.shown_output(was, earlier), self._new.shown_output(now, later)
        is_predicate = isinstance(later.values[0], bool)
        if list(before.values()) != list(after.values()) and earlier.values != later.values:
            witness = Witness(self._new.shown_input(now), (after,), (before,))
            directions: list[Direction] = ["weaker", "stronger"]
            if is_predicate:
                directions = ["weaker" if later.values[0] else "stronger"]
            for direction in directions:
                self.result.found.setdefault(direction, witness)

    def _is_decided(self, before: object, after: object) -> bool:
        """Where a ghost `:|` had a choice, Dafny might have made another."""
        is_open = isinstance(before, Unknown) or isinstance(after, Unknown)
        if is_open or self._old.machine.chose or self._new.machine.chose:
            self.result.undecided += 1
            return False
        self.result.decided += 1
        return True


def _truths(function: CompiledContract) -> list[Formula]:
    """A random input seldom satisfies a predicate, so its body is aimed at."""
    body = function.symbol.routine.body
    if not isinstance(body, n.Expr) or function.results[0].sort.kind != "bool":
        return []
    function.context.part(body)
    return [formulas.outline(function.context.term(body))] * _GOALS


def _near_misses(contract: CompiledContract) -> list[Formula]:
    """For each part of the precondition, that it fails and the others hold."""
    parts = [part for clause in contract.requires for part in formulas.conjuncts(formulas.outline(clause.term))]
    return [formulas.all_of([*parts[:at], formulas.negated(part), *parts[at + 1 :]]) for at, part in enumerate(parts)]


def _input_names(contract: CompiledContract) -> list[str]:
    return [formal.name for formal in contract.inputs]


def _read(line: Mapping[str, Any], writer: CompiledContract, reader: CompiledContract, given: Input) -> Output | None:
    """The output of a line that another version wrote, whose parameters and results may have other names."""
    output = line.get("output", ABSENT)
    results = list(output.values()) if len(writer.results) > 1 else [output]
    named = dict(zip([formal.name for formal in reader.results], results, strict=False)) if reader.results else ABSENT
    renamed = dict(zip(_input_names(writer), _input_names(reader), strict=True))
    after = {renamed[name]: value for name, value in line.get("after", {}).items()}
    # What the writer may not modify stays as it was.
    for index in reader.modified_inputs(given):
        formal = reader.inputs[index]
        after.setdefault(formal.name, to_plain(formal.sort, given.values[index]))
    return plain_output(reader, given, named, after)
