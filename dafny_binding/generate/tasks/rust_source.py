"""Signatures and tests that a task gives in Rust. The grammar is in rust.lark."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from dafny_binding.generate.tasks import values
from dafny_binding.generate.tasks.draft import DraftParameter, DraftSignature, DraftTest, Found, Unusable
from dafny_binding.semantics.types.model import BOOL, CHAR, INT, NAT, REAL, STRING, Type

if TYPE_CHECKING:
    from lark import Lark, Tree

_SIMPLE = {
    **{f"i{size}": INT for size in (8, 16, 32, 64, 128, "size")},
    **{f"u{size}": NAT for size in (8, 16, 32, 64, 128, "size")},
    "f32": REAL,
    "f64": REAL,
    "bool": BOOL,
    "char": CHAR,
    "String": STRING,
    "str": STRING,
    "ListNode": values.LINKED_LIST,
    "TreeNode": values.TREE,
}
_COLLECTIONS = {
    "Vec": "seq",
    "VecDeque": "seq",
    "HashSet": "set",
    "BTreeSet": "set",
    "HashMap": "map",
    "BTreeMap": "map",
}
_POINTERS = ("Box", "Rc", "RefCell")
_CONSTANTS = {"true": True, "false": False, "None": None}
_CONVERSIONS = ("to_string", "to_owned", "to_vec", "into", "clone", "as_str")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "0": "\0", "\\": "\\", "'": "'", '"': '"'}
_MAX_REPETITION = 1_000_000

_HEADER = re.compile(r"^[ \t]*(?:pub[ \t]+)?(fn[ \t]+(?:r#)?(\w+)(?:\[[^\]{]*\]|[^{;`])*)", re.MULTILINE)
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F_]+)\}|x([0-9a-fA-F]{2})|(\n\s*)|(.))")
# Comments and strings are matched so that no statement starts or ends within one.
_OPAQUE = r"""//[^\n]*|r\#"[\s\S]*?"\#|"(?:[^"\\]|\\[\s\S])*+"|'(?:[^'\\]|\\.)'"""
_ASSERTION = re.compile(rf"""{_OPAQUE}|(\bassert(?:_eq|_ne)?!(?:{_OPAQUE}|;(?=\s*\w+\s*\])|[^;}}])*+)""")
_DOCTEST = re.compile(r"^[ \t]*///[ \t]*>>>(.*)\n[ \t]*///(.*)", re.MULTILINE)


class _Unreadable(ValueError):
    pass


def rust_signature(code: str, name: str | None = None) -> DraftSignature:
    """Of the function of this name, or else of the last one. Raises `Unusable`."""
    headers = [match for match in _HEADER.finditer(code) if match[2] != "main" and name in (None, match[2])]
    if not headers:
        raise Unusable(f"its code does not define {f'`{name}`' if name else 'a function'}")
    try:
        *_, formals, returned = _parsed(headers[-1][1], "signature").children
        if any(formal.data == "receiver" for formal in formals.children):
            raise _Unreadable("it is a method of an object")
        written = {formal.children[0].removeprefix("r#"): formal.children[1] for formal in formals.children}
        parameters = tuple([DraftParameter(name, _type(node)) for name, node in written.items()])
        if returned is not None and (returned.data != "tuple_type" or returned.children):
            return DraftSignature(headers[-1][2], parameters, _type(returned))
    except _Unreadable as error:
        raise Unusable(f"the signature of `{headers[-1][2]}` cannot be used: {error}") from None
    changed = [name for name, node in written.items() if node.data == "mutable_type"]
    if not changed:
        raise Unusable(f"`{headers[-1][2]}` returns nothing")
    return DraftSignature(headers[-1][2], parameters, changed=changed[0])


def rust_tests(code: str, functions: Collection[str]) -> Found:
    """The `assert_eq!` and `assert!` statements on a function that goes by any of these names."""
    statements = [match[1] for match in _ASSERTION.finditer(code) if match[1]]
    return _tests("test", statements, functions)


def rust_examples(prompt: str, functions: Collection[str]) -> Found:
    """The examples of a doc comment: a call after `>>>`, and its answer on the next line."""
    return _tests("example", [f"assert_eq!({call}, {answer})" for call, answer in _DOCTEST.findall(prompt)], functions)


def _tests(noun: str, statements: list[str], functions: Collection[str]) -> Found:
    tests, unread = [], []
    for number, statement in enumerate(statements, 1):
        try:
            arguments, expected = _assertion(_parsed(statement, "expression"), functions)
            tests.append(DraftTest(f"{noun} {number}", arguments, expected=expected))
        except (ValueError, TypeError, OverflowError) as error:
            unread.append(f"{noun} {number}: {error}")
    return Found(tuple(tests), tuple(unread))


def _assertion(statement: Tree[Any], functions: Collection[str]) -> tuple[tuple[object, ...], object]:
    if statement.data != "call" or len(statement.children) < 2:
        raise _Unreadable("it asserts nothing")
    macro, first, *rest = statement.children
    if _names(macro) == ["assert_eq"] and rest:
        sides = [first, rest[0]]
    elif _names(macro) != ["assert"]:
        raise _Unreadable("it does not say which value is expected")
    elif first.data == "equality":
        sides = first.children
    elif first.data == "denial":
        sides = [first.children[0], _parsed("false", "expression")]
    else:
        sides = [first, _parsed("true", "expression")]
    for call, expected in (sides, reversed(sides)):
        if call.data == "call" and _names(call.children[0])[-1] in functions:
            return tuple(map(_value, call.children[1:])), _value(expected)
    raise _Unreadable("it does not compare the function's result with a value")


@cache
def _parser() -> Lark:
    from lark import Lark

    grammar = files(__package__).joinpath("rust.lark").read_text("utf-8")
    return Lark(grammar, parser="lalr", start=["signature", "expression"])


def _parsed(text: str, start: str) -> Any:
    from lark import UnexpectedInput

    try:
        return _parser().parse(text, start)
    except UnexpectedInput as error:
        rest = " ".join(text[error.pos_in_stream :].split())
        raise _Unreadable(f"the Rust at `{rest[:30]}` is not a plain type or value") from None


def _names(path: Tree[Any]) -> list[str]:
    """`Vec` and `new`, for `Vec::<isize>::new`."""
    return [part.removeprefix("r#") for part in path.children if isinstance(part, str)]


def _type(node: Any) -> Type:
    if node.data == "mutable_type":
        return _type(node.children[0])
    if node.data == "slice_type":
        return values.sequence(_type(node.children[0]))
    if node.data == "tuple_type":
        parts = tuple(map(_type, node.children))
        return values.sequence(parts[0]) if len(parts) == 1 else Type("tuple", parts)
    name, arguments = _names(node.children[0])[-1], tuple(map(_type, node.children[1:]))
    if name in _SIMPLE and not arguments:
        return _SIMPLE[name]
    if name in _COLLECTIONS and len(arguments) == (2 if _COLLECTIONS[name] == "map" else 1):
        return Type(_COLLECTIONS[name], arguments)
    if name == "Option" and len(arguments) == 1:
        return values.option(arguments[0])
    if name in _POINTERS and len(arguments) == 1:
        return arguments[0]
    raise _Unreadable(f"Dafny has no counterpart of `{name}`")


def _value(node: Any) -> Any:
    match node.data, node.children:
        case "number", [text]:
            return _number(text)
        case "string" | "character", [text]:
            return _ESCAPE.sub(_unescaped, text[1:-1])
        case "raw_string", [text]:
            return text[1:].strip("#")[1:-1]
        case "negation", [operand]:
            return -_value(operand)
        case "items", items:
            return list(map(_value, items))
        case "tuple", items:
            return tuple(map(_value, items))
        case "repetition", [item, times]:
            value = _value(item)
            if len(repr(value)) * _number(times) > 10 * _MAX_REPETITION:
                raise _Unreadable("repetition makes too many items")
            return [value] * int(_number(times))
        case "conversion", [operand, method] if method in _CONVERSIONS:
            return _value(operand)
        case "cast", [operand, target] if target in ("f32", "f64"):
            return _value(operand)
        case "constant", [path] if _names(path)[-1] in _CONSTANTS:
            return _CONSTANTS[_names(path)[-1]]
        case "call", [path, *arguments]:
            return _constructed(_names(path), list(map(_value, arguments)))
    raise _Unreadable("a value would have to be computed by running it")


def _constructed(names: list[str], arguments: list[Any]) -> object:
    match names[-2:], arguments:
        case (([*_, "Some"] | ["String", "from"] | ["Box", "new"]), [value]):
            if value is None:
                raise _Unreadable("`Some(None)` cannot be told from `None`")
            return value
        case ["String", "new"], []:
            return ""
        case [collection, "new" | "from"], [] | [list()] if collection in _COLLECTIONS:
            items = arguments[0] if arguments else []
            return dict(items) if _COLLECTIONS[collection] == "map" else items
    raise _Unreadable(f"`{'::'.join(names)}` would have to be run")


def _number(text: str) -> int | float:
    digits = re.sub(r"[iu](8|16|32|64|128|size)$", "", text).replace("_", "")
    if digits[:2] in ("0x", "0o", "0b"):
        return int(digits, 0)
    return int(digits) if digits.isdigit() else float(digits.removesuffix("f32").removesuffix("f64"))


def _unescaped(escape: re.Match[str]) -> str:
    if digits := escape[1] or escape[2]:
        return chr(int(digits.replace("_", ""), 16))
    if escape[3]:
        return ""
    if escape[4] not in _ESCAPES:
        raise _Unreadable(f"Rust has no escape `{escape[0]}`")
    return _ESCAPES[escape[4]]
