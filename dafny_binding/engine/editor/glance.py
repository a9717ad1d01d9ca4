"""The answer to a key in a large program: what the edited text says of itself, at a cost that is its own alone.

What an edit means for other declarations can take as long as opening the file did. So their findings only move with the
text, until the whole analysis follows in the first pause.
"""

from bisect import bisect_right
from collections.abc import Sequence

from attrs import evolve

from dafny_binding.codes import CODES
from dafny_binding.engine.analysis import Analysis, Checker
from dafny_binding.engine.editor.held_findings import Step, TextChange
from dafny_binding.engine.suppression import shown
from dafny_binding.engine.surfaces import rule_options
from dafny_binding.rules import registry
from dafny_binding.rules.findings import Finding
from dafny_binding.rules.syntax_error import syntax_error
from dafny_binding.semantics.symbols import Symbol, Unit
from dafny_binding.sources.loader import Loaded

# A program of this size is judged whole in a few milliseconds, whatever the edit.
_SMALL_CHARACTERS = 8_000

JUDGING_SECONDS = 0.005
"""Half of what a key may take. A routine that needs more, for the predicates that it unfolds, waits for the pause."""

_SYNTAX_CODES = frozenset({"syntax-error", "limit-exceeded"})


def is_worth_a_glance(loaded: Loaded) -> bool:
    files = (*loaded.program.files, *(loaded.spec.files if loaded.spec else ()))
    return sum([len(file.source.text) for file in files]) > _SMALL_CHARACTERS


def glance(checker: Checker, before: Analysis, loaded: Loaded, edits: Sequence[TextChange]) -> Analysis:
    """The syntax errors and the findings of the routine at the last edit, with all else carried over from `before`."""
    earlier = [finding for finding in _detached(before) if finding.code not in _SYNTAX_CODES]
    world = checker.follow(loaded.program, loaded.spec, rule_options(loaded))
    edited = _whole_routine_at(world.root, edits[-1].start) if edits else None
    components, found, crash = before.components, list(syntax_error(world)), None
    if edited and (judged := checker.judge_if_quick(edited, JUDGING_SECONDS)):
        name = edited.qualified_name
        rerun = [*registry.rules(registry.RoutineRule), *registry.rules(registry.GateRule)]
        redone = {code for rule in rerun for code in rule.codes}
        earlier = [finding for finding in earlier if finding.component != name or finding.code not in redone]
        others = [facts for facts in components if facts.symbol.qualified_name != name]
        components, found, crash = others + judged.components, found + judged.findings, judged.crash
    carried = filter(None, map(Step(world.root, edits).carry, earlier))
    return Analysis(world, components, [*found, *carried], crash or before.crash, is_complete=False)


def _detached(before: Analysis) -> list[Finding]:
    """The findings as they are carried from key to key.

    They lose their assumptions, so whether a comment far away ignores one is settled here, once. Hints lose their
    notes, which editors show only on hover, and which can be most of what is sent.
    """
    if not before.is_complete:
        return before.findings
    assumed = [finding for finding in before.findings if finding.assumption]
    kept = [evolve(finding, assumption=None) for finding in shown(before.world.root, assumed, {}, CODES)]
    kept += [finding for finding in before.findings if not finding.assumption]
    return [evolve(finding, related=()) if finding.severity == "hint" else finding for finding in kept]


def _whole_routine_at(root: Unit, offset: int) -> Symbol | None:
    """One that is half typed keeps the findings that it had."""
    source = root.source
    piece = source.pieces[bisect_right(source.offsets, offset) - 1]
    for _, declaration, _ in piece.items:
        symbol = root.symbols.get(declaration) if declaration else None
        if symbol and symbol.is_routine and symbol.name and not symbol.declaration.damage:
            return symbol
    return None
