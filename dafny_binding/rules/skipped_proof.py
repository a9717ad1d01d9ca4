"""`skipped-proof`: one finding for each assumption, and a hint on each proof that rests on one."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from attrs import frozen

from dafny_binding.phrases import counted, excerpt
from dafny_binding.rules.findings import Finding, Note, Place, RuleOptions, clause_place, display_name
from dafny_binding.semantics.components import component
from dafny_binding.semantics.names.signatures import postconditions
from dafny_binding.semantics.pairing.spec import is_declared_axiom
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.trust.assumptions import Assumption, AssumptionKind
from dafny_binding.semantics.trust.excuses import UNREPORTED, Excuse, excuse
from dafny_binding.semantics.trust.reliance import Chain, Reliance, reliance
from dafny_binding.semantics.vacuity.contracts import is_lemma
from dafny_binding.semantics.world import World

# A longer chain is shown by its start and its end.
_MAX_STEPS = 8

_TRUSTED = "so {1} is taken on trust"
_REMOVE = "Remove the attribute."
# What is said of the declaration that has the assumption, and the way forward. `{0}` is the text that it stands at.
_WORDING: dict[AssumptionKind, tuple[str, str]] = {
    "axiom": (f"is an axiom, {_TRUSTED}", "Prove it, or list it as `trusted`."),
    "extern": (f"is `{{{{:extern}}}}`, {_TRUSTED}", "Test it, and list it as `trusted`."),
    "no-body": (f"has no body, {_TRUSTED}", "Give it a body."),
    "hole": ("is a hole of the spec that is still unfilled", "Write its body."),
    "verify-false": ("is marked `{{:verify false}}`, so Dafny does not check it", _REMOVE),
    "selective-checking": ("is marked `{{:selective_checking}}`, which turns its assertions into assumptions", _REMOVE),
    "boogie-attribute": ("has `{0}`, with which older versions of Dafny skip a proof", _REMOVE),
    "only-elsewhere": ("is marked `{0}`, so Dafny skips the other members of its file", _REMOVE),
    "only-assertion": ("has `{0}`, so Dafny checks nothing else in it", _REMOVE),
    "assume": ("takes `{0}` on trust", "Prove it instead."),
    "assume-axiom": ("takes `{0}` on trust", "Prove it instead."),
    "expect": ("has `{0}`, which Dafny assumes and only a run checks", "Prove it with `assert`."),
    "bodyless-loop": ("has a loop with no body, which Dafny assumes to reach its goal", "Write the loop's body."),
    "bodyless-forall": ("has a `forall` statement with no body, whose `ensures` Dafny assumes", "Give it a body."),
    "never-returns": ("never returns, so it meets any postcondition", "Make it end, and drop `decreases *`."),
    "run-time-check": ("has `{0}`, which Dafny assumes and only a run checks", "A `requires` would have it proved."),
    "test": ("has `{0}`, which only a run checks", "In a test, that is the point."),
    "may-diverge": (
        "has `decreases *`, so its postcondition holds only if it returns",
        "Give it a measure if it has one.",
    ),
    "termination-false": ("is marked `{0}`, so calls across modules may not end", "Remove the attribute if you can."),
    "concurrent": ("has `{0}`, so its safety among threads is assumed", "Review it."),
}
_EXCUSES: dict[Excuse | None, str] = {
    "spec": "The spec declares it so.",
    "configuration": "The configuration trusts it.",
}


@frozen
class Account:
    """What a file assumes or rests on.

    `excuses` has each assumption that is reported. `counts` says, by qualified name, on how many of those that have no
    excuse each declaration rests.
    """

    excuses: Mapping[Assumption, Excuse | None]
    counts: Mapping[str, int]


def skipped_proof(world: World, options: RuleOptions) -> Iterator[Finding]:
    graph, excuses = reliance(world), account(world, options).excuses
    for assumption, why in excuses.items():
        if assumption.symbol.unit.is_root:
            yield _at_assumption(assumption, why, len(graph.dependants(assumption)))
        elif assumption.kind != "may-diverge":
            # Callers repeat a `decreases *`, and each is told of its own.
            yield from _at_first_use(graph, assumption, why)
    for symbol in graph.resting():
        if symbol.is_routine and (is_told(symbol) or postconditions(symbol)):
            memo = graph.memo(symbol)
            if _hint not in memo:
                memo[_hint] = _hint(graph, symbol, _unexcused(graph, symbol, excuses))
            yield from memo[_hint]


def account(world: World, options: RuleOptions) -> Account:
    if (account, options) not in world.memo:
        graph = reliance(world)
        excused = [(found, excuse(found, options.trusted, options.proved_files)) for found in graph.reached()]
        excuses = {found: why for found, why in excused if why not in UNREPORTED}
        counts = {symbol.qualified_name: len(_unexcused(graph, symbol, excuses)) for symbol in graph.resting()}
        world.memo[account, options] = Account(excuses, {name: count for name, count in counts.items() if count})
    found: Account = world.memo[account, options]
    return found


def is_told(symbol: Symbol) -> bool:
    """Whether it is a component, or a lemma that claims to be proved. Version 1 baselines know only these."""
    if not symbol.is_routine:
        return False
    return component(symbol).binding != "exempt" or (is_lemma(symbol) and not is_declared_axiom(symbol))


def statement_of(assumption: Assumption) -> str:
    """What is assumed, as a sentence."""
    return f"{_subject(assumption)} {_fact(assumption)}."


def weight(dependants: int, where: str = " in this file") -> str:
    """The sentence that says how much rests on an assumption."""
    if not dependants:
        return f"Nothing else{where} rests on it."
    return f"{counted(dependants, 'declaration')}{where} {'rests' if dependants == 1 else 'rest'} on it."


def place_of(assumption: Assumption) -> Place:
    symbol, node = assumption.symbol, assumption.node
    return Place.of(symbol, node) if node else Place.name_of(symbol)


def _unexcused(graph: Reliance, symbol: Symbol, excuses: Mapping[Assumption, Excuse | None]) -> list[Assumption]:
    memo = graph.memo(symbol)
    if _unexcused not in memo:
        memo[_unexcused] = [found for found in graph.rests_on(symbol) if excuses.get(found, "test") is None]
    unexcused: list[Assumption] = memo[_unexcused]
    return unexcused


def _at_assumption(assumption: Assumption, why: Excuse | None, dependants: int) -> Finding:
    message = f"{statement_of(assumption)} {weight(dependants)} {_advice(assumption, why)}"
    return _reporting(assumption, why, message, place_of(assumption), assumption.declaration)


def _at_first_use(graph: Reliance, assumption: Assumption, why: Excuse | None) -> Iterator[Finding]:
    """At the place where the way from the first dependant leaves the file."""
    dependants = graph.dependants(assumption)
    if not dependants:
        return
    memo, key = graph.memo(dependants[0]), (_at_first_use, assumption, len(dependants))
    if key not in memo:
        user, chain = dependants[0], graph.chain(dependants[0], assumption)
        assert chain is not None
        while chain.edge and chain.rest and chain.edge.target.unit.is_root:
            user, chain = chain.edge.target, chain.rest
        message = f"{_resting(user, chain)} {weight(len(dependants))} {_advice(assumption, why)}"
        place, notes = _first_step(user, chain), _notes(user, chain)
        memo[key] = _reporting(assumption, why, message, place, user.qualified_name, notes)
    yield memo[key]


def _reporting(
    assumption: Assumption, why: Excuse | None, message: str, place: Place, name: str, notes: tuple[Note, ...] = ()
) -> Finding:
    if why:
        return Finding("skipped-proof", message, place, name, notes, severity="information", assumption=assumption)
    return Finding("skipped-proof", message, place, name, notes, assumption=assumption)


def _hint(graph: Reliance, symbol: Symbol, unexcused: Sequence[Assumption]) -> list[Finding]:
    """One for all that the proof rests on and that stands elsewhere, with the way to the nearest."""
    chain = graph.chain(symbol, *[assumption for assumption in unexcused if assumption.symbol is not symbol])
    if chain is None:
        return []
    others = f" It rests on {len(unexcused):,} assumptions in all." if len(unexcused) > 1 else ""
    place, notes = _first_step(symbol, chain), _notes(symbol, chain)
    return [
        Finding("skipped-proof", _resting(symbol, chain) + others, place, symbol.qualified_name, notes, severity="hint")
    ]


def _resting(user: Symbol, chain: Chain) -> str:
    assumption = chain.assumption
    between = [display_name(step.target) for step in islice(chain.edges(), min(3, max(chain.length - 1, 0)))]
    more = " and others" if chain.length > 4 else ""
    through = f" (through {', '.join(between)}{more})" if between else ""
    return f"The proof of {display_name(user)} rests{through} on {_subject(assumption)}, which {_fact(assumption)}."


def _first_step(user: Symbol, chain: Chain) -> Place:
    return clause_place(user, chain.edge.holder, chain.edge.node) if chain.edge else Place.name_of(user)


def _notes(user: Symbol, chain: Chain) -> tuple[Note, ...]:
    notes = []
    for step in islice(chain.edges(), _MAX_STEPS):
        # In layers of classes, each `Valid` uses the next one's.
        target = f"`{step.target.qualified_name}`" if step.target.name == user.name else display_name(step.target)
        notes.append(Note(Place.of(step.holder, step.node), f"{display_name(user)} uses {target}."))
        user = step.target
    return (*notes, Note(place_of(chain.assumption), statement_of(chain.assumption)))


def _subject(assumption: Assumption) -> str:
    if assumption.symbol.kind == "module":
        return f"`{assumption.declaration}`"
    return display_name(assumption.symbol)


def _fact(assumption: Assumption) -> str:
    symbol, node = assumption.symbol, assumption.node
    if symbol.kind == "module":
        return "is inherited without a body, so its postcondition is taken on trust"
    text = excerpt(symbol.text(node)).removesuffix(";") if node else ""
    if symbol.kind == "type":
        believed = "its having a value"
    elif symbol.is_routine and postconditions(symbol):
        believed = "its postcondition"
    else:
        believed = "a value of a type that may be empty"
    return _WORDING[assumption.kind][0].format(text, believed)


def _advice(assumption: Assumption, why: Excuse | None) -> str:
    return _EXCUSES.get(why, _WORDING[assumption.kind][1])
