"""`--format github`: workflow commands, which GitHub Actions shows as annotations."""

from typing import TextIO

from dafny_binding.cli.formats.checkout import checkout_path
from dafny_binding.engine.results import FileResult
from dafny_binding.phrases import printable

_LEVELS = {"error": "error", "warning": "warning", "information": "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


class GitHubWriter:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, result: FileResult) -> None:
        file = checkout_path(result.path).as_posix()
        if result.error:
            self._command("error", {"file": file, "title": "dafny-binding"}, result.error)
        for d in result.diagnostics:
            if d.severity in _LEVELS:
                # GitHub takes columns only within one line, and its end column is inclusive.
                columns = (
                    {"col": d.column, "endColumn": max(d.column, d.end_column - 1)} if d.line == d.end_line else {}
                )
                place = {"file": file, "line": d.line, "endLine": d.end_line, **columns}
                self._command(_LEVELS[d.severity], {**place, "title": d.code}, d.message)

    def finish(self, *, baselined: int) -> None:
        pass

    def _command(self, level: str, properties: dict[str, object], message: str) -> None:
        listed = ",".join(f"{name}={str(value).translate(_IN_PROPERTY)}" for name, value in properties.items())
        self._stream.write(printable(f"::{level} {listed}::{message.translate(_IN_MESSAGE)}") + "\n")
