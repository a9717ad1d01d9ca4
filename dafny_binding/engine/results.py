"""Results as plain values, and their JSON. Lines and columns count from 1, and columns count code points."""

from collections.abc import Mapping
from typing import Any

from attrs import Attribute, asdict, field, frozen

from dafny_binding.codes import Severity
from dafny_binding.engine.ledger_entries import AssumptionKey, Ledger
from dafny_binding.verdicts import Behaviour, Binding, Verdict, counts

_OPTIONAL = {"optional": True}


@frozen(kw_only=True)
class Related:
    """A place that helps to explain a diagnostic. `path` is None for text that has no file.

    In the results for an answer, `source` has the text of its line, since the reader may not have the file.
    """

    message: str
    path: str | None
    line: int
    column: int
    end_line: int
    end_column: int
    source: str | None = field(default=None, eq=False, metadata=_OPTIONAL)


@frozen(kw_only=True)
class Diagnostic:
    """A finding, at its line and column. `assumption` says which one a `skipped-proof` reports, unless it is a hint."""

    code: str
    severity: Severity
    message: str
    component: str | None
    line: int
    column: int
    end_line: int
    end_column: int
    related: tuple[Related, ...] = ()
    witness: Mapping[str, Any] | None = field(default=None, metadata=_OPTIONAL)
    assumption: AssumptionKey | None = field(default=None, eq=False, repr=False, metadata={"private": True})


@frozen
class Correctness:
    """How many positive tests a contract accepted, `of` those that could be decided."""

    accepted: int
    of: int
    unknown: int


@frozen
class Rejections:
    """How many wrong outputs a contract rejected, `of` those that could be decided."""

    rejected: int
    of: int
    unknown: int


@frozen
class Completeness(Rejections):
    """The rejections of negative tests and of mutants, together and apart."""

    negatives: Rejections
    mutants: Rejections


@frozen(kw_only=True)
class Component:
    """A routine on the three surfaces. `references` has the qualified names of the spec functions that it uses."""

    name: str
    kind: str
    line: int
    binding: Binding
    references: tuple[str, ...]
    helper: bool
    hollow: bool
    behaviour: Behaviour = "not-run"
    verifier: Verdict = "not-run"
    behaviour_reason: str | None = field(default=None, metadata=_OPTIONAL)
    correctness: Correctness | None = field(default=None, metadata=_OPTIONAL, hash=False)
    completeness: Completeness | None = field(default=None, metadata=_OPTIONAL, hash=False)
    verifier_reason: str | None = field(default=None, metadata=_OPTIONAL)
    proved_tight: bool | None = field(default=None, metadata=_OPTIONAL)
    """True where Dafny proved that the contract allows one output for each input."""


@frozen(kw_only=True)
class Report:
    """What was found in one program. With `error`, it could not be checked in full, and passes nothing."""

    components: tuple[Component, ...]
    diagnostics: tuple[Diagnostic, ...]
    error: str | None = None

    @property
    def bound(self) -> bool:
        """There is a component, and every one but the helpers is bound, hollow or not."""
        return self.error is None and {component.binding for component in counted_components(self)} == {"bound"}

    @property
    def any_bound(self) -> bool:
        """The gate of "Verified but Vacuous": some `ensures`, on any declaration, references the spec."""
        return self.error is None and any(component.references for component in self.components)


@frozen
class Cause:
    """Why a file that a program needs cannot be used. It `is_here` in a file in which it can be mended."""

    key: str
    is_here: bool


@frozen(kw_only=True)
class FileResult:
    """The result of `check` for one file.

    `notes` are about the run of Dafny. `lines` has the text of each line on which a diagnostic starts. `ledger`
    has the assumptions that the file makes or rests on, and may have those of the run's other files. `causes` has, for
    the message of each `broken-include`, what other files may report too.
    """

    path: str
    spec: str | None = None
    verifier: Verdict = "not-run"
    error: str | None = None
    components: tuple[Component, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()
    notes: tuple[str, ...] = field(default=(), metadata={"private": True})
    lines: Mapping[int, str] = field(factory=dict, metadata={"private": True})
    ledger: Ledger = field(factory=Ledger, repr=False, metadata={"private": True})
    causes: Mapping[str, Cause] = field(factory=dict, repr=False, metadata={"private": True})


def counted_components(report: Report) -> list[Component]:
    return [component for component in report.components if counts(component.binding, component.helper)]


def to_json(result: Any) -> dict[str, Any]:
    """Any attrs value as JSON data, without its `private` fields, or its `optional` ones where they are None."""
    return asdict(result, filter=_is_written)


def _is_written(attribute: "Attribute[object]", value: object) -> bool:
    return not attribute.metadata or (value is not None and "private" not in attribute.metadata)
