"""Dafny's syntax: immutable trees, and the parser that makes them.

`directives` blanks out disabled lines, `lexer` cuts the text into runs of tokens, `grammar` parses each into one of the
`pieces`, and `nesting` puts their declarations into modules and types, which gives a `source`. `nodes` and
`declarations` hold the types of the tree, and `limits` says how much is read.
"""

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
