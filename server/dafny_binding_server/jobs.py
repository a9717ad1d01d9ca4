"""What the server asks of a worker, and what it hears back. These are plain values, which go through a pipe."""

import pickle
from collections.abc import Mapping
from typing import Any, NamedTuple

from attrs import frozen

from dafny_binding.codes import Severity

LENGTH_BYTES = 8


@frozen
class Snapshot:
    """A document, and the unsaved files that it reads. A worker forgets the documents that are no longer `open`."""

    uri: str
    path: str | None
    folder: str | None
    text: str
    buffers: Mapping[str, str]
    open: frozenset[str]
    generation: int
    """It grows when the server forgets what it knew of folders, so that the worker does too."""


@frozen
class Examine:
    """Answered with an `Outcome` for each of the first few names: those that fit in a slice of time, at least one."""

    snapshot: Snapshot
    names: tuple[str, ...]
    seed: int
    budget: float


class Span(NamedTuple):
    path: str | None
    start: int
    end: int


@frozen
class Witnessed:
    """A finding of surface C."""

    code: str
    severity: Severity
    message: str
    span: Span
    related: tuple[tuple[Span, str], ...]
    witness: Mapping[str, Any] | None


@frozen
class Outcome:
    """What running one contract showed."""

    verdict: str
    reason: str | None = None
    findings: tuple[Witnessed, ...] = ()
    excuses_inline: bool = False
    """Whether its `unbound-ensures` drops to a hint."""
    complaint: str | None = None
    """What is wrong with the file of tests."""
    fatal: bool = False
    """Whether running it ended the worker."""


@frozen
class Advise:
    """Answered with the component's `Advice`."""

    snapshot: Snapshot
    name: str
    seed: int
    budget: float


def framed(value: object) -> bytes:
    body = pickle.dumps(value)
    return len(body).to_bytes(LENGTH_BYTES) + body
