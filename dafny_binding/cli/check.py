"""`dafny-binding check`: findings for files, folders and standard input."""

import argparse
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from dafny_binding.cli import arguments
from dafny_binding.cli.formats import FORMATS, writer
from dafny_binding.cli.terminal import CLEAN, COULD_NOT_RUN, FINDINGS, complain
from dafny_binding.codes import RANK, SEVERITIES
from dafny_binding.engine.baseline import Baseline, read_baseline
from dafny_binding.engine.batch import Batch, check_file, check_files
from dafny_binding.engine.files import Loader, find_files, load_standard_input
from dafny_binding.engine.options import Options
from dafny_binding.engine.results import FileResult
from dafny_binding.errors import InputError
from dafny_binding.phrases import counted

_STANDARD_INPUT = "<stdin>"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="a Dafny file, a folder, or - for standard input")
    add("--spec", metavar="FILE", help="the spec to bind to (default: a configured pattern, or NAME.spec.dfy)")
    add("--tests", metavar="FILE", help="a .jsonl of tests or a .dfy of fixtures (default: NAME.tests.jsonl)")
    add("--static", action="store_true", help="do not run the contracts")
    add("--verify", action="store_true", help="run Dafny too")
    add("--format", choices=FORMATS, default="text", help="(default: text)")
    add("--verbose", action="store_true", help="in text, also list every component and show hints")
    add("--fail-on", choices=(*SEVERITIES, "never"), default="warning", help="the least severity that gives status 1")
    add("--baseline", metavar="FILE", help="leave out the findings that this file records")
    add("--write-baseline", metavar="FILE", help="record the present findings, and succeed")
    add("--stdin-path", metavar="FILE", help="treat standard input as the contents of this file")
    add("--force-exclude", action="store_true", help="apply the configured excludes to files that are named, too")
    add("--jobs", type=arguments.positive_integer, metavar="N", help="processes to use (default: one for each core)")
    arguments.add_search_arguments(parser)
    arguments.add_dafny_arguments(parser)
    arguments.add_language_argument(parser)
    add("--time-limit", type=arguments.positive_number, default=300, metavar="SECONDS", help="for Dafny, on each file")


def run(args: argparse.Namespace) -> int:
    if args.tests and args.static:
        raise InputError("--static runs no tests; leave out --static or --tests")
    if args.baseline and args.write_baseline:
        raise InputError("--write-baseline records every finding; leave out --baseline")
    if args.write_baseline:
        _refuse_to_replace(args.write_baseline)
    loader = arguments.loading(args).loader()
    if args.spec:
        loader.file(args.spec)
    baseline = read_baseline(args.baseline) if args.baseline else None
    recorded = Baseline(args.write_baseline) if args.write_baseline else None
    paths, problems = find_files(loader, [path for path in args.paths if path != "-"], force_exclude=args.force_exclude)
    batch = Batch(_options(args, problems), args.spec, args.tests, arguments.loading(args))
    for problem in problems:
        complain(problem)
    output = writer(args.format, sys.stdout, verbose=args.verbose)
    status = COULD_NOT_RUN if problems else CLEAN
    piped = _check_standard_input(loader, args.stdin_path, batch) if "-" in args.paths else ()
    said: set[str] = set()
    for result in chain(piped, check_files(loader, paths, batch, args.jobs)):
        for message in (*result.notes, *filter(None, [result.error])):
            if message not in said:
                said.add(message)
                complain(message)
        if recorded is not None:
            recorded.add(result)
        result = baseline.without_known(result) if baseline else result
        output.write(result)
        fails = any(RANK[d.severity] >= RANK.get(args.fail_on, len(RANK)) for d in result.diagnostics)
        status = max(status, COULD_NOT_RUN if result.error else FINDINGS if fails and not recorded else CLEAN)
    output.finish(baselined=baseline.matched if baseline else 0)
    if recorded is not None:
        if status == COULD_NOT_RUN:
            raise InputError(f"{recorded.path} was not written, since not everything could be checked")
        recorded.save()
        complain(f"recorded {counted(recorded.total, 'finding')} in {recorded.path}")
    return status


def _refuse_to_replace(path: str) -> None:
    """With its name forgotten, `--write-baseline *.dfy` would replace the first source."""
    file = Path(path)
    if file.suffix.lower() in (".dfy", ".dfyi"):
        raise InputError(f"{path} is named like a Dafny file; give --write-baseline a name such as baseline.json")
    if file.exists() and file.stat().st_size:
        try:
            read_baseline(path)
        except InputError as problem:
            raise InputError(f"{problem}. It was not replaced: remove it, or give another name") from None


def _options(args: argparse.Namespace, problems: list[str]) -> Options:
    options = Options(static=args.static, seed=args.seed, budget=args.budget)
    try:
        return arguments.with_dafny(options, args) if args.verify else options
    except InputError as problem:
        problems.append(f"nothing is verified: {problem}")
        return options


def _check_standard_input(loader: Loader, path: str | None, batch: Batch) -> Iterator[FileResult]:
    name = path or _STANDARD_INPUT
    try:
        yield check_file(loader, name, batch, load_standard_input(loader, name, path, batch.spec))
    except InputError as error:
        yield FileResult(path=name, error=str(error))
