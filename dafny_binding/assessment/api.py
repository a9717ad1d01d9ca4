"""The gate as one call, for a pipeline's repair loop."""

import json
import os
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any

from attrs import field, frozen

from dafny_binding.assessment.bundle import NoProgram, Packer, examples_of
from dafny_binding.assessment.feedback import feedback
from dafny_binding.assessment.jobs import measure_in
from dafny_binding.assessment.measurement import Job, Measurement, SampleBinding
from dafny_binding.assessment.policy import Policy, failures
from dafny_binding.assessment.samples import FileOrText, Sample
from dafny_binding.cores import usable_cores
from dafny_binding.engine.options import DEFAULT_TIME_LIMIT, Options
from dafny_binding.engine.results import Diagnostic
from dafny_binding.engine.toolchain import find_toolchain
from dafny_binding.verdicts import Behaviour, Verdict
from dafny_binding.workers.pool import shared_pool

TextOrFile = str | os.PathLike[str]
GivenTests = TextOrFile | Sequence[Mapping[str, Any]]

_STRICT = Policy()


@frozen(kw_only=True)
class Assessment:
    """`verifier`, `binding` and `behaviour` are surfaces A, B and C. `feedback` is empty if it `passed`.

    `source` is the Dafny that was judged, which the lines of `diagnostics` refer to. With `error`, a surface could not
    be measured, and the solution does not pass.
    """

    passed: bool
    policy: Policy
    verifier: Verdict
    binding: SampleBinding
    behaviour: Behaviour
    feedback: str = field(repr=False)
    diagnostics: tuple[Diagnostic, ...] = field(repr=False)
    source: str = field(repr=False)
    error: str | None

    def __bool__(self) -> bool:
        return self.passed


def assess(
    solution: TextOrFile,
    spec: TextOrFile | None,
    tests: GivenTests | None = None,
    *,
    policy: Policy = _STRICT,
    dafny: str | os.PathLike[str] | None = None,
    seed: int | None = None,
    budget: float | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
) -> Assessment:
    """Judges one solution on the three surfaces. A `str` is text, such as a model's whole answer; a `Path` is a file.

    Any number of threads may call it. The work is done in other processes, at most one for each core.

    A bad solution never raises. `InputError` is for what is the caller's to mend: a missing file, a spec without Dafny,
    malformed tests, or no Dafny where the policy needs one.
    """
    return _assess(_sample(solution, spec, tests), policy, dafny, seed, budget, time_limit, threading.Event())


async def assess_async(
    solution: TextOrFile,
    spec: TextOrFile | None,
    tests: GivenTests | None = None,
    *,
    policy: Policy = _STRICT,
    dafny: str | os.PathLike[str] | None = None,
    seed: int | None = None,
    budget: float | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
) -> Assessment:
    """Like `assess`, with no work on the event loop. Cancelling the task ends its worker and its Dafny."""
    import asyncio

    cancel = threading.Event()
    work = partial(_assess, _sample(solution, spec, tests), policy, dafny, seed, budget, time_limit, cancel)
    try:
        return await asyncio.get_running_loop().run_in_executor(_threads(os.getpid()), work)
    finally:
        cancel.set()


@cache
def _threads(_process: int) -> ThreadPoolExecutor:
    """In the loop's own pool, long runs would hold up the caller's other work."""
    return ThreadPoolExecutor(usable_cores(), "assess")


def _sample(solution: TextOrFile, spec: TextOrFile | None, tests: GivenTests | None) -> Sample:
    if isinstance(tests, Sequence) and not isinstance(tests, str | bytes):
        tests = "\n".join(map(json.dumps, tests)) or None
    return Sample(
        solution=_document(solution, "solution"),
        spec=None if spec is None else _document(spec, "spec"),
        tests=None if tests is None else _document(tests, "tests"),
    )


def _document(value: object, name: str) -> FileOrText:
    if isinstance(value, os.PathLike):
        return Path(value)
    if not isinstance(value, str):
        raise TypeError(f"`{name}` must be text or a path, not {type(value).__name__}")
    return value


def _assess(
    sample: Sample,
    policy: Policy,
    dafny: str | os.PathLike[str] | None,
    seed: int | None,
    budget: float | None,
    time_limit: float,
    cancel: threading.Event,
) -> Assessment:
    toolchain = find_toolchain(None if dafny is None else os.fspath(dafny)) if policy.verify else None
    static = policy.behaviour is None
    options = Options(toolchain=toolchain, static=static, seed=seed, budget=budget, time_limit=time_limit)
    try:
        bundle = Packer(with_tests=not static).pack(sample)
    except NoProgram as problem:
        return _assessment(Measurement(error=str(problem)), policy, "")
    # Malformed tests are the caller's fault, which no repair of the solution would mend.
    examples_of(bundle)
    result = measure_in(shared_pool(), Job(bundle, options, suggest=True), cancel)
    return _assessment(result, policy, bundle.solution.root.text)


def _assessment(result: Measurement, policy: Policy, source: str) -> Assessment:
    failed = failures(policy, result)
    return Assessment(
        passed=not failed,
        policy=policy,
        verifier=result.verifier,
        binding=result.binding,
        behaviour=result.behaviour,
        feedback=feedback(result, failed, source),
        diagnostics=result.diagnostics,
        source=source,
        error=result.error,
    )
