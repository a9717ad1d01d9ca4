"""A piece is the unit of reuse: about one declaration, parsed with no knowledge of the text around it."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Sequence

from attrs import frozen

from dafny_binding.syntax.declarations import Declaration, TypeDeclaration
from dafny_binding.syntax.grammar.cursor import Fault
from dafny_binding.syntax.grammar.declarations import DeclarationGrammar, DeepGrammar, Item
from dafny_binding.syntax.lexer import TokenRun
from dafny_binding.syntax.limits import MAX_PIECE_FAULTS

_LINE_BREAK = re.compile(r"\r\n?|\n")
_AT_HOME_ANYWHERE = frozenset({"const", "method", "lemma", "function", "predicate"})


@frozen(eq=False)
class Piece:
    """A stretch of a file's text, with what was parsed from it.

    `words` holds every token's text. `line_starts` has the offset after each line break. `indents` has, for each
    item, the width of the blanks before it, or -1 if it is not the first thing on its line.

    `lone` is the declaration, if the piece is nothing but one faultless constant or routine that may stand anywhere.
    """

    text: str
    items: tuple[Item, ...]
    faults: tuple[Fault, ...]
    damaged: bool
    words: frozenset[str]
    line_starts: Sequence[int]
    indents: tuple[int, ...]
    balance: int
    lone: Declaration | None
    declaration_count: int


def parse_piece(text: str, run: TokenRun) -> Piece:
    parser, items = _parse(run, old_quantifiers=False)
    if parser.faults and parser.used_new_quantifiers:
        older, older_items = _parse(run, old_quantifiers=True)
        if not older.faults:
            parser, items = older, older_items
    line_starts = tuple([match.end() for match in _LINE_BREAK.finditer(text)])
    only = items[0].declaration if len(items) == 1 and not parser.faults else None
    return Piece(
        text=text,
        items=tuple(items),
        faults=tuple(parser.faults[:MAX_PIECE_FAULTS]),
        damaged=parser.damaged,
        words=frozenset(run.texts),
        line_starts=line_starts,
        indents=tuple([_indent(text, line_starts, item.start) for item in items]),
        balance=sum([item.opens - (item.declaration is None) for item in items]),
        lone=only if only and only.kind in _AT_HOME_ANYWHERE else None,
        declaration_count=_count_declarations(items),
    )


def unread_piece(text: str, reason: str) -> Piece:
    """A whole file that is over a limit. Only its lines are known."""
    return Piece(
        text=text,
        items=(),
        faults=(Fault(0, 0, reason, over_limit=True),),
        damaged=True,
        words=frozenset(),
        line_starts=array("I", map(re.Match.end, _LINE_BREAK.finditer(text))),
        indents=(),
        balance=0,
        lone=None,
        declaration_count=0,
    )


def _parse(run: TokenRun, *, old_quantifiers: bool) -> tuple[DeclarationGrammar, list[Item]]:
    try:
        parser = DeclarationGrammar(run, old_quantifiers=old_quantifiers)
        return parser, parser.items()
    except RecursionError:
        parser = DeepGrammar(run, old_quantifiers=old_quantifiers)
    return parser, parser.items()


def _count_declarations(items: list[Item]) -> int:
    """The cases of a datatype count too."""
    count = 0
    for _, declaration, _ in items:
        if declaration is not None:
            count += 1
        if isinstance(declaration, TypeDeclaration):
            count += len(declaration.constructors)
    return count


def _indent(text: str, line_starts: tuple[int, ...], offset: int) -> int:
    line = bisect_right(line_starts, offset)
    start = line_starts[line - 1] if line else 0
    if offset - start > 1_000:
        return -1
    blanks = text[start:offset].lstrip("\ufeff")
    return -1 if blanks.strip(" \t") else len(blanks.expandtabs(4))
