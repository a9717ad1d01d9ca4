"""Whether the types of a clause or a body fit together, so that its code meets only the values that it was made for.

Inference never reports a mismatch, so its results are compared here. This is no substitute for Dafny's checks: what
cannot be shown to fit, such as a name that was not resolved, counts as ill-typed, and no finding rests on the answer.
"""

from collections.abc import Iterable, Sequence

from dafny_binding.execute.compiler.context import Context
from dafny_binding.execute.compiler.members import tag_of
from dafny_binding.execute.runtime.sorts import INTEGRAL, NUMERIC, Sort, sort_of
from dafny_binding.semantics.names.members import Selector, definition
from dafny_binding.semantics.names.resolution import field_type
from dafny_binding.semantics.names.signatures import signature
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.model import BOOL, UNKNOWN, Type
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.traversal import children

_COLLECTIONS = ("seq", "set", "multiset", "map")
_REFERENCES = ("array", "object")


def is_well_typed(context: Context, part: n.Node) -> bool:
    if isinstance(part, n.Expr) and not _agree(context.sort(part), sort_of(context.machine, _expected(context, part))):
        return False
    check, pending = _Check(context), [part]
    while pending:
        node = pending.pop()
        if not check.fits(node):
            return False
        pending += [child for child in children(node) if not _is_never_run(child)]
    return True


def _expected(context: Context, part: n.Expr) -> Type:
    symbol = context.symbol
    declaration, declared = symbol.declaration, signature(symbol)
    if isinstance(declaration, d.Field):
        return field_type(symbol)
    if isinstance(declaration, d.TypeDeclaration):
        return BOOL if part is declaration.constraint else definition(symbol) or UNKNOWN
    defaults = zip(declared.parameters, declared.parameter_types, strict=True)
    return next((written for parameter, written in defaults if parameter.default is part), declared.result)


def _is_never_run(node: n.Node) -> bool:
    if isinstance(node, n.Clause):
        return node.keyword != "requires"
    if isinstance(node, n.Simple):
        return node.keyword != "return"
    return isinstance(node, n.Attribute | n.TypeExpr | n.Calc)


def _agree(one: Sort, other: Sort) -> bool:
    """Whether their values are held alike. An unknown sort is that of `null`, or of the elements of `[]`."""
    pending, seen = [(one, other)], set()
    while pending:
        one, other = pair = pending.pop()
        if one is other or pair in seen or "unknown" in (one.kind, other.kind):
            continue
        seen.add(pair)
        if "object" in (one.kind, other.kind):
            is_related = one.ancestors <= other.ancestors or other.ancestors <= one.ancestors
            is_plain_object = any(sort.kind == "object" and not sort.shape.symbol for sort in pair)
            if not (is_related and one.kind == other.kind) and not (is_plain_object and (one.rank or other.rank)):
                return False
        elif (one.kind, one.rank, len(one.items)) != (other.kind, other.rank, len(other.items)) or (
            one.kind == "datatype" and one.shape.symbol is not other.shape.symbol
        ):
            return False
        pending += zip(one.items, other.items, strict=False)
    return True


class _Check:
    """The rule of each kind of node, about its own type and those of its children."""

    def __init__(self, context: Context) -> None:
        self.context, self.sort, self.target = context, context.sort, context.resolution.target

    def fits(self, node: n.Node) -> bool:
        if isinstance(node, n.Expr):
            return self._has_type(node) and self._operator_fits(node) and self._expression_fits(node)
        match node:
            case n.Clause(keyword="requires" | "ensures"):
                return self._are(node.expressions, "bool")
            case n.Clause(keyword="modifies"):
                return self._are_frames(node.expressions)
            case n.Branch(guard=guard) | n.While(guard=guard) | n.Claim(condition=guard):
                return self._are([guard], "bool")
            case n.Binder(variable=variable, source=source):
                return self._are([node.range], "bool") and (source is None or self._is_in(variable, source))
            case n.For():
                return self._are([node.variable, node.first, node.last], *INTEGRAL)
            case n.Match():
                return all(self._binds(case.pattern, self.sort(node.subject)) for case in node.cases)
            case n.Simple() if node.values:
                return self._receive(signature(self.context.symbol).results, node)
            case n.VarDecl() if node.operator:
                return self._receive(node.patterns, node)
            case n.Assign():
                return all(map(self._is_assignable, node.targets)) and self._receive(node.targets, node)
        return True

    def _has_type(self, node: n.Expr) -> bool:
        if self.sort(node).kind != "unknown" or isinstance(node, n.Wildcard | n.Literal):
            return True
        # What is left is the name of a module.
        return not isinstance(self.target(node), n.Variable | Symbol | Selector | None)

    def _operator_fits(self, node: n.Expr) -> bool:
        match node:
            case n.Unary(operator="-"):
                return self._are([node.operand], *NUMERIC)
            case n.Unary():
                return self._are([node.operand], "bool", "bv")
            case n.Logical():
                return self._are(node.operands, "bool")
            case n.Binary(operator="==>" | "<==" | "<==>"):
                return self._are([node.left, node.right], "bool")
            case n.Binary(operator="<<" | ">>"):
                return self._are([node.left, node.right], *INTEGRAL)
            case n.Binary(operator="-") if self.sort(node).kind == "map":
                return self._are([node.right], "set")
            case n.Binary():
                return self._have([node.left, node.right], self.sort(node))
            case n.Comparison():
                return all(map(self._compares, node.operands, node.operators, node.operands[1:]))
            case n.Cast(operand=operand, type=written):
                families = (NUMERIC, _REFERENCES)
                is_conversion = any(self._are([operand, written], *kinds) for kinds in families)
                return is_conversion or self._have([operand], self.sort(written))
            case n.Cardinality():
                return self._are([node.operand], *_COLLECTIONS)
            case n.Slice(target=target):
                return self._are([target], "seq", "array") and self._are([node.low, node.high], *INTEGRAL)
            case n.Split():
                return self._are([node.target], "seq", "array") and self._are(node.lengths, *INTEGRAL)
            case n.Index():
                return self._are_keys(node.indices, self.sort(node.target))
            case n.Update(target=target):
                sort = self.sort(target)
                if sort.rank or not self._are_keys([node.index], sort):
                    return False
                if sort.kind == "multiset":
                    return self._are([node.value], "int")
                return self._have([node.value], sort.items[-1])
        return True

    def _expression_fits(self, node: n.Expr) -> bool:
        sort = self.sort(node)
        match node:
            case n.Literal(kind="int"):
                # Inference gives a number whatever type is asked of it.
                return sort.kind in NUMERIC
            case n.Literal(kind="real"):
                return sort.kind == "real"
            case n.Display():
                return self._have(node.items, sort.element)
            case n.MapDisplay() if sort.items:
                return self._have(node.keys, sort.items[0]) and self._have(node.values, sort.items[1])
            case n.IfExpr():
                return self._have([*[branch.body for branch in node.branches], node.otherwise], sort)
            case n.MatchExpr(cases=cases):
                binds = all(self._binds(case.pattern, self.sort(node.subject)) for case in cases)
                return binds and self._have([case.body for case in cases], sort)
            case n.Quantifier(body=condition) | n.BindingGuard(condition=condition):
                return self._are([condition], "bool")
            case n.Call():
                return self._call_fits(node)
            case n.New() if isinstance(constructor := self.target(node), Symbol) and constructor.is_routine:
                declared = [sort_of(self.context.machine, t) for t in signature(constructor).parameter_types]
                return self._are_arguments(node, constructor, declared, ignoring="abstract")
            case n.NewArray():
                fills = node.initializer is None or self._fills(node.initializer, sort.rank, sort.element)
                return fills and self._are(node.lengths, *INTEGRAL) and self._have(node.items or (), sort.element)
            case n.FieldUpdate():
                fields = {name: s for case in sort.cases for name, s in zip(case.names, case.sorts, strict=True)}
                if sort.kind == "tuple":
                    fields = {str(position): item for position, item in enumerate(sort.items)}
                updates = zip(node.names, node.values, strict=True)
                return all(name in fields and self._have([value], fields[name]) for name, value in updates)
            case n.Builtin(name="seq", operands=(length, initializer)):
                return self._are([length], "int") and self._fills(initializer, 1, sort.element)
            case n.Builtin(name="multiset"):
                return self._are(node.operands, "seq", "set", "multiset")
            case n.Builtin(name="fresh" | "unchanged" | "allocated"):
                return self._are_frames(node.operands)
        return True

    def _are_frames(self, nodes: Sequence[n.Expr]) -> bool:
        wholes = [node.target if isinstance(node, n.FieldFrame) else node for node in nodes]
        return self._are(wholes, *_REFERENCES, *_COLLECTIONS)

    def _are(self, nodes: Iterable[n.Node | None], *kinds: str) -> bool:
        return all(node is None or isinstance(node, n.Wildcard) or self.sort(node).kind in kinds for node in nodes)

    def _have(self, nodes: Iterable[n.Node], sort: Sort) -> bool:
        for node in nodes:
            is_null = isinstance(node, n.Literal) and node.kind == "null"
            if not (sort.kind in (*_REFERENCES, "unknown") if is_null else _agree(self.sort(node), sort)):
                return False
        return True

    def _compares(self, left: n.Expr, sign: str, right: n.Expr) -> bool:
        if sign in ("in", "!in"):
            return self._is_in(left, right)
        if sign == "!!" and not self._are([left], *_COLLECTIONS):
            return False
        return self._have([left], self.sort(right)) and self._have([right], self.sort(left))

    def _is_in(self, element: n.Node, collection: n.Expr) -> bool:
        return self._are([collection], *_COLLECTIONS) and self._have([element], self.sort(collection).element)

    def _are_keys(self, indices: Sequence[n.Expr], sort: Sort) -> bool:
        if len(indices) != (sort.rank or 1) or not sort.items:
            return False
        if sort.kind in ("map", "multiset"):
            return self._have(indices, sort.element)
        return sort.kind in ("seq", "array") and self._are(indices, *INTEGRAL)

    def _fills(self, initializer: n.Expr, rank: int, element: Sort) -> bool:
        sort = self.sort(initializer)
        takes_indices = [parameter.kind for parameter in sort.items[:-1]] == ["int"] * rank
        return sort.kind == "arrow" and takes_indices and _agree(sort.items[-1], element)

    def _call_fits(self, node: n.Call) -> bool:
        function, callee = self.sort(node.callee), self.target(node.callee)
        if function.kind != "arrow":
            return isinstance(callee, Symbol) and tag_of(callee) is not None and not node.arguments
        if isinstance(callee, Symbol) and (callee.is_routine or tag_of(callee) is not None):
            return self._are_arguments(node, callee, function.items[:-1])
        pairs = zip(node.arguments, function.items, strict=False)
        return len(node.arguments) == len(function.items) - 1 and all(self._have([a], sort) for a, sort in pairs)

    def _are_arguments(self, node: n.Call | n.New, callee: Symbol, sorts: Sequence[Sort], ignoring: str = "") -> bool:
        named = dict(zip([parameter.name for parameter in signature(callee).parameters], sorts, strict=False))
        for position, argument in enumerate(node.arguments):
            name = node.names[position] if node.names else None
            sort = named.get(name) if name else sorts[position] if position < len(sorts) else None
            if sort is None or not (sort.kind == ignoring or self._have([argument], sort)):
                return False
        return True

    def _is_assignable(self, node: n.Expr) -> bool:
        if isinstance(node, n.Index):
            return self._are([node.target], "array")
        target = self.target(node)
        if isinstance(target, Symbol) and isinstance(target.declaration, d.Field):
            return not target.is_static and target.declaration.value is None
        return isinstance(target, n.Variable)

    def _receive(self, places: Sequence[n.Node], statement: n.VarDecl | n.Assign | n.Simple) -> bool:
        values, sign = statement.values, ":=" if isinstance(statement, n.Simple) else statement.operator
        if sign != ":=":
            # What `:-` passes on has no node whose type could be compared.
            return sign == ":|" and self._are(values, "bool")
        callee = self.target(values[0].callee) if isinstance(values[0], n.Call) else None
        if isinstance(callee, Symbol) and callee.kind in ("method", "lemma") and len(signature(callee).results) != 1:
            sorts = self.sort(values[0]).items
            return len(places) == len(sorts) and all(map(self._binds, places, sorts))
        if isinstance(callee, Symbol) and callee.kind in ("method", "lemma") and len(values) != 1:
            return False
        return len(places) == len(values) and all(map(self._takes, places, values))

    def _takes(self, place: n.Node, value: n.Expr) -> bool:
        if isinstance(place, n.ConstructorPattern):
            return self._binds(place, self.sort(value))
        return self._have([value], self.sort(place))

    def _binds(self, pattern: n.Node, subject: Sort) -> bool:
        if isinstance(pattern, n.OrPattern):
            return all(self._binds(option, subject) for option in pattern.options)
        target = self.target(pattern) if isinstance(pattern, n.Variable | n.ConstructorPattern) else None
        is_case = isinstance(target, Symbol) and tag_of(target) is not None
        if is_case and all(case.symbol is not target for case in subject.cases):
            return False
        if not isinstance(pattern, n.ConstructorPattern):
            return is_case or self._have([pattern], subject)
        if not is_case and (pattern.name or subject.kind != "tuple"):
            return False
        parts = next((case.sorts for case in subject.cases if case.symbol is target), subject.items)
        return len(parts) == len(pattern.arguments) and all(map(self._binds, pattern.arguments, parts))
