"""The files of `--out`. Each appears whole or not at all."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from dafny_binding.audit.figures import AuditFigures
from dafny_binding.audit.journal import JOURNAL
from dafny_binding.audit.outcomes import Criteria
from dafny_binding.audit.records import SampleRecord
from dafny_binding.audit.reports.documents import as_csv, as_json, as_markdown
from dafny_binding.audit.reports.listing import Listing
from dafny_binding.audit.reports.page import page
from dafny_binding.errors import InputError
from dafny_binding.sources.paths import absolute, shown_path

PAGE_NAME = "report.html"
NAMES = ("samples.jsonl", "summary.csv", "summary.md", PAGE_NAME, "summary.json")
"""In the order in which they appear, so that a new `summary.json` means that all are new."""


def written(out: Path) -> set[str]:
    """The files that an audit leaves there, which a later one must not take for samples."""
    return {absolute(out / name) for name in (*NAMES, JOURNAL)}


def claim(out: Path) -> None:
    """Refuses a folder in which the reports would replace something else, such as a manifest named `samples.jsonl`."""
    if (taken := [name for name in NAMES if os.path.lexists(out / name)]) and not _is_from_audit(out):
        raise InputError(
            f"{shown_path(out / taken[0])} is not from an audit, and would be replaced; use another folder"
        )


def _is_from_audit(out: Path) -> bool:
    """A run that was killed may have left no summary, and the journal of one that ended may have been deleted."""
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        if (out / "summary.json").is_file():
            return "dafny-binding" in json.loads((out / "summary.json").read_bytes())["tools"]
        return (out / JOURNAL).is_file()
    return False


class OutputFolder:
    """Drafts are kept beside the journal, whose lock covers them, and the next run writes over any that are left."""

    def __init__(self, out: Path, criteria: Criteria) -> None:
        self._out = out
        self._samples = self._draft("samples.jsonl").open("w", encoding="ascii", newline="\n")
        self._listing = Listing(criteria)

    def add(self, record: SampleRecord) -> None:
        self._samples.write(json.dumps(record.as_json()) + "\n")
        self._listing.add(record)

    def finish(self, audit: AuditFigures) -> None:
        self._samples.close()
        # Without its mark, Excel reads UTF-8 as the local code page.
        self._write("summary.csv", as_csv(audit), "utf-8-sig")
        self._write("summary.md", as_markdown(audit))
        self._write("summary.json", as_json(audit))
        self._write(PAGE_NAME, page(audit, self._listing.packed()))
        for name in NAMES:
            try:
                self._draft(name).replace(self._out / name)
            except OSError as error:
                raise InputError(f"cannot write {shown_path(self._out / name)}: {error.strerror or error}") from None

    def close(self) -> None:
        self._samples.close()
        for name in NAMES:
            with suppress(OSError):
                self._draft(name).unlink()

    def _write(self, name: str, parts: Iterable[str], encoding: str = "utf-8") -> None:
        with self._draft(name).open("w", encoding=encoding, errors="replace", newline="\n") as stream:
            stream.writelines(parts)

    def _draft(self, name: str) -> Path:
        return (self._out / JOURNAL).with_name(f"{name}.draft")
