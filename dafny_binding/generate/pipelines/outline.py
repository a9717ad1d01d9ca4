"""A Dafny text as its top-level declarations, from which programs are put together."""

from collections.abc import Iterable, Sequence

from attrs import field, frozen

from dafny_binding.assessment.answers import dafny_in
from dafny_binding.syntax import parse_source, token_texts
from dafny_binding.syntax.declarations import Routine

# Several times the most that a model writes in one reply.
_LONGEST_REPLY = 1_000_000


class SentBack(Exception):
    """A reply that is of no use. The message tells the model why."""


@frozen
class Part:
    """A declaration, with the comments above it. A routine's `header` is that text up to its body."""

    name: str
    kind: str
    text: str = field(repr=False)
    signature: str = field(default="", repr=False)
    header: str = field(default="", repr=False)

    def is_copy_of(self, other: "Part") -> bool:
        return token_texts(self.text) == token_texts(other.text)


def program_in(reply: str) -> str:
    """The Dafny of a reply. Raises `SentBack`."""
    if len(reply) > _LONGEST_REPLY:
        raise SentBack(f"The reply has more than {_LONGEST_REPLY:,} characters.")
    program = dafny_in(reply)
    if program is None:
        raise SentBack("There is no Dafny in the reply.")
    # The checker would open the file, and its feedback could quote it: the task's own file has the hidden tests.
    if "include" in token_texts(program):
        raise SentBack("The program must be one text, with no `include`.")
    return program.strip()


def parts_of(text: str) -> tuple[Part, ...]:
    """Together they have all of the text, if it has a declaration."""
    entries = parse_source(text).entries
    starts = [_above_comments(text, entry.offset + entry.declaration.start) for entry in entries[1:]]
    parts = []
    for entry, start, end in zip(entries, [0, *starts], [*starts, len(text)], strict=False):
        found, signature, header = entry.declaration, "", ""
        if isinstance(found, Routine):
            signature = entry.piece.text[found.start : found.signature_end]
            header = text[start : entry.offset + found.header_end].strip()
        parts.append(Part(found.name, found.kind, text[start:end].strip(), signature, header))
    return tuple(parts)


def require_syntax(text: str) -> None:
    """Raises `SentBack`."""
    source = parse_source(text)
    if source.faults:
        line = source.position(source.faults[0].start)[0]
        quoted = source.line_text(line).strip()[:200]
        raise SentBack(f"Line {line + 1} does not parse: {source.faults[0].message}\n  > {quoted}")


def merged(earlier: Sequence[Part], later: Sequence[Part]) -> tuple[Part, ...]:
    """Of two with one name, the later stands. Whether it may is for the gate to say."""
    names = {part.name for part in later}
    return (*[part for part in earlier if part.name not in names], *later)


def text_of(parts: Iterable[Part]) -> str:
    return "\n\n".join(part.text for part in parts) + "\n"


def _above_comments(text: str, offset: int) -> int:
    """The start of the line comments that stand right above a declaration."""
    start = text.rfind("\n", 0, offset) + 1
    if text[start:offset].strip():
        return offset
    while start:
        above = text.rfind("\n", 0, start - 1) + 1
        if not text[above:start].lstrip().startswith("//") or "*/" in text[above:start]:
            break
        start = above
    return start
