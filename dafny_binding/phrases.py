"""Parts of messages."""

import re
from collections.abc import Sequence

_COMMAND = re.compile(r"^[^\S\n]*:(?=:)|##(?=\[)", re.MULTILINE)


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


def inert(text: str) -> str:
    """Text in which GitHub Actions finds no command: no line starts with `::`, and none holds `##[`."""
    return _COMMAND.sub(r"\g<0>\\", text)
