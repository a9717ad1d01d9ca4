"""The library's call: from tasks in words to code, with its report."""

import os
from collections.abc import Collection, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Literal, get_args

from attrs import evolve

from dafny_binding.assessment.policy import Policy
from dafny_binding.audit.backends import ClusterRunner, LocalRunner
from dafny_binding.audit.dataset import AnyPath, audit_dataset
from dafny_binding.audit.limits import MAX_SAMPLES
from dafny_binding.audit.run import Progress
from dafny_binding.cores import usable_cores
from dafny_binding.engine.options import DEFAULT_TIME_LIMIT, Options
from dafny_binding.errors import InputError
from dafny_binding.generate import output
from dafny_binding.generate.models.allowance import Allowance
from dafny_binding.generate.models.endpoint import Endpoint
from dafny_binding.generate.models.model import ChatModel, FunctionModel, ModelFunction
from dafny_binding.generate.prompting import Prompts
from dafny_binding.generate.results import Generation
from dafny_binding.generate.run import WantedSample, make_samples, tokens_spent
from dafny_binding.generate.settings import Pipeline, RunSettings, Workbench
from dafny_binding.generate.tasks import Task, UnusableTask, read_tasks
from dafny_binding.generate.translation import Target
from dafny_binding.phrases import excerpt

DEFAULT_ROUNDS = 6
DEFAULT_CONCURRENCY = 4
# A proof has a thousand or two, and a model that reasons spends several times that before it starts.
DEFAULT_MAX_TOKENS = 16_384
DEFAULT_REPLY_SECONDS = 600.0
TARGETS: dict[Pipeline, Target] = {"vcg": "rust", "baseline": "python"}
"""As in the paper."""

# Each call has a thread, and the `openai` package keeps no more connections than this.
_MOST_CONCURRENCY = 1_000


def generate_solutions(
    tasks: AnyPath,
    model: str | ModelFunction,
    *,
    out: AnyPath,
    base_url: str | None = None,
    pipeline: Pipeline = "vcg",
    target: Target | None = None,
    samples: int = 1,
    only: Collection[str] = (),
    group: str | None = None,
    prompts: AnyPath | None = None,
    rounds: int = DEFAULT_ROUNDS,
    behaviour: Literal["tight", "loose", "unrefuted"] = "tight",
    temperature: float | None = None,
    max_tokens: int = DEFAULT_MAX_TOKENS,
    token_budget: int | None = None,
    concurrency: int = DEFAULT_CONCURRENCY,
    reply_seconds: float = DEFAULT_REPLY_SECONDS,
    dafny: AnyPath | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Generation:
    """Runs a pipeline on a file or a folder of tasks, as `dafny-binding generate` does with the same options.

    `model` is a name on the server at `base_url`, or a function from chat messages to the text of a reply, which up to
    `concurrency` threads call at once. `progress` is as for `audit_dataset`. The same call again resumes.

    Raises `InputError` if the tasks, the folder, Dafny or the model cannot be used. A bad reply never raises.
    """
    if pipeline not in TARGETS or target not in (None, *get_args(Target)):
        raise ValueError('the pipeline is "vcg" or "baseline", and the target "rust" or "python"')
    counts = {"samples": samples, "rounds": rounds, "max_tokens": max_tokens, "token_budget": token_budget}
    for name, count in {**counts, "concurrency": concurrency, "jobs": jobs, "reply_seconds": reply_seconds}.items():
        if count is not None and not count > 0:
            raise ValueError(f"{name} must be above 0, not {count}")
    policy, options = Policy(behaviour=behaviour), Options(time_limit=time_limit)
    chosen = chosen_tasks(read_tasks(tasks), [only] if isinstance(only, str) else only)
    if len(chosen) * samples > MAX_SAMPLES or concurrency > _MOST_CONCURRENCY:
        raise InputError(f"a run makes at most {MAX_SAMPLES:,} samples, with {_MOST_CONCURRENCY:,} calls at once")
    templates = Prompts(None if prompts is None else Path(prompts))
    folder, setting = Path(out).absolute(), None if dafny is None else os.fspath(dafny)
    with ExitStack() as stack:
        chat = stack.enter_context(closing(_model(model, base_url, max_tokens, temperature, reply_seconds)))
        group = group or f"{pipeline}/{chat.name}"
        # One sample of every task comes first, so that a run which is cut short has covered the most.
        wanted = [
            WantedSample(task, number, output.sample_folder(folder, group, task.id, number))
            for number in range(1, samples + 1)
            for task in chosen
        ]
        with closing(ClusterRunner(scheduler) if scheduler else LocalRunner(jobs)) as runner:
            bench = Workbench(
                runner=runner,
                policy=policy,
                options=evolve(options, toolchain=runner.toolchain(setting)),
                dafny=setting,
                target=target or TARGETS[pipeline],
                build_folder=None if scheduler else folder / output.BUILD,
            )
            stack.enter_context(output.claimed(folder))
            allowance = Allowance(chat, concurrency, token_budget, tokens_spent(wanted) if token_budget else 0)
            settings = RunSettings(
                pipeline=pipeline, rounds=rounds, prompts=templates, allowance=allowance, bench=bench
            )
            # While some samples wait for the model, others keep the workers busy.
            workers = runner.capacity if scheduler else jobs or usable_cores()
            made = make_samples(wanted, settings, concurrency + workers, progress or (lambda *_: None))
        output.write_manifest(folder, group, made)
        audit = audit_dataset(
            folder / output.MANIFEST,
            out=folder / output.REPORT,
            verify=True,
            dafny=setting,
            time_limit=time_limit,
            jobs=jobs,
            scheduler=scheduler,
        )
    return Generation(group=group, samples=made, audit=audit)


def chosen_tasks(tasks: Sequence[Task | UnusableTask], only: Collection[str]) -> Sequence[Task | UnusableTask]:
    """Those with these ids, or all if there are none. Raises `InputError`."""
    if unknown := sorted(set(only) - {task.id for task in tasks}):
        raise InputError(f"there is no task `{excerpt(unknown[0])}`; the first is `{excerpt(tasks[0].id)}`")
    return [task for task in tasks if task.id in only] if only else tasks


def _model(
    model: str | ModelFunction, base_url: str | None, max_tokens: int, temperature: float | None, reply_seconds: float
) -> ChatModel:
    if callable(model) and base_url is None:
        return FunctionModel(model)
    if not isinstance(model, str) or base_url is None:
        raise ValueError("`model` is either a name, with a `base_url`, or a function, without one")
    return Endpoint(model, base_url, max_tokens=max_tokens, temperature=temperature, reply_seconds=reply_seconds)
