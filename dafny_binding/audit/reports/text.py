"""The summary for a terminal."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from dafny_binding.audit.figures import AuditFigures
from dafny_binding.audit.reports import tables
from dafny_binding.audit.reports.cells import Cell, Table, one_line
from dafny_binding.audit.reports.stages import TITLES, headline
from dafny_binding.phrases import counted, inert

_MOST_GROUPS = 30
_MOST_PAIRS = 10
_LONGEST_NAME = 72
_WIDTH = 100
# All the criteria side by side would be wider than a terminal. The other forms have these too.
_NOT_COMPARED = (TITLES["any_bound"], TITLES["hidden_tests"])


def text(audit: AuditFigures) -> str:
    groups = dict(islice(audit.groups.items(), _MOST_GROUPS))
    parts = [f"{one_line(audit.name)}: {headline(audit)}"]
    parts += _aligned(tables.funnel_tables(audit))
    parts += _aligned(tables.breakdown_tables(audit))
    parts += _apart(chain(tables.group_tables(audit, groups), tables.means_table(audit)))
    if more := len(audit.groups) - len(groups):
        parts[-1] += f"\n... and {counted(more, 'more group')}, which --format csv lists"
    parts += _apart(map(_narrowed, tables.pass_at_k_table(audit, groups)))
    parts += _apart(map(_narrowed, tables.differences_table(audit.differences[:_MOST_PAIRS])))
    if more := len(audit.differences[_MOST_PAIRS:]):
        parts[-1] += f"\n... and {counted(more, 'more pair')}, which --format markdown lists"
    parts += _apart(tables.cause_tables(audit))
    parts.append("\n".join(textwrap.fill(one_line(note), _WIDTH, subsequent_indent="  ") for note in audit.notes))
    return inert("\n\n".join(parts))


def _narrowed(table: Table) -> Table:
    kept = [index for index, cell in enumerate(table.header) if cell.text not in _NOT_COMPARED]
    header, *rows = [[row[index] for index in kept] for row in (table.header, *table.rows)]
    return table._replace(header=header, rows=rows)


def _apart(shown: Iterable[Table]) -> list[str]:
    return [part for table in shown for part in _aligned([table])]


def _aligned(shown: Iterable[Table]) -> list[str]:
    """The tables share their column widths."""
    grids = [([[cell.text for cell in t.header], *chain.from_iterable(map(_lines, t.rows))], t.about) for t in shown]
    widths = [max(map(len, column)) for column in zip(*[line for grid, _ in grids for line in grid], strict=True)]
    parts = []
    for grid, about in grids:
        lines = ["   ".join([name.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]) for name, *rest in grid]
        parts.append("\n".join([*map(str.rstrip, lines), *textwrap.wrap(about, _WIDTH)]))
    return parts


def _lines(row: Sequence[Cell]) -> Iterator[list[str]]:
    name, *rest = row
    yield [f"  {_name(name.text)}", *[cell.text for cell in rest]]
    if any(cell.below for cell in rest):
        yield ["", *[cell.below for cell in rest]]


def _name(name: str) -> str:
    """Cut in the middle, since paths differ at their ends, and reasons at their starts. A stage keeps its indent."""
    name = ("  " if name.startswith("  ") else "") + one_line(name)
    half = (_LONGEST_NAME - len("...")) // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[:half]}...{name[-half:]}"
