"""What one sample has paid for, on disk as it comes: replies of the model, and verdicts on them.

A pipeline depends on nothing else that can vary. So to resume is to run it again from the start, and take from here
each step that is asked for in the same words.
"""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

import cattrs

T = TypeVar("T")

SCHEMA = 1


class SampleLog:
    """Lines are only ever added. One that is torn, or of another version, is passed over."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._steps: dict[str, dict[str, Any]] = {}
        data = path.read_bytes() if path.exists() else b""
        self._ends_torn = data[-1:] not in (b"", b"\n")
        for line in data.splitlines():
            with suppress(ValueError, LookupError, TypeError, RecursionError):
                step = json.loads(line)
                if step["schema"] == SCHEMA:
                    self._steps[step["key"]] = step

    def find(self, key: str, kind: type[T]) -> T | None:
        step = self._steps.get(key, {})
        if step.get("kind") == kind.__name__:
            with suppress(LookupError, TypeError, cattrs.BaseValidationError):
                return cattrs.structure(step["value"], kind)
        return None

    def every(self, kind: type[T]) -> Iterator[T]:
        return filter(None, [self.find(key, kind) for key in self._steps])

    def add(self, key: str, value: object) -> None:
        """`value` is an attrs value."""
        step = {"schema": SCHEMA, "key": key, "kind": type(value).__name__, "value": cattrs.unstructure(value)}
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.open("ab") as stream:
            stream.write((b"\n" if self._ends_torn else b"") + json.dumps(step).encode() + b"\n")
            stream.flush()
            os.fsync(stream.fileno())
        self._steps[key], self._ends_torn = step, False


def key_of(*facts: object) -> str:
    """A name for a step, from all that it depends on."""
    return sha256(json.dumps(cattrs.unstructure(facts), sort_keys=True).encode()).hexdigest()[:32]
