"""A piece is the unit of reuse: about one declaration, parsed with no knowledge of the text around it."""

import re
from bisect import bisect_right

from attrs import frozen

from dafny_binding.syntax.declarations import Declaration
from dafny_binding.syntax.grammar.cursor import Fault
from dafny_binding.syntax.grammar.declarations import DeclarationGrammar, Item
from dafny_binding.syntax.lexer import Run

_LINE_BREAK = re.compile(r"\r\n?|\n")
_MAX_FAULTS = 20
_AT_HOME_ANYWHERE = frozenset({"const", "method", "lemma", "function", "predicate"})


@frozen(eq=False)
class Piece:
    """`words` holds every token's text. `line_starts` has the offset after each line break. `indents` has, for each
    item, the width of the blanks before it, or -1 if it is not the first thing on its line.

    `lone` is the declaration, if the piece is nothing but one faultless constant or routine that may stand anywhere.
    """

    text: str
    items: tuple[Item, ...]
    faults: tuple[Fault, ...]
    damaged: bool
    words: frozenset[str]
    line_starts: tuple[int, ...]
    indents: tuple[int, ...]
    balance: int
    lone: Declaration | None


def parse_piece(text: str, run: Run) -> Piece:
    parser = DeclarationGrammar(run)
    items = parser.items()
    if parser.faults and parser.used_new_quantifiers:
        older = DeclarationGrammar(run, old_quantifiers=True)
        older_items = older.items()
        if not older.faults:
            parser, items = older, older_items
    line_starts = tuple([match.end() for match in _LINE_BREAK.finditer(text)])
    only = items[0].declaration if len(items) == 1 and not parser.faults else None
    return Piece(
        text=text,
        items=tuple(items),
        faults=tuple(parser.faults[:_MAX_FAULTS]),
        damaged=parser.damaged,
        words=frozenset(run.texts),
        line_starts=line_starts,
        indents=tuple([_indent(text, line_starts, item.start) for item in items]),
        balance=sum([item.opens - (item.declaration is None) for item in items]),
        lone=only if only and only.kind in _AT_HOME_ANYWHERE else None,
    )


def _indent(text: str, line_starts: tuple[int, ...], offset: int) -> int:
    line = bisect_right(line_starts, offset)
    start = line_starts[line - 1] if line else 0
    if offset - start > 1_000:
        return -1
    blanks = text[start:offset].lstrip("\ufeff")
    return -1 if blanks.strip(" \t") else len(blanks.expandtabs(4))
