"""The summary as JSON, CSV and Markdown. Users' text stays text in each."""

import csv
import io
import json
import re

from dafny_binding.audit.reports import tables
from dafny_binding.audit.summary import SCHEMA, Audit

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$@#!]|:(?=//)|(?<=www)\.")


def as_json(audit: Audit) -> str:
    return json.dumps(audit.as_json(), indent=2) + "\n"


def as_csv(audit: Audit) -> str:
    """One rate a row. `group` is empty for the whole data set, and the figures are for what was not measured."""
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(("schema", "group", "measure", "passed", "of", "share", "low", "high"))
    for name, funnel in (("", audit), *audit.groups.items()):
        rates = {stage.key: stage.rate for stage in tables.stages(funnel)}
        rates |= {f"{table}.{key}": rate for table, found in funnel.breakdown.items() for key, rate in found.items()}
        for measure, rate in rates.items():
            counts = (rate.passed, rate.of) if rate else ("", "")
            shares = [f"{x:.6f}" for x in (rate.passed / rate.of, *rate.interval)] if rate and rate.of else [""] * 3
            writer.writerow((SCHEMA, _cell(name), measure, *counts, *shares))
    return stream.getvalue()


def as_markdown(audit: Audit) -> str:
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
    return "\n\n".join(parts) + "\n"


def _cell(text: str) -> str:
    """A spreadsheet takes a cell as a formula by its first character, and may split cells at semicolons."""
    return re.sub(r"""(^|;)(?=[ "]*[=+\-@\uff1d\uff0b\uff0d\uff20])""", r"\1'", tables.one_line(text))


def _markdown_table(table: tables.Table) -> str:
    rows = [table.header, ["---", *["---:"] * (len(table.header) - 1)]]
    rows += [[_escaped(name), *[re.sub(r"\n(.*)", r" (\1)", cell) for cell in cells]] for name, *cells in table.rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", tables.one_line(text))
