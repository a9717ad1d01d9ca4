"""Where an expression needs parentheses. The levels are those of the parser's own table."""

from typing import NamedTuple

from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.builders import Verbatim
from dafny_binding.syntax.fragments import parse_expression
from dafny_binding.syntax.grammar.expressions import LEVELS, SHIFT
from dafny_binding.syntax.grammar.operands import ANYTHING, BITWISE, LAMBDAS, LEMMAS, PLAIN

WHOLE = 0
"""Looser than any operator."""
PREFIX = max(LEVELS.values()) + 1
PRIMARY = PREFIX + 1

BEFORE_GREATER = ", >"
"""Stands for a comma that a `>` comes after. In `F(a < b, c > (d))`, Dafny reads `b, c` as type arguments."""

_OPEN_ENDED = (n.Quantifier, n.Comprehension, n.IfExpr, n.MatchExpr, n.Let, n.Lambda)
_SEPARATORS = frozenset({",", BEFORE_GREATER, "::", ":=", ":", "case"})


class Position(NamedTuple):
    """What surrounds an expression. The default is between brackets, where anything can stand."""

    floor: int = WHOLE
    """The loosest level of operator that can stand here."""
    following: str = ""
    """The next token, or nothing if it is one that ends any expression, such as `)`, `;` or `then`."""
    allowed: int = ANYTHING
    """As in `grammar.operands`."""
    continues: str = ""
    """An operator below the floor that can stand here too, since it groups this way: `==>` to the right of `==>`."""


BRACKETED = Position()
CLAUSE = Position(allowed=PLAIN)
CONJUNCT = Position(LEVELS["&&"] + 1, "&&", PLAIN, "&&")
"""Between one `&&` and the next."""


def level(operator: str) -> int:
    return SHIFT if operator in ("<<", ">>") else LEVELS[operator]


def operand_positions(operator: str, whole: Position) -> tuple[Position, Position]:
    """Those to the left and to the right of a binary operator."""
    own = level(operator)
    left = Position(own + 1, operator, whole.allowed)
    right = Position(own + 1, whole.following, whole.allowed)
    if operator == "==>":
        return left, right._replace(continues=operator)
    # Operators of one level mix freely, but for the implications and the bitwise ones.
    if operator == "<==" or own == level("&"):
        return left._replace(continues=operator), right
    return left._replace(floor=own), right


def needs_parentheses(node: n.Expr, position: Position) -> bool:
    """Whether the printer must enclose the node. Its operands answer for themselves."""
    if isinstance(node, Verbatim):
        return _text_needs_parentheses(node.text, position)
    if isinstance(node, n.Binary | n.Logical | n.Cast):
        own = level(node.operator)
        if own == level("&") and not position.allowed & BITWISE:
            return True
        # Dropping those of `(a && b) && c` would keep the meaning, but not the tree.
        return own < position.floor and (node.operator != position.continues or isinstance(node, n.Logical))
    if isinstance(node, n.Comparison):
        return level("==") < position.floor or (position.following == BEFORE_GREATER and node.operators[-1] == "<")
    if isinstance(node, _OPEN_ENDED):
        return position.floor > PREFIX or _is_barred(node, position) or _swallows(node, position.following)
    return isinstance(node, n.Unary) and position.floor > PREFIX


def _is_barred(node: n.Expr, position: Position) -> bool:
    if isinstance(node, n.Let) and any(isinstance(step, n.CallStmt) for step in node.steps):
        return not position.allowed & LEMMAS or (position.floor > WHOLE and isinstance(node.steps[0], n.CallStmt))
    return isinstance(node, n.Lambda) and not position.allowed & LAMBDAS


def _swallows(node: n.Expr, following: str) -> bool:
    """Whether an expression that reaches as far to the right as it can would take in the next token."""
    if following not in _SEPARATORS:
        return bool(following)
    if isinstance(node, n.Comprehension):
        return node.term is None or (following == ":=" and node.key is None)
    return False


def _text_needs_parentheses(text: str, position: Position) -> bool:
    if position == BRACKETED or text.isidentifier() or text.isdecimal():
        return False
    parsed = parse_expression(text, position.allowed)
    if parsed is None:
        return True
    node = parsed.expression
    if text.startswith(("&&", "||")) and position.floor > WHOLE:
        return True
    if node.end < len(text):
        # It is in parentheses already.
        return False
    is_continued = isinstance(node, n.Logical) and node.operator == position.continues
    if isinstance(node, n.DecreasesTo):
        return position.floor > WHOLE or bool(position.following)
    if not is_continued and needs_parentheses(node, position):
        return True
    return bool(position.following) and _ends_open(node, position.following)


def _ends_open(node: n.Expr, following: str) -> bool:
    """Whether parsed text ends in something that could take in the next token, as `a && forall x :: P(x)` does."""
    while not isinstance(node, _OPEN_ENDED):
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
        if isinstance(last, n.Comparison) and following == BEFORE_GREATER and last.operators[-1] == "<":
            return True
        node = last
    return True
