"""An open document, and all that is known about it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from attrs import Factory, define, evolve, frozen

from dafny_binding.codes import BEHAVIOURAL, FROM_VERIFIER
from dafny_binding.engine.analysis import Analysis, Checker
from dafny_binding.engine.suppression import shown
from dafny_binding.engine.verification import Verification, with_verification
from dafny_binding.rules.findings import Finding
from dafny_binding.semantics.components import ComponentFacts, component
from dafny_binding.sources.config import Config
from dafny_binding.sources.loader import Loaded
from dafny_binding.syntax import File
from dafny_binding_server.buffer import Buffer, TextChange
from dafny_binding_server.held_findings import Held, Step, hold
from dafny_binding_server.jobs import Outcome
from dafny_binding_server.settings import Settings

if TYPE_CHECKING:
    from dafny_binding.suggestions.advice import Advice

VerifierState = Literal["not-run", "unavailable", "running", "accepted", "rejected", "timeout", "error"]


@frozen(eq=False)
class Checked:
    """The analysis of one state of a document and of what it depends on. A slower result is current only while the
    `Checked` that it was made for is the document's. `inputs` is equal for two states that cannot differ in result."""

    loaded: Loaded
    analysis: Analysis
    inputs: object
    faults: int


@define
class Proofs:
    """Surface A. `verification` is of the present text; `outdated` has the errors of an earlier one."""

    state: VerifierState = "not-run"
    reason: str = ""
    verification: Verification | None = None
    outdated: Sequence[Finding] = ()

    @property
    def errors(self) -> Sequence[Finding]:
        return self.verification.errors if self.verification else self.outdated


@frozen
class Examined:
    """Surface C of a component. It is current while `facts` is the component's, and has outdated findings after."""

    facts: ComponentFacts
    outcome: Outcome
    findings: Sequence[Finding]

    def after(self, step: Step) -> "Examined":
        symbol = self.facts.symbol
        if step.keeps(symbol) and component(symbol) is self.facts:
            return self
        return evolve(self, findings=step.outdate(self.findings))


@define
class Advised:
    """Suggestions for a component, or None if the worker failed. They hold while the component and the functions in its
    sight stay the same, and their `proofs` only while the whole text does."""

    facts: ComponentFacts
    scope_memo: object
    advice: "Advice | None"
    proofs: "Advice | None" = None
    proved_for: Checked | None = None


@define(eq=False)
class Document:
    """`path` is None for an untitled buffer. Without `checked`, `problem` says why, unless the file is excluded."""

    uri: str
    path: str | None
    version: int
    buffer: Buffer
    file: File | None = None
    """The parsed buffer, or None since the last edit."""
    edits: list[TextChange] = Factory(list)
    """Those since `checked`."""
    stale: bool = True
    """Whether it, or something that it depends on, may have changed since `checked`."""
    checker: Checker = Factory(Checker)
    checked: Checked | None = None
    problem: str | None = None
    held: list[Held] = Factory(list)
    fewest_faults: int = 0
    """The fewest syntax errors since the typing began. Any more are taken for unfinished text."""
    proofs: Proofs = Factory(Proofs)
    behaviours: dict[str, Examined] = Factory(dict)
    was_examined: bool = False
    """Whether a pass of surface C has reached its end. Until then, no ignore comment for its codes is stale."""
    advice: dict[str, Advised] = Factory(dict)
    advice_generation: int = 0
    """It grows when the advice is forgotten, so that what was being worked out at the time is not kept either."""
    tests_stamp: object = None
    """Tells one state of its file of tests from another."""
    focus: int = 0
    """The offset of the last edit, or of the last request for quick fixes."""
    bindings: dict[str, str] = Factory(dict)
    """What each component's lens last said of its binding."""

    def advance(self, checked: Checked | None) -> None:
        """Moves on to a new analysis, and takes along what should stay on the screen."""
        before, edits = self.checked, self.edits
        self.checked, self.edits = checked, []
        self.focus = edits[-1].start if edits else self.focus
        if before is None or checked is None:
            self.forget_behaviours()
            self.held, self.proofs, self.fewest_faults = [], Proofs(), checked.faults if checked else 0
            return
        step = Step(checked.analysis.world.root, edits)
        self.behaviours |= {name: known.after(step) for name, known in self.behaviours.items() if known.findings}
        self.advice = {name: known for name, known in self.advice.items() if step.keeps(known.facts.symbol)}
        if before.loaded.config != checked.loaded.config:
            self.forget_advice()
        self.fewest_faults = min(self.fewest_faults, checked.faults)
        earlier = [*[entry.finding for entry in self.held], *before.analysis.findings]
        self.held = hold(earlier, checked.analysis, step, half_typed=checked.faults > self.fewest_faults)
        lasting = self.proofs if self.proofs.state == "unavailable" else Proofs()
        self.proofs = Proofs(lasting.state, lasting.reason, outdated=step.outdate(self.proofs.errors))

    def settle(self) -> bool:
        """The user has stopped typing. Returns whether that changes the findings."""
        self.fewest_faults = self.checked.faults if self.checked else 0
        count, self.held = len(self.held), [entry for entry in self.held if entry.firm]
        return len(self.held) < count

    @property
    def is_half_typed(self) -> bool:
        return bool(self.held) or (self.checked is not None and self.checked.faults > self.fewest_faults)

    def examined(self, facts: ComponentFacts) -> Examined | None:
        found = self.behaviours.get(facts.symbol.qualified_name)
        return found if found and found.facts is facts else None

    def record(self, examined: Examined) -> bool:
        """Returns whether the user might see a difference."""
        known = self.examined(examined.facts)
        self.behaviours[examined.facts.symbol.qualified_name] = examined
        return known is None or known.outcome != examined.outcome

    def finish_examination(self) -> bool:
        """Forgets what is gone or owes no contract now. Returns whether the user might see a difference."""
        components = self.checked.analysis.components if self.checked else []
        names = {facts.symbol.qualified_name for facts in components if facts.binding != "exempt"}
        first, count = not self.was_examined, len(self.behaviours)
        self.behaviours = {name: known for name, known in self.behaviours.items() if name in names}
        self.was_examined = True
        return first or len(self.behaviours) < count

    def forget_behaviours(self) -> None:
        self.behaviours, self.was_examined = {}, False
        self.forget_advice()

    def forget_advice(self) -> None:
        """The tests, the seed or the budget may have changed."""
        self.advice, self.advice_generation = {}, self.advice_generation + 1

    def advised(self, facts: ComponentFacts) -> Advised | None:
        found = self.advice.get(facts.symbol.qualified_name)
        return found if found and found.facts is facts and found.scope_memo is facts.symbol.parent.memo else None

    def nearest_first(self) -> list[ComponentFacts]:
        """The components, by their distance from where the user is."""

        def distance(facts: ComponentFacts) -> int:
            symbol = facts.symbol
            within = self.focus - symbol.offset
            return max(symbol.declaration.start - within, within - symbol.declaration.end, 0)

        return sorted(self.checked.analysis.components if self.checked else [], key=distance)

    def search(self, settings: Settings) -> tuple[int, float]:
        """The seed and the budget for running contracts."""
        config = self.checked.loaded.config if self.checked else Config()
        return config.seed if settings.seed is None else settings.seed, settings.budget or config.budget

    def findings(self, settings: Settings) -> list[Finding]:
        """What the editor shows."""
        if self.checked is None:
            return []
        analysis, verification = self.checked.analysis, self.proofs.verification
        findings = [self._excused(finding) for finding in (*analysis.findings, *[e.finding for e in self.held])]
        findings += [finding for known in self.behaviours.values() for finding in known.findings]
        unchecked = FROM_VERIFIER if self.was_examined else FROM_VERIFIER | BEHAVIOURAL
        if verification is not None and verification.verdict != "error":
            findings, unchecked = with_verification(findings, verification), unchecked - FROM_VERIFIER
        hidden = set() if settings.show_syntax_errors else {"syntax-error"}
        # Dafny's errors in a text that does not parse would repeat ours.
        if not settings.show_verification_errors or (verification and analysis.world.root.source.faults and not hidden):
            hidden.add("verification-error")
        findings += self.proofs.errors
        kept = shown(analysis.world.root, findings, self.checked.loaded.config.severities, unchecked)
        return [finding for finding in kept if finding.code not in hidden]

    def _excused(self, finding: Finding) -> Finding:
        """An outdated verdict still excuses, or the finding would flare up at each key and fade after each pause."""
        known = self.behaviours.get(finding.component or "") if finding.code == "unbound-ensures" else None
        return evolve(finding, severity="hint") if known and known.outcome.excuses_inline else finding
