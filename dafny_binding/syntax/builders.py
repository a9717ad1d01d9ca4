"""Trees that are made to be printed. They are in no file, so their spans are empty.

Wherever an operand is wanted, Dafny text will do. It is printed as it was spelled, in parentheses if it needs them.
"""

from collections.abc import Sequence

from attrs import frozen

from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.operators import MIRRORED

_COMPARISONS = frozenset({*MIRRORED, "in", "!in", "!!"})


@frozen(eq=False)
class Verbatim(n.Expr):
    """An expression that is text already, such as the user's own."""

    text: str


TreeOrText = n.Expr | str


def tree(operand: TreeOrText) -> n.Expr:
    return Verbatim(0, 0, operand) if isinstance(operand, str) else operand


def name(text: str) -> n.Expr:
    return n.Name(0, 0, text)


def member(target: TreeOrText, selected: str) -> n.Expr:
    return n.Member(0, 0, tree(target), selected)


def call(callee: TreeOrText, arguments: Sequence[TreeOrText], names: Sequence[str | None] = ()) -> n.Expr:
    """`names` has None for each argument that is given by position."""
    return n.Call(0, 0, tree(callee), tuple(map(tree, arguments)), tuple(names))


def index(target: TreeOrText, position: TreeOrText) -> n.Expr:
    return n.Index(0, 0, tree(target), (tree(position),))


def contents(array: TreeOrText) -> n.Expr:
    """`a[..]`."""
    return n.Slice(0, 0, tree(array), None, None)


def cardinality(collection: TreeOrText) -> n.Expr:
    return n.Cardinality(0, 0, tree(collection))


def old(operand: TreeOrText) -> n.Expr:
    return n.Builtin(0, 0, "old", (tree(operand),))


def negation(operand: TreeOrText) -> n.Expr:
    return n.Unary(0, 0, "!", tree(operand))


def binary(left: TreeOrText, operator: str, right: TreeOrText) -> n.Expr:
    """Two operands with any operator between them."""
    if operator in ("&&", "||"):
        return _logical(operator, [left, right])
    if operator in _COMPARISONS:
        return comparison([left, right], [operator])
    return n.Binary(0, 0, operator, tree(left), tree(right))


def comparison(operands: Sequence[TreeOrText], operators: Sequence[str]) -> n.Expr:
    """A chain such as `0 <= i < n`."""
    return n.Comparison(0, 0, tuple(map(tree, operands)), tuple(operators))


def within(position: TreeOrText, length: TreeOrText) -> n.Expr:
    """`0 <= position < length`."""
    return comparison(["0", position, length], ["<=", "<"])


def conjunction(parts: Sequence[TreeOrText]) -> n.Expr:
    return _logical("&&", parts)


def disjunction(parts: Sequence[TreeOrText]) -> n.Expr:
    return _logical("||", parts)


def implication(conditions: Sequence[TreeOrText], consequence: TreeOrText) -> n.Expr:
    """Without conditions, it is the consequence itself."""
    return binary(conjunction(conditions), "==>", consequence) if conditions else tree(consequence)


def quantifier(kind: str, variables: Sequence[n.Variable | str], body: TreeOrText) -> n.Expr:
    declared = [n.Variable(0, 0, variable) if isinstance(variable, str) else variable for variable in variables]
    return n.Quantifier(0, 0, kind, tuple([n.Binder(0, 0, v, None, (), None) for v in declared]), tree(body))


def _logical(operator: str, parts: Sequence[TreeOrText]) -> n.Expr:
    operands: list[n.Expr] = []
    for part in map(tree, parts):
        operands += part.operands if isinstance(part, n.Logical) and part.operator == operator else [part]
    return operands[0] if len(operands) == 1 else n.Logical(0, 0, operator, tuple(operands))
