"""One table as CSV, Markdown or LaTeX. Users' text stays text in each."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from dafny_binding import markdown
from dafny_binding.audit.estimates import Estimate
from dafny_binding.audit.funnel import Mean
from dafny_binding.audit.rates import Rate
from dafny_binding.audit.reports.cells import Figure, Table, one_line
from dafny_binding.phrases import inert

_FORMULA = re.compile(r"""(^|;)(?=[ "]*[=+\-@\uff1d\uff0b\uff0d\uff20])""")
# A row that starts with a bracket or a star would be taken as an argument of the line break before it.
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)
_RANGE = re.compile(r"(?<=\d)-(?=\d)")
_MINUS = re.compile(r"(?<!\S)-(?=\d)")


def table_as_csv(table: Table) -> str:
    """Each number of a figure has a column of its own."""
    columns: list[list[object]] = []
    for heading, *column in zip(table.header, *table.rows, strict=True):
        numbers = [_numbers(cell.figure) for cell in column]
        names = dict.fromkeys(name for found in numbers for name in found)
        for name in names:
            title = name if heading.text == "passed" else f"{heading.text} {name}".strip()
            columns.append([title, *[found.get(name, "") for found in numbers]])
        if not names and not column[0].repeats:
            columns.append([spreadsheet_text(cell.text) for cell in (heading, *column)])
    return csv_lines(zip(*columns, strict=True))


def table_as_markdown(table: Table) -> Iterator[str]:
    yield _markdown_row([cell.text for cell in table.header])
    yield _markdown_row(["---", *["---:"] * (len(table.header) - 1)])
    for name, *rest in table.rows:
        figures = [f"{cell.text} ({cell.below})" if cell.below else cell.text for cell in rest]
        yield _markdown_row([markdown_text(name.text), *figures])
    if table.about:
        yield f"\n{table.about}\n"


def table_as_latex(table: Table) -> str:
    """A `tabular` for the booktabs package, with each row's intervals on a line below it."""
    lines = ["% Needs \\usepackage{booktabs}.", f"\\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}", r"\toprule"]
    lines += [_latex_row([_latex_text(cell.text) for cell in table.header]), r"\midrule"]
    for name, *rest in table.rows:
        lines.append(_latex_row([_latex_text(name.text), *[_latex_figure(cell.text) for cell in rest]]))
        if any(cell.below for cell in rest):
            lines.append(_latex_row(["", *[f"{{\\scriptsize {_latex_figure(cell.below)}}}" for cell in rest]]))
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def csv_lines(rows: Iterable[Iterable[object]]) -> str:
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows(rows)
    return stream.getvalue()


def spreadsheet_text(text: str) -> str:
    """A spreadsheet takes a cell as a formula by its first character, and may split cells at semicolons."""
    return _FORMULA.sub(r"\1'", inert(one_line(text)))


def markdown_text(text: str) -> str:
    return markdown.escaped(one_line(text))


def _numbers(figure: Figure | None) -> dict[str, object]:
    match figure:
        case Rate(passed, of, (low, high)) if of:
            return {"passed": passed, "of": of, **_rounded(share=passed / of, low=low, high=high)}
        case Rate():
            return {"passed": 0, "of": 0}
        case Estimate(value, (low, high)):
            return _rounded(estimate=value, low=low, high=high)
        case Mean(value, of):
            return {"": f"{value:.6f}", "of": of}
        case int():
            return {"": figure}
    return {}


def _rounded(**numbers: float) -> dict[str, object]:
    return {name: f"{number:.6f}" for name, number in numbers.items()}


def _markdown_row(texts: Sequence[str]) -> str:
    return f"| {' | '.join(texts)} |\n"


def _latex_row(texts: Sequence[str]) -> str:
    return " & ".join(texts) + r" \\"


def _latex_text(text: str) -> str:
    return one_line(text).translate(_LATEX)


def _latex_figure(text: str) -> str:
    return _MINUS.sub("$-$", _RANGE.sub("--", _latex_text(text)))
