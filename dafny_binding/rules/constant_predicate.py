"""`constant-predicate`: a predicate is always true or always false, and not by being a literal."""

from collections.abc import Iterator

from dafny_binding.phrases import excerpt, listed
from dafny_binding.rules.findings import Finding, Note, Place, RuleOptions, display_name
from dafny_binding.semantics.components import ComponentFacts
from dafny_binding.semantics.names.signatures import clauses
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.vacuity.constancy import Constancy
from dafny_binding.semantics.vacuity.contracts import vacuity

_MAX_QUOTED = 4
_MAX_NOTES = 10


def constant_predicate(facts: ComponentFacts, _: RuleOptions) -> Iterator[Finding]:
    symbol = facts.symbol
    found = vacuity(symbol).constant
    if found is None:
        return
    if found.value:
        allowed = " that its precondition allows" if clauses(symbol, "requires") else " of the declared types"
        message = (
            f"{display_name(symbol)} is true for all values{allowed}, so to require or to prove it says nothing. "
            "Say what it is to rule out, or write `true` if that is meant."
        )
    else:
        message = (
            f"{display_name(symbol)} is never true: {_reason(symbol, found)}. "
            "Dafny therefore proves anything from it, and that it never holds. Correct its definition."
        )
    notes = [Note(Place.of(symbol, claim), "This is part of the contradiction.") for claim in found.conflict]
    notes += [Note(Place.of(*premise), "So is this precondition.") for premise in found.premises]
    place = Place.name_of(symbol)
    yield Finding("constant-predicate", message, place, symbol.qualified_name, tuple(notes[:_MAX_NOTES]))


def _reason(symbol: Symbol, found: Constancy) -> str:
    texts = [excerpt(owner.text(clause.expressions[0])) for owner, clause in found.premises]
    texts += [excerpt(symbol.text(claim)) for claim in found.conflict]
    if len(texts) == 1:
        return f"{listed(texts)} never holds"
    return f"{listed(texts) if len(texts) <= _MAX_QUOTED else 'its conjuncts'} contradict each other"
