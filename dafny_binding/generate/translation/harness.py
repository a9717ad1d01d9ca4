"""Gives the tests to a driver, and judges its answers."""

import json
import sys
from collections.abc import Mapping, Sequence
from fractions import Fraction
from importlib.resources import as_file, files

from attrs import frozen

from dafny_binding.generate.translation.program import CompiledEntry, Port
from dafny_binding.generate.translation.results import MissingTool, Obstacle, RunLimits, RunResult
from dafny_binding.generate.translation.wire import MAX_TUPLE_PARTS, Wire, WireValue, WrongType
from dafny_binding.semantics.types.model import Type
from dafny_binding.testcases.files import JsonTest
from dafny_binding.verifier.processes import CouldNotRun, IsCancelled, run

HALTED = 3
"""The status with which a driver ends after a failed `expect`."""

# For the runner to start, and to end the last test.
_SPARE_SECONDS = 30


@frozen
class Harness:
    """A driver reads the form `arguments`, and writes `answers`: the results, and then the arrays that it was given."""

    entry: CompiledEntry
    wire: Wire
    arguments: int
    answers: int


@frozen
class PreparedTest:
    line: int
    given: str
    expected: Mapping[int, WireValue]
    """By their place among the answers."""


def harness_for(entry: CompiledEntry) -> Harness:
    """Raises `Obstacle` if the entry's values cannot be passed."""
    wire = Wire()
    if max(len(entry.parameters), len(entry.results) + len(entry.arrays)) > MAX_TUPLE_PARTS:
        raise Obstacle(f"the entry has more than the limit of {MAX_TUPLE_PARTS} parameters or results")
    arguments = wire.add(Type("tuple", tuple([port.type for port in entry.parameters])))
    answers = wire.add(Type("tuple", tuple([port.type for port in entry.results + entry.arrays])))
    return Harness(entry, wire, arguments, answers)


def prepared(harness: Harness, test: JsonTest) -> PreparedTest | RunResult:
    """The result at once, if the test does not fit the entry."""
    entry, wire = harness.entry, harness.wire
    try:
        given = wire.from_json(harness.arguments, _by_name(entry.parameters, test.input, "input"))
        forms = wire.forms[harness.answers].parts
        expected = {place: wire.from_json(forms[place], data) for place, data in _expectations(entry, test).items()}
    except WrongType as error:
        return RunResult(test.line, "not-run", f"the test does not fit `{entry.symbol.name}`: {error}")
    if not expected:
        return RunResult(test.line, "not-run", "the test gives no answer to compare")
    return PreparedTest(test.line, wire.encoded(harness.arguments, given), expected)


def run_tests(
    harness: Harness,
    command: Sequence[str],
    tests: Sequence[PreparedTest],
    limits: RunLimits,
    tolerance: float,
    is_cancelled: IsCancelled | None,
) -> list[RunResult]:
    """Runs `command INPUT OUTPUT` once for each test. Raises `MissingTool` if the runner itself fails."""
    job = {"command": list(command), "inputs": [test.given for test in tests]}
    settings = {"seconds": limits.seconds, "megabytes": limits.megabytes, "total_seconds": limits.total_seconds}
    with as_file(files(__package__) / "runner.py") as runner:
        try:
            completed = run(
                [sys.executable, "-P", str(runner)],
                {"job.json": json.dumps(job | settings)},
                seconds=limits.total_seconds + limits.seconds + _SPARE_SECONDS,
                log="runs.jsonl",
                is_cancelled=is_cancelled,
            )
        except CouldNotRun as error:
            raise MissingTool(f"the tests could not be started: {error}") from None
    if completed.status not in (0, None):
        raise MissingTool(f"the tests could not be started: {completed.output.strip()[-300:]}")
    lines = (completed.log or "").split("\n")[:-1]
    results = [_judged(harness, t, json.loads(line), limits, tolerance) for t, line in zip(tests, lines, strict=False)]
    detail = f"the tests before it used up {limits.total_seconds:g} s, or the room for their answers"
    return results + [RunResult(test.line, "not-run", detail) for test in tests[len(results) :]]


def _by_name(ports: Sequence[Port], data: Mapping[str, object], key: str) -> list[object]:
    names = [port.name for port in ports]
    if set(data) != set(names):
        raise WrongType(f"`{key}` should have {', '.join(names) or 'nothing'}, and has {', '.join(data) or 'nothing'}")
    return [data[name] for name in names]


def _expectations(entry: CompiledEntry, test: JsonTest) -> dict[int, object]:
    outputs: list[object] = []
    names = [port.name for port in entry.results]
    if not test.has_output or (not names and test.output is None):
        pass
    elif isinstance(test.output, Mapping) and (len(names) > 1 or list(test.output) == names):
        outputs = _by_name(entry.results, test.output, "output")
    elif len(names) == 1 or (not names and len(entry.arrays) == 1):
        outputs = [test.output]  # A method with no result gives its array.
    elif isinstance(test.output, list) and len(test.output) == len(names):
        outputs = test.output
    else:
        raise WrongType(f"`output` should give {len(names)} results")
    expected = dict(enumerate(outputs))
    arrays = [port.name for port in entry.arrays]
    for name, contents in test.after.items():
        if name not in arrays:
            raise WrongType(f"`after` has `{name}`, which is no array")
        expected[len(names) + arrays.index(name)] = contents
    return expected


def _judged(
    harness: Harness, test: PreparedTest, found: Mapping[str, object], limits: RunLimits, tolerance: float
) -> RunResult:
    errors = " ".join(str(found["errors"]).split())
    if found["limit"] == "time":
        return RunResult(test.line, "out-of-time", f"it ran for more than {limits.seconds:g} s")
    if found["limit"] == "memory":
        return RunResult(test.line, "out-of-memory", f"it used more than {limits.megabytes} MB")
    if found["limit"] == "answer":
        return RunResult(test.line, "crashed", "its answer is too large to be read")
    if found["status"] == HALTED:
        return RunResult(test.line, "halted", f"an `expect` failed: {errors}".removesuffix(": "))
    if found["status"] != 0 or not isinstance(found["answer"], str):
        return RunResult(test.line, "crashed", f"it ended with status {found['status']}: {errors}".removesuffix(": "))
    wire, forms = harness.wire, harness.wire.forms[harness.answers].parts
    try:
        answers = wire.decoded(harness.answers, found["answer"])
        for place, expected in test.expected.items():
            if not wire.agree(forms[place], answers[place], expected, Fraction(tolerance)):
                name = (harness.entry.results + harness.entry.arrays)[place].name
                actual, wanted = wire.shown(forms[place], answers[place]), wire.shown(forms[place], expected)
                return RunResult(test.line, "wrong", f"`{name}` is {actual}, and should be {wanted}")
    except (ValueError, RecursionError) as error:
        return RunResult(test.line, "crashed", f"its answer cannot be read: {error}")
    return RunResult(test.line, "passed")
