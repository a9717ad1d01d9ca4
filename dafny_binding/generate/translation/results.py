"""What is asked of a translation, and what comes of it."""

from pathlib import Path
from typing import Literal

from attrs import field, frozen
from attrs.validators import gt

Target = Literal["rust", "python"]
RunStatus = Literal["passed", "wrong", "halted", "crashed", "out-of-time", "out-of-memory", "not-run"]
TranslationStatus = Literal["tested", "not-translated", "not-built"]


@frozen(kw_only=True)
class RunLimits:
    """For each test, but for `total_seconds`, after which no more tests of a program are started."""

    seconds: float = field(default=10.0, validator=gt(0))
    megabytes: int = field(default=1024, validator=gt(0))
    total_seconds: float = field(default=300.0, validator=gt(0))


@frozen
class RunResult:
    """One test, by its line. `detail` says what happened instead of a pass, and may quote the test's answer."""

    line: int
    status: RunStatus
    detail: str = ""
    translation_fault: bool = False
    """The Rust fails this test, and the Python of the same program passes it."""


@frozen(kw_only=True)
class TranslationResult:
    target: Target
    status: TranslationStatus
    reason: str | None = None
    """Unless it was tested: "not translated: ..." or "not built: ..."."""
    missing_tool: bool = False
    """The reason lies with what is installed, and says nothing of the program."""
    tests: tuple[RunResult, ...] = ()
    """One for each test, in order. All are `not-run` unless the program was tested."""
    translation_fault: bool = False
    """The Rust fails, and the Python of the same program passes every test on which it does."""
    folder: Path | None = None
    """Where the crate or the package was written."""
    notes: tuple[str, ...] = ()
    """What was mended, and what translation drops."""

    @property
    def passed(self) -> bool:
        """Whether there were tests, and all passed."""
        return bool(self.tests) and all(test.status == "passed" for test in self.tests)


class Obstacle(Exception):
    """Why the program goes no further."""


class MissingTool(Obstacle):
    """A tool is absent, too old or broken."""
