"""The fixes that put back what the solution changed in its paired spec."""

from collections.abc import Iterator

from dafny_binding.fixes import layout
from dafny_binding.rules.findings import Finding, display_name
from dafny_binding.semantics.pairing.departures import departures
from dafny_binding.semantics.pairing.differences import SpecDifference, differences
from dafny_binding.semantics.pairing.spec import is_hole
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.world import World
from dafny_binding.syntax import builders as b
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.edits import Edit, Fix
from dafny_binding.syntax.fragments import comments, one_line
from dafny_binding.syntax.operators import conjuncts
from dafny_binding.syntax.printer import printed


def restore_fixes(world: World, symbol: Symbol | None, finding: Finding) -> Iterator[Fix]:
    """For `spec-altered` on a routine, or on one that the solution lacks, for which there is no `symbol`."""
    if symbol is None:
        yield from _put_back(world, finding)
        return
    found = [route.mark.value for route in departures(symbol)]
    # The finding that is about a dependency has a note on it.
    noted = [one for one in found if any(note.place.anchor is one.symbol for note in finding.related)]
    if not noted:
        yield from _restore(symbol)
    for kind, own, _ in noted[-1:]:
        if kind == "changed":
            yield from _restore(own)
        elif kind == "hidden" and not (own.scope and own.scope.members):
            title = f"Remove the solution's own {display_name(own)}, which hides the spec's"
            yield Fix(title, "restore", (layout.change(own.unit, layout.remove(own, own.declaration)),))


def _restore(copy: Symbol) -> Iterator[Fix]:
    # Putting back the spec's code would lose the proof that was written into it.
    found = tuple(difference for difference in differences(copy) if difference.kind != "code")
    if not found or copy.declaration.damage:
        return
    kind, _, original, _, _ = found[0]
    ours, theirs = copy.declaration, original.declaration
    has_own_body = copy.is_routine and original.is_routine and (not original.is_function or is_hole(original))
    if kind == "signature" and has_own_body:
        # The solution's attributes stand before the name, and stay where the keywords are right.
        is_alike = (ours.kind, ours.modifiers) == (theirs.kind, theirs.modifiers)
        start, source = (ours.name_end, theirs.name_end) if is_alike else (ours.start, theirs.start)
        lines = layout.lines_of(original, source, original.routine.signature_end)
        what, edits = "signature", [layout.replace(copy, start, copy.routine.signature_end, lines)]
    elif kind in ("signature", "definition"):
        lines = layout.lines_of(original, theirs.start, theirs.end)
        what, edits = "definition", [layout.replace(copy, ours.start, ours.end, lines)]
    else:
        what, edits = "contract", list(_contract_edits(copy, original, found))
    title = f"Restore the spec's {what} of {display_name(copy)}"
    yield Fix(title, "restore", (layout.change(copy.unit, *edits),), preferred=True)


def _contract_edits(copy: Symbol, original: Symbol, found: tuple[SpecDifference, ...]) -> Iterator[Edit]:
    """The solution's own postconditions stay, even one that took the place of the spec's, since they do no harm."""
    surplus = {difference.added for difference in found if difference.kind != "ensures"}
    dropped = [_as_clause(original, difference.dropped) for difference in found if difference.dropped]
    removed = []
    for clause in copy.routine.clauses:
        kept = [] if clause in surplus else _without(copy, clause, surplus)
        if kept is not None:
            lines = comments(copy.text(clause))
            lines += [f"{clause.keyword} {text}" for text in kept]
            if dropped and not kept and clause is copy.routine.clauses[-1]:
                lines, dropped = lines + dropped, []
            elif lines and not kept:
                lines.append("")
            edit = layout.replace(copy, clause.start, clause.end, lines) if lines else layout.remove(copy, clause)
            removed.append(edit)
    yield from layout.apart(removed)
    if dropped:
        yield layout.add_clauses(copy, dropped)


def _without(copy: Symbol, clause: n.Clause, surplus: set[n.Node | None]) -> list[str] | None:
    """What is left of a clause, as one expression or none; or None if nothing is taken from it."""
    if clause.keyword.endswith("requires"):
        parts = conjuncts(clause.expressions[0])
    else:
        parts = [item for e in clause.expressions for item in (e.items if isinstance(e, n.Display) else (e,))]
    kept = [one_line(copy.text(part)) for part in parts if part not in surplus]
    if len(kept) == len(parts):
        return None
    return kept and [printed(b.conjunction(kept)) if clause.keyword.endswith("requires") else ", ".join(kept)]


def _as_clause(original: Symbol, node: n.Node) -> str:
    if isinstance(node, n.Clause):
        return one_line(original.text(node)).removesuffix(";")
    keyword = next(c.keyword for c in original.routine.clauses if c.start <= node.start < c.end)
    return f"{keyword} {one_line(original.text(node))}"


def _put_back(world: World, finding: Finding) -> Iterator[Fix]:
    task = next((note.place.anchor for note in finding.related), None)
    if not isinstance(task, Symbol) or any(other.unit.is_root for other in task.parent.members[task.name]):
        return
    lines = layout.lines_of(task, task.declaration.start, task.declaration.end)
    sibling = next((s for s in world.root.symbols.values() if s.parent is task.parent and s.kind != "import"), None)
    if task.parent is world.scope:
        edit = layout.add_at_end(world.root, lines)
    elif sibling is not None:
        edit = layout.add_before(sibling, lines)
    else:
        return
    yield Fix(f"Add the spec's {task.kind} {display_name(task)}", "restore", (layout.change(world.root, edit),), True)
