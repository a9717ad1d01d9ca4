"""`--format json`, written file by file."""

import json
from typing import TextIO

from dafny_binding.engine.results import FileResult, to_json

SCHEMA = 1


class JsonWriter:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._separator = ""
        stream.write(f'{{"schema": {SCHEMA}, "files": [')

    def write(self, result: FileResult) -> None:
        self._stream.write(f"{self._separator}\n{json.dumps(to_json(result))}")
        self._separator = ","

    def finish(self, *, baselined: int) -> None:
        self._stream.write(f'\n], "baselined": {baselined}}}\n')
