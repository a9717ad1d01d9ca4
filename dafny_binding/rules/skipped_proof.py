"""`skipped-proof`: a proof rests on an assumption, its own or that of something it uses."""

from collections.abc import Iterator
from itertools import islice

from dafny_binding.codes import Severity
from dafny_binding.rules.findings import Finding, Note, Place, RuleOptions, clause_place, display_name, excerpt
from dafny_binding.semantics.components import ComponentFacts
from dafny_binding.semantics.names.reach import Route
from dafny_binding.semantics.pairing.spec import is_declared_axiom
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.trust.assumptions import Assumption, AssumptionKind, marked_only
from dafny_binding.semantics.trust.reliance import relied_on
from dafny_binding.semantics.vacuity.contracts import is_lemma

_MAX_STEPS = 8

# What is said of the declaration that has the assumption, and the way forward. `{0}` is the assumption's text.
_WORDING: dict[AssumptionKind, tuple[str, str]] = {
    "axiom": ("is marked `{0}`, so its postcondition is taken on trust", "Prove it, or list it as `trusted`."),
    "extern": ("is `{{:extern}}`, so its postcondition is taken on trust", "Test it, and list it as `trusted`."),
    "no-body": ("has no body, so its postcondition is taken on trust", "Give it a body."),
    "hole": ("is a hole of the spec that is still unfilled", "Write its body."),
    "verify-false": ("is marked `{0}`, so Dafny does not check it", "Remove the attribute."),
    "selective-checking": ("is marked `{0}`, which turns its assertions into assumptions", "Remove the attribute."),
    "boogie-attribute": ("has `{0}`, with which older versions of Dafny skip a proof", "Remove the attribute."),
    "only-elsewhere": ("is not verified, because `{0}` in its file is marked `{{:only}}`", "Remove that attribute."),
    "only-assertion": ("has `{0}`, so Dafny checks nothing else in it", "Remove the attribute."),
    "assume": ("takes `{0}` on trust", "Prove it instead."),
    "expect": ("has `{0}`, which Dafny assumes and only a run checks", "Prove it with `assert`."),
    "bodyless-loop": ("has a loop with no body, which Dafny assumes to reach its goal", "Write the loop's body."),
    "bodyless-forall": ("has a `forall` statement with no body, whose `ensures` Dafny assumes", "Give it a body."),
    "never-returns": ("never returns, so it meets any postcondition", "Make it end, and drop `decreases *`."),
    "run-time-check": ("has `{0}`, which Dafny assumes and only a run checks", "A `requires` would have it proved."),
    "may-diverge": (
        "has `decreases *`, so its postcondition holds only if it returns",
        "Give it a measure if it has one.",
    ),
    "termination-false": ("is marked `{0}`, so calls across modules may not end", "Remove the attribute if you can."),
    "concurrent": ("has `{0}`, so its safety among threads is assumed", "Review it."),
}
_EXCUSES: dict[object, str] = {"spec": "The spec declares it so.", "configuration": "The configuration trusts it."}


def skipped_proof(component: ComponentFacts, options: RuleOptions) -> Iterator[Finding]:
    symbol = component.symbol
    if component.binding == "exempt" and (not is_lemma(symbol) or is_declared_axiom(symbol)):
        return
    for route in relied_on(symbol, options.trusted):
        yield _finding(symbol, route)


def _finding(symbol: Symbol, route: Route[Assumption]) -> Finding:
    assumption, excuse = route.mark.value, route.mark.group
    kind, culprit, holder, node = assumption
    marked = marked_only(holder.unit) if kind == "only-elsewhere" else None
    text = marked.name if marked else excerpt(holder.text(node)).removesuffix(";") if node else ""
    fact, advice = _WORDING[kind][0].format(text), _EXCUSES.get(excuse, _WORDING[kind][1])
    source = Place.of(holder, node) if node else Place.name_of(holder)
    notes = []
    steps = list(islice(route.edges(), _MAX_STEPS))
    for step, user in zip(steps, [symbol, *[step.target for step in steps]], strict=False):
        notes.append(Note(Place.of(step.holder, step.node), f"{display_name(user)} uses {display_name(step.target)}."))
    if steps or holder is not symbol:
        notes.append(Note(source, f"{display_name(culprit)} {fact}."))
    if culprit is symbol:
        place = source if holder is symbol else Place.name_of(symbol)
        message = f"{display_name(symbol)} {fact}. {advice}"
    else:
        place = clause_place(symbol, steps[0].holder, steps[0].node) if steps else Place.name_of(symbol)
        between = [display_name(step.target) for step in steps[:3] if step.target is not culprit]
        through = f" (through {', '.join(between)}{' and others' * (route.length > 4)})" if between else ""
        message = (
            f"The proof of {display_name(symbol)} rests{through} on {display_name(culprit)}, which {fact}. {advice}"
        )
    severity: Severity = "information" if excuse else "warning"
    return Finding("skipped-proof", message, place, symbol.qualified_name, tuple(notes), severity=severity)
