"""The summary as JSON, CSV and Markdown, a piece at a time, since groups can be many. Users' text stays text."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator

from dafny_binding.audit.figures import SCHEMA, AuditFigures, json_outline
from dafny_binding.audit.funnel import Funnel
from dafny_binding.audit.reports import tables
from dafny_binding.phrases import inert

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$@#!]|:(?=//)|(?<=www)\.")


def as_json(audit: AuditFigures) -> Iterator[str]:
    for piece in json.JSONEncoder(indent=2, default=Funnel.as_json).iterencode(json_outline(audit)):
        # GitHub Actions obeys `##[` anywhere in a line. This spelling reads back as the same text.
        yield piece.replace("##[", r"##\u005b")
    yield "\n"


def as_csv(audit: AuditFigures) -> Iterator[str]:
    """One rate a row. `group` is empty for the whole data set, and the figures are for what was not measured."""
    yield _csv([("schema", "group", "measure", "passed", "of", "share", "low", "high")])
    for name, funnel in (("", audit), *audit.groups.items()):
        rates = {stage.key: stage.rate for stage in tables.stages(funnel)}
        rates |= {f"{table}.{key}": rate for table, found in funnel.breakdown.items() for key, rate in found.items()}
        rows, group = [], _cell(name)
        for measure, rate in rates.items():
            counts = (rate.passed, rate.of) if rate else ("", "")
            shares = [f"{x:.6f}" for x in (rate.passed / rate.of, *rate.interval)] if rate and rate.of else [""] * 3
            rows.append((SCHEMA, group, measure, *counts, *shares))
        yield _csv(rows)


def as_markdown(audit: AuditFigures) -> Iterator[str]:
    shown = [tables.funnel_table(audit), *tables.breakdown_tables(audit)]
    if audit.groups:
        shown.append(tables.groups_table(audit.groups))
    if audit.findings:
        shown.append(tables.findings_table(audit))
    parts = [
        f"# Audit of {_escaped(audit.name)}",
        f"{tables.headline(audit)}. Made by dafny-binding {audit.tools['dafny-binding']}, schema {SCHEMA}.",
        *map(_markdown_table, shown),
        "\n".join(f"- {_escaped(note)}" for note in audit.notes),
    ]
    yield "\n\n".join(parts) + "\n"


def _csv(rows: Iterable[Iterable[object]]) -> str:
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows(rows)
    return stream.getvalue()


def _cell(text: str) -> str:
    """A spreadsheet takes a cell as a formula by its first character, and may split cells at semicolons."""
    return re.sub(r"""(^|;)(?=[ "]*[=+\-@\uff1d\uff0b\uff0d\uff20])""", r"\1'", inert(tables.one_line(text)))


def _markdown_table(table: tables.Table) -> str:
    rows = [table.header, ["---", *["---:"] * (len(table.header) - 1)]]
    rows += [[_escaped(name), *[re.sub(r"\n(.*)", r" (\1)", cell) for cell in cells]] for name, *cells in table.rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", tables.one_line(text))
