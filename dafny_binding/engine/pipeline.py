"""One file through every surface that is asked for, to a result that can cross between processes."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from attrs import evolve, field, frozen

from dafny_binding.codes import BEHAVIOURAL, FROM_VERIFIER
from dafny_binding.engine.analysis import Analysis, Checker
from dafny_binding.engine.report import Diagnostic, Report, Verdict, report
from dafny_binding.engine.suppression import shown
from dafny_binding.errors import InputError
from dafny_binding.rules.findings import Finding, RuleOptions
from dafny_binding.sources.decoding import shown_path
from dafny_binding.sources.loader import Loaded, Loader

if TYPE_CHECKING:
    from dafny_binding.verifier import Dafny


@frozen(kw_only=True)
class CheckOptions:
    """`seed` and `budget` override the configuration's. Surface A runs if there is a `dafny`."""

    spec: str | None = None
    tests: str | None = None
    static: bool = False
    seed: int | None = None
    budget: float | None = None
    dafny: "Dafny | None" = None
    trust_project: bool = False
    time_limit: float = 300.0


@frozen(kw_only=True)
class FileResult:
    """With `error`, the file could not be checked, or not in full.

    `surfaces` has the behaviour and the verifier's verdict of each component, as JSON fields. `lines` has the text of
    each line on which a diagnostic starts.
    """

    path: str
    spec: str | None = None
    report: Report = field(factory=lambda: Report(components=(), diagnostics=()))
    verifier: Verdict = "not-run"
    surfaces: Mapping[str, Mapping[str, Any]] = field(factory=dict)
    lines: Mapping[int, str] = field(factory=dict)
    notes: tuple[str, ...] = ()
    error: str | None = None

    def with_diagnostics(self, diagnostics: list[Diagnostic]) -> "FileResult":
        return evolve(self, report=evolve(self.report, diagnostics=tuple(diagnostics)))


def check_file(loader: Loader, path: str, options: CheckOptions, loaded: Loaded | None = None) -> FileResult:
    """`path` is the name to report, and is read unless the program is `loaded` already."""
    try:
        loaded = loaded or loader.load(path, options.spec)
    except InputError as error:
        return FileResult(path=path, error=str(error))
    analysis = Checker(RuleOptions(loaded.config.trusted)).update(loaded.program, loaded.spec)
    run = _Run(path, loaded, analysis, options)
    if not options.static:
        run.add_behaviour()
    if options.dafny is not None:
        run.add_verification(options.dafny)
    found = report(analysis, shown(analysis.world.root, run.findings, loaded.config.severities, run.unchecked))
    return FileResult(
        path=path,
        spec=shown_path(loaded.spec.root.path) if loaded.spec and loaded.spec.root.path else None,
        report=found,
        verifier=run.verdict,
        surfaces=run.surfaces,
        lines={d.line: loaded.program.root.source.line_text(d.line - 1) for d in _first_on_line(found.diagnostics)},
        notes=run.notes,
        error="; ".join(run.errors) or None,
    )


class _Run:
    """The slower surfaces import their code only when they run, which keeps `--static` quick to start."""

    def __init__(self, path: str, loaded: Loaded, analysis: Analysis, options: CheckOptions) -> None:
        self.path, self.loaded, self.analysis, self.options = path, loaded, analysis, options
        self.findings: list[Finding] = analysis.findings
        self.unchecked = BEHAVIOURAL | FROM_VERIFIER
        self.surfaces: dict[str, dict[str, Any]] = {}
        self.verdict: Verdict = "not-run"
        self.notes: tuple[str, ...] = ()
        self.errors: list[str] = []

    def add_behaviour(self) -> None:
        from dafny_binding.engine.behaviour import behaviours, with_behaviour
        from dafny_binding.testcases.files import read_examples, sibling_examples

        options, config, root = self.options, self.loaded.config, self.loaded.program.root
        seed = config.seed if options.seed is None else options.seed
        try:
            tests = options.tests or (sibling_examples(root.path) if root.path else None)
            examples = read_examples(tests) if tests else None
            found = behaviours(self.analysis, examples, seed=seed, budget=options.budget or config.budget)
        except InputError as error:
            self.errors.append(str(error))
            return
        self.findings, self.unchecked = with_behaviour(self.analysis, found), self.unchecked - BEHAVIOURAL
        for name, behaviour in found.items():
            reason = {"behaviour_reason": behaviour.reason} if behaviour.reason else {}
            self.surfaces[name] = {"behaviour": behaviour.verdict, **reason, **behaviour.counts()}

    def add_verification(self, dafny: "Dafny") -> None:
        from dafny_binding.engine.verification import request_for, verification, with_verification
        from dafny_binding.verifier import verify

        options = self.options
        request = request_for(self.loaded, self.analysis, trusted=options.trust_project, time_limit=options.time_limit)
        verified = verification(self.analysis, verify(dafny, request))
        self.verdict, self.notes = verified.verdict, verified.notes
        if verified.verdict == "error":
            self.errors.append(f"{self.path}: {verified.reason}")
        else:
            self.findings = with_verification(self.findings, verified) + list(verified.errors)
            self.unchecked -= FROM_VERIFIER
        for name, verdict in verified.components.items():
            reason = {"verifier_reason": verdict.reason} if verdict.reason else {}
            self.surfaces.setdefault(name, {}).update(verifier=verdict.verdict, **reason)


def _first_on_line(diagnostics: tuple[Diagnostic, ...]) -> list[Diagnostic]:
    return list({diagnostic.line: diagnostic for diagnostic in diagnostics}.values())
