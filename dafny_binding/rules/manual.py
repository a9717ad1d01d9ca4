"""The page of each code, which serves `explain`, the docs and the editor alike."""

from functools import cache
from importlib.resources import files

from dafny_binding.codes import CODES


@cache
def page(code: str) -> str:
    """Markdown: a title, a one-paragraph summary, and sections."""
    if code not in CODES:
        raise KeyError(code)
    return files(__package__).joinpath("pages", f"{code}.md").read_text(encoding="utf-8")


def summary(code: str) -> str:
    return " ".join(page(code).split("\n\n")[1].split())
