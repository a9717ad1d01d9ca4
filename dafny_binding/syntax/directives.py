"""The lines `#if`, `#elsif`, `#else` and `#endif`, which Dafny applies before it reads comments and strings."""

import re

from attrs import define

# What .NET trims from a line.
_BLANKS = " \t\v\f\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_DIRECTIVE = re.compile(
    rf"(?:(?<![^\r\n])|(?<=\A\ufeff))[{_BLANKS}]*+"
    rf"#(?:(?P<conditional>if|elsif)(?P<negations>[!{_BLANKS}]*+)[^\r\n]*+|(?P<plain>else|endif)[{_BLANKS}]*+(?![^\r\n]))"
)
_CONTENT = re.compile(r"[^\r\n]+")


@define
class _Conditional:
    """An `#if` that has not met its `#endif`."""

    start: int
    is_live: bool
    may_take_another: bool
    has_else: bool = False


def live_text(text: str) -> str:
    """The text with blanks in place of the directives and of the lines that they disable. No offset changes.

    Dafny defines no names, so a condition holds if it is negated. Of a directive that is out of place the `#` is left,
    as a syntax error, and as in Dafny nothing after it is read.
    """
    if not _may_have_directive(text):
        return text
    parts: list[str] = []
    unclosed: list[_Conditional] = []
    end = 0
    for directive in _DIRECTIVE.finditer(text):
        is_live = not unclosed or unclosed[-1].is_live
        before, end = text[end : directive.start()], directive.end()
        parts += [before if is_live else _blanked(before), _blanked(directive[0])]
        keyword, mark = directive["conditional"] or directive["plain"], text.index("#", directive.start())
        holds = keyword == "else" or (directive["negations"] or "").count("!") % 2 == 1
        if keyword == "if":
            unclosed.append(_Conditional(mark, is_live and holds, is_live and not holds))
        elif not unclosed or (unclosed[-1].has_else and keyword != "endif"):
            return _with_mark("".join([*parts, _blanked(text[end:])]), mark)
        elif keyword == "endif":
            unclosed.pop()
        else:
            branch = unclosed[-1]
            branch.is_live, branch.has_else = branch.may_take_another and holds, keyword == "else"
            branch.may_take_another &= not holds
    parts.append(text[end:] if not unclosed or unclosed[-1].is_live else _blanked(text[end:]))
    return _with_mark("".join(parts), unclosed[-1].start) if unclosed else "".join(parts)


def _may_have_directive(text: str) -> bool:
    """This runs at every key. Looking for one character is thirty times quicker than looking for several."""
    mark = text.find("#")
    while mark >= 0 and not text.startswith(("#if", "#e"), mark):
        mark = text.find("#", mark + 1)
    return mark >= 0


def _blanked(text: str) -> str:
    return _CONTENT.sub(lambda line: " " * len(line[0]), text)


def _with_mark(text: str, offset: int) -> str:
    return f"{text[:offset]}#{text[offset + 1 :]}"
