"""`dafny-binding audit`: the A, B, C funnel over folders or a manifest."""

import argparse
import math
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from dafny_binding.audit.dataset import audit_dataset
from dafny_binding.audit.inputs.manifest import FIELDS
from dafny_binding.audit.reports import documents
from dafny_binding.audit.reports.cells import figures
from dafny_binding.audit.reports.folder import PAGE_NAME
from dafny_binding.audit.reports.stages import stages
from dafny_binding.audit.summary import Audit
from dafny_binding.cli import arguments
from dafny_binding.cli.progress import progress_bar
from dafny_binding.cli.terminal import CLEAN, COULD_NOT_RUN, FINDINGS, complain
from dafny_binding.engine.options import DEFAULT_TIME_LIMIT
from dafny_binding.errors import InputError
from dafny_binding.phrases import counted

_FORMATS: Mapping[str, Callable[[Audit], Iterable[str]]] = {
    "text": lambda audit: [f"{audit}\n"],
    "json": documents.as_json,
    "csv": documents.as_csv,
    "markdown": documents.as_markdown,
}
_THRESHOLDS = ("verified", "any-bound", "bound", "faithful", "end-to-end")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="a JSONL, JSON, CSV or Parquet manifest, its shards, or folders")
    add("--out", metavar="FOLDER", help="write the reports here; the same command then resumes")
    add("--format", choices=_FORMATS, default="text", help="of the summary that is printed (default: text)")
    add("--static", action="store_true", help="run neither the contracts nor, without --verify, Dafny")

    add = parser.add_argument_group("input").add_argument
    add("--id-pattern", metavar="PATTERN", help="the solutions in a folder, such as '{group}/{id}_vericoded.dfy'")
    add("--spec-pattern", metavar="PATTERN", help="their specs, such as 'specs/{id}_specs.dfy'")
    add("--tests-pattern", metavar="PATTERN", help="their tests, such as 'tests/{id}.jsonl'")
    add("--field", type=_field, action="append", metavar="FIELD=NAME", help=f"a manifest's name for {'|'.join(FIELDS)}")

    add = parser.add_argument_group("surfaces").add_argument
    add(
        "--verify",
        action=argparse.BooleanOptionalAction,
        help="run Dafny on samples without a recorded verdict (default: if there is one, unless --static)",
    )
    add("--ignore-recorded", action="store_true", help="take no verdict on A from the manifest")
    arguments.add_dafny_arguments(parser)
    arguments.add_search_arguments(parser)

    add = parser.add_argument_group("long runs").add_argument
    seconds = arguments.positive_number
    add("--time-limit", type=seconds, default=DEFAULT_TIME_LIMIT, metavar="SECONDS", help="for a sample (default: 300)")
    add("--jobs", type=arguments.positive_integer, metavar="N", help="processes to use (default: one for each core)")
    add("--scheduler", metavar="ADDRESS", help="run on the Dask cluster with this scheduler")

    add = parser.add_argument_group("thresholds", "Status 1 if a share is below one, such as 0.9 or 90%.").add_argument
    for name in _THRESHOLDS:
        add(f"--min-{name}", type=_share, metavar="SHARE")


def run(args: argparse.Namespace) -> int:
    if args.static and (args.min_faithful is not None or args.tests_pattern):
        raise InputError("--static runs no contract and no test, which --min-faithful and --tests-pattern need")
    if args.scheduler and args.jobs:
        raise InputError("a cluster's workers set how much runs at once; leave out --jobs")
    if args.scheduler:
        import logging

        # Dask logs a traceback for every lost connection, and the audit says in a line what that costs.
        logging.disable(logging.ERROR)
    try:
        with progress_bar("Auditing") as progress:
            audit = audit_dataset(
                args.inputs,
                out=args.out,
                id_pattern=args.id_pattern,
                spec_pattern=args.spec_pattern,
                tests_pattern=args.tests_pattern,
                fields=dict(args.field or ()),
                static=args.static,
                verify=args.verify,
                use_recorded=not args.ignore_recorded,
                dafny=args.dafny,
                trust_project=args.trust_project,
                seed=args.seed,
                budget=args.budget,
                time_limit=args.time_limit,
                jobs=args.jobs,
                scheduler=args.scheduler,
                progress=progress,
            )
    except KeyboardInterrupt:
        complain("stopped; " + ("the same command resumes" if args.out else "with --out FOLDER, an audit can resume"))
        raise
    sys.stdout.writelines(_FORMATS[args.format](audit))
    sys.stdout.flush()
    if args.format == "csv" and audit.errors:
        # It is the one form that has no place for the notes.
        complain(f"{counted(audit.errors, 'sample')} had an error, and still counted; any other format says why")
    if args.out:
        complain(f"the report is {Path(args.out, PAGE_NAME)}")
    return _status(audit, args)


def _status(audit: Audit, args: argparse.Namespace) -> int:
    status = COULD_NOT_RUN if audit.crashes else CLEAN
    if audit.crashes:
        complain(f"{counted(audit.crashes, 'sample')} could not be measured; the same command tries those again")
    for stage in stages(audit):
        least = getattr(args, f"min_{stage.key}")
        if least is None:
            continue
        flag = f"--min-{stage.key.replace('_', '-')}"
        if stage.rate is None:
            complain(f"{flag} cannot be judged, since surface {stage.surface} was not measured")
            status = COULD_NOT_RUN
        elif (stage.rate.share or 0) < least:
            complain(f"{stage.label} is {' '.join(figures(stage.rate)[:2])}, below {flag} of {100 * least:g}%")
            status = max(status, FINDINGS)
    return status


def _field(text: str) -> tuple[str, str]:
    field, _, name = text.partition("=")
    field = field.strip().lower().replace("-", "_")
    if field not in FIELDS or not name.strip():
        raise argparse.ArgumentTypeError(
            f"{text!r} is not such as solution=completion, with one of {', '.join(FIELDS)}"
        )
    return field, name


def _share(text: str) -> float:
    try:
        value = float(text.removesuffix("%") + "e-2" * text.endswith("%"))
    except ValueError:
        value = math.nan
    if not 0 <= value <= 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a share such as 0.9 or 90%")
    return value
