"""Helpers that take Dafny text and give what is suggested for it, or the text after a fix."""

from textwrap import dedent

from dafny_binding.engine.analysis import Checker
from dafny_binding.fixes.actions import fixes_for
from dafny_binding.suggestions.rank import THOROUGH, advise
from dafny_binding.syntax import File, Program, parse_source

SOLUTION, SPEC = "/project/task.dfy", "/project/task.spec.dfy"


def analyse(text, spec=None):
    paired = spec and Program(File(SPEC, parse_source(spec)))
    analysis = Checker().update(Program(File(SOLUTION, parse_source(text))), paired)
    assert not analysis.world.root.source.faults, text
    return analysis


def advice(text, spec=None, name=None, effort=THOROUGH):
    """For the routine of that name, or the last one."""
    symbols = [facts.symbol for facts in analyse(dedent(text), spec and dedent(spec)).components]
    return advise(next(s for s in reversed(symbols) if name in (None, s.qualified_name)), effort)


def clauses(text, spec=None, name=None, effort=THOROUGH):
    return [suggestion.ensures for suggestion in advice(text, spec, name, effort).suggestions]


def offered(text, kind, spec=None, **options):
    analysis = analyse(text, spec)
    return [fix for f in analysis.findings for fix in fixes_for(analysis.world, f, **options) if fix.kind == kind]


def fixed(text, kind, spec=None, rounds=6, **options):
    """The text, and the spec if there is one, after the first fix of a kind has been applied until none is left.

    Fails if there is none at all, if they do not settle, or if one breaks the syntax.
    """
    texts = {SOLUTION: text, SPEC: spec}
    assert offered(text, kind, spec, **options), "no fix is offered"
    for _ in range(rounds):
        found = offered(texts[SOLUTION], kind, texts[SPEC], **options)
        if not found:
            return (texts[SOLUTION], texts[SPEC]) if spec else texts[SOLUTION]
        for change in found[0].changes:
            texts[change.path] = change.apply(texts[change.path])
            assert not parse_source(texts[change.path]).faults, texts[change.path]
    raise AssertionError(f"the fixes do not settle:\n{texts[SOLUTION]}")


def bindings(text, spec=None):
    return {facts.symbol.qualified_name: facts.binding for facts in analyse(text, spec).components}


def codes(text, spec=None):
    return {finding.code for finding in analyse(text, spec).findings}
