"""The baseline file, with which a project fails on new findings only.

A finding is known by its file, its component and its code, and never by its line or its wording, so neither an edit
elsewhere nor a new release disturbs the match.
"""

import json
from collections import Counter
from pathlib import Path

from attrs import evolve

from dafny_binding.codes import answers_to
from dafny_binding.engine.results import Diagnostic, FileResult
from dafny_binding.errors import InputError
from dafny_binding.sources.decoding import absolute, read_text
from dafny_binding.sources.patterns import relative
from dafny_binding.sources.writing import write_atomically

FORMAT_VERSION = 1

_Key = tuple[str, str, str]


class Baseline:
    def __init__(self, path: str) -> None:
        self.path = path
        self.counts: Counter[_Key] = Counter()
        self.matched = 0

    @property
    def total(self) -> int:
        return self.counts.total()

    def add(self, result: FileResult) -> None:
        self.counts.update(self._key(result, diagnostic) for diagnostic in result.diagnostics)

    def without_known(self, result: FileResult) -> FileResult:
        new = []
        for diagnostic in result.diagnostics:
            key = self._key(result, diagnostic)
            if self.counts[key] > 0:
                self.counts[key] -= 1
                self.matched += 1
            else:
                new.append(diagnostic)
        return evolve(result, diagnostics=tuple(new))

    def save(self) -> None:
        rows = [
            "  " + json.dumps({"path": path, "component": component or None, "code": code, "count": count})
            for (path, component, code), count in sorted(self.counts.items())
        ]
        body = ",\n".join(rows)
        write_atomically(self.path, f'{{"version": {FORMAT_VERSION}, "findings": [\n{body}\n]}}\n'.encode())

    def _key(self, result: FileResult, diagnostic: Diagnostic) -> _Key:
        path = relative(absolute(result.path), Path(absolute(self.path)).parent)
        return path, diagnostic.component or "", answers_to(diagnostic.code, diagnostic.message)[-1]


def read_baseline(path: str) -> Baseline:
    try:
        stored = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not a baseline, since it is not JSON: {error}") from None
    if not isinstance(stored, dict) or "version" not in stored or not isinstance(stored.get("findings"), list):
        raise InputError(f"{path}: not a baseline; --write-baseline makes one")
    if stored["version"] != FORMAT_VERSION:
        raise InputError(f"{path}: a baseline of version {stored['version']!r}; this release reads {FORMAT_VERSION}")
    baseline = Baseline(path)
    for number, row in enumerate(stored["findings"], 1):
        match row:
            case {"path": str(file), "component": str() | None as component, "code": str(code), "count": int(count)}:
                baseline.counts[file, component or "", code] += count
            case _:
                raise InputError(f"{path}: finding {number} needs a `path`, `component`, `code` and whole `count`")
    return baseline
