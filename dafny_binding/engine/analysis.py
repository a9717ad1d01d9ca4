"""The static analysis of one file, redone after an edit only where the edit reaches."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from attrs import evolve, frozen

from dafny_binding.codes import HOLLOW, RANK
from dafny_binding.host import collector_paused
from dafny_binding.rules import registry
from dafny_binding.rules.findings import Finding, RuleOptions
from dafny_binding.rules.unbound import unbound
from dafny_binding.semantics.components import ComponentFacts, component
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.world import Spec, World
from dafny_binding.syntax import Program


@frozen(eq=False)
class Analysis:
    """Every routine of the root file, and the findings before any setting or ignore comment.

    It points into the world, so it holds only until its `Checker` is updated again. `crashed` names the components
    (or, with "", the file) on which a rule failed, so that their silence proves nothing.
    """

    world: World
    components: list[ComponentFacts]
    findings: list[Finding]
    crashed: frozenset[str] = frozenset()

    def hollow(self) -> set[str]:
        """The qualified names of the hollow components."""
        return {f.component or "" for f in self.findings if f.code in HOLLOW and RANK[f.severity] >= RANK["warning"]}


class _Judged(NamedTuple):
    component: ComponentFacts
    findings: tuple[Finding, ...]
    crashed: bool


class Checker:
    """Follows one file through its versions. Use it from one thread at a time."""

    def __init__(self, options: RuleOptions | None = None) -> None:
        self.options = options or RuleOptions()
        self._world: World | None = None

    def update(self, program: Program, spec: Spec = None) -> Analysis:
        with collector_paused():
            # If an update fails half-way, the next one starts afresh.
            previous, self._world = self._world, None
            world = self._world = previous.updated(program, spec) if previous else World(program, spec)
            return self._analyse(world)

    def _analyse(self, world: World) -> Analysis:
        components: list[ComponentFacts] = []
        findings: list[Finding] = []
        crashed = {"" for rule in registry.FILE_RULES if not _run(partial(rule, world), findings, "the file")}
        for symbol in world.root.symbols.values():
            judged: _Judged | None = symbol.memo.get(_Judged)
            if judged is None:
                if not symbol.is_routine or not symbol.name:
                    continue
                judged = symbol.memo[_Judged] = self._judge(symbol)
            components.append(judged.component)
            if judged.component.binding in ("missing", "inline"):
                findings += _gate_findings(judged.component)
            findings += judged.findings
            if judged.crashed:
                crashed.add(symbol.qualified_name)
        return Analysis(world, components, findings, frozenset(crashed))

    def _judge(self, symbol: Symbol) -> _Judged:
        try:
            facts = component(symbol)
        except Exception:
            log_crash(symbol.qualified_name)
            return _Judged(ComponentFacts(symbol, "unknown", (), (), False), (), True)
        findings: list[Finding] = []
        ran = [_run(partial(r, facts, self.options), findings, symbol.qualified_name) for r in registry.COMPONENT_RULES]
        return _Judged(facts, tuple([softened(finding, facts) for finding in findings]), not all(ran))


def softened(finding: Finding, facts: ComponentFacts) -> Finding:
    """Dafny's proof of its callers covers what a helper does, unless the helper's own proof is skipped."""
    return evolve(finding, severity="hint") if facts.is_helper and finding.code != "skipped-proof" else finding


def log_crash(subject: str) -> None:
    """Call it while handling the exception."""
    import logging

    logging.getLogger("dafny_binding").exception("a rule failed on %s and was skipped there", subject)


def _gate_findings(facts: ComponentFacts) -> list[Finding]:
    """Cached apart from the others, since any function in scope may change the advice and nothing else."""
    symbol = facts.symbol
    cached: tuple[object, list[Finding]] | None = symbol.memo.get(unbound)
    if cached is None or cached[0] is not symbol.parent.memo:
        cached = symbol.memo[unbound] = (symbol.parent.memo, [])
        _run(lambda: [softened(unbound(facts), facts)], cached[1], symbol.qualified_name)
    return cached[1]


def _run(rule: Callable[[], Iterable[Finding]], findings: list[Finding], subject: str) -> bool:
    try:
        findings += list(rule())
    except Exception:
        log_crash(subject)
        return False
    return True
