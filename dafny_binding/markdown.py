"""Users' text in Markdown, where it stays text."""

import re

from dafny_binding.phrases import printable

# A code host also makes links of `@name`, `#1` and bare addresses, and formulas of `$x$`.
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$@#!]|:(?=//)|(?<=www)\.")
# At the start of a line, `-` or `1.` would also start a list.
_PARAGRAPH_MARKUP = re.compile(_MARKUP.pattern + r"|[-+.:(){}]")
_QUOTED = re.compile(r"`([^`]+)`")


def escaped(text: str) -> str:
    """Text for the inside of a line or of a table's cell."""
    return _escaped(text, _MARKUP)


def code(text: str) -> str:
    """A code span, whose fence is longer than any run of backticks in it."""
    fence = "`" * (1 + _longest_backticks(text))
    return f"{fence} {printable(text)} {fence}" if "`" in text else f"`{printable(text)}`"


def code_block(text: str, language: str) -> str:
    fence = "`" * max(3, 1 + _longest_backticks(text))
    return f"{fence}{language}\n{text}\n{fence}"


def message(text: str) -> str:
    """One of our messages, in which backticks quote code."""
    return _with_code_spans(text, _MARKUP)


def paragraph(text: str) -> str:
    """A message that stands by itself."""
    return _with_code_spans(" ".join(text.split()), _PARAGRAPH_MARKUP)


def _with_code_spans(text: str, markup: re.Pattern[str]) -> str:
    parts = _QUOTED.split(text)
    # Two spans that touched would read as one run of backticks, and what they hold as Markdown.
    parts[1:-1] = [part or " " for part in parts[1:-1]]
    return "".join(code(part) if index % 2 else _escaped(part, markup) for index, part in enumerate(parts))


def _escaped(text: str, markup: re.Pattern[str]) -> str:
    return markup.sub(r"\\\g<0>", printable(text))


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
