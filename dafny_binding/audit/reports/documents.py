"""The summary as JSON, CSV and Markdown, a piece at a time, since groups can be many."""

import json
from collections.abc import Iterator
from itertools import chain

from dafny_binding.audit.figures import SCHEMA, AuditFigures, json_outline
from dafny_binding.audit.funnel import Funnel
from dafny_binding.audit.reports import tables
from dafny_binding.audit.reports.exports import csv_lines, markdown_text, spreadsheet_text, table_as_markdown
from dafny_binding.audit.reports.stages import headline, stages


def as_json(audit: AuditFigures) -> Iterator[str]:
    for piece in json.JSONEncoder(indent=2, default=Funnel.as_json).iterencode(json_outline(audit)):
        # GitHub Actions obeys `##[` anywhere in a line. This spelling reads back as the same text.
        yield piece.replace("##[", r"##\u005b")
    yield "\n"


def as_csv(audit: AuditFigures) -> Iterator[str]:
    """One rate a row. `group` is empty for the whole data set, and the figures are for what was not measured."""
    yield csv_lines([("schema", "group", "measure", "passed", "of", "share", "low", "high")])
    for name, funnel in (("", audit), *audit.groups.items()):
        rates = {stage.key: stage.rate for stage in stages(funnel)}
        rates |= {f"{table}.{key}": rate for table, found in funnel.breakdown.items() for key, rate in found.items()}
        rows, group = [], spreadsheet_text(name)
        for measure, rate in rates.items():
            counts = (rate.passed, rate.of) if rate else ("", "")
            shares = [f"{x:.6f}" for x in (rate.passed / rate.of, *rate.interval)] if rate and rate.of else [""] * 3
            rows.append((SCHEMA, group, measure, *counts, *shares))
        yield csv_lines(rows)


def as_markdown(audit: AuditFigures) -> Iterator[str]:
    yield f"# Audit of {markdown_text(audit.name)}\n\n"
    yield f"{headline(audit)}. Made by dafny-binding {audit.tools['dafny-binding']}, schema {SCHEMA}.\n\n"
    for table in chain(
        tables.funnel_tables(audit),
        tables.breakdown_tables(audit),
        tables.group_tables(audit, audit.groups),
        tables.means_table(audit),
        tables.pass_at_k_table(audit, audit.groups),
        tables.differences_table(audit.differences),
        tables.cause_tables(audit),
    ):
        yield from table_as_markdown(table)
        yield "\n"
    yield from (f"- {markdown_text(note)}\n" for note in audit.notes)
