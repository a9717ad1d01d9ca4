"""Fingerprints of trees, which are equal where the trees plainly say the same.

They ignore layout, comments, parentheses, proof annotations, the names of bound variables, the direction of a
comparison, the order of `&&` and `||`, and whether a range stands before `::` or after it.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from hashlib import sha256
from itertools import pairwise
from typing import TypeAlias

from attrs import fields

from dafny_binding.host import recursive
from dafny_binding.semantics.names.resolution import resolved
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import token_texts, walk
from dafny_binding.syntax.operators import MIRRORED, conjuncts

__all__ = ["Shape", "claim_shapes", "shape", "shape_in", "signature_shape", "type_parameter_tokens"]

Shape: TypeAlias = tuple[Hashable, ...]

_Names: TypeAlias = Mapping[str, int]
"""The variables in scope, each by the order in which it was bound."""

MEANINGFUL_MODIFIERS = frozenset({"static", "twostate", "least", "greatest"})
_IGNORED_FIELDS = frozenset({"start", "end", "name_start", "name_end", "attributes", "proof"})
_FIELDS: dict[type, tuple[str, ...]] = {}
_OPPOSITE = {"==": "!=", "!=": "==", "in": "!in", "!in": "in"}
_TRUE = n.Literal(0, 0, "bool", "true")


def shape(*nodes: n.Node | None) -> Shape:
    """Of nodes apart from any declaration. A name in a `case` might be a constructor, and so stays as it is."""
    return tuple([_Digester(lambda _: False).of(node, {}) for node in nodes])


def shape_in(symbol: Symbol, *nodes: n.Node | None) -> Shape:
    """Of nodes of a declaration, whose parameters and `case` variables are then known by their positions."""
    digester, names = _digester_for(symbol)
    return tuple([digester.of(node, names) for node in nodes])


def claim_shapes(symbol: Symbol, claim: n.Expr, *, with_results: bool = False) -> set[Hashable]:
    """One for each thing that a clause's expression claims: `0 <= i < n && P(i)` has three, and `true` none.

    With `with_results`, results are known by their positions too, and a function's call of itself is its result.
    """
    digester, names = _digester_for(symbol)
    routine = symbol.routine
    if with_results and routine.is_function and "twostate" not in routine.modifiers:
        digester.own_call = routine.name, list(names.values())
        names = {**names, routine.results[0].name if routine.results else "": len(names) + 1}
    elif with_results:
        names = _with(names, routine.results)
    return set(digester.claims(claim, names))


def signature_shape(symbol: Symbol, *, by_position: bool = False) -> Shape:
    """A routine's signature. Naming a function's result, or spelling it as a `predicate`, changes nothing."""
    routine = symbol.routine
    modifiers = MEANINGFUL_MODIFIERS.intersection(routine.modifiers)
    parameters = tuple([(p.modifiers, shape_in(symbol, p.type, p.default)) for p in routine.parameters])
    names = () if by_position else tuple([parameter.name for parameter in routine.parameters])
    inputs = (modifiers, type_parameter_tokens(symbol), parameters, names)
    if not routine.is_function:
        return (routine.kind, "ghost" in routine.modifiers, *inputs, shape(*routine.results))
    return ("function", *inputs, shape(routine.result_type or n.TypeName(0, 0, "bool")))


def type_parameter_tokens(symbol: Symbol) -> Shape:
    return tuple([tuple(token_texts(symbol.text(parameter))) for parameter in symbol.declaration.type_parameters])


def _digester_for(symbol: Symbol) -> tuple["_Digester", _Names]:
    digester = _Digester(lambda variable: resolved(symbol).target(variable) is None)
    own = symbol.routine.parameters if symbol.is_routine else (getattr(symbol.declaration, "variable", None),)
    return digester, _with({}, filter(None, own))


def _with(names: _Names, variables: Iterable[n.Variable]) -> _Names:
    wider = dict(names)
    for variable in variables:
        wider[variable.name] = max(wider.values(), default=0) + 1
    return wider


def _digest(*parts: object) -> bytes:
    return sha256(repr(parts).encode()).digest()


class _Digester:
    """Digests, unlike nested values, can be sorted, and are compared without recursion."""

    def __init__(self, is_variable: Callable[[n.Variable], bool]) -> None:
        self._is_variable = is_variable
        self.own_call: tuple[str, list[int]] | None = None
        """A function's name and the ranks of its parameters. Its result has the rank after those."""

    @recursive
    def of(self, node: object, names: _Names) -> bytes:
        match node:
            case n.Name() if node.name in names:
                return _digest("variable", names[node.name])
            case n.Call() if self._is_own_call(node, names):
                return _digest("variable", len(node.arguments) + 1)
            case n.Logical(operator="||"):
                return _digest("||", sorted([self.of(operand, names) for operand in node.operands]))
            case n.Logical() | n.Comparison():
                return self._all(self.claims(node, names))
            case n.Unary(operator="!", operand=n.Comparison(operators=(operator,)) as inner) if operator in _OPPOSITE:
                return self.of(n.Comparison(0, 0, inner.operands, (_OPPOSITE[operator],)), names)
            case n.Binary(operator="<=="):
                return self.of(n.Binary(0, 0, "==>", node.right, node.left), names)
            case n.Binary(operator="<==>"):
                return _digest("<==>", sorted([self.of(node.left, names), self.of(node.right, names)]))
            case n.Quantifier():
                return self._quantifier(node, names)
            case n.Comprehension() | n.Forall():
                binders, inner_names = self._binders(node.binders, names, with_ranges=True)
                return _digest(binders, self._fields(node, inner_names, but="binders"))
            case n.Lambda():
                types = [self.of(parameter.type, names) for parameter in node.parameters]
                return _digest(types, self._fields(node, _with(names, node.parameters), but="parameters"))
            case n.For():
                bounds = [self.of(part, names) for part in (node.variable.type, node.first, node.upward, node.last)]
                return _digest("for", bounds, self.of((node.clauses, node.body), _with(names, [node.variable])))
            case n.Case():
                pattern, inner_names = self._pattern(node.pattern, names, self._is_variable)
                return _digest("case", pattern, self.of(node.body, inner_names))
            case n.Branch(guard=n.BindingGuard() as guard):
                kept = {variable.name for variable in guard.variables}
                return self._fields(node, {name: rank for name, rank in names.items() if name not in kept})
            case n.Let():
                return self._sequence([*filter(_gives_values, node.steps), node.body], names)
            case n.Block():
                return _digest("block", self._sequence(node.statements, names))
            case n.Node():
                return self._fields(node, names)
            case tuple():
                return _digest([self.of(item, names) for item in node])
        return _digest(node)

    def claims(self, claim: n.Expr, names: _Names) -> list[bytes]:
        found = []
        for part in conjuncts(claim):
            if isinstance(part, n.Comparison):
                found += self._links(part, names)
            elif not (isinstance(part, n.Literal) and part.text == "true"):
                found.append(self.of(part, names))
        return found

    def _is_own_call(self, call: n.Call, names: _Names) -> bool:
        if not isinstance(call.callee, n.Name) or call.callee.name in names or call.names or call.depth:
            return False
        ranks = [names.get(argument.name) if isinstance(argument, n.Name) else None for argument in call.arguments]
        return (call.callee.name, ranks) == self.own_call

    def _all(self, claims: list[bytes]) -> bytes:
        distinct = sorted(set(claims)) or [self.of(_TRUE, {})]
        return distinct[0] if len(distinct) == 1 else _digest("&&", distinct)

    def _links(self, chain: n.Comparison, names: _Names) -> list[bytes]:
        """A chain of `!!` relates every pair, and not only neighbours."""
        if chain.depths or (len(chain.operators) > 1 and "!!" in chain.operators):
            return [self._fields(chain, names)]
        found = []
        operands = [self.of(operand, names) for operand in chain.operands]
        for (left, right), operator in zip(pairwise(operands), chain.operators, strict=True):
            readings = [(operator, left, right)]
            if operator in MIRRORED:
                readings.append((MIRRORED[operator], right, left))
            found.append(_digest(*min(readings)))
        return found

    def _quantifier(self, node: n.Quantifier, names: _Names) -> bytes:
        binders, names = self._binders(node.binders, names, with_ranges=False)
        conditions, body = [binder.range for binder in node.binders if binder.range], node.body
        if node.kind == "exists":
            conditions, body = [*conditions, body], _TRUE
        while isinstance(body, n.Binary) and body.operator == "==>":
            conditions, body = [*conditions, body.left], body.right
        condition = self._all([claim for part in conditions for claim in self.claims(part, names)])
        return _digest(node.kind, binders, condition, self.of(body, names))

    def _binders(self, binders: Sequence[n.Binder], names: _Names, *, with_ranges: bool) -> tuple[bytes, _Names]:
        found = []
        for binder in binders:
            found.append(self.of((binder.variable.type, binder.source), names))
            if binder.range and not with_ranges and self._names_later_variable(binder, binders):
                found.append(self.of(binder.range, _with(names, [binder.variable])))
            names = _with(names, [binder.variable])
            if with_ranges:
                found.append(self.of(binder.range, names))
        return _digest(found), names

    def _names_later_variable(self, binder: n.Binder, binders: Sequence[n.Binder]) -> bool:
        """Such a name means something outside the quantifier, so the range cannot be moved."""
        later = {other.variable.name for other in binders if other.start > binder.start}
        used = walk(binder.range) if binder.range and later else ()
        return any(isinstance(node, n.Name) and node.name in later for node in used)

    def _sequence(self, steps: Sequence[n.Node], names: _Names) -> bytes:
        found = []
        for step in steps:
            if not isinstance(step, n.VarDecl):
                found.append(self.of(step, names))
                continue
            before, patterns = names, []
            for pattern in step.patterns:
                written, names = self._pattern(pattern, names, lambda _: True)
                patterns.append(written)
            found.append(_digest(patterns, self._fields(step, names if step.operator == ":|" else before, "patterns")))
        return found[0] if len(found) == 1 else _digest(found)

    @recursive
    def _pattern(
        self, pattern: n.Pattern, names: _Names, is_variable: Callable[[n.Variable], bool]
    ) -> tuple[bytes, _Names]:
        if isinstance(pattern, n.Variable):
            if is_variable(pattern):
                return _digest(pattern.modifiers, self.of(pattern.type, names)), _with(names, [pattern])
            return self._fields(pattern, {}), {name: rank for name, rank in names.items() if name != pattern.name}
        if not isinstance(pattern, n.ConstructorPattern):
            return self._fields(pattern, {}), names
        found = []
        for argument in pattern.arguments:
            written, names = self._pattern(argument, names, is_variable)
            found.append(written)
        return _digest(pattern.name, found), names

    def _fields(self, node: n.Node, names: _Names, but: str = "") -> bytes:
        kind = node.__class__
        if kind not in _FIELDS:
            _FIELDS[kind] = tuple([field.name for field in fields(kind) if field.name not in _IGNORED_FIELDS])
        values = [getattr(node, name) for name in _FIELDS[kind] if name != but]
        return _digest(kind.__name__, [self.of(v, names) if isinstance(v, n.Node | tuple) else v for v in values])


def _gives_values(step: n.Stmt) -> bool:
    """The others are assertions, `calc`, `reveal` and lemma calls, and assumptions, which `skipped-proof` reports."""
    return isinstance(step, n.VarDecl | n.Assign)
