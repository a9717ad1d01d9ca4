"""Runs of a component's body, against which candidate clauses are tested."""

from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from attrs import evolve, frozen

from dafny_binding.execute.contract import CompiledContract, Input, Output, Truth
from dafny_binding.execute.examples import Example, Tests
from dafny_binding.execute.runtime.machine import Unknown
from dafny_binding.execute.search.inputs import Inputs
from dafny_binding.execute.search.outputs import Outputs
from dafny_binding.execute.search.trivial_bodies import trivial_bodies
from dafny_binding.rules.witnesses import for_input, values
from dafny_binding.semantics.names.signatures import implementation
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.suggestions.effort import Effort
from dafny_binding.suggestions.expressions import Resolved
from dafny_binding.syntax import nodes as n

_MOST_TESTS = 30
"""Of the user's own, so that they leave steps for generated inputs."""
_SCREENED = 8
"""The smallest inputs, on which most false candidates fail already."""
_ENOUGH_INPUTS = 5
"""A clause that held on fewer is not called `tested`, unless there are no more."""
_HOPELESS = 10
"""If the body runs on none of this many inputs, it is taken to run on none."""
_TOO_COSTLY = 4
"""A clause that runs out of steps this often in a row is given up, since later inputs are larger."""
_SELDOM = 0.2
"""A guard that lets through a smaller share of the inputs leaves a clause all but empty."""

# These give about a hundred wrong outputs, which tells clauses apart to a hundredth. Those that an existing contract
# accepts are rarer, so more are tried for a component that is bound.
_MUTANTS = 5
_MUTATED_INPUTS, _MUTATED_INPUTS_IF_BOUND = 16, 32
_TRIVIAL_BODIES, _TRIVIAL_BODIES_IF_BOUND = 3, 12

_Clause = Callable[[Input, Output, int], Truth]


class _Run(NamedTuple):
    given: Input
    output: Output


@frozen
class Measure:
    """How one clause fared.

    `held` counts inputs. `rejected` and `undecided` have positions in `BodyRuns.wrong`.
    A `counterexample` is `by_choice` if Dafny might have picked another value for a `:|`, and then accuses nobody.
    """

    held: int = 0
    passed: bool = False
    failed: bool = False
    rejected: frozenset[int] = frozenset()
    undecided: frozenset[int] = frozenset()
    counterexample: str | None = None
    by_choice: bool = False


class BodyRuns:
    """What a body gives for some inputs, and wrong outputs for the same inputs.

    A wrong output is any that is not the body's. Where a task has several right answers no clause rejects them all,
    which leaves the order of the clauses as it is. The user's tests add inputs, outputs that a clause must accept,
    and wrong ones. If the component `is_bound`, only wrong outputs that its present contract accepts are kept.
    """

    def __init__(
        self, contract: CompiledContract, tests: Tests, effort: Effort, seed: int, budget: float, *, is_bound: bool
    ) -> None:
        self.symbol, self._effort = contract.symbol, effort
        self._budget, self._steps = budget, max(1, int(effort.evaluation_steps * budget))
        self._contract = contract
        self.runs: list[_Run] = []
        self.wrong: list[_Run] = []
        self._expected: list[_Run] = []
        self.uncaught: frozenset[int] = frozenset()
        """The wrong outputs that the present contract lets through."""
        if contract.obstacle is None and _is_runnable(self.symbol):
            contract.machine.allow(self._scaled(effort.running_steps), budget)
            source, known = Inputs(contract, seed, self._steps), list(islice(self._tests(tests), _MOST_TESTS))
            self._expected = [_Run(test.given, test.output) for test in known if test.output and test.valid]
            self.runs = list(self._ran(source, [test.given for test in known], self._scaled(effort.inputs)))
            contract.machine.grant(self._scaled(effort.mutating_steps))
            refused = [_Run(test.given, test.output) for test in known if test.output and not test.valid]
            found = [(run, contract.accepts(*run, self._steps) is True) for run in refused]
            found += self._wrong(Outputs(contract, source.generator, self._steps), is_bound)
            found = [(run, is_accepted) for run, is_accepted in found if is_accepted or not is_bound]
            self.wrong = [run for run, _ in found]
            self.uncaught = frozenset(index for index, (_, is_accepted) in enumerate(found) if is_accepted)
            contract.machine.grant(self._scaled(effort.judging_steps))

    def screen(self, clause: Resolved) -> Measure:
        """A cheap test, on the smallest inputs, which is enough to be rid of most candidates."""
        return self._on_runs(self._compiled(clause), self.runs[:_SCREENED], self._steps // 4)

    def applies_seldom(self, bare: Resolved) -> bool:
        """Whether a clause is defined on so few inputs that, with its guard, it would hold on most for nothing."""
        return self._on_runs(self._compiled(bare), self.runs, self._steps).held < _SELDOM * len(self.runs)

    def measure(self, clause: Resolved) -> Measure:
        holds = self._compiled(clause)
        measure = self._on_runs(holds, self.runs, self._steps)
        if not measure.failed and any(verdict is False for verdict in self._asked(holds, self._expected, self._steps)):
            measure = Measure(failed=True)
        verdicts = dict(enumerate(self._asked(holds, self.wrong if measure.held else [], self._steps)))
        rejected = frozenset(index for index, verdict in verdicts.items() if verdict is False)
        undecided = frozenset(index for index in range(len(self.wrong)) if not isinstance(verdicts.get(index), bool))
        return evolve(measure, rejected=rejected, undecided=undecided)

    def _scaled(self, limit: int) -> int:
        return max(1, int(limit * self._budget))

    def _compiled(self, clause: Resolved) -> _Clause:
        return self._contract.predicate(clause.expression, clause.found)

    def _tests(self, tests: Tests) -> Iterator[Example]:
        for test in tests(self._contract):
            if self._contract.allows(test.given, self._steps) is True:
                yield test

    def _ran(self, source: Inputs, tested: list[Input], count: int) -> Iterator[_Run]:
        machine, successes = self._contract.machine, 0
        for number, given in enumerate(chain(tested, source.take(count, machine.left // 2))):
            output = self._contract.run(given, self._steps)
            if isinstance(output, Output):
                successes += 1
                yield _Run(given, output)
            elif number >= _HOPELESS + len(tested) and not successes:
                return
            elif output.costly:
                source.back_off()

    def _wrong(self, outputs: Outputs, is_bound: bool) -> Iterator[tuple[_Run, bool]]:
        """Wrong outputs, each with whether the present contract accepts it."""
        contract = self._contract
        bodies = trivial_bodies(contract)[: _TRIVIAL_BODIES_IF_BOUND if is_bound else _TRIVIAL_BODIES]
        for given, right in self.runs[: _MUTATED_INPUTS_IF_BOUND if is_bound else _MUTATED_INPUTS]:
            seen = [contract.shown_output(given, right)]
            others = chain(outputs.mutants(given, right, _MUTANTS), [body.output(given) for body in bodies])
            if is_bound:
                others = chain(others, outputs.rivals(given, right))
            for other in others:
                if contract.machine.left > 0 and (shown := contract.shown_output(given, other)) not in seen:
                    seen.append(shown)
                    yield _Run(given, other), contract.accepts(given, other, self._steps) is True

    def _on_runs(self, holds: _Clause, runs: list[_Run], steps: int) -> Measure:
        contract, held, undefined = self._contract, 0, 0
        for (given, output), verdict in zip(runs, self._asked(holds, runs, steps), strict=False):
            if verdict is False:
                witness = f"it gives {values(contract.shown_output(given, output))}"
                witness += for_input(contract.shown_input(given))
                return Measure(failed=True, counterexample=witness, by_choice=bool(contract.machine.chose))
            held += verdict is True
            undefined += isinstance(verdict, Unknown) and not verdict.costly
        # A clause that can be decided only where it happens to hold has not been put to the test.
        return Measure(held=held, passed=held >= max(min(_ENOUGH_INPUTS, len(runs)), undefined))

    def _asked(self, holds: _Clause, runs: list[_Run], steps: int) -> Iterator[Truth]:
        """The clause's truth on each run. It stops early where it would use up the steps that others need."""
        machine, costly = self._contract.machine, 0
        floor = max(machine.left - self._scaled(self._effort.clause_steps), 0)
        for given, output in runs:
            if machine.left <= floor or costly >= _TOO_COSTLY:
                return
            verdict = holds(given, output, steps)
            costly = costly + 1 if isinstance(verdict, Unknown) and verdict.costly else 0
            yield verdict


def _is_runnable(symbol: Symbol) -> bool:
    """Whether it has a body. An empty one has not been written yet."""
    holder = implementation(symbol)
    body = holder.routine.body if holder and not holder.declaration.damage else None
    return body is not None and not (isinstance(body, n.Block) and not body.statements)
