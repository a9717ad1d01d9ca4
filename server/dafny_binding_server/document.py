"""An open document, and all that is known about it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from attrs import Factory, define, evolve, frozen

from dafny_binding.engine.analysis import Analysis, Checker
from dafny_binding.engine.component_behaviour import ComponentBehaviour, is_run
from dafny_binding.engine.editor import ComponentFacts, File, Finding, component
from dafny_binding.engine.editor.glance import is_worth_a_glance
from dafny_binding.engine.editor.held_findings import Held, Step, TextChange, hold
from dafny_binding.engine.editor.mirror import ContractRun
from dafny_binding.engine.files import Loaded
from dafny_binding.engine.surfaces import Surfaces
from dafny_binding.engine.verification import Verification
from dafny_binding_server.buffer import Buffer
from dafny_binding_server.settings import Settings

if TYPE_CHECKING:
    from dafny_binding.engine.advice import Advice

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

    def errors(self) -> Sequence[Finding]:
        """Dafny's own errors and warnings."""
        return [*self.outdated, *(self.verification.applied_to([]) if self.verification else ())]


@frozen
class Examined:
    """Surface C of a component. It is current while `facts` is the component's, and has outdated findings after."""

    facts: ComponentFacts
    run: ContractRun
    behaviour: ComponentBehaviour

    def after(self, step: Step) -> "Examined":
        symbol = self.facts.symbol
        if step.keeps(symbol) and component(symbol) is self.facts:
            return self
        return evolve(self, behaviour=evolve(self.behaviour, findings=step.outdate(self.behaviour.findings)))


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
    is_examined: bool = False
    """Whether a pass over the present text has."""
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
        self.checked, self.edits, self.is_examined = checked, [], False
        self.focus = edits[-1].start if edits else self.focus
        if before is None or checked is None:
            self.forget_behaviours()
            self.held, self.proofs, self.fewest_faults = [], Proofs(), checked.faults if checked else 0
            return
        step = Step(checked.analysis.world.root, edits)
        self.behaviours |= {name: known.after(step) for name, known in self.behaviours.items() if known.run.findings}
        self.advice = {name: known for name, known in self.advice.items() if step.keeps(known.facts.symbol)}
        if before.loaded.config != checked.loaded.config:
            self.forget_advice()
        self.fewest_faults = min(self.fewest_faults, checked.faults)
        earlier = [*[entry.finding for entry in self.held], *before.analysis.findings]
        self.held = hold(earlier, checked.analysis, step, half_typed=checked.faults > self.fewest_faults)
        lasting = self.proofs if self.proofs.state == "unavailable" else Proofs()
        self.proofs = Proofs(lasting.state, lasting.reason, outdated=step.outdate(self.proofs.errors()))

    def settle(self) -> bool:
        """The user has stopped typing. Returns whether that changes the findings."""
        self.fewest_faults = self.checked.faults if self.checked else 0
        count, self.held = len(self.held), [entry for entry in self.held if entry.firm]
        return len(self.held) < count

    @property
    def is_large(self) -> bool:
        """Whether a change gets a glance at first, and its whole analysis in the next pause."""
        return self.checked is not None and is_worth_a_glance(self.checked.loaded)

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
        return known is None or known.run != examined.run

    def finish_examination(self) -> bool:
        """Forgets what is gone or has no contract to run now. Returns whether the user might see a difference."""
        components = self.checked.analysis.components if self.checked else []
        names = {facts.symbol.qualified_name for facts in components if is_run(facts)}
        first, count = not self.was_examined, len(self.behaviours)
        self.behaviours = {name: known for name, known in self.behaviours.items() if name in names}
        self.was_examined = self.is_examined = True
        return first or len(self.behaviours) < count

    def forget_behaviours(self) -> None:
        self.behaviours, self.was_examined, self.is_examined = {}, False, False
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

    def surfaces(self) -> Surfaces | None:
        """All that is known. An outdated verdict still counts, or findings would flare up at each key."""
        if self.checked is None:
            return None
        return Surfaces(
            self.checked.analysis,
            self.checked.loaded.config,
            behaviours={name: known.behaviour for name, known in self.behaviours.items()},
            ran_contracts=self.was_examined,
            verification=self.proofs.verification,
            carried=[*[entry.finding for entry in self.held], *self.proofs.outdated],
        )

    def findings(self, settings: Settings) -> list[Finding]:
        """What the editor shows."""
        surfaces = self.surfaces()
        if surfaces is None:
            return []
        hidden = set() if settings.show_syntax_errors else {"syntax-error"}
        # Dafny's errors in a text that does not parse would repeat ours.
        would_repeat = surfaces.verification and surfaces.analysis.world.root.source.faults and not hidden
        if would_repeat or not settings.show_verification_errors:
            hidden |= {"verification-error", "verification-warning"}
        return [finding for finding in surfaces.shown() if finding.code not in hidden]
