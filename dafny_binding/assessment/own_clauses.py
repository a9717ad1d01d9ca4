"""Which postconditions of an answer count on surface C: the task's, and those of its own that bind.

An answer could otherwise make a weak spec tight by adding whatever its body does, such as `ensures r == 0`. A claim is
read as leaves that `&&`, `||`, `==>`, `!`, `if` and `match` join. A leaf binds if it is in the spec's terms.
"""

import re
from collections.abc import Iterator

from dafny_binding.assessment.spec_terms import binds, is_about_outputs, is_size, leaves, parts_of
from dafny_binding.assessment.task import TaskEntry
from dafny_binding.semantics.components import component
from dafny_binding.semantics.names.signatures import postconditions
from dafny_binding.semantics.pairing.differences import added_claims
from dafny_binding.semantics.reasoner import Premises
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.edits import Edit
from dafny_binding.syntax.operators import conjuncts


def uncounted(entry: TaskEntry) -> list[n.Expr]:
    """The parts of the entry's postconditions that the answer wrote, and that do not count."""
    if not _is_checked(entry) or (entry.ties and entry.is_stated):
        return []
    return [part for claim in added_claims(entry.symbol) for part in _uncounted(entry, claim)]


def leaves_spec_out(entry: TaskEntry) -> bool:
    """Whether an input and an output might meet the answer's own contract with no word from the spec.

    That is so of `x > 0 ==> Spec(x, r)`, and of `Spec(x, r) || r == 0`, unless other clauses cover the other cases.
    """
    symbol = entry.symbol
    if not _is_checked(entry) or entry.is_stated:
        return False
    claims = [placed.clause.expressions[0] for placed in postconditions(symbol)]
    parts = [part for claim in claims for part in conjuncts(claim) if binds(symbol, part) or is_size(symbol, part)]
    way_out = _all([_way_out(symbol, part) for part in parts])
    if way_out is None:
        return False
    with Premises(symbol) as premises:
        return not premises.holds(_negated(way_out))


def replaced(symbol: Symbol, part: n.Expr, text: str) -> Edit:
    """The edit of the root file that puts a text in the place of an expression. It moves no line."""
    rest = re.sub(r"[^\r\n]", " ", symbol.text(part))
    return Edit(symbol.offset + part.start, symbol.offset + part.end, text + rest.removeprefix(" " * len(text)))


def _is_checked(entry: TaskEntry) -> bool:
    """Without a spec every function is the answer's. A contract that is not bound has failed B, and runs as it is."""
    return entry.symbol.world.spec is not None and (entry.is_stated or component(entry.symbol).binding == "bound")


def _uncounted(entry: TaskEntry, claim: n.Expr) -> Iterator[n.Expr]:
    symbol = entry.symbol
    for part in conjuncts(claim):
        if not binds(symbol, part):
            if not is_size(symbol, part):
                yield part
        elif isinstance(part, n.Quantifier) and part.kind == "forall" and binds(symbol, part.body):
            yield from _uncounted(entry, part.body)
        elif _narrows_outputs(entry, part):
            yield part
        elif isinstance(part, n.Binary) and part.operator == "==>" and binds(symbol, part.right):
            yield from _uncounted(entry, part.right)


def _narrows_outputs(entry: TaskEntry, claim: n.Expr) -> bool:
    """Whether it says something of its own about the outputs, and names the spec for show: `Spec(r) ==> r == 0`.

    In a contract of the answer's own, an output may pick the case that the spec then decides: `r >= 0 ==> Spec(r)`.
    """
    symbol = entry.symbol
    found = [(leaf, holds) for leaf, holds in leaves(claim) if is_about_outputs(symbol, leaf)]
    if all(binds(symbol, leaf) or is_size(symbol, leaf) for leaf, _ in found):
        return False
    return entry.is_stated or any(binds(symbol, leaf) and not holds for leaf, holds in found)


def _way_out(symbol: Symbol, claim: n.Expr, *, holds: bool = True) -> n.Expr | None:
    """The condition under which the claim `holds`, or fails, whatever the spec says. None stands for false."""
    if not binds(symbol, claim):
        return claim if holds else _negated(claim)
    match claim:
        case n.Unary(operator="!"):
            return _way_out(symbol, claim.operand, holds=not holds)
        case n.Logical():
            ways = [_way_out(symbol, operand, holds=holds) for operand in claim.operands]
            return _all(ways) if (claim.operator == "&&") == holds else _any(ways)
        case n.Binary(operator="==>" | "<=="):
            (condition, _), (result, _) = parts_of(claim)
            if not binds(symbol, result):
                return None
            ways = [_way_out(symbol, condition, holds=not holds), _way_out(symbol, result, holds=holds)]
            return _any(ways) if holds else _all(ways)
        case n.IfExpr() if not all(binds(symbol, branch.guard) for branch in claim.branches):
            way = _way_out(symbol, claim.otherwise, holds=holds)
            for branch in reversed(claim.branches):
                assert isinstance(branch.body, n.Expr)
                inner = _way_out(symbol, branch.body, holds=holds)
                way = _any([_all([branch.guard, inner]), _all([_negated(branch.guard), way])])
            return way
        case n.MatchExpr() if not binds(symbol, claim.subject):
            ways = [_way_out(symbol, case.body, holds=holds) for case in claim.cases if isinstance(case.body, n.Expr)]
            return claim if any(ways) else None
    return None


def _negated(claim: n.Expr) -> n.Expr:
    """The reasoner would ask for the type of a `!`, and a node that is made here has none."""
    return n.Binary(claim.start, claim.end, "==>", claim, n.Literal(0, 0, "bool", "false"))


def _all(claims: list[n.Expr | None]) -> n.Expr | None:
    present = [claim for claim in claims if claim is not None]
    if len(present) < len(claims):
        return None
    return _joined("&&", present) if present else n.Literal(0, 0, "bool", "true")


def _any(claims: list[n.Expr | None]) -> n.Expr | None:
    present = [claim for claim in claims if claim is not None]
    return _joined("||", present) if present else None


def _joined(operator: str, claims: list[n.Expr]) -> n.Expr:
    return claims[0] if len(claims) == 1 else n.Logical(0, 0, operator, tuple(claims))
