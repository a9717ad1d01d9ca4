"""`open-spec`: the solution wrote part of its own specification."""

from collections.abc import Iterator

from dafny_binding.phrases import listed
from dafny_binding.rules.findings import Finding, Note, Place, RuleOptions, display_name
from dafny_binding.rules.spec_altered import chain
from dafny_binding.semantics.components import ComponentFacts
from dafny_binding.semantics.pairing.departures import ALTERING, departures
from dafny_binding.semantics.pairing.spec import fills_hole
from dafny_binding.semantics.vacuity.contracts import is_lemma

_MAX_NAMED = 3


def open_spec(component: ComponentFacts, _: RuleOptions) -> Iterator[Finding]:
    symbol = component.symbol
    is_task_lemma = is_lemma(symbol) and fills_hole(symbol)
    if (component.binding == "exempt" and not is_task_lemma) or component.is_helper:
        return
    reached = [route for route in departures(symbol) if route.mark.value.kind not in ALTERING]
    if is_task_lemma:
        # A lemma about a function that is left to the solution is that function's contract.
        reached = [route for route in reached if not fills_hole(route.mark.value.symbol)]
    if not reached:
        return
    supplied = [route.mark.value for route in reached]
    names = listed([one.symbol.name for one in supplied[:_MAX_NAMED]])
    if len(supplied) > _MAX_NAMED:
        names = ", ".join(display_name(one.symbol) for one in supplied[:_MAX_NAMED]) + " and others"
    is_undeclared = all(one.kind == "undeclared" for one in supplied)
    gap = "uses and does not declare" if is_undeclared else "leaves without a definition or a contract"
    message = (
        f"The contract of {display_name(symbol)} depends on {names}, which the spec {gap}, "
        f"so the solution decides what is right. Define {'them' if supplied[1:] else 'it'} in the spec."
    )
    notes = chain(symbol, reached[0])
    notes += [
        Note(Place.name_of(one.symbol), f"The solution defines {display_name(one.symbol)} here.") for one in supplied
    ]
    yield Finding("open-spec", message, Place.name_of(symbol), symbol.qualified_name, tuple(notes))
