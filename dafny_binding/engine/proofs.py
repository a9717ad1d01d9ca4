"""Dafny's word on the best few clauses. `proved` runs it, and an editor schedules the `trials` itself."""

from collections.abc import Iterable

from attrs import evolve, field, frozen

from dafny_binding.engine.analysis import Analysis
from dafny_binding.engine.options import Options
from dafny_binding.engine.submission import request_for
from dafny_binding.engine.toolchain import verify_all
from dafny_binding.engine.verification import verification
from dafny_binding.fixes.actions import addition
from dafny_binding.semantics.components import component
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.world import World
from dafny_binding.sources.loader import Loaded
from dafny_binding.suggestions.advice import Advice, Suggestion
from dafny_binding.syntax import File, parse_source
from dafny_binding.syntax.edits import edited
from dafny_binding.verifier import Request, Result

_PROVE_ANYTHING = ("skipped-proof", "impossible-requires")


@frozen(eq=False)
class ClauseTrial:
    """The file with one clause added. It shares no cache with the analysis that it came from, so it outlasts edits."""

    suggestion: Suggestion
    request: Request
    analysis: Analysis = field(repr=False)


def proved(loaded: Loaded, analysis: Analysis, advice: Advice, options: Options) -> tuple[Advice, list[str]]:
    """The advice with Dafny's word on it, and why any run of Dafny failed."""
    runs = trials(loaded, analysis, advice, options)
    results = verify_all([trial.request for trial in runs], options)
    failures = [result.reason for result in results if result.verdict == "error"]
    return with_proofs(advice, zip(runs, results, strict=True)), failures


def trials(loaded: Loaded, analysis: Analysis, advice: Advice, options: Options, *, most: int = 3) -> list[ClauseTrial]:
    """There are none where a proof would mean nothing: without a body, or with one that assumes what it should show."""
    symbol = _routine(analysis.world, advice.component)
    is_void = any(f.code in _PROVE_ANYTHING and f.component == advice.component for f in analysis.findings)
    if symbol is None or is_void or symbol.routine.body is None or analysis.world.root.source.faults:
        return []
    found = []
    for suggestion in dict.fromkeys([*advice.suggestions[:most], *advice.together]):
        if suggestion.counterexample is None:
            root = loaded.program.root
            text = edited(root.source.text, addition(symbol, (suggestion,)).edits)
            program = evolve(loaded.program, root=File(root.path, parse_source(text, root.source)))
            world = World(program, loaded.spec)
            after = Analysis(world, [component(s) for s in filter(None, [_routine(world, advice.component)])], [])
            request = request_for(evolve(loaded, program=program), after, options)
            found.append(ClauseTrial(suggestion, request, after))
    return found


def with_proofs(advice: Advice, outcomes: Iterable[tuple[ClauseTrial, Result]]) -> Advice:
    """The advice with what Dafny said of each trial. A proved clause passes those that are no stronger."""
    judged = {trial.suggestion: _judged(trial, result) for trial, result in outcomes}
    ranked: list[Suggestion] = []
    for suggestion in (judged.get(s, s) for s in advice.suggestions):
        place = len(ranked)
        while suggestion.evidence == "verified" and place and _gives_way(ranked[place - 1], suggestion):
            place -= 1
        ranked.insert(place, suggestion)
    return evolve(advice, suggestions=tuple(ranked), together=tuple(judged.get(s, s) for s in advice.together))


def _judged(trial: ClauseTrial, result: Result) -> Suggestion:
    verdict = verification(trial.analysis, result).components.get(trial.suggestion.component)
    if verdict is not None and verdict.proved:
        return evolve(trial.suggestion, evidence="verified", unproved=None)
    return evolve(trial.suggestion, unproved=(verdict and verdict.reason) or result.reason)


def _gives_way(earlier: Suggestion, proved: Suggestion) -> bool:
    return earlier.unproved is not None and earlier.origin != "spec" and earlier.rejected <= proved.rejected


def _routine(world: World, name: str) -> Symbol | None:
    return next((s for s in world.root.symbols.values() if s.is_routine and s.qualified_name == name), None)
