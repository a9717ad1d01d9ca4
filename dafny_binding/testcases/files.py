"""Tests as they are written: lines of JSON, or a Dafny file of fixtures."""

import json
import re
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path

from attrs import field, frozen

from dafny_binding.errors import InputError
from dafny_binding.sources.decoding import read_text, shown_path
from dafny_binding.syntax import File, parse_source
from dafny_binding.syntax.limits import MAX_NUMBER_DIGITS

TESTS_SUFFIX = ".tests.jsonl"
NEGATIVE_NAME = "mutated_testcases.jsonl"

_KEYS = ("input", "output", "valid", "method", "after")
_MAX_NESTING = 200
_MAX_CASES = 50_000
_LONG_NUMBER = re.compile(rf"(?<![0-9])[0-9]{{{MAX_NUMBER_DIGITS}}}")
_LINE_BREAK = re.compile(r"\r\n?|\n")
_BRACKETS = re.compile(r'"(?:[^"\\]|\\.)*+"?|[\[\]{}]')
_JSON_START = re.compile(r'\s*(?://[^\r\n]*\s*)*+[\[{"]')


@frozen
class JsonTest:
    """One line. A number with a fraction or an exponent is a `Decimal`, so that nothing is rounded."""

    line: int
    input: Mapping[str, object]
    output: object = None
    has_output: bool = False
    valid: bool = True
    method: str | None = None
    after: Mapping[str, object] = field(factory=dict)


@frozen(eq=False)
class Examples:
    """The lines of a JSONL file, or a parsed file of `fixtures`. Two are equal if they were read from the same text."""

    origin: str
    text: str = field(repr=False)
    cases: tuple[JsonTest, ...] = field(default=(), repr=False)
    fixtures: File | None = field(default=None, repr=False)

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
    if not _JSON_START.match(text) and not (name.endswith(".jsonl") and not re.search(r"\bmethod\s", text)):
        return Examples(origin, text, fixtures=_fixtures(text, origin))
    lines = [(number, line.strip()) for number, line in enumerate(_LINE_BREAK.split(text), 1)]
    wanted = [(number, line) for number, line in lines if line.strip("\x1a") and not line.startswith("//")]
    if len(wanted) > _MAX_CASES:
        raise InputError(f"{origin}:{wanted[_MAX_CASES][0]}: a file may have at most {_MAX_CASES:,} tests")
    return Examples(origin, text, tuple([_case(*line, origin, name == NEGATIVE_NAME) for line in wanted]))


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


def _case(number: int, line: str, origin: str, negative: bool) -> JsonTest:
    try:
        return _checked(number, _decoded(line), negative)
    except ValueError as error:
        raise InputError(f"{origin}:{number}: {error}") from None


def _decoded(line: str) -> object:
    depth = 0
    for token in _BRACKETS.findall(line) if line.count("[") + line.count("{") > _MAX_NESTING else ():
        depth += (token in "[{") - (token in "]}")
        if depth > _MAX_NESTING:
            raise ValueError(f"this nests deeper than {_MAX_NESTING} levels")
    integer = _integer if _LONG_NUMBER.search(line) else int
    try:
        return json.loads(
            line, parse_int=integer, parse_float=_decimal, parse_constant=_refuse, object_pairs_hook=_without_repeats
        )
    except json.JSONDecodeError as error:
        if line.startswith("["):
            raise ValueError("this is a JSON array; write each test as an object on a line of its own") from None
        if error.pos >= len(line):
            raise ValueError("the line ends in the middle of its JSON; write each test on one line") from None
        raise ValueError(f"not valid JSON at column {error.colno}: {error.msg.removesuffix(' at').lower()}") from None


def _checked(number: int, data: object, negative: bool) -> JsonTest:
    if not isinstance(data, dict):
        raise ValueError('a test is an object on a line of its own, such as {"input": {"x": 1}, "output": 2}')
    for key in data:
        if key not in _KEYS and (meant := _likely(key)) and meant not in data:
            raise ValueError(f"`{key}` is not a key of a test; did you mean `{meant}`?")
    if "input" not in data:
        raise ValueError("this test has no `input`")
    for key, kind, words in (
        ("input", dict, "an object, with a key for each parameter"),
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
    return JsonTest(number, data["input"], data.get("output"), "output" in data, valid, method, after)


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
