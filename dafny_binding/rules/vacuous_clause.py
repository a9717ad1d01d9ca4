"""`vacuous-clause`: a clause, a conjunct or an `assert` holds for a reason that nobody means."""

from collections.abc import Iterator

from dafny_binding.phrases import excerpt, listed
from dafny_binding.rules.findings import Finding, Note, Place, RuleOptions
from dafny_binding.semantics.components import ComponentFacts
from dafny_binding.semantics.names.members import representation
from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.vacuity.contracts import VacuousPart, vacuous_parts
from dafny_binding.semantics.vacuity.guards import DeadGuard
from dafny_binding.semantics.vacuity.layout import Swallowed
from dafny_binding.semantics.vacuity.pinning import PinnedInput
from dafny_binding.semantics.vacuity.slips import ExistsImplies, OldReference
from dafny_binding.syntax import nodes as n

_MAX_QUOTED = 3
_MAX_NOTES = 10
_CONSEQUENCES = {
    "antecedent": ("The antecedent", "So the implication says nothing. Correct or remove it."),
    "range": ("The range", "So nothing is said of any element. Correct its bounds."),
    "condition": ("The condition", "So its branch is never taken. Correct or remove it."),
    "disjunct": ("The disjunct", "So the other disjuncts promise nothing. Correct or remove it."),
    "case": ("The case", "So nothing that is proved covers it. Correct a conjunct, or remove the case."),
}


def vacuous_clause(facts: ComponentFacts, _: RuleOptions) -> Iterator[Finding]:
    return vacuous_definition(facts.symbol)


def vacuous_definition(symbol: Symbol) -> Iterator[Finding]:
    for part in vacuous_parts(symbol):
        yield finding_for(symbol, part)


def finding_for(symbol: Symbol, part: VacuousPart) -> Finding:
    notes: list[Note] = []
    if isinstance(part, DeadGuard):
        place, message = Place(symbol, part.start, part.end), _of_guard(symbol, part)
        notes += [Note(Place.of(*premise), "This precondition rules it out.") for premise in part.premises]
        notes += [Note(Place.of(symbol, other.claim), "This rules it out.") for other in part.others]
    elif isinstance(part, ExistsImplies):
        place, message = Place.of(symbol, part.quantifier), _of_exists(symbol, part)
        notes += [Note(Place.of(part.called, part.arrow), "This is the implication.")] if part.called else []
    elif isinstance(part, OldReference):
        place, message = Place.of(symbol, part.use), _of_old(symbol, part)
    elif isinstance(part, Swallowed):
        place, message = Place(symbol, part.start, part.end), _of_swallowed(symbol, part)
    elif isinstance(part, PinnedInput):
        place, message = Place.of(symbol, part.clause), _of_pinned(symbol, part)
    else:
        place = Place.of(symbol, part.claim)
        message = f"`{_text(symbol, part.claim)}` compares a value with itself, so it always holds. Correct one side."
    return Finding("vacuous-clause", message, place, symbol.qualified_name, tuple(notes[:_MAX_NOTES]))


def _text(symbol: Symbol, node: n.Node) -> str:
    return excerpt(symbol.text(node))


def _of_guard(symbol: Symbol, dead: DeadGuard) -> str:
    subject, consequence = _CONSEQUENCES[dead.role]
    given = [_text(owner, clause.expressions[0]) for owner, clause in dead.premises]
    given += [_text(symbol, c.claim) if c.holds else f"!({_text(symbol, c.claim)})" for c in dead.others]
    context = f", given {listed(given) if len(given) <= _MAX_QUOTED else 'what stands before it'}" if given else ""
    own = [_text(symbol, claim) for claim in dead.own]
    if dead.role == "disjunct":
        return f"{subject} `{own[0]}` always holds{context}. {consequence}"
    if len(own) == 1 and (dead.own[0].start, dead.own[0].end) == (dead.start, dead.end):
        return f"{subject} `{own[0]}` never holds{context}. {consequence}"
    if len(own) == 1:
        reason = f"`{own[0]}` is false"
    else:
        reason = f"{listed(own) if len(own) <= _MAX_QUOTED else 'its conjuncts'} contradict each other"
    return f"{subject} never holds: {reason}{context}. {consequence}"


def _of_exists(symbol: Symbol, slip: ExistsImplies) -> str:
    arrow = slip.arrow
    guard = _text(slip.called or symbol, arrow.left if arrow.operator == "==>" else arrow.right)
    where = f" in `{slip.called.name}`" if slip.called else ""
    return (
        f"This `exists` is over an implication{where}, so any `{slip.variable.name}` for which `{guard}` is false "
        f"satisfies it. Write `&&` in place of `{arrow.operator}`."
    )


def _of_old(symbol: Symbol, slip: OldReference) -> str:
    reference, old = _text(symbol, slip.old.operands[0]), _text(symbol, slip.old)
    is_array = bool(representation(resolution(symbol).type_of(slip.old)).rank)
    same = f"`{old}` is the same {'reference' if not is_array else 'array'} as `{reference}`"
    use = _text(symbol, slip.use)
    if isinstance(slip.use, n.Comparison):
        meant = f"{reference}[..] == old({reference}[..])" if is_array else f"unchanged({reference})"
        return f"{same}, so `{use}` always holds. To say that its contents stay, write `{meant}`."
    if old not in use:
        return f"{same}, so `{use}` reads the new state. Put `old` round all that is to be read earlier."
    meant = f"{old.partition('(')[0]}({use.replace(old, reference)})"
    return f"{same}, so `{use}` reads the new state. For the earlier one, write `{meant}`."


def _of_swallowed(symbol: Symbol, slip: Swallowed) -> str:
    neighbour, meant = _text(symbol, slip.neighbour), excerpt(symbol.piece.text[slip.start : slip.end])
    if slip.operator == "forall":
        fact = f"This `forall` takes in `{neighbour}`, which is then not claimed when the range is empty"
    elif slip.operator == "else":
        fact = f"The `else` takes in `{neighbour}` from another line, which is then not claimed in the other branch"
    else:
        fact = f"`{slip.operator}` binds more loosely than `&&`, so it takes in `{neighbour}` from another line"
    return f"{fact}. Put brackets round `{meant}`."


def _of_pinned(symbol: Symbol, pinned: PinnedInput) -> str:
    name, shape = pinned.parameter.name, representation(resolution(symbol).type_of(pinned.parameter))
    measure = f"{name}.Length" if shape.rank else name if shape.name == "int" else f"|{name}|"
    return (
        f"The precondition allows only `{measure} == {pinned.value}`, so the body need work for nothing else. "
        "Is a bound wrong?"
    )
