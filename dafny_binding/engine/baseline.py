"""The baseline file, with which a project fails on new findings only.

A finding is known by its file, its component and its code, and never by its line or its wording, so neither an edit
elsewhere nor a reworded message disturbs the match. An assumption is known by what it is, wherever it is reported.
"""

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from attrs import evolve

from dafny_binding.codes import answers_to
from dafny_binding.engine.first_baselines import accounted_for
from dafny_binding.engine.ledger_entries import AssumptionKey, Dependant, Ledger, LedgerEntry
from dafny_binding.engine.results import Diagnostic, FileResult
from dafny_binding.errors import InputError
from dafny_binding.semantics.trust.assumptions import spaced_tokens
from dafny_binding.sources.decoding import read_text
from dafny_binding.sources.paths import absolute
from dafny_binding.sources.patterns import relative
from dafny_binding.sources.writing import write_atomically

FORMAT_VERSION = 2

_Key = tuple[str, str, str]
"""The path, the component and the code."""
_Assumed = tuple[str, str, str, str]
"""The path, the declaration, the kind and the tokens."""


class Baseline:
    """The findings and assumptions that a project has accepted. `matched` counts those that were met again."""

    def __init__(self, path: str, version: int = FORMAT_VERSION) -> None:
        self.path = path
        self.counts: Counter[_Key] = Counter()
        self.assumptions: Counter[_Assumed] = Counter()
        self.matched = 0
        self._version = version
        self._texts: dict[_Assumed, str] = {}
        self._paths: dict[str, str] = {}
        self._ledger: Ledger | None = None
        self._known: set[AssumptionKey] = set()
        self._resting_on_new: set[tuple[str, str]] = set()

    @property
    def total(self) -> int:
        return self.counts.total() + self.assumptions.total()

    def add(self, result: FileResult) -> None:
        """The hints on dependants are not recorded. They are shown when an assumption that they rest on is new."""
        self.counts.update(self._key(result, d) for d in result.diagnostics if d.code != "skipped-proof")
        reported = {diagnostic.assumption for diagnostic in result.diagnostics}
        for entry in result.ledger.assumptions:
            if entry.key in reported:
                assumed = self._assumed(entry)
                self.assumptions[assumed] = max(self.assumptions[assumed], entry.occurrence)
                self._texts[assumed] = entry.text

    def without_known(self, result: FileResult) -> FileResult:
        self._compare(result.ledger)
        new = []
        for diagnostic in result.diagnostics:
            if diagnostic.assumption in self._known:
                self.matched += 1
            elif diagnostic.code == "skipped-proof":
                if diagnostic.assumption or (self._relative(result.path), diagnostic.component) in self._resting_on_new:
                    new.append(diagnostic)
            elif self.counts[key := self._key(result, diagnostic)] > 0:
                self.counts[key] -= 1
                self.matched += 1
            else:
                new.append(diagnostic)
        return evolve(result, diagnostics=tuple(new))

    def save(self) -> None:
        findings = _rows(
            {"path": path, "component": component or None, "code": code, "count": count}
            for (path, component, code), count in sorted(self.counts.items())
        )
        assumptions = _rows(
            {"path": key[0], "declaration": key[1], "kind": key[2], "text": self._texts[key], "count": count}
            for key, count in sorted(self.assumptions.items())
        )
        text = f'{{"version": {FORMAT_VERSION}, "findings": {findings}, "assumptions": {assumptions}}}\n'
        write_atomically(self.path, text.encode())

    def _compare(self, ledger: Ledger) -> None:
        """The results of a run share one ledger, so this is done once."""
        if ledger is self._ledger or not ledger.assumptions:
            return
        self._ledger = ledger
        if self._version == 1:
            self._known = accounted_for(ledger, self._recorded)
        else:
            self._known = {e.key for e in ledger.assumptions if e.occurrence <= self.assumptions[self._assumed(e)]}
        new = [e for e in ledger.assumptions if e.is_reported and not e.excuse and e.key not in self._known]
        self._resting_on_new = {(self._relative(user.path), user.name) for entry in new for user in entry.dependants}

    def _recorded(self, routine: Dependant) -> int:
        return self.counts[self._relative(routine.path), routine.name, "skipped-proof"]

    def _key(self, result: FileResult, diagnostic: Diagnostic) -> _Key:
        code = answers_to(diagnostic.code, diagnostic.message)[-1]
        return self._relative(result.path), diagnostic.component or "", code

    def _assumed(self, entry: LedgerEntry) -> _Assumed:
        return self._relative(entry.key.file or entry.path), entry.declaration, entry.kind, entry.key.tokens

    def _relative(self, path: str) -> str:
        if path not in self._paths:
            self._paths[path] = relative(absolute(path), Path(absolute(self.path)).parent)
        return self._paths[path]


def read_baseline(path: str) -> Baseline:
    try:
        stored = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not a baseline, since it is not JSON: {error}") from None
    if not isinstance(stored, dict) or "version" not in stored or not isinstance(stored.get("findings"), list):
        raise InputError(f"{path}: not a baseline; --write-baseline makes one")
    if stored["version"] not in (1, FORMAT_VERSION):
        version = stored["version"]
        raise InputError(f"{path}: a baseline of version {version!r}; this release reads 1 and {FORMAT_VERSION}")
    baseline = Baseline(path, stored["version"])
    for number, row in enumerate(stored["findings"], 1):
        match row:
            case {"path": str(file), "component": str() | None as component, "code": str(code), "count": int(count)}:
                baseline.counts[file, component or "", code] += count
            case _:
                raise InputError(f"{path}: finding {number} needs a `path`, `component`, `code` and whole `count`")
    if not isinstance(assumptions := stored.get("assumptions", []), list):
        raise InputError(f"{path}: `assumptions` must be a list")
    for number, row in enumerate(assumptions, 1):
        match row:
            case {
                "path": str(file),
                "declaration": str(name),
                "kind": str(kind),
                "text": str(text),
                "count": int(count),
            }:
                baseline.assumptions[file, name, kind, spaced_tokens(text)] += count
            case _:
                needs = "a `path`, `declaration`, `kind`, `text` and whole `count`"
                raise InputError(f"{path}: assumption {number} needs {needs}")
    return baseline


def _rows(rows: Iterable[dict[str, Any]]) -> str:
    """A JSON list with one row a line, so that a change to it is easy to review."""
    lines = ",\n".join("  " + json.dumps(row) for row in rows)
    return f"[\n{lines}\n]" if lines else "[]"
