"""Tests written as Python's `assert` lines. The text is parsed and never run.

>>> call = read_asserts("assert area(2, height=3 * 4) == 24").calls[0]
>>> call.function, call.arguments, call.keywords, call.expected
('area', (2,), {'height': 12}, 24)
"""

import ast
import math
import operator
import re
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping
from textwrap import dedent
from typing import Any

from attrs import Factory, field, frozen

from dafny_binding.errors import InputError
from dafny_binding.syntax.limits import MAX_FILE_BYTES, MAX_NUMBER_DIGITS

# What one operator may make. LeetCode's largest inputs have 100,000 items.
_MAX_ITEMS = 1_000_000
_MAX_BITS = 3 * MAX_NUMBER_DIGITS
_MAX_DEPTH = 100
_SHOWN_CHARACTERS = 100
_LINE_BREAK = re.compile(r"\r\n?|\n")
_OPERATORS: Mapping[type, Callable[[Any, Any], object]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
}
_COLLECTIONS: Mapping[str, Callable[[Any], object]] = {"list": list, "tuple": tuple, "set": set, "dict": dict}


@frozen
class AssertedCall:
    """A call, and the value that it should give.

    Values are None, bool, int, finite float, str, list, tuple, set and dict. `assert f(x)` expects True, and
    `assert not f(x)` False. `tolerance` is how far off the answer may be, where the line allows that.
    """

    line: int
    function: str
    arguments: tuple[object, ...]
    keywords: Mapping[str, object]
    expected: object
    tolerance: float | None = None


@frozen
class UnreadLine:
    """An `assert` that is no call on constants with a constant answer. `text` is the start of its line."""

    line: int
    text: str
    reason: str


@frozen
class Asserts:
    """Every `assert` of a text is in one of the two, but for `assert True`, which tests nothing."""

    calls: tuple[AssertedCall, ...]
    unread: tuple[UnreadLine, ...]


@frozen
class Vocabulary:
    """The names that a data set adds to Python's literals."""

    constants: Mapping[str, object] = field(factory=dict)
    wrappers: Collection[str] = ()
    """Functions that stand for their one argument, such as `list_node([1, 2])`."""
    comparisons: Collection[str] = ()
    """Functions that stand for `==` on their two arguments."""


class NotConstant(ValueError):
    """The text is not a value that can be known without running it. The message says why."""


def read_asserts(text: str, vocabulary: Vocabulary | None = None) -> Asserts:
    """Reads the `assert`s at the top level and in functions. Lines count from 1. Raises `InputError` past 32 MB."""
    if len(text) > MAX_FILE_BYTES:
        raise InputError(f"the tests are larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    lines = _LINE_BREAK.split(text.removeprefix("\ufeff"))
    calls, unread = [], []
    for line, found in _asserts(lines):
        try:
            if isinstance(found, str):
                raise NotConstant(found)
            calls.append(_asserted(line, found, _Evaluator(vocabulary or Vocabulary())))
        except NotConstant as error:
            unread.append(UnreadLine(line, lines[line - 1].strip()[:_SHOWN_CHARACTERS], str(error)))
    return Asserts(tuple(calls), tuple(unread))


def read_constant(text: str, vocabulary: Vocabulary | None = None) -> object:
    """The value of literals and arithmetic on them. Raises `NotConstant`."""
    match parse_python(text.strip()).body:
        case [ast.Expr(value=value)]:
            return _Evaluator(vocabulary or Vocabulary()).value(value)
    raise NotConstant("this is not one value")


def parse_python(text: str) -> ast.Module:
    """Raises `NotConstant` if the text is not Python."""
    try:
        with warnings.catch_warnings(action="ignore"):  # Python warns of an escape such as "\d".
            return ast.parse(text)
    except SyntaxError as error:
        raise NotConstant(f"this is not valid Python: {error.msg}") from None
    except ValueError as error:
        raise NotConstant(f"this is not valid Python: {error}") from None
    except (RecursionError, MemoryError):
        raise NotConstant("this nests too deeply") from None


def _asserts(lines: list[str]) -> Iterator[tuple[int, ast.expr | str]]:
    """The line of each `assert`, with its condition or the reason why it has none."""
    try:
        module = parse_python(dedent("\n".join(lines)))
    except NotConstant:
        # One broken line should not cost the others. Without the structure, only the least indented are sure to run.
        wanted = {number: line for number, line in enumerate(lines, 1) if re.match(r"\s*assert\b", line)}
        margin = min((len(line) - len(line.lstrip()) for line in wanted.values()), default=0)
        for number, line in wanted.items():
            try:
                statements = parse_python(line.strip()).body
            except NotConstant as error:
                yield number, str(error)
                continue
            for _, found in _within(statements, always_runs=not line[margin].isspace()):
                yield number, found
    else:
        yield from _within(module.body, always_runs=True)


def _within(statements: list[ast.stmt], *, always_runs: bool) -> Iterator[tuple[int, ast.expr | str]]:
    for statement in statements:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            yield from _within(statement.body, always_runs=always_runs)
        elif isinstance(statement, ast.Assert) and always_runs:
            if not (isinstance(statement.test, ast.Constant) and statement.test.value is True):
                yield statement.lineno, statement.test
        else:
            for line in sorted(node.lineno for node in ast.walk(statement) if isinstance(node, ast.Assert)):
                yield line, "it stands in a loop or a branch"


def _asserted(line: int, condition: ast.expr, evaluator: "_Evaluator") -> AssertedCall:
    left, right, tolerance = _sides(condition, evaluator)
    call = _tested_call(left, evaluator.vocabulary)
    if call is None:
        call, right = _tested_call(right, evaluator.vocabulary), left
    if call is None:
        raise NotConstant("it does not compare a call's own result with a value")
    arguments = tuple([evaluator.value(argument) for argument in call.args])
    keywords = {}
    for keyword in call.keywords:
        if keyword.arg is None or keyword.arg in keywords:
            raise NotConstant("its keyword arguments are unpacked or repeated")
        keywords[keyword.arg] = evaluator.value(keyword.value)
    return AssertedCall(line, _name(call), arguments, keywords, evaluator.value(right), tolerance)


def _sides(condition: ast.expr, evaluator: "_Evaluator") -> tuple[ast.expr, ast.expr, float | None]:
    """The two things that should be equal, and the tolerance."""
    match condition:
        case ast.Compare(left=left, ops=[ast.Eq() | ast.Is()], comparators=[right]):
            return left, right, None
        case ast.Compare(
            left=ast.Call(args=[ast.BinOp(left=left, op=ast.Sub(), right=right)]) as distance,
            ops=[ast.Lt() | ast.LtE()],
            comparators=[bound],
        ) if _name(distance) in ("abs", "fabs"):
            return left, right, float(evaluator.number(bound))
        case ast.Call(args=[left, right]) if _name(condition) == "isclose":
            bounds = {keyword.arg: evaluator.number(keyword.value) for keyword in condition.keywords}
            size = abs(evaluator.number(right if _tested_call(left, evaluator.vocabulary) else left))
            return left, right, float(max(bounds.get("rel_tol", 1e-9) * size, bounds.get("abs_tol", 0)))
        case ast.Call(args=[left, right]) if _name(condition) in evaluator.vocabulary.comparisons:
            return left, right, None
        case ast.Call():
            return condition, ast.Constant(True), None
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return operand, ast.Constant(False), None
    raise NotConstant("it does not say which value is expected")


def _tested_call(node: ast.expr, vocabulary: Vocabulary) -> ast.Call | None:
    """`tuple(f(x))` keeps all of the result, so it is seen through. `set(f(x))` does not."""
    if not isinstance(node, ast.Call) or not _name(node) or _name(node) in vocabulary.wrappers:
        return None
    if _name(node) in ("list", "tuple") and len(node.args) == 1:
        return _tested_call(node.args[0], vocabulary)
    return None if _name(node) in _COLLECTIONS else node


def _name(call: ast.Call) -> str:
    """The last part of what is called: `f` in `Solution().f(x)`."""
    match call.func:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
    return ""


@frozen
class _Evaluator:
    """Works out the constants of one line, within a budget of items."""

    vocabulary: Vocabulary
    _made: list[int] = Factory(list)

    def number(self, node: ast.expr) -> float:
        value = self.value(node)
        if not isinstance(value, int | float) or abs(value) > 1e300:
            raise NotConstant("a tolerance needs numbers of ordinary size")
        return value

    def value(self, node: ast.expr, depth: int = 0) -> object:
        if depth > _MAX_DEPTH:
            raise NotConstant(f"a value nests deeper than {_MAX_DEPTH} levels")
        try:
            value = self._unchecked(node, depth + 1)
        except NotConstant:
            raise
        except (ArithmeticError, TypeError, ValueError) as error:
            raise NotConstant(f"a value cannot be worked out: {error}") from None
        if (
            isinstance(value, bytes | complex)
            or value is ...
            or (isinstance(value, float) and not math.isfinite(value))
        ):
            raise NotConstant(f"Dafny has no value such as {value!r:.20}")
        if isinstance(value, int) and value.bit_length() > _MAX_BITS:
            raise NotConstant("a number is too large")
        return value

    def _unchecked(self, node: ast.expr, depth: int) -> object:
        match node:
            case ast.Constant():
                return node.value
            case ast.List():
                return [self.value(item, depth) for item in node.elts]
            case ast.Tuple():
                return tuple([self.value(item, depth) for item in node.elts])
            case ast.Set():
                return {self.value(item, depth) for item in node.elts}
            case ast.Dict() if None not in node.keys:
                pairs = zip(filter(None, node.keys), node.values, strict=True)
                return {self.value(key, depth): self.value(value, depth) for key, value in pairs}
            case ast.UnaryOp(op=ast.USub() | ast.UAdd()):
                operand: Any = self.value(node.operand, depth)
                return -operand if isinstance(node.op, ast.USub) else +operand
            case ast.BinOp() if type(node.op) in _OPERATORS:
                return self._arithmetic(node.op, self.value(node.left, depth), self.value(node.right, depth))
            case ast.Name(id=name) if name in self.vocabulary.constants:
                return self.vocabulary.constants[name]
            case ast.Name(id=name):
                raise NotConstant(f"`{name}` is not a constant")
            case ast.Call(func=ast.Name(id=name), args=[argument], keywords=[]) if name in self.vocabulary.wrappers:
                return self.value(argument, depth)
            case ast.Call(func=ast.Name(id=name), args=[] | [_], keywords=[]) if name in _COLLECTIONS:
                return _COLLECTIONS[name](self.value(node.args[0], depth) if node.args else ())
            case ast.Call():
                raise NotConstant(f"`{_name(node)}` would have to be run")
        raise NotConstant("a value would have to be computed by running it")

    def _arithmetic(self, operation: ast.operator, left: object, right: object) -> object:
        if isinstance(operation, ast.Pow) and isinstance(left, int) and isinstance(right, int):
            if (left.bit_length() - 1) * right > _MAX_BITS:
                raise NotConstant("a number is too large")
        elif isinstance(operation, ast.Mod) and isinstance(left, str):
            raise NotConstant("a string would have to be formatted")
        elif isinstance(operation, ast.Mult):
            for items, times in ((left, right), (right, left)):
                if isinstance(items, str | list | tuple) and isinstance(times, int):
                    self._made.append(_size(items) * max(times, 0))
            if sum(self._made) > _MAX_ITEMS:
                raise NotConstant(f"repetition makes more than {_MAX_ITEMS:,} items")
        return _OPERATORS[type(operation)](left, right)


def _size(value: object) -> int:
    """The items of a value, at all levels."""
    if isinstance(value, dict):
        return _size(list(value.items()))
    if isinstance(value, list | tuple | set):
        return max(1, sum(map(_size, value)))
    return max(1, len(value)) if isinstance(value, str) else 1
