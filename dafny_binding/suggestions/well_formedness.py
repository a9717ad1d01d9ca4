"""What must hold for an expression to be well-formed, as Dafny text."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from attrs import evolve, frozen

from dafny_binding.semantics.names.members import Selector, expand, representation
from dafny_binding.semantics.names.resolution import Resolution, resolution
from dafny_binding.semantics.names.signatures import clauses, constructors, signature
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.assignability import is_reference, narrowings
from dafny_binding.semantics.types.model import Type
from dafny_binding.suggestions import expressions as x
from dafny_binding.suggestions.spellings import Quotation, transplant
from dafny_binding.syntax import children
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax import nodes as n


class Obligation(NamedTuple):
    """`text` stands on its own, and is None where the condition cannot be put into words. A `presentable` one would
    make sense as a guard: a function's precondition, or a bound outside any quantifier."""

    text: str | None
    presentable: bool = False


def obligations(symbol: Symbol, found: Resolution, source: str, node: n.Expr) -> Iterator[Obligation]:
    """In the order of evaluation, so that each is well-formed given those before it. The spans are in `source`."""
    return _Walk(symbol, found, source, lambda text: text, frozenset()).of(node)


def bindings(function: Symbol, call: n.Call) -> dict[n.Variable, n.Expr]:
    """The argument of each parameter that is given one."""
    parameters = signature(function).parameters
    by_name = {parameter.name: parameter for parameter in parameters}
    names = call.names or (None,) * len(call.arguments)
    given = zip(parameters, names, call.arguments, strict=False)
    return {by_name.get(name or "", parameter): argument for parameter, name, argument in given}


@frozen
class _Walk:
    symbol: Symbol
    found: Resolution
    source: str
    close: Callable[[str], str]
    """Puts a condition under the quantifiers and the assumptions that lead to this place."""
    bound: frozenset[str]

    def of(self, node: n.Node) -> Iterator[Obligation]:
        if isinstance(node, n.Logical):
            yield from self._in_turn(node.operands, node.operator == "&&")
        elif isinstance(node, n.Binary) and node.operator in ("==>", "<=="):
            yield from self._in_turn((node.left, node.right)[:: 1 if node.operator == "==>" else -1], True)
        elif isinstance(node, n.IfExpr):
            yield from self._branches(node)
        elif isinstance(node, n.Quantifier | n.Comprehension):
            yield from self._bound(node)
        elif isinstance(node, n.Builtin) and node.name == "old":
            yield from evolve(self, close=lambda text: self.close(f"old({text})")).of(node.operands[0])
        elif isinstance(node, n.Let | n.MatchExpr | n.Lambda):
            if isinstance(node, n.MatchExpr) or any(True for child in children(node) for _ in self.of(child)):
                yield Obligation(None)
        elif not isinstance(node, n.Attribute):
            for child in children(node):
                yield from self.of(child)
            for text in self._preconditions(node) if isinstance(node, n.Call) else self._bounds(node):
                yield Obligation(text and self.close(text), not self.bound or self._has_trigger(node, text))

    def _has_trigger(self, node: n.Node, condition: str | None) -> bool:
        """Without one, Dafny could not use a quantified precondition for the call that it is to guard."""
        if not isinstance(node, n.Call) or condition is None:
            return False
        closed = self.close(condition)
        return all(f"[{name}]" in condition or f" {name} in " in closed for name in self.bound)

    def _text(self, node: n.Node, least: int = x.OPEN_ENDED) -> str:
        return x.enclosed(x.one_line(self.source[node.start : node.end]), least)

    def _assuming(self, node: n.Expr, holds: bool = True) -> "_Walk":
        return self._given(self._text(node) if holds else f"!{self._text(node, x.ATOM)}")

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
        declared = ", ".join(self.source[v.start : v.type.end if v.type else v.end] for v in variables)
        names = {variable.name for variable in variables}
        inner = evolve(self, close=lambda text: self.close(f"forall {declared} :: {text}"), bound=self.bound | names)
        for binder in node.binders:
            if binder.source:
                yield from inner.of(binder.source)
                inner = inner._given(f"{binder.variable.name} in {self._text(binder.source, x.SUM)}")
            if binder.range:
                yield from inner.of(binder.range)
                inner = inner._assuming(binder.range)
        for part in (node.body,) if isinstance(node, n.Quantifier) else filter(None, (node.key, node.term)):
            yield from inner.of(part)

    def _given(self, condition: str) -> "_Walk":
        return evolve(self, close=lambda text: self.close(x.implication([condition], text)))

    def _preconditions(self, call: n.Call) -> Iterator[str | None]:
        function = self.found.target(call.callee)
        if not isinstance(function, Symbol) or isinstance(function.declaration, d.Field):
            written = function.type if isinstance(function, n.Variable) else None
            if not (isinstance(written, n.ArrowType) and written.arrow == "->"):
                yield f"{self._text(call.callee, x.ATOM)}.requires({', '.join(map(self._text, call.arguments))})"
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
            for part in x.conjuncts(clause.expressions[0]):
                yield transplant(Quotation(function, holder, resolution(function), part), self.symbol, values, receiver)

    def _membership(self, value: n.Expr, wanted: Type) -> Iterator[str | None]:
        actual = self.found.type_of(value)
        if expand(actual).nullable and is_reference(wanted) and not expand(wanted).nullable:
            yield f"{self._text(value, x.SUM)} != null"
        for subset in narrowings(actual, wanted):
            declaration = subset.symbol and subset.symbol.declaration
            if subset.symbol and isinstance(declaration, d.TypeDeclaration):
                assert declaration.constraint and declaration.variable
                resolution(subset.symbol).part(declaration.constraint)
                constraint = Quotation(subset.symbol, subset.symbol, resolution(subset.symbol), declaration.constraint)
                yield transplant(constraint, self.symbol, {declaration.variable: self._text(value)})
            else:
                yield f"{self._text(value, x.SUM)} >= 0"

    def _bounds(self, node: n.Node) -> Iterator[str | None]:
        if isinstance(node, n.Index | n.Slice | n.Update | n.Member):
            shape, target = representation(self.found.type_of(node.target)), self._text(node.target, x.ATOM)
            if shape.nullable:
                yield f"{target} != null"
            yield from self._selection(node, shape, target)
        elif isinstance(node, n.Binary) and node.operator in ("/", "%"):
            if not (isinstance(node.right, n.Literal) and node.right.text.strip("0._x")):
                zero = "0.0" if representation(self.found.type_of(node.right)).name == "real" else "0"
                yield f"{self._text(node.right, x.SUM)} != {zero}"
        elif isinstance(node, n.Cast) and node.operator == "as":
            source, result = representation(self.found.type_of(node.operand)), self.found.type_of(node.type)
            if result.symbol or not (result.name == "real" or (result.name == "int" and source.name != "real")):
                yield None
        elif isinstance(node, n.Split | n.FieldUpdate) or (
            isinstance(node, n.Binary) and node.operator in ("<<", ">>")
        ):
            yield None
        elif isinstance(node, n.Builtin) and node.name == "seq":
            yield f"{self._text(node.operands[0], x.SUM)} >= 0"

    def _selection(
        self, node: n.Index | n.Slice | n.Update | n.Member, shape: Type, target: str
    ) -> Iterator[str | None]:
        length = f"{target}.Length" if shape.rank else f"|{target}|"
        if isinstance(node, n.Member):
            selector = self.found.target(node)
            cases = selector.constructors if isinstance(selector, Selector) and selector.kind == "destructor" else ()
            if cases and shape.symbol and len(cases) < len(constructors(shape.symbol)):
                yield " || ".join(f"{target}.{case.name}?" for case in cases)
        elif isinstance(node, n.Slice):
            if limits := [self._text(limit, x.SUM) for limit in (node.low, node.high) if limit]:
                yield " <= ".join(["0", *limits, length])
        elif shape.name in ("seq", "array"):
            yield f"0 <= {self._text(node.indices[0] if isinstance(node, n.Index) else node.index, x.SUM)} < {length}"
        elif isinstance(node, n.Index) and shape.name in ("map", "imap"):
            yield f"{self._text(node.indices[0], x.SUM)} in {target}"
        elif isinstance(node, n.Index) and shape.rank:
            for axis, index in enumerate(node.indices):
                yield f"0 <= {self._text(index, x.SUM)} < {length}{axis}"
        elif shape.name not in ("map", "imap") and not (isinstance(node, n.Index) and shape.name == "multiset"):
            yield None
