"""What running a contract has shown, as plain values."""

from collections.abc import Mapping
from typing import ClassVar, Literal

from attrs import define, field, frozen

from dafny_binding.semantics.names.signatures import PlacedClause
from dafny_binding.semantics.symbols import Symbol

BehaviourVerdict = Literal["wrong", "weak", "loose", "tight", "unknown"]

Shown = Mapping[str, str]
"""Dafny literals, by the name of an input or an output."""


@frozen
class FailedCase:
    """A test or a run whose output the contract disagrees with. What said no is `clause`, or the type of `typed`."""

    origin: object
    input: Shown
    output: Shown | None = None
    clause: PlacedClause | None = None
    typed: tuple[str, str] | None = None
    """A name and its type."""


@frozen
class Ambiguity:
    """Two outputs that the contract accepts for one input. The first is the test's or the body's, if there is one.

    `negative_test` is the second as a line of a tests file, where JSON can hold it. `differences` has the parts in
    which the two differ, by their paths. `assumed` has the values that calls of functions without a body were given.
    It is `by_design` if they differ only where contracts are commonly left free, as in the results beside a failure.
    """

    input: Shown
    first: Shown
    second: Shown
    negative_test: Mapping[str, object] | None = None
    differences: tuple[Shown, Shown] = ({}, {})
    assumed: Shown = field(factory=dict)
    by_design: bool = False


@frozen
class Shortcut:
    """A trivial body that met the contract on all of `inputs` inputs. `returns` has the source of each result.

    `inputs` is None where it was shown for every input without trying any.
    `overwrites` is the statement with which it stores a constant, if it has one.
    """

    returns: tuple[str, ...]
    modifies: bool
    inputs: int | None
    overwrites: str | None = None
    may_be_failure: bool = False
    """Whether it was shown without an input, and a flag or a case among its results may say that the routine failed."""


@frozen
class OpenBound:
    """On all of `inputs` inputs, the contract accepted every value of a result that was tried in one direction."""

    result: str
    direction: Literal["larger", "smaller"]
    inputs: int
    may_be_failure: ClassVar[bool] = False


@frozen
class LostInvariant:
    """The second output of the ambiguity makes false an invariant that was required. `call` is its source."""

    call: str
    inputs: ClassVar[None] = None
    may_be_failure: ClassVar[bool] = False


Gap = Shortcut | OpenBound | LostInvariant
"""What makes a contract weak, short of a negative test."""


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
    rejected: tuple[FailedCase, ...] = ()
    excluded: tuple[FailedCase, ...] = ()
    accepted: tuple[FailedCase, ...] = ()
    ambiguity: Ambiguity | None = None
    shortcut: Gap | None = None
    breach: FailedCase | None = None
    """An input on which the body breaks the postcondition. It has no bearing on the verdict."""
    positives: Tally = field(factory=Tally)
    negatives: Tally = field(factory=Tally)
    mutants: Tally = field(factory=Tally)
    inputs: int = 0
    guessed: frozenset[Symbol] = frozenset()
    """The functions without a body for which axioms were looked for."""
    axiomatised: frozenset[Symbol] = frozenset()
    """Those of them that have some."""
