"""Lines set out as a list of conjuncts, of which an arrow, a `forall` or an `else` in one takes in the others."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.vacuity.claims import Stated
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import walk

_ARROWS = ("==>", "<==>")
_LISTED_IF = re.compile(r"(^|&&[ \t]*)if\b")
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)


class Swallowed(NamedTuple):
    """An `operator` that reaches a `neighbour`. Brackets from `start` to `end` would make it what it looks like."""

    operator: str
    start: int
    end: int
    neighbour: n.Expr


class _Operand(NamedTuple):
    """One of a run of operands that no brackets group. Its span has its own brackets, and `joint` stands before it."""

    node: n.Expr
    start: int
    end: int
    joint: str
    starts_line: bool


_Row = list[_Operand]


def swallowed(symbol: Symbol, claim: Stated) -> Iterator[Swallowed]:
    written = symbol.text(claim.expression)
    is_listed = "\n" in written and ("==>" in written or _LISTED_IF.search(written))
    if "&&" not in written or not (is_listed or "forall" in written):
        return
    layout = _Layout(symbol.piece.text)
    seen: set[n.Node] = set()
    ranged: set[n.Node] = set()
    for node in walk(claim.expression):
        found = None
        if isinstance(node, n.Quantifier) and node.kind == "forall":
            found = layout.under_quantifier(node)
            if not any(binder.range or binder.source for binder in node.binders):
                ranged.add(node.body)
        elif isinstance(node, n.Binary) and node.operator in _ARROWS and node not in seen:
            found = layout.beside_arrow(node, layout.operands(node, seen), has_range=node in ranged)
        elif isinstance(node, n.IfExpr):
            found = layout.under_else(node)
        if found:
            yield found
            return


class _Layout:
    def __init__(self, text: str) -> None:
        self._text = text

    def operands(self, whole: n.Expr, seen: set[n.Node]) -> list[_Operand]:
        """In the order of the text. `seen` gathers the operators' nodes."""
        found = []
        pending = [_Operand(whole, whole.start, whole.end, "", True)]
        while pending:
            operand = pending.pop()
            node = operand.node
            is_bare = operand.end == node.end
            if is_bare and isinstance(node, n.Logical) and node.operator == "&&":
                pending += reversed(self._parts(operand, "&&", node.operands))
            elif is_bare and isinstance(node, n.Binary) and node.operator in _ARROWS:
                seen.add(node)
                pending += reversed(self._parts(operand, node.operator, (node.left, node.right)))
            else:
                found.append(operand)
        return found

    def beside_arrow(self, whole: n.Expr, operands: list[_Operand], *, has_range: bool) -> Swallowed | None:
        """With `has_range`, the first arrow is a quantifier's, and is meant to take in all that stands beside it."""
        rows = _rows(operands)
        range_arrow = next(operand for operand in operands if operand.joint in _ARROWS) if has_range else None
        for position, row in enumerate(rows):
            arrow = next((operand for operand in row[1:] if operand.joint in _ARROWS), None)
            if arrow is None or arrow is range_arrow or self._ends_open(row[-1]):
                continue
            before = rows[position - 1] if position and self._are_listed(rows[position - 1], row) else None
            is_last = position + 1 == len(rows)
            after = rows[position + 1] if not is_last and self._are_listed(row, rows[position + 1]) else None
            # What opens with a bullet is a list even if the arrow's line is its last.
            if after or (before and self._has_bullet(rows[0][0]) and is_last):
                neighbour = after[0] if after else rows[position - 1][-1]
                return Swallowed(arrow.joint, row[0].start, row[-1].end, neighbour.node)
        return None

    def under_quantifier(self, quantifier: n.Quantifier) -> Swallowed | None:
        """Conjuncts at the end that have none of its variables, and that stand in its column or on its line."""
        if quantifier.body.end != quantifier.end or self._text[: quantifier.start].rstrip().endswith("("):
            return None
        operands = self.operands(quantifier.body, set())
        names = {binder.variable.name for binder in quantifier.binders}
        first = len(operands)
        while first and not _mentions(operands[first - 1].node, names):
            first -= 1
        has_range = any(binder.range or binder.source for binder in quantifier.binders)
        if not 0 < first < len(operands) or not (has_range or any(o.joint == "==>" for o in operands[:first])):
            return None
        last, neighbour = operands[first - 1], operands[first]
        column = self._column(quantifier.start)
        if neighbour.joint != "&&" or self._ends_open(last):
            return None
        if neighbour.starts_line:
            inner = [self._column(operand.start) for operand in operands[1:first] if operand.starts_line]
            if self._column(neighbour.start) > column or any(other <= column for other in inner):
                return None
        elif "\n" in self._text[quantifier.start : neighbour.start]:
            return None
        return Swallowed("forall", quantifier.start, last.end, neighbour.node)

    def under_else(self, choice: n.IfExpr) -> Swallowed | None:
        """A line that goes on with the list of which the `if` is an item, and that only its last branch claims."""
        last = choice.otherwise
        if last.end != choice.end or not self._text[: choice.start].rstrip(" \t").endswith("&&"):
            return None
        operands = self.operands(last, set())
        column = self._column(choice.start)
        if self._column(operands[0].start) <= column:
            return None
        for before, operand in pairwise(operands):
            if operand.starts_line and operand.joint == "&&" and self._column(operand.start) == column:
                return Swallowed("else", choice.start, before.end, operand.node)
        return None

    def _parts(self, whole: _Operand, operator: str, nodes: tuple[n.Expr, ...]) -> list[_Operand]:
        found = []
        ends = [whole.node.start, *[node.end for node in nodes]]
        starts = [*[node.start for node in nodes], whole.node.end]
        gaps = [self._blanked(end, start) for end, start in zip(ends, starts, strict=True)]
        for position, node in enumerate(nodes):
            before, after = gaps[position], gaps[position + 1]
            start = ends[position] + before.index("(") if "(" in before else node.start
            joint, starts_line = (operator, "\n" in before) if position else (whole.joint, whole.starts_line)
            found.append(_Operand(node, start, node.end + after.rfind(")") + 1, joint, starts_line or "\n" in before))
        return found

    def _blanked(self, start: int, end: int) -> str:
        return _COMMENT.sub(lambda comment: " " * len(comment[0]), self._text[start:end])

    def _are_listed(self, one: _Row, other: _Row) -> bool:
        return other[0].joint == "&&" and self._column(one[0].start) == self._column(other[0].start)

    def _has_bullet(self, operand: _Operand) -> bool:
        return self._text[: operand.start].rstrip(" \t").endswith("&&")

    def _ends_open(self, operand: _Operand) -> bool:
        """Whether it runs on over several lines with no bracket to end it, as a `var` or an `if` does."""
        is_open = isinstance(operand.node, n.Let | n.IfExpr | n.MatchExpr | n.Quantifier)
        return is_open and operand.end == operand.node.end and "\n" in self._text[operand.start : operand.end]

    def _column(self, offset: int) -> int:
        return len(self._text[self._text.rfind("\n", 0, offset) + 1 : offset].expandtabs(4))


def _rows(operands: list[_Operand]) -> list[_Row]:
    rows: list[_Row] = []
    for operand in operands:
        if operand.starts_line:
            rows.append([])
        rows[-1].append(operand)
    return rows


def _mentions(node: n.Node, names: set[str]) -> bool:
    return any(isinstance(inner, n.Name) and inner.name in names for inner in walk(node))
