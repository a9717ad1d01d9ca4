"""Surface A: what a run of Dafny says about each component."""

from bisect import bisect_right
from collections.abc import Mapping

from attrs import frozen

from dafny_binding import verifier
from dafny_binding.engine.analysis import Analysis
from dafny_binding.engine.submission import additions, original_offset
from dafny_binding.rules import registry
from dafny_binding.rules.findings import DafnyMessage, DafnyRun, Finding, Note, Place, display_name
from dafny_binding.semantics.names.mentions import declared_types, local_types, mentions
from dafny_binding.semantics.names.resolution import uses
from dafny_binding.semantics.names.signatures import implementation, postconditions
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.trust.assumptions import assumptions, skipping_attribute
from dafny_binding.semantics.trust.attributes import selecting_member, switched_off
from dafny_binding.semantics.world import World
from dafny_binding.verdicts import Verdict

_FAILURES: dict[verifier.Outcome, Verdict] = {verifier.Outcome.FAILED: "rejected", verifier.Outcome.TIMEOUT: "timeout"}
_HOW = {"rejected": "could not be proved", "timeout": "ran out of time"}


@frozen
class ComponentVerdict:
    """`not-run` is for a component that Dafny passed over, or never reached."""

    verdict: Verdict
    reason: str | None = None

    @property
    def proved(self) -> bool:
        return self.verdict == "accepted"


@frozen(eq=False)
class Verification:
    """Dafny's verdicts on a text. `run` is None if Dafny itself failed. `notes` tell of options that were left out."""

    verdict: Verdict
    reason: str
    components: Mapping[str, ComponentVerdict]
    run: DafnyRun | None
    notes: tuple[str, ...] = ()

    def proves_one_answer(self, component: str) -> bool:
        return self.run is not None and component in self.run.one_answer

    def applied_to(self, findings: list[Finding]) -> list[Finding]:
        """The findings as they stand after this run, with Dafny's own messages."""
        if self.run:
            for rule in registry.rules(registry.DafnyRule):
                findings = rule.check(self.run, findings)
        return findings


def verification(analysis: Analysis, result: verifier.Result, *, is_final: bool = True) -> Verification:
    """What a result says of each component. It must be that of `request_for` on this very version of the text.

    Before the final result, and after a time limit, a component that was not decided has the verdict `timeout`.
    """
    world = analysis.world
    messages, blamed = _messages(world, result)
    if is_final and result.verdict in ("rejected", "timeout") and not any(m.is_error for m in messages):
        messages.append(DafnyMessage(result.reason, Place(world.root, 0, 0)))
    failed = {s: v for s in world.symbols() if (v := _FAILURES.get(result.outcome(s.qualified_name)))}
    if result.finished:
        failed = dict.fromkeys(blamed, "timeout" if result.verdict == "timeout" else "rejected") | failed
    elif result.proofs:
        for symbol in _open_claims(world, result):
            failed.setdefault(symbol, "timeout")
    leaning = _leaning([facts.symbol for facts in analysis.components], failed)
    is_skipping_known = result.skipped and _skips_proofs(world)
    verdicts = {}
    for symbol in (facts.symbol for facts in analysis.components):
        if not result.finished and result.outcome(symbol.qualified_name) == verifier.Outcome.NOT_CHECKED:
            verdict = ComponentVerdict("timeout" if result.verdict == "timeout" else "error", result.reason)
        elif symbol in failed:
            verdict = ComponentVerdict(failed[symbol], f"{display_name(symbol)} {_HOW[failed[symbol]]}")
        elif reason := _passed_over(symbol, result, is_skipping_known):
            verdict = ComponentVerdict("not-run", reason)
        elif cause := leaning.get(symbol):
            verdict = ComponentVerdict(failed[cause], f"it leans on {display_name(cause)}, which {_HOW[failed[cause]]}")
        else:
            verdict = ComponentVerdict("accepted")
        verdicts[symbol.qualified_name] = verdict
    proved = frozenset(name for name, verdict in verdicts.items() if verdict.proved)
    run = None if result.verdict == "error" else DafnyRun(proved, tuple(messages))
    return Verification(result.verdict.value, result.reason, verdicts, run, result.ignored_options)


def _open_claims(world: World, result: verifier.Result) -> list[Symbol]:
    """What an unfinished run has not decided, of the declarations that other proofs would take at their word."""
    return [
        symbol
        for symbol in world.root.symbols.values()
        if result.outcome(symbol.qualified_name) == verifier.Outcome.NOT_CHECKED and _makes_claim(symbol)
    ]


def _makes_claim(symbol: Symbol) -> bool:
    """Whether it has a postcondition, claims to terminate, or claims that a value exists."""
    if not symbol.is_routine:
        return getattr(symbol.declaration, "constraint", None) is not None
    is_recursive = any(use.symbol is symbol for use in uses(symbol))
    return implementation(symbol) is not None and (is_recursive or bool(postconditions(symbol)))


def _passed_over(symbol: Symbol, result: verifier.Result, is_skipping_known: bool) -> str | None:
    """Why Dafny did not prove all of it. Older versions skip proofs without a word, so the text is asked too."""
    outcome = result.outcome(symbol.qualified_name)
    if off := switched_off(symbol, "verify"):
        return f"`{off.holder.text(off.attribute)}` turns its proof off"
    if (attribute := skipping_attribute(symbol)) and outcome != verifier.Outcome.PROVED:
        return f"`{symbol.text(attribute)}` turns its proof off"
    if only := selecting_member(symbol):
        return f"`{{:only}}` on `{only.holder.qualified_name}` turns its proof off"
    if implementation(symbol) is None:
        return "it has no body to verify"
    if any(assumption.kind in ("selective-checking", "only-assertion") for assumption in assumptions(symbol)):
        return "only a part of its body is verified"
    if outcome == verifier.Outcome.NOT_CHECKED and not is_skipping_known:
        return "Dafny reported no proof of it"
    return None


def _skips_proofs(world: World) -> bool:
    """Whether the text explains a warning that proofs are off. What it does not turn off then had nothing to prove."""
    return any(
        switched_off(symbol, "verify") or symbol.declaration.attribute("only", "@VerifyOnly")
        for symbol in world.symbols()
        if symbol.declaration.attributes
    )


def _leaning(components: list[Symbol], failed: Mapping[Symbol, Verdict]) -> dict[Symbol, Symbol]:
    """For each component that uses a failed declaration, however indirectly, the nearest such."""
    # Only what the components reach is resolved: a trial of one clause should not pay for the whole file.
    users: dict[Symbol, list[Symbol]] = {symbol: [] for symbol in components if failed}
    reached = list(users)
    for symbol in reached:
        for edge in (*mentions(symbol), *declared_types(symbol), *local_types(symbol)):
            if edge.target not in users:
                reached.append(edge.target)
            users.setdefault(edge.target, []).append(symbol)
    causes = {symbol: symbol for symbol in failed}
    pending = list(failed)
    for symbol in pending:
        for user in users.get(symbol, ()):
            if user not in causes:
                causes[user] = causes[symbol]
                pending.append(user)
    return causes


def _messages(world: World, result: verifier.Result) -> tuple[list[DafnyMessage], list[Symbol]]:
    """Dafny's errors and warnings in the user's text, and the declarations in which the errors stand."""
    inserted = additions(world)
    symbols = list(world.root.symbols.values())
    starts = [symbol.offset + symbol.declaration.start for symbol in symbols]
    messages, blamed = [], []
    for message in result.messages:
        is_error, place = message.severity == "error", _place(world, message.place, inserted)
        notes = [Note(at, r.text) for r in message.related if (at := _place(world, r.place, inserted))]
        text, holder = message.text, None
        if place is None or place.anchor is not world.root:
            if not is_error:
                continue
            notes = [Note(place, text), *notes] if place else notes
            where = message.place and ("the spec" if message.place.in_root else message.place.path)
            text, place = f"in {where}: {text}" if where else text, Place(world.root, 0, 0)
        elif (index := bisect_right(starts, place.start) - 1) >= 0:
            is_inside = place.start <= symbols[index].offset + symbols[index].declaration.end
            holder = symbols[index] if is_inside else None
        if holder and is_error:
            blamed.append(holder)
        name = holder.qualified_name if holder and holder.is_routine else None
        messages.append(DafnyMessage(text, place, name, tuple(notes), is_error, message.is_vacuous_ensures))
    return messages, blamed


def _place(world: World, place: verifier.Location | None, inserted: list[tuple[int, str]]) -> Place | None:
    if place is None or place.offset is None:
        return None
    unit = world.root if place.in_root else next((u for u in world.units if u.path == str(place.path)), None)
    start = original_offset(place.offset, inserted) if place.in_root else place.offset
    if unit is None or start is None:
        return None
    text, end = unit.source.text, start
    while end < len(text) and (text[end].isalnum() or text[end] in "_'?"):
        end += 1
    return Place(unit, start, min(max(end, start + 1), len(text)))
