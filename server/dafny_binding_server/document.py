"""An open document, and all that is known about it."""

from collections.abc import Sequence
from typing import Literal

from attrs import Factory, define, frozen

from dafny_binding.checking.analysis import Analysis, Checker
from dafny_binding.checking.suppression import shown
from dafny_binding.checking.verification import Verification, with_verification
from dafny_binding.codes import BEHAVIOURAL, FROM_VERIFIER
from dafny_binding.rules.findings import Finding
from dafny_binding.sources.loader import Loaded
from dafny_binding.syntax import File
from dafny_binding_server.buffer import Buffer, Edit
from dafny_binding_server.carrying import Held, Step, hold
from dafny_binding_server.settings import Settings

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


@define(eq=False)
class Document:
    """`path` is None for an untitled buffer. Without `checked`, `problem` says why, unless the file is excluded."""

    uri: str
    path: str | None
    version: int
    buffer: Buffer
    file: File | None = None
    """The parsed buffer, or None since the last edit."""
    edits: list[Edit] = Factory(list)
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
    bindings: dict[str, str] = Factory(dict)
    """What each component's lens last said of its binding."""

    def advance(self, checked: Checked | None) -> None:
        """Moves on to a new analysis, and takes along what should stay on the screen."""
        before, edits = self.checked, self.edits
        self.checked, self.edits = checked, []
        if before is None or checked is None:
            self.held, self.proofs, self.fewest_faults = [], Proofs(), checked.faults if checked else 0
            return
        step = Step(checked.analysis.world.root, edits)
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

    def findings(self, settings: Settings) -> list[Finding]:
        """What the editor shows."""
        if self.checked is None:
            return []
        analysis, verification = self.checked.analysis, self.proofs.verification
        findings, unchecked = analysis.findings, BEHAVIOURAL | FROM_VERIFIER
        if verification is not None and verification.verdict != "error":
            findings, unchecked = with_verification(findings, verification), unchecked - FROM_VERIFIER
        findings = [*findings, *[entry.finding for entry in self.held]]
        hidden = set() if settings.show_syntax_errors else {"syntax-error"}
        # Dafny's errors in a text that does not parse would repeat ours.
        if not settings.show_verification_errors or (verification and analysis.world.root.source.faults and not hidden):
            hidden.add("verification-error")
        findings += self.proofs.errors
        kept = shown(analysis.world.root, findings, self.checked.loaded.config.severities, unchecked)
        return [finding for finding in kept if finding.code not in hidden]
