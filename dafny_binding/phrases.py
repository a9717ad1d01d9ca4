"""Parts of messages."""

import re
from collections.abc import Sequence

_COMMAND = re.compile(r"^[^\S\n]*:(?=:)|##(?=\[)", re.MULTILINE)
_UNSAFE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def listed(names: Sequence[str], conjunction: str = "and") -> str:
    """`a`, `b` and `c`."""
    quoted = [f"`{name}`" for name in names]
    return f"{', '.join(quoted[:-1])} {conjunction} {quoted[-1]}" if len(quoted) > 1 else "".join(quoted)


def excerpt(text: str, most: int = 60) -> str:
    """Source text on one line, short enough for a message."""
    line = " ".join(text[: 20 * most].split())
    return line if len(line) <= most else line[: most - 3] + "..."


def counted(count: int, noun: str) -> str:
    """Such as "1 file" or "2,000 files"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def printable(text: str) -> str:
    """One line, of the same length, that cannot move the cursor or reorder what is around it."""
    return _UNSAFE.sub("\ufffd", text)


def inert(text: str) -> str:
    """Text in which GitHub Actions finds no command: no line starts with `::`, and none holds `##[`."""
    return _COMMAND.sub(r"\g<0>\\", text)
