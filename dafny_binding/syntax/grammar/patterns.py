"""Literals, variables and patterns."""

from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.grammar.cursor import Fault, ParseError
from dafny_binding.syntax.grammar.types import TypeGrammar
from dafny_binding.syntax.limits import MAX_NUMBER_DIGITS
from dafny_binding.syntax.literals import escape_fault, is_oversized

LITERAL_KINDS = {
    "number": "int",
    "real number": "real",
    ".": "real",
    "true": "bool",
    "false": "bool",
    "null": "null",
    "character": "char",
    "string literal": "string",
}


class PatternGrammar(TypeGrammar):
    """The part of the parser that reads literals, variables and patterns."""

    def literal(self) -> n.Literal:
        at = self.at
        start, text, kind = self.starts[at], self.texts[at], LITERAL_KINDS[self.kinds[at]]
        if text == ".":
            if self.peek() not in ("number", "real number") or not {".", "x"}.isdisjoint(self.texts[at + 1]):
                raise self.expected("an expression")
            self.at += 1
            text += self.texts[self.at]
        elif self.kinds[at + 1] == "." and kind == "int" and self.peek(2) != "name" and "x" not in text:
            self.at += 1
            kind, text = "real", text + "."
        self.at += 1
        if (kind == "real" or (kind == "int" and len(text) > MAX_NUMBER_DIGITS)) and is_oversized(text):
            raise ParseError(Fault(start, self.end, f"this number has more than {MAX_NUMBER_DIGITS:,} digits", True))
        if "\\" in text and (fault := escape_fault(text)):
            self.complain(fault)
        return n.Literal(start, self.ends[self.at - 1], kind, text)

    def variable(self) -> n.Variable:
        """A name, or `_`, with or without a type."""
        start, end = self.starts[self.at], self.ends[self.at]
        return n.Variable(start, end, self.new_name(wildcard=True), self.optional_type())

    def let_pattern(self) -> n.Pattern:
        if self.kind != "(" and self.peek() != "(":
            return self.variable()
        start, name = self.start, "" if self.kind == "(" else self.name()
        return self._constructed(start, name, self.enclosed("(", self.let_pattern, ")"))

    def case_pattern(self) -> n.Pattern:
        self.accept("|")
        start, options = self.start, self.separated(self._case_option, "|")
        return options[0] if len(options) == 1 else n.OrPattern(start, self.end, options)

    def _case_option(self) -> n.Pattern:
        start, kind = self.start, self.kind
        if kind == "(" or (kind == "name" and self.peek() == "("):
            name = "" if kind == "(" else self.name()
            return self._constructed(start, name, self.enclosed("(", self.case_pattern, ")"))
        if kind == "-" and self.peek() in ("number", "real number", "."):
            self.at += 1
            number = self.literal()
            return n.Literal(start, number.end, number.kind, "-" + number.text)
        if kind in LITERAL_KINDS:
            return self.literal()
        if kind != "name":
            raise self.expected("a pattern")
        return self.variable()

    def _constructed(self, start: int, name: str, arguments: tuple[n.Pattern, ...]) -> n.Pattern:
        if not name and len(arguments) == 1:
            return arguments[0]
        return n.ConstructorPattern(start, self.end, name, arguments)
