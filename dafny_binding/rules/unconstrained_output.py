"""`unconstrained-output`: no postcondition depends on an out-parameter, or on anything in an entry of `modifies`."""

from collections.abc import Iterator

from dafny_binding.rules.findings import Finding, Place, RuleOptions, clause_place, display_name, excerpt
from dafny_binding.semantics.components import ComponentFacts
from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.vacuity.contracts import vacuity
from dafny_binding.semantics.vacuity.outputs import DeclaredOutput
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import walk


def unconstrained_output(component: ComponentFacts, _: RuleOptions) -> Iterator[Finding]:
    symbol = component.symbol
    for output, mention in vacuity(symbol).free:
        node = output.node
        if output.shape is not None and node is not None:
            entry = excerpt(output.owner.text(node), 40).replace("`", ".").lstrip(".")
            is_array = bool(output.shape.rank and output.path)
            subject = f"the final {'elements' if is_array else 'value' if output.field else 'state'} of `{entry}`"
            advice = "Say what it holds afterwards, or remove it from `modifies`."
        else:
            subject = f"`{node.name}`" if isinstance(node, n.Variable) else "its result"
            advice = "Callers learn nothing about it. Add an `ensures` that says what it is."
        if mention:
            cause = f": what `{excerpt(mention[0].text(mention[1]))}` says of it holds whatever the body does"
        else:
            cause = _cause(component, output)
        message = f"No postcondition of {display_name(symbol)} depends on {subject}{cause}. {advice}"
        is_written_here = node is not None and (output.shape is not None or not symbol.routine.inherits_signature)
        place = clause_place(symbol, output.owner, node) if node and is_written_here else Place.name_of(symbol)
        yield Finding("unconstrained-output", message, place, symbol.qualified_name)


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
