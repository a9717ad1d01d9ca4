"""The arguments that the library's calls share."""

import os
from collections.abc import Collection

from dafny_binding.engine.analysis import Checker
from dafny_binding.engine.surfaces import Surfaces
from dafny_binding.syntax import Program


def check_arguments(call: str, ast: object, spec: object) -> None:
    if not isinstance(ast, Program):
        raise TypeError(f"{call}() takes the result of parse() or parse_file(), not {type(ast).__name__}")
    if isinstance(spec, str | bytes | os.PathLike) or not (spec is None or isinstance(spec, Program | Collection)):
        raise TypeError("the spec is a parsed program or a collection of names; pass text to parse() first")


def analysed(call: str, ast: Program, spec: Program | Collection[str] | None) -> Surfaces:
    """Surface B, with no configuration."""
    check_arguments(call, ast, spec)
    return Surfaces(Checker().update(ast, spec))
