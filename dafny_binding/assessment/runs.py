"""The entry's body and contract, run on the task's tests."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from attrs import evolve, frozen

from dafny_binding.assessment.measurement import TestCounts
from dafny_binding.assessment.task import TaskEntry
from dafny_binding.engine.analysis import Analysis
from dafny_binding.engine.options import Search
from dafny_binding.errors import InputError
from dafny_binding.execute.contract import CompiledContract, Input, Output, Truth
from dafny_binding.execute.evidence import Shown
from dafny_binding.execute.examples import Example
from dafny_binding.execute.runtime.machine import Unknown
from dafny_binding.execute.search.budget import BUDGET
from dafny_binding.execute.search.inputs import Inputs
from dafny_binding.rules.witnesses import for_input, values
from dafny_binding.semantics.names.signatures import clauses
from dafny_binding.semantics.pairing.spec import counterpart
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.syntax import nodes as n
from dafny_binding.testcases.files import Examples
from dafny_binding.testcases.matching import MatchedTests, RoutineTests
from dafny_binding.testcases.origin import TestOrigin

# A question that runs out of steps takes a third of a second. After so many, the rest are not worth their time.
_MOST_COSTLY = 8


class RunOfTest(NamedTuple):
    """How one test went, in the words of `TestCounts`.

    `fact` is a sentence about it, unless a finding of surface C says the same. `is_ambiguous` says that the contract
    accepts both the body's output and the test's, which differ.
    """

    outcome: Literal["passed", "failed", "broken", "undecided"]
    fact: str | None = None
    is_ambiguous: bool = False
    given: Shown | None = None


def runs(analysis: Analysis, entries: Sequence[TaskEntry], examples: Examples, search: Search) -> list[RunOfTest]:
    """One for each of the task's tests. Raises `InputError` if one does not fit the entries.

    Fixtures that the answer wrote are not the task's.
    """
    matched = MatchedTests(analysis.world, analysis.components, examples)
    found: list[RunOfTest] = []
    by_symbol = {entry.symbol: entry for entry in entries if not entry.is_proof}
    for facts in analysis.components:
        tests = matched.of(facts.symbol)
        is_own_file = examples.text == analysis.world.root.source.text
        tests = evolve(tests, calls=[call for call in tests.calls if is_own_file or not call.fixture.unit.is_root])
        if not tests.lines and not tests.calls:
            continue
        if entry := by_symbol.get(facts.symbol):
            found += _Runner(entry, tests, search).all()
        elif counterpart(facts.symbol) is None:
            raise InputError(f"the tests are for `{facts.symbol.qualified_name}`, which is not the task's entry")
    if by_symbol and not found and (examples.cases or examples.fixtures):
        raise InputError(f"{examples.origin}: none of the tests is for `{next(iter(by_symbol)).qualified_name}`")
    return found


def counted(found: Sequence[RunOfTest]) -> TestCounts:
    return TestCounts(**Counter[str](run.outcome for run in found))


def endless_run(entry: TaskEntry, search: Search) -> str | None:
    """Where the task allows `decreases *`, nothing proves that the body ends. A sentence about a run that did not."""
    if not _may_diverge(entry.symbol) or (contract := CompiledContract(entry.symbol)).obstacle:
        return None
    budget = BUDGET.times(search.budget)
    contract.machine.allow(budget.all_tests_steps, budget.factor)
    for given in Inputs(contract, search.seed, budget.question_steps).take(budget.inputs, budget.search_steps):
        output = contract.run(given, budget.test_steps)
        if isinstance(output, Unknown) and output.costly:
            return f"`{entry.symbol.name}` was not seen to end{for_input(contract.shown_input(given))}."
    return None


def _may_diverge(symbol: Symbol) -> bool:
    return any(isinstance(placed.clause.expressions[0], n.Wildcard) for placed in clauses(symbol, "decreases"))


@frozen
class _Expected:
    """A test's output. If it leaves out what becomes of an input, only the values of these `names` are expected."""

    output: Output
    names: tuple[str, ...] | None = None


class _Runner:
    def __init__(self, entry: TaskEntry, tests: RoutineTests, search: Search) -> None:
        self._entry, self._tests = entry, tests
        self._budget = BUDGET.times(search.budget)
        self._contract = CompiledContract(tests.as_tested)
        self._costly_bodies = self._undecided = 0

    def all(self) -> Iterator[RunOfTest]:
        tests, contract = self._tests, self._contract
        singles = [evolve(tests, lines=[line], calls=[]) for line in tests.lines]
        singles += [evolve(tests, lines=[], calls=[call]) for call in tests.calls]
        for single in singles:
            # Each test has an allowance of its own, so that the last is decided as surely as the first.
            contract.machine.allow(self._budget.all_tests_steps, self._budget.factor)
            is_hopeless = contract.obstacle is not None or self._undecided >= _MOST_COSTLY
            example = None if is_hopeless else next(single.examples(contract), None)
            if example is None:
                yield RunOfTest("undecided", f"A test of `{tests.symbol.name}` could not be run.")
                continue
            partial = None if example.output else single.partial_output(contract, example.given)
            expected = _Expected(example.output) if example.output else partial and _Expected(*partial)
            yield self._run(example, expected)._replace(given=contract.shown_input(example.given))

    def _run(self, example: Example, expected: _Expected | None) -> RunOfTest:
        contract, given, steps = self._contract, example.given, self._budget.test_steps
        allowed = contract.allows(given, steps)
        if allowed is False and not contract.machine.chose:
            return RunOfTest("failed")
        if allowed is not True and not self._entry.is_declared:
            return self._doubt(example, allowed)
        agrees: Truth = True if example.output is None else self._accepts(given, example.output)
        if not example.valid:
            return (
                self._doubt(example, agrees)
                if isinstance(agrees, Unknown)
                else RunOfTest("failed" if agrees else "passed")
            )
        if agrees is False:
            return RunOfTest("failed")
        output = self._body(given)
        if isinstance(output, Unknown):
            # Dafny proves that the body meets the task's contract, which is then all that the test can ask.
            is_covered = self._entry.is_stated and agrees is True and not _may_diverge(self._entry.symbol)
            return RunOfTest("passed") if is_covered else self._doubt(example, agrees if agrees is not True else output)
        if expected and self._gives(given, output, expected):
            return RunOfTest("passed")
        return self._other_output(example, expected, output, agrees)

    def _other_output(self, example: Example, expected: _Expected | None, output: Output, agrees: Truth) -> RunOfTest:
        contract, given = self._contract, example.given
        meets = self._accepts(given, output)
        fact = f"`{self._entry.symbol.name}` gives {values(contract.shown_output(given, output))}"
        fact += for_input(contract.shown_input(given))
        if expected:
            fact += f", where {_label(example)} expects {values(self._shown(given, expected.output, expected))}"
        if meets is False:
            return RunOfTest("broken", f"{fact}. That breaks its contract.")
        is_ambiguous = meets is True and agrees is True and example.output is not None
        if expected and not self._entry.is_stated:
            return RunOfTest("failed", f"{fact}.", is_ambiguous)
        if meets is True and agrees is True:
            return RunOfTest("passed", None, is_ambiguous)
        return self._doubt(example, agrees if meets is True else meets)

    def _accepts(self, given: Input, output: Output) -> Truth:
        contract = self._contract
        verdicts = [contract.accepts(given, output, self._budget.test_steps)]
        if verdicts[0] is False:
            verdicts += [contract.accepts(given, o, self._budget.test_steps) for o in contract.aliased(given, output)]
        if any(verdict is True for verdict in verdicts):
            return True
        if contract.machine.chose:
            return Unknown("the contract depends on which value a `:|` picks")
        return next((verdict for verdict in verdicts if isinstance(verdict, Unknown)), False)

    def _body(self, given: Input) -> Output | Unknown:
        if self._entry.symbol.unit.is_spec:
            return Unknown("there is no body")
        if self._costly_bodies >= _MOST_COSTLY:
            return Unknown("the body is too slow to be run", costly=True)
        output = self._contract.run(given, self._budget.test_steps)
        self._costly_bodies += isinstance(output, Unknown) and output.costly
        return output

    def _gives(self, given: Input, output: Output, expected: _Expected) -> bool:
        if expected.names is None:
            return not self._contract.differ(given, expected.output, output)
        return self._shown(given, output, expected) == self._shown(given, expected.output, expected)

    def _shown(self, given: Input, output: Output, expected: _Expected) -> dict[str, str]:
        shown = self._contract.shown_output(given, output)
        return {name: value for name, value in shown.items() if expected.names is None or name in expected.names}

    def _doubt(self, example: Example, doubt: object) -> RunOfTest:
        self._undecided += isinstance(doubt, Unknown) and doubt.costly
        why = f": {doubt.reason}" if isinstance(doubt, Unknown) else ""
        return RunOfTest(
            "undecided", f"It could not be decided whether `{self._entry.symbol.name}` passes {_label(example)}{why}."
        )


def _label(example: Example) -> str:
    return f"the test {example.origin.label}" if isinstance(example.origin, TestOrigin) else "a test"
