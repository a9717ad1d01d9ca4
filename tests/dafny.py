"""Helpers that take Dafny text, so that a change to the library's insides touches this file only."""

import re
from pathlib import Path
from textwrap import dedent

import dafny_binding
from dafny_binding.engine.options import Search
from dafny_binding.engine.report import report
from dafny_binding.engine.surfaces import Surfaces
from dafny_binding.semantics.world import World

DATA = Path(__file__).parent / "data"
ROOT = Path(__file__).parent.parent

_MARKER = re.compile(r"^\s*//\s*(\^+) (\S+)(?: (hint|information|warning|error)\b)?(?:: (.*))?$")


def check(text, spec=None):
    """The report on a text. The spec is a text, a list of names, or None."""
    paired = dafny_binding.parse(dedent(spec)) if isinstance(spec, str) else spec
    return dafny_binding.check_binding(dafny_binding.parse(dedent(text)), paired)


def bindings(text, spec=None):
    return {component.name: component.binding for component in check(text, spec).components}


def symbol(text, name, spec=None):
    world = World(dafny_binding.parse(dedent(text)), spec and dafny_binding.parse(dedent(spec)))
    return next(found for found in world.root.symbols.values() if found.qualified_name == name)


def assert_findings(text, spec=None, *, only=None):
    """Fails on a missing and on a surplus finding, among the codes in `only` if that is given.

    A comment `// ^ CODE [SEVERITY][: part of the message]` points at the start of a finding on the line above.
    """
    wanted, line = [], 0
    for number, content in enumerate(dedent(text).split("\n"), 1):
        if marker := _MARKER.match(content):
            wanted.append((line, marker.start(1) + 1, marker[2], marker[3], marker[4]))
        else:
            line = number
    found = [d for d in check(text, spec).diagnostics if only is None or d.code in only or d.code == "syntax-error"]
    found.sort(key=lambda d: (d.line, d.column, d.code))
    wanted.sort(key=lambda want: want[:3])
    assert [(d.line, d.column, d.code) for d in found] == [want[:3] for want in wanted], [d.message for d in found]
    for diagnostic, (*_, severity, words) in zip(found, wanted, strict=True):
        assert diagnostic.severity == (severity or diagnostic.severity)
        assert (words or "") in diagnostic.message


def reported(analysis):
    """The report on an analysis."""
    return report(Surfaces(analysis))


def all_findings(analysis):
    """The static findings, and those of running the contracts."""
    return Surfaces(analysis).with_behaviour(lambda: None, Search()).findings()
