"""Users' text in Markdown, where it stays text."""

import re

from dafny_binding.cli.terminal import printable

# A code host also makes links of `@name` and `#1`.
_PUNCTUATION = re.compile(r"[\\`*_\[\]<>&|~#@]")
_QUOTED = re.compile(r"`([^`]*)`")


def escaped(text: str) -> str:
    return _PUNCTUATION.sub(r"\\\g<0>", printable(text))


def code(text: str) -> str:
    """A code span, whose fence is longer than any run of backticks in it."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {printable(text)} {fence}" if "`" in text else f"`{printable(text)}`"


def message(text: str) -> str:
    """One of our messages, in which backticks quote code."""
    parts = _QUOTED.split(text)
    return "".join(code(part) if index % 2 and part else escaped(part) for index, part in enumerate(parts))
