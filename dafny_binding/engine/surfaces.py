"""What is known of one version of a program, and the one place where the surfaces' findings meet.

The slower surfaces import their code only when they run, which keeps `check --static` quick to start.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from attrs import Factory, evolve, frozen

from dafny_binding.codes import HOLLOW, RANK
from dafny_binding.engine.analysis import Analysis, Checker
from dafny_binding.engine.component_behaviour import ComponentBehaviour
from dafny_binding.engine.options import Options, Search
from dafny_binding.engine.suppression import shown
from dafny_binding.errors import InputError
from dafny_binding.rules import registry
from dafny_binding.rules.findings import Finding, RuleOptions
from dafny_binding.sources.config import Config
from dafny_binding.sources.loader import Loaded

if TYPE_CHECKING:
    from dafny_binding.engine.verification import Verification
    from dafny_binding.testcases.files import Examples
    from dafny_binding.verifier import Result

TestReader = Callable[[], "Examples | None"]
"""Gives a program's file of tests, if it has one. Raises `InputError`."""


@frozen(eq=False)
class Surfaces:
    """One version of a program, as far as it has been checked. It holds until its `Checker` is updated again."""

    analysis: Analysis
    config: Config = Factory(Config)
    behaviours: Mapping[str, ComponentBehaviour] = Factory(dict)
    ran_contracts: bool = False
    """Whether `behaviours` is complete."""
    bad_tests: str | None = None
    """Why the tests could not be used."""
    unused_tests: str | None = None
    """Which of them were left out, where others were used."""
    verification: "Verification | None" = None
    carried: Sequence[Finding] = ()
    """Findings about an earlier version, which an editor goes on showing."""

    def with_behaviour(self, read_tests: TestReader, search: Search) -> "Surfaces":
        from dafny_binding.engine.behaviour import behaviours

        try:
            tests = read_tests()
            found = behaviours(self.analysis, tests, seed=search.seed, budget=search.budget)
        except InputError as error:
            return evolve(self, bad_tests=str(error))
        return evolve(self, behaviours=found, ran_contracts=True, unused_tests=tests.omission() if tests else None)

    def with_verification(self, loaded: Loaded, options: Options, result: "Result | None" = None) -> "Surfaces":
        """Runs Dafny, unless there is the `result` of a run that was shared with other files."""
        from dafny_binding.engine.submission import request_for
        from dafny_binding.engine.toolchain import verifier_for
        from dafny_binding.engine.verification import verification

        result = result or verifier_for(options).verify(request_for(loaded, self.analysis, options))
        return evolve(self, verification=verification(self.analysis, result))

    def with_probes(self, loaded: Loaded, options: Options) -> "Surfaces":
        """Asks Dafny to prove what running the contracts has shown."""
        from dafny_binding.engine.probes import probe_run
        from dafny_binding.engine.toolchain import verifier_for

        known = self.verification
        run = probe_run(loaded, self.analysis, self.behaviours, known, options) if known else None
        if known is None or run is None:
            return self
        return evolve(self, verification=run.answered(known, verifier_for(options).verify(run.request)))

    def findings(self) -> list[Finding]:
        """The findings of every surface, with nothing said twice. Ignore comments and settings play no part."""
        found = [*self.analysis.findings, *self.carried]
        if self.behaviours:
            found = [*map(self._excused, found), *self._witnessed()]
        return self.verification.applied_to(found) if self.verification else found

    def shown(self) -> list[Finding]:
        """The findings that the user's ignore comments and settings leave."""
        unchecked = set() if self.ran_contracts else registry.codes(registry.BehaviourRule)
        if not (self.verification and self.verification.run):
            unchecked |= registry.codes(registry.DafnyRule)
        if not self.analysis.is_complete:
            unchecked |= registry.codes(registry.ProgramRule)
        return shown(self.analysis.world.root, self.findings(), self.config.severities, unchecked)

    def hollow(self) -> set[str]:
        """The qualified names of the hollow components, with those that Dafny has shown to be."""
        by_dafny = self.verification.applied_to([]) if self.verification else []
        return self.analysis.hollow() | {finding.component or "" for finding in by_dafny if finding.code in HOLLOW}

    def notes(self) -> tuple[str, ...]:
        """What the user should know of how the program was checked."""
        return (*filter(None, [self.unused_tests]), *(self.verification.notes if self.verification else ()))

    def crash(self) -> str | None:
        """The first bug of ours that was met. The silence of a rule or a contract that crashed proves nothing."""
        return self.analysis.crash or next((ran.reason for ran in self.behaviours.values() if ran.crashed), None)

    def accident(self) -> str | None:
        """A failure that says nothing about the program, and that another run might not have: ours or Dafny's."""
        dafny_failed = self.verification and self.verification.verdict == "error"
        return self.crash() or (self.verification.reason if self.verification and dafny_failed else None)

    def error(self, path: str | None = None) -> str | None:
        """Why the program could not be checked in full. A fault in the tests names its own file, the others `path`."""
        accident = self.accident()
        return (
            "; ".join(filter(None, [self.bad_tests, f"{path}: {accident}" if path and accident else accident])) or None
        )

    def _excused(self, finding: Finding) -> Finding:
        """Without a spec, a contract that is stated in place and is tight lacks only a name."""
        if finding.code != "unbound-ensures" or self.analysis.world.is_paired:
            return finding
        ran = self.behaviours.get(finding.component or "")
        return evolve(finding, severity="hint") if ran and ran.verdict == "tight" else finding

    def _witnessed(self) -> list[Finding]:
        found = [finding for ran in self.behaviours.values() for finding in ran.findings]
        if not found:
            return found
        helpers = {facts.symbol.qualified_name for facts in self.analysis.components if facts.is_helper}
        said = {
            (finding.component, finding.code)
            for finding in self.analysis.findings
            if RANK[finding.severity] >= RANK["warning"] or finding.component in helpers
        }
        repeats = {code: rule.repeats for rule in registry.rules(registry.BehaviourRule) for code in rule.codes}
        return [f for f in found if not any((f.component, code) in said for code in repeats[f.code])]


def analyse(loaded: Loaded, checker: Checker | None = None) -> Surfaces:
    """Surface B. A `checker` that has seen an earlier version redoes only what has changed."""
    return Surfaces((checker or Checker()).update(loaded.program, loaded.spec, rule_options(loaded)), loaded.config)


def rule_options(loaded: Loaded) -> RuleOptions:
    return RuleOptions(loaded.config.trusted, loaded.proved_files())


def slower_surfaces(
    surfaces: Surfaces, loaded: Loaded, read_tests: TestReader, options: Options, shared: "Result | None" = None
) -> Iterator[Surfaces]:
    """What is known after C, after A and after the probes, as far as the options ask. A caller may stop after any."""
    if not options.static:
        surfaces = surfaces.with_behaviour(read_tests, options.search(loaded.config))
        yield surfaces
    if options.toolchain:
        surfaces = surfaces.with_verification(loaded, options, shared)
        yield surfaces
        if surfaces.behaviours:
            yield surfaces.with_probes(loaded, options)


def tests_for(program: str | None, named: str | None = None) -> TestReader:
    """The file of tests that was named, or else the one beside the program."""

    def read() -> "Examples | None":
        from dafny_binding.testcases.files import read_examples, sibling_examples

        path = named or (sibling_examples(program) if program else None)
        return read_examples(path) if path else None

    return read
