"""What a run of `generate` comes to."""

from collections import Counter
from pathlib import Path
from typing import Literal, get_args

from attrs import field, frozen

from dafny_binding.audit.summary import Audit
from dafny_binding.phrases import counted, excerpt, inert
from dafny_binding.verdicts import Verdict

SampleStatus = Literal[
    "passed",
    "failed-tests",
    "not-built",
    "not-translated",
    "not-certified",
    "not-proved",
    "no-spec",
    "no-plan",
    "refused",
    "out-of-tokens",
    "unusable-task",
    "error",
]


@frozen(kw_only=True)
class GeneratedSample:
    """One try at one task. docs/generate.md says what each `status` means, and `reason` says why it did not pass.

    `hidden_tests` is None unless they were run. `folder` has the Dafny and its translation, if there was a program.
    `tokens` is None if the model does not count them, and `rounds` counts its replies.
    """

    task: str
    number: int
    status: SampleStatus
    reason: str | None = None
    verifier: Verdict = "not-run"
    hidden_tests: bool | None = None
    translation_fault: bool = False
    tokens: int | None = 0
    rounds: int = 0
    folder: Path | None = None


@frozen(kw_only=True)
class Generation:
    """This run's `samples`, and the `audit` of every run in the same folder, each as a group."""

    group: str
    samples: tuple[GeneratedSample, ...] = field(repr=False)
    audit: Audit = field(repr=False)

    def __str__(self) -> str:
        counts = Counter(sample.status for sample in self.samples)
        lines = [f"{excerpt(self.group, 200)}: {counted(len(self.samples), 'sample')}"]
        for status in filter(counts.get, get_args(SampleStatus)):
            first = next(sample for sample in self.samples if sample.status == status)
            example = f"{excerpt(first.task)}: {excerpt(first.reason, 160)}" if first.reason else ""
            lines.append(f"  {status:15}{counts[status]:7,}   {example}".rstrip())
        printable = ["".join(c if c.isprintable() else "\ufffd" for c in line) for line in lines]
        return f"{self.audit}\n\n" + inert("\n".join(printable))
