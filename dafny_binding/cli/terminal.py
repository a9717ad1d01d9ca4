"""Talking to a terminal: exit statuses, colour, and keeping users' text from acting as control codes."""

import io
import os
import sys
from contextlib import suppress
from typing import TextIO

from dafny_binding.errors import InputError
from dafny_binding.phrases import inert, printable

CLEAN, FINDINGS, COULD_NOT_RUN = 0, 1, 2

_STYLES = {"bold": "1", "dim": "2", "red": "1;31", "green": "1;32", "yellow": "1;33", "blue": "1;34", "cyan": "1;36"}


class Painter:
    """Colours text, if the stream is a terminal that wants it."""

    def __init__(self, stream: TextIO) -> None:
        understands = os.name != "nt" or "WT_SESSION" in os.environ or "TERM_PROGRAM" in os.environ
        wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        self.enabled = stream.isatty() and understands and wanted

    def __call__(self, style: str, text: str) -> str:
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if self.enabled and text else text


def say(*lines: str) -> None:
    """Prints lines that hold users' text."""
    print(inert("\n".join(lines)))


def complain(message: str) -> None:
    with suppress(OSError):  # There is nowhere left to say so.
        print(inert(f"dafny-binding: {printable(' '.join(message.splitlines()))}"), file=sys.stderr)


def prepare_streams() -> None:
    """What goes to a file or a pipe is UTF-8 in any locale. Raises `InputError` if there is no standard output."""
    if sys.stderr is None:
        # Otherwise `print` would send complaints to standard output, and the next file opened would get the number 2.
        sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: PTH123, SIM115
        os.set_inheritable(sys.stderr.fileno(), True)
    if sys.stdout is None:
        raise InputError("standard output is closed")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")


def finish_output() -> None:
    """Drops the output that cannot be written, or the flush at exit would fail again, aloud."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
