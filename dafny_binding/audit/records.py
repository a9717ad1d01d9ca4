"""What an audit knows of one sample, which is a line of `samples.jsonl`."""

from typing import Any, Literal

from attrs import frozen

from dafny_binding.assessment.measurement import Measurement
from dafny_binding.audit.reasons import Failure
from dafny_binding.codes import RANK, Severity
from dafny_binding.engine.results import to_json

SCHEMA = 1

# The first is the journal's concern, and the second is only asked for by `assess`.
_NOT_RECORDED = ("transient", "suggestions")


@frozen
class SampleFile:
    """A solution, a spec or tests. `path` is None for text that came without a file."""

    path: str | None
    sha256: str


@frozen(kw_only=True)
class SampleDescription:
    """What is known of a sample before it is measured.

    If it could be read, `digest` names its job, and `program` is a hash that it shares with its near-duplicates.
    """

    id: str
    problem: str
    group: str | None
    solution: SampleFile | None
    spec: SampleFile | None
    tests: SampleFile | None
    extracted: bool
    hidden_tests: bool | None
    digest: str | None
    verifier_source: Literal["recorded", "dafny"] | None
    program: str | None
    tokens: float | None
    rounds: float | None


@frozen
class SampleTexts:
    """The Dafny that was judged, to which the lines of the findings refer."""

    solution: str
    spec: str | None


@frozen
class SampleRecord:
    """A sample with its result, which has the recorded verdict and the errors of reading it too."""

    sample: SampleDescription
    result: Measurement
    texts: SampleTexts | None
    failures: tuple[Failure, ...] = ()

    def findings(self) -> dict[str, Severity]:
        """The code of each finding with its worst severity, the worst first and hints apart."""
        worst: dict[str, Severity] = {}
        for found in sorted(self.result.diagnostics, key=lambda found: (-RANK[found.severity], found.code)):
            if found.severity != "hint":
                worst.setdefault(found.code, found.severity)
        return worst

    def as_json(self) -> dict[str, Any]:
        result = {key: value for key, value in to_json(self.result).items() if key not in _NOT_RECORDED}
        return {"schema": SCHEMA, **to_json(self.sample), **result, "failures": list(map(to_json, self.failures))}
