"""Results as plain values, with lines and columns counted from 1 and columns in code points."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from attrs import frozen

from dafny_binding.codes import Severity
from dafny_binding.engine.analysis import Analysis
from dafny_binding.rules.findings import Finding, Place
from dafny_binding.semantics.components import Binding

Behaviour = Literal["wrong", "weak", "loose", "tight", "unknown", "not-run"]
Verdict = Literal["accepted", "rejected", "timeout", "error", "not-run"]


@frozen(kw_only=True)
class Related:
    """A place that helps to explain a diagnostic. `path` is None for text that has no file."""

    message: str
    path: str | None
    line: int
    column: int
    end_line: int
    end_column: int


@frozen(kw_only=True)
class Diagnostic:
    code: str
    severity: Severity
    message: str
    component: str | None
    line: int
    column: int
    end_line: int
    end_column: int
    related: tuple[Related, ...] = ()
    witness: Mapping[str, Any] | None = None


@frozen(kw_only=True)
class Component:
    """A routine. `references` has the qualified names of the spec functions that its postconditions use."""

    name: str
    kind: str
    line: int
    binding: Binding
    references: tuple[str, ...]
    helper: bool
    hollow: bool


@frozen(kw_only=True)
class Report:
    components: tuple[Component, ...]
    diagnostics: tuple[Diagnostic, ...]

    @property
    def bound(self) -> bool:
        """There is a component, and every one but the helpers is bound, hollow or not."""
        owed = [c.binding for c in self.components if c.binding != "exempt" and not c.helper]
        return set(owed) == {"bound"}

    @property
    def any_bound(self) -> bool:
        """The gate of "Verified but Vacuous": some `ensures`, on any declaration, references the spec."""
        return any(component.references for component in self.components)


def report(analysis: Analysis, findings: Iterable[Finding] | None = None) -> Report:
    """With the analysis's own findings, unless others are given."""
    source, hollow = analysis.world.root.source, analysis.hollow()
    components = [
        Component(
            name=(name := facts.symbol.qualified_name),
            kind=facts.symbol.kind,
            line=source.position(facts.symbol.offset + facts.symbol.declaration.name_start)[0] + 1,
            binding=facts.binding,
            references=facts.references,
            helper=facts.is_helper,
            hollow=name in hollow,
        )
        for facts in analysis.components
    ]
    diagnostics = [diagnostic(finding) for finding in (analysis.findings if findings is None else findings)]
    diagnostics.sort(key=lambda found: (found.line, found.column))
    return Report(components=tuple(components), diagnostics=tuple(diagnostics))


def diagnostic(finding: Finding) -> Diagnostic:
    related = [Related(message=n.message, path=n.place.locate()[0].path, **_span(n.place)) for n in finding.related]
    return Diagnostic(
        code=finding.code,
        severity=finding.severity,
        message=finding.message,
        component=finding.component,
        related=tuple(related),
        witness=finding.witness,
        **_span(finding.place),
    )


def _span(place: Place) -> dict[str, Any]:
    unit, start, end = place.locate()
    (line, column), (end_line, end_column) = unit.source.position(start), unit.source.position(end)
    return {"line": line + 1, "column": column + 1, "end_line": end_line + 1, "end_column": end_column + 1}
