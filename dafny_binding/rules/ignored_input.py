"""`ignored-input`: there are inputs and outputs, and no postcondition depends on an input."""

from collections.abc import Iterator

from dafny_binding.codes import Severity
from dafny_binding.phrases import listed
from dafny_binding.rules.findings import Finding, Note, Place, RuleOptions, display_name
from dafny_binding.semantics.components import ComponentFacts, is_answerable
from dafny_binding.semantics.pairing.spec import fills_hole
from dafny_binding.semantics.vacuity.contracts import vacuity
from dafny_binding.semantics.vacuity.inputs import dropping_function, ignored_inputs
from dafny_binding.semantics.vacuity.outputs import outputs
from dafny_binding.semantics.vacuity.silence import is_taken_on_trust

_MOST_NAMED = 5


def ignored_input(facts: ComponentFacts, _: RuleOptions) -> Iterator[Finding]:
    symbol = facts.symbol
    # Beside a spec, a contract that is stated in place has a warning already, which names what to use.
    if not is_answerable(facts) or (facts.binding == "inline" and symbol.world.is_paired):
        return
    found = ignored_inputs(symbol)
    if found is None:
        return
    # A function depends on its arguments with no promise, and one without a body may be abstract on purpose.
    if symbol.is_function and not (found.mention or fills_hole(symbol)):
        return
    # A contract that says nothing of any output, or that no call reaches, has a finding that says more.
    vacuous = vacuity(symbol)
    if vacuous.conflict or vacuous.is_total or 0 < len(vacuous.free) == len(outputs(symbol)):
        return
    names = listed([parameter.name for parameter in found.parameters[:_MOST_NAMED]], "or")
    them = "them" if len(found.parameters) > 1 else "it"
    cause, advice, notes = "", f"Add an `ensures` that relates the outputs to {them}.", []
    if found.mention and (culprit := dropping_function(symbol, found.mention)):
        cause = f" `{found.mention.name}` is passed on to `{culprit.name}`, which never uses it."
        advice = f"Is `{culprit.name}` complete?"
        notes.append(Note(Place.name_of(culprit), "This function drops it."))
    elif found.mention:
        cause = f" `{found.mention.name}` is mentioned, but makes no difference to the clause."
    fact = f"No postcondition of {display_name(symbol)} depends on {names}, so a body may ignore {them}."
    is_cautious = is_taken_on_trust(symbol) and not (found.mention or symbol.world.is_paired)
    severity: Severity = "hint" if is_cautious else "warning"
    place = Place.name_of(symbol) if symbol.routine.inherits_signature else Place.of(symbol, found.parameters[0])
    yield Finding(
        "ignored-input", f"{fact}{cause} {advice}", place, symbol.qualified_name, tuple(notes), severity=severity
    )
