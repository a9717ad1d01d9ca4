"""A sample's verdict on each surface, from its components'. Ignore comments and severity settings play no part."""

from collections.abc import Iterator
from contextlib import nullcontext
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from attrs import evolve

from dafny_binding.assessment.bundle import Bundle, examples_of, unpack
from dafny_binding.assessment.measurement import Job, Measurement, PaperGate, SampleBinding
from dafny_binding.codes import HOLLOW, RANK
from dafny_binding.engine.analysis import Analysis
from dafny_binding.engine.options import Search
from dafny_binding.engine.report import report
from dafny_binding.engine.results import Report, counted_components
from dafny_binding.engine.surfaces import Surfaces, analyse, slower_surfaces
from dafny_binding.errors import InputError
from dafny_binding.host import collector_paused
from dafny_binding.semantics.names.signatures import postconditions
from dafny_binding.semantics.pairing.spec import counterpart, fills_hole
from dafny_binding.semantics.symbols import Unit
from dafny_binding.verdicts import Behaviour

if TYPE_CHECKING:
    from dafny_binding.testcases.files import Examples

_UNREAD = ("syntax-error", "limit-exceeded", "broken-include")
_MOST_ADVISED = 4
_MOST_SUGGESTIONS = 3
_WORST_FIRST: tuple[Behaviour, ...] = ("wrong", "weak", "loose", "unknown", "tight")


def measure(job: Job) -> Iterator[Measurement]:
    """What is known after each step, so that a sample which is cut short keeps it. The last is the whole."""
    # What a static job builds is all garbage at its end, when one collection can free it.
    with collector_paused() if job.options.static else nullcontext():
        loaded = unpack(job.bundle)
        surfaces = analyse(loaded)
        read_tests = cache(partial(_tests, job.bundle, surfaces.analysis))
        yield (known := _measurement(job.bundle, surfaces))
        # A false lemma in an included file would prove anything.
        options = evolve(job.options, verify_includes=True)
        for surfaces in slower_surfaces(surfaces, loaded, read_tests, options):  # noqa: B020
            yield (known := _measurement(job.bundle, surfaces))
        if job.suggest and not known.error:
            tests = None if options.static else read_tests()
            yield _with_suggestions(known, surfaces, tests, options.search(loaded.config))


def _measurement(bundle: Bundle, surfaces: Surfaces) -> Measurement:
    def naming(unit: Unit) -> str | None:
        return bundle.name(unit.path) or (None if unit.is_root else "<spec>")

    found = report(surfaces, naming=naming, quote=True)
    binding, reason = _binding(surfaces.analysis, found)
    known = Measurement(
        postcondition=_postcondition(surfaces.analysis, found),
        binding=binding,
        binding_reason=reason,
        components=found.components,
        diagnostics=found.diagnostics,
        error=found.error,
        transient=surfaces.accident() is not None,
    )
    if proofs := surfaces.verification:
        known = evolve(known, verifier=proofs.verdict, verifier_reason=proofs.reason, notes=proofs.notes)
    if surfaces.bad_tests:
        return evolve(known, behaviour="unknown", behaviour_reason="The tests could not be used.")
    return _with_behaviour(known, found, surfaces) if surfaces.ran_contracts else known


def _with_suggestions(known: Measurement, surfaces: Surfaces, tests: "Examples | None", search: Search) -> Measurement:
    from dafny_binding.engine.advice import advise_on

    findings = [finding for finding in surfaces.findings() if finding.severity != "hint"]
    found = advise_on(surfaces, findings, tests, search, _MOST_ADVISED)
    if found.errors:
        return evolve(known, error=found.errors[0], transient=True)
    # A clause that describes a wrong body would show a model how to pass without mending it.
    suggestions = [
        suggestion
        for advice in (entry.advice for entry in found.components)
        for suggestion in ([advice.refuted] if advice.refuted else advice.suggestions[:_MOST_SUGGESTIONS])
    ]
    return evolve(known, suggestions=tuple(suggestions))


def _postcondition(analysis: Analysis, found: Report) -> PaperGate:
    if analysis.crash:
        return "unknown"
    if any(component.references for component in found.components):
        return "bound"
    if any(component.binding == "unknown" for component in found.components) or analysis.world.root.source.faults:
        return "unknown"
    return "unbound" if any(postconditions(facts.symbol) for facts in analysis.components) else "none"


def _binding(analysis: Analysis, found: Report) -> tuple[SampleBinding, str | None]:
    """A certain fault comes before a doubt. What could not be read or checked might hide one, and so does not pass."""
    if analysis.crash:
        return "unknown", f"{analysis.crash}."
    owed = counted_components(found)
    if name := next((component.name for component in owed if component.binding == "missing"), None):
        return "missing", f"`{name}` has no postcondition."
    if name := next((component.name for component in owed if component.binding == "inline"), None):
        return "inline", f"No postcondition of `{name}` references the spec."
    tasks = {component.name for component in owed}
    holes = {facts.symbol.qualified_name for facts in analysis.components if fills_hole(facts.symbol)}
    for finding in found.diagnostics:
        is_unproved_hole = finding.code == "skipped-proof" and finding.component in holes
        counts = finding.component in tasks or finding.code == "spec-altered" or is_unproved_hole
        rests_on_assumption = finding.code == "skipped-proof" and finding.severity == "hint"
        if counts and finding.code in HOLLOW and (rests_on_assumption or RANK[finding.severity] >= RANK["warning"]):
            return "hollow", f"{finding.code}: {finding.message}"
    if unread := next((finding for finding in found.diagnostics if finding.code in _UNREAD), None):
        return "unknown", f"{unread.code} on line {unread.line}: {unread.message}"
    if broken := next((file for file in analysis.world.program.others if file.source.faults), None):
        return "unknown", f"The included file `{Path(broken.path or '').name}` does not parse."
    if name := next((component.name for component in owed if component.binding == "unknown"), None):
        return "unknown", f"The postcondition of `{name}` has a name that could not be resolved."
    return ("bound", None) if owed else ("no-component", "Nothing in it owes a contract.")


def _tests(bundle: Bundle, analysis: Analysis) -> "Examples | None":
    """The tests must apply. A solution could otherwise put their routine out of reach, and pass on a decoy."""
    from dafny_binding.testcases.matching import routines_named

    examples = examples_of(bundle)
    if examples is None or not analysis.world.is_paired:
        return examples
    for name in dict.fromkeys(case.method for case in examples.cases if case.method):
        named = routines_named(analysis.components, name)
        if named and all(facts.binding == "exempt" and counterpart(facts.symbol) is None for facts in named):
            raise InputError(f"the tests are for `{name}`, which is not a method with a contract to run")
    return examples


def _with_behaviour(known: Measurement, found: Report, surfaces: Surfaces) -> Measurement:
    """A sample is as good as its worst component, and the verdict is from tests if all of the worst ones' are."""
    names = [component.name for component in counted_components(found)]
    ran = {name: surfaces.behaviours[name] for name in names if surfaces.behaviours[name].verdict != "not-run"}
    if not ran:
        return evolve(known, behaviour_reason="There is no contract to run.")
    verdicts: dict[str, Behaviour] = {name: ran[name].verdict if name in ran else "unknown" for name in names}
    worst = min(verdicts.values(), key=_WORST_FIRST.index)
    deciding = [name for name in names if verdicts[name] == worst]
    why = ran[deciding[0]].reason if deciding[0] in ran else "it has no contract to run"
    return evolve(
        known,
        behaviour=worst,
        behaviour_reason=None if worst == "tight" else f"`{deciding[0]}` is {worst}{f': {why}' if why else ''}.",
        from_tests=all(name in ran and ran[name].from_tests for name in deciding),
    )
