"""Which postconditions of an answer count on surface C: the task's, and those of its own that bind.

An answer could otherwise make a weak spec tight by adding whatever its body does, such as `ensures r == 0`.
"""

import re
from collections.abc import Iterator

from dafny_binding.assessment.task import Entry
from dafny_binding.semantics.components import component
from dafny_binding.semantics.names.resolution import resolved
from dafny_binding.semantics.names.signatures import postconditions, signature
from dafny_binding.semantics.pairing.differences import added_claims
from dafny_binding.semantics.pairing.spec import counterpart, is_spec_function
from dafny_binding.semantics.reasoner import Premises
from dafny_binding.semantics.symbols import Symbol, per_symbol
from dafny_binding.syntax import children, walk
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.edits import Edit
from dafny_binding.syntax.operators import conjuncts


def uncounted(entry: Entry) -> list[n.Expr]:
    """The parts of the entry's postconditions that the answer wrote, and that do not bind."""
    symbol = entry.symbol
    if symbol.world.spec is None or (entry.ties and entry.is_stated) or not _is_bound_or_stated(entry):
        return []
    return [part for claim in added_claims(symbol) for part in _uncounted(symbol, claim)]


def leaves_spec_out(entry: Entry) -> bool:
    """Whether an input and an output might meet the answer's own contract with no word from the spec.

    That is so of `x > 0 ==> Spec(x, r)`, and of `Spec(x, r) || r == 0`, unless other clauses cover the other cases.
    """
    symbol = entry.symbol
    if symbol.world.spec is None or entry.is_stated or not _is_bound_or_stated(entry):
        return False
    claims = [placed.clause.expressions[0] for placed in postconditions(symbol)]
    parts = [part for claim in claims for part in conjuncts(claim) if _binds(symbol, part) or _is_size(symbol, part)]
    way_out = _all([_way_out(symbol, part) for part in parts])
    if way_out is None:
        return False
    with Premises(symbol) as premises:
        return not premises.holds(_negated(way_out))


def replaced(symbol: Symbol, part: n.Expr, text: str) -> Edit:
    """The edit of the root file that puts a text in the place of an expression. It moves no line."""
    rest = re.sub(r"[^\r\n]", " ", symbol.text(part))
    return Edit(symbol.offset + part.start, symbol.offset + part.end, text + rest.removeprefix(" " * len(text)))


def _is_bound_or_stated(entry: Entry) -> bool:
    """Any other has failed B, and its contract is run as it is written."""
    return entry.is_stated or component(entry.symbol).binding == "bound"


def _uncounted(symbol: Symbol, claim: n.Expr) -> Iterator[n.Expr]:
    for part in conjuncts(claim):
        if isinstance(part, n.Quantifier) and part.kind == "forall" and _names_spec(symbol, part.body):
            yield from _uncounted(symbol, part.body)
        elif isinstance(part, n.Binary) and part.operator == "==>" and _binds(symbol, part.right):
            yield from _uncounted(symbol, part.right)
        elif not _binds(symbol, part) and not _is_size(symbol, part):
            yield part


def _binds(symbol: Symbol, claim: n.Expr) -> bool:
    """Whether it uses the spec, and computes no value by cases of the answer's own."""
    if isinstance(claim, n.Logical):
        return any(_binds(symbol, operand) for operand in claim.operands)
    if isinstance(claim, n.Binary) and claim.operator in ("==>", "<=="):
        return _binds(symbol, claim.left) or _binds(symbol, claim.right)
    if isinstance(claim, n.IfExpr | n.MatchExpr):
        return any(_binds(symbol, part) for part in (*_guards(claim), *_bodies(claim)))
    if isinstance(claim, n.Quantifier):
        return any(_binds(symbol, part) for part in (claim.body, *[b.range for b in claim.binders if b.range]))
    for node in walk(claim):
        if isinstance(node, n.IfExpr | n.MatchExpr) and not all(_names_spec(symbol, g) for g in _guards(node)):
            return False
    return _names_spec(symbol, claim) and all(is_spec_function(f) or _only_names_spec(f) for f in _used(symbol, claim))


def _names_spec(symbol: Symbol, claim: n.Expr) -> bool:
    return any(is_spec_function(function) or _only_names_spec(function) for function in _used(symbol, claim))


def _used(symbol: Symbol, claim: n.Node) -> list[Symbol]:
    """The functions that give the claim its value, apart from the routine itself."""
    target, found, pending = resolved(symbol).target, [], [claim]
    for node in pending:
        if isinstance(used := target(node), Symbol) and used.is_function and used is not symbol:
            found.append(used)
        if not isinstance(node, n.Stmt | n.Attribute) or isinstance(node, n.VarDecl):
            pending += children(node)
    return found


@per_symbol
def _only_names_spec(function: Symbol) -> bool:
    """Whether a function of the answer's is no more than a name for something that would count in its place."""
    body = function.routine.body
    if not isinstance(body, n.Expr) or function.name in _words_of_own_callees(function):
        return False
    return _binds(function, body) and not any(_uncounted(function, body)) and _way_out(function, body) is None


def _words_of_own_callees(function: Symbol) -> set[str]:
    """The names of the answer's functions that a function reaches, itself included if it is recursive."""
    names: set[str] = set()
    pending = [function]
    for user in pending:
        calls = [node for node in walk(user.routine.body) if isinstance(node, n.Expr)] if user.routine.body else []
        for used in map(resolved(user).target, calls):
            if isinstance(used, Symbol) and used.is_function and not counterpart(used) and used.name not in names:
                names.add(used.name)
                pending.append(used)
    return names


def _is_size(symbol: Symbol, claim: n.Expr) -> bool:
    """Whether it gives an output the size of an input, bounds an index by a size, or says that an output is new.

    A clause that binds often makes no sense without these: `|r| == |s|`, `0 <= i < |s|`, `fresh(r)`, `r != null`.
    """
    if isinstance(claim, n.Builtin):
        return claim.name == "fresh"
    if not isinstance(claim, n.Comparison):
        return False
    if claim.operators == ("!=",):
        return any(isinstance(operand, n.Literal) and operand.kind == "null" for operand in claim.operands)
    if set(claim.operators) <= {"<", "<="} or set(claim.operators) <= {">", ">="}:
        least, *between, most = claim.operands if claim.operators[0][0] == "<" else reversed(claim.operands)
        is_index = all(isinstance(operand, n.Name) for operand in between)
        if is_index and _is_length(most) and (not between or symbol.text(least) in ("0", "-1")):
            return bool(between) or isinstance(least, n.Name) or _is_length(least)
        return not between and symbol.text(least) in ("0", "-1") and _is_index(symbol, most)
    target, inputs = resolved(symbol).target, signature(symbol).parameters
    has_input = any(target(node) in inputs for node in walk(claim) if isinstance(node, n.Name))
    sized = [operand for operand in claim.operands if _is_length(operand) and _has_output(symbol, operand)]
    return claim.operators == ("==",) and has_input and bool(sized)


def _has_output(symbol: Symbol, operand: n.Expr) -> bool:
    """In a function of the answer's, any parameter may stand for an output."""
    declared = signature(symbol)
    outputs = (symbol, *declared.results) if postconditions(symbol) else declared.parameters
    return any(resolved(symbol).target(node) in outputs for node in walk(operand))


def _is_length(operand: n.Expr) -> bool:
    return isinstance(operand, n.Cardinality) or (isinstance(operand, n.Member) and operand.name.startswith("Length"))


def _is_index(symbol: Symbol, operand: n.Expr) -> bool:
    """Whether a name is bounded by a size somewhere in the declaration."""
    bounds = [node for node in walk(symbol.declaration) if isinstance(node, n.Comparison)]
    below = [b.operands[-2] for b in bounds if b.operators[-1] in ("<", "<=") and _is_length(b.operands[-1])]
    return isinstance(operand, n.Name) and operand.name in map(symbol.text, below)


def _way_out(symbol: Symbol, claim: n.Expr, *, holds: bool = True) -> n.Expr | None:
    """The condition under which the claim `holds`, or fails, whatever the spec says. None stands for false."""
    if not _binds(symbol, claim):
        return claim if holds else _negated(claim)
    if isinstance(claim, n.Unary) and claim.operator == "!":
        return _way_out(symbol, claim.operand, holds=not holds)
    if isinstance(claim, n.Logical):
        ways = [_way_out(symbol, operand, holds=holds) for operand in claim.operands]
        return _all(ways) if (claim.operator == "&&") == holds else _any(ways)
    if isinstance(claim, n.Binary) and claim.operator in ("==>", "<=="):
        condition, result = (claim.left, claim.right) if claim.operator == "==>" else (claim.right, claim.left)
        if _binds(symbol, condition) and not _binds(symbol, result):
            return None
        ways = [_way_out(symbol, condition, holds=not holds), _way_out(symbol, result, holds=holds)]
        return _any(ways) if holds else _all(ways)
    if isinstance(claim, n.IfExpr) and not all(_binds(symbol, guard) for guard in _guards(claim)):
        way = _way_out(symbol, claim.otherwise, holds=holds)
        for guard, body in reversed(list(zip(_guards(claim), _bodies(claim), strict=False))):
            way = _any([_all([guard, _way_out(symbol, body, holds=holds)]), _all([_negated(guard), way])])
        return way
    if isinstance(claim, n.MatchExpr) and not _binds(symbol, claim.subject):
        return claim if any(_way_out(symbol, body, holds=holds) for body in _bodies(claim)) else None
    return None


def _guards(cases: n.IfExpr | n.MatchExpr) -> list[n.Expr]:
    return [cases.subject] if isinstance(cases, n.MatchExpr) else [branch.guard for branch in cases.branches]


def _bodies(cases: n.IfExpr | n.MatchExpr) -> list[n.Expr]:
    if isinstance(cases, n.MatchExpr):
        bodies = [case.body for case in cases.cases]
    else:
        bodies = [*[branch.body for branch in cases.branches], cases.otherwise]
    return [body for body in bodies if isinstance(body, n.Expr)]


def _negated(claim: n.Expr) -> n.Expr:
    return n.Unary(claim.start, claim.end, "!", claim)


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
