"""A task as the pipelines see it."""

from collections.abc import Iterable

from attrs import field, frozen

from dafny_binding.testcases.files import Examples, parse_examples


@frozen
class TaskTests:
    """Lines of a tests file. They are kept as text, which takes far less memory than their values."""

    lines: tuple[str, ...] = field(default=(), repr=False)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def text(self) -> str:
        return "".join(f"{line}\n" for line in self.lines)

    def examples(self) -> Examples:
        return parse_examples(self.text, "task.tests.jsonl")


@frozen(kw_only=True)
class Task:
    """A task with at least one test. A model may be shown everything but `hidden_tests` and `left_out`."""

    id: str
    words: str = field(repr=False)
    entry: str
    """The name of the method to be written."""
    signature: str
    """One line, such as `method half(n: int) returns (result: Option<int>)`."""
    datatypes: tuple[str, ...]
    """The declarations that the signature needs."""
    public_tests: TaskTests
    hidden_tests: TaskTests
    tolerance: float = 0.0
    """How far a real in an answer may be from the test's, which was rounded. It is 0 if the result holds no real."""
    left_out: tuple[str, ...] = ()
    """Each test or example of the source that is not among the tests, and why."""

    @property
    def declarations(self) -> str:
        """A Dafny program: the datatypes, and the signature with no contract and no body."""
        return "\n\n".join([*self.datatypes, self.signature]) + "\n"


@frozen
class UnusableTask:
    """A task that gets no signature or no test. It still counts in every rate."""

    id: str
    reason: str


def task_listing(tasks: Iterable[Task | UnusableTask]) -> dict[str, object]:
    """The document that `generate TASKS --list --format json` prints."""
    return {"schema": 1, "tasks": [_row(task) for task in tasks]}


def _row(task: Task | UnusableTask) -> dict[str, object]:
    if isinstance(task, UnusableTask):
        return {"id": task.id, "signature": None, "public_tests": 0, "hidden_tests": 0, "reason": task.reason}
    return {
        "id": task.id,
        "signature": task.signature,
        "public_tests": len(task.public_tests),
        "hidden_tests": len(task.hidden_tests),
        "datatypes": list(task.datatypes),
        "left_out": list(task.left_out),
    }
