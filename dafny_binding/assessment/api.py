"""The gate as one call, for a pipeline's repair loop.

A call is three steps, which a caller with workers of its own can take apart:

    job = answer_job(solution, spec, tests, policy, options)    # or `spec_job`
    result = measure_in(pool, job)                              # or on any of the audit's backends
    assessment_of(job, result)
"""

import json
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any

from attrs import evolve

from dafny_binding.assessment.bundle import NoProgram, Packer, Text, examples_of, read_document, unpack
from dafny_binding.assessment.jobs import measure_in
from dafny_binding.assessment.measurement import Job, hidden_examples
from dafny_binding.assessment.policy import Policy
from dafny_binding.assessment.result import Assessment, assessment_of, unread
from dafny_binding.assessment.samples import FileOrText, Sample
from dafny_binding.cores import usable_cores
from dafny_binding.engine.options import DEFAULT_TIME_LIMIT, Options
from dafny_binding.engine.toolchain import find_toolchain
from dafny_binding.workers.pool import shared_pool

__all__ = ["Assessment", "NoProgram", "answer_job", "assess", "assess_async", "assess_spec", "spec_job"]

TextOrFile = str | os.PathLike[str]
GivenTests = TextOrFile | Sequence[Mapping[str, Any]]

_STRICT = Policy()


def assess(
    solution: TextOrFile,
    spec: TextOrFile | None,
    tests: GivenTests | None = None,
    *,
    entry: str | None = None,
    hidden_tests: GivenTests | None = None,
    policy: Policy = _STRICT,
    dafny: str | os.PathLike[str] | None = None,
    seed: int | None = None,
    budget: float | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
) -> Assessment:
    """Judges one solution on the three surfaces. A `str` is text, such as a model's whole answer; a `Path` is a file.

    `entry` names the routine that the task asks for. `hidden_tests` must pass too, and nothing of them is told but
    their counts. Any number of threads may call it. The work is done in other processes, at most one for each core.

    A bad solution never raises. `InputError` is for what is the caller's to mend: a missing file, a spec without Dafny,
    malformed tests, or no Dafny where the policy needs one.
    """
    answer = _document(solution, "solution")
    make_job = partial(answer_job, answer, spec, tests, policy, entry=entry, hidden_tests=hidden_tests)
    options = Options(seed=seed, budget=budget, time_limit=time_limit)
    return _assess(make_job, "solution", policy, options, dafny, threading.Event())


async def assess_async(
    solution: TextOrFile,
    spec: TextOrFile | None,
    tests: GivenTests | None = None,
    *,
    entry: str | None = None,
    hidden_tests: GivenTests | None = None,
    policy: Policy = _STRICT,
    dafny: str | os.PathLike[str] | None = None,
    seed: int | None = None,
    budget: float | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
) -> Assessment:
    """Like `assess`, with no work on the event loop. Cancelling the task ends its worker and its Dafny."""
    import asyncio

    answer = _document(solution, "solution")
    make_job = partial(answer_job, answer, spec, tests, policy, entry=entry, hidden_tests=hidden_tests)
    options, cancel = Options(seed=seed, budget=budget, time_limit=time_limit), threading.Event()
    work = partial(_assess, make_job, "solution", policy, options, dafny, cancel)
    try:
        return await asyncio.get_running_loop().run_in_executor(_threads(os.getpid()), work)
    finally:
        cancel.set()


def assess_spec(
    spec: TextOrFile,
    tests: GivenTests | None = None,
    *,
    entry: str | None = None,
    hidden_tests: GivenTests | None = None,
    policy: Policy = _STRICT,
    dafny: str | os.PathLike[str] | None = None,
    seed: int | None = None,
    budget: float | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
) -> Assessment:
    """Judges a spec that has no solution yet: whether Dafny takes it, its contracts are sound, and they fit the tests.

    The arguments are those of `assess`. The spec may be a model's whole answer, and a bad one never raises.
    """
    make_job = partial(spec_job, spec, tests, policy, entry=entry, hidden_tests=hidden_tests)
    options = Options(seed=seed, budget=budget, time_limit=time_limit)
    return _assess(make_job, "spec", policy, options, dafny, threading.Event())


def answer_job(
    solution: TextOrFile,
    spec: TextOrFile | None,
    tests: GivenTests | None,
    policy: Policy,
    options: Options,
    *,
    entry: str | None = None,
    hidden_tests: GivenTests | None = None,
) -> Job:
    """Raises `NoProgram` if the solution has no Dafny in it, for which `unread` gives the assessment.

    The options need a toolchain if the policy verifies. Any other `InputError` is the caller's to mend.
    """
    sample = Sample(
        solution=_document(solution, "solution"),
        spec=None if spec is None else _document(spec, "spec"),
        tests=_tests(tests, "tests"),
    )
    hidden = _tests(hidden_tests, "hidden_tests")
    options = evolve(options, static=policy.behaviour is None, toolchain=options.toolchain if policy.verify else None)
    bundle = Packer(with_tests=not options.static, toolchain=options.toolchain).pack(sample)
    hidden_text = None if hidden is None else read_document(hidden)
    job = Job(bundle, options, suggest=True, policy=policy, entry=entry, hidden_tests=hidden_text)
    # Malformed tests are the caller's fault, which no repair of the solution would mend.
    examples_of(bundle)
    hidden_examples(job)
    return job


def spec_job(
    spec: TextOrFile,
    tests: GivenTests | None,
    policy: Policy,
    options: Options,
    *,
    entry: str | None = None,
    hidden_tests: GivenTests | None = None,
) -> Job:
    """As `answer_job`. A spec of definitions alone is given the header that its tests imply."""
    from dafny_binding.assessment.spec_headers import implied_header
    from dafny_binding.semantics.world import World

    job = answer_job(_document(spec, "spec"), None, tests, policy, options, entry=entry, hidden_tests=hidden_tests)
    bundle = evolve(job.bundle, spec=None)
    examples = examples_of(bundle) or hidden_examples(job)
    if header := examples and implied_header(World(unpack(bundle).program), examples, entry):
        root = bundle.solution.root
        bundle = evolve(bundle, solution=evolve(bundle.solution, root=Text(root.path, f"{root.text}\n{header}")))
        entry = None
    return evolve(job, bundle=bundle, entry=entry, is_spec=True)


@cache
def _threads(_process: int) -> ThreadPoolExecutor:
    """In the loop's own pool, long runs would hold up the caller's other work."""
    return ThreadPoolExecutor(usable_cores(), "assess")


def _tests(tests: GivenTests | None, name: str) -> FileOrText | None:
    if isinstance(tests, Sequence) and not isinstance(tests, str | bytes):
        tests = "\n".join(map(json.dumps, tests)) or None
    return None if tests is None else _document(tests, name)


def _document(value: object, name: str) -> FileOrText:
    if isinstance(value, os.PathLike):
        return Path(value)
    if not isinstance(value, str):
        raise TypeError(f"`{name}` must be text or a path, not {type(value).__name__}")
    return value


def _assess(
    make_job: Callable[[Options], Job],
    subject: str,
    policy: Policy,
    options: Options,
    dafny: str | os.PathLike[str] | None,
    cancel: threading.Event,
) -> Assessment:
    toolchain = find_toolchain(None if dafny is None else os.fspath(dafny)) if policy.verify else None
    try:
        job = make_job(evolve(options, toolchain=toolchain))
    except NoProgram as problem:
        return unread(str(problem).replace("the solution", f"the {subject}", 1), policy, subject)
    return assessment_of(job, measure_in(shared_pool(), job, cancel))
