"""The best clauses for one component."""

from attrs import frozen

from dafny_binding.fixes.advice import Advice, Suggestion
from dafny_binding.fixes.guards import Guards
from dafny_binding.fixes.proposing import candidates
from dafny_binding.fixes.terms import vocabulary
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.syntax import collector_paused


@frozen
class Effort:
    """Limits on work, never on time, so that the same text always gets the same answer."""

    functions: int
    width: int
    guarded: int
    offered: int


QUICK = Effort(functions=12, width=4, guarded=5, offered=3)
THOROUGH = Effort(functions=40, width=8, guarded=20, offered=5)


def advise(symbol: Symbol, effort: Effort = THOROUGH, *, seed: int = 0) -> Advice:
    """Postconditions to add to a routine of the root file."""
    name = symbol.qualified_name
    if symbol.declaration.damage == "header":
        return Advice(component=name)
    with collector_paused():
        words = vocabulary(symbol)
        found = candidates(words, effort.functions, effort.width)[: effort.guarded]
        guarded = sorted(filter(None, map(Guards(words).guarded, found)), key=lambda candidate: candidate.cost)
    suggestions = [Suggestion(component=name, ensures=c.text, origin=c.origin, needs=c.needs) for c in guarded]
    return Advice(component=name, suggestions=tuple(suggestions[: effort.offered]))
