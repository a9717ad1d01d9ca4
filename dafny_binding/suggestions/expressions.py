"""Expressions as text: reading it, and joining it without changing how it parses."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from attrs import frozen

from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import parse_source, token_texts
from dafny_binding.syntax.declarations import Routine
from dafny_binding.syntax.lexer import runs

OPEN_ENDED, EQUIVALENCE, IMPLICATION, DISJUNCTION, CONJUNCTION, COMPARISON, BITS, SUM, PRODUCT, PREFIX, ATOM = range(11)
"""How tightly an expression holds together. A quantifier, an `if` or a let reaches as far to the right as it can."""

_OPERATORS = {
    "<==>": EQUIVALENCE,
    **dict.fromkeys(("==>", "<=="), IMPLICATION),
    "||": DISJUNCTION,
    "&&": CONJUNCTION,
    **dict.fromkeys(("+", "-"), SUM),
    **dict.fromkeys(("*", "/", "%"), PRODUCT),
}
_OPEN_ENDED = (n.Quantifier, n.Comprehension, n.IfExpr, n.MatchExpr, n.Let, n.Lambda, n.DecreasesTo)
_HEADER = "method M() ensures "


@frozen(eq=False)
class Parsed:
    """A postcondition that is in no file. The spans of its nodes are in `source`."""

    source: str
    clause: n.Clause

    @property
    def expression(self) -> n.Expr:
        return self.clause.expressions[0]

    def text(self, node: n.Node | None = None) -> str:
        node = node or self.expression
        return self.source[node.start : node.end]


@lru_cache(maxsize=2_048)
def parse_clause(text: str) -> Parsed | None:
    """None unless the text is one expression."""
    source = parse_source(_HEADER + text)
    routine = source.entries[0].declaration
    if source.faults or len(source.entries) > 1 or not isinstance(routine, Routine) or routine.body_start is not None:
        return None
    return Parsed(source.text, routine.clauses[0]) if len(routine.clauses) == 1 else None


def tightness(node: n.Node) -> int:
    if isinstance(node, n.Binary | n.Logical):
        return _OPERATORS.get(node.operator, BITS)
    if isinstance(node, n.Comparison):
        return COMPARISON
    if isinstance(node, n.Unary | n.Cast):
        return PREFIX
    return OPEN_ENDED if isinstance(node, _OPEN_ENDED) else ATOM


def enclosed(text: str, least: int, *, last: bool = False) -> str:
    """The text, in parentheses unless it is at least this tight. The `last` operand may be open-ended."""
    parsed = None if text.isidentifier() else parse_clause(text)
    if parsed is None or parsed.text() != text:
        return text
    node = parsed.expression
    if tightness(node) == OPEN_ENDED:
        return text if least == OPEN_ENDED or (last and isinstance(node, n.Quantifier)) else f"({text})"
    is_bare = tightness(node) >= least and not text.startswith(("&&", "||"))
    return text if is_bare and (last or least == OPEN_ENDED or not _ends_open(node)) else f"({text})"


def conjunction(parts: Sequence[str]) -> str:
    if len(parts) == 1:
        return parts[0]
    return " && ".join(enclosed(part, CONJUNCTION, last=i == len(parts) - 1) for i, part in enumerate(parts))


def implication(conditions: Sequence[str], consequence: str) -> str:
    if not conditions:
        return consequence
    least = CONJUNCTION if len(conditions) > 1 else DISJUNCTION
    antecedent = " && ".join(enclosed(condition, least) for condition in conditions)
    return f"{antecedent} ==> {enclosed(consequence, DISJUNCTION, last=True)}"


def conjuncts(expression: n.Expr) -> Iterator[n.Expr]:
    if isinstance(expression, n.Logical) and expression.operator == "&&":
        for operand in expression.operands:
            yield from conjuncts(operand)
    else:
        yield expression


def one_line(text: str) -> str:
    """Without comments, and with one space wherever there was any layout."""
    parts: list[str] = []
    position = 0
    for run in runs(text):
        for start, token in zip(run.starts, run.texts, strict=True):
            parts += [" ", token] if parts and start > position else [token]
            position = start + len(token)
    return "".join(parts)


def comments(text: str) -> list[str]:
    """The lines of the comments in a text."""
    spans = [
        (start, start + len(token)) for run in runs(text) for start, token in zip(run.starts, run.texts, strict=True)
    ]
    gaps = [text[end:start] for (_, end), (start, _) in pairwise([(0, 0), *spans, (len(text), len(text))])]
    return [line.strip() for gap in gaps for line in re.split(r"[\r\n]+", gap) if line.strip()]


def canonical(text: str) -> tuple[str, ...]:
    """A key that is the same for `a == b`, `b == a` and `(a <==> b)`, whatever their layout."""
    return tuple(sorted(" ".join(token_texts(side)) for side in sides(text)))


def sides(text: str) -> list[str]:
    """The two sides of an equation or an equivalence, or else the whole."""
    parsed = parse_clause(text)
    if parsed is None:
        return [text]
    node = parsed.expression
    if isinstance(node, n.Comparison) and node.operators == ("==",):
        return [parsed.text(operand) for operand in node.operands]
    if isinstance(node, n.Binary) and node.operator == "<==>":
        return [parsed.text(node.left), parsed.text(node.right)]
    return [parsed.text()]


def _ends_open(node: n.Expr) -> bool:
    """As `a && forall x :: P(x)` does."""
    while tightness(node) != OPEN_ENDED:
        if isinstance(node, n.Binary):
            last = node.right
        elif isinstance(node, n.Logical | n.Comparison):
            last = node.operands[-1]
        elif isinstance(node, n.Unary):
            last = node.operand
        else:
            return False
        if last.end < node.end:
            return False
        node = last
    return True
