"""Surface C for one file: each component's contract, run on its tests and on generated inputs."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from attrs import evolve, field, frozen

from dafny_binding.codes import RANK
from dafny_binding.engine.analysis import Analysis, log_crash, softened
from dafny_binding.engine.report import Behaviour
from dafny_binding.errors import InputError
from dafny_binding.execute.contract import CompiledContract, Output
from dafny_binding.execute.evidence import Evidence, Tally
from dafny_binding.execute.examples import ABSENT, Example, plain_input, plain_output
from dafny_binding.execute.runtime.json_values import Mismatch
from dafny_binding.execute.runtime.machine import Unknown
from dafny_binding.execute.verdict import judge
from dafny_binding.rules.findings import Finding, Place, listed
from dafny_binding.rules.loose_ensures import loose_ensures
from dafny_binding.rules.narrow_requires import narrow_requires
from dafny_binding.rules.weak_ensures import weak_ensures
from dafny_binding.rules.witnesses import TestOrigin
from dafny_binding.rules.wrong_ensures import wrong_ensures
from dafny_binding.semantics.components import ComponentFacts, is_entry_point
from dafny_binding.semantics.names.signatures import signature
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.world import World
from dafny_binding.testcases.files import Examples, JsonTest
from dafny_binding.testcases.fixtures import Observation, observations

_RULES = (wrong_ensures, narrow_requires, weak_ensures, loose_ensures)
_SAYS_TOO_LITTLE = frozenset({"trivial-ensures", "unconstrained-output", "impossible-requires"})
_REPEATS = {
    "weak-ensures": _SAYS_TOO_LITTLE,
    "loose-ensures": _SAYS_TOO_LITTLE,
    "narrow-requires": frozenset({"impossible-requires"}),
}


@frozen(eq=False)
class ComponentBehaviour:
    """`reason` says why the verdict is `unknown`. `from_tests` says that the tests alone give the verdict."""

    verdict: Behaviour
    reason: str | None = None
    from_tests: bool = False
    findings: tuple[Finding, ...] = ()
    evidence: Evidence | None = field(default=None, repr=False)

    def counts(self) -> dict[str, object]:
        """Correctness is the positive tests accepted; completeness is the negative tests and the mutants rejected."""
        found, evidence = dict[str, object](), self.evidence
        if evidence and evidence.positives.total:
            found["correctness"] = _counted("accepted", evidence.positives)
        if evidence and evidence.negatives.total + evidence.mutants.total:
            parts = {"negatives": evidence.negatives, "mutants": evidence.mutants}
            found["completeness"] = _counted("rejected", *parts.values()) | {
                name: _counted("rejected", tally) for name, tally in parts.items()
            }
        return found


class _Cached(NamedTuple):
    key: object
    witnesses: list[tuple[Symbol, object]]
    behaviour: ComponentBehaviour


def behaviours(
    analysis: Analysis,
    examples: Examples | None = None,
    *,
    seed: int = 0,
    budget: float = 1.0,
    stop: Callable[[], bool] = lambda: False,
) -> dict[str, ComponentBehaviour]:
    """Every routine's behaviour, by qualified name. Raises `InputError` for a malformed test.

    `stop` is asked before each component; once it says yes, the rest are left out. What was judged stays cached.
    """
    cases = _cases_by_component(analysis, examples) if examples else {}
    world = _with_fixtures(analysis.world, examples)
    seen = _observations(world)
    found: dict[str, ComponentBehaviour] = {}
    for facts in analysis.components:
        symbol, name = facts.symbol, facts.symbol.qualified_name
        if stop():
            break
        if facts.binding == "exempt" or not facts.postconditions:
            found.setdefault(name, ComponentBehaviour("not-run"))
            continue
        twin = world.root.symbols[symbol.declaration]
        twin = twin if twin in seen else symbol
        tests = (examples if symbol in cases else None, cases.get(symbol, []), seen.get(twin, []))
        key = (seed, budget, tests[0], [case.line for case in tests[1]], list(map(_Identity, tests[2])))
        cached: _Cached | None = symbol.memo.get(_Cached)
        if cached is None or cached.key != key or any(s.memo.get(_Identity) is not t for s, t in cached.witnesses):
            cached = symbol.memo[_Cached] = _Cached(key, *_judged(symbol, twin, examples, *tests[1:], seed, budget))
        found[name] = cached.behaviour
    return found


def with_behaviour(analysis: Analysis, behaviours: Mapping[str, ComponentBehaviour]) -> list[Finding]:
    """The static findings and the behavioural ones together, with nothing said twice."""
    said: dict[str | None, set[str]] = {}
    findings = []
    helpers = {facts.symbol.qualified_name for facts in analysis.components if facts.is_helper}
    for finding in analysis.findings:
        if RANK[finding.severity] >= RANK["warning"] or finding.component in helpers:
            said.setdefault(finding.component, set()).add(finding.code)
        behaviour = behaviours.get(finding.component or "")
        is_meaningful = behaviour is not None and behaviour.verdict == "tight" and not analysis.world.is_paired
        drops = is_meaningful and finding.code == "unbound-ensures"
        findings.append(evolve(finding, severity="hint") if drops else finding)
    for name, facts in {facts.symbol.qualified_name: facts for facts in analysis.components}.items():
        for finding in behaviours[name].findings if name in behaviours else ():
            if said.get(name, set()).isdisjoint(_REPEATS.get(finding.code, ())):
                findings.append(softened(finding, facts))
    return findings


class _Identity:
    """Compares what it holds by identity."""

    __slots__ = ("held",)

    def __init__(self, held: object) -> None:
        self.held = held

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and other.held is self.held


def _judged(
    symbol: Symbol,
    twin: Symbol,
    examples: Examples | None,
    cases: Sequence[JsonTest],
    seen: Sequence[Observation],
    seed: int,
    budget: float,
) -> tuple[list[tuple[Symbol, object]], ComponentBehaviour]:
    """The behaviour, and a token from the memo of each declaration that was run for it.

    A contract depends on more than it mentions, such as the constructors that build its inputs.
    """
    try:
        contract = CompiledContract(twin)
        written = (_from_case(contract, case, examples.origin) for case in cases if examples)
        observed = (_from_fixture(contract, observation, symbol.world, examples) for observation in seen)
        evidence = judge(contract, filter(None, chain(written, observed)), seed=seed, budget=budget)
        if twin is not symbol:
            evidence = _moved(evidence, twin, symbol)
        findings = tuple([finding for rule in _RULES for finding in rule(symbol, evidence)])
    except InputError:
        raise
    except Exception:
        log_crash(symbol.qualified_name)
        return [], ComponentBehaviour("unknown", "the evaluator failed")
    tokens = [(used, used.memo.setdefault(_Identity, object())) for used in contract.machine.symbols]
    return tokens, ComponentBehaviour(evidence.verdict, evidence.reason, evidence.from_tests, findings, evidence)


def _moved(evidence: Evidence, twin: Symbol, symbol: Symbol) -> Evidence:
    """With the clauses that were found in the world of the fixtures placed in the file's own."""
    moved = {
        name: tuple(
            evolve(failure, clause=failure.clause._replace(owner=symbol))
            if failure.clause and failure.clause.owner is twin
            else failure
            for failure in failures
        )
        for name, failures in (("rejected", evidence.rejected), ("excluded", evidence.excluded))
    }
    return evolve(evidence, rejected=moved["rejected"], excluded=moved["excluded"])


def _from_case(contract: CompiledContract, case: JsonTest, origin: str) -> Example | None:
    try:
        given = plain_input(contract, case.input)
        output = plain_output(contract, given, case.output if case.has_output else ABSENT, case.after)
    except Mismatch as error:
        if contract.machine.is_late:
            return None
        raise InputError(f"{origin}:{case.line}: {error}") from None
    return Example(given, output, case.valid or output is None, TestOrigin(f"at {origin}:{case.line}"))


def _from_fixture(
    contract: CompiledContract, seen: Observation, world: World, examples: Examples | None
) -> Example | None:
    given, fixture = contract.input(seen.arguments), seen.fixture
    if not contract.is_well_shaped(given):
        return None
    region = contract.region(given)
    mutable = None if isinstance(region, Unknown) else {r for r, _ in region if r.cells}
    output = None
    if seen.results is not None and mutable is not None and mutable <= seen.changes.keys():
        output = Output(seen.results, {reference: seen.changes[reference] for reference in mutable})
        output = output if contract.is_well_shaped(given, output) else None
    if fixture.unit.is_root or examples is None:
        place = Place.of(world.root.symbols[fixture.declaration], seen.call)
        return Example(given, output, True, TestOrigin(f"in `{fixture.name}`", place))
    line = fixture.unit.source.position(fixture.offset + seen.call.start)[0] + 1
    return Example(given, output, True, TestOrigin(f"at {examples.origin}:{line}"))


def _with_fixtures(world: World, examples: Examples | None) -> World:
    """A file of fixtures is resolved as part of the program, in a world of its own that the static rules never see."""
    if examples is None or examples.fixtures is None or examples.text == world.root.source.text:
        return world
    if examples not in world.memo:
        program = evolve(world.program, others=(*world.program.others, examples.fixtures))
        wider = World(program, world.spec or world.spec_names)
        wider.memo[Examples] = unit = wider.units[len(program.files) - 1]
        if not world.root.source.faults and not any(_observed(symbol) for symbol in unit.symbols.values()):
            raise InputError(
                f"{examples.origin}:1: no test found; a fixture is a call of a component followed by `expect` or "
                "`assert`, in `Main` or a `{:test}` method"
            )
        world.memo[examples] = wider
    found: World = world.memo[examples]
    return found


def _observations(world: World) -> dict[Symbol, list[Observation]]:
    found: dict[Symbol, list[Observation]] = {}
    for unit in filter(None, (world.root, world.memo.get(Examples))):
        for symbol in unit.symbols.values():
            for observation in _observed(symbol):
                found.setdefault(observation.callee, []).append(observation)
    return found


def _observed(symbol: Symbol) -> tuple[Observation, ...]:
    if not symbol.is_routine or not is_entry_point(symbol):
        return ()
    try:
        return observations(symbol)
    except Exception:
        log_crash(symbol.qualified_name)
        return ()


def _cases_by_component(analysis: Analysis, examples: Examples) -> dict[Symbol, list[JsonTest]]:
    found: dict[Symbol, list[JsonTest]] = {}
    subjects: dict[object, Symbol | None] = {}
    for case in examples.cases:
        key = (case.method, frozenset(case.input))
        if key not in subjects:
            subjects[key] = _subject(analysis, case, f"{examples.origin}:{case.line}")
        if subject := subjects[key]:
            found.setdefault(subject, []).append(case)
    return found


def _subject(analysis: Analysis, case: JsonTest, where: str) -> Symbol | None:
    """The routine that a line tests. None where the program is too broken to tell, which is reported elsewhere."""
    options: list[ComponentFacts] = [facts for facts in analysis.components if facts.binding != "exempt"]
    if case.method is not None:
        named = [f for f in analysis.components if f".{f.symbol.qualified_name}".endswith(f".{case.method}")]
        options = [facts for facts in named if facts.symbol.qualified_name == case.method][:1] or named
    elif len(options) > 1:
        fitting = [facts for facts in options if _takes(facts.symbol, case)]
        if not fitting and not analysis.world.root.source.faults:
            names = listed(list(case.input)[:6], "and") or "no names"
            raise InputError(f"{where}: `input` has {names}, and no method has just those parameters")
        options = [facts for facts in fitting if not facts.is_helper] or fitting
    if len(options) == 1:
        return options[0].symbol
    if analysis.world.root.source.faults:
        return None
    if options:
        names = listed([facts.symbol.qualified_name for facts in options[:4]], "or")
        raise InputError(f'{where}: this test could be for {names}; say which with "method"')
    problem = f"no method `{case.method}`" if case.method is not None else "no method with an output to test"
    raise InputError(f"{where}: the program has {problem}")


def _takes(symbol: Symbol, case: JsonTest) -> bool:
    parameters = signature(symbol).parameters
    return {p.name for p in parameters if not p.default} <= case.input.keys() - {"this"} <= {p.name for p in parameters}


def _counted(verb: str, *tallies: Tally) -> dict[str, object]:
    right, unknown = sum(tally.right for tally in tallies), sum(tally.unknown for tally in tallies)
    return {verb: right, "of": sum(tally.total for tally in tallies) - unknown, "unknown": unknown}
