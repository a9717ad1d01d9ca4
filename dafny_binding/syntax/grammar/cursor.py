"""The cursor with which the grammar reads tokens, and the faults that it reports."""

from collections.abc import Callable
from operator import add
from typing import NamedTuple, TypeVar

from dafny_binding.syntax.lexer import END, TokenRun

T = TypeVar("T")

_LOOKAHEAD = 3


class Fault(NamedTuple):
    """Text that is not Dafny or, with `over_limit`, is more than this parser reads."""

    start: int
    end: int
    message: str
    over_limit: bool = False


class ParseError(Exception):
    """A fault that ends the parse of a declaration."""

    def __init__(self, fault: Fault) -> None:
        self.fault = fault


class Cursor:
    """A place in a run of tokens, and the faults found so far. Each class of the grammar builds on it."""

    def __init__(self, run: TokenRun, *, old_quantifiers: bool = False) -> None:
        self.starts = [start - run.start for start in run.starts]
        self.ends: list[int] = list(map(add, self.starts, map(len, run.texts)))
        padding = [self.ends[-1] if self.ends else 0] * _LOOKAHEAD
        self.starts += padding
        self.ends += padding
        self.kinds = run.kinds + [END] * _LOOKAHEAD
        self.texts = run.texts + [""] * _LOOKAHEAD
        self.at = 0
        self.depth = 0
        self.type_depth = 0
        self.faults: list[Fault] = []
        self.type_list_ends: dict[int, int | None] = {}
        # In Dafny 3 a range ends a quantifier's variables. Only a text that needs the difference is parsed again.
        self.old_quantifiers = old_quantifiers
        self.used_new_quantifiers = False

    @property
    def kind(self) -> str:
        return self.kinds[self.at]

    @property
    def start(self) -> int:
        """Where the next token starts."""
        return self.starts[self.at]

    @property
    def end(self) -> int:
        """Where the last token that was read ends."""
        return self.ends[self.at - 1]

    def peek(self, ahead: int = 1) -> str:
        return self.kinds[self.at + ahead]

    def touches_next(self) -> bool:
        return self.ends[self.at] == self.starts[self.at + 1]

    def advance(self) -> str:
        self.at += 1
        return self.texts[self.at - 1]

    def accept(self, kind: str) -> bool:
        if self.kinds[self.at] != kind:
            return False
        self.at += 1
        return True

    def expect(self, kind: str) -> None:
        if self.kinds[self.at] != kind:
            raise self.expected(f"`{kind}`")
        self.at += 1

    def name(self, *, digits: bool = False) -> str:
        if self.kinds[self.at] != "name" and not (digits and self.kind == "number"):
            raise self.expected("a name")
        return self.advance()

    def new_name(self, *, digits: bool = False, wildcard: bool = False) -> str:
        """A name that is being declared."""
        name = self.name(digits=digits)
        if name[0] == "_" and not (wildcard and name == "_"):
            self.complain("a declared name cannot start with an underscore")
        return name

    def separated(self, item: Callable[[], T], separator: str = ",") -> tuple[T, ...]:
        items = [item()]
        while self.kinds[self.at] == separator:
            self.at += 1
            items.append(item())
        return tuple(items)

    def enclosed(self, opener: str, item: Callable[[], T], closer: str) -> tuple[T, ...]:
        """A list with commas, which may be empty, between brackets."""
        self.expect(opener)
        items = () if self.kinds[self.at] == closer else self.separated(item)
        self.expect(closer)
        return items

    def complain(self, message: str, start: int | None = None) -> None:
        """Reports a fault that leaves the tree intact, from `start` (or its own start) to the end of the last token."""
        self.faults.append(Fault(self.starts[self.at - 1] if start is None else start, self.end, message))

    def expected(self, what: str) -> ParseError:
        kind, text = self.kind, self.texts[self.at]
        if kind == END:
            return ParseError(Fault(self.starts[self.at - 1], self.end, f"expected {what} after this"))
        if kind != "invalid":
            shown = text if len(text) <= 30 and text.isprintable() else kind
            message = f"expected {what}, found `{shown}`"
        elif text.startswith(('"', '@"')):
            message = "this string is never closed"
        else:
            message = f"the character U+{ord(text):04X} is allowed only in comments and literals"
        return ParseError(Fault(self.start, self.start + 1 if kind == "invalid" else self.ends[self.at], message))
