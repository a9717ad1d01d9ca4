"""Whether a claim that an answer wrote is in the spec's terms.

It is if it uses the spec's functions, and brings no cases, no numbers and no functions of its own, any of which could
make it say one thing on the tests and another elsewhere.
"""

from collections.abc import Iterator

from dafny_binding.semantics.names.resolution import resolved
from dafny_binding.semantics.names.signatures import clauses, postconditions, signature
from dafny_binding.semantics.pairing.spec import counterpart, is_spec_function
from dafny_binding.semantics.symbols import Symbol, per_symbol
from dafny_binding.semantics.world import World
from dafny_binding.syntax import children, walk
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.operators import conjuncts

# They count off, and halve or double.
_PLAIN_NUMBERS = frozenset({"0", "1", "2", "0.0", "1.0", "2.0"})


def binds(symbol: Symbol, claim: n.Expr) -> bool:
    """Whether some leaf of a claim in the declaration is in the spec's terms."""
    return any(_is_in_terms(symbol, leaf) for leaf, _ in leaves(claim))


def leaves(claim: n.Expr) -> Iterator[tuple[n.Expr, bool]]:
    """What the connectives join, each with False if it stands under a negation or as a condition."""
    pending = [(claim, True)]
    for part, holds in pending:
        if inner := parts_of(part):
            pending += [(operand, holds == keeps) for operand, keeps in inner]
        else:
            yield part, holds


def parts_of(claim: n.Expr) -> list[tuple[n.Expr, bool]]:
    """The operands of a connective, as `leaves` gives them. A condition comes first."""
    match claim:
        case n.Unary(operator="!"):
            return [(claim.operand, False)]
        case n.Logical():
            return [(operand, True) for operand in claim.operands]
        case n.Binary(operator="==>"):
            return [(claim.left, False), (claim.right, True)]
        case n.Binary(operator="<=="):
            return [(claim.right, False), (claim.left, True)]
        case n.IfExpr() | n.MatchExpr():
            cases = claim.branches if isinstance(claim, n.IfExpr) else claim.cases
            results = [*[case.body for case in cases], getattr(claim, "otherwise", None)]
            return [(g, False) for g in _guards(claim)] + [(r, True) for r in results if isinstance(r, n.Expr)]
    return []


def is_about_outputs(symbol: Symbol, claim: n.Node) -> bool:
    """In a function of the answer's that has no contract, any parameter may stand for an output."""
    declared, target = signature(symbol), resolved(symbol).target
    outputs = (symbol, *declared.results) if postconditions(symbol) else declared.parameters
    reads_heap = bool(clauses(symbol, "modifies")) or symbol.kind == "constructor"
    for node in walk(claim):
        used = target(node)
        is_cell = isinstance(node, n.Index | n.Slice) or (isinstance(used, Symbol) and used.kind == "var")
        if used in outputs or (reads_heap and is_cell):
            return True
    return False


def is_size(symbol: Symbol, claim: n.Expr) -> bool:
    """Whether it gives an output the size of an input, bounds an index by a size, or says that an output is new.

    A claim that binds often makes no sense without these: `|r| == |s|`, `0 <= i < |s|`, `fresh(r)`, `r != null`.
    """
    if isinstance(claim, n.Builtin):
        return claim.name == "fresh"
    if not isinstance(claim, n.Comparison):
        return False
    if claim.operators == ("!=",):
        return any(isinstance(operand, n.Literal) and operand.kind == "null" for operand in claim.operands)
    if claim.operators == ("==",):
        target, inputs = resolved(symbol).target, signature(symbol).parameters
        has_input = any(target(node) in inputs for node in walk(claim))
        return has_input and any(_is_length(side) and is_about_outputs(symbol, side) for side in claim.operands)
    is_rising = set(claim.operators) <= {"<", "<="}
    if not is_rising and not set(claim.operators) <= {">", ">="}:
        return False
    operands = claim.operands if is_rising else claim.operands[::-1]
    has_floor = symbol.text(operands[0]) in ("0", "-1")
    if has_floor and len(operands) == 2:
        return symbol.text(operands[1]) in _indices(symbol)
    between = operands[1:-1] if has_floor else operands[:-1]
    return _is_length(operands[-1]) and all(isinstance(part, n.Name) or _is_length(part) for part in between)


def _is_in_terms(symbol: Symbol, leaf: n.Expr) -> bool:
    used = _functions(symbol, leaf)
    if not used or not all(is_spec_function(function) or _only_names_spec(function) for function in used):
        return False
    return not any(_is_own_matter(symbol, leaf, node) for node in walk(leaf))


def _is_own_matter(symbol: Symbol, leaf: n.Expr, node: n.Node) -> bool:
    """Whether a node within a leaf brings something that is not the spec's."""
    match node:
        case n.Literal(kind="int" | "real"):
            return node.text not in _PLAIN_NUMBERS and node.text not in _spec_words(symbol.world)
        case n.IfExpr() | n.MatchExpr():
            return not all(_functions(symbol, guard) for guard in _guards(node))
        case n.Let():
            # A variable that the rest does not use would lend it the spec's name.
            declared = {v.name for step in node.steps for v in walk(step) if isinstance(v, n.Variable)}
            names = {inner.name for inner in walk(node.body) if isinstance(inner, n.Name)}
            return not declared <= names
        case n.Logical(operator="||") | n.Binary(operator="==>" | "<=="):
            # Round a verdict of the spec on an output, any other way to be true is a way round the spec.
            operands = [operand for operand, _ in parts_of(node)]
            if isinstance(node, n.Binary) and _is_range(leaf, node, operands[0]):
                operands = operands[1:]
            own = [operand for operand in operands if not _functions(symbol, operand)]
            return bool(own) and any(_functions(symbol, part) and is_about_outputs(symbol, part) for part in operands)
    return False


def _is_range(leaf: n.Expr, implication: n.Binary, condition: n.Expr) -> bool:
    """Whether it is the condition of a `forall`, and each part of it is about a bound variable."""
    quantifiers = [node for node in walk(leaf) if isinstance(node, n.Quantifier)]
    bound = {binder.variable.name for quantifier in quantifiers for binder in quantifier.binders}
    names = [{node.name for node in walk(part) if isinstance(node, n.Name)} for part, _ in leaves(condition)]
    return any(q.body is implication for q in quantifiers) and not any(map(bound.isdisjoint, names))


def _functions(symbol: Symbol, claim: n.Node) -> list[Symbol]:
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
    """Whether a function of the answer's is no more than a name for claims that are in the spec's terms."""
    body = function.routine.body
    if not isinstance(body, n.Expr) or _is_recursive(function):
        return False
    parts = conjuncts(body)
    plain = [part for part in parts if all(_is_in_terms(function, leaf) for leaf, _ in leaves(part))]
    return bool(plain) and all(part in plain or is_size(function, part) for part in parts)


def _is_recursive(function: Symbol) -> bool:
    pending = [function]
    for user in pending:
        body = user.routine.body
        for used in map(resolved(user).target, walk(body) if body else ()):
            if used is function:
                return True
            if isinstance(used, Symbol) and used.is_function and not counterpart(used) and used not in pending:
                pending.append(used)
    return False


def _guards(cases: n.IfExpr | n.MatchExpr) -> list[n.Expr]:
    return [cases.subject] if isinstance(cases, n.MatchExpr) else [branch.guard for branch in cases.branches]


def _is_length(operand: n.Expr) -> bool:
    return isinstance(operand, n.Cardinality) or (isinstance(operand, n.Member) and operand.name.startswith("Length"))


def _indices(symbol: Symbol) -> set[str]:
    """The names that a size bounds in the declaration's clauses."""
    bounds = [node for clause in symbol.routine.clauses for node in walk(clause) if isinstance(node, n.Comparison)]
    below = [b.operands[-2] for b in bounds if b.operators[-1] in ("<", "<=") and _is_length(b.operands[-1])]
    return {operand.name for operand in below if isinstance(operand, n.Name)}


def _spec_words(world: World) -> set[str]:
    if _spec_words not in world.memo:
        pieces = world.spec.root.source.pieces if world.spec else ()
        world.memo[_spec_words] = {word for piece in pieces for word in piece.words}
    words: set[str] = world.memo[_spec_words]
    return words
