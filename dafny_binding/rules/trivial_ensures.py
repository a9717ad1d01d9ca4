"""`trivial-ensures`: all postconditions, or all that bind, hold whatever the body does."""

from collections.abc import Iterator

from dafny_binding.rules.findings import Finding, Note, Place, RuleOptions, clause_place, display_name, excerpt
from dafny_binding.semantics.components import ComponentFacts
from dafny_binding.semantics.names.members import representation
from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import PlacedClause, clauses, signature
from dafny_binding.semantics.reasoner import Triviality
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.vacuity.contracts import vacuity
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import walk

_MAX_NOTES = 10


def trivial_ensures(component: ComponentFacts, _: RuleOptions) -> Iterator[Finding]:
    symbol = component.symbol
    found = vacuity(symbol)
    if not found.trivial:
        return
    (placed, why), *others = sorted(found.trivial, key=lambda pair: pair[0].owner is not symbol)
    name = display_name(symbol)
    if found.is_total:
        subject = f"Every postcondition of {name}" if others else f"The postcondition of {name}"
        advice = "Say how the result relates to the inputs."
    else:
        subject = f"{'Every' if others else 'The only'} postcondition of {name} that references the spec"
        advice = "Apply the spec to what the body computes."
    notes = [Note(Place.of(*premise), "It follows from this precondition.") for premise in why.premises[:_MAX_NOTES]]
    for other, reason in others[:_MAX_NOTES]:
        notes.append(Note(Place.of(*other), f"This one holds too: {_reason(symbol, other, reason)}."))
    message = f"{subject} holds whatever the body does: {_reason(symbol, placed, why)}. {advice}"
    yield Finding("trivial-ensures", message, clause_place(symbol, *placed), symbol.qualified_name, tuple(notes))


def _reason(symbol: Symbol, placed: PlacedClause, why: Triviality) -> str:
    owner, claim = placed.owner, placed.clause.expressions[0]
    quoted = f"`{excerpt(owner.text(claim))}`"
    premises = [f"`{excerpt(holder.text(clause.expressions[0]))}`" for holder, clause in why.premises[:3]]
    given = " and ".join(premises) if len(why.premises) <= 3 else "the preconditions"
    if why.culprit:
        part, value = why.culprit
        if not value:
            return f"`{excerpt(owner.text(part))}` never holds" + (f", given {given}" if given else "")
        if isinstance(part, n.Call) and isinstance(part.callee, n.Name | n.Member):
            return f"`{part.callee.name}` unfolds to `true`" + (" here" if part.arguments else "")
        return f"`{excerpt(owner.text(part))}` is always true"
    if why.ground == "requires":
        return f"{quoted} repeats a precondition" if premises == [quoted] else f"{quoted} follows from {given}"
    if why.ground == "types":
        return f"{quoted} follows from {_types(symbol, claim)}"
    if isinstance(claim, n.Literal):
        return "it is just `true`"
    return f"{quoted} {_tautology(symbol, claim)}"


def _types(symbol: Symbol, claim: n.Expr) -> str:
    found, shape = resolution(symbol), signature(symbol)
    mentioned = {found.target(node) for node in walk(claim) if isinstance(node, n.Name)}
    pairs = zip(shape.results + shape.parameters, shape.result_types + shape.parameter_types, strict=True)
    named = [f"`{v.name}: {t}`" for v, t in pairs if v in mentioned and t.name not in ("int", "bool", "real")]
    has_call = any(isinstance(node, n.Call) for node in walk(claim))
    return "the declared types" if has_call or not 0 < len(named) < 3 else " and ".join(named)


def _tautology(symbol: Symbol, claim: n.Expr) -> str:
    found = resolution(symbol)
    olds = [node for node in walk(claim) if isinstance(node, n.Builtin) and node.name in ("old", "unchanged")]
    for node in olds:
        operand = node.operands[0]
        if node.name == "old" and isinstance(operand, n.Name) and isinstance(found.target(operand), n.Variable):
            shape = representation(found.type_of(operand))
            advice = f" (the earlier elements are `old({operand.name}[..])`)" if shape.rank == 1 else ""
            return f"is always true, as `old({operand.name})` is just `{operand.name}`{advice}"
    if olds and symbol.kind == "method" and not clauses(symbol, "modifies"):
        return "is always true, as there is no `modifies` clause"
    if olds and all(isinstance(node.operands[0], n.Member) and node.operands[0].name == "Length" for node in olds):
        return "is always true, as an array's length never changes"
    return "is always true"
