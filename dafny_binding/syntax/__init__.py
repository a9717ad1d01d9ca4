"""Dafny text to immutable trees. `nodes` and `declarations` hold the node types."""

from dafny_binding.syntax.grammar.cursor import Fault
from dafny_binding.syntax.lexer import KEYWORDS, line_comments, token_texts
from dafny_binding.syntax.literals import literal_value
from dafny_binding.syntax.nesting import Entry
from dafny_binding.syntax.pieces import Piece
from dafny_binding.syntax.program import File, Problem, Program
from dafny_binding.syntax.source import Source, parse_source
from dafny_binding.syntax.traversal import children, walk

__all__ = [
    "KEYWORDS",
    "Entry",
    "Fault",
    "File",
    "Piece",
    "Problem",
    "Program",
    "Source",
    "children",
    "line_comments",
    "literal_value",
    "parse_source",
    "token_texts",
    "walk",
]
