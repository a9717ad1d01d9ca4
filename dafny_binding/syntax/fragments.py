"""Expressions as text, apart from any declaration."""

import re
from functools import lru_cache
from itertools import pairwise

from attrs import frozen

from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.grammar.cursor import ParseError
from dafny_binding.syntax.grammar.expressions import TooDeep
from dafny_binding.syntax.grammar.operands import PLAIN
from dafny_binding.syntax.grammar.statements import StatementGrammar
from dafny_binding.syntax.lexer import END, runs
from dafny_binding.syntax.limits import MAX_DECLARATION_TOKENS, MAX_TREE_DEPTH
from dafny_binding.syntax.traversal import height


@frozen(eq=False)
class Fragment:
    """An expression that is in no file. The spans of its nodes are in `source`."""

    source: str
    expression: n.Expr

    def text(self, node: n.Node) -> str:
        return self.source[node.start : node.end]


@lru_cache(maxsize=2_048)
def parse_expression(text: str, allowed: int = PLAIN) -> Fragment | None:
    """The text as one expression, or None. `allowed` is what may stand outside brackets, as in `grammar.operands`."""
    run, *others = runs(text)
    if others or len(run.kinds) > MAX_DECLARATION_TOKENS:
        return None
    for old_quantifiers in (False, True):
        parser = StatementGrammar(run, old_quantifiers=old_quantifiers)
        try:
            expression = parser.expression(allowed)
            if parser.kind == END and not parser.faults:
                is_too_deep = len(run.kinds) > MAX_TREE_DEPTH and height(expression) > MAX_TREE_DEPTH
                return None if is_too_deep else Fragment(text, expression)
        except (ParseError, TooDeep, RecursionError):
            pass
        if not parser.used_new_quantifiers:
            break
    return None


def one_line(text: str) -> str:
    """The text without comments, and with one space wherever there was any layout."""
    parts: list[str] = []
    position = 0
    for run in runs(text):
        for start, token in zip(run.starts, run.texts, strict=True):
            parts += [" ", token] if parts and start > position else [token]
            position = start + len(token)
    return "".join(parts)


def comments(text: str) -> list[str]:
    """The lines of the comments in a text."""
    spans = [
        (start, start + len(token)) for run in runs(text) for start, token in zip(run.starts, run.texts, strict=True)
    ]
    gaps = [text[end:start] for (_, end), (start, _) in pairwise([(0, 0), *spans, (len(text), len(text))])]
    return [line.strip() for gap in gaps for line in re.split(r"[\r\n]+", gap) if line.strip()]
