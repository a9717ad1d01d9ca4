"""The `dafny-binding` command. Each subcommand is a module with `add_arguments` and `run`, imported only when used."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from dafny_binding.cli.terminal import COULD_NOT_RUN, complain, finish_output, prepare_streams
from dafny_binding.errors import InputError, crash_report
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
    try:
        prepare_streams()
        args = _parse(list(sys.argv[1:] if argv is None else argv))
        status: int = args.run(args)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        pass  # The reader has gone, as `head` does.
    except (InputError, OSError) as error:
        complain(str(error))
    except MemoryError:
        complain("out of memory")
    except Exception as error:
        complain(crash_report(error, "this command"))
    finish_output()
    return COULD_NOT_RUN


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
            return command.parse_intermixed_args(_unambiguous(arguments[1:]))
    return parser.parse_args(arguments)


def _unambiguous(arguments: list[str]) -> list[str]:
    """The arguments with no `--`, which argparse forgets among mixed options and files. What follows it is a file."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    for argument in arguments[:end]:
        # A shell's `*.dfy` can put a file's name where it would be obeyed.
        if argument.startswith("-") and argument.lower().endswith(".dfy") and os.path.lexists(argument):
            raise InputError(f"`{argument}` is a file that looks like an option; put `--` before the files")
    files = [f"./{name}" if name.startswith("-") and name != "-" else name for name in arguments[end + 1 :]]
    return [*arguments[:end], *files]
