"""One sample through the three surfaces. Ignore comments and severity settings play no part."""

from collections.abc import Iterator, Mapping
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from attrs import asdict, evolve

from dafny_binding.assessment.bundle import examples_of, unpack
from dafny_binding.assessment.measurement import Job, Measurement, PaperGate, SampleBinding
from dafny_binding.codes import HOLLOW, RANK
from dafny_binding.engine.analysis import Analysis, Checker
from dafny_binding.engine.report import Behaviour, Report, diagnostic, report
from dafny_binding.errors import InputError
from dafny_binding.rules.findings import Finding, RuleOptions
from dafny_binding.semantics.names.signatures import postconditions
from dafny_binding.semantics.pairing.spec import counterpart, fills_hole

if TYPE_CHECKING:
    from dafny_binding.engine.behaviour import ComponentBehaviour
    from dafny_binding.engine.verification import Verification
    from dafny_binding.testcases.files import Examples
    from dafny_binding.verifier import Dafny

_UNREAD = ("syntax-error", "limit-exceeded", "broken-include")
_LONGEST_EXCERPT = 200
_MOST_ADVISED = 4
_MOST_SUGGESTIONS = 3
_WORST_FIRST: tuple[Behaviour, ...] = ("wrong", "weak", "loose", "unknown", "tight")


def measure(job: Job) -> Iterator[tuple[Measurement, bool]]:
    """Yields what is known before each slow step, so that a sample which is cut short keeps it, and then the whole.

    With each comes whether it is the last. The slower surfaces import their code only when they run.
    """
    run, settings = _Run(job), job.settings
    if settings.toolchain:
        yield run.result(), False
        run.add_verification(settings.toolchain.dafny)
    if not settings.static:
        yield run.result(), False
        run.add_behaviour()
    if settings.suggest:
        yield run.result(), False
        run.add_suggestions()
    yield run.result(), True


class _Run:
    def __init__(self, job: Job) -> None:
        self.bundle, self.settings = job.bundle, job.settings
        self.loaded = unpack(job.bundle)
        self.analysis = Checker(RuleOptions(self.loaded.config.trusted)).update(self.loaded.program, self.loaded.spec)
        self.static = report(self.analysis)
        self.verified: Verification | None = None
        self.examples: Examples | None = None
        self.behaviours: Mapping[str, ComponentBehaviour] = {}
        self.seed = self.loaded.config.seed if job.settings.seed is None else job.settings.seed
        binding, reason = _binding(self.analysis, self.static)
        self.known = Measurement(
            postcondition=_postcondition(self.analysis, self.static),
            binding=binding,
            binding_reason=reason,
            error=reason if self.analysis.crashed else None,
            transient=bool(self.analysis.crashed),
        )

    def add_verification(self, dafny: "Dafny") -> None:
        from dafny_binding.engine.verification import request_for, verification
        from dafny_binding.verifier import verify

        trusted, limit = self.settings.trust_project, self.settings.time_limit
        request = request_for(self.loaded, self.analysis, verify_includes=True, trusted=trusted, time_limit=limit)
        found = self.verified = verification(self.analysis, verify(dafny, request))
        self.known = evolve(self.known, verifier=found.verdict, verifier_reason=found.reason, notes=found.notes)
        if found.verdict == "error":
            self.known = evolve(self.known, error=found.reason, transient=True)

    def add_behaviour(self) -> None:
        from dafny_binding.engine.behaviour import behaviours

        budget = self.settings.budget or self.loaded.config.budget
        try:
            self.examples = examples_of(self.bundle)
            _require_tests_to_apply(self.analysis, self.examples)
            self.behaviours = behaviours(self.analysis, self.examples, seed=self.seed, budget=budget)
        except InputError as error:
            reason = "The tests could not be used."
            self.known = evolve(self.known, behaviour="unknown", behaviour_reason=reason, error=str(error))
            return
        self.known = evolve(self.known, **_behaviour(self.static, self.behaviours))

    def add_suggestions(self) -> None:
        from dafny_binding.fixes.actions import WANTS_CLAUSES, subject
        from dafny_binding.suggestions.rank import advise
        from dafny_binding.testcases.matching import fitting

        wanting = [f for f in self._findings() if f.code in WANTS_CLAUSES and f.severity != "hint"]
        symbols = list(dict.fromkeys(filter(None, [subject(self.analysis, finding) for finding in wanting])))
        cases = self.examples.cases if self.examples else ()
        advised = [advise(symbol, seed=self.seed, tests=fitting(cases)) for symbol in symbols[:_MOST_ADVISED]]
        # A clause that describes a wrong body would show a model how to pass without mending it.
        suggestions = [
            {"component": found.component, "clauses": [*found.needs, found.ensures], "support": found.support}
            for advice in advised
            for found in ([advice.refuted] if advice.refuted else advice.suggestions[:_MOST_SUGGESTIONS])
        ]
        self.known = evolve(self.known, suggestions=suggestions)

    def result(self) -> Measurement:
        return evolve(
            self.known,
            components=[asdict(c, recurse=False) | self._surfaces(c.name) for c in self.static.components],
            diagnostics=sorted(map(self._diagnostic, self._findings()), key=itemgetter("line", "column")),
        )

    def _findings(self) -> list[Finding]:
        findings = self.analysis.findings
        if self.behaviours:
            from dafny_binding.engine.behaviour import with_behaviour

            findings = with_behaviour(self.analysis, self.behaviours)
        if self.verified and self.verified.verdict != "error":
            from dafny_binding.engine.verification import with_verification

            findings = [*with_verification(findings, self.verified), *self.verified.errors]
        return findings

    def _surfaces(self, name: str) -> dict[str, Any]:
        fields: dict[str, Any] = {"behaviour": "not-run", "verifier": "not-run"}
        if behaviour := self.behaviours.get(name):
            fields |= {"behaviour": behaviour.verdict, "behaviour_reason": behaviour.reason, **behaviour.counts()}
        if self.verified and (verdict := self.verified.components.get(name)):
            fields |= {"verifier": verdict.verdict, "verifier_reason": verdict.reason}
        return {key: value for key, value in fields.items() if value is not None}

    def _diagnostic(self, finding: Finding) -> dict[str, Any]:
        """A related place comes with its line of `source`, since the reader may not have its file."""
        found = diagnostic(finding)
        fields: dict[str, Any] = asdict(found, recurse=False) | {"related": []}
        for note, related in zip(finding.related, found.related, strict=True):
            unit = note.place.locate()[0]
            path = self.bundle.name(unit.path) or (None if unit.is_root else "<spec>")
            line = " ".join(unit.source.line_text(related.line - 1).split())[:_LONGEST_EXCERPT]
            fields["related"].append(asdict(related) | {"path": path, "source": line})
        if found.witness is None:
            del fields["witness"]
        return fields


def _postcondition(analysis: Analysis, found: Report) -> PaperGate:
    if found.any_bound:
        return "bound"
    if any(component.binding == "unknown" for component in found.components) or analysis.world.root.source.faults:
        return "unknown"
    return "unbound" if any(postconditions(facts.symbol) for facts in analysis.components) else "none"


def _binding(analysis: Analysis, found: Report) -> tuple[SampleBinding, str | None]:
    """A certain fault comes before a doubt. What could not be read or checked might hide one, and so does not pass."""
    if analysis.crashed:
        return "unknown", f"A rule failed on {min(analysis.crashed) or 'the file'}, which is a bug in dafny-binding."
    owed = [component for component in found.components if component.binding != "exempt" and not component.helper]
    if name := next((component.name for component in owed if component.binding == "missing"), None):
        return "missing", f"`{name}` has no postcondition."
    if name := next((component.name for component in owed if component.binding == "inline"), None):
        return "inline", f"No postcondition of `{name}` references the spec."
    tasks = {component.name for component in owed}
    holes = {facts.symbol.qualified_name for facts in analysis.components if fills_hole(facts.symbol)}
    for finding in found.diagnostics:
        is_unproved_hole = finding.code == "skipped-proof" and finding.component in holes
        counts = finding.component in tasks or finding.code == "spec-altered" or is_unproved_hole
        if counts and finding.code in HOLLOW and RANK[finding.severity] >= RANK["warning"]:
            return "hollow", f"{finding.code}: {finding.message}"
    if unread := next((finding for finding in found.diagnostics if finding.code in _UNREAD), None):
        return "unknown", f"{unread.code} on line {unread.line}: {unread.message}"
    if broken := next((file for file in analysis.world.program.others if file.source.faults), None):
        return "unknown", f"The included file `{Path(broken.path or '').name}` does not parse."
    if name := next((component.name for component in owed if component.binding == "unknown"), None):
        return "unknown", f"The postcondition of `{name}` has a name that could not be resolved."
    return ("bound", None) if owed else ("no-component", "Nothing in it owes a contract.")


def _require_tests_to_apply(analysis: Analysis, examples: "Examples | None") -> None:
    """A solution could otherwise put what they test out of reach, as a lemma or a function, and pass on a decoy."""
    if examples is None or not analysis.world.is_paired:
        return
    for name in dict.fromkeys(case.method for case in examples.cases if case.method):
        named = [facts for facts in analysis.components if f".{facts.symbol.qualified_name}".endswith(f".{name}")]
        named = [facts for facts in named if facts.symbol.qualified_name == name] or named
        if named and all(facts.binding == "exempt" and counterpart(facts.symbol) is None for facts in named):
            raise InputError(f"the tests are for `{name}`, which is not a method with a contract to run")


def _behaviour(found: Report, behaviours: Mapping[str, "ComponentBehaviour"]) -> dict[str, Any]:
    """A sample is as good as its worst component, and the verdict is from tests if all of the worst ones' are."""
    names = [component.name for component in found.components if component.binding != "exempt" and not component.helper]
    ran = {name: behaviours[name] for name in names if name in behaviours and behaviours[name].verdict != "not-run"}
    if not ran:
        return {"behaviour": "not-run", "behaviour_reason": "There is no contract to run."}
    verdicts = {name: ran[name].verdict if name in ran else "unknown" for name in names}
    worst = min(verdicts.values(), key=_WORST_FIRST.index)
    deciding = [name for name in names if verdicts[name] == worst]
    why = ran[deciding[0]].reason if deciding[0] in ran else "it has no contract to run"
    return {
        "behaviour": worst,
        "behaviour_reason": None if worst == "tight" else f"`{deciding[0]}` is {worst}{f': {why}' if why else ''}.",
        "from_tests": all(name in ran and ran[name].from_tests for name in deciding),
    }
