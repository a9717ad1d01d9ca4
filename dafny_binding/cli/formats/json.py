"""`--format json`, written file by file."""

import json
from typing import Any, TextIO

from attrs import asdict

from dafny_binding.engine.pipeline import FileResult
from dafny_binding.engine.report import Diagnostic
from dafny_binding.sources.decoding import shown_path

SCHEMA = 1


class JsonWriter:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._separator = ""
        stream.write(f'{{"schema": {SCHEMA}, "files": [')

    def write(self, result: FileResult) -> None:
        self._stream.write(f"{self._separator}\n{json.dumps(file_fields(result))}")
        self._separator = ","

    def finish(self, *, baselined: int) -> None:
        self._stream.write(f'\n], "baselined": {baselined}}}\n')


def file_fields(result: FileResult) -> dict[str, Any]:
    not_run = {"behaviour": "not-run", "verifier": "not-run"}
    return {
        "path": result.path,
        "spec": result.spec,
        "verifier": result.verifier,
        "error": result.error,
        "components": [
            {**asdict(component, recurse=False), **not_run, **result.surfaces.get(component.name, {})}
            for component in result.report.components
        ],
        "diagnostics": [_diagnostic_fields(diagnostic, result.path) for diagnostic in result.report.diagnostics],
    }


def _diagnostic_fields(diagnostic: Diagnostic, path: str) -> dict[str, Any]:
    fields = asdict(diagnostic, recurse=False)
    fields["related"] = [asdict(r) | {"path": shown_path(r.path) if r.path else path} for r in diagnostic.related]
    if diagnostic.witness is None:
        del fields["witness"]
    return fields
