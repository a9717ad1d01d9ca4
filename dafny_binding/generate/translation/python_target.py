"""The package that is made of Dafny's Python, and the command that runs a test on it."""

import json
import sys
from importlib.resources import files
from pathlib import Path

from dafny_binding.generate.translation.harness import Harness
from dafny_binding.generate.translation.translator import FileContents, require_files, write_files
from dafny_binding.generate.translation.wire import Form
from dafny_binding.semantics.symbols import Symbol

_PROJECT = """\
[build-system]
requires = ["setuptools>=61"]
build-backend = "setuptools.build_meta"

[project]
name = "prog"
version = "0.1.0"

[tool.setuptools]
py-modules = {modules}
packages = ["System_", "_dafny"]
"""


def python_package(written: FileContents) -> FileContents:
    """What Dafny wrote, with what `pip install` needs. Raises `MissingTool`."""
    require_files(written, "module_.py", "_dafny/__init__.py", "System_/__init__.py")
    modules = [name[:-3] for name in written if name.endswith(".py") and "/" not in name and name != "__main__.py"]
    return {**written, "pyproject.toml": _PROJECT.format(modules=json.dumps(modules)).encode()}


def python_driver(package: FileContents, harness: Harness, scratch: Path) -> list[str]:
    """Writes the package and its driver into `scratch`, and gives the command."""
    entry = harness.entry
    plan = {
        **_place(entry.symbol),
        "forms": [_described(form) for form in harness.wire.forms],
        "arguments": harness.arguments,
        "answers": harness.answers,
        "results": len(entry.results),
        "arrays": [entry.parameters.index(port) for port in entry.arrays],
    }
    driver = (files(__package__) / "driver.py").read_bytes()
    # No module of Dafny's can have a hyphen in its name.
    write_files(scratch, {**package, "test-driver.py": driver, "test-plan.json": json.dumps(plan).encode()})
    return [sys.executable, "-I", "-S", "-X", "utf8", str(scratch / "test-driver.py"), str(scratch / "test-plan.json")]


def compiled_name(name: str) -> str:
    """The spelling from which each of Dafny's backends starts."""
    return name.replace("_", "__").replace("'", "_k").replace("?", "_q")


def _place(symbol: Symbol) -> dict[str, str]:
    module = "_".join(map(compiled_name, symbol.parent.name.split(".")))
    return {"module": module or "module_", "name": compiled_name(symbol.name)}


def _described(form: Form) -> dict[str, object]:
    variants = [{"name": compiled_name(variant.name), "parts": variant.parts} for variant in form.variants]
    place = _place(form.datatype) if form.datatype else {}
    return {"kind": form.kind, "parts": form.parts, "variants": variants, **place}
