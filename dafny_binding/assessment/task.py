"""What a task asks for, and which of the answer's routines that is."""

from collections.abc import Iterable, Sequence

from attrs import evolve, frozen

from dafny_binding.assessment.ties import Tie, ties
from dafny_binding.engine.analysis import Analysis, softened
from dafny_binding.rules import registry
from dafny_binding.rules.findings import RuleOptions
from dafny_binding.semantics.components import ComponentFacts, automatic_invariant, component, is_entry_point
from dafny_binding.semantics.names.mentions import mentions
from dafny_binding.semantics.names.signatures import postconditions
from dafny_binding.semantics.pairing.spec import (
    counterpart,
    is_abstract_member,
    is_declared_assumption,
    is_hole,
    is_placeholder,
)
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.vacuity.contracts import is_lemma
from dafny_binding.semantics.world import World
from dafny_binding.testcases.files import Examples
from dafny_binding.testcases.matching import routines_named, tested_routines


@frozen(eq=False)
class TaskEntry:
    """A routine of the answer that the task asks for. A function's contract may stand in the lemmas of its `ties`."""

    symbol: Symbol
    ties: tuple[Tie, ...] = ()

    @property
    def name(self) -> str:
        return self.symbol.qualified_name

    @property
    def is_proof(self) -> bool:
        return is_lemma(self.symbol)

    @property
    def is_declared(self) -> bool:
        """Whether the task gives its signature."""
        return counterpart(self.symbol) is not None

    @property
    def is_stated(self) -> bool:
        """Whether the task gives its contract. Otherwise the answer wrote its own."""
        originals = filter(None, map(counterpart, [self.symbol, *[tie.lemma for tie in self.ties]]))
        return any(_has_contract(original) for original in originals if original.is_routine)


@frozen(eq=False)
class TaskScope:
    """`absent` has the names that the task asks for and the answer lacks. `is_named` says that the caller chose."""

    entries: tuple[TaskEntry, ...]
    helpers: frozenset[Symbol]
    absent: tuple[str, ...] = ()
    is_named: bool = False


def task_of(analysis: Analysis, name: str | None, tests: Sequence[Examples]) -> TaskScope:
    """The routine of that name; else the spec's holes; else the routines that the tests fit; else all components."""
    world = analysis.world
    own = [facts.symbol for facts in analysis.components]
    tied = ties(own)
    asked = _named_in_spec(world, name) if name else _holes(world)
    if asked or name:
        chosen = [symbol for symbol in own if counterpart(symbol) in asked and _is_alike(symbol)]
        taken = set(map(counterpart, chosen))
        absent = [hole.qualified_name for hole in asked if hole not in taken]
        if name and not asked:
            chosen = [facts.symbol for facts in routines_named(analysis.components, name)]
            absent = [] if chosen else [name]
        chosen = _concrete(chosen)
        helpers = {symbol for symbol in own if symbol not in chosen and counterpart(symbol) is None}
        return TaskScope(_entries(chosen, tied), frozenset(helpers), tuple(absent), bool(name))
    candidates = [evolve(f, binding="bound") if f.symbol in tied else f for f in analysis.components]
    tested = _concrete(_tested(candidates, tests))
    chosen = tested or _unprompted(analysis, tied)
    helpers = {facts.symbol for facts in analysis.components if facts.is_helper}
    helpers |= {symbol for symbol in _used_by(chosen) if counterpart(symbol) is None}
    # Any other component is something more that the answer offers, and is held to the same.
    others = [f.symbol for f in analysis.components if f.binding != "exempt" and counterpart(f.symbol) is None]
    others = [symbol for symbol in others if symbol not in helpers and symbol not in chosen]
    chosen = _concrete([*chosen, *others])
    return TaskScope(_entries(chosen, tied), frozenset(helpers.difference(chosen)))


def with_roles(analysis: Analysis, helpers: Iterable[str], options: RuleOptions) -> Analysis:
    """The analysis in which just the routines of these names are helpers, whose findings are hints."""
    names = set(helpers)
    components, findings = [], analysis.findings
    for before in analysis.components:
        name = before.symbol.qualified_name
        facts = evolve(before, is_helper=name in names and (before.is_helper or before.binding != "exempt"))
        components.append(facts)
        if facts.is_helper and not before.is_helper:
            findings = [softened(found, facts) if found.component == name else found for found in findings]
        elif before.is_helper and not facts.is_helper:
            findings = [found for found in findings if found.component != name]
            if facts.binding in ("missing", "inline"):
                findings += [found for gate in registry.rules(registry.GateRule) for found in gate.check(facts)]
            findings += [found for rule in registry.rules(registry.RoutineRule) for found in rule.check(facts, options)]
    return evolve(analysis, components=components, findings=findings)


def _entries(chosen: list[Symbol], tied: dict[Symbol, list[Tie]]) -> tuple[TaskEntry, ...]:
    """A function with a contract of its own needs no lemma."""
    return tuple(
        [TaskEntry(symbol, () if postconditions(symbol) else tuple(tied.get(symbol, ()))) for symbol in chosen]
    )


def _spec_routines(world: World) -> list[Symbol]:
    """Only the spec's main file counts: what it includes is a library, and no task."""
    root = world.spec and world.spec.root.source
    units = [unit for unit in world.units if unit.is_spec and unit.source is root]
    return [symbol for unit in units for symbol in unit.symbols.values() if symbol.is_routine and symbol.name]


def _named_in_spec(world: World, name: str) -> list[Symbol]:
    return [facts.symbol for facts in routines_named(list(map(component, _spec_routines(world))), name)]


def _holes(world: World) -> list[Symbol]:
    """A function with neither a body nor a contract is one only if the spec has no other use for it."""
    routines = _spec_routines(world)
    holes = [s for s in routines if is_hole(s) or (is_placeholder(s) and component(s).binding != "exempt")]
    holes = [hole for hole in holes if not is_entry_point(hole)]
    blanks = [hole for hole in holes if hole.is_function and not postconditions(hole)]
    has_other_code = any(hole not in blanks and not is_lemma(hole) for hole in holes)
    used = {edge.target for user in routines if blanks and not is_lemma(user) for edge in mentions(user)}
    return [hole for hole in holes if hole not in blanks or not (has_other_code or hole in used)]


def _is_alike(symbol: Symbol) -> bool:
    original = counterpart(symbol)
    return original is not None and original.is_function == symbol.is_function


def _has_contract(routine: Symbol) -> bool:
    return bool(postconditions(routine) or automatic_invariant(routine))


def _concrete(chosen: list[Symbol]) -> list[Symbol]:
    """A member of a trait or of an abstract module gives way to one that implements it."""
    implemented = {symbol.name for symbol in chosen if not is_abstract_member(symbol)}
    return [symbol for symbol in chosen if not is_abstract_member(symbol) or symbol.name not in implemented]


def _tested(candidates: list[ComponentFacts], tests: Sequence[Examples]) -> list[Symbol]:
    """Of several routines that a test fits: the task's own, or else those that the others do not use."""
    found: dict[Symbol, None] = {}
    for file in tests:
        for fitting in tested_routines(candidates, file):
            declared = [symbol for symbol in fitting if counterpart(symbol)]
            found.update(dict.fromkeys(declared or outermost(fitting)))
    return list(found)


def _unprompted(analysis: Analysis, tied: dict[Symbol, list[Tie]]) -> list[Symbol]:
    """The entries where nothing says which they are. One that is bound counts even if another uses it."""
    given = [s for s in _spec_routines(analysis.world) if component(s).binding != "exempt" and not _is_assumed(s)]
    owing = [f for f in analysis.components if f.binding != "exempt" and not _is_assumed(counterpart(f.symbol))]
    if given:
        return [facts.symbol for facts in owing if counterpart(facts.symbol)]
    if owing:
        tops = outermost([facts.symbol for facts in owing])
        return [f.symbol for f in owing if f.symbol in tops or f.binding == "bound" or counterpart(f.symbol)]
    # An empty body may be a whole proof, so such a lemma is the task only if there is nothing else.
    lemmas = [s for s in _spec_routines(analysis.world) if is_placeholder(s) and is_lemma(s) and postconditions(s)]
    return outermost(list(tied)) or [f.symbol for f in analysis.components if counterpart(f.symbol) in lemmas]


def _is_assumed(original: Symbol | None) -> bool:
    """An axiom or an extern of the spec is there to be used, and is not asked for."""
    return (
        original is not None
        and is_declared_assumption(original)
        and getattr(original.declaration, "body", None) is None
    )


def outermost(symbols: list[Symbol]) -> list[Symbol]:
    """Those that none of the others uses."""
    if len(symbols) < 2:
        return symbols
    used = {found for symbol in symbols for found in _used_by([symbol]) if found is not symbol}
    return [symbol for symbol in symbols if symbol not in used] or symbols


def _used_by(users: list[Symbol]) -> set[Symbol]:
    """The root file's routines that these reach."""
    found: set[Symbol] = set()
    pending = list(users)
    for user in pending:
        reached = [edge.target for edge in mentions(user) if edge.target.is_routine and edge.target.unit.is_root]
        pending += [symbol for symbol in reached if symbol not in found]
        found.update(reached)
    return found
