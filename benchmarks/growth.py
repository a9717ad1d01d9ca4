"""How the time of the static check grows with the size of a program. Name shapes to measure only those.

The status is 1 if ten times the input takes more than twelve times as long. A shape is a row of `SHAPES` or `PROJECTS`.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from dafny_binding import check_binding, parse
from dafny_binding.engine.batch import Batch, check_files
from dafny_binding.engine.options import Options
from dafny_binding.host import collector_paused, own_process
from dafny_binding.sources.loader import Loader

SMALL, LARGE = 200, 2_000
MOST_GROWTH = 12


def each(count: int, line: str) -> str:
    """The line so many times, with its number for `#`, the next number for `NEXT` and half its number for `HALF`."""
    lines = [line.replace("#", str(n)).replace("NEXT", str(n + 1)).replace("HALF", str(n // 2)) for n in range(count)]
    return "\n".join(lines) + "\n"


def method(claim: str, result: str = "int") -> str:
    return f"method M#(x: int) returns (r: {result}) ensures {claim} {{ }}"


def opening(count: int, library: str, user: str) -> str:
    """One module that opens many."""
    imports = each(count, "import opened L#")
    return each(count, f"module L# {{ {library} }}") + f"module User {{\n{imports}{each(count, user)}}}"


PREDICATE = "predicate P#(x: int) { x > # }"
OPEN_FIFTY = each(50, "import opened L#")

SHAPES: dict[str, Callable[[int], str]] = {
    "opened imports": lambda n: opening(n, PREDICATE, method("P#(r)")),
    "opened imports, unbound methods": lambda n: opening(n, PREDICATE, method("r > x")),
    "opened imports, names that miss": lambda n: opening(n, PREDICATE, method("Absent#(r)", "Missing#")),
    "opened imports, one name in all": lambda n: opening(n, "type T = int", method("r == T", "T")),
    "opened imports, datatypes": lambda n: opening(n, "datatype D# = A# | B#", method("r == A#", "D#")),
    "one module opened by many": lambda n: (
        f"module L {{ {each(n, PREDICATE)} }}" + each(n, f"module U# {{ import opened L {method('P#(r)')} }}")
    ),
    "one module opened by many, unbound methods": lambda n: (
        f"module L {{ {each(n, PREDICATE)} }}" + each(n, f"module U# {{ import opened L {method('r > x')} }}")
    ),
    "many modules that each open fifty": lambda n: (
        each(n, "module L# { predicate P(x: int) { x > # } }")
        + each(n // 10, f"module U# {{ {OPEN_FIFTY} {method('P(r)')} }}")
    ),
    "chain of imports": lambda n: each(n, f"module L# {{ import opened LNEXT {PREDICATE} {method('PNEXT(r)')} }}"),
    "qualified names": lambda n: each(n, f"module L# {{ {PREDICATE} }}" + method("L#.P#(r)")),
    "members of a class": lambda n: (
        f"class C {{ {each(n, 'var f#: int method M#() modifies this ensures f# > 0 {}')}}}"
    ),
    "classes": lambda n: each(n, f"{PREDICATE} class C# {{ var f: int {method('r > f')} }}"),
    "classes of one trait": lambda n: (
        f"trait T {{ {each(n, PREDICATE)} }}" + each(n, f"class C# extends T {{ {method('P#(r)')} }}")
    ),
    "refinements of one module": lambda n: (
        f"abstract module A {{ {each(n, PREDICATE)} }}" + each(n, f"module R# refines A {{ {method('P#(r)')} }}")
    ),
    "export sets": lambda n: (
        f"module L {{ {each(n, 'export E# reveals P# ' + PREDICATE)} }}"
        + each(n, f"module U# {{ import opened L`E# {method('P#(r)')} }}")
    ),
    "cases of a datatype": lambda n: f"datatype D = {each(n, '| C#(v#: int)')}" + each(n, method("r == C#(x)", "D")),
    "datatypes with one case name": lambda n: each(n, "datatype D# = Nil | One# " + method("r == Nil", "D#")),
    "qualified cases with one name": lambda n: each(n, "datatype D# = Nil | One# " + method("r == D#.Nil", "D#")),
}


FEW_FILES, MANY_FILES = 100, 1_000
SHARED = "predicate Positive(x: int) { x > 0 } module Shared { predicate Odd(x: int) { x % 2 == 1 } }"

PROJECTS = {
    "project without modules": f"{PREDICATE} {method('P#(r)')}",
    "project without modules, one shared file": method("Positive(r)"),
    "project without modules, unbound methods": f"{PREDICATE} {method('r > x')}",
    "project without modules, files that use others": f"{PREDICATE} {method('P#(r) && PHALF(r)')}",
    "project of modules": f"module L# {{ import opened Shared {method('Odd(r)')} }}",
}
"""The text of each file."""


def file_seconds(make: Callable[[int], str], count: int) -> float:
    text = make(count)
    with collector_paused():
        started = time.process_time()
        check_binding(parse(text))
        return time.process_time() - started


def project_seconds(text: str, count: int) -> float:
    """Of `check --static` on so many files under one `dfyconfig.toml`, without the start of the process."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "dfyconfig.toml").touch()
        Path(folder, "shared.dfy").write_text(SHARED, encoding="utf-8")
        paths = [Path(folder, f"f{number}.dfy") for number in range(count)]
        for path, line in zip(paths, each(count, text).splitlines(), strict=True):
            path.write_text(line, encoding="utf-8")
        started = time.process_time()
        results = list(check_files(Loader(), list(map(str, paths)), Batch(Options(static=True)), jobs=1))
        assert all(result.components and not result.error for result in results)
        return time.process_time() - started


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", help="parts of the names of shapes")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    own_process()
    status = 0
    measures = [(name, partial(file_seconds, make), (SMALL, LARGE)) for name, make in SHAPES.items()]
    measures += [(name, partial(project_seconds, text), (FEW_FILES, MANY_FILES)) for name, text in PROJECTS.items()]
    for name, seconds, (few, many) in measures:
        if arguments.shapes and not any(part in name for part in arguments.shapes):
            continue
        small, large = (min(seconds(count) for _ in range(arguments.repeats)) for count in (few, many))
        print(f"{name}: {small:.3f} s for {few:,}, {large:.2f} s for {many:,}, {large / small:.1f} times")
        if large > MOST_GROWTH * small:
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
