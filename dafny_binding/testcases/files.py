"""Tests as they are written: JSON, Python's `assert` lines, or a Dafny file of fixtures; bare, or in fences."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from pathlib import Path

from attrs import evolve, field, frozen

from dafny_binding.errors import InputError
from dafny_binding.phrases import counted
from dafny_binding.sources.decoding import read_text
from dafny_binding.sources.paths import shown_path
from dafny_binding.syntax import File, parse_source
from dafny_binding.syntax.limits import MAX_NUMBER_DIGITS
from dafny_binding.testcases.python_asserts import AssertedCall, UnreadLine, read_asserts

TESTS_SUFFIX = ".tests.jsonl"
NEGATIVE_NAME = "mutated_testcases.jsonl"

_KEYS = ("input", "output", "valid", "method", "after")
_MAX_NESTING = 200
_MAX_CASES = 50_000
_LONG_NUMBER = re.compile(rf"(?<![0-9])[0-9]{{{MAX_NUMBER_DIGITS}}}")
_LINE_BREAK = re.compile(r"\r\n?|\n")
_BRACKETS = re.compile(r'"(?:[^"\\]|\\.)*+"?|[\[\]{}]')
_ARRAY_MARKS = re.compile(f"{_BRACKETS.pattern}|,")
_JSON_START = re.compile(r'\s*(?://[^\r\n]*\s*)*+(?P<opening>[\[{]|"(?!""))')
_BLANK = re.compile(r"(?:[\s\x1a]|//[^\r\n]*)*+")
_METHOD = re.compile(r"\bmethod\s+(?:\{:[^}\n]*\}\s*)*+[\w'?]+\s*[(<]")
_ASSERT = re.compile(r"^[ \t]*assert\b", re.MULTILINE)
_FENCE = re.compile(r"[ \t]*(?:`{3,}|~{3,})[^`]*")
# A float has up to 17 significant digits. One that needs more than these was rounded, as 1 / 3 is.
_MOST_EXACT_DIGITS = 12


@frozen
class JsonTest:
    """One test. A number with a fraction or an exponent is a `Decimal`, so that nothing is rounded.

    `arguments` are given by position, and `input` by name. `function` is what an `assert` calls, by its Python name.
    """

    line: int
    input: Mapping[str, object]
    output: object = None
    has_output: bool = False
    valid: bool = True
    method: str | None = None
    after: Mapping[str, object] = field(factory=dict)
    arguments: tuple[object, ...] = ()
    function: str | None = None

    def named_input(self, parameters: Sequence[str]) -> Mapping[str, object]:
        """All of the input by name. An argument that has no parameter left gets a name such as "argument 3"."""
        named = dict(self.input)
        for index, argument in enumerate(self.arguments):
            has_place = index < len(parameters) and parameters[index] not in named
            named[parameters[index] if has_place else f"argument {index + 1}"] = argument
        return named


@frozen(eq=False)
class Examples:
    """The `cases` of a file of tests, or a parsed file of `fixtures`. Two are equal if their texts are.

    `unread` has the `assert` lines that were left out, since they are no call on constants with a constant answer.
    """

    origin: str
    text: str = field(repr=False)
    cases: tuple[JsonTest, ...] = field(default=(), repr=False)
    fixtures: File | None = field(default=None, repr=False)
    unread: tuple[UnreadLine, ...] = field(default=(), repr=False)

    def omission(self) -> str | None:
        """A sentence on the lines that were left out, if any were."""
        if not self.unread:
            return None
        first, others = self.unread[0], len(self.unread) - 1
        more = f"; the same goes for {counted(others, 'more line')}" if others else ""
        return f"{self.origin}:{first.line}: this `assert` is not used as a test, since {first.reason}{more}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Examples) and (self.origin, self.text) == (other.origin, other.text)

    def __hash__(self) -> int:
        return hash((self.origin, self.text))


def read_examples(path: str) -> Examples:
    """Raises `InputError`, for an empty file too, which is what a failed export leaves."""
    text = read_text(path)
    if not text.strip():
        raise InputError(f"{shown_path(path)}:1: this file has no tests")
    return parse_examples(text, shown_path(path))


def parse_examples(text: str, origin: str) -> Examples:
    """`origin` names the text in errors. Raises `InputError`."""
    text = text.removeprefix("\ufeff")
    name = re.split(r"[\\/]", origin)[-1].lower()
    plain = _LINE_BREAK.sub("\n", text)
    body = _fenced(plain) or plain
    is_json, is_dafny = _JSON_START.match(body), _METHOD.search(body)
    found: Iterator[JsonTest | UnreadLine]
    if not is_json and not is_dafny and (_ASSERT.search(body) or name.endswith(".py")):
        found = _from_python(body)
    elif not is_json and (is_dafny or not name.endswith(".jsonl")):
        return Examples(origin, text, fixtures=_fixtures(text if body is plain else body, origin))
    else:
        found = _from_json(body, origin, negative=name == NEGATIVE_NAME)
    cases: list[JsonTest] = []
    unread: list[UnreadLine] = []
    for test in found:
        if len(cases) + len(unread) == _MAX_CASES:
            raise InputError(f"{origin}:{test.line}: a file may have at most {_MAX_CASES:,} tests")
        if isinstance(test, JsonTest):
            cases.append(test)
        else:
            unread.append(test)
    if unread and not cases:
        raise InputError(f"{origin}:{unread[0].line}: no `assert` can be used as a test; here, {unread[0].reason}")
    return Examples(origin, text, tuple(cases), unread=tuple(unread))


def tests_path(program: str) -> str:
    """Where a program's file of tests is, or would be."""
    return (program[:-4] if program.lower().endswith(".dfy") else program) + TESTS_SUFFIX


def sibling_examples(path: str) -> str | None:
    """The `NAME.tests.jsonl` beside `NAME.dfy`, if there is one."""
    stem = tests_path(path).removesuffix(TESTS_SUFFIX)
    for suffix in (TESTS_SUFFIX, ".tests.JSONL", ".TESTS.JSONL"):
        try:
            if Path(stem + suffix).exists():
                return stem + suffix
        except (OSError, ValueError):
            break
    return None


def _fixtures(text: str, origin: str) -> File:
    source = parse_source(text)
    if source.faults:
        fault = source.faults[0]
        raise InputError(f"{origin}:{source.position(fault.start)[0] + 1}: {fault.message}")
    return File(None, source)


def _fenced(text: str) -> str | None:
    """What stands in Markdown's fences, on the lines where it stood. A fence in a comment among tests is none."""
    if "```" not in text and "~~~" not in text:
        return None
    inside, outside, is_open = [], [], False
    for line in text.split("\n"):
        is_fence = _FENCE.fullmatch(line) is not None
        is_open ^= is_fence
        inside.append(line if is_open and not is_fence else "")
        outside.append("" if is_open else line)
    prose, code = "\n".join(outside), "\n".join(inside)
    has_tests = _METHOD.search(prose) or _ASSERT.search(prose) or _JSON_START.match(prose)
    return None if has_tests or not code.strip() else code


def _from_python(text: str) -> Iterator[JsonTest | UnreadLine]:
    asserts = read_asserts(text)
    for call in asserts.calls:
        test = JsonTest(call.line, call.keywords, arguments=call.arguments, function=call.function)
        yield evolve(test, output=call.expected, has_output=True) if _is_exact(call) else test
    yield from asserts.unread
    if not asserts.calls and not asserts.unread:
        yield UnreadLine(1, "", "nothing is asserted")


def _is_exact(call: AssertedCall) -> bool:
    """Dafny's reals are exact, so a right contract would reject an answer that is only near."""
    values = [call.expected]
    for value in values:
        if isinstance(value, float) and float(f"{value:.{_MOST_EXACT_DIGITS}g}") != value:
            return False
        if isinstance(value, list | tuple | set | dict):
            values += value.items() if isinstance(value, dict) else value
    return call.tolerance is None


def _from_json(text: str, origin: str, *, negative: bool) -> Iterator[JsonTest | UnreadLine]:
    """An item that is a string holds Python, as in a list of `assert` lines."""
    start = _JSON_START.match(text)
    items = _array_items(text, start.end(), origin) if start and start["opening"] == "[" else _lines(text)
    for number, written in items:
        try:
            data = _decoded(written)
            if isinstance(data, str) and _ASSERT.search(data):
                yield from (evolve(test, line=number) for test in _from_python(data))
            else:
                yield _checked(number, data, negative)
        except ValueError as error:
            raise InputError(f"{origin}:{number}: {error}") from None


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line.strip("\x1a") and not line.startswith("//"):
            yield number, line


def _array_items(text: str, start: int, origin: str) -> Iterator[tuple[int, str]]:
    """The text of each item, with the line on which it starts. `start` is just after the array's bracket."""
    number, depth = text.count("\n", 0, start) + 1, 0
    for token in _ARRAY_MARKS.finditer(text, start):
        if depth == 0 and token[0] in ",]":
            item = text[start : token.start()]
            if item.strip():
                yield number + item.removesuffix(item.lstrip()).count("\n"), item.strip()
            number, start = number + item.count("\n"), token.end()
            if token[0] == "]":
                break
        else:
            depth += (token[0] in "[{") - (token[0] in "]}")
    else:
        raise InputError(f"{origin}:{number}: the JSON array is never closed")
    if not _BLANK.fullmatch(text, start):
        raise InputError(f"{origin}:{number}: there is more after the JSON array; a test is an object")


def _decoded(written: str) -> object:
    depth = 0
    for token in _BRACKETS.findall(written) if written.count("[") + written.count("{") > _MAX_NESTING else ():
        depth += (token in "[{") - (token in "]}")
        if depth > _MAX_NESTING:
            raise ValueError(f"this nests deeper than {_MAX_NESTING} levels")
    integer = _integer if _LONG_NUMBER.search(written) else int
    try:
        return json.loads(
            written, parse_int=integer, parse_float=_decimal, parse_constant=_refuse, object_pairs_hook=_without_repeats
        )
    except json.JSONDecodeError as error:
        if written.startswith("["):
            raise ValueError("this is a JSON array, which cannot stand among lines of tests") from None
        if error.pos >= len(written):
            raise ValueError("the line ends in the middle of its JSON; write each test on one line") from None
        place = f"column {error.colno}" if error.lineno == 1 else f"line {error.lineno} of this test"
        raise ValueError(f"not valid JSON at {place}: {error.msg.removesuffix(' at').lower()}") from None


def _checked(number: int, data: object, negative: bool) -> JsonTest:
    if not isinstance(data, dict):
        raise ValueError('a test is an object, such as {"input": {"x": 1}, "output": 2}')
    for key in data:
        if key not in _KEYS and (meant := _likely(key)) and meant not in data:
            raise ValueError(f"`{key}` is not a key of a test; did you mean `{meant}`?")
    if "input" not in data:
        raise ValueError("this test has no `input`")
    for key, kind, words in (
        ("input", (dict, list), "an object, with a key for each parameter, or a list of arguments"),
        ("after", dict, "an object, with a key for each modified parameter"),
        ("valid", bool, "true or false"),
        ("method", str, "a name, as a string"),
    ):
        if key in data and not isinstance(data[key], kind) and (key in ("input", "valid") or data[key] is not None):
            raise ValueError(f"`{key}` should be {words}")
    valid = data.get("valid", True) and not negative
    if not valid and "output" not in data and not data.get("after"):
        raise ValueError("a negative test needs the `output`, or the `after`, that is to be rejected")
    method, after = data.get("method"), data.get("after") or {}
    named, arguments = (data["input"], ()) if isinstance(data["input"], dict) else ({}, tuple(data["input"]))
    return JsonTest(number, named, data.get("output"), "output" in data, valid, method, after, arguments)


def _likely(key: str) -> str | None:
    """Other keys are the user's own, unless one looks like a slip that would silently change the test."""
    from difflib import get_close_matches

    word = key.strip().lower()[:40]
    if word in ("expected", "result", "expected_output"):
        return "output"
    return next(iter(get_close_matches(word, _KEYS, 1, 0.75)), None)


def _integer(text: str) -> int:
    if len(text) > MAX_NUMBER_DIGITS:
        raise ValueError(f"a number has more than {MAX_NUMBER_DIGITS:,} digits")
    return int(text)


def _decimal(text: str) -> Decimal:
    if len(text) > MAX_NUMBER_DIGITS or abs(int(text.lower().partition("e")[2] or 0)) > MAX_NUMBER_DIGITS:
        raise ValueError(f"a number has more than {MAX_NUMBER_DIGITS:,} digits")
    return Decimal(text)


def _refuse(text: str) -> object:
    raise ValueError(f"Dafny's numbers do not include {text}")


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    found: dict[str, object] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key `{key}` is given twice")
        found[key] = value
    return found
