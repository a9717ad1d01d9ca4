"""The page of each code, which serves `explain`, the docs and the editor alike."""

from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable

from dafny_binding.codes import CODES


def page_file(code: str) -> Traversable:
    return files("dafny_binding.rules") / "pages" / f"{code}.md"


@cache
def page(code: str) -> str:
    """Markdown: a title, a one-paragraph summary, and sections."""
    if code not in CODES:
        raise KeyError(code)
    return page_file(code).read_text(encoding="utf-8")


def summary(code: str) -> str:
    return " ".join(page(code).split("\n\n")[1].split())
