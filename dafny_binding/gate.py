"""The library's three first calls."""

import os
from collections.abc import Collection

from dafny_binding.engine.analysis import Checker
from dafny_binding.engine.report import Report, report
from dafny_binding.host import collector_paused
from dafny_binding.sources.loader import Loader
from dafny_binding.syntax import File, Program, parse_source


def parse(text: str) -> Program:
    """Parses Dafny text. Bad Dafny never raises: it becomes `syntax-error` in the report. Includes are not read."""
    if not isinstance(text, str):
        raise TypeError(f"parse() takes Dafny text, not {type(text).__name__}; parse_file() reads a file")
    return Program(File(None, parse_source(text)))


def parse_file(path: str | os.PathLike[str]) -> Program:
    """Parses a file with its includes and its `dfyconfig.toml` project. Raises `InputError` if it cannot be read."""
    return Loader().program(os.fspath(path))


def check_binding(ast: Program, spec: Program | Collection[str] | None = None) -> Report:
    """Says, for each routine, whether its postconditions are bound to the spec, and runs every static rule.

    `spec` is a parsed program, the names of the spec's functions, or None for every function in sight. The call is
    pure: it reads no file, starts no process and runs none of the program. Ignore comments do not affect it.
    """
    if not isinstance(ast, Program):
        raise TypeError(f"check_binding() takes the result of parse() or parse_file(), not {type(ast).__name__}")
    if isinstance(spec, str | bytes | os.PathLike):
        raise TypeError("the spec is a parsed program or a collection of names; pass text to parse() first")
    # The pause outlasts the analysis, which one collection can then free without ever ageing it.
    with collector_paused():
        return report(Checker().update(ast, spec))
