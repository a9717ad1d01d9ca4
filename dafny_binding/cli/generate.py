"""`dafny-binding generate`: from tasks in words to verified, bound and tested code."""

import argparse
import json
import math
import sys
from collections.abc import Sequence
from pathlib import Path

from dafny_binding.audit.reports import documents
from dafny_binding.audit.reports.folder import PAGE_NAME
from dafny_binding.cli import arguments
from dafny_binding.cli.progress import progress_bar
from dafny_binding.cli.terminal import CLEAN, FINDINGS, complain, say
from dafny_binding.engine.options import DEFAULT_TIME_LIMIT
from dafny_binding.errors import InputError
from dafny_binding.generate import api
from dafny_binding.generate.output import REPORT
from dafny_binding.generate.results import Generation
from dafny_binding.generate.tasks import Task, UnusableTask, read_tasks, task_listing
from dafny_binding.generate.translation import prerequisites
from dafny_binding.phrases import counted, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    count, seconds = arguments.positive_integer, arguments.positive_number
    add = parser.add_argument
    add("tasks", metavar="TASKS", help="a Markdown task, a folder of them, or a benchmark's .jsonl")
    add("--out", metavar="FOLDER", help="write the code and the report here; the same command then resumes")
    add("--list", action="store_true", help="show how each task was read, and ask no model")
    add("--only", action="append", default=[], metavar="ID", help="take just this task; may be repeated")
    add("--format", choices=("text", "json"), default="text", help="of the list or the summary (default: text)")

    add = parser.add_argument_group("pipeline").add_argument
    add("--pipeline", choices=("vcg", "baseline"), default="vcg", help="(default: vcg)")
    add("--target", choices=("rust", "python"), help="(default: rust, and python for the baseline)")
    add("--samples", type=count, default=1, metavar="N", help="tries at each task (default: 1)")
    add(
        "--rounds",
        type=count,
        default=api.DEFAULT_ROUNDS,
        metavar="N",
        help="replies of each agent for each component (default: %(default)s)",
    )
    add(
        "--behaviour",
        choices=("tight", "loose", "unrefuted"),
        default="tight",
        help="the least that VCG's contracts must be when they are run (default: tight)",
    )
    add("--prompts", metavar="FOLDER", help="files that replace the prompts of the same names")
    add("--group", metavar="NAME", help="this run's name in the report (default: PIPELINE/MODEL)")

    add = parser.add_argument_group("model", "The key, if one is needed, is taken from OPENAI_API_KEY.").add_argument
    add("--model", metavar="NAME", help="as the server names it")
    add("--base-url", metavar="URL", help="of a server with OpenAI's API, such as http://localhost:8080/v1")
    add("--temperature", type=_temperature, metavar="T", help="(default: the server's)")
    add("--max-tokens", type=count, default=api.DEFAULT_MAX_TOKENS, metavar="N", help="a reply (default: %(default)s)")
    add("--token-budget", type=count, metavar="N", help="start no call after this many tokens (default: no limit)")
    add("--concurrency", type=count, default=api.DEFAULT_CONCURRENCY, metavar="N", help="calls at once (default: 4)")
    add(
        "--reply-seconds",
        type=seconds,
        default=api.DEFAULT_REPLY_SECONDS,
        metavar="SECONDS",
        help="to wait for a reply before asking again (default: %(default)g)",
    )

    add = parser.add_argument_group("checking").add_argument
    add("--dafny", metavar="PATH", help="the Dafny to run (default: $DAFNY, or search for one)")
    add("--time-limit", type=seconds, default=DEFAULT_TIME_LIMIT, metavar="SECONDS", help="for a check (default: 300)")
    add("--jobs", type=count, metavar="N", help="processes to use (default: one for each core)")
    add("--scheduler", metavar="ADDRESS", help="verify and test on the Dask cluster with this scheduler")


def run(args: argparse.Namespace) -> int:
    """Returns 0 if every sample passed, and else 1."""
    if args.list:
        return _list(api.chosen_tasks(read_tasks(args.tasks), args.only), args.format)
    if absent := [f"--{name.replace('_', '-')}" for name in ("model", "base_url", "out") if not getattr(args, name)]:
        raise InputError(f"give {' and '.join(absent)}, or --list to see the tasks without a model")
    if args.scheduler and args.jobs:
        raise InputError("a cluster's workers set how much runs at once; leave out --jobs")
    if args.scheduler:
        import logging

        # Dask logs a traceback for every lost connection, and the run says in a line what that costs.
        logging.disable(logging.ERROR)
    else:
        _warn_of_missing_tools(args)
    generation = _generate(args)
    sys.stdout.writelines(documents.as_json(generation.audit) if args.format == "json" else [f"{generation}\n"])
    sys.stdout.flush()
    if unfinished := sum(sample.status == "out-of-tokens" for sample in generation.samples):
        complain(f"the budget left {counted(unfinished, 'sample')} unfinished, which the report counts as failed")
    if len(generation.samples) == 1 and generation.samples[0].folder:
        complain(f"the code is in {generation.samples[0].folder}")
    complain(f"the report is {Path(args.out, REPORT, PAGE_NAME)}")
    return CLEAN if all(sample.status == "passed" for sample in generation.samples) else FINDINGS


def _generate(args: argparse.Namespace) -> Generation:
    keywords = {name: value for name, value in vars(args).items() if name not in ("list", "format", "run")}
    try:
        with progress_bar("Generating") as progress:
            return api.generate_solutions(**keywords, progress=progress)
    except KeyboardInterrupt:
        complain("stopped; the same command resumes")
        raise


def _warn_of_missing_tools(args: argparse.Namespace) -> None:
    """Before any call is paid for. The run goes on, since its programs and their proofs are worth having."""
    target = args.target or api.TARGETS[args.pipeline]
    if any(need.state == "missing" for need in prerequisites(target, args.dafny)):
        complain(f"nothing can be tested in {target.title()} here; `dafny-binding doctor` says what is missing")


def _list(tasks: Sequence[Task | UnusableTask], form: str) -> int:
    if form == "json":
        print(json.dumps(task_listing(tasks), indent=2))
        return CLEAN
    for task in tasks:
        if isinstance(task, UnusableTask):
            lines = [f"{task.id}: cannot be used: {task.reason}"]
        else:
            tests = f"  tests: {len(task.public_tests):,} public, {len(task.hidden_tests):,} hidden"
            lines = [f"{task.id}: {task.signature}", tests, *[f"  left out: {what}" for what in task.left_out]]
        say(*map(printable, lines))
    usable = sum(isinstance(task, Task) for task in tasks)
    print(f"\n{counted(len(tasks), 'task')}, of which {usable:,} can be used.")
    return CLEAN


def _temperature(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 <= value <= 2:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 to 2")
    return value
