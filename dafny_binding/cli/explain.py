"""`dafny-binding explain`: prints a code's page."""

import argparse
from difflib import get_close_matches

from dafny_binding.codes import CODES
from dafny_binding.engine.manual import page, summary
from dafny_binding.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("code", nargs="?", metavar="CODE", help="such as unbound-ensures")


def run(args: argparse.Namespace) -> int:
    if args.code is None:
        for code, severity in CODES.items():
            print(f"{code:<22}{severity:<13}{summary(code)}")
        return 0
    code = args.code.lower().replace("_", "-")
    if code not in CODES:
        close = get_close_matches(code, CODES, 1)
        advice = f"did you mean `{close[0]}`?" if close else "`dafny-binding explain` lists them"
        raise InputError(f"there is no code `{args.code}`; {advice}")
    print(page(code), end="")
    return 0
