"""The result of a comparison, as plain values."""

from collections.abc import Mapping
from typing import Literal

from attrs import field, frozen

ChangeKind = Literal[
    "weaker", "stronger", "different", "no-stronger", "no-weaker", "equivalent", "added", "removed", "unknown"
]
"""A contract is weaker if it requires more or ensures less."""

HARMLESS: frozenset[ChangeKind] = frozenset({"stronger", "no-weaker", "equivalent", "added"})

_OPTIONAL = {"optional": True}


@frozen
class Witness:
    """An input, as Dafny literals by name, and an output that the new version has come to accept or to reject.

    With neither, one version allows the input and the other does not. With both, they are a function's two values.
    """

    input: Mapping[str, str]
    accepted: tuple[Mapping[str, str], ...] | None = field(default=None, metadata=_OPTIONAL)
    rejected: tuple[Mapping[str, str], ...] | None = field(default=None, metadata=_OPTIONAL)


@frozen
class ContractVerdict:
    """What became of a contract, in a word and in a sentence or two. The witness is for `weaker` where there is one."""

    change: ChangeKind
    reason: str
    witness: Witness | None = field(default=None, metadata=_OPTIONAL)


def together(kinds: set[ChangeKind]) -> ChangeKind:
    """The verdict on several contracts as one."""
    kinds = kinds - {"equivalent"} or kinds
    if "different" in kinds or {"weaker", "stronger"} <= kinds:
        return "different"
    if "weaker" in kinds:
        return "weaker"
    if kinds <= HARMLESS and "stronger" in kinds:
        return "stronger"
    return kinds.pop() if len(kinds) == 1 else "unknown"
