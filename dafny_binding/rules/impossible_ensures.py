"""`impossible-ensures`: nothing can meet a postcondition that is taken on trust."""

from collections.abc import Iterator

from dafny_binding.phrases import excerpt, listed
from dafny_binding.rules.findings import Finding, Note, Place, RuleOptions, clause_place, display_name
from dafny_binding.semantics.components import ComponentFacts
from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import PlacedClause, clauses, implementation
from dafny_binding.semantics.reasoner.promises import Unmet
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.vacuity.contracts import is_lemma, vacuity

_MAX_QUOTED = 3
_MAX_NOTES = 10


def impossible_ensures(facts: ComponentFacts, _: RuleOptions) -> Iterator[Finding]:
    symbol = facts.symbol
    unmet = vacuity(symbol).unmet
    if unmet is None:
        return
    shown = ", ".join(f"{name} = {value}" for name, value in unmet.input)
    opening = f"For {shown}, nothing" if shown else "Nothing"
    given = f", given {_quoted(unmet.premises, 'its preconditions')}" if unmet.premises else ""
    together = " together" if len(unmet.clauses) > 1 else ""
    message = (
        f"{opening} can meet {_quoted(unmet.clauses, 'the postconditions')}{together}{given}. Dafny takes "
        f"{display_name(symbol)} on trust, so it proves anything after such a call. {_advice(symbol, unmet)}"
    )
    others = [*unmet.premises, *unmet.clauses[:-1]][:_MAX_NOTES]
    notes = tuple([Note(Place.of(*placed), "It conflicts with this clause.") for placed in others])
    witness = {"input": dict(unmet.input)} if unmet.input else None
    place = clause_place(symbol, *unmet.clauses[-1])
    yield Finding("impossible-ensures", message, place, symbol.qualified_name, notes, witness)


def unread_state(symbol: Symbol, unmet: Unmet) -> Symbol | None:
    """A function with neither a body nor `reads`, whose value the postconditions expect the routine to change."""
    if not _expects_change(unmet) or symbol.kind != "method":
        return None
    for _, clause in unmet.clauses:
        for use in resolution(symbol).part(clause).uses:
            if use.symbol.is_function and implementation(use.symbol) is None and not clauses(use.symbol, "reads"):
                return use.symbol
    return None


def _expects_change(unmet: Unmet) -> bool:
    return bool(unmet.premises) or any("old(" in owner.text(clause) for owner, clause in unmet.clauses)


def _quoted(placed: tuple[PlacedClause, ...], otherwise: str) -> str:
    texts = [excerpt(owner.text(clause.expressions[0])) for owner, clause in placed]
    return listed(texts) if len(texts) <= _MAX_QUOTED else otherwise


def _advice(symbol: Symbol, unmet: Unmet) -> str:
    if unmet.input:
        return "Correct the clause, or add a `requires` that rules this input out."
    if function := unread_state(symbol, unmet):
        frame = "a `reads` clause" if function.is_static else "`reads this`"
        return f"`{function.name}` has no `reads`, so it is the same in every state. Give it {frame}."
    is_stateful = symbol.kind == "method" and not is_lemma(symbol) and not symbol.is_static
    is_held_still = any("unchanged" in owner.text(clause) for owner, clause in unmet.clauses)
    if is_stateful and _expects_change(unmet) and not is_held_still:
        return "Correct the clause, or add to `modifies` what it is to change."
    return "Correct the clause."
