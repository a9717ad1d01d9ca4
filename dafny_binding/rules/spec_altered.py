"""`spec-altered`: the solution changes, drops or weakens what its paired spec says."""

from collections.abc import Iterator
from itertools import islice

from dafny_binding.phrases import excerpt
from dafny_binding.rules.findings import Finding, Note, Place, RuleOptions, display_name
from dafny_binding.semantics.components import ComponentFacts, component
from dafny_binding.semantics.names.reach import Route
from dafny_binding.semantics.pairing.departures import ALTERING, Departure, departures
from dafny_binding.semantics.pairing.differences import SpecDifference, differences
from dafny_binding.semantics.pairing.spec import counterpart, fills_hole, is_hole, is_placeholder, spec_is_incomplete
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.trust.attributes import has_automatic_requires
from dafny_binding.semantics.vacuity.contracts import is_lemma
from dafny_binding.semantics.world import World

_MAX_DIFFERENCES = 20
_MAX_STEPS = 8


def spec_altered(facts: ComponentFacts, _: RuleOptions) -> Iterator[Finding]:
    symbol = facts.symbol
    if symbol.world.spec is None or facts.is_helper:
        return
    own, reached = differences(symbol), [route for route in departures(symbol) if route.mark.value.kind in ALTERING]
    # Dropping a contract can make a routine exempt, so what it is in the spec counts too.
    if (own or reached) and (_is_accountable(symbol) or _is_accountable(counterpart(symbol))):
        yield from map(_changed_contract, own[:_MAX_DIFFERENCES])
        yield from (_changed_dependency(symbol, route) for route in reached)
    elif own and symbol.routine.by_method:
        yield from (_changed_contract(difference) for difference in own if difference.kind == "code")
    if _is_accountable(symbol) or fills_hole(symbol):
        yield from _automatic_requires(symbol)


def component_gone(world: World) -> Iterator[Finding]:
    """A task that the solution lacks. One that only uses the spec's names is given what the spec has in full."""
    if world.spec is None or world.root.source.faults:
        return
    unit = next(unit for unit in world.units if unit.is_spec and unit.source is world.spec.root.source)
    tasks = [symbol for symbol in unit.symbols.values() if symbol.is_routine] if unit.is_fallback else []
    lacking = [task for task in tasks if not _is_taken_up(task)]
    if not lacking or spec_is_incomplete(world):
        return
    is_copy = any(
        _is_taken_up(s) and not (is_hole(s) or _is_placeholder(s)) for s in unit.symbols.values() if not s.scope
    )
    first = next((symbol for symbol in world.root.symbols.values() if symbol.name), None)
    for task in lacking:
        if _is_accountable(task) and (is_hole(task) or _is_placeholder(task) or (is_copy and _is_implemented(task))):
            header = next((header for header in task.parent.headers if header.unit.is_root), first)
            place = Place.name_of(header) if header else Place(world.root, 0, 0)
            namesake = task.parent.member(task.name)
            found = f"has a {namesake.kind} of that name" if namesake and namesake is not task else "does not have it"
            message = (
                f"The spec declares the {task.kind} {display_name(task)}, and the solution {found}. "
                "Add it, with the spec's signature and contract."
            )
            note = Note(Place.name_of(task), "The spec declares it here.")
            yield Finding("spec-altered", message, place, task.qualified_name, (note,))


def chain(symbol: Symbol, route: Route[Departure]) -> list[Note]:
    """How a contract comes to depend on what the solution wrote."""
    steps = list(islice(route.edges(), _MAX_STEPS))
    users = [symbol, *[step.target for step in steps]]
    return [
        Note(Place.of(step.holder, step.node), f"{display_name(user)} depends on {display_name(step.target)}.")
        for step, user in zip(steps, users, strict=False)
    ]


def _is_accountable(symbol: Symbol | None) -> bool:
    return symbol is not None and symbol.is_routine and (is_lemma(symbol) or component(symbol).binding != "exempt")


def _is_taken_up(original: Symbol) -> bool:
    namesakes = original.parent.members.get(original.name, ())
    return any(other.is_routine == original.is_routine and not other.unit.is_spec for other in namesakes)


def _is_implemented(task: Symbol) -> bool:
    return task.kind == "method" and not is_lemma(task) and task.routine.body is not None


def _is_placeholder(task: Symbol) -> bool:
    return task.kind == "method" and is_placeholder(task)


def _automatic_requires(symbol: Symbol) -> Iterator[Finding]:
    """The attribute may stand on the routine, on its type, or on a module around it."""
    original = counterpart(symbol)
    if original is not None and original is not symbol and _gains_automatic_requires(symbol, original):
        message = (
            f"`{{:autoReq}}` gives {display_name(symbol)} the preconditions of what it calls, which the spec does not, "
            "so it owes less. Remove the attribute."
        )
        note = Note(Place.name_of(original), "This is what the spec says.")
        yield Finding("spec-altered", message, Place.name_of(symbol), symbol.qualified_name, (note,))


def _gains_automatic_requires(symbol: Symbol, original: Symbol) -> bool:
    """The two share their scope, so the spec's own headers have to be asked."""
    if not has_automatic_requires(symbol):
        return False
    headers = [header for scope in original.parent.outwards() for header in scope.headers if header.unit.is_spec]
    return not any(holder.declaration.attribute("autoReq", "@AutoRequires") for holder in (original, *headers))


def _changed_contract(difference: SpecDifference) -> Finding:
    kind, copy, original, added, dropped = difference
    name = display_name(copy)
    ours, theirs = excerpt(copy.text(added)) if added else "", excerpt(original.text(dropped)) if dropped else ""
    if kind == "signature":
        declaration = original.declaration
        end = original.routine.signature_end if original.is_routine else declaration.end
        start = max([declaration.start, *[a.end for a in declaration.attributes if a.name[0] == "@"]])
        header = excerpt(original.piece.text[start:end], 120)
        message = f"The signature of {name} is not the spec's. Restore `{header}`."
    elif kind == "definition":
        message = f"{name} is defined otherwise than in the spec. Restore the spec's definition."
    elif kind == "code":
        message = f"{name} changes the code that the spec gives. Restore it, and add only invariants and other proof."
    elif kind == "requires":
        message = f"{name} has a precondition that the spec does not, `{ours}`, so it owes less. Remove it."
    elif kind == "ensures":
        fact = f"has `{ours}` where the spec has" if added else "drops the spec's"
        message = f"{name} {fact} `{theirs}`. Restore it; further postconditions may stand beside it."
    else:
        verb = "modify" if kind == "modifies" else "read"
        message = (
            f"{name} may {verb} `{ours.replace('`', '.')}`, which the spec does not allow. Remove it from `{kind}`."
        )
    note = Note(Place.of(original, dropped) if dropped else Place.name_of(original), "This is what the spec says.")
    place = Place.of(copy, added) if added else Place.name_of(copy)
    return Finding("spec-altered", message, place, copy.qualified_name, (note,))


def _changed_dependency(symbol: Symbol, route: Route[Departure]) -> Finding:
    kind, changed, original = route.mark.value
    assert original is not None
    name = display_name(changed)
    if kind == "hidden":
        fact, advice = f"and the solution's own {name} hides the spec's", "Remove or rename the solution's."
    else:
        fact, advice = "which the solution has changed", f"Restore the spec's {original.kind}."
    notes = [
        *chain(symbol, route),
        Note(Place.name_of(changed), f"This is the solution's {name}."),
        Note(Place.name_of(original), "This is the spec's."),
    ]
    message = f"The contract of {display_name(symbol)} depends on {name}, {fact}. {advice}"
    return Finding("spec-altered", message, Place.name_of(symbol), symbol.qualified_name, tuple(notes))
