"""One row of a data set, before any of its files is read."""

from collections.abc import Callable, Iterator
from pathlib import Path

from attrs import frozen

from dafny_binding.verdicts import Verdict

FileOrText = Path | str
"""A file, or the text itself."""


@frozen(kw_only=True)
class Sample:
    """A sample without a `solution` cannot be judged, and `error` says why. It is counted all the same.

    Paths are reported from `folder`, and a solution that is text looks for its includes and configuration there.
    """

    id: str = ""
    problem: str | None = None
    group: str | None = None
    solution: FileOrText | None = None
    spec: FileOrText | None = None
    tests: FileOrText | None = None
    reference: FileOrText | None = None
    folder: str | None = None
    verifier: Verdict = "not-run"
    hidden_tests: bool | None = None
    error: str | None = None


@frozen
class Dataset:
    """`samples` starts from the first one at each call, so that a large manifest is never held in memory."""

    name: str
    samples: Callable[[], Iterator[Sample]]
    notes: tuple[str, ...] = ()
