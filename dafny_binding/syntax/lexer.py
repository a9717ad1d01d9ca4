"""The tokens of a text, cut into runs that each hold about one declaration.

A cut is made before each keyword that cannot occur inside a declaration, together with its modifiers and `@`
attributes. No bracket is counted, so one broken declaration cannot swallow the next, and lexing can restart at any cut.
"""

import re
from collections.abc import Iterator
from sys import intern
from typing import NamedTuple

from dafny_binding.syntax.limits import MAX_DECLARATION_TOKENS

END = "end of text"

DECLARATION_KEYWORDS = frozenset(
    {"class", "codatatype", "colemma", "const", "constructor", "copredicate", "datatype", "export", "function"}
    | {"import", "include", "iterator", "lemma", "method", "module", "newtype", "predicate", "trait", "type"}
)
_OTHER_KEYWORDS = """
    abstract allocated as assert assigned assume bool break by calc case char continue decreases else ensures exists
    expect extends false for forall fresh ghost if imap in inductive int invariant is iset label map match modifies
    modify multiset nameonly nat new nonincreases null object object? old opened ORDINAL print provides reads real
    refines replaceable replaces requires return returns reveals seq set static string then this true twostate
    unchanged var while witness yield yields
"""
KEYWORDS = DECLARATION_KEYWORDS | frozenset(_OTHER_KEYWORDS.split())

MODIFIERS = frozenset({"abstract", "replaceable", "ghost", "static", "opaque", "protected", "twostate"})
EXTREME_MODIFIERS = frozenset({"least", "greatest", "inductive"})

_DIGITS = r"[0-9](?:_?[0-9])*+"
_TOKEN = r"""(?:
    (?P<word>[A-Za-z_?][\w?']*+)
  | (?P<operator>[(),;\[\]}+%^\#`]|<==>|<==|==>|-->|\.\.\.|!in(?![\w?'])|[=!<>:]=|:[:|-]|[=~-]>|&&|\|\||\.\.|\{:|\*\*
        |/(?!\*)|@(?!")|[{.:|&<>=!*~-])
  | (?P<real>DIGITS(?:\.DIGITS(?:e-?DIGITS)?|e-?DIGITS))
  | (?P<int>0x[0-9a-fA-F](?:_?[0-9a-fA-F])*+|DIGITS)
  | (?P<char>'[\w?]'(?![\w?'])|'(?:[^\w?'\\\r\n]|\\u[0-9a-fA-F]{4}|\\U\{[0-9a-fA-F_]{1,20}\}|\\[^\r\n])')
  | (?P<primed>'[\w?']*+)
  | (?P<string>"(?:[^"\\\r\n]++|\\[^\r\n])*+"|@"(?:[^"]++|"")*+")
  | (?P<comment>/\*)
  | (?P<invalid>"[^\r\n]*+|@"[\s\S]*+|[\s\S])
  | (?P<end>\Z)
)""".replace("DIGITS", _DIGITS)
_NEXT = re.compile(r"(?:[ \t\r\n]++|//[^\r\n]*+|\A\ufeff)*+" + _TOKEN, re.VERBOSE | re.ASCII)
_NEXT_OR_COMMENT = re.compile(r"[ \t\r\n]*+(?:(?P<line>//[^\r\n]*+)|" + _TOKEN + ")", re.VERBOSE | re.ASCII)
_KINDS = {"real": "real number", "int": "number", "char": "character", "string": "string literal", "primed": "name"}
_COMMENT_EDGE = re.compile(r"/\*|\*/")
_DECLARATION_LINE = re.compile(rf"(?<=[\r\n])[ \t]*+(?:{'|'.join(sorted(DECLARATION_KEYWORDS | MODIFIERS))})[ \t]")
_TAKES_KEYWORD = {"method": ("by", "function", "predicate", "{:")}


class TokenRun(NamedTuple):
    """The tokens of `text[start:end]`, with their offsets in the whole text.

    A keyword or an operator is its own kind. The other kinds are name, number, real number, character, string literal
    and invalid.
    """

    start: int
    end: int
    kinds: list[str]
    texts: list[str]
    starts: list[int]


def runs(text: str, start: int = 0) -> Iterator[TokenRun]:
    """The runs from `start`, which is 0 or the start of a run, to the end. There is always at least one."""
    kinds: list[str] = []
    texts: list[str] = []
    starts: list[int] = []
    position: int | None = start
    while position is not None:
        matches, position = _NEXT.finditer(text, position), None
        for match in matches:
            kind = match.lastgroup or "end"
            token, at = match[kind], match.start(kind)
            if kind == "word":
                token = intern(token)
                if token not in KEYWORDS:
                    kind = "name"
                else:
                    kind = token
                    if token in DECLARATION_KEYWORDS and (cut := _cut(token, kinds, texts, starts)):
                        end = _line_start(text, starts[cut] if cut < len(starts) else at)
                        yield TokenRun(start, end, kinds[:cut], texts[:cut], starts[:cut])
                        start, kinds, texts, starts = end, kinds[cut:], texts[cut:], starts[cut:]
            elif kind == "operator":
                kind = token = intern(token)
            elif kind == "comment":
                position = _after_comment(text, at)
                break
            elif kind == "end":
                break
            else:
                kind = _KINDS.get(kind, kind)
            kinds.append(kind)
            texts.append(token)
            starts.append(at)
            if len(kinds) > MAX_DECLARATION_TOKENS:
                # The run will be refused, so the rest of it is skipped at the speed of a search.
                following = _DECLARATION_LINE.search(text, match.end())
                if following is not None:
                    position = following.start()
                    yield TokenRun(start, position, kinds, texts, starts)
                    start, kinds, texts, starts = position, [], [], []
                break
    yield TokenRun(start, len(text), kinds, texts, starts)


def token_texts(text: str) -> list[str]:
    """The tokens of a text, which is all of it but layout and comments."""
    return [token for run in runs(text) for token in run.texts]


def line_comments(text: str) -> Iterator[tuple[int, str]]:
    """Each `//` comment with its offset."""
    position = 0
    while (match := _NEXT_OR_COMMENT.match(text, position)) and match.lastgroup != "end":
        position = match.end()
        if match.lastgroup == "line":
            yield match.start("line"), match["line"]
        elif match.lastgroup == "comment":
            position = _after_comment(text, match.start("comment"))


def _cut(keyword: str, kinds: list[str], texts: list[str], starts: list[int]) -> int:
    """How many of the tokens before a declaration's keyword belong to what came before. 0 means no cut."""
    count = len(kinds)
    if not count or kinds[-1] in _TAKES_KEYWORD.get(keyword, ("{:",)):
        return 0
    if keyword in ("predicate", "lemma") and texts[-1] in EXTREME_MODIFIERS:
        count -= 1
    while count and texts[count - 1] in MODIFIERS:
        count -= 1
    while (at_sign := _attribute_before(count, kinds, texts, starts)) is not None:
        count = at_sign
    return count


def _attribute_before(end: int, kinds: list[str], texts: list[str], starts: list[int]) -> int | None:
    """The index of the `@` of an `@Name` or `@Name(...)` whose tokens end before index `end`."""
    index, depth = end - 1, 0
    while index >= 0 and (depth or (kinds[index] == ")" and index == end - 1)):
        depth += (kinds[index] == ")") - (kinds[index] == "(")
        index -= 1
    if index < 1 or kinds[index] != "name" or kinds[index - 1] != "@":
        return None
    is_label = index > 1 and starts[index - 2] + len(texts[index - 2]) == starts[index - 1] and kinds[index - 2] != "}"
    return None if is_label and kinds[index - 2] not in ("{", ")") else index - 1


def _line_start(text: str, offset: int) -> int:
    """The start of the line, if only blanks stand between it and `offset`; otherwise `offset`."""
    start = offset
    while start and text[start - 1] in " \t":
        start -= 1
    return start if start == 0 or text[start - 1] in "\r\n" else offset


def _after_comment(text: str, start: int) -> int:
    """Block comments nest, and as in Dafny one that is never closed runs to the end."""
    depth = 0
    for edge in _COMMENT_EDGE.finditer(text, start):
        depth += 1 if edge[0] == "/*" else -1
        if not depth:
            return edge.end()
    return len(text)
