"""The `dafny-binding` command. Each subcommand is a module with `add_arguments` and `run`, imported only when used."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from dafny_binding.cli.terminal import COULD_NOT_RUN, complain
from dafny_binding.errors import InputError
from dafny_binding.host import collector_paused, freeze_heap, own_process
from dafny_binding.version import __version__

_COMMANDS = {
    "check": "report what the contracts of Dafny files are worth",
    "suggest": "propose the ensures clauses that a file lacks, and add them",
    "audit": "count how much of a data set is verified, bound and faithful",
    "certify": "certify a solution on all surfaces, or check a certificate",
    "assumptions": "list what Dafny believes without proof, and what rests on it",
    "diff": "say whether a change weakens what is proved",
    "generate": "make verified, bound and tested code from tasks in words, with your model",
    "explain": "describe a diagnostic code, or list them all",
    "doctor": "say which Dafny is used, and show that it works",
    "serve": "run the language server on standard input and output",
}
_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    """Returns the exit status: 0 clean, 1 findings, 2 could not run. Without `argv`, it is the program itself."""
    if argv is None:
        own_process()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        args = _parse(list(sys.argv[1:] if argv is None else argv))
        status: int = args.run(args)
        sys.stdout.flush()
    except InputError as error:
        complain(str(error))
        return COULD_NOT_RUN
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # The reader has gone, as `head` does. Without this, the flush at exit would fail again, aloud.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return COULD_NOT_RUN
    except OSError as error:
        complain(str(error))
        return COULD_NOT_RUN
    return status


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="dafny-binding", description="Says what Dafny's green tick is worth.")
    parser.add_argument("--version", action="version", version=f"dafny-binding {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        # An abbreviated flag that works today would break when a later release adds a similar one.
        command = commands.add_parser(name, help=summary, description=summary.capitalize() + ".", allow_abbrev=False)
        if arguments[:1] == [name]:
            with collector_paused():
                module = import_module(f"dafny_binding.cli.{name}")
                freeze_heap()
            module.add_arguments(command)
            command.set_defaults(run=module.run)
            return command.parse_intermixed_args(arguments[1:])
    return parser.parse_args(arguments)
