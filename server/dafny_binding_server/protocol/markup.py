"""Hover text, as Markdown or as plain text. Whatever comes from the user's program stays text."""

import re
from typing import NamedTuple

_SPECIAL = re.compile(r"[\\`*_{}\[\]()<>#+\-!|&~$:.@]")
_CODE_SPAN = re.compile(r"`([^`\r\n]+)`")


class Prose(NamedTuple):
    """A paragraph whose only markup is `code`."""

    text: str


class CodeBlock(NamedTuple):
    text: str


Paragraph = Prose | CodeBlock


def markdown(blocks: list[Paragraph]) -> str:
    return "\n\n".join(
        _fenced(block.text) if isinstance(block, CodeBlock) else _escaped(block.text) for block in blocks
    )


def plain(blocks: list[Paragraph]) -> str:
    return "\n\n".join(block.text for block in blocks)


def _fenced(code: str) -> str:
    fence = "`" * max([3, *[len(run) + 1 for run in re.findall(r"`+", code)]])
    return f"{fence}dafny\n{code}\n{fence}"


def _escaped(prose: str) -> str:
    parts = _CODE_SPAN.split(" ".join(prose.split()))
    # Two spans that touched would read as one run of backticks, and what they hold as Markdown.
    texts = [_SPECIAL.sub(r"\\\g<0>", part) or (" " if 0 < i < len(parts) - 1 else "") for i, part in enumerate(parts)]
    return "".join(f"`{part}`" if i % 2 else texts[i] for i, part in enumerate(parts))
