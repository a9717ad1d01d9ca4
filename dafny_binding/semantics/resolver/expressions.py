"""The type of each expression."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any

from dafny_binding.host import with_stack_room
from dafny_binding.semantics.names.members import expand, find_member, representation
from dafny_binding.semantics.resolver.names import NameResolver
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.inference import TypeVariable, integer_literal, is_open, unify
from dafny_binding.semantics.types.model import BOOL, CHAR, INT, NAT, REAL, STRING, UNKNOWN, Type, arrow
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.declarations import ANONYMOUS_CONSTRUCTOR

_LITERALS = {"bool": BOOL, "char": CHAR, "string": STRING, "null": UNKNOWN}
# An expression this short cannot nest deeply, so most need no look at the stack.
_SHALLOW_CHARACTERS = 100


class ExpressionResolver(NameResolver):
    """The part of the resolver that has a rule for each kind of expression."""

    @abstractmethod
    def statement(self, statement: n.Stmt) -> None: ...

    def infer(self, expression: n.Expr) -> Type:
        rule = _RULES[expression.__class__]
        if expression.end - expression.start <= _SHALLOW_CHARACTERS:
            found = rule(self, expression)
        else:
            found = with_stack_room(rule, self, expression)
        self.types[expression] = found
        return found

    def infer_all(self, expressions: tuple[n.Expr | None, ...]) -> None:
        for expression in expressions:
            if expression is not None:
                self.infer(expression)

    def clauses(self, clauses: tuple[n.Clause, ...]) -> None:
        for clause in clauses:
            if clause.keyword in ("reads", "modifies", "decreases"):
                self.infer_all(clause.expressions)
            else:
                self.check(clause.expressions[0], BOOL)

    def binders(self, binders: tuple[n.Binder, ...]) -> None:
        """Attributes are left alone, so a trigger uses nothing."""
        for binder in binders:
            source = binder.source and self.infer(binder.source)
            declared = self.declare(binder.variable)
            self.bound_variables.add(binder.variable)
            if source:
                self._element_of(declared, source)
            if binder.range:
                self.check(binder.range, BOOL)

    def _joined(self, left: Type, right: Type) -> Type:
        """The type in which two operands meet."""
        left, right = expand(left), expand(right)
        unify(left, right, expand)
        return right if left is UNKNOWN else left

    def _element_of(self, element: Type, collection: Type) -> None:
        def constrain(known: Type) -> Type:
            unify(element, representation(known).argument(0), expand)
            return UNKNOWN

        self.once_known(collection, constrain)

    def _common(self, expressions: tuple[n.Expr, ...]) -> Type:
        common: Type = TypeVariable()
        for expression in expressions:
            common = self._joined(common, self.infer(expression))
        return common

    def _literal(self, node: n.Literal) -> Type:
        if node.kind == "int":
            return integer_literal()
        return TypeVariable(REAL) if node.kind == "real" else _LITERALS[node.kind]

    def _this(self, node: n.This) -> Type:
        return self.this or UNKNOWN

    def _wildcard(self, node: n.Wildcard) -> Type:
        return TypeVariable()

    def _integers(self, expressions: tuple[n.Expr | None, ...]) -> None:
        for expression in expressions:
            if expression is not None and is_open(found := self.infer(expression)):
                unify(found, integer_literal(), expand)

    def _index(self, node: n.Index) -> Type:
        target, indices = self.infer(node.target), [self.infer(index) for index in node.indices]

        def element(known: Type) -> Type:
            known = representation(known)
            keyed = known.name in ("map", "imap", "multiset")
            if not known.is_unknown:
                for index in indices:
                    unify(index, expand(known.argument(0)) if keyed else integer_literal(), expand)
            return INT if known.name == "multiset" else known.argument(keyed)

        return self.once_known(target, element)

    def _sequence_of(self, target: n.Expr) -> Type:
        def sequence(known: Type) -> Type:
            shape = representation(known)
            return Type("seq", shape.arguments) if shape.rank else expand(known)

        return self.once_known(self.infer(target), sequence)

    def _slice(self, node: n.Slice) -> Type:
        found = self._sequence_of(node.target)
        self._integers((node.low, node.high))
        return found

    def _split(self, node: n.Split) -> Type:
        found = self._sequence_of(node.target)
        self._integers(node.lengths)
        return Type("seq", (found,))

    def _update(self, node: n.Update) -> Type:
        target, index, value = self.infer(node.target), self.infer(node.index), self.infer(node.value)

        def updated(known: Type) -> Type:
            shape = representation(known)
            key, item = (
                (integer_literal(), shape.argument(0)) if shape.name == "seq" else (*shape.arguments, INT, INT)[:2]
            )
            self._joined(index, key)
            self._joined(value, item)
            return expand(known)

        return self.once_known(target, updated)

    def _field_update(self, node: n.FieldUpdate) -> Type:
        target, values = self.infer(node.target), [self.infer(value) for value in node.values]

        def updated(known: Type) -> Type:
            for name, value in zip(node.names, values, strict=True):
                if member := find_member(known, name):
                    self._joined(value, member[1])
            return expand(known)

        return self.once_known(target, updated)

    def _field_frame(self, node: n.FieldFrame) -> Type:
        def field(known: Type) -> Type:
            shape = representation(known)
            is_collection = shape.name in ("set", "iset", "seq", "multiset")
            return self.select(node, shape.argument(0) if is_collection else known, node.field)

        return self.once_known(self.infer(node.target) if node.target else self.this or UNKNOWN, field)

    def _unary(self, node: n.Unary) -> Type:
        return expand(self.infer(node.operand))

    def _binary(self, node: n.Binary) -> Type:
        operator, left, right = node.operator, self.infer(node.left), self.infer(node.right)
        if operator in ("==>", "<==", "<==>"):
            self._joined(left, BOOL)
            self._joined(right, BOOL)
            return BOOL
        if operator in ("<<", ">>"):
            return expand(left)
        if operator == "-" and (shape := representation(left)).name in ("map", "imap"):
            self._element_of(shape.argument(0), right)
            return expand(left)
        return self._joined(left, right)

    def _logical(self, node: n.Logical) -> Type:
        for operand in node.operands:
            self.check(operand, BOOL)
        return BOOL

    def _comparison(self, node: n.Comparison) -> Type:
        left = self.infer(node.operands[0])
        for index, operator in enumerate(node.operators, 1):
            right = self.infer(node.operands[index])
            if operator in ("in", "!in"):
                self._element_of(left, right)
            else:
                self._joined(left, right)
            left = right
        self.infer_all(node.depths)
        return BOOL

    def _decreases_to(self, node: n.DecreasesTo) -> Type:
        self.infer_all(node.left + node.right)
        return BOOL

    def _cardinality(self, node: n.Cardinality) -> Type:
        self.infer(node.operand)
        return INT

    def _cast(self, node: n.Cast) -> Type:
        self.infer(node.operand)
        target = self.types[node.type] = self.written(node.type)
        return target if node.operator == "as" else BOOL

    def _display(self, node: n.Display) -> Type:
        return Type(node.kind, (self._common(node.items),))

    def _map_display(self, node: n.MapDisplay) -> Type:
        return Type(node.kind, (self._common(node.keys), self._common(node.values)))

    def _tuple(self, node: n.TupleDisplay) -> Type:
        items = [self.infer(item) for item in node.items]
        order = sorted(range(len(items)), key=lambda i: (node.names[i] or str(i)).zfill(9)) if node.names else None
        return Type("tuple", tuple(items if order is None else [items[i] for i in order]))

    def _builtin(self, node: n.Builtin) -> Type:
        operands = [self.infer(operand) for operand in node.operands]
        if node.name == "old":
            return operands[0]
        if node.name not in ("multiset", "seq"):
            return BOOL
        element = self.written(node.type_arguments[0] if node.type_arguments else None)
        if node.name == "multiset":
            self._element_of(element, operands[0])
        else:
            unify(operands[0], INT, expand)
            unify(operands[1], arrow((NAT,), element), expand)
        return Type(node.name, (element,))

    def _binding_guard(self, node: n.BindingGuard) -> Type:
        for variable in node.variables:
            self.declare(variable)
        self.check(node.condition, BOOL)
        return BOOL

    def _if(self, node: n.IfExpr) -> Type:
        common: Type = TypeVariable()
        for branch in node.branches:
            mark = self.mark()
            self.check(branch.guard, BOOL)
            assert isinstance(branch.body, n.Expr)
            common = self._joined(common, self.infer(branch.body))
            self.release(mark)
        return self._joined(common, self.infer(node.otherwise))

    def _match(self, node: n.MatchExpr) -> Type:
        subject = self.infer(node.subject)
        common: Type = TypeVariable()
        for case in node.cases:
            mark = self.mark()
            self.pattern(case.pattern, subject, refutable=True)
            assert isinstance(case.body, n.Expr)
            common = self._joined(common, self.infer(case.body))
            self.release(mark)
        return common

    def _quantifier(self, node: n.Quantifier) -> Type:
        mark = self.mark()
        self.binders(node.binders)
        self.check(node.body, BOOL)
        self.release(mark)
        return BOOL

    def _comprehension(self, node: n.Comprehension) -> Type:
        mark = self.mark()
        self.binders(node.binders)
        variable = self.types[node.binders[0].variable]
        key = self.infer(node.key) if node.key else variable
        term = self.infer(node.term) if node.term else variable
        self.release(mark)
        return Type(node.kind, (term,) if node.kind in ("set", "iset") else (key, term))

    def _lambda(self, node: n.Lambda) -> Type:
        mark = self.mark()
        parameters = tuple([self.declare(parameter) for parameter in node.parameters])
        self.clauses(node.clauses)
        result = self.infer(node.body)
        self.release(mark)
        return arrow(parameters, result)

    def _let(self, node: n.Let) -> Type:
        mark, in_proof = self.mark(), self.in_proof
        for step in node.steps:
            self.in_proof = in_proof or not isinstance(step, n.VarDecl | n.Assign)
            self.statement(step)
        self.in_proof = in_proof
        found = self.infer(node.body)
        self.release(mark)
        return found

    def _new(self, node: n.New) -> Type:
        """The target of the node is the constructor, or the class if it has none."""
        arguments = [self.infer(argument) for argument in node.arguments]
        created, name = self.written(node.type), ANONYMOUS_CONSTRUCTOR
        if created.is_unknown and isinstance(node.type, n.TypeName) and node.type.qualifier:
            created, name = self.written(node.type.qualifier), node.type.name
        member = find_member(created, name)
        if member and isinstance(member[0], Symbol):
            self.apply(node, self.select(node, created, name), arguments, node.names)
        elif (symbol := expand(created).symbol) and name == ANONYMOUS_CONSTRUCTOR:
            self.use(node, symbol)
        elif created.name != "object":
            self.fail(node)
        return created

    def _new_array(self, node: n.NewArray) -> Type:
        element, rank = self.written(node.type), len(node.lengths) or 1
        self._integers(node.lengths)
        if node.initializer:
            self.check(node.initializer, arrow((NAT,) * rank, element))
        for item in node.items or ():
            self.check(item, element)
        return Type("array" if rank == 1 else f"array{rank}", (element,))


_RULES: dict[type, Callable[[ExpressionResolver, Any], Type]] = {
    n.Name: ExpressionResolver.name,
    n.Member: ExpressionResolver.member,
    n.Call: ExpressionResolver.call,
    n.Literal: ExpressionResolver._literal,
    n.This: ExpressionResolver._this,
    n.Wildcard: ExpressionResolver._wildcard,
    n.Index: ExpressionResolver._index,
    n.Slice: ExpressionResolver._slice,
    n.Split: ExpressionResolver._split,
    n.Update: ExpressionResolver._update,
    n.FieldUpdate: ExpressionResolver._field_update,
    n.FieldFrame: ExpressionResolver._field_frame,
    n.Unary: ExpressionResolver._unary,
    n.Binary: ExpressionResolver._binary,
    n.Logical: ExpressionResolver._logical,
    n.Comparison: ExpressionResolver._comparison,
    n.DecreasesTo: ExpressionResolver._decreases_to,
    n.Cardinality: ExpressionResolver._cardinality,
    n.Cast: ExpressionResolver._cast,
    n.Display: ExpressionResolver._display,
    n.MapDisplay: ExpressionResolver._map_display,
    n.TupleDisplay: ExpressionResolver._tuple,
    n.Builtin: ExpressionResolver._builtin,
    n.BindingGuard: ExpressionResolver._binding_guard,
    n.IfExpr: ExpressionResolver._if,
    n.MatchExpr: ExpressionResolver._match,
    n.Quantifier: ExpressionResolver._quantifier,
    n.Comprehension: ExpressionResolver._comprehension,
    n.Lambda: ExpressionResolver._lambda,
    n.Let: ExpressionResolver._let,
    n.New: ExpressionResolver._new,
    n.NewArray: ExpressionResolver._new_array,
}
