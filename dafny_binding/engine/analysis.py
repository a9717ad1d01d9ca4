"""Surface B: the static analysis of one file, redone after an edit only where the edit reaches."""

import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from attrs import Factory, evolve, frozen

from dafny_binding.codes import HOLLOW, RANK
from dafny_binding.errors import crash_report
from dafny_binding.host import collector_paused
from dafny_binding.rules import registry
from dafny_binding.rules.findings import Finding, RuleOptions
from dafny_binding.rules.skipped_proof import Account, account
from dafny_binding.semantics.components import ComponentFacts, component
from dafny_binding.semantics.symbols import Symbol, per_symbol
from dafny_binding.semantics.trust.reliance import reliance
from dafny_binding.semantics.world import Spec, World
from dafny_binding.syntax import Program

_DEFAULTS = RuleOptions()


@frozen(eq=False)
class Analysis:
    """Every routine of the root file, and the findings before any setting or ignore comment.

    It points into the world, so it holds only until its `Checker` is updated again. `crash` tells of a failed rule.
    """

    world: World
    components: list[ComponentFacts]
    findings: list[Finding]
    crash: str | None = None
    account: Account = Factory(lambda: Account({}, {}))
    is_complete: bool = True
    """False for an editor's `glance` at an edit, in which most is still that of the version before."""

    def hollow(self) -> set[str]:
        """The qualified names of the hollow components. Those that rest on an assumption are among them."""
        grave = (f for f in self.findings if f.code in HOLLOW and RANK[f.severity] >= RANK["warning"])
        return {f.component or "" for f in grave if f.assumption is None} | self.account.counts.keys()

    def assumption_count(self, name: str) -> int:
        """On how many assumptions a declaration rests, its own included, that are more than information."""
        return self.account.counts.get(name, 0)

    def component(self, name: str | None) -> ComponentFacts | None:
        return next((facts for facts in self.components if facts.symbol.qualified_name == name), None)


class Checker:
    """The static analysis of one file through its versions. Use it from one thread at a time."""

    def __init__(self) -> None:
        self._options = _DEFAULTS
        self._world: World | None = None
        self._slow_routine: str | None = None

    def update(self, program: Program, spec: Spec = None, options: RuleOptions = _DEFAULTS) -> Analysis:
        with collector_paused():
            return _analyse(self.follow(program, spec, options), options)

    def follow(self, program: Program, spec: Spec, options: RuleOptions) -> World:
        """Takes in a version, and judges nothing yet."""
        # If an update fails half-way, the next one starts afresh.
        previous, self._world = self._world, None
        if previous is None or options != self._options:
            self._world, self._options = World(program, spec), options
        else:
            self._world = previous.updated(program, spec)
        return self._world

    def judge_if_quick(self, symbol: Symbol, seconds: float) -> Analysis | None:
        """What the rules say of one routine, or None if it was the last to take more processor time than this."""
        if symbol.qualified_name == self._slow_routine:
            return None
        started = time.thread_time()
        components, parts = _judge_all([symbol], self._options)
        self._slow_routine = symbol.qualified_name if time.thread_time() - started > seconds else None
        return Analysis(symbol.world, components, *_joined(parts), is_complete=False)

    def work_ahead(self, seconds: float) -> bool:
        """Does part of the next `update`, a declaration at a time. Returns whether it got through them all."""
        world, deadline = self._world, time.monotonic() + seconds
        if world is None:
            return True
        with collector_paused():
            for symbol in world.root.symbols.values():
                if world.memo.get((Checker, symbol)):
                    continue
                world.memo[Checker, symbol] = True
                try:
                    _judge_all([symbol], self._options)
                    reliance(world).rests_on(symbol)
                except Exception:
                    # The update starts afresh, and reports the crash if it meets it too.
                    self._world = None
                    return True
                if time.monotonic() > deadline:
                    return False
        return True


def softened(finding: Finding, facts: ComponentFacts) -> Finding:
    """Dafny's proof of its callers covers what a helper does."""
    return evolve(finding, severity="hint") if facts.is_helper else finding


class _Found(NamedTuple):
    findings: list[Finding]
    crash: str | None


class _Judged(NamedTuple):
    facts: ComponentFacts
    found: _Found


def _analyse(world: World, options: RuleOptions) -> Analysis:
    of_file = _run([partial(rule.check, world) for rule in registry.rules(registry.FileRule)], None)
    components, parts = _judge_all(world.root.symbols.values(), options)
    across = _run([partial(rule.check, world, options) for rule in registry.rules(registry.ProgramRule)], None)
    findings, crash = _joined([of_file, *parts, across])
    return Analysis(world, components, findings, crash, Account({}, {}) if across.crash else account(world, options))


def _judge_all(symbols: Iterable[Symbol], options: RuleOptions) -> tuple[list[ComponentFacts], list[_Found]]:
    components, parts = [], []
    for symbol in symbols:
        judged: _Judged | None = symbol.memo.get(_Judged)
        if judged is None:
            if not symbol.name:
                continue
            if not symbol.is_routine:
                parts.append(_definition_findings(symbol))
                continue
            judged = symbol.memo[_Judged] = _judge(symbol, options)
        components.append(judged.facts)
        if judged.facts.binding in ("missing", "inline"):
            parts.append(_gate_findings(judged.facts))
        parts.append(judged.found)
    return components, parts


def _joined(parts: list[_Found]) -> _Found:
    findings = [finding for part in parts for finding in part.findings]
    return _Found(findings, next((part.crash for part in parts if part.crash), None))


def _judge(symbol: Symbol, options: RuleOptions) -> _Judged:
    try:
        facts = component(symbol)
    except Exception as error:
        crash = crash_report(error, f"`{symbol.qualified_name}`")
        return _Judged(ComponentFacts(symbol, "unknown", (), (), False), _Found([], crash))
    checks = [partial(rule.check, facts, options) for rule in registry.rules(registry.RoutineRule)]
    return _Judged(facts, _run(checks, facts))


@per_symbol
def _definition_findings(symbol: Symbol) -> _Found:
    return _run([partial(rule.check, symbol) for rule in registry.rules(registry.DefinitionRule)], None)


def _gate_findings(facts: ComponentFacts) -> _Found:
    """They are cached apart from the others, since any function in scope may change the advice and nothing else."""
    symbol = facts.symbol
    cached: tuple[object, _Found] | None = symbol.memo.get(registry.GateRule)
    if cached is None or cached[0] is not symbol.parent.memo:
        checks = [partial(rule.check, facts) for rule in registry.rules(registry.GateRule)]
        cached = symbol.memo[registry.GateRule] = (symbol.parent.memo, _run(checks, facts))
    return cached[1]


def _run(checks: Iterable[Callable[[], Iterable[Finding]]], facts: ComponentFacts | None) -> _Found:
    """A rule that crashes does not keep the others from running."""
    findings: list[Finding] = []
    crash = None
    for check in checks:
        try:
            findings += [softened(finding, facts) if facts else finding for finding in check()]
        except Exception as error:
            crash = crash_report(error, f"`{facts.symbol.qualified_name}`" if facts else "the file")
    return _Found(findings, crash)
