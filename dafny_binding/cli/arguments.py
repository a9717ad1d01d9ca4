"""Arguments that several commands share."""

import argparse
import math

from attrs import evolve

from dafny_binding.engine.files import Loading
from dafny_binding.engine.options import MAX_BUDGET, Options


def add_search_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, metavar="N", help="search for witnesses elsewhere (default: 0)")
    parser.add_argument("--budget", type=_budget, metavar="FACTOR", help="search this many times as long (default: 1)")


def add_dafny_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dafny", metavar="PATH", help="the Dafny to run (default: $DAFNY, or search for one)")
    parser.add_argument(
        "--trust-project", action="store_true", help="let dfyconfig.toml name a solver, plugins and compiled libraries"
    )


def add_language_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--dafny-option",
        type=_dafny_option,
        action="append",
        default=[],
        metavar="NAME[=VALUE]",
        help="a language option or a limit of Dafny, such as unicode-char=false",
    )


def loading(args: argparse.Namespace) -> Loading:
    return Loading(args.dafny, tuple(args.dafny_option))


def with_dafny(options: Options, args: argparse.Namespace) -> Options:
    """The options with the Dafny that the arguments ask for. Raises `InputError` if there is none."""
    from dafny_binding.engine.toolchain import find_toolchain, stop_on_signals

    toolchain = find_toolchain(args.dafny)
    stop_on_signals()
    return evolve(options, toolchain=toolchain, trust_project=args.trust_project, time_limit=args.time_limit)


def positive_number(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 < value < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number above 0")
    return value


def positive_integer(text: str) -> int:
    if not (text.isascii() and text.isdigit() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _budget(text: str) -> float:
    if (value := positive_number(text)) > MAX_BUDGET:
        raise argparse.ArgumentTypeError(f"{text!r} is more than {MAX_BUDGET}")
    return value


def _dafny_option(text: str) -> tuple[str, str]:
    name, has_value, value = text.partition("=")
    return name.strip().removeprefix("--"), value.strip() if has_value else "true"
