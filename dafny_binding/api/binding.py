"""The library's three first calls."""

import os
from collections.abc import Collection

from dafny_binding.api.arguments import analysed
from dafny_binding.engine.files import Loading
from dafny_binding.engine.report import report
from dafny_binding.engine.results import Report
from dafny_binding.host import recursive
from dafny_binding.syntax import File, Program, parse_source


def parse(text: str) -> Program:
    """Parses Dafny text. Bad Dafny never raises: it becomes `syntax-error` in the report. Includes are not read."""
    if not isinstance(text, str):
        raise TypeError(f"parse() takes Dafny text, not {type(text).__name__}; parse_file() reads a file")
    return Program(File(None, parse_source(text)))


def parse_file(path: str | os.PathLike[str]) -> Program:
    """Parses a file with its includes and its `dfyconfig.toml` project. Raises `InputError` if it cannot be read."""
    return Loading().loader().program(os.fspath(path))


@recursive
def check_binding(ast: Program, spec: Program | Collection[str] | None = None) -> Report:
    """Says, for each routine, whether its postconditions are bound to the spec, and runs every static rule.

    `spec` is a parsed program, the names of the spec's functions, or None for every function in sight. The call is
    pure: it reads no file, starts no process and runs none of the program. Ignore comments do not affect it.
    """
    return report(analysed("check_binding", ast, spec))
