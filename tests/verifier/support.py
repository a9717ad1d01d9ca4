"""Helpers for the verifier's tests."""

import json
import os
import re
import shlex
import sys
import time
from collections.abc import Callable
from pathlib import Path

import psutil

from dafny_binding.semantics.world import World
from dafny_binding.syntax import File, Program, parse_source
from dafny_binding.verifier import DeclarationName, IncludeDirective, SourceFile


def source(path: Path | None, text: str) -> SourceFile:
    """A source whose includes and declarations are found by a pattern, which is enough for these tests."""
    folder = path.parent if path else Path.cwd()
    matches = re.finditer(r'include (@?"([^"]*)")', text)
    includes = tuple(IncludeDirective(*match.span(1), folder / match[2]) for match in matches)
    names = re.finditer(r"\b(?:method|lemma|predicate|function) (\w+)", text)
    return SourceFile(path, text, includes, tuple(DeclarationName(name[1], name.start(1)) for name in names))


def declared(text: str) -> tuple[DeclarationName, ...]:
    """The declarations as the real parser finds them."""
    outer = World(Program(File(None, parse_source(text)))).root.symbols.values()
    symbols = [each for symbol in outer for each in (symbol, *symbol.constructors)]
    return tuple(DeclarationName(s.qualified_name, s.offset + s.declaration.name_start) for s in symbols)


def install_fake(
    folder: Path, version: str = "4.11.0+abc", name: str = "dafny", *, skip: int = 0, script: str = "fake_dafny.py"
) -> Path:
    """Writes a program that runs `script`, without its first `skip` arguments."""
    folder.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, "-S", str(Path(__file__).with_name(script)), version]
    if os.name == "nt":
        path = folder / f"{name}.bat"
        arguments = "%2 %3" if skip else "%*"
        path.write_text("@" + " ".join(f'"{word}"' for word in command) + f" {arguments}\n")
    else:
        path = folder / name
        path.write_text(f'#!/bin/sh\nshift {skip}\nexec {shlex.join(command)} "$@"\n')
        path.chmod(0o755)
    return path


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, "the awaited event did not happen"
        time.sleep(0.01)


def survivors(report: Path) -> list[int]:
    """Which of the fake Dafny and its solver are still running."""
    return [pid for pid in json.loads(report.read_text()) if is_running(pid)]


def is_running(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
