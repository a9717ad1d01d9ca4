"""`open-spec`: the solution wrote part of its own specification."""

from collections.abc import Iterator

from dafny_binding.rules.findings import Finding, Note, Place, RuleOptions, display_name
from dafny_binding.rules.spec_altered import chain
from dafny_binding.semantics.components import Component
from dafny_binding.semantics.departures import ALTERING, departures


def open_spec(component: Component, _: RuleOptions) -> Iterator[Finding]:
    symbol = component.symbol
    if component.binding == "exempt" or component.is_helper:
        return
    for route in departures(symbol):
        kind, supplied, original = route.mark.value
        if kind in ALTERING:
            continue
        name = display_name(supplied)
        gap = "leaves without a definition or a contract" if original else "uses and does not declare"
        message = (
            f"The contract of {display_name(symbol)} depends on {name}, which the spec {gap}, "
            f"so the solution decides what is right. Define {name} in the spec."
        )
        notes = (*chain(symbol, route), Note(Place.name_of(supplied), f"The solution defines {name} here."))
        yield Finding("open-spec", "warning", message, Place.name_of(symbol), symbol.qualified_name, notes)
