"""Signatures and tests that a task gives in Python."""

import ast
import re
from collections.abc import Collection

from dafny_binding.generate.tasks import values
from dafny_binding.generate.tasks.draft import DraftParameter, DraftSignature, DraftTest, Found, Unusable
from dafny_binding.semantics.types.model import BOOL, INT, REAL, STRING, UNKNOWN, Type
from dafny_binding.testcases.python_asserts import NotConstant, Vocabulary, parse_python, read_asserts

_SIMPLE = {
    "int": INT,
    "float": REAL,
    "bool": BOOL,
    "str": STRING,
    "ListNode": values.LINKED_LIST,
    "TreeNode": values.TREE,
}
_GENERIC = {"list": "seq", "sequence": "seq", "iterable": "seq", "set": "set", "frozenset": "set"}
_LEETCODE = Vocabulary(wrappers=("list_node", "tree_node"), comparisons=("is_same_list", "is_same_tree"))
_DEFINITION = re.compile(r"^[ \t]*def[ \t]+(\w+)[ \t]*\(", re.MULTILINE)
# A header is a line or two, and each colon in it costs a parse.
_MAX_HEADER_CHARACTERS = 2_000


def python_signature(code: str, name: str | None = None) -> DraftSignature:
    """Of the function of this name, or else of the last one. The code may stop after the header. Raises `Unusable`."""
    starts = [match.start() for match in _DEFINITION.finditer(code) if name in (None, match[1])]
    if not starts:
        raise Unusable(f"its code does not define {f'`{name}`' if name else 'a function'}")
    function = _header(code[starts[-1] : starts[-1] + _MAX_HEADER_CHARACTERS].lstrip())
    arguments = function.args
    if arguments.vararg or arguments.kwarg:
        raise Unusable(f"`{function.name}` takes any number of arguments")
    formals = [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs]
    parameters = tuple([DraftParameter(a.arg, _type(a.annotation)) for a in formals if a.arg != "self"])
    if len({parameter.name for parameter in parameters}) < len(parameters):
        raise Unusable(f"two parameters of `{function.name}` have one name")
    if not _is_none(function.returns):
        return DraftSignature(function.name, parameters, _type(function.returns))
    for parameter in parameters:
        if parameter.type != STRING and parameter.type.name in ("seq", values.LINKED_LIST.name, values.TREE.name):
            return DraftSignature(function.name, parameters, changed=parameter.name)
    raise Unusable(f"`{function.name}` returns nothing")


def python_tests(code: str, functions: Collection[str]) -> Found:
    """The `assert`s on a function that goes by any of these names."""
    found = read_asserts(code, _LEETCODE)
    tests, unread = [], [f"test line {line.line}: {line.reason}" for line in found.unread]
    for call in found.calls:
        place = f"test line {call.line}"
        if call.function in functions:
            tests.append(DraftTest(place, call.arguments, call.keywords, call.expected, call.tolerance))
        else:
            unread.append(f"{place}: it tests `{call.function}`")
    return Found(tuple(tests), tuple(unread))


def _header(text: str) -> ast.FunctionDef:
    for end in re.finditer(r":|$", text, re.MULTILINE):
        try:
            function = parse_python(f"{text[: end.start()]}: pass").body[0]
        except NotConstant:
            continue
        if isinstance(function, ast.FunctionDef):
            return function
    raise Unusable(f"its signature is not valid Python: {text.splitlines()[0][:80]}")


def _type(annotation: ast.expr | None) -> Type:
    """Unknown where Dafny has no counterpart, so that the tests decide."""
    match annotation:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return _SIMPLE.get(name) or _applied(name.lower(), [])
        case ast.Constant(value=str(text)):
            try:
                statements = parse_python(text).body
            except NotConstant:
                return UNKNOWN
            return _type(statements[0].value) if statements and isinstance(statements[0], ast.Expr) else UNKNOWN
        case ast.Subscript(value=ast.Name(id=name) | ast.Attribute(attr=name), slice=inner):
            return _applied(name.lower(), inner.elts if isinstance(inner, ast.Tuple) else [inner])
        case ast.BinOp(op=ast.BitOr()):
            return _applied("union", [annotation.left, annotation.right])
    return UNKNOWN


def _applied(name: str, arguments: list[ast.expr]) -> Type:
    types = [_type(argument) for argument in arguments]
    first, second, *_ = (*types, UNKNOWN, UNKNOWN)
    if name in _GENERIC:
        return Type(_GENERIC[name], (first,))
    if name in ("dict", "mapping"):
        return Type("map", (first, second))
    if name == "tuple" and types:
        is_open = len(types) == 1 or getattr(arguments[1], "value", None) is ...
        return values.sequence(first) if is_open else Type("tuple", tuple(types))
    if name == "optional":
        return values.option(first)
    if name == "union" and len(types) == 2 and any(map(_is_none, arguments)):
        return values.option(second if _is_none(arguments[0]) else first)
    return UNKNOWN


def _is_none(annotation: ast.expr | None) -> bool:
    return isinstance(annotation, ast.Constant) and annotation.value is None
