"""Expressions as terms. What the reasoner has no theory of becomes an atom."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from dafny_binding.host import with_stack_room
from dafny_binding.semantics.names.members import representation
from dafny_binding.semantics.reasoner.calls import Calls, layout
from dafny_binding.semantics.reasoner.frames import SCALARS, Unfolding, is_heapless, kind_of
from dafny_binding.semantics.reasoner.quantifiers import Universal
from dafny_binding.semantics.reasoner.terms import FALSE, TRUE, Term
from dafny_binding.semantics.reasoner.theories import COLLECTIONS, FINITE
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.assignability import is_reference
from dafny_binding.semantics.types.model import BOOL, Type
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax import literal_value
from dafny_binding.syntax import nodes as n

_ORDERED = frozenset({"int", "char", "real"})
_MAX_STRING = 64
# So few levels fit on any stack, so most steps need no look at it.
_SHALLOW_NESTING = 12


class Translator(Calls):
    """The maker of a term for any expression."""

    _nesting = 0

    def translate(self, node: n.Expr, frame: Unfolding) -> Term:
        self.spend(1)
        rule = _RULES.get(node.__class__, Translator._opaque)
        self._nesting += 1
        try:
            if self._nesting <= _SHALLOW_NESTING:
                return rule(self, node, frame)
            return with_stack_room(rule, self, node, frame)
        finally:
            self._nesting -= 1

    def _opaque(self, node: n.Expr, frame: Unfolding) -> Term:
        return self.unknown(kind_of(frame.type_of(node)))

    def _all(self, nodes: Sequence[n.Expr], frame: Unfolding) -> tuple[Term, ...]:
        return tuple([self.translate(node, frame) for node in nodes])

    def _literal(self, node: n.Literal, frame: Unfolding) -> Term:
        value = literal_value(node)
        if isinstance(value, bool):
            return TRUE if value else FALSE
        if not isinstance(value, str):
            return self.null if value is None else self.constant(value)
        # Beyond the basic plane, how many characters there are depends on an option of Dafny's.
        if len(value) > _MAX_STRING or (not value.isascii() and max(value) >= "\ud800"):
            return self.make("text", (), (node.kind, value), "int" if node.kind == "char" else "other")
        characters = [self.constant(ord(character)) for character in value]
        return characters[0] if node.kind == "char" else self.display("seq", characters)

    def _this(self, node: n.This, frame: Unfolding) -> Term:
        return frame.this

    def _unary(self, node: n.Unary, frame: Unfolding) -> Term:
        operand, shape = self.translate(node.operand, frame), frame.shape_of(node)
        if (width := shape.width) is not None:
            top = self.zero if node.operator == "-" else self.constant((1 << width) - 1)
            return self.bits("-", top, operand, width)
        if node.operator == "-":
            return self.minus(self.zero, operand) if _is_ordered(shape) else self._opaque(node, frame)
        return self.negated(operand) if shape == BOOL else self._opaque(node, frame)

    def _logical(self, node: n.Logical, frame: Unfolding) -> Term:
        decisive = FALSE if node.operator == "&&" else TRUE
        operands = []
        for operand in node.operands:
            operands.append(self.translate(operand, frame))
            if operands[-1] is decisive:
                return decisive
        return self.all_of(operands) if decisive is FALSE else self.any_of(operands)

    def _binary(self, node: n.Binary, frame: Unfolding) -> Term:
        operator, left, right = node.operator, self.translate(node.left, frame), self.translate(node.right, frame)
        if operator in ("==>", "<=="):
            return self.implies(left, right) if operator == "==>" else self.implies(right, left)
        if operator == "<==>":
            return TRUE if left is right else self.either(left, right, self.negated(right))
        shape = frame.shape_of(node)
        if _is_ordered(shape):
            if operator in ("+", "-"):
                return self.plus(left, right) if operator == "+" else self.minus(left, right)
            if operator == "*":
                return self.times(left, right)
            if operator == "/":
                return self.ratio(left, right) if shape.name == "real" else self.divided(left, right)
            if operator == "%":
                return self.remainder(left, right)
        elif (width := shape.width) is not None:
            return self.bits(operator, left, right, width)
        elif shape.symbol is None and shape.name in COLLECTIONS:
            return self.joined(operator, shape.name, left, right)
        return self._opaque(node, frame)

    def _comparison(self, node: n.Comparison, frame: Unfolding) -> Term:
        if node.depths:
            return self.unknown("bool")
        values = self._all(node.operands, frame)
        if node.operators[0] == "!!":
            return self._disjoint(values)
        found = []
        for index, operator in enumerate(node.operators):
            shape = frame.shape_of(node.operands[index + 1])
            if operator not in ("in", "!in") and (other := frame.shape_of(node.operands[index])) is not shape:
                shape = other if shape.is_unknown or (other.symbol and other.symbol.kind == "trait") else shape
            found.append(self._compared(operator, shape, values[index], values[index + 1]))
        return found[0] if len(found) == 1 else self.all_of(found)

    def _compared(self, operator: str, shape: Type, left: Term, right: Term) -> Term:
        name = "" if shape.symbol else shape.name
        if name in ("?", "fp32", "fp64") and not (left is right is self.null):
            return self.unknown("bool")
        if operator in ("==", "!="):
            is_trait = shape.symbol is not None and shape.symbol.kind == "trait"
            equal = self.same(left, right) if is_trait else self.equal(left, right)
            return equal if operator == "==" else self.negated(equal)
        if operator in ("in", "!in"):
            member = self.contains(name, right, left)
            if member.op == "contains" and member.args[0].declared:
                member.declared = BOOL
            return member if operator == "in" else self.negated(member)
        if operator[0] == ">":
            left, right = right, left
        strict = len(operator) == 1
        if name in _ORDERED or shape.width is not None:
            return self.less(left, right) if strict else self.at_most(left, right)
        if name in COLLECTIONS:
            different = self.negated(self.equal(left, right)) if strict else TRUE
            return self.all_of((self.included(name, left, right), different))
        return self.make("ranked", (left, right), strict, "bool")

    def _disjoint(self, values: tuple[Term, ...]) -> Term:
        is_empty = [value.op == "display" and not value.args for value in values]
        return TRUE if is_empty.count(False) < 2 else self.make("disjoint", values, None, "bool")

    def _cardinality(self, node: n.Cardinality, frame: Unfolding) -> Term:
        is_finite = frame.shape_of(node.operand).name in FINITE
        return self.size(self.translate(node.operand, frame)) if is_finite else self.unknown("int")

    def _cast(self, node: n.Cast, frame: Unfolding) -> Term:
        value, source = self.translate(node.operand, frame), frame.shape_of(node.operand)
        target = frame.type_of(node.type)
        shape = representation(target)
        if source.is_unknown or shape.is_unknown:
            return self._opaque(node, frame)
        if node.operator == "is":
            if value.declared == target:
                return TRUE
            if source == shape and _is_ordered(shape):
                return self.constraint(target, value, frame)
            return self.make("is", (value,), (target, frame.view), "bool")
        if all(_is_ordered(side) or side.width is not None for side in (source, shape)):
            return value if shape.name == "real" or source.name != "real" else self.floor(value)
        return value if source == shape else self.make("as", (value,), shape, kind_of(shape))

    def _elements(self, node: n.Expr, frame: Unfolding) -> tuple[Term, Type]:
        """A collection, or what an array holds."""
        value, shape = self.translate(node, frame), frame.shape_of(node)
        if not shape.rank:
            return value, shape
        elements = self.read("elements", value, None, "other", frame)
        if shape.rank == 1:
            elements.identity = lambda: self.same(self.make("size", (elements,), None, "int"), self.size(elements))
        if value.declared:
            elements.declared = Type("seq", representation(value.declared).arguments)
        return elements, shape

    def _index(self, node: n.Index, frame: Unfolding) -> Term:
        (collection, shape), indices = self._elements(node.target, frame), self._all(node.indices, frame)
        kind = kind_of(frame.type_of(node))
        if shape.name in ("seq", "array") and shape.symbol is None:
            term = self.item(collection, indices[0], kind)
        elif shape.name in ("map", "imap") and shape.symbol is None:
            term = self.lookup(collection, indices[0], kind)
        else:
            term = self.make("lookup", (collection, *indices), None, kind)
            if shape.name == "multiset":
                term.facts = lambda: self._multiplicity(term)
                return term
        if term.op in ("item", "lookup") and term.declared is None and term.args[0].declared:
            holder = representation(term.args[0].declared)
            if holder.name != "multiset":
                term.declared = holder.argument(holder.name in ("map", "imap"))
        return term

    def _multiplicity(self, count: Term) -> Term:
        is_member = self.contains("multiset", count.args[0], count.args[1])
        return self.either(is_member, self.less(self.zero, count), self.same(count, self.zero))

    def _slice(self, node: n.Slice, frame: Unfolding) -> Term:
        sequence, shape = self._elements(node.target, frame)
        if shape.is_unknown:
            return self._opaque(node, frame)
        low, high = [self.translate(bound, frame) if bound else None for bound in (node.low, node.high)]
        return self.slice(sequence, low, high)

    def _update(self, node: n.Update, frame: Unfolding) -> Term:
        parts = self._all((node.target, node.index, node.value), frame)
        return self.make("update", parts, frame.shape_of(node.target).name)

    def _field_update(self, node: n.FieldUpdate, frame: Unfolding) -> Term:
        record, *values = self._all((node.target, *node.values), frame)
        updated = self.updated(record, frame.shape_of(node.target), dict(zip(node.names, values, strict=True)))
        return updated or self.make("with", (record, *values), node.names)

    def _display(self, node: n.Display, frame: Unfolding) -> Term:
        return self.display(node.kind, self._all(node.items, frame))

    def _map_display(self, node: n.MapDisplay, frame: Unfolding) -> Term:
        if not node.keys:
            return self.display(node.kind, ())
        return self.make("map", self._all(node.keys + node.values, frame), node.kind)

    def _tuple(self, node: n.TupleDisplay, frame: Unfolding) -> Term:
        if any(node.names):
            return self._opaque(node, frame)
        return self.construct(None, 0, 1, tuple(map(str, range(len(node.items)))), self._all(node.items, frame))

    def _builtin(self, node: n.Builtin, frame: Unfolding) -> Term:
        if node.label:
            return self._opaque(node, frame)
        if node.name == "unchanged":
            return self.all_of([self._unchanged(operand, frame) for operand in node.operands])
        if node.name == "old":
            self.spend(len(frame.values) // 16)
            earlier = frame.copy()
            earlier.state = frame.old
            return self.translate(node.operands[0], earlier)
        operands = self._all(node.operands, frame)
        if node.name == "multiset":
            shape = frame.shape_of(node.operands[0]).name
            return self.make("multiset", operands, shape) if shape in FINITE else self._opaque(node, frame)
        if node.name == "seq":
            return self.make("tabulated", operands, self.heap(frame))
        if node.name == "fresh" and len(operands) == 1:
            return self.fresh(operands[0], frame.shape_of(node.operands[0]), frame)
        return self.make(node.name, operands, (frame.old, frame.state), "bool")

    def _unchanged(self, entry: n.Expr, frame: Unfolding) -> Term:
        if not isinstance(entry, n.FieldFrame):
            return self.unchanged(self.translate(entry, frame), frame.shape_of(entry), frame)
        field = frame.found.target(entry)
        if not isinstance(field, Symbol) or (entry.target and not is_reference(frame.shape_of(entry.target))):
            return self.unknown("bool")
        holder = self.translate(entry.target, frame) if entry.target else frame.this
        return self.keeps(holder, field, frame)

    def _if(self, node: n.IfExpr, frame: Unfolding) -> Term:
        cases, last = [], node.otherwise
        for branch in node.branches:
            if isinstance(branch.guard, n.BindingGuard):
                return self._opaque(node, frame)
            assert isinstance(branch.body, n.Expr)
            guard = self.translate(branch.guard, frame)
            if guard is TRUE:
                last = branch.body
                break
            if guard is not FALSE:
                cases.append((guard, self.translate(branch.body, frame)))
        return self._first_of(cases, self.translate(last, frame))

    def _match(self, node: n.MatchExpr, frame: Unfolding) -> Term:
        subject, cases = self.translate(node.subject, frame), []
        for case in node.cases:
            assert isinstance(case.body, n.Expr)
            guard = self.matches(case.pattern, subject, frame)
            if guard is not FALSE:
                cases.append((guard, self.translate(case.body, frame)))
            if guard is TRUE:
                break
        # Dafny checks that the cases are exhaustive.
        return self._first_of(cases[:-1], cases[-1][1]) if cases else self._opaque(node, frame)

    def _first_of(self, cases: list[tuple[Term, Term]], otherwise: Term) -> Term:
        for guard, value in reversed(cases):
            otherwise = self.conditional(guard, value, otherwise)
        return otherwise

    def matches(self, pattern: n.Pattern, subject: Term, frame: Unfolding) -> Term:
        """Binds the pattern's variables, and gives the condition under which it matches."""
        self.spend(1)
        target = frame.found.target(pattern)
        constructor = target if isinstance(target, Symbol) and isinstance(target.declaration, d.Constructor) else None
        if isinstance(pattern, n.Literal):
            return self.equal(subject, self._literal(pattern, frame))
        if isinstance(pattern, n.OrPattern):
            return self.any_of([with_stack_room(self.matches, option, subject, frame) for option in pattern.options])
        if isinstance(pattern, n.Variable) and constructor is None:
            frame.values[pattern] = subject
            return TRUE if target is None else self.unknown("bool")
        found = [self.is_case(subject, *layout(constructor)[:2]) if constructor else TRUE]
        for position, argument in enumerate(pattern.arguments if isinstance(pattern, n.ConstructorPattern) else ()):
            if constructor and position >= len(layout(constructor)[2]):
                part = self.unknown("other")
            else:
                part = self.destructed(subject, constructor, position, frame.type_of(argument))
            found.append(with_stack_room(self.matches, argument, part, frame))
        return self.all_of(found)

    def _let(self, node: n.Let, frame: Unfolding) -> Term:
        for step in node.steps:
            if isinstance(step, n.VarDecl) and step.operator == ":=" and len(step.patterns) == len(step.values):
                for pattern, value in zip(step.patterns, self._all(step.values, frame), strict=True):
                    self.matches(pattern, value, frame)
            elif isinstance(step, n.VarDecl) and step.operator == ":|":
                for pattern in step.patterns:
                    self.matches(pattern, self.unknown(kind_of(frame.type_of(pattern))), frame)
            elif isinstance(step, n.VarDecl | n.Assign):
                return self._opaque(node, frame)
        return self.translate(node.body, frame)

    # Binders. A bound variable is named by its depth, so that a renaming gives the same term.

    def _under(self, variables: Sequence[n.Variable], frame: Unfolding) -> tuple[Unfolding, list[Term], object]:
        """The frame under a binder, its variables, and what besides its body makes it what it is."""
        self.spend(len(variables) + len(frame.values) // 16)
        inner, values = frame.copy(), []
        types = tuple([frame.type_of(variable) for variable in variables])
        for variable, declared in zip(variables, types, strict=True):
            value = inner.values[variable] = self.make("variable", (), (inner.depth, declared), kind_of(declared))
            value.is_open = True
            values.append(value)
            inner.depth += 1
        if any(declared.is_unknown for declared in types):
            return inner, values, self.unknown("other")
        return inner, values, (frame.depth, types, None if all(map(is_heapless, types)) else (frame.state, frame.view))

    def _range(self, binders: Sequence[n.Binder], frame: Unfolding) -> Term:
        found = []
        for binder in binders:
            if binder.source:
                source = self.translate(binder.source, frame)
                found.append(self._compared("in", frame.shape_of(binder.source), frame.values[binder.variable], source))
            if binder.range:
                found.append(self.translate(binder.range, frame))
        return self.all_of(found)

    def _quantifier(self, node: n.Quantifier, frame: Unfolding) -> Term:
        variables = [binder.variable for binder in node.binders]
        inner, bound, key = self._under(variables, frame)
        types = [frame.type_of(variable) for variable in variables]

        def body(scope: Unfolding) -> Term:
            condition, claim = self._range(node.binders, scope), self.translate(node.body, scope)
            return self.implies(condition, claim if node.kind == "forall" else self.negated(claim))

        def at(values: Sequence[Term]) -> Term:
            scope = inner.copy()
            scope.depth = frame.depth
            scope.values.update(zip(variables, values, strict=True))
            return body(scope)

        def instance(values: Sequence[Term]) -> Term:
            typed = [self.membership(declared, value, frame) for declared, value in zip(types, values, strict=True)]
            return self.implies(self.all_of(typed), at(values))

        def refutation() -> Term:
            values = [self.unknown(variable.kind) for variable in bound]
            for variable, declared, value in zip(variables, types, values, strict=True):
                value.declared = declared if variable.type else None
            return self.negated(at(values))

        term = body(inner)
        if term is not TRUE and (term.is_open or not all(t.name in SCALARS and not t.symbol for t in types)):
            term = self.make("forall", (term,), key, "bool")
            if term.meaning is None:
                term.meaning = Universal(bound, instance if all(map(is_heapless, types)) else None, refutation)
        return term if node.kind == "forall" else self.negated(term)

    def _comprehension(self, node: n.Comprehension, frame: Unfolding) -> Term:
        inner, _, key = self._under([binder.variable for binder in node.binders], frame)
        condition = self._range(node.binders, inner)
        if condition is FALSE:
            return self.display(node.kind, ())
        parts = self._all([part for part in (node.key, node.term) if part], inner)
        return self.make("binding", (condition, *parts), (node.kind, key))

    def _lambda(self, node: n.Lambda, frame: Unfolding) -> Term:
        if any(clause.keyword == "reads" for clause in node.clauses):
            return self.unknown("other")
        inner, _, key = self._under(node.parameters, frame)
        parts = self._all([node.body, *[clause.expressions[0] for clause in node.clauses]], inner)
        term = self.make("binding", parts, ("lambda", key))
        term.meaning = term.meaning or (node, frame.copy())
        return term


def _is_ordered(shape: Type) -> bool:
    return shape.symbol is None and shape.name in _ORDERED


_RULES: dict[type, Callable[[Translator, Any, Unfolding], Term]] = {
    n.Name: Translator.name,
    n.Member: Translator.name,
    n.Call: Translator.call,
    n.Literal: Translator._literal,
    n.This: Translator._this,
    n.Unary: Translator._unary,
    n.Logical: Translator._logical,
    n.Binary: Translator._binary,
    n.Comparison: Translator._comparison,
    n.Cardinality: Translator._cardinality,
    n.Cast: Translator._cast,
    n.Index: Translator._index,
    n.Slice: Translator._slice,
    n.Update: Translator._update,
    n.FieldUpdate: Translator._field_update,
    n.Display: Translator._display,
    n.MapDisplay: Translator._map_display,
    n.TupleDisplay: Translator._tuple,
    n.Builtin: Translator._builtin,
    n.IfExpr: Translator._if,
    n.MatchExpr: Translator._match,
    n.Let: Translator._let,
    n.Quantifier: Translator._quantifier,
    n.Comprehension: Translator._comprehension,
    n.Lambda: Translator._lambda,
}
