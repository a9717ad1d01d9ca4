"""The output formats of `check`."""

from importlib import import_module
from typing import Protocol, TextIO

from dafny_binding.engine.results import FileResult

_WRITERS = {"text": "TextWriter", "json": "JsonWriter", "sarif": "SarifWriter", "github": "GitHubWriter"}
FORMATS = tuple(_WRITERS)


class Writer(Protocol):
    def write(self, result: FileResult) -> None: ...

    def finish(self, *, baselined: int) -> None:
        """`baselined` is the number of findings that a baseline kept out of the results."""


def writer(name: str, stream: TextIO, *, verbose: bool) -> Writer:
    kind = getattr(import_module(f"{__name__}.{name}"), _WRITERS[name])
    made: Writer = kind(stream, verbose=verbose) if name == "text" else kind(stream)
    return made
