"""`missing-ensures` and `unbound-ensures`, the two ways to fail the gate."""

from collections.abc import Iterator

from dafny_binding.codes import Severity
from dafny_binding.phrases import excerpt, listed
from dafny_binding.rules.findings import Finding, Place, clause_place, display_name
from dafny_binding.semantics.components import ComponentFacts
from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import clauses, signature
from dafny_binding.semantics.pairing.spec import counterpart
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.fits import fitting_functions
from dafny_binding.semantics.vacuity.silence import reason_for_silence


def unbound(component: ComponentFacts) -> Iterator[Finding]:
    """For a component that is `missing` or `inline`. The advice depends on every function in scope."""
    symbol = component.symbol
    # The spec's functions were not written for a helper that the solution adds.
    fitting = [] if component.is_helper else [function.name for function in fitting_functions(symbol)]
    advice = f"Going by its signature, {listed(fitting, 'or')} would fit." if fitting else None
    if component.binding == "missing":
        yield _missing(symbol, advice)
        return
    own = [p.placed for p in component.postconditions if p.placed.owner is symbol]
    place = clause_place(symbol, *own[0]) if own else Place.name_of(symbol)
    message = f"postcondition references no spec predicate: {_what_it_uses(component)}. {advice or _fallback(symbol)}"
    severity: Severity = "warning" if symbol.world.is_paired else "information"
    yield Finding("unbound-ensures", message, place, symbol.qualified_name, severity=severity)


def _missing(symbol: Symbol, advice: str | None) -> Finding:
    """A paired spec asks for a contract whatever the author's reasons, so only without one is it ever a hint."""
    place = Place.name_of(symbol)
    if reason := None if symbol.world.is_paired else reason_for_silence(symbol):
        message = f"{display_name(symbol)} has no postcondition. That may be right, since {reason}."
        return Finding("missing-ensures", message, place, symbol.qualified_name, severity="hint")
    fact = f"{display_name(symbol)} has no postcondition, so Dafny proves nothing about {_outputs(symbol)}."
    message = f"{fact} Add an `ensures`. {advice}" if advice else f"{fact} Add an `ensures` that says what is right."
    return Finding("missing-ensures", message, place, symbol.qualified_name)


def _outputs(symbol: Symbol) -> str:
    if results := signature(symbol).results:
        return listed([result.name for result in results[:5]], "or")
    frames = [owner.text(frame) for owner, clause in clauses(symbol, "modifies") for frame in clause.expressions]
    return f"what it does to {listed([excerpt(f, 30) for f in frames[:3]], 'or')}" if frames else "the new object"


def _what_it_uses(component: ComponentFacts) -> str:
    symbol = component.symbol
    parts = [resolution(symbol).part(postcondition.placed.clause) for postcondition in component.postconditions]
    used = [use.symbol for part in parts for use in part.uses if use.symbol.is_function and use.symbol is not symbol]
    if not used or not symbol.world.is_paired:
        return f"{display_name(symbol)} states its contract in place"
    why = "differs from the spec's" if counterpart(used[0]) else "is not part of the spec"
    return f"{display_name(symbol)} relies on `{used[0].name}`, which {why}"


def _fallback(symbol: Symbol) -> str:
    if symbol.world.is_paired:
        return "State it with the spec's functions, or add a predicate to the spec."
    return "Name it with a predicate that can be reviewed on its own."
