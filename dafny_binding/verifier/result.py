"""What Dafny said, in terms of the caller's own files and names."""

from collections.abc import Callable, Iterable
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Literal

from attrs import field, frozen


class RunVerdict(StrEnum):
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    """The program is at fault: a proof failed, or it does not parse or resolve."""
    TIMEOUT = "timeout"
    ERROR = "error"
    """Dafny or its solver is at fault, which says nothing about the program."""


class Outcome(StrEnum):
    """What became of one declaration, from best to worst."""

    NOTHING_TO_PROVE = "nothing-to-prove"
    PROVED = "proved"
    NOT_CHECKED = "not-checked"
    TIMEOUT = "timeout"
    FAILED = "failed"


@frozen
class Location:
    """Lines and columns count from 1, and columns count code points."""

    path: Path | None
    line: int
    column: int
    offset: int | None = None
    """The index into the source's text, or None in a file that was not part of the request."""
    in_root: bool = False


@frozen
class RelatedMessage:
    place: Location | None
    text: str


@frozen
class Message:
    severity: Literal["error", "warning"]
    place: Location | None
    text: str
    related: tuple[RelatedMessage, ...] = ()

    @property
    def is_vacuous_ensures(self) -> bool:
        """Whether it is the warning of `warn-contradictory-assumptions` about the `ensures` clause at `place`."""
        return self.severity == "warning" and self.text == "ensures clause proved using contradictory assumptions"


@frozen
class Proof:
    """The worst outcome among the obligations of a declaration such as `Module.Class.Name` or `Class._ctor`."""

    name: str
    outcome: Outcome
    abridged: bool = False
    """Whether outer modules may be missing from the name: Dafny 2.3 prints only the innermost."""


@frozen(slots=False)
class Result:
    verdict: RunVerdict
    reason: str
    """The verdict in a sentence or two, for the user."""

    messages: tuple[Message, ...] = ()
    proofs: tuple[Proof, ...] = ()
    finished: bool = False
    """Whether verification ran to its end.

    A run that is still going, or that met its time limit, has the verdict `TIMEOUT` and lists the declarations that
    were decided by then. After any other early end, none is listed as proved.
    """

    skipped: bool = False
    """Whether Dafny warned that `{:only}` or `{:verify false}` turned proofs off. Older versions do not warn."""

    ignored_options: tuple[str, ...] = ()
    """A sentence for each option that was not passed on and might have mattered."""

    output: str = field(default="", repr=False, eq=False)
    """What the command printed."""

    warm: bool = field(default=False, eq=False)
    """Whether it came from a warm Dafny."""

    why_not_warm: str = field(default="", eq=False)
    """Why a `Verifier` used the command, for logs."""

    def outcome(self, name: str) -> Outcome:
        """What became of the declaration with this qualified name, in a file that Dafny was asked to verify.

        A proof is modular, so `PROVED` takes on trust the contracts of whatever the declaration calls.
        """
        parts = name.split(".")
        tails = (".".join(parts[start:]) for start in range(1, len(parts)))
        found = [proof.outcome for proof in self._by_name.get(name, ())] or [
            proof.outcome for tail in tails for proof in self._by_name.get(tail, ()) if proof.abridged
        ]
        if found:
            return worst(found)
        return Outcome.NOTHING_TO_PROVE if self.finished and not self.skipped else Outcome.NOT_CHECKED

    @cached_property
    def _by_name(self) -> dict[str, list[Proof]]:
        named: dict[str, list[Proof]] = {}
        for proof in self.proofs:
            named.setdefault(proof.name, []).append(proof)
        return named


Watcher = Callable[[Result], None]
"""Is given the result so far, whenever more declarations have been decided."""


def worst(outcomes: Iterable[Outcome]) -> Outcome:
    return max(outcomes, key=list(Outcome).index)
