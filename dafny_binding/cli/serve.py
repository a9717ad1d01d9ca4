"""`dafny-binding serve`: starts the language server."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="accepted because editors pass it; it is the only mode")
    parser.add_argument("--clientProcessId", help=argparse.SUPPRESS)


def run(args: argparse.Namespace) -> int:
    from dafny_binding_server import serve

    return serve()
