"""A table that every form of report can show, and figures in words."""

from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urlencode

from dafny_binding.audit.estimates import Estimate
from dafny_binding.audit.funnel import Mean
from dafny_binding.audit.rates import Rate
from dafny_binding.phrases import printable

NOT_MEASURED = "not measured"

Figure = Rate | Estimate | Mean | int


class Cell(NamedTuple):
    """`below` is a second line, such as an interval. `figure` is what the text stands for, for a spreadsheet.

    A cell that `repeats` shows another side of the figure before it. On the page, a cell's `meaning` stands under it,
    and `view` is the address of the samples that it counts.
    """

    text: str
    below: str = ""
    figure: Figure | None = None
    repeats: bool = False
    meaning: str = ""
    view: str = ""


class Table(NamedTuple):
    """The first column names the row, and the others hold figures. `key` names its files, and `about` explains it."""

    key: str
    header: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    about: str = ""


def headings(*texts: str) -> list[Cell]:
    return list(map(Cell, texts))


def view(**filters: str) -> str:
    """The address of the page's list with these filters, which `assets/filters.js` names."""
    return "#" + urlencode(filters, errors="replace")


def rate_cell(rate: Rate | None, samples: str = "") -> Cell:
    counts, share, interval = figures(rate)
    return Cell(f"{counts} {share}".strip(), interval, rate, view=samples)


def rate_cells(rate: Rate | None, samples: str = "") -> list[Cell]:
    """A rate over three columns."""
    counts, share, interval = figures(rate)
    return [Cell(counts, figure=rate, view=samples), Cell(share, repeats=True), Cell(interval, repeats=True)]


def count_cell(count: int, samples: str = "") -> Cell:
    return Cell(f"{count:,}", figure=count, view=samples)


def mean_cell(mean: Mean | None, samples: int) -> Cell:
    """It says how many samples have the number, if not all `samples` do."""
    if mean is None:
        return Cell("-")
    return Cell(f"{mean.value:,.1f}", "" if mean.of == samples else f"of {mean.of:,}", mean)


def chance_cell(chance: Estimate) -> Cell:
    return Cell(f"{percent(chance.value)}%", _range(chance.interval), chance)


def difference_cell(difference: Estimate) -> Cell:
    low, high = difference.interval
    star = "" if low <= 0 <= high else "*"
    return Cell(f"{100 * difference.value:+.1f}{star}", f"{100 * low:+.1f} to {100 * high:+.1f}", difference)


def figures(rate: Rate | None) -> tuple[str, str, str]:
    """The counts, the share and the interval."""
    if rate is None:
        return NOT_MEASURED, "", ""
    if rate.share is None:
        return "0/0", "-", "-"
    return f"{rate.passed:,}/{rate.of:,}", f"{percent(rate.share)}%", _range(rate.interval)


def percent(share: float) -> str:
    """Only all is 100, and only none is 0."""
    for digits in range(1, 8):
        text = f"{100 * share:.{digits}f}"
        if share in (0, 1) or 0 < float(text) < 100:
            break
    return text


def one_line(text: str) -> str:
    """Users' text, so that it can neither break a row nor move a terminal's cursor."""
    return printable(" ".join(text.split()))


def _range(interval: tuple[float, float]) -> str:
    return "{}-{}%".format(*map(percent, interval))
