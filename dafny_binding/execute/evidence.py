"""What running a contract has shown, as plain values."""

from collections.abc import Mapping
from typing import Literal

from attrs import define, field, frozen

from dafny_binding.semantics.names.signatures import PlacedClause

BehaviourVerdict = Literal["wrong", "weak", "loose", "tight", "unknown"]

Shown = Mapping[str, str]
"""Dafny literals, by the name of an input or an output."""


@frozen
class Failure:
    """A test on which the contract gave the wrong answer. What said no is `clause`, or else the type of `typed`."""

    origin: object
    input: Shown
    output: Shown | None = None
    clause: PlacedClause | None = None
    typed: tuple[str, str] | None = None
    """A name and its type."""


@frozen
class Ambiguity:
    """Two outputs that the contract accepts for one input. The first is the test's or the body's, if there is one.

    `negative_test` is the second as a line of a tests file, where JSON can hold it.
    """

    input: Shown
    first: Shown
    second: Shown
    negative_test: Mapping[str, object] | None = None


@frozen
class Shortcut:
    """A trivial body that met the contract on all of `inputs` inputs. `returns` has the source of each result."""

    returns: tuple[str, ...]
    modifies: bool
    inputs: int


@define
class Tally:
    """A count of the contract's answers. `right` has those that were as they should be."""

    right: int = 0
    wrong: int = 0
    unknown: int = 0

    @property
    def total(self) -> int:
        return self.right + self.wrong + self.unknown


@frozen(kw_only=True)
class Evidence:
    """A verdict with its grounds.

    `from_tests` says that the tests alone give the verdict. `inputs` counts those whose outputs were mutated.
    """

    verdict: BehaviourVerdict
    reason: str | None = None
    from_tests: bool = False
    rejected: tuple[Failure, ...] = ()
    excluded: tuple[Failure, ...] = ()
    accepted: tuple[Failure, ...] = ()
    ambiguity: Ambiguity | None = None
    shortcut: Shortcut | None = None
    positives: Tally = field(factory=Tally)
    negatives: Tally = field(factory=Tally)
    mutants: Tally = field(factory=Tally)
    inputs: int = 0
