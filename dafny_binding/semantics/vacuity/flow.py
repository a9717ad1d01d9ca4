"""What the value of an expression depends on, through functions, lets and binders.

The answer errs towards more, so a variable that is not in it cannot affect the value.
"""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from dafny_binding.semantics.names.members import Selector, representation
from dafny_binding.semantics.names.resolution import Resolution, resolution
from dafny_binding.semantics.names.signatures import clauses, implementation, signature, versions
from dafny_binding.semantics.symbols import Symbol, per_symbol
from dafny_binding.syntax import children
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax import nodes as n

Path: TypeAlias = tuple[n.Variable | Symbol | str, ...]
"""A parameter or `THIS`, and the fields that lead from it to an object."""

THIS = "this"
ELEMENTS = "elements"
RESULT = "result"
"""A function's own application in its postcondition."""
ANYTHING = "anything"
"""Stands for what could not be resolved."""

_MAX_PATH = 4
_MAX_READS = 48
_MAX_REVISITS = 8


class Read(NamedTuple):
    """A read of the current heap: a `field` or the `ELEMENTS` of the object at `path`. None stands for any."""

    path: Path | None
    field: Symbol | str | None


Source: TypeAlias = n.Variable | Read | str


def sources(symbol: Symbol, expression: n.Expr) -> set[Source]:
    """For part of a resolved clause or body: the variables, the reads and the constants above that it depends on."""
    walk = _Walk(symbol, versions(symbol) if symbol.is_function else (), None)
    walk.run(expression)
    return walk.found


def path_of(symbol: Symbol, expression: n.Expr | None) -> Path | None:
    """Where an object is, if the expression names it outright. No expression means `this`."""
    return _Walk(symbol, (), {}).path(expression)


_Summary = frozenset[Source]


def _summarise(start: Symbol) -> None:
    """Stores what the values of a function and its callees depend on.

    It is the least fixed point, so passing a parameter round a recursion does not count as using it.
    """
    partial: dict[Symbol, _Summary] = {}
    callers: dict[Symbol, dict[Symbol, None]] = {}
    visits: dict[Symbol, int] = {}
    pending: dict[Symbol, None] = {start: None}
    while pending:
        function, _ = pending.popitem()
        visits[function] = visits.get(function, 0) + 1
        summary, awaited = _summary(function, partial) if visits[function] < _MAX_REVISITS else (_all(function), {})
        for callee in awaited:
            callers.setdefault(callee, {})[function] = None
        summary |= partial.get(function, frozenset())
        if summary != partial.get(function, frozenset()):
            pending.update(callers.get(function, {}))
        partial[function] = summary
        fresh = [callee for callee in awaited if callee not in partial]
        if fresh:
            # It is redone after its new callees, once for them all.
            pending[function] = None
            for callee in fresh:
                pending.pop(callee, None)
                pending[callee] = None
    for function, summary in partial.items():
        function.memo[_summarise] = summary


def _summary(function: Symbol, partial: dict[Symbol, _Summary]) -> tuple[_Summary, dict[Symbol, None]]:
    """By what is known so far, with the unfinished functions on which more may depend."""
    holder = implementation(function)
    body = holder and holder.routine.body
    if not isinstance(body, n.Expr) or function.declaration.damage or (holder and "assume" in holder.piece.words):
        return _all(function), {}
    if resolution(function).part(body).unresolved:
        return _all(function), {}
    inputs: set[Source] = {*signature(function).parameters, *([] if function.is_static else [THIS])}
    may_read = bool(clauses(function, "reads")) or _is_automatic(function)
    walk = _Walk(function, (), partial)
    walk.run(body, None if may_read else inputs)
    if not may_read:
        return frozenset(inputs & walk.found), {} if inputs <= walk.found else walk.awaited
    reads = {source for source in walk.found if isinstance(source, Read)}
    # What `Valid()` frames is the object's representation, which is free by design.
    reads |= _framed(function) if function.name == "Valid" else set()
    if len(reads) > _MAX_READS:
        reads = {Read(None, None)}
    return frozenset((inputs & walk.found) | reads), walk.awaited


def _all(function: Symbol) -> _Summary:
    return frozenset({THIS, *signature(function).parameters, *_framed(function)})


def _framed(function: Symbol) -> set[Read]:
    """Whatever the `reads` clauses allow."""
    if function.declaration.damage == "header" or _is_automatic(function):
        return {Read(None, None)}
    found, reads = resolution(function), set()
    for _, clause in clauses(function, "reads"):
        found.part(clause)
        for entry in clause.expressions:
            holder = entry.target if isinstance(entry, n.FieldFrame) else entry
            shape = representation(found.type_of(holder)) if holder else None
            is_one_object = shape is None or bool(shape.symbol or shape.rank)
            reads.add(Read(path_of(function, holder) if is_one_object else None, None))
    return reads if len(reads) <= _MAX_READS else {Read(None, None)}


def _is_automatic(function: Symbol) -> bool:
    return bool(function.owner and function.owner.declaration.attribute("autocontracts", "@AutoContracts"))


class _Walk:
    """A walk backwards from a value to what it needs. The flag beside a node says that it is under `old`."""

    def __init__(self, symbol: Symbol, own: tuple[Symbol, ...], partial: dict[Symbol, _Summary] | None) -> None:
        self.found: set[Source] = set()
        self.awaited: dict[Symbol, None] = {}
        self._symbol = symbol
        self._resolution: Resolution = resolution(symbol)
        self._own = own
        self._partial = partial
        self._pending: list[tuple[n.Node, bool]] = []
        self._lets: dict[n.Variable, tuple[n.Expr, bool] | None] = {}
        self._paths: dict[n.Variable, Path | None] = {}

    def run(self, expression: n.Expr, enough: set[Source] | None = None) -> None:
        pending, found, target_of = self._pending, self.found, self._resolution.target
        pending.append((expression, False))
        while pending:
            node, is_old = pending.pop()
            if isinstance(node, n.Name | n.Member):
                target = target_of(node)
                if not isinstance(target, n.Variable):
                    self._member(node, target, is_old)
                elif target in self._lets:
                    pending += filter(None, [self._lets[target]])
                    self._lets[target] = None
                elif target not in found:
                    found.add(target)
                    if enough and target in enough and len(found) >= len(enough) and enough <= found:
                        return
            elif isinstance(node, n.Comparison | n.Logical):
                pending += [(operand, is_old) for operand in reversed(node.operands)]
            elif isinstance(node, n.Binary):
                pending += ((node.right, is_old), (node.left, is_old))
            elif isinstance(node, n.Call):
                self._call(node, is_old)
            elif not isinstance(node, n.Literal | n.Attribute | n.TypeExpr | n.Variable):
                self._other(node, is_old)

    def path(self, node: n.Expr | None) -> Path | None:
        fields: list[Symbol] = []
        while node is not None and not isinstance(node, n.This):
            target = self._resolution.target(node)
            if isinstance(node, n.Builtin) and node.name == "old":
                node = node.operands[0]
            elif isinstance(target, n.Variable):
                if target not in self._paths:
                    self._paths[target] = (target,) if target in _parameters(self._symbol) else None
                return _extended(self._paths[target], tuple(reversed(fields)))
            elif isinstance(target, Symbol) and isinstance(target.declaration, d.Field) and not target.is_static:
                if target.declaration.value or len(fields) > _MAX_PATH:
                    return None
                fields.append(target)
                node = node.target if isinstance(node, n.Member) else None
            else:
                return None
        return _extended((THIS,), tuple(reversed(fields)))

    def _other(self, node: n.Node, is_old: bool) -> None:
        if isinstance(node, n.This):
            self.found.add(THIS)
        elif isinstance(node, n.Let):
            self._let(node, is_old)
            return
        elif isinstance(node, n.Index | n.Slice) and not is_old:
            shape = representation(self._resolution.type_of(node.target))
            if shape.rank or shape.is_unknown:
                self.found.add(Read(self.path(node.target), ELEMENTS))
        elif isinstance(node, n.Builtin):
            is_old = is_old or (node.name == "old" and not node.label)
            if node.name == "unchanged":
                for entry in node.operands:
                    holder = entry.target if isinstance(entry, n.FieldFrame) else entry
                    held = representation(self._resolution.type_of(holder)) if holder else None
                    self.found.add(Read(self.path(holder) if held is None or held.symbol or held.rank else None, None))
            if node.name == "seq" and not isinstance(node.operands[-1], n.Lambda) and not is_old:
                self.found.add(Read(None, None))
        self._pending += [(child, is_old) for child in children(node)]

    def _let(self, node: n.Let, is_old: bool) -> None:
        for step in node.steps:
            if isinstance(step, n.VarDecl) and step.operator == ":=" and len(step.patterns) == len(step.values):
                for pattern, value in zip(step.patterns, step.values, strict=True):
                    if isinstance(pattern, n.Variable):
                        self._lets[pattern], self._paths[pattern] = (value, is_old), self.path(value)
                    else:
                        self._pending.append((value, is_old))
            elif isinstance(step, n.VarDecl | n.Assign):
                self._pending += [(value, is_old) for value in step.values]
        self._pending.append((node.body, is_old))

    def _member(self, node: n.Name | n.Member, target: object, is_old: bool) -> None:
        receiver = node.target if isinstance(node, n.Member) else None
        if target is None:
            self.found.add(ANYTHING)
        elif isinstance(target, Symbol) and not is_old:
            if target.kind == "var":
                self.found.add(Read(self.path(receiver), target))
            elif target.is_function and clauses(target, "reads"):
                self.found.add(Read(None, None))
        elif isinstance(target, Selector) and target.kind == "builtin" and not is_old:
            shape = representation(self._resolution.type_of(receiver)) if receiver else None
            if shape is None or shape.symbol or shape.name == "arrow":
                self.found |= {target.name, Read(None, None)}
        if receiver is not None:
            self._pending.append((receiver, is_old))
        elif isinstance(target, Selector) or (isinstance(target, Symbol) and not target.is_static):
            self.found.add(THIS)

    def _call(self, node: n.Call, is_old: bool) -> None:
        callee = self._resolution.target(node.callee)
        if not isinstance(callee, Symbol) or not callee.is_function:
            self._pending += [(child, is_old) for child in children(node)]
            is_constructor = isinstance(callee, Symbol) and isinstance(callee.declaration, d.Constructor)
            written = callee.type if isinstance(callee, n.Variable) else None
            if not (is_old or is_constructor or (isinstance(written, n.ArrowType) and written.arrow != "~>")):
                self.found.add(Read(None, None))
            return
        summary = callee.memo.get(_summarise)
        if callee in self._own:
            self.found.add(RESULT)
            summary = _all(callee)
        elif summary is None and self._partial is None:
            _summarise(callee)
            summary = callee.memo[_summarise]
        elif summary is None:
            assert self._partial is not None
            self.awaited[callee] = None
            summary = self._partial.get(callee, frozenset())
        parameters = signature(callee).parameters
        named = {name: argument for name, argument in zip(node.names, node.arguments, strict=False) if name}
        arguments: dict[object, n.Expr | None] = dict(zip(parameters, node.arguments, strict=False))
        if named:
            arguments = dict(list(arguments.items())[: len(node.arguments) - len(named)])
            arguments.update({parameter: named[parameter.name] for parameter in parameters if parameter.name in named})
        if len(arguments) != len(node.arguments) or (
            len(arguments) < len(parameters)
            and not all(isinstance(p.default, n.Literal) for p in parameters if p not in arguments)
        ):
            # A default value may mention any other argument, or the heap.
            self._pending += [(child, is_old) for child in children(node)]
            self.found.add(Read(None, None))
            arguments = {}
        arguments[THIS] = node.callee.target if isinstance(node.callee, n.Member) else None
        for source, argument in arguments.items():
            if source in summary and argument is not None:
                self._pending.append((argument, is_old))
            elif source in summary and not callee.is_static:
                self.found.add(THIS)
        if node.depth:
            self._pending.append((node.depth, is_old))
        if is_old:
            return
        for source in summary:
            if isinstance(source, Read):
                path = source.path
                start = self.path(arguments[path[0]]) if path and path[0] in arguments else None
                self.found.add(Read(_extended(start, path[1:]) if path else None, source.field))


@per_symbol
def _parameters(symbol: Symbol) -> frozenset[n.Variable]:
    return frozenset(signature(symbol).parameters)


def _extended(path: Path | None, fields: Path) -> Path | None:
    return (*path, *fields) if path and len(path) + len(fields) <= _MAX_PATH else None
