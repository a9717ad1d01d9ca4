"""Where new text goes, in the file's own indentation and line ends. Offsets are in the whole file."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from dafny_binding.semantics.symbols import Symbol, Unit
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import token_texts
from dafny_binding.syntax.edits import Change, Edit

_BREAK = re.compile(r"\r\n?|\n")
_INDENT = re.compile(r"[\r\n]([ \t]*)[^\s/*]")
_BLANKS = re.compile(r"[ \t]*")
_COMMENT_EDGE = re.compile(r"/\*|\*/")
_SAMPLED_CHARACTERS = 5_000


def change(unit: Unit, *edits: Edit) -> Change:
    return Change(unit.path, unit.source.text, tuple(sorted(edits, key=lambda edit: (edit.start, edit.end))))


def add_postconditions(symbol: Symbol, expressions: Sequence[str]) -> Edit:
    """An iterator's outputs are what it yields."""
    keyword = "yield ensures" if symbol.kind == "iterator" else "ensures"
    return add_clauses(symbol, [f"{keyword} {expression}" for expression in expressions])


def add_clauses(symbol: Symbol, clauses: Sequence[str]) -> Edit:
    """Puts whole clauses, such as `ensures P(r)`, after the routine's last one."""
    routine, text = symbol.routine, symbol.unit.source.text
    start, end = symbol.offset + routine.start, symbol.offset + routine.header_end
    rest = end_of_line(text, end)
    last = symbol.offset + routine.clauses[-1].start if routine.clauses else None
    is_one_line = not _BREAK.search(text, start, symbol.offset + routine.end)
    if is_one_line and (rest is None or last is not None):
        return Edit(end, end, "".join(f" {clause}" for clause in clauses))
    newline, indent = line_end(text, start), clause_indent(symbol)
    lines = "".join(newline + indent + clause for clause in clauses)
    if rest is not None:
        return Edit(rest, rest, lines)
    # The brace was on the header's last line. After a clause on a line of its own, it moves below the new one.
    brace = _after_blanks(text, end)
    if routine.body_start is not None and symbol.offset + routine.body_start == brace:
        return Edit(end, brace, lines + newline + indentation(text, start))
    return Edit(end, end, lines)


def add_first_statement(symbol: Symbol, statement: str) -> Edit:
    """Puts a statement at the start of a body, on a line of its own if the body's first one has that."""
    assert symbol.routine.body_start is not None
    text, brace = symbol.unit.source.text, symbol.offset + symbol.routine.body_start
    rest = end_of_line(text, brace + 1)
    if rest is None:
        return Edit(brace + 1, brace + 1, f" {statement}")
    indent = indentation(text, symbol.offset + symbol.declaration.start) + indent_step(symbol)
    return Edit(rest, rest, line_end(text, brace) + indent + statement)


def remove(symbol: Symbol, node: n.Node) -> Edit:
    """A clause or a declaration takes its lines with it, unless something else, such as a comment, is on them."""
    text = symbol.unit.source.text
    start, end = symbol.offset + node.start, symbol.offset + node.end
    if not starts_line(text, start):
        return Edit(len(text[:start].rstrip(" \t")), end, "")
    following = _after_blanks(text, end)
    if ending := _BREAK.match(text, following):
        return Edit(line_start(text, start), ending.end(), "")
    return Edit(start, following, "")


def apart(edits: Sequence[Edit]) -> Iterator[Edit]:
    """Two removals on one line may both claim the blanks between them."""
    position = 0
    for edit in edits:
        yield Edit(max(edit.start, position), edit.end, edit.text)
        position = edit.end


def add_before(symbol: Symbol, lines: Sequence[str]) -> Edit:
    """Puts a declaration above this one and above the comments that belong to it."""
    text, start = symbol.unit.source.text, symbol.offset + symbol.declaration.start
    newline, indent = line_end(text, start), indentation(text, start)
    if not starts_line(text, start):
        inner = newline + indent + indent_step(symbol)
        return Edit(start, start, "".join(inner + line for line in lines) + inner)
    top = _above_comments(symbol)
    return Edit(top, top, "".join((line and indent + line) + newline for line in lines) + newline)


def add_at_end(unit: Unit, lines: Sequence[str]) -> Edit:
    text = unit.source.text
    newline = line_end(text, len(text))
    gap = "" if not text else newline if text.endswith(("\n", "\r")) else 2 * newline
    return Edit(len(text), len(text), gap + "".join(line + newline for line in lines))


def lines_of(symbol: Symbol, start: int, end: int) -> list[str]:
    """A span of a declaration's piece, without the indentation of the line that it starts on."""
    return dedented(symbol.piece.text[start:end], indentation(symbol.unit.source.text, symbol.offset + start))


def dedented(span: str, indent: str) -> list[str]:
    # A line break in a verbatim string is part of its value.
    if any(token.startswith('@"') and _BREAK.search(token) for token in token_texts(span)):
        return [span]
    return [line.removeprefix(indent) for line in _BREAK.split(span)]


def replace(symbol: Symbol, start: int, end: int, lines: Sequence[str]) -> Edit:
    """Puts lines in place of a span of a declaration's piece, indented as the line that it starts on."""
    text, start, end = symbol.unit.source.text, symbol.offset + start, symbol.offset + end
    newline, indent = line_end(text, start), indentation(text, start)
    return Edit(start, end, lines[0] + "".join(newline + (line and indent + line) for line in lines[1:]))


def clause_indent(symbol: Symbol) -> str:
    text = symbol.unit.source.text
    for clause in reversed(symbol.routine.clauses):
        if starts_line(text, symbol.offset + clause.start):
            return indentation(text, symbol.offset + clause.start)
    return indentation(text, symbol.offset + symbol.declaration.start) + indent_step(symbol)


def indent_step(symbol: Symbol) -> str:
    """One level, as this declaration indents or else as the text around it does."""
    start = symbol.offset + symbol.declaration.start
    around = symbol.unit.source.text[max(start - _SAMPLED_CHARACTERS, 0) : start + _SAMPLED_CHARACTERS]
    own = indentation(symbol.unit.source.text, start) + "x" + symbol.text()[:_SAMPLED_CHARACTERS]
    for sample in (own, around):
        pairs = pairwise(_INDENT.findall("\n" + sample))
        steps = Counter(inner[len(outer) :] for outer, inner in pairs if inner != outer and inner.startswith(outer))
        if steps:
            return str(steps.most_common(1)[0][0])
    return "  "


def line_end(text: str, near: int) -> str:
    """The line break that is used at this place."""
    found = _BREAK.search(text, near) or _BREAK.search(text, max(line_start(text, near) - 2, 0))
    return found[0] if found else "\n"


def line_start(text: str, offset: int) -> int:
    feed = text.rfind("\n", 0, offset)
    start = max(feed, text.rfind("\r", feed + 1, offset)) + 1
    return min(offset, 1) if start == 0 and text.startswith("\ufeff") else start


def previous_line(text: str, start: int) -> int:
    """Where the line above starts, given the start of a line that is not the first."""
    return line_start(text, start - (2 if text.endswith("\r\n", 0, start) else 1))


def starts_line(text: str, offset: int) -> bool:
    return _after_blanks(text, line_start(text, offset)) >= offset


def indentation(text: str, offset: int) -> str:
    start = line_start(text, offset)
    return text[start : _after_blanks(text, start)]


def end_of_line(text: str, offset: int) -> int | None:
    """Where the line ends, past any comments; or None if there is more code on it."""
    offset = _after_blanks(text, offset)
    while text.startswith("/*", offset):
        depth = 0
        for edge in _COMMENT_EDGE.finditer(text, offset):
            depth += 1 if edge[0] == "/*" else -1
            if not depth:
                offset = _after_blanks(text, edge.end())
                break
        else:
            return None
    ending = _BREAK.search(text, offset)
    end = ending.start() if ending else len(text)
    return end if offset == end or text.startswith("//", offset) else None


def token_offset(text: str, token: str, start: int) -> int:
    """Where a token next stands outside a comment."""
    found = re.finditer(rf"//[^\r\n]*|/\*.*?\*/|{re.escape(token)}", text[start:], re.DOTALL)
    return start + next(match.start() for match in found if match[0] == token)


def _after_blanks(text: str, offset: int) -> int:
    blanks = _BLANKS.match(text, offset)
    return blanks.end() if blanks else offset


def _above_comments(symbol: Symbol) -> int:
    """The start of the first line of the comments that stand directly above a declaration."""
    source, start = symbol.unit.source, symbol.offset + symbol.declaration.start
    text, top = source.text, line_start(source.text, start)
    ends = (other.offset + other.declaration.end for other in symbol.unit.symbols.values())
    floor = max((end for end in ends if end <= start), default=0)
    while top > max(floor, 1):
        above = previous_line(text, top)
        line = text[above:top].strip()
        if line.endswith("*/") and not line.startswith("//"):
            opener = text.rfind("/*", floor, top)
            if opener < 0 or not starts_line(text, opener) or text.count("*/", opener, top) > 1:
                break
            above = line_start(text, opener)
        elif not line.startswith("//") or "*/" in line:
            break
        if above < floor:
            break
        top = above
    return top
