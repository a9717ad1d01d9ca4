"""Operands that end by themselves (names, displays, parentheses) and their suffixes."""

from abc import ABC, abstractmethod

from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.grammar.patterns import LITERAL_KINDS, PatternGrammar
from dafny_binding.syntax.lexer import KEYWORDS

# What an expression may contain where it stands, as in Dafny's grammar. Brackets allow everything again.
LEMMAS = 1  # `Lemma(); e`, which is ambiguous before a `;`.
LAMBDAS = 2  # `x => e`, which is ambiguous before `=>`, `requires` or `reads`.
BITWISE = 4  # `a | b`, which is ambiguous before a closing bar.
DECREASES = 8  # `a decreases to b`, which between parentheses takes lists instead.
PLAIN = BITWISE | DECREASES
ANYTHING = LEMMAS | LAMBDAS | PLAIN

_SUFFIXES = frozenset({".", "[", "(", "@", "#", "`"})
_HEAP_BUILTINS = frozenset({"old", "fresh", "unchanged", "allocated", "assigned"})

Arguments = tuple[tuple[n.Expr, ...], tuple[str | None, ...]]


class OperandGrammar(PatternGrammar, ABC):
    """The part of the parser that reads operands and their suffixes."""

    _frame_field_at: int | None = None
    """The backquote that ends the frame which is being read."""

    @abstractmethod
    def expression(self, allowed: int = ANYTHING) -> n.Expr: ...

    def primary(self) -> n.Expr:
        at = self.at
        start, kind = self.starts[at], self.kinds[at]
        operand: n.Expr
        if kind == "name":
            self.at = at + 1
            if self.kinds[at + 1] == "<":
                type_arguments = self.type_arguments_in_expression()
                operand = n.Name(start, self.end, self.texts[at], type_arguments)
            else:
                operand = n.Name(start, self.ends[at], self.texts[at])
        elif kind in LITERAL_KINDS:
            operand = self.literal()
        else:
            operand = self._bracketed(start, kind)
        return self._suffixes(start, operand) if self.kinds[self.at] in _SUFFIXES else operand

    def arguments(self) -> Arguments:
        self.expect("(")
        values: list[n.Expr] = []
        names: list[str | None] = []
        if self.kinds[self.at] != ")":
            while True:
                names.append(self._argument_name() if self.kinds[self.at + 1] == ":=" else None)
                values.append(self.expression())
                if not self.accept(","):
                    break
        self.expect(")")
        return tuple(values), tuple(names) if any(names) else ()

    def frame(self, allowed: int = PLAIN) -> n.Expr:
        """A field after a whole expression applies to all of it, as in ``a + b`f``, and not to its last operand."""
        start, first = self.start, self.at
        written = self.expression(allowed)
        if isinstance(written, n.FieldFrame) or self.kinds[self.at - 2] != "`":
            return written
        self._frame_field_at, self.at = self.at - 2, first
        target = self.expression(allowed)
        self._frame_field_at = None
        return self._location(start, target)

    def _location(self, start: int, target: n.Expr | None) -> n.FieldFrame:
        """``o`f`` or ``a`[i]``. With Dafny's option `referrers` it is a value, which may stand outside a frame."""
        self.expect("`")
        if self.kind == "[":
            self.enclosed("[", self.expression, "]")
            return n.FieldFrame(start, self.end, target, "[]")
        field = self.name(digits=True)
        return n.FieldFrame(start, self.end, target, field)

    def wildcard(self) -> n.Wildcard:
        self.at += 1
        return n.Wildcard(self.starts[self.at - 1], self.end)

    def attributes(self) -> tuple[n.Attribute, ...]:
        found = []
        while self.kinds[self.at] == "{:":
            start = self.start
            self.at += 1
            name = self.advance() if self.kind in KEYWORDS else self.name()
            arguments = () if self.kind == "}" else self.separated(self.expression)
            self.expect("}")
            found.append(n.Attribute(start, self.end, name, arguments))
        return tuple(found)

    def at_decreases_to(self) -> bool:
        return self.kind in ("decreases", "nonincreases") and self.texts[self.at + 1] == "to"

    def _argument_name(self) -> str:
        name = self.name(digits=True)
        self.at += 1
        return name

    def _bracketed(self, start: int, kind: str) -> n.Expr:
        if kind == "(":
            return self._parenthesised(start)
        if kind == "|":
            self.at += 1
            operand = self.expression(ANYTHING & ~BITWISE)
            self.expect("|")
            return n.Cardinality(start, self.end, operand)
        if kind == "[":
            items = self.enclosed("[", self.expression, "]")
            return n.Display(start, self.end, "seq", items)
        if kind == "{" or (kind in ("iset", "multiset") and self.peek() == "{"):
            collection = "set" if kind == "{" else self.advance()
            items = self.enclosed("{", self.expression, "}")
            return n.Display(start, self.end, collection, items)
        if kind in ("map", "imap"):
            self.at += 1
            pairs = self.enclosed("[", self._map_item, "]")
            return n.MapDisplay(start, self.end, kind, tuple(p[0] for p in pairs), tuple(p[1] for p in pairs))
        if kind == "this":
            self.at += 1
            return n.This(start, self.end)
        if kind in _HEAP_BUILTINS or kind in ("multiset", "seq"):
            return self._builtin(start)
        if kind == "`":
            return self._location(start, None)
        raise self.expected("an expression")

    def _builtin(self, start: int) -> n.Builtin:
        name = self.advance()
        label = self.name(digits=True) if name in _HEAP_BUILTINS and self.accept("@") else None
        type_arguments = self.type_arguments() if name == "seq" and self.kind == "<" else ()
        self.expect("(")
        operands = self.separated(self.frame) if name == "unchanged" else (self.expression(),)
        if name == "seq":
            self.expect(",")
            operands += (self.expression(),)
        self.expect(")")
        return n.Builtin(start, self.end, name, operands, label, type_arguments)

    def _map_item(self) -> tuple[n.Expr, n.Expr]:
        key = self.expression()
        self.expect(":=")
        return key, self.expression()

    def _parenthesised(self, start: int) -> n.Expr:
        self.at += 1
        items: list[n.Expr] = []
        names: list[str | None] = []
        ghost = False
        if self.kind not in (")", "decreases", "nonincreases"):
            while True:
                ghost |= self.peek() != "var" and self.accept("ghost")
                names.append(self._argument_name() if self.peek() == ":=" else None)
                items.append(self.expression(ANYTHING & ~DECREASES))
                if not self.accept(","):
                    break
        if self.at_decreases_to():
            strict = self.advance() == "decreases"
            self.at += 1
            right = () if self.kind == ")" else self.separated(lambda: self.expression(PLAIN))
            self.expect(")")
            if ghost or any(names):
                self.complain("`decreases to` takes plain expressions", start)
            return n.DecreasesTo(start, self.end, tuple(items), right, strict)
        self.expect(")")
        if len(items) != 1 or ghost:
            return n.TupleDisplay(start, self.end, tuple(items), tuple(names) if any(names) else ())
        if names[0]:
            self.complain("a parenthesised expression cannot bind a name", start)
        return items[0]

    def _suffixes(self, start: int, operand: n.Expr) -> n.Expr:
        while True:
            kind = self.kinds[self.at]
            if kind == "(":
                values, names = self.arguments()
                operand = n.Call(start, self.ends[self.at - 1], operand, values, names)
            elif kind == "[":
                operand = self._subscript(start, operand)
            elif kind == ".":
                operand = self._member(start, operand)
            elif kind == "@" and self.end == self.start and isinstance(operand, n.Name | n.Member):
                self.at += 1
                label = self.name(digits=True)
                values, names = self.arguments()
                operand = n.Call(start, self.end, operand, values, names, label)
            elif kind == "#" and isinstance(operand, n.Name | n.Member):
                self.at += 1
                if self.kind == "<":
                    self.type_arguments()
                depth = self.prefix_depth()
                values, names = self.arguments()
                operand = n.Call(start, self.end, operand, values, names, None, depth)
            elif kind == "`" and self.at != self._frame_field_at:
                operand = self._location(start, operand)
            else:
                return operand

    def prefix_depth(self) -> n.Expr:
        """The `[k]` after a `#`."""
        self.expect("[")
        depth = self.expression()
        self.expect("]")
        return depth

    def _member(self, start: int, target: n.Expr) -> n.Expr:
        self.at += 1
        if self.accept("("):
            updates = self.separated(self._field_update)
            self.expect(")")
            return n.FieldUpdate(start, self.end, target, tuple(u[0] for u in updates), tuple(u[1] for u in updates))
        if self.kind == "real number" and "e" not in self.texts[self.at]:
            # `pair.0.1` reaches here as `pair`, `.`, `0.1`.
            first, _, second = self.advance().partition(".")
            return n.Member(start, self.end, n.Member(start, self.end - len(second) - 1, target, first), second)
        name = self.advance() if self.kind in ("requires", "reads") else self.name(digits=True)
        type_arguments = self.type_arguments_in_expression() if self.kind == "<" else ()
        return n.Member(start, self.end, target, name, type_arguments)

    def _field_update(self) -> tuple[str, n.Expr]:
        name = self.name(digits=True)
        self.expect(":=")
        return name, self.expression()

    def _subscript(self, start: int, target: n.Expr) -> n.Expr:
        self.at += 1
        first = None if self.kinds[self.at] == ".." else self.expression()
        if first is None or self.kinds[self.at] == "..":
            self.at += 1
            high = None if self.kind == "]" else self.expression()
            self.expect("]")
            return n.Slice(start, self.end, target, first, high)
        if self.accept(":="):
            value = self.expression()
            self.expect("]")
            return n.Update(start, self.end, target, first, value)
        items = [first]
        if self.kind == ":":
            while self.accept(":") and self.kind != "]":
                items.append(self.expression())
            rest = self.peek(-1) == ":"
            self.expect("]")
            return n.Split(start, self.end, target, tuple(items), rest)
        while self.accept(","):
            items.append(self.expression())
        self.expect("]")
        return n.Index(start, self.end, target, tuple(items))
