"""A sample's verdict on each surface, from its entries'. Ignore comments and severity settings play no part."""

import time
from collections.abc import Iterator
from contextlib import nullcontext, suppress

from attrs import evolve

from dafny_binding.assessment.accounting import reckoning
from dafny_binding.assessment.bundle import Bundle, examples_of, unpack
from dafny_binding.assessment.grading import failures_of_b_and_c
from dafny_binding.assessment.judged import Judged, judged
from dafny_binding.assessment.measurement import Job, Measurement, PaperGate, hidden_examples
from dafny_binding.assessment.strict_binding import as_written, strict_binding
from dafny_binding.assessment.task import task_of, with_roles
from dafny_binding.codes import UNBOUND
from dafny_binding.engine.analysis import Analysis
from dafny_binding.engine.options import Options, Search
from dafny_binding.engine.report import report
from dafny_binding.engine.results import Report
from dafny_binding.engine.surfaces import Surfaces, analyse, rule_options
from dafny_binding.errors import InputError
from dafny_binding.host import collector_paused
from dafny_binding.semantics.names.signatures import postconditions
from dafny_binding.semantics.symbols import Unit
from dafny_binding.sources.loader import Loaded
from dafny_binding.testcases.files import Examples

_MOST_ADVISED = 4
_MOST_SUGGESTIONS = 3
_LEAST_PROOF_SECONDS = 5.0


def measure(job: Job) -> Iterator[Measurement]:
    """What is known after each step, so that a sample which is cut short keeps it. The last is the whole."""
    deadline = time.monotonic() + job.options.time_limit
    # What a static job builds is all garbage at its end, when one collection can free it.
    with collector_paused() if job.options.static else nullcontext():
        loaded = unpack(job.bundle)
        loaded = evolve(loaded, spec=loaded.program) if job.is_spec else loaded
        search, hidden, tests = job.options.search(loaded.config), hidden_examples(job), None
        # That the tests cannot be used is for surface C to say.
        with suppress(InputError):
            tests = examples_of(job.bundle)
        surfaces, answer, known = _on_b(job, loaded, [file for file in (tests, hidden) if file])
        yield known
        if not job.options.static or hidden:
            surfaces, known = _on_c(job, surfaces, answer, known, search, hidden)
            yield known
        is_spared = job.policy and job.policy.spare_dafny and failures_of_b_and_c(job.policy, known)
        if job.options.toolchain and not is_spared:
            # A false lemma in an included file would prove anything.
            surfaces = surfaces.with_verification(loaded, evolve(job.options, verify_includes=True))
            yield (known := _reported(known, job.bundle, surfaces))
        if job.reference:
            yield (known := _with_reference(known, job.reference, loaded, _sparing(job.options, deadline)))
        if job.probe and surfaces.behaviours and (options := _sparing(job.options, deadline)).toolchain:
            surfaces = surfaces.with_probes(loaded, options)
            yield (known := _reported(known, job.bundle, surfaces))
        if job.suggest and not known.error:
            yield _with_suggestions(known, surfaces, tests, search)


def _sparing(options: Options, deadline: float) -> Options:
    """For a proof that changes nothing if it fails, and so must not be what runs a sample out of time."""
    seconds = (deadline - time.monotonic()) / 2
    return evolve(options, time_limit=seconds) if seconds >= _LEAST_PROOF_SECONDS else evolve(options, toolchain=None)


def _with_reference(known: Measurement, reference: Bundle, loaded: Loaded, options: Options) -> Measurement:
    from dafny_binding.assessment.reference import against_reference

    # Dafny can prove nothing in a program that it could not read.
    options = options if known.verifier == "accepted" else evolve(options, toolchain=None)
    return evolve(known, reference=against_reference(reference, loaded, options))


def _on_b(job: Job, loaded: Loaded, tests: list[Examples]) -> tuple[Surfaces, Judged, Measurement]:
    surfaces = analyse(loaded)
    world = surfaces.analysis.world
    options = rule_options(loaded)
    task = task_of(surfaces.analysis, job.entry, tests)
    answer = judged(surfaces.analysis, task, options)
    written = with_roles(surfaces.analysis, [symbol.qualified_name for symbol in task.helpers], options)
    assumed = reckoning(world, task, options)
    binding = strict_binding(written, answer.analysis, task, assumed, is_spec=job.is_spec)
    passes = binding.verdict == "bound"
    if passes:
        binding = as_written(surfaces.analysis)
    known = Measurement(
        passes_b=passes,
        binding=binding.verdict,
        binding_reason=binding.reason,
        entries=tuple([entry.name for entry in task.entries]),
        is_proof=bool(task.entries) and all(entry.is_proof for entry in task.entries),
        assumptions=assumed.allowed,
    )
    surfaces = evolve(surfaces, analysis=written)
    return surfaces, answer, _reported(known, job.bundle, surfaces)


def _on_c(
    job: Job, surfaces: Surfaces, answer: Judged, known: Measurement, search: Search, hidden: Examples | None
) -> tuple[Surfaces, Measurement]:
    from dafny_binding.assessment.faithfulness import Examination

    examination = Examination(answer, search, as_written=job.as_written)
    if hidden:
        known = evolve(known, hidden_results=examination.on_hidden_tests(hidden))
    if job.options.static:
        return surfaces, known
    try:
        found = examination.on_tests(examples_of(job.bundle))
    except InputError as error:
        surfaces = evolve(surfaces, bad_tests=str(error))
        known = evolve(known, behaviour="unknown", behaviour_reason="The tests could not be used.")
        return surfaces, _reported(known, job.bundle, surfaces)
    surfaces = evolve(surfaces, behaviours=found.behaviours, ran_contracts=True)
    known = evolve(
        known,
        behaviour=found.behaviour,
        behaviour_reason=found.reason,
        from_tests=found.from_tests,
        test_results=found.test_results,
        contract_faults=found.contract_faults,
        body_faults=found.body_faults,
    )
    return surfaces, _reported(known, job.bundle, surfaces)


def _reported(known: Measurement, bundle: Bundle, surfaces: Surfaces) -> Measurement:
    def naming(unit: Unit) -> str | None:
        return bundle.name(unit.path) or (None if unit.is_root else "<spec>")

    found = report(surfaces, naming=naming, quote=True)
    if proofs := surfaces.verification:
        known = evolve(known, verifier=proofs.verdict, verifier_reason=proofs.reason, notes=proofs.notes)
    return evolve(
        known,
        postcondition=_postcondition(surfaces.analysis, found),
        components=found.components,
        diagnostics=found.diagnostics,
        error=found.error,
        transient=surfaces.accident() is not None,
    )


def _with_suggestions(known: Measurement, surfaces: Surfaces, tests: Examples | None, search: Search) -> Measurement:
    from dafny_binding.engine.advice import advise_on

    findings = [f for f in surfaces.findings() if f.severity != "hint" and f.component in known.entries]
    if known.passes_b or known.binding not in ("missing", "inline"):
        findings = [f for f in findings if f.code not in UNBOUND | {"verified-but-unbound"}]
    found = advise_on(surfaces, findings, tests, search, _MOST_ADVISED)
    if found.errors:
        return evolve(known, error=found.errors[0], transient=True)
    # A clause that describes a wrong body would show a model how to pass without mending it.
    suggestions = [
        suggestion
        for advice in (entry.advice for entry in found.components)
        for suggestion in ([advice.refuted] if advice.refuted else advice.suggestions[:_MOST_SUGGESTIONS])
        if not suggestion.instead_of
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
