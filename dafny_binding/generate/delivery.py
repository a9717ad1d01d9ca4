"""What the user gets for an accepted program: a crate or a package that is tested, and a certificate.

Both are made by a worker, which may be on another machine, so each comes back as data.
"""

import json
import tempfile
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path

from attrs import evolve, field, frozen

from dafny_binding.assessment.certificate import Submission, certify
from dafny_binding.assessment.measurement import recorded_options, tool_versions
from dafny_binding.assessment.policy import Policy
from dafny_binding.assessment.samples import Sample
from dafny_binding.engine.options import Options
from dafny_binding.engine.toolchain import find_toolchain
from dafny_binding.generate.judge import gate_tests
from dafny_binding.generate.sample_log import SampleLog, key_of
from dafny_binding.generate.settings import Workbench
from dafny_binding.generate.tasks import Task, TaskTests
from dafny_binding.generate.translation import Target, TranslationResult, translate_and_test
from dafny_binding.generate.translation.prerequisites import DafnySetting
from dafny_binding.generate.translation.translator import FileContents, write_files

# With these names, `check` and `certify` find the spec and the tests by themselves.
SOLUTION, SPEC, TESTS = "solution.dfy", "solution.spec.dfy", "solution.tests.jsonl"
CERTIFICATE = "solution.cert.json"


@frozen
class Translated:
    """The tests of the `result` are the public ones and then the hidden ones."""

    result: TranslationResult
    files: FileContents = field(repr=False)


@frozen
class Certified:
    """The text of a certificate, or why there is none."""

    text: str | None = field(repr=False)
    failure: str | None = None


@frozen
class TranslationObstacle:
    reason: str | None


def dafny_files(task: Task, program: str, spec: str | None) -> dict[str, bytes]:
    texts = {SOLUTION: program, SPEC: spec, TESTS: gate_tests(task)}
    return {name: text.encode() for name, text in texts.items() if text is not None}


class Courier:
    """Takes one sample's programs to the workers. Raises what a `Runner` does."""

    def __init__(self, task: Task, bench: Workbench, log: SampleLog) -> None:
        self._task, self._bench, self._log = task, bench, log
        self._translations: dict[str, Translated] = {}

    def translated(self, program: str) -> Translated:
        if program not in self._translations:
            bench = self._bench
            work = partial(_translate, program, self._task, bench.target, bench.dafny, bench.build_folder)
            self._translations[program] = bench.runner.run(work)
        return self._translations[program]

    def obstacle(self, program: str) -> str | None:
        """What a model can be told of a translation: why it failed before any test was run."""
        key = key_of("translation", program, self._bench.target, tool_versions(self._bench.options))
        if kept := self._log.find(key, TranslationObstacle):
            return kept.reason
        result = self.translated(program).result
        if result.missing_tool:
            return None
        self._log.add(key, TranslationObstacle(result.reason))
        return result.reason

    def certified(self, files: Mapping[str, bytes]) -> Certified:
        policy, options = self._bench.policy, self._bench.options
        texts = [data.decode() for data in files.values()]
        key = key_of("certificate", texts, policy, tool_versions(options), recorded_options(options))
        found = self._log.find(key, Certified)
        if found is None:
            found = self._bench.runner.run(partial(_certify, files, policy, options, self._bench.dafny))
            # The gate has passed these very files, so a refusal is an accident, which a later run may not have.
            if found.text:
                self._log.add(key, found)
        return found


def _translate(program: str, task: Task, target: Target, dafny: DafnySetting, build_folder: Path | None) -> Translated:
    tests = TaskTests((*task.public_tests.lines, *task.hidden_tests.lines)).examples()
    with tempfile.TemporaryDirectory(prefix="dafny-binding-") as scratch:
        result = translate_and_test(
            program,
            task.entry,
            tests,
            target=target,
            dafny=dafny,
            folder=scratch,
            build_folder=build_folder or _own_build_folder().name,
            tolerance=task.tolerance,
        )
        paths = [path for path in Path(scratch).rglob("*") if path.is_file()]
        files = {path.relative_to(scratch).as_posix(): path.read_bytes() for path in paths}
    return Translated(evolve(result, folder=None), files)


@cache
def _own_build_folder() -> "tempfile.TemporaryDirectory[str]":
    """It lasts as long as this worker, which so builds Dafny's Rust runtime once."""
    return tempfile.TemporaryDirectory(prefix="dafny-binding-build-", ignore_cleanup_errors=True)


def _certify(files: FileContents, policy: Policy, options: Options, dafny: str | None) -> Certified:
    """A certificate's paths start from its own folder, so it holds wherever the files go with it."""
    with tempfile.TemporaryDirectory(prefix="dafny-binding-") as scratch:
        write_files(Path(scratch), files)
        paths = {name: Path(scratch, name) for name in files}
        sample = Sample(solution=paths[SOLUTION], spec=paths[SPEC], tests=paths.get(TESTS), folder=scratch)
        attempt = certify(Submission(sample, policy, evolve(options, toolchain=find_toolchain(dafny))))
    if attempt.certificate is None:
        return Certified(None, " ".join(attempt.failures))
    return Certified(json.dumps(attempt.certificate, indent=2) + "\n")
