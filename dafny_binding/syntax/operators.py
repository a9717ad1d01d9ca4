"""Facts about operators that several parts of the product share."""

from dafny_binding.syntax import nodes as n

MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
"""The operator that says the same with its operands exchanged."""


def conjuncts(claim: n.Expr) -> list[n.Expr]:
    """The operands of `&&`, however they are grouped, or else the claim itself."""
    found, pending = [], [claim]
    while pending:
        claim = pending.pop()
        if isinstance(claim, n.Logical) and claim.operator == "&&":
            pending += reversed(claim.operands)
        else:
            found.append(claim)
    return found


def sides(claim: n.Expr) -> tuple[n.Expr, ...]:
    """The two sides of an equation or an equivalence, or else the claim itself."""
    if isinstance(claim, n.Comparison) and claim.operators == ("==",):
        return claim.operands
    if isinstance(claim, n.Binary) and claim.operator == "<==>":
        return claim.left, claim.right
    return (claim,)
