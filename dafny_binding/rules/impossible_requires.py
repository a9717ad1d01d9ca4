"""`impossible-requires`: no call can meet the precondition."""

from collections.abc import Iterator

from dafny_binding.phrases import excerpt, listed
from dafny_binding.rules.findings import Finding, Note, Place, RuleOptions, clause_place, display_name
from dafny_binding.semantics.components import ComponentFacts
from dafny_binding.semantics.names.signatures import PlacedClause
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.vacuity.contracts import vacuity
from dafny_binding.syntax import nodes as n

_MAX_QUOTED = 4


def impossible_requires(component: ComponentFacts, _: RuleOptions) -> Iterator[Finding]:
    symbol = component.symbol
    conflict = vacuity(symbol).conflict
    if isinstance(conflict, n.Variable):
        yield _of_parameter(symbol, conflict)
    elif conflict:
        yield _of_clauses(symbol, conflict)


def _of_parameter(symbol: Symbol, parameter: n.Variable) -> Finding:
    message = (
        f"No call can meet the precondition of {display_name(symbol)}: the type of `{parameter.name}` has no value. "
        "Dafny therefore accepts any body and any postcondition. Correct the type's constraint."
    )
    is_written_here = parameter in symbol.routine.parameters
    place = Place.of(symbol, parameter) if is_written_here else Place.name_of(symbol)
    return Finding("impossible-requires", message, place, symbol.qualified_name)


def _of_clauses(symbol: Symbol, conflict: tuple[PlacedClause, ...]) -> Finding:
    texts = [excerpt(owner.text(clause.expressions[0])) for owner, clause in conflict[:_MAX_QUOTED]]
    if len(conflict) == 1:
        reason = (
            "it requires `false`" if texts == ["false"] else f"no arguments of the declared types meet {listed(texts)}"
        )
    else:
        reason = f"{listed(texts) if len(conflict) <= _MAX_QUOTED else 'its preconditions'} contradict each other"
    message = (
        f"No call can meet the precondition of {display_name(symbol)}: {reason}. "
        "Dafny therefore accepts any body and any postcondition. Correct or remove a `requires`."
    )
    notes = tuple([Note(Place.of(*placed), "It conflicts with this precondition.") for placed in conflict[:-1][:10]])
    place = clause_place(symbol, *conflict[-1])
    return Finding("impossible-requires", message, place, symbol.qualified_name, notes)
