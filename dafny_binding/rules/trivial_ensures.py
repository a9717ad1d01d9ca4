"""`trivial-ensures`: postconditions hold whatever the body does, or a lemma's conclusion says nothing."""

from collections.abc import Iterator, Sequence

from attrs import evolve

from dafny_binding.phrases import excerpt, listed
from dafny_binding.rules.findings import Finding, Note, Place, RuleOptions, clause_place, display_name
from dafny_binding.semantics.components import ComponentFacts
from dafny_binding.semantics.names.members import representation
from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import PlacedClause, clauses, implementation, signature
from dafny_binding.semantics.reasoner import Triviality
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.vacuity.conclusions import EmptyConclusion, lacks_conclusion
from dafny_binding.semantics.vacuity.contracts import is_lemma, vacuity
from dafny_binding.semantics.vacuity.intent import restates_invariant
from dafny_binding.semantics.vacuity.silence import is_taken_on_trust
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import walk

_MAX_NOTES = 10
_GROUNDS = {
    "true": "comes to `true`",
    "itself": "holds because it compares a value with itself",
    "hypothesis": "repeats a precondition",
    "antecedent": "concludes what it supposes",
    "either way": "holds either way",
}


def trivial_ensures(component: ComponentFacts, _: RuleOptions) -> Iterator[Finding]:
    symbol = component.symbol
    found = vacuity(symbol)
    if lacks_conclusion(symbol) and found.conflict is None:
        message = f"{display_name(symbol)} has no conclusion and an empty body, so it proves nothing. Add an `ensures`."
        yield Finding("trivial-ensures", message, Place.name_of(symbol), symbol.qualified_name)
    if found.empty:
        yield _of_conclusions(symbol, found.empty, is_total=found.is_total)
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
    finding = Finding("trivial-ensures", message, clause_place(symbol, *placed), symbol.qualified_name, tuple(notes))
    yield evolve(finding, severity="hint") if _is_customary(symbol, found.trivial) else finding


def _is_customary(symbol: Symbol, trivial: Sequence[tuple[PlacedClause, Triviality]]) -> bool:
    """Whether the clauses are there from habit, on a routine that nobody takes them to specify."""
    if symbol.world.is_paired:
        return False
    if symbol.is_function and implementation(symbol):
        return all(why.ground == "types" for _, why in trivial)
    is_native = implementation(symbol) is None and is_taken_on_trust(symbol)
    return is_native and all(restates_invariant(symbol, placed.clause) for placed, _ in trivial)


def _of_conclusions(symbol: Symbol, empty: tuple[EmptyConclusion, ...], *, is_total: bool) -> Finding:
    first, *others = empty
    noun = "conclusion" if is_lemma(symbol) else "postcondition"
    article = "A" if not is_total else "Every" if others else "The"
    advice = "State what was to be shown." if is_total else "Correct it, or remove it."
    message = f"{article} {noun} of {display_name(symbol)} says nothing: {_emptiness(symbol, first)}. {advice}"
    notes = [Note(Place.of(*premise), "It is given by this precondition.") for premise in first.premises[:_MAX_NOTES]]
    for other in others[:_MAX_NOTES]:
        notes.append(Note(Place.of(symbol, other.claim), f"Nor does this one: {_emptiness(symbol, other)}."))
    place = Place.of(symbol, first.clause if first.claim is first.clause.expressions[0] else first.claim)
    return Finding("trivial-ensures", message, place, symbol.qualified_name, tuple(notes))


def _emptiness(symbol: Symbol, empty: EmptyConclusion) -> str:
    quoted = f"`{excerpt(symbol.text(empty.claim))}`"
    if empty.ground == "follows":
        premises = [excerpt(owner.text(clause.expressions[0])) for owner, clause in empty.premises]
        given = "the preconditions" if len(premises) > 3 else listed(premises) or "the declared types"
        has_call = any(isinstance(node, n.Call) for node in walk(empty.claim))
        return f"{quoted} follows from {given}" + (", whatever the functions in it compute" if has_call else "")
    if empty.ground == "true" and isinstance(empty.claim, n.Literal):
        return "it is just `true`"
    return f"{quoted} {_GROUNDS[empty.ground]}"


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
