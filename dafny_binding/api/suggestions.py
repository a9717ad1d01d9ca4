"""The library's call for suggested clauses."""

from collections.abc import Collection

from dafny_binding.api.arguments import analysed
from dafny_binding.engine.advice import advise_on, with_bound_behaviour
from dafny_binding.engine.options import Search
from dafny_binding.host import recursive
from dafny_binding.suggestions.advice import Suggestion
from dafny_binding.syntax import Program


@recursive
def suggest(ast: Program, spec: Program | Collection[str] | None = None) -> tuple[Suggestion, ...]:
    """`ensures` clauses for each component that is unbound or weak, in the order of the text and best first.

    `spec` is as for `check_binding`. Bodies are run on generated inputs, in an evaluator that can reach nothing outside
    itself; no file is read and no process is started. The same program always gets the same answer.
    """
    surfaces = with_bound_behaviour(analysed("suggest", ast, spec), None, Search())
    found = advise_on(surfaces, surfaces.findings(), None, Search())
    return tuple(suggestion for entry in found.components for suggestion in entry.advice.suggestions)
