"""Which fields of a datatype value or a tuple an expression depends on, through functions, lets and patterns.

As in `flow`, the answer errs towards more: a use that is not understood depends on the whole value.
"""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from dafny_binding.semantics.names.members import Selector, expand
from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import constructors, signature, versions
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.vacuity.flow import THIS
from dafny_binding.semantics.vacuity.occurrences import Occurrence, arguments, readable_body
from dafny_binding.syntax import children
from dafny_binding.syntax import nodes as n

Selection: TypeAlias = tuple[str, ...]
"""The fields that lead to a part of a value. The last may be a test such as `Some?`, which reads no field."""

WHOLE: Selection = ()

RECEIVER = n.Variable(0, 0, "this")
"""Stands for `this` where a parameter is expected."""

# Past these, the rest of the value is taken to be read. Real states nest three or four deep.
_MAX_FIELDS = 6
_MAX_CALLS = 200


class _Passed(NamedTuple):
    """A part of the value that is given to a function, as a parameter or as `THIS`."""

    function: Symbol
    parameter: n.Variable | str
    part: Selection


class SelectionReader:
    """A reader of one declaration's resolved expressions, for what they take from one value.

    The value is a variable or `THIS`. With `is_result`, the function's own application stands for it too. Without
    `follows_parts`, a field that is passed to a function is taken to be read whole.
    """

    def __init__(
        self, symbol: Symbol, value: n.Variable | str | None, *, is_result: bool = False, follows_parts: bool = True
    ) -> None:
        self._deepest = _MAX_FIELDS if follows_parts else 0
        self._target = resolution(symbol).target
        self._own = versions(symbol) if is_result and symbol.is_function else ()
        self._names: dict[object, Selection] = {value: WHOLE} if value else {}

    def read(self, expressions: Iterable[n.Expr]) -> set[Selection]:
        """The parts on which the expressions depend. Variables that they bind are remembered for the next call."""
        found, passed = self._direct(expressions)
        seen = set(passed)
        for function, parameter, part in passed:
            if WHOLE in found or len(seen) > _MAX_CALLS:
                return {WHOLE}
            if len(part) > self._deepest:
                found.add(part)
            elif part not in found:
                direct, further = _use_of(function, parameter)
                found.update([part + inner for inner in direct])
                calls = [call._replace(part=part + call.part) for call in further]
                passed += [call for call in calls if call not in seen]
                seen.update(calls)
        return found

    def bind(self, pattern: n.Pattern, subject: n.Expr) -> set[Selection]:
        """Remembers what a pattern's variables stand for, and gives the parts that matching it depends on."""
        part = self._selection(subject)
        return self.read([subject]) if part is None else self._matched(pattern, part)

    def _direct(self, expressions: Iterable[n.Expr]) -> tuple[set[Selection], list[_Passed]]:
        found: set[Selection] = set()
        passed: list[_Passed] = []
        pending: list[n.Node] = list(expressions)
        while pending and WHOLE not in found:
            node = pending.pop()
            if (part := self._selection(node)) is not None:
                found.add(part)
            elif isinstance(node, n.Call):
                pending += self._call(node, passed)
            elif isinstance(node, n.Let):
                pending += self._let(node, found)
            elif isinstance(node, n.MatchExpr) and (part := self._selection(node.subject)) is not None:
                for case in node.cases:
                    found |= self._matched(case.pattern, part)
                    pending.append(case.body)
            elif isinstance(node, n.Name):
                target = self._target(node)
                if THIS in self._names and isinstance(target, Symbol) and _needs_receiver(target):
                    found.add(WHOLE)
            elif not isinstance(node, n.Literal | n.Attribute | n.TypeExpr):
                pending += children(node)
        return found, passed

    def _selection(self, node: n.Node) -> Selection | None:
        """The part that an expression names outright."""
        fields: Selection = ()
        while isinstance(node, n.Member) and _is_selector(self._target(node)):
            fields, node = (node.name, *fields), node.target
        if isinstance(node, n.Name):
            target = self._target(node)
            if _is_selector(target):
                return (node.name, *fields) if THIS in self._names else None
            start = self._names.get(target)
        elif isinstance(node, n.Call):
            start = WHOLE if self._target(node.callee) in self._own else None
        else:
            start = self._names.get(THIS) if isinstance(node, n.This) else None
        return None if start is None else start + fields

    def _call(self, node: n.Call, passed: list[_Passed]) -> list[n.Node]:
        """Notes the parts that a call passes on, and gives what is left to read."""
        callee = self._target(node.callee)
        if not isinstance(callee, Symbol) or not callee.is_function or (given := arguments(callee, node)) is None:
            return children(node)
        if THIS in self._names and THIS not in given and not callee.is_static:
            passed.append(_Passed(callee, THIS, WHOLE))
        left: list[n.Node] = [node.depth] if node.depth else []
        for parameter, argument in given.items():
            part = self._selection(argument)
            if part is None:
                left.append(argument)
            else:
                passed.append(_Passed(callee, parameter, part))
        return left

    def _let(self, node: n.Let, found: set[Selection]) -> list[n.Node]:
        left: list[n.Node] = [node.body]
        for step in node.steps:
            if isinstance(step, n.VarDecl) and step.operator == ":=" and len(step.patterns) == len(step.values):
                for pattern, value in zip(step.patterns, step.values, strict=True):
                    part = self._selection(value)
                    if part is None:
                        left.append(value)
                    else:
                        found |= self._matched(pattern, part)
            elif isinstance(step, n.VarDecl | n.Assign):
                left += step.values
        return left

    def _matched(self, whole: n.Pattern, start: Selection) -> set[Selection]:
        found: set[Selection] = set()
        pending = [(whole, start)]
        for pattern, part in pending:
            case = self._target(pattern)
            if isinstance(pattern, n.Variable) and case is None:
                self._names[pattern] = part
            elif isinstance(pattern, n.OrPattern):
                pending += [(option, part) for option in pattern.options]
            elif isinstance(case, Symbol) and case.owner and case in case.owner.constructors:
                found.add((*part, f"{case.name}?"))
                if isinstance(pattern, n.ConstructorPattern):
                    pairs = zip(pattern.arguments, signature(case).parameters, strict=False)
                    pending += [(inner, (*part, field.name)) for inner, field in pairs]
            elif isinstance(pattern, n.ConstructorPattern) and not pattern.name:
                pending += [(inner, (*part, str(number))) for number, inner in enumerate(pattern.arguments)]
            else:
                found.add(part)
        return found


def selection_of(expression: Occurrence, value: n.Variable) -> Selection | None:
    """The part of a variable's value that an expression names outright, or None."""
    fields: Selection = ()
    found = expression.meaning()
    while isinstance(found.node, n.Member | n.Name) and _is_selector(found.target):
        fields = (found.node.name, *fields)
        receiver = found.at(found.node.target) if isinstance(found.node, n.Member) else found.values.get(THIS)
        if receiver is None:
            return fields if value is RECEIVER else None
        found = receiver.meaning()
    return fields if found.target is value or (value is RECEIVER and isinstance(found.node, n.This)) else None


def _use_of(function: Symbol, parameter: n.Variable | str) -> tuple[set[Selection], list[_Passed]]:
    """What a function's own text takes from one of its arguments, and what it passes on."""
    key = (_use_of, parameter)
    if key not in function.memo:
        # A function that makes a datatype of it is an abstraction, which hides fields on purpose.
        result = expand(signature(function).result).symbol
        body = None if result and constructors(result) else readable_body(function)
        function.memo[key] = SelectionReader(function, parameter)._direct([body]) if body else ({WHOLE}, [])
    found: tuple[set[Selection], list[_Passed]] = function.memo[key]
    return found


def _is_selector(target: object) -> bool:
    return isinstance(target, Selector) and target.kind != "builtin"


def _needs_receiver(member: Symbol) -> bool:
    return not member.is_static and (member.is_function or member.kind == "const")
