"""`unconstrained-output`: nothing depends on an output, on a field of one, or on a field of an action's next state."""

from collections.abc import Iterator, Sequence

from attrs import evolve

from dafny_binding.phrases import excerpt, listed
from dafny_binding.rules.findings import Finding, Note, Place, RuleOptions, clause_place, display_name
from dafny_binding.semantics.components import ComponentFacts, is_answerable
from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import implementation
from dafny_binding.semantics.pairing.spec import fills_hole
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.vacuity.actions import action_called, loose_steps
from dafny_binding.semantics.vacuity.contracts import FreeOutput, is_lemma, vacuity
from dafny_binding.semantics.vacuity.free_fields import FreeFields, free_fields
from dafny_binding.semantics.vacuity.outputs import DeclaredOutput, possible_aliases, unmentioned_results
from dafny_binding.semantics.vacuity.selections import Selection
from dafny_binding.semantics.vacuity.silence import external_source, is_passed_on, is_taken_on_trust
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import walk

_CODE = "unconstrained-output"
_MOST_NAMED = 5


def unconstrained_output(component: ComponentFacts, _: RuleOptions) -> Iterator[Finding]:
    symbol = component.symbol
    vacuous = vacuity(symbol)
    wholly_free = list(vacuous.free)
    partly_free: list[FreeFields] = []
    # The body of a function is its definition, and one without a body may be abstract on purpose.
    is_defined_otherwise = symbol.is_function and not fills_hole(symbol)
    if is_answerable(component) and not (is_defined_otherwise or vacuous.conflict or vacuous.is_total):
        if component.binding == "exempt" and not wholly_free:
            wholly_free = [FreeOutput(output) for output in unmentioned_results(symbol)]
        reported = [free.output for free in wholly_free]
        partly_free = [free for free in free_fields(symbol) if free.output not in reported]
    for free in wholly_free:
        yield _lowered(_whole(component, free), symbol, free.output)
    for part in partly_free:
        yield _lowered(_fields(symbol, part), symbol, part.output, is_part=True)
    if symbol.is_function:
        yield from _steps(symbol)


def _lowered(finding: Finding, symbol: Symbol, output: DeclaredOutput, *, is_part: bool = False) -> Finding:
    """A hint where more could only be assumed, and not proved. A paired spec asks for it all the same."""
    if symbol.world.is_paired:
        return finding
    # A lemma shows that there is such a value, and any will do for a field of which it says nothing.
    if is_part and is_lemma(symbol) and output.shape is None:
        return evolve(finding, severity="hint")
    comes_from_outside = is_passed_on(symbol, output.node) or (is_part and external_source(symbol))
    return evolve(finding, severity="hint") if is_taken_on_trust(symbol) or comes_from_outside else finding


def _whole(component: ComponentFacts, free: FreeOutput) -> Finding:
    symbol, (output, mention) = component.symbol, free
    if output.shape is not None:
        is_array = bool(output.shape.rank and output.path)
        subject = f"the final {'elements' if is_array else 'value' if output.field else 'state'} of `{_entry(output)}`"
        advice = "Say what it holds afterwards, or remove it from `modifies`."
    else:
        subject = f"`{output.node.name}`" if isinstance(output.node, n.Variable) else "its result"
        advice = "Callers learn nothing about it. Add an `ensures` that says what it is."
    if mention:
        cause = f": what `{excerpt(mention[0].text(mention[1]))}` says of it holds whatever the body does"
    elif output.shape is not None and (aliases := possible_aliases(symbol, output)):
        names = sorted({".".join(step if isinstance(step, str) else step.name for step in path) for path in aliases})
        cause = f", unless a caller makes it the same as {listed(names[:_MOST_NAMED], 'or')}"
    else:
        cause = _cause(component, output)
    message = f"No postcondition of {display_name(symbol)} depends on {subject}{cause}. {advice}"
    return Finding(_CODE, message, _place(symbol, output), symbol.qualified_name)


def _fields(symbol: Symbol, free: FreeFields) -> Finding:
    output, parts = free
    them = "them" if len(parts) > 1 else "it"
    if output.shape is not None:
        subject = f"the final value of {_names(_entry(output), parts)}"
        advice = f"Callers lose what they knew of {them}. Add an `ensures`, or name in `modifies` only what changes."
    else:
        subject = _names(output.node.name if isinstance(output.node, n.Variable) else f"{symbol.name}(...)", parts)
        advice = f"Callers learn nothing about {them}. Add an `ensures` about {them}."
    message = f"No postcondition of {display_name(symbol)} depends on {subject}. {advice}"
    return Finding(_CODE, message, _place(symbol, output), symbol.qualified_name)


def _steps(symbol: Symbol) -> Iterator[Finding]:
    for node, (before, after), parts in loose_steps(symbol):
        holder, callee = implementation(symbol) or symbol, action_called(symbol, node)
        is_whole_body = node is holder.routine.body
        subject = display_name(symbol) if is_whole_body else f"The step `{excerpt(holder.text(node), 40)}`"
        field = ".".join(parts[0])
        message = (
            f"{subject} says nothing of {_names(after.name, parts)}, so the next state may hold anything there. "
            f"If it should stay as it is, add `{after.name}.{field} == {before.name}.{field}`."
        )
        is_at_name = is_whole_body or holder is not symbol
        place = Place.name_of(symbol) if is_at_name else Place.of(symbol, node)
        notes = (Note(Place.name_of(callee), "The action is defined here."),) if callee else ()
        yield Finding(_CODE, message, place, symbol.qualified_name, notes)


def _names(whole: str, parts: Sequence[Selection]) -> str:
    names = [".".join(part if whole == "this" else (whole, *part)) for part in parts[:_MOST_NAMED]]
    return listed(names, "or") + (f" (and {len(parts) - _MOST_NAMED} more)" if len(parts) > _MOST_NAMED else "")


def _entry(output: DeclaredOutput) -> str:
    return excerpt(output.owner.text(output.node), 40).replace("`", ".").lstrip(".")


def _place(symbol: Symbol, output: DeclaredOutput) -> Place:
    if output.node is None or (output.shape is None and symbol.routine.inherits_signature):
        return Place.name_of(symbol)
    return clause_place(symbol, output.owner, output.node)


def _cause(component: ComponentFacts, output: DeclaredOutput) -> str:
    """Why an out-parameter that seems to be mentioned is not."""
    result, found = output.node, resolution(component.symbol)
    if not isinstance(result, n.Variable):
        return ""
    for postcondition in component.postconditions:
        if result.name not in postcondition.placed.owner.piece.words:
            continue
        for node in walk(postcondition.placed.clause):
            if isinstance(node, n.Variable) and node.name == result.name:
                return f": the `{result.name}` in the clause is another variable, which hides it"
            if isinstance(node, n.Call) and any(found.target(argument) is result for argument in node.arguments):
                callee = found.target(node.callee)
                if isinstance(callee, Symbol) and callee.is_function:
                    return f": it is passed to `{callee.name}`, which makes no difference to the clause"
    return ""
