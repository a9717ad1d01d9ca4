"""What must hold for an expression to be well-formed, as Dafny text."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from attrs import evolve, frozen

from dafny_binding.semantics.names.members import Selector, expand, representation
from dafny_binding.semantics.names.resolution import Resolution, resolution
from dafny_binding.semantics.names.signatures import clauses, constructors, signature
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.assignability import is_reference, narrowings
from dafny_binding.semantics.types.model import Type
from dafny_binding.suggestions.expressions import Resolved
from dafny_binding.suggestions.spellings import Quotation, transplant
from dafny_binding.syntax import builders as b
from dafny_binding.syntax import children, walk
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.fragments import one_line, parse_expression
from dafny_binding.syntax.operators import conjuncts
from dafny_binding.syntax.printer import printed
from dafny_binding.syntax.traversal import height

_MOST_LEVELS = 100
"""The walk is a recursive generator, which cannot move to a fresh stack. Real clauses have under 40."""


class Obligation(NamedTuple):
    """One condition for well-formedness.

    `text` stands on its own, and is None where the condition cannot be written. A `presentable` one would make sense
    as a guard: a function's precondition, or a bound outside any quantifier.
    """

    text: str | None
    presentable: bool = False


def obligations(symbol: Symbol, clause: Resolved) -> Iterator[Obligation]:
    """The clause's conditions in the order of evaluation, so that each is well-formed given those before it."""
    if len(clause.source) > _MOST_LEVELS and height(clause.expression) > _MOST_LEVELS:
        return iter([Obligation(None)])
    return _Walk(symbol, clause.found, clause.source).of(clause.expression)


def bindings(function: Symbol, call: n.Call) -> dict[n.Variable, n.Expr]:
    """The argument of each parameter that is given one."""
    parameters = signature(function).parameters
    by_name = {parameter.name: parameter for parameter in parameters}
    names = call.names or (None,) * len(call.arguments)
    given = zip(parameters, names, call.arguments, strict=False)
    return {by_name.get(name or "", parameter): argument for parameter, name, argument in given}


@frozen
class _Walk:
    """A walk over a clause, at one place in it. `bound` has the quantified variables that are in scope there."""

    symbol: Symbol
    found: Resolution
    source: str
    around: tuple[Callable[[n.Expr], n.Expr], ...] = ()
    """The quantifiers, assumptions and `old`s that lead to this place, outermost first. Each wraps a condition."""
    bound: frozenset[str] = frozenset()

    def of(self, node: n.Node) -> Iterator[Obligation]:
        if isinstance(node, n.Logical):
            yield from self._in_turn(node.operands, node.operator == "&&")
        elif isinstance(node, n.Binary) and node.operator in ("==>", "<=="):
            operands = (node.left, node.right) if node.operator == "==>" else (node.right, node.left)
            yield from self._in_turn(operands, True)
        elif isinstance(node, n.IfExpr):
            yield from self._branches(node)
        elif isinstance(node, n.Quantifier | n.Comprehension):
            yield from self._bound(node)
        elif isinstance(node, n.Builtin) and node.name == "old":
            yield from self._inside(b.old).of(node.operands[0])
        elif isinstance(node, n.Let | n.MatchExpr | n.Lambda):
            if isinstance(node, n.MatchExpr) or any(True for child in children(node) for _ in self.of(child)):
                yield Obligation(None)
        elif not isinstance(node, n.Attribute):
            for child in children(node):
                yield from self.of(child)
            for condition in self._preconditions(node) if isinstance(node, n.Call) else self._bounds(node):
                if condition is None:
                    yield Obligation(None)
                else:
                    text = printed(self._closed(b.tree(condition)))
                    is_usable = not self.bound or (isinstance(node, n.Call) and self._has_trigger(condition, text))
                    yield Obligation(text, is_usable)

    def _inside(self, wrap: Callable[[n.Expr], n.Expr]) -> "_Walk":
        return evolve(self, around=(*self.around, wrap))

    def _closed(self, condition: n.Expr) -> n.Expr:
        for wrap in reversed(self.around):
            condition = wrap(condition)
        return condition

    def _has_trigger(self, condition: b.TreeOrText, closed: str) -> bool:
        """Whether each bound variable is an index in the condition, or is drawn from a collection around it.

        Otherwise Dafny could not use the quantified condition for the call that it is to guard.
        """
        inner, whole = parse_expression(printed(b.tree(condition))), parse_expression(closed)
        if inner is None or whole is None:
            return False
        indices = [e.indices[0] for e in walk(inner.expression) if isinstance(e, n.Index) and len(e.indices) == 1]
        members = [e.operands[0] for e in walk(whole.expression) if isinstance(e, n.Comparison) and "in" in e.operators]
        return self.bound <= {node.name for node in indices + members if isinstance(node, n.Name)}

    def _text(self, node: n.Node) -> str:
        return one_line(self.source[node.start : node.end])

    def _assuming(self, node: n.Expr, holds: bool = True) -> "_Walk":
        return self._given(self._text(node) if holds else b.negation(self._text(node)))

    def _in_turn(self, operands: tuple[n.Expr, ...], holds: bool) -> Iterator[Obligation]:
        for operand in operands[:-1]:
            yield from self.of(operand)
            self = self._assuming(operand, holds)
        yield from self.of(operands[-1])

    def _branches(self, node: n.IfExpr) -> Iterator[Obligation]:
        for branch in node.branches:
            yield from self.of(branch.guard)
            yield from self._assuming(branch.guard).of(branch.body)
            self = self._assuming(branch.guard, False)
        yield from self.of(node.otherwise)

    def _bound(self, node: n.Quantifier | n.Comprehension) -> Iterator[Obligation]:
        variables = [binder.variable for binder in node.binders]
        bound = self.bound | {variable.name for variable in variables}
        inner = evolve(self._inside(partial(b.quantifier, "forall", variables)), bound=bound)
        for binder in node.binders:
            if binder.source:
                yield from inner.of(binder.source)
                inner = inner._given(b.binary(binder.variable.name, "in", self._text(binder.source)))
            if binder.range:
                yield from inner.of(binder.range)
                inner = inner._assuming(binder.range)
        for part in (node.body,) if isinstance(node, n.Quantifier) else filter(None, (node.key, node.term)):
            yield from inner.of(part)

    def _given(self, condition: b.TreeOrText) -> "_Walk":
        return self._inside(partial(b.implication, [condition]))

    def _preconditions(self, call: n.Call) -> Iterator[b.TreeOrText | None]:
        function = self.found.target(call.callee)
        if not isinstance(function, Symbol) or isinstance(function.declaration, d.Field):
            written = function.type if isinstance(function, n.Variable) else None
            if not (isinstance(written, n.ArrowType) and written.arrow == "->"):
                yield b.call(b.member(self._text(call.callee), "requires"), [self._text(a) for a in call.arguments])
            return
        declared, arguments = signature(function), bindings(function, call)
        for parameter, wanted in zip(declared.parameters, declared.parameter_types, strict=True):
            if parameter in arguments:
                yield from self._membership(arguments[parameter], wanted)
        if not function.is_function:
            return
        values = {parameter: self._text(argument) for parameter, argument in arguments.items()}
        receiver = self._text(call.callee.target) if isinstance(call.callee, n.Member) else "this"
        for parameter in declared.parameters:
            if parameter.default and parameter not in values:
                resolution(function).part(parameter.default)
                default = Quotation(function, function, resolution(function), parameter.default)
                if text := transplant(default, self.symbol, values, receiver):
                    values[parameter] = text
        for holder, clause in clauses(function, "requires"):
            resolution(function).part(clause)
            for part in conjuncts(clause.expressions[0]):
                yield transplant(Quotation(function, holder, resolution(function), part), self.symbol, values, receiver)

    def _membership(self, value: n.Expr, wanted: Type) -> Iterator[b.TreeOrText | None]:
        actual = self.found.type_of(value)
        if expand(actual).nullable and is_reference(wanted) and not expand(wanted).nullable:
            yield b.binary(self._text(value), "!=", "null")
        for subset in narrowings(actual, wanted):
            declaration = subset.symbol and subset.symbol.declaration
            if subset.symbol and isinstance(declaration, d.TypeDeclaration):
                assert declaration.constraint and declaration.variable
                resolution(subset.symbol).part(declaration.constraint)
                constraint = Quotation(subset.symbol, subset.symbol, resolution(subset.symbol), declaration.constraint)
                yield transplant(constraint, self.symbol, {declaration.variable: self._text(value)})
            else:
                yield b.binary(self._text(value), ">=", "0")

    def _bounds(self, node: n.Node) -> Iterator[b.TreeOrText | None]:
        if isinstance(node, n.Index | n.Slice | n.Update | n.Member):
            shape, target = representation(self.found.type_of(node.target)), self._text(node.target)
            if shape.nullable:
                yield b.binary(target, "!=", "null")
            yield from self._selection(node, shape, target)
        elif isinstance(node, n.Name):
            # In a member of a datatype, a bare destructor selects from `this`.
            if cases := _some_cases(self.found.target(node)):
                yield b.disjunction([f"{case.name}?" for case in cases])
        elif isinstance(node, n.Binary) and node.operator in ("/", "%"):
            if not (isinstance(node.right, n.Literal) and node.right.text.strip("0._x")):
                zero = "0.0" if representation(self.found.type_of(node.right)).name == "real" else "0"
                yield b.binary(self._text(node.right), "!=", zero)
        elif isinstance(node, n.Cast) and node.operator == "as":
            source, result = representation(self.found.type_of(node.operand)), self.found.type_of(node.type)
            if result.symbol or not (result.name == "real" or (result.name == "int" and source.name != "real")):
                yield None
        elif isinstance(node, n.Split | n.FieldUpdate) or (
            isinstance(node, n.Binary) and node.operator in ("<<", ">>")
        ):
            yield None
        elif isinstance(node, n.Builtin) and node.name == "seq":
            yield b.binary(self._text(node.operands[0]), ">=", "0")

    def _selection(
        self, node: n.Index | n.Slice | n.Update | n.Member, shape: Type, target: str
    ) -> Iterator[b.TreeOrText | None]:
        length = b.member(target, "Length") if shape.rank else b.cardinality(target)
        if isinstance(node, n.Member):
            if cases := _some_cases(self.found.target(node)):
                yield b.disjunction([b.member(target, f"{case.name}?") for case in cases])
        elif isinstance(node, n.Slice):
            if limits := [self._text(limit) for limit in (node.low, node.high) if limit]:
                yield b.comparison(["0", *limits, length], ["<="] * (len(limits) + 1))
        elif shape.name in ("seq", "array"):
            yield b.within(self._text(node.indices[0] if isinstance(node, n.Index) else node.index), length)
        elif isinstance(node, n.Index) and shape.name in ("map", "imap"):
            yield b.binary(self._text(node.indices[0]), "in", target)
        elif isinstance(node, n.Index) and shape.rank:
            for axis, index in enumerate(node.indices):
                yield b.within(self._text(index), b.member(target, f"Length{axis}"))
        elif shape.name not in ("map", "imap") and not (isinstance(node, n.Index) and shape.name == "multiset"):
            yield None


def _some_cases(selector: object) -> tuple[Symbol, ...]:
    """The cases that have a destructor, unless all of its datatype's do."""
    cases = selector.constructors if isinstance(selector, Selector) and selector.kind == "destructor" else ()
    return cases if cases and len(cases) < len(constructors(cases[0].owner or cases[0])) else ()
