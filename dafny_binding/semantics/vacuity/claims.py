"""Everything that a declaration's own text claims, wherever it stands."""

from collections.abc import Iterator
from typing import NamedTuple

from dafny_binding.semantics.names.resolution import field_type, resolution
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.model import BOOL
from dafny_binding.syntax import children, token_texts
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax import nodes as n

_CLAIMING = frozenset({"requires", "ensures", "invariant", "yield requires", "yield ensures"})
_IN_BODIES = frozenset({"assert", "assume", "expect", "invariant", "forall"})
_COMPOUND = (n.Binary, n.Logical, n.Comparison, n.Unary, n.Quantifier, n.Let, n.IfExpr, n.MatchExpr)


class Stated(NamedTuple):
    """An expression after a `keyword`, or with `body` a definition. `part` is its clause or its body.

    An invariant has the `earlier` ones of its loop, and the `ensures` of a `forall` statement has its ranges there.
    """

    keyword: str
    expression: n.Expr
    part: n.Clause | n.Expr | n.Block
    earlier: tuple[n.Expr, ...] = ()

    @property
    def is_specification(self) -> bool:
        """Whether it is a clause of the routine or its definition, and not a step of a proof."""
        return isinstance(self.part, n.Clause) or self.keyword == "body"


def stated(symbol: Symbol) -> Iterator[Stated]:
    """In the order of the text. What a refinement inherits is judged where it is written."""
    if not symbol.is_routine:
        if claim := defining_claim(symbol):
            yield Stated("body", claim, claim)
        return
    routine = symbol.routine
    for clause in routine.clauses:
        if clause.keyword in _CLAIMING:
            yield Stated(clause.keyword, clause.expressions[0], clause)
    if routine.damage:
        return
    if isinstance(routine.body, n.Expr):
        yield Stated("body", routine.body, routine.body)
    if not _IN_BODIES.isdisjoint(symbol.piece.words) or ":|" in symbol.piece.text:
        for body in (routine.body, routine.by_method):
            if body is not None:
                yield from _in_statements(body)


def defining_claim(symbol: Symbol) -> n.Expr | None:
    """The constraint of a subset type or a newtype, or the value of a `bool` constant that is more than a switch."""
    declaration = symbol.declaration
    if declaration.damage:
        return None
    if isinstance(declaration, d.TypeDeclaration):
        return declaration.constraint
    if isinstance(declaration, d.Field) and isinstance(declaration.value, _COMPOUND) and field_type(symbol) == BOOL:
        return declaration.value
    return None


def is_resolved(symbol: Symbol, claim: Stated) -> bool:
    """Resolves the claim, and says whether all its names are known."""
    start, end = claim.expression.start, claim.expression.end
    return not any(start <= node.start < end for node in resolution(symbol).part(claim.part).unresolved)


def implication(claim: n.Node) -> tuple[n.Expr, n.Expr] | None:
    """The antecedent and the consequent, whichever way the arrow points."""
    if isinstance(claim, n.Binary) and claim.operator == "==>":
        return claim.left, claim.right
    if isinstance(claim, n.Binary) and claim.operator == "<==":
        return claim.right, claim.left
    return None


def tokens(symbol: Symbol, node: n.Node) -> tuple[str, ...]:
    return tuple(token_texts(symbol.text(node)))


def is_literally(claim: n.Node | None, text: str) -> bool:
    return isinstance(claim, n.Literal) and claim.text == text


def statements(body: n.Expr | n.Block) -> Iterator[n.Node]:
    """The nodes of a body, parents first. In a block, which is much the longer, it leaves out the expressions."""
    pending: list[n.Node] = [body]
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, n.Assign | n.VarDecl | n.CallStmt | n.Claim) or node.proof is not None:
            inner = children(node)
            pending += reversed(inner if isinstance(body, n.Expr) else [x for x in inner if not isinstance(x, n.Expr)])


def _in_statements(body: n.Expr | n.Block) -> Iterator[Stated]:
    earlier: dict[n.Node, tuple[n.Expr, ...]] = {}
    for node in statements(body):
        if isinstance(node, n.While | n.For | n.WhileCases):
            invariants = [clause for clause in node.clauses if clause.keyword == "invariant"]
            claims = tuple([clause.expressions[0] for clause in invariants])
            earlier.update({clause: claims[:position] for position, clause in enumerate(invariants)})
        elif isinstance(node, n.Claim):
            yield Stated(node.keyword, node.condition, body)
        elif isinstance(node, n.VarDecl | n.Assign) and node.operator == ":|" and isinstance(body, n.Block):
            yield Stated(":|", node.values[0], body)
        elif isinstance(node, n.Clause) and node.keyword in _CLAIMING:
            yield Stated(node.keyword, node.expressions[0], body, earlier.get(node, ()))
        elif isinstance(node, n.Forall) and any(binder.range for binder in node.binders):
            ranges = tuple([binder.range for binder in node.binders if binder.range])
            earlier.update(dict.fromkeys(node.clauses, ranges))
            # The statement's range is judged as that of a quantifier is.
            start, end = node.binders[0].start, node.binders[-1].end
            quantifier = n.Quantifier(start, end, "forall", node.binders, n.Literal(end, end, "bool", "true"))
            yield Stated("forall", quantifier, body)
