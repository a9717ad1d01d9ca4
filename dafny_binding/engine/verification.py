"""Surface A: what a run of Dafny says about each component."""

from bisect import bisect_right
from collections.abc import Mapping

from attrs import frozen

from dafny_binding import verifier
from dafny_binding.engine.analysis import Analysis
from dafny_binding.engine.options import Options
from dafny_binding.engine.submission import additions, original_offset, request_for
from dafny_binding.rules import registry
from dafny_binding.rules.findings import DafnyError, DafnyRun, Finding, Note, Place, display_name
from dafny_binding.semantics.names.resolution import uses
from dafny_binding.semantics.names.signatures import implementation
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.trust.assumptions import skipping_attribute
from dafny_binding.semantics.world import World
from dafny_binding.sources.loader import Loaded
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import walk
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

    def applied_to(self, findings: list[Finding]) -> list[Finding]:
        """The findings as they stand after this run, with Dafny's errors."""
        if self.run:
            for rule in registry.rules(registry.DafnyRule):
                findings = rule.check(self.run, findings)
        return findings


def verified(loaded: Loaded, analysis: Analysis, options: Options) -> Verification:
    """Runs Dafny, and waits for it."""
    assert options.toolchain is not None
    return verification(analysis, verifier.verify(options.toolchain.dafny, request_for(loaded, analysis, options)))


def verification(analysis: Analysis, result: verifier.Result) -> Verification:
    """`result` must be that of `request_for` on this very version of the text."""
    world = analysis.world
    errors, blamed = _errors(world, result)
    failed = {s: v for s in world.symbols() if (v := _FAILURES.get(result.outcome(s.qualified_name)))}
    if result.finished:
        failed = dict.fromkeys(blamed, "timeout" if result.verdict == "timeout" else "rejected") | failed
    leaning = _leaning([facts.symbol for facts in analysis.components], failed)
    selected = {s for s in world.symbols() if s.declaration.attribute("only", "@VerifyOnly")}
    verdicts = {}
    for symbol in (facts.symbol for facts in analysis.components):
        if symbol in failed:
            verdict = ComponentVerdict(failed[symbol], f"{display_name(symbol)} {_HOW[failed[symbol]]}")
        elif not result.finished:
            verdict = ComponentVerdict("timeout" if result.verdict == "timeout" else "error", result.reason)
        elif reason := _passed_over(symbol, selected, result):
            verdict = ComponentVerdict("not-run", reason)
        elif cause := leaning.get(symbol):
            verdict = ComponentVerdict(failed[cause], f"it leans on {display_name(cause)}, which {_HOW[failed[cause]]}")
        else:
            verdict = ComponentVerdict("accepted")
        verdicts[symbol.qualified_name] = verdict
    proved = frozenset(name for name, verdict in verdicts.items() if verdict.proved)
    run = None if result.verdict == "error" else DafnyRun(proved, tuple(errors))
    return Verification(result.verdict.value, result.reason, verdicts, run, result.ignored_options)


def _passed_over(symbol: Symbol, selected: set[Symbol], result: verifier.Result) -> str | None:
    """Older versions skip proofs without a word, so the text is asked as well as Dafny."""
    holders = [symbol, *[scope.header for scope in symbol.parent.outwards() if scope.header]]
    for holder in holders:
        attribute = holder.declaration.attribute("verify", "@Verify")
        if attribute and [holder.text(argument) for argument in attribute.arguments] == ["false"]:
            return f"`{holder.text(attribute)}` turns its proof off"
    if (attribute := skipping_attribute(symbol)) and result.outcome(symbol.qualified_name) != verifier.Outcome.PROVED:
        return f"`{symbol.text(attribute)}` turns its proof off"
    if selected and selected.isdisjoint(holders):
        return f"`{{:only}}` on `{min(s.qualified_name for s in selected)}` turns its proof off"
    if implementation(symbol) is None:
        return "it has no body to verify"
    if not symbol.piece.words.isdisjoint(("only", "selective_checking")):
        inner = [a for claim in walk(symbol.declaration) if isinstance(claim, n.Claim) for a in claim.attributes]
        if symbol.declaration.attribute("selective_checking") or any(a.name == "only" for a in inner):
            return "only a part of its body is verified"
    if result.outcome(symbol.qualified_name) == verifier.Outcome.NOT_CHECKED:
        return "Dafny reported no proof of it"
    return None


def _leaning(components: list[Symbol], failed: Mapping[Symbol, Verdict]) -> dict[Symbol, Symbol]:
    """For each component that uses a failed declaration, however indirectly, the nearest such."""
    # Only what the components reach is resolved: a trial of one clause should not pay for the whole file.
    users: dict[Symbol, list[Symbol]] = {symbol: [] for symbol in components if failed}
    reached = list(users)
    for symbol in reached:
        for use in uses(symbol):
            if use.symbol not in users:
                reached.append(use.symbol)
            users.setdefault(use.symbol, []).append(symbol)
    causes = {symbol: symbol for symbol in failed}
    pending = list(failed)
    for symbol in pending:
        for user in users.get(symbol, ()):
            if user not in causes:
                causes[user] = causes[symbol]
                pending.append(user)
    return causes


def _errors(world: World, result: verifier.Result) -> tuple[list[DafnyError], list[Symbol]]:
    """Dafny's errors, and the routines in which they stand."""
    inserted = additions(world)
    routines = [symbol for symbol in world.root.symbols.values() if symbol.is_routine]
    starts = [symbol.offset + symbol.declaration.start for symbol in routines]
    errors, blamed = [], []
    for message in (message for message in result.messages if message.severity == "error"):
        place = _place(world, message.place, inserted)
        notes = [Note(at, r.text) for r in message.related if (at := _place(world, r.place, inserted))]
        text, routine = message.text, None
        if place is None or place.anchor is not world.root:
            notes = [Note(place, text), *notes] if place else notes
            where = message.place and ("the spec" if message.place.in_root else message.place.path)
            text, place = f"in {where}: {text}" if where else text, Place(world.root, 0, 0)
        elif (index := bisect_right(starts, place.start) - 1) >= 0:
            inside = place.start <= routines[index].offset + routines[index].declaration.end
            routine = routines[index] if inside else None
        blamed += [routine] if routine else []
        name = routine.qualified_name if routine else None
        errors.append(DafnyError(text, place, name, tuple(notes)))
    if not errors and result.verdict in ("rejected", "timeout"):
        errors.append(DafnyError(result.reason, Place(world.root, 0, 0)))
    return errors, blamed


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
