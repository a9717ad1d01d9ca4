"""A task as its source gives it, before it has Dafny's names and types."""

from collections.abc import Mapping

from attrs import field, frozen

from dafny_binding.semantics.types.model import UNKNOWN, Type


class Unusable(Exception):
    """The task cannot be used. The message says why."""


@frozen
class DraftParameter:
    """`type` is unknown, in whole or in part, where the source does not say."""

    name: str
    type: Type = UNKNOWN


@frozen
class DraftSignature:
    name: str
    parameters: tuple[DraftParameter, ...]
    result: Type = UNKNOWN
    changed: str | None = None
    """The parameter whose final contents are the answer, where the source works in place."""
    result_names: tuple[str, ...] = ()
    """Only a signature in Dafny has them. With several, `result` is a tuple."""


@frozen
class DraftTest:
    """A call and its answer, as Python's values. `place` names it in messages."""

    place: str
    arguments: tuple[object, ...]
    keywords: Mapping[str, object] = field(factory=dict)
    expected: object = None
    tolerance: float | None = None


@frozen
class Found:
    """Tests, and a remark on each one that could not be read."""

    tests: tuple[DraftTest, ...] = ()
    unread: tuple[str, ...] = ()

    def __add__(self, other: "Found") -> "Found":
        return Found(self.tests + other.tests, self.unread + other.unread)


@frozen
class Draft:
    words: str
    signature: DraftSignature
    shown: Found
    """The examples in the words."""
    held: Found
    """The source's own tests, which may repeat the examples."""
