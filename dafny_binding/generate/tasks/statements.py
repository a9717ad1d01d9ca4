"""The examples that a task's words show.

They are written in three ways, in plain text or Markdown:

    Input: nums = [1, 2], k = 3         total([1, 2], 3) == 6       For k = 3 the output should be 6
    Output: 6

A call may have any kind of arrow or `returns` before its answer, or be a doctest. Tables are in `markdown`.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from dafny_binding.generate.tasks.draft import DraftTest, Found, Unusable
from dafny_binding.testcases.python_asserts import NotConstant, Vocabulary, read_constant

_WORDS = Vocabulary({"true": True, "false": False, "null": None})
_STRING = r"""(?<!\\)"(?:[^"\\\n]|\\.)*+"|(?<![\w\\])'(?:[^'\\\n]|\\.)*+'"""
_DECORATION = re.compile(rf"({_STRING})|^[ \t]*(?:>(?!>> )[ \t]?)+|^[ \t]*(?:```|~~~).*|`|\\(?=[][_*]|$)", re.MULTILINE)
_CURLY_STRING = re.compile(rf'({_STRING})|\u201c([^"\u201d\n]*)\u201d')
_BRACKET = re.compile(rf"{_STRING}|[][(){{}}]|\n[ \t]*\n")
_ATOM = re.compile(rf"{_STRING}|[-+]?[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?(?!\w)|[A-Za-z]+")
# After a value, these show that it was only the start of one: `10^9`, `1,000`, `2 * n`, `1 0 1`.
_CARRIES_ON = re.compile(r"[ \t]*(?:[-+*/%^][ \t]*|\*\*)[\w(]|[.,][0-9]|[ \t]+[-0-9]|\w")
_OPERATOR = re.compile(r"[ \t]*(?:\*\*|[-+*/%^])[ \t]*[\w(]")
_THOUSANDS = re.compile(r",[0-9]{3}")
_NAME = re.compile(r"([^\W\d]\w*)[ \t]*(?:=(?![=>])|:)\s*")
_GAP = re.compile(r"(?:[\s,;]|\band\b|^[ \t]*[-*][ \t])*", re.MULTILINE)

_LABEL = r"[*_]{{0,3}}(?:{})[*_]{{0,3}}[ \t]*:[*_]*"
_INPUT = re.compile(r"^[-*+\d. \t]*" + _LABEL.format("inputs?"), re.MULTILINE | re.IGNORECASE)
_OUTPUT = re.compile(
    r"(?:^[-*+ \t]*|(?<=[ \t]))" + _LABEL.format("(?:expected )?output|expected|result|returns?"),
    re.MULTILINE | re.IGNORECASE,
)
_ARROW = re.compile(
    r"[ \t]*(?:(?:#|//)[ \t]*)?(?:={1,3}>?|-+>|[\u2192\u21d2\u279e\u27f6]"
    r"|(?:should return|should be|returns?|gives|is)\b:?)"
)
_SENTENCE = re.compile(r"^[ \t]*For (.*?),? the (?:output|result) should be", re.MULTILINE)
_CALL = re.compile(r"(?<![\w.])([^\W\d]\w*)\(")
_LEAD_IN = re.compile(r"(?:[-*+\d.\s]|>>>|assert\b)*")
# LeetCode's longest examples have a few thousand characters.
_MAX_EXAMPLE_CHARACTERS = 20_000
# A statement has a few dozen, and each is read to its closing bracket.
_MAX_CALLS = 1_000

# The arguments, the named arguments and the answer.
_Example = tuple[tuple[object, ...], dict[str, object], object]


def examples_in(words: str, function: str) -> Found:
    """Lines are counted from the start of the words."""
    text = undecorated(words)
    found = sorted([*_labelled(text), *_sentences(text), *_calls(text, function)], key=lambda pair: pair[0])
    tests, unread, line, position = [], [], 1, 0
    for start, example in found:
        line, position = line + text.count("\n", position, start), start
        if isinstance(example, str):
            unread.append(f"the example at line {line}: {example}")
        else:
            tests.append(DraftTest(f"the example at line {line}", *example))
    return Found(tuple(tests), tuple(unread))


def called_function(words: str) -> str | None:
    """The function of which the words give the most examples.

    Beside `Input:` and `Output:`, a call within a sentence is taken for a remark on some other function.
    """
    text = undecorated(words)
    calls = _all_calls(text)
    if _INPUT.search(text):
        calls = [call for call in calls if _LEAD_IN.fullmatch(_line_before(text, call))]
    names = [call[1] for call in calls if isinstance(_call_at(text, call), tuple)]
    return max(dict.fromkeys(names), key=names.count, default=None)


def undecorated(words: str) -> str:
    """Without Markdown's quoting, fences, backticks and escapes. Strings and the lines stay as they are."""
    text = _CURLY_STRING.sub(lambda match: match[1] or f'"{match[2]}"', re.sub(r"\r\n?", "\n", words))
    text = _DECORATION.sub(lambda match: match[1] or "", text)
    return re.sub(rf"({_STRING})|(\u2212)|\u00a0", lambda match: match[1] or ("-" if match[2] else " "), text)


def arguments_in(text: str) -> tuple[tuple[object, ...], dict[str, object]]:
    """Of `1, [2]` or `n = 1, items = [2]`, on one line or several. Raises `NotConstant`."""
    arguments: list[object] = []
    keywords: dict[str, object] = {}
    position = _after_gap(text, 0)
    while position < len(text):
        name = _NAME.match(text, position)
        start = name.end() if name else position
        end = _end_of_value(text, start)
        if _OPERATOR.match(text, end) or (name and _THOUSANDS.match(text, end)):
            end = _end_of_arithmetic(text, end)
        value = literal(text[start:end])
        if name and name[1] not in keywords:
            keywords[name[1]] = value
        elif keywords:
            raise NotConstant("its input repeats a name, or has a value without one")
        else:
            arguments.append(value)
        position = _after_gap(text, end)
    return tuple(arguments), keywords


def literal(text: str) -> object:
    """A value in JSON or in Python. Raises `NotConstant`."""
    if re.fullmatch(r"\s*-?[0-9]+(?:,[0-9]+)+(?:\.[0-9]+)?\s*", text):
        raise NotConstant(f"`{text.strip()}` may be one number or several; use no comma, or else brackets")
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return read_constant(text, _WORDS)


def _labelled(text: str) -> Iterator[tuple[int, _Example | str]]:
    starts = list(_INPUT.finditer(text))
    for start, end in zip(starts, [*[match.start() for match in starts[1:]], len(text)], strict=False):
        output = _OUTPUT.search(text, start.end(), end)
        try:
            if output is None:
                raise NotConstant("it has no `Output:`")
            arguments, keywords = arguments_in(text[start.end() : output.start()])
            yield start.end(), (arguments, keywords, _answer(text, output.end(), end))
        except NotConstant as error:
            yield start.end(), str(error)


def _sentences(text: str) -> Iterator[tuple[int, _Example | str]]:
    for match in _SENTENCE.finditer(text):
        try:
            # A remark may stand between the input and the answer: "For n = 15, the sum is 6 the output should be".
            arguments, keywords = arguments_in(re.sub(r", the [^\"']*$", "", match[1]))
            yield match.end(), (arguments, keywords, _answer(text, match.end(), len(text)))
        except NotConstant as error:
            yield match.end(), str(error)


def _calls(text: str, function: str) -> Iterator[tuple[int, _Example | str]]:
    for match in _all_calls(text):
        if match[1] == function and (example := _call_at(text, match)) is not None:
            yield match.start(), example


def _all_calls(text: str) -> list[re.Match[str]]:
    calls = list(_CALL.finditer(text))
    if len(calls) > _MAX_CALLS:
        raise Unusable(f"its words have more than the limit of {_MAX_CALLS:,} calls; put tests in a .tests.jsonl file")
    return calls


def _line_before(text: str, call: re.Match[str]) -> str:
    return text[max(0, call.start() - 80) : call.start()].rpartition("\n")[2]


def _call_at(text: str, call: re.Match[str]) -> _Example | str | None:
    """None if the call is part of a sentence, and no example."""
    before = _line_before(text, call)
    try:
        end = _end_of_value(text, call.end() - 1)
        arrow = _ARROW.match(text, end)
        if arrow is None and not before.rstrip().endswith(">>>"):
            return None
        if arrow is None and re.match(r"[ \t]*(?:#.*)?\n\s*(?:>>>|\"\"\"|''')", text[end : end + 200]):
            return *arguments_in(text[call.end() : end - 1]), None  # A doctest shows None as nothing.
        start = arrow.end() if arrow else text.find("\n", end) + 1 or len(text)
        return *arguments_in(text[call.end() : end - 1]), _answer(text, start, len(text))
    except NotConstant as error:
        return str(error) if _LEAD_IN.fullmatch(before) else None


def _end_of_arithmetic(text: str, position: int) -> int:
    return position + len(re.split(r", |\n|$", text[position:], maxsplit=1)[0])


def _after_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _answer(text: str, start: int, limit: int) -> object:
    """The value at the start, which a remark may follow. In `1 + 9 = 10` it is the last."""
    rest = text[start : min(limit, start + _MAX_EXAMPLE_CHARACTERS)].lstrip(" \t\n*")
    line = rest.partition("\n")[0].rstrip(" \t.*")
    if sum_ := re.fullmatch(r"[-+*/0-9 ]+= *(-?[0-9.]+)", line):
        return literal(sum_[1])
    with suppress(NotConstant):
        if not line.endswith(","):
            return literal(line)
    end = _end_of_value(rest, 0)
    if _CARRIES_ON.match(rest[end:].partition("\n")[0]):
        raise NotConstant(f"`{line[:40]}` is not one plain value")
    return literal(rest[:end])


def _end_of_value(text: str, start: int) -> int:
    if text[start : start + 1] not in ("[", "(", "{"):
        if atom := _ATOM.match(text, start):
            return atom.end()
        raise NotConstant(f"a value is missing before `{' '.join(text[start : start + 20].split())}`")
    depth = 0
    for token in _BRACKET.finditer(text, start, start + _MAX_EXAMPLE_CHARACTERS):
        if token[0].startswith("\n"):
            break
        depth += (token[0] in ("[", "(", "{")) - (token[0] in ("]", ")", "}"))
        if depth == 0:
            return token.end()
    raise NotConstant(f"a bracket is not closed within {_MAX_EXAMPLE_CHARACTERS:,} characters")
