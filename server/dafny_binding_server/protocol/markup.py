"""Hover text, as Markdown or as plain text. Whatever comes from the user's program stays text."""

from typing import NamedTuple

from dafny_binding.markdown import code_block, paragraph


class Prose(NamedTuple):
    """A paragraph whose only markup is `code`."""

    text: str


class CodeBlock(NamedTuple):
    text: str


Paragraph = Prose | CodeBlock


def markdown(blocks: list[Paragraph]) -> str:
    return "\n\n".join(
        code_block(block.text, "dafny") if isinstance(block, CodeBlock) else paragraph(block.text) for block in blocks
    )


def plain(blocks: list[Paragraph]) -> str:
    return "\n\n".join(block.text for block in blocks)
