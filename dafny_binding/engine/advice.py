"""Suggested clauses for the components of a program, and the changes that add the safe ones."""

from collections.abc import Collection

from attrs import evolve, field, frozen

from dafny_binding.codes import UNBOUND, WANTS_CLAUSES
from dafny_binding.engine.options import Options, Search
from dafny_binding.engine.report import line_of
from dafny_binding.engine.surfaces import Surfaces, analyse
from dafny_binding.errors import InputError, crash_report
from dafny_binding.fixes.actions import addition, subject, takes_clauses
from dafny_binding.fixes.layout import change
from dafny_binding.rules.findings import Finding
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.sources.loader import Loaded
from dafny_binding.suggestions.advice import Advice, Suggestion, clause_texts
from dafny_binding.suggestions.rank import advise, obstacle
from dafny_binding.syntax import File, parse_source
from dafny_binding.syntax.edits import Change
from dafny_binding.testcases.files import Examples
from dafny_binding.testcases.matching import MatchedTests

__all__ = ["Advice", "Application", "ComponentAdvice", "FileAdvice", "Suggestion", "clause_texts"]

_MOST_ROUNDS = 8


@frozen(eq=False)
class ComponentAdvice:
    """The advice for one component. It is `optional` if the contract only allows several outputs, which may be meant.

    `obstacle` says why no clause was looked for.
    """

    symbol: Symbol = field(repr=False)
    line: int
    advice: Advice
    optional: bool = False
    obstacle: str | None = None


@frozen
class FileAdvice:
    """The advice for a program, in the order of its text. With `errors`, something was not checked."""

    components: tuple[ComponentAdvice, ...]
    errors: tuple[str, ...] = ()


@frozen
class Application:
    """Clauses to add. Each change is to the text that the one before it gives."""

    changes: tuple[Change, ...] = ()
    added: tuple[Suggestion, ...] = ()
    errors: tuple[str, ...] = ()


def advise_file(
    loaded: Loaded, tests: Examples | None, options: Options, only: Collection[str] | None = None
) -> FileAdvice:
    """For the findings that the user has not silenced. Raises `InputError` if the tests cannot be used.

    With a toolchain, Dafny is asked about the best clauses. `only` has the names of the components to look at.
    """
    search = options.search(loaded.config)
    surfaces = with_bound_behaviour(analyse(loaded), tests, search)
    findings = [finding for finding in surfaces.shown() if only is None or finding.component in only]
    found = advise_on(surfaces, findings, tests, search)
    if options.toolchain is None:
        return found
    from dafny_binding.engine.proofs import proved

    entries, errors = [], list(found.errors)
    for entry in found.components:
        advice, failures = proved(loaded, surfaces.analysis, entry.advice, options)
        entries.append(evolve(entry, advice=advice))
        errors += failures
    return FileAdvice(tuple(entries), tuple(errors))


def with_bound_behaviour(surfaces: Surfaces, tests: Examples | None, search: Search) -> Surfaces:
    """Runs the contracts where that can matter: an unbound one wants a clause whatever it does."""
    if tests or any(facts.binding == "bound" for facts in surfaces.analysis.components):
        surfaces = surfaces.with_behaviour(lambda: tests, search)
    if surfaces.bad_tests:
        raise InputError(surfaces.bad_tests)
    return surfaces


def advise_on(
    surfaces: Surfaces, findings: list[Finding], tests: Examples | None, search: Search, most: int | None = None
) -> FileAdvice:
    """For the components that these findings are about, or the first few. A crash costs one its advice."""
    analysis = surfaces.analysis
    codes: dict[Symbol, set[str]] = {}
    for finding in findings:
        # A hint about a clause that binds is a remark on a redundant one, or on a helper.
        is_wanted = finding.code in WANTS_CLAUSES and (finding.severity != "hint" or finding.code in UNBOUND)
        if is_wanted and (symbol := subject(analysis.world, finding)) and takes_clauses(symbol):
            codes.setdefault(symbol, set()).add(finding.code)
    entries, errors = [], list(filter(None, [surfaces.crash()]))
    for symbol in [facts.symbol for facts in analysis.components if facts.symbol in codes][:most]:
        try:
            advice = advise_component(surfaces, symbol, tests, search)
        except InputError:
            raise
        except Exception as error:
            errors.append(crash_report(error, f"`{symbol.qualified_name}`"))
            continue
        is_optional = codes[symbol] == {"loose-ensures"}
        entries.append(ComponentAdvice(symbol, line_of(symbol), advice, is_optional, obstacle(symbol)))
    return FileAdvice(tuple(entries), tuple(errors))


def advise_component(surfaces: Surfaces, symbol: Symbol, tests: Examples | None, search: Search) -> Advice:
    """Its clauses are held to the very tests that its contract is run on. Raises `InputError` for a malformed one."""
    world = surfaces.analysis.world
    if (MatchedTests, tests) not in world.memo:
        world.memo[MatchedTests, tests] = MatchedTests(world, surfaces.analysis.components, tests)
    own_tests = world.memo[MatchedTests, tests].of(symbol)
    return advise(symbol, seed=search.seed, budget=search.budget, tests=own_tests.examples)


def application(loaded: Loaded, tests: Examples | None, options: Options, found: FileAdvice) -> Application:
    """Adds the clauses that have evidence, and looks again at those components until there is nothing to add."""
    changes: list[Change] = []
    added: list[Suggestion] = []
    for _ in range(_MOST_ROUNDS):
        chosen = [entry for entry in found.components if entry.advice.safe and not entry.optional]
        if found.errors or not chosen:
            break
        edits = [edit for entry in chosen for edit in addition(entry.symbol, entry.advice.safe).edits]
        changes.append(change(chosen[0].symbol.unit, *edits))
        added += [suggestion for entry in chosen for suggestion in entry.advice.safe]
        root = loaded.program.root
        source = parse_source(changes[-1].apply(root.source.text), root.source)
        loaded = evolve(loaded, program=evolve(loaded.program, root=File(root.path, source)))
        found = advise_file(loaded, tests, options, {entry.advice.component for entry in chosen})
    return Application(tuple(changes), tuple(added), found.errors)
