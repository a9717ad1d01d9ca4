"""What a predicate must declare for an expression to be its body: `reads`, `ghost` and `twostate`.

Each answer errs on the side that Dafny accepts. The nodes are resolved parts of the symbol's own text.
"""

from collections.abc import Iterator

from dafny_binding.semantics.names.members import Selector, representation
from dafny_binding.semantics.names.resolution import Resolution, resolution
from dafny_binding.semantics.names.signatures import clauses
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.assignability import may_hold_references
from dafny_binding.semantics.types.model import Type
from dafny_binding.suggestions.expressions import resolved
from dafny_binding.suggestions.spellings import Quotation, transplant
from dafny_binding.suggestions.well_formedness import bindings, obligations
from dafny_binding.syntax import children, walk
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.fragments import one_line
from dafny_binding.syntax.operators import conjuncts

EVERYTHING = "*"

_TWO_STATES = ("old", "fresh", "unchanged")
_GHOSTLY = frozenset({"ghost", "twostate", "least", "greatest"})
_PLAIN_TYPES = frozenset({"bool", "int", "real", "char", "seq", "set", "multiset", "map", "tuple", "object"})


def reads(symbol: Symbol, node: n.Node) -> Iterator[str]:
    """The frames that it reads in the present state."""
    pending = [node]
    while pending:
        inner = pending.pop()
        if not (isinstance(inner, n.Builtin) and inner.name == "old"):
            yield from _read_directly(symbol, inner)
            pending += reversed(children(inner))


def _read_directly(symbol: Symbol, node: n.Node) -> Iterator[str]:
    found = resolution(symbol)
    target = found.target(node)
    if isinstance(node, n.Index | n.Slice) and representation(found.type_of(node.target)).rank:
        yield _frame(symbol, one_line(symbol.text(node.target)))
    elif isinstance(target, Symbol) and target.kind == "var":
        yield _frame(symbol, one_line(symbol.text(node.target))) if isinstance(node, n.Member) else "this"
    elif isinstance(node, n.Builtin) and node.name == "unchanged":
        yield from (_frame(symbol, one_line(symbol.text(operand))) for operand in node.operands)
    elif isinstance(node, n.Call):
        yield from _read_by_call(symbol, node)


def has_two_states(symbol: Symbol, node: n.Node) -> bool:
    targets = [resolution(symbol).target(inner) for inner in walk(node)]
    calls_one = any(isinstance(t, Symbol) and "twostate" in t.declaration.modifiers for t in targets)
    return calls_one or any(isinstance(inner, n.Builtin) and inner.name in _TWO_STATES for inner in walk(node))


def depends_on_allocation(symbol: Symbol, node: n.Node) -> bool:
    """Whether it ranges over all the objects of a type, which Dafny lets no predicate do."""
    found = resolution(symbol)
    unbounded = (variable for inner in walk(node) for variable in _unbounded(found, inner))
    asks = any(isinstance(inner, n.Builtin) and inner.name == "allocated" for inner in walk(node))
    return asks or any(may_hold_references(found.type_of(variable), symbol) for variable in unbounded)


def is_compilable(symbol: Symbol, node: n.Node) -> bool:
    found = resolution(symbol)
    for inner in walk(node):
        target = found.target(inner)
        modifiers = target.declaration.modifiers if isinstance(target, Symbol) else getattr(target, "modifiers", ())
        is_special = isinstance(inner, n.Let | n.Lambda | n.Comprehension | n.MatchExpr | n.DecreasesTo | n.Cast)
        is_selected = isinstance(target, Selector) and target.kind != "builtin"
        if is_special or is_selected or not _GHOSTLY.isdisjoint(modifiers) or any(_unbounded(found, inner)):
            return False
        is_callee = isinstance(target, Symbol) and target.is_function
        if isinstance(inner, n.Expr) and not is_callee and not _has_equality(found.type_of(inner)):
            return False
    return True


def _has_equality(found: Type, depth: int = 4) -> bool:
    found = representation(found)
    if found.rank or (found.symbol and found.symbol.kind in ("class", "trait")):
        return True
    is_plain = found.symbol is None and (found.name in _PLAIN_TYPES or found.width is not None)
    return is_plain and depth > 0 and all(_has_equality(argument, depth - 1) for argument in found.arguments)


def _read_by_call(symbol: Symbol, call: n.Call) -> Iterator[str]:
    function = resolution(symbol).target(call.callee)
    if not isinstance(function, Symbol) or function.kind in ("const", "var"):
        holder = function if isinstance(function, Symbol) else symbol
        if "~>" in holder.piece.words:
            yield EVERYTHING
    elif function.is_function:
        values = {parameter: symbol.text(argument) for parameter, argument in bindings(function, call).items()}
        receiver = symbol.text(call.callee.target) if isinstance(call.callee, n.Member) else "this"
        if function.owner and function.owner.declaration.attribute("autocontracts", "@AutoContracts"):
            yield EVERYTHING
        for holder, clause in clauses(function, "reads"):
            resolution(function).part(clause)
            for frame in clause.expressions:
                whole = (frame.target or frame) if isinstance(frame, n.FieldFrame) else frame
                quotation = Quotation(function, holder, resolution(function), whole)
                text = receiver if isinstance(whole, n.FieldFrame) else transplant(quotation, symbol, values, receiver)
                yield _frame(symbol, text or EVERYTHING)


def _frame(symbol: Symbol, text: str) -> str:
    """The text, or `*` if it cannot be a frame: that can use no bound variable, and must be well-formed by itself."""
    frame = resolved(symbol, text)
    if frame is None:
        return EVERYTHING
    is_path = all(isinstance(node, n.Name | n.Member | n.This) for node in walk(frame.expression))
    return text if is_path and not any(obligations(symbol, frame)) else EVERYTHING


def _unbounded(found: Resolution, node: n.Node) -> Iterator[n.Variable]:
    """The variables of a quantifier that are neither drawn from a collection nor between two bounds."""
    if not isinstance(node, n.Quantifier | n.Comprehension):
        return
    conditions = [binder.range for binder in node.binders if binder.range]
    if isinstance(node, n.Quantifier) and node.kind == "exists":
        conditions.append(node.body)
    elif isinstance(node, n.Quantifier) and isinstance(node.body, n.Binary) and node.body.operator == "==>":
        conditions.append(node.body.left)
    variables = {binder.variable for binder in node.binders}
    bounded: set[object] = {binder.variable for binder in node.binders if binder.source}
    for part in (part for condition in conditions for part in conjuncts(condition)):
        if isinstance(part, n.Comparison):
            first, *middle, last = part.operands
            is_closed = [variables.isdisjoint(map(found.target, walk(end))) for end in (first, last)]
            if part.operators == ("in",) and is_closed[1]:
                bounded.add(found.target(first))
            elif set(part.operators) <= {"<", "<="} and all(is_closed):
                bounded.update(found.target(inner) for inner in middle if found.type_of(inner).name in ("int", "nat"))
    yield from (binder.variable for binder in node.binders if binder.variable not in bounded)
