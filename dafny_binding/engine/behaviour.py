"""Surface C: each component's contract, run on its tests and on generated inputs."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from attrs import evolve

from dafny_binding.engine.analysis import Analysis, softened
from dafny_binding.engine.component_behaviour import ComponentBehaviour, is_run
from dafny_binding.engine.options import Search
from dafny_binding.engine.results import Completeness, Correctness, Rejections
from dafny_binding.errors import InputError, crash_report
from dafny_binding.execute.contract import CompiledContract
from dafny_binding.execute.evidence import Evidence, FailedCase, Tally
from dafny_binding.execute.search.stand_ins import axiomatised
from dafny_binding.execute.verdict import judge, judge_claim
from dafny_binding.host import collector_paused
from dafny_binding.rules import registry
from dafny_binding.semantics.components import ComponentFacts
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.testcases.files import Examples
from dafny_binding.testcases.matching import MatchedTests, RoutineTests

_NOT_RUN = ComponentBehaviour("not-run")


def behaviours(
    analysis: Analysis, examples: Examples | None = None, *, seed: int = 0, budget: float = 1.0
) -> dict[str, ComponentBehaviour]:
    """Every routine's behaviour, by qualified name. Raises `InputError` for a malformed test."""
    found: dict[str, ComponentBehaviour] = {}
    ran = each_behaviour(analysis, analysis.components, examples, Search(seed, budget))
    for facts, behaviour in zip(analysis.components, ran, strict=True):
        if behaviour is not _NOT_RUN or facts.symbol.qualified_name not in found:
            found[facts.symbol.qualified_name] = behaviour
    return found


def each_behaviour(
    analysis: Analysis, chosen: Iterable[ComponentFacts], examples: Examples | None, search: Search
) -> Iterator[ComponentBehaviour]:
    """The behaviours of some components, each run when it is asked for and then cached."""
    try:
        tests = MatchedTests(analysis.world, analysis.components, examples)
    except InputError:
        raise
    except Exception as error:
        crashed = _crashed(error, "the tests")
        yield from (crashed for _ in chosen)
        return
    for facts in chosen:
        if not is_run(facts):
            yield _NOT_RUN
            continue
        own_tests = tests.of(facts.symbol)
        cached: _Cached | None = facts.symbol.memo.get(_Cached)
        if cached is None or not cached.holds(own_tests, search):
            # Compiled code is garbage as soon as the run ends, and should not age into the oldest generation.
            with collector_paused():
                cached = facts.symbol.memo[_Cached] = _run(facts, own_tests, search)
        yield cached.behaviour


class _Cached(NamedTuple):
    """A behaviour, with all that it depends on.

    That is more than the contract mentions: the constructors that build its inputs, for one. So it keeps a token from
    the memo of each declaration that was run, which an edit to that declaration clears. An axiom about a function
    that was `guessed` may be added anywhere, so those are looked for again.
    """

    behaviour: ComponentBehaviour
    tests: RoutineTests
    search: Search
    tokens: list[tuple[Symbol, object]]
    guessed: frozenset[Symbol] = frozenset()
    axiomatised: frozenset[Symbol] = frozenset()

    def holds(self, tests: RoutineTests, search: Search) -> bool:
        is_unedited = all(symbol.memo.get(_TOKEN) is token for symbol, token in self.tokens)
        if not (is_unedited and search == self.search and tests.same_as(self.tests)):
            return False
        return axiomatised(self.guessed, self.tests.as_tested) == self.axiomatised


_TOKEN = object()


def _run(facts: ComponentFacts, tests: RoutineTests, search: Search) -> _Cached:
    symbol = facts.symbol
    try:
        contract = CompiledContract(tests.as_tested)
        has_verdict = facts.binding != "exempt"
        if has_verdict:
            evidence = judge(contract, tests.examples(contract), seed=search.seed, budget=search.budget)
        else:
            evidence = judge_claim(contract, seed=search.seed, budget=search.budget)
        evidence = _in_own_world(evidence, tests)
        rules = registry.rules(registry.BehaviourRule)
        findings = [softened(finding, facts) for rule in rules for finding in rule.check(symbol, evidence)]
    except InputError:
        raise
    except Exception as error:
        return _Cached(_crashed(error, f"`{symbol.qualified_name}`"), tests, search, [])
    behaviour = ComponentBehaviour(
        evidence.verdict,
        evidence.reason,
        evidence.from_tests,
        tuple(findings),
        _correctness(evidence.positives),
        _completeness(evidence.negatives, evidence.mutants),
    )
    if not has_verdict and evidence.verdict == "unknown":
        behaviour = evolve(_NOT_RUN, findings=tuple(findings))
    tokens = [(used, used.memo.setdefault(_TOKEN, object())) for used in contract.machine.symbols]
    return _Cached(behaviour, tests, search, tokens, evidence.guessed, evidence.axiomatised)


def _crashed(error: Exception, subject: str) -> ComponentBehaviour:
    return ComponentBehaviour("unknown", crash_report(error, subject), crashed=True)


def _in_own_world(evidence: Evidence, tests: RoutineTests) -> Evidence:
    """The evidence, with the clauses that were found in the world of a file of fixtures placed in the program's own."""

    def moved(failure: FailedCase) -> FailedCase:
        if failure.clause is None or failure.clause.owner is not tests.as_tested:
            return failure
        return evolve(failure, clause=failure.clause._replace(owner=tests.symbol))

    return evolve(
        evidence,
        rejected=tuple(map(moved, evidence.rejected)),
        excluded=tuple(map(moved, evidence.excluded)),
        breach=evidence.breach and moved(evidence.breach),
    )


def _correctness(positives: Tally) -> Correctness | None:
    return Correctness(*_counts(positives)) if positives.total else None


def _completeness(negatives: Tally, mutants: Tally) -> Completeness | None:
    if not negatives.total + mutants.total:
        return None
    return Completeness(*_counts(negatives, mutants), Rejections(*_counts(negatives)), Rejections(*_counts(mutants)))


def _counts(*tallies: Tally) -> tuple[int, int, int]:
    """The right answers, all that were decided, and those that were not."""
    right, unknown = sum(tally.right for tally in tallies), sum(tally.unknown for tally in tallies)
    return right, sum(tally.total for tally in tallies) - unknown, unknown
