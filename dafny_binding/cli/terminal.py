"""Talking to a terminal: exit statuses, colour, and keeping users' text from acting as control codes."""

import os
import re
import sys
from typing import TextIO

CLEAN, FINDINGS, COULD_NOT_RUN = 0, 1, 2

_STYLES = {"bold": "1", "dim": "2", "red": "1;31", "green": "1;32", "yellow": "1;33", "blue": "1;34", "cyan": "1;36"}
_UNSAFE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


class Painter:
    """Colours text, if the stream is a terminal that wants it."""

    def __init__(self, stream: TextIO) -> None:
        understands = os.name != "nt" or "WT_SESSION" in os.environ or "TERM_PROGRAM" in os.environ
        wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        self.enabled = stream.isatty() and understands and wanted

    def __call__(self, style: str, text: str) -> str:
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if self.enabled and text else text


def printable(text: str) -> str:
    """One line, of the same length, that cannot move the cursor or reorder what is around it."""
    return _UNSAFE.sub("\ufffd", text)


def complain(message: str) -> None:
    print(f"dafny-binding: {printable(' '.join(message.splitlines()))}", file=sys.stderr)
