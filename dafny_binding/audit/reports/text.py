"""The summary for a terminal."""

import textwrap
from collections.abc import Sequence
from itertools import islice, zip_longest

from dafny_binding.audit.figures import AuditFigures
from dafny_binding.audit.reports import tables
from dafny_binding.phrases import inert

_MOST_GROUPS = 30
_LONGEST_NAME = 48
_WIDTH = 100


def text(audit: AuditFigures) -> str:
    parts = [f"{tables.one_line(audit.name)}: {tables.headline(audit)}", *_aligned([tables.funnel_table(audit)])]
    parts += _aligned(list(tables.breakdown_tables(audit)))
    if audit.groups:
        shown = tables.groups_table(dict(islice(audit.groups.items(), _MOST_GROUPS)))
        parts += _aligned([shown._replace(rows=[(_name(name), *cells) for name, *cells in shown.rows])])
        if len(audit.groups) > _MOST_GROUPS:
            parts[-1] += f"\n... and {len(audit.groups) - _MOST_GROUPS:,} more groups, which --format csv lists"
    if audit.findings:
        parts += _aligned([tables.findings_table(audit)])
    parts.append("\n".join(textwrap.fill(tables.one_line(n), _WIDTH, subsequent_indent="  ") for n in audit.notes))
    return inert("\n\n".join(parts))


def _name(name: str) -> str:
    name = tables.one_line(name)
    return name if len(name) <= _LONGEST_NAME else "..." + name[3 - _LONGEST_NAME :]


def _aligned(group: list[tables.Table]) -> list[str]:
    """The tables share their column widths."""
    grids = [
        [table.header, *[("  " + name, *rest) for row in table.rows for name, *rest in _lines(row)]] for table in group
    ]
    widths = [max(map(len, column)) for column in zip(*[line for grid in grids for line in grid], strict=True)]
    return [
        "\n".join(
            "   ".join([name.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip() for name, *rest in grid
        )
        for grid in grids
    ]


def _lines(row: Sequence[str]) -> list[tuple[str, ...]]:
    return list(zip_longest(*[cell.split("\n") for cell in row], fillvalue=""))
