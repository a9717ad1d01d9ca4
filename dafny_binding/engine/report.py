"""From what the surfaces know to plain values."""

from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import TypedDict

from attrs import evolve

from dafny_binding.engine.ledger_entries import AssumptionKey
from dafny_binding.engine.results import Component, Diagnostic, Related, Report
from dafny_binding.engine.surfaces import Surfaces
from dafny_binding.rules.findings import Finding, Place
from dafny_binding.semantics.components import ComponentFacts
from dafny_binding.semantics.symbols import Symbol, Unit
from dafny_binding.semantics.trust.assumptions import Assumption

_LONGEST_QUOTATION = 200

Naming = Callable[[Unit], str | None]
"""How the reader knows a file."""


def report(
    surfaces: Surfaces,
    findings: Iterable[Finding] | None = None,
    *,
    naming: Naming = attrgetter("path"),
    quote: bool = False,
) -> Report:
    """The report with these findings, or else with all. With `quote`, a related place comes with its line of text."""
    hollow = surfaces.hollow()
    components = [_component(surfaces, facts, hollow) for facts in surfaces.analysis.components]
    diagnostics = [diagnostic(f, naming, quote) for f in (surfaces.findings() if findings is None else findings)]
    diagnostics.sort(key=attrgetter("line", "column"))
    return Report(components=tuple(components), diagnostics=tuple(diagnostics), error=surfaces.error())


def diagnostic(finding: Finding, naming: Naming = attrgetter("path"), quote: bool = False) -> Diagnostic:
    related = []
    for note in finding.related:
        unit, span = note.place.locate()[0], _span(note.place)
        text = " ".join(unit.source.line_text(span["line"] - 1).split())[:_LONGEST_QUOTATION] if quote else None
        related.append(Related(message=note.message, path=naming(unit), source=text, **span))
    return Diagnostic(
        code=finding.code,
        severity=finding.severity,
        message=finding.message,
        component=finding.component,
        related=tuple(related),
        witness=finding.witness,
        assumption=key_of(finding.assumption) if finding.assumption else None,
        **_span(finding.place),
    )


def key_of(assumption: Assumption) -> AssumptionKey:
    return AssumptionKey(assumption.symbol.unit.path or "", *assumption.identity)


def line_of(symbol: Symbol) -> int:
    """The line of a declaration's name."""
    return symbol.unit.source.position(symbol.offset + symbol.declaration.name_start)[0] + 1


def _component(surfaces: Surfaces, facts: ComponentFacts, hollow: set[str]) -> Component:
    name = facts.symbol.qualified_name
    found = Component(
        name=name,
        kind=facts.symbol.kind,
        line=line_of(facts.symbol),
        binding=facts.binding,
        references=facts.references,
        helper=facts.is_helper,
        hollow=name in hollow,
    )
    if ran := surfaces.behaviours.get(name):
        found = evolve(
            found,
            behaviour=ran.verdict,
            behaviour_reason=ran.reason,
            correctness=ran.correctness,
            completeness=ran.completeness,
        )
    if proof := surfaces.verification and surfaces.verification.components.get(name):
        found = evolve(found, verifier=proof.verdict, verifier_reason=proof.reason)
    if surfaces.verification and surfaces.verification.proves_one_answer(name):
        found = evolve(found, proved_tight=True)
    return found


class _Span(TypedDict):
    line: int
    column: int
    end_line: int
    end_column: int


def _span(place: Place) -> _Span:
    unit, start, end = place.locate()
    (line, column), (end_line, end_column) = unit.source.position(start), unit.source.position(end)
    return _Span(line=line + 1, column=column + 1, end_line=end_line + 1, end_column=end_column + 1)
