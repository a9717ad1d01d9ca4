"""The fixes that say that a field which was left free stays as it is."""

from collections.abc import Iterator

from dafny_binding.fixes import layout
from dafny_binding.phrases import excerpt
from dafny_binding.rules.findings import Finding
from dafny_binding.semantics.components import component, is_answerable
from dafny_binding.semantics.names.resolution import uses
from dafny_binding.semantics.names.signatures import clauses
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.vacuity.actions import LooseStep, loose_steps
from dafny_binding.semantics.vacuity.free_fields import free_fields
from dafny_binding.syntax import builders as b
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import walk
from dafny_binding.syntax.edits import Edit, Fix
from dafny_binding.syntax.fragments import one_line
from dafny_binding.syntax.precedence import CONJUNCT, needs_parentheses
from dafny_binding.syntax.printer import printed

_TITLE_CHARACTERS = 100


def frame_fixes(symbol: Symbol, finding: Finding) -> Iterator[Fix]:
    """For an `unconstrained-output`. Neither is preferred, since only the author knows whether the field changes."""
    if symbol.is_function:
        yield from _of_action(symbol, finding)
    elif is_answerable(component(symbol)):
        yield from _of_object(symbol, finding)


def _of_action(symbol: Symbol, finding: Finding) -> Iterator[Fix]:
    body = symbol.routine.body
    if body is None:
        return
    for step in loose_steps(symbol):
        if finding.place.start == (symbol.declaration.name_start if step.node is body else step.node.start):
            before, after = step.states
            fields = [".".join(part) for part in step.parts]
            kept = " && ".join(f"{after.name}.{field} == {before.name}.{field}" for field in fields)
            edits = _conjoined(symbol, step, kept)
            yield Fix(f"Add `&& {excerpt(kept, _TITLE_CHARACTERS)}`", "ensures", (layout.change(symbol.unit, *edits),))


def _conjoined(symbol: Symbol, step: LooseStep, conjunct: str) -> list[Edit]:
    """Dafny does not let `&&` stand beside `||` without brackets. A list of bullets gets one more."""
    text, node = symbol.unit.source.text, step.node
    start, end = symbol.offset + node.start, symbol.offset + node.end
    is_list = isinstance(node, n.Logical) and node.operator == "&&"
    last = node.operands[-1] if isinstance(node, n.Logical) and is_list else node
    is_open = last.end == node.end and needs_parentheses(last, CONJUNCT)
    parents = [other for other in walk(symbol.routine) if isinstance(other, n.Logical) and node in other.operands]
    is_option = not is_list and bool(parents)
    opening, closing = ("(" if is_option else "") + ("(" if is_open else ""), ")" if is_open else ""
    gap, line = " ", text[layout.line_start(text, symbol.offset + last.start) : symbol.offset + last.start]
    if is_list and line.strip() == "&&":
        gap = layout.line_end(text, end) + line[: line.index("&&")]
    added = f"{closing}{gap}&& {conjunct}{')' if is_option else ''}"
    return [Edit(start, start, opening), Edit(end, end, added)] if opening else [Edit(end, end, added)]


def _of_object(symbol: Symbol, finding: Finding) -> Iterator[Fix]:
    """Only for the fields that the body does not mention, where it calls nothing that might change them."""
    mentioned = [use.symbol for use in uses(symbol)]
    if any(other.kind == "method" and clauses(other, "modifies") for other in mentioned):
        return
    for output, parts in free_fields(symbol):
        entry = output.node
        if output.shape and entry and output.owner is symbol and entry.start == finding.place.start:
            untouched = [name for (name,) in parts if all(other.name != name for other in mentioned)]
            is_hidden = any(
                variable.name in untouched for variable in symbol.routine.parameters + symbol.routine.results
            )
            is_bare = isinstance(entry, n.This) and not is_hidden
            places = [name if is_bare else printed(b.member(one_line(symbol.text(entry)), name)) for name in untouched]
            if kept := " && ".join(f"{place} == old({place})" for place in places):
                change = layout.change(symbol.unit, layout.add_postconditions(symbol, [kept]))
                yield Fix(f"Add `ensures {excerpt(kept, _TITLE_CHARACTERS)}`", "ensures", (change,))
