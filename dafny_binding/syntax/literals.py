"""The values that literals denote."""

import re
from typing import TYPE_CHECKING

from dafny_binding.syntax.limits import MAX_NUMBER_DIGITS
from dafny_binding.syntax.nodes import Literal

if TYPE_CHECKING:
    from fractions import Fraction

_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|U\{([0-9a-fA-F_]+)\}|(.))")
_NAMED = {"0": "\0", "n": "\n", "r": "\r", "t": "\t"}


def literal_value(literal: Literal) -> "int | Fraction | bool | str | None":
    """A character and a string are both a `str`; `null` is None."""
    kind, text = literal.kind, literal.text
    if kind == "int":
        return int(text, 16) if "x" in text else int(text)
    if kind == "real":
        from fractions import Fraction

        return Fraction(text.replace("_", ""))
    if kind == "bool":
        return text == "true"
    return None if kind == "null" else unquote(text)


def unquote(text: str) -> str:
    if text[0] == "@":
        return text[2:-1].replace('""', '"')
    return _ESCAPE.sub(_unescape, text[1:-1])


def escape_fault(text: str) -> str | None:
    """Why a character or string literal is invalid, if it is."""
    if text[0] == "@":
        return None
    for match in _ESCAPE.finditer(text):
        if match[2]:
            digits = match[2].replace("_", "")
            if not 0 < len(digits) <= 6 or int(digits, 16) > 0x10FFFF or 0xD800 <= int(digits, 16) <= 0xDFFF:
                return f"`{match[0][:20]}` is not a Unicode scalar value"
        elif match[3] and match[3] not in "0nrt'\"\\":
            return f"`{match[0]}` is not an escape sequence"
    return None


def is_oversized(number: str) -> bool:
    if len(number) > MAX_NUMBER_DIGITS:
        return True
    return "e" in number and "x" not in number and abs(int(number.partition("e")[2])) > MAX_NUMBER_DIGITS


def _unescape(match: re.Match[str]) -> str:
    if match[3]:
        return _NAMED.get(match[3], match[3])
    return chr(min(int((match[1] or match[2]).replace("_", "") or "0", 16), 0x10FFFF))
