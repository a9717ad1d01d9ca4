"""Advice for every component of a file that wants a clause, and the text with the safe ones added."""

from collections.abc import Callable, Collection

from attrs import evolve, frozen

from dafny_binding.codes import UNBOUND
from dafny_binding.engine.analysis import Analysis, Checker, log_crash
from dafny_binding.engine.behaviour import behaviours, with_behaviour
from dafny_binding.engine.suppression import shown
from dafny_binding.fixes.actions import WANTS_CLAUSES, addition, subject
from dafny_binding.fixes.layout import change
from dafny_binding.rules.findings import RuleOptions
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.sources.config import Config
from dafny_binding.sources.loader import Loaded
from dafny_binding.suggestions.advice import Advice, Suggestion
from dafny_binding.suggestions.rank import advise
from dafny_binding.syntax import File, Program, parse_source
from dafny_binding.syntax.edits import Change
from dafny_binding.testcases.files import Examples
from dafny_binding.testcases.matching import fitting

_MOST_ROUNDS = 8


@frozen(kw_only=True)
class Search:
    """`prove` adds Dafny's word to advice. `honour_ignores` leaves out the components whose findings are silenced."""

    examples: Examples | None = None
    seed: int = 0
    budget: float = 1.0
    prove: Callable[[Loaded, Analysis, Advice], Advice] | None = None
    honour_ignores: bool = True


@frozen(eq=False)
class Advised:
    """An `optional` one is for a contract that only allows several outputs, which may be intended."""

    symbol: Symbol
    advice: Advice
    optional: bool


@frozen
class Application:
    """Each change is to the text that the one before it gives."""

    changes: tuple[Change, ...]
    added: tuple[Suggestion, ...]


def suggest(ast: Program, spec: Program | Collection[str] | None = None) -> tuple[Suggestion, ...]:
    """`ensures` clauses for each component that is unbound or weak, in the order of the text and best first.

    `spec` is as for `check_binding`. Bodies are run on generated inputs, in an evaluator that can reach nothing outside
    itself; no file is read and no process is started. The same program always gets the same answer.
    """
    if not isinstance(ast, Program):
        raise TypeError(f"suggest() takes the result of parse() or parse_file(), not {type(ast).__name__}")
    if not (spec is None or isinstance(spec, Program | Collection)) or isinstance(spec, str | bytes):
        raise TypeError("the spec is a parsed program or a collection of names; pass text to parse() first")
    found = _advised(Checker().update(ast, spec), Config(), Search(honour_ignores=False), None)
    return tuple(suggestion for entry in found for suggestion in entry.advice.suggestions)


def advise_file(loaded: Loaded, search: Search, only: Collection[str] | None = None) -> list[Advised]:
    """In the order of the text. `only` has the qualified names of the components to look at."""
    analysis = Checker(RuleOptions(loaded.config.trusted)).update(loaded.program, loaded.spec)
    found = _advised(analysis, loaded.config, search, only)
    if search.prove is None:
        return found
    return [evolve(entry, advice=search.prove(loaded, analysis, entry.advice)) for entry in found]


def application(loaded: Loaded, search: Search, advised: list[Advised]) -> Application:
    """Adds the clauses that have evidence, and looks again at those components until there is nothing to add."""
    changes: list[Change] = []
    added: list[Suggestion] = []
    for _ in range(_MOST_ROUNDS):
        chosen = [entry for entry in advised if entry.advice.safe and not entry.optional]
        if not chosen:
            break
        edits = [edit for entry in chosen for edit in addition(entry.symbol, entry.advice.safe).edits]
        changes.append(change(chosen[0].symbol.unit, *edits))
        added += [suggestion for entry in chosen for suggestion in entry.advice.safe]
        root = loaded.program.root
        source = parse_source(changes[-1].apply(root.source.text), root.source)
        loaded = evolve(loaded, program=evolve(loaded.program, root=File(root.path, source)))
        advised = advise_file(loaded, search, {entry.advice.component for entry in chosen})
    return Application(tuple(changes), tuple(added))


def _advised(analysis: Analysis, config: Config, search: Search, only: Collection[str] | None) -> list[Advised]:
    findings = analysis.findings
    if any(facts.binding == "bound" for facts in analysis.components):
        findings = with_behaviour(
            analysis, behaviours(analysis, search.examples, seed=search.seed, budget=search.budget)
        )
    if search.honour_ignores:
        findings = shown(analysis.world.root, findings, config.severities)
    codes: dict[Symbol, set[str]] = {}
    for finding in findings:
        # A hint about a clause that binds is a remark on a redundant one, or on a helper.
        is_wanted = finding.code in WANTS_CLAUSES and (finding.severity != "hint" or finding.code in UNBOUND)
        if is_wanted and (only is None or finding.component in only) and (symbol := subject(analysis, finding)):
            codes.setdefault(symbol, set()).add(finding.code)
    return [
        Advised(symbol, _advice(symbol, search), codes[symbol] == {"loose-ensures"})
        for symbol in (facts.symbol for facts in analysis.components)
        if symbol in codes
    ]


def _advice(symbol: Symbol, search: Search) -> Advice:
    """A crash costs one component its suggestions, and no more."""
    try:
        return advise(
            symbol,
            seed=search.seed,
            budget=search.budget,
            tests=fitting(search.examples.cases if search.examples else ()),
        )
    except Exception:
        log_crash(symbol.qualified_name)
        return Advice(component=symbol.qualified_name)
