"""Types, and the lookahead that tells `F<T>` from a comparison."""

from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.grammar.cursor import Cursor, Fault, ParseError
from dafny_binding.syntax.lexer import END
from dafny_binding.syntax.limits import MAX_TYPE_DEPTH

_SIMPLE = frozenset({"bool", "char", "int", "nat", "real", "ORDINAL", "string", "object", "object?"})
_ARITY = {"set": 1, "iset": 1, "multiset": 1, "seq": 1, "map": 2, "imap": 2}
_ARROWS = ("->", "-->", "~>")
_AFTER_TYPE_ARGUMENTS = frozenset(
    {"<==>", "==>", "<==", "&&", "||", ".", "(", "[", "{", "@", ")", "]", "}", ",", ";", "==", "!=", "=>", "<", ">"}
    | {"then", "else", "case", "as", "is", "by", "in", "ghost", "var", "witness", END}
    | {"decreases", "modifies", "reads", "requires", "ensures", "invariant"}
)


class TypeGrammar(Cursor):
    """The part of the parser that reads types."""

    def type(self, *, in_expression: bool = False) -> n.TypeExpr:
        at = self.at
        if self.kinds[at] in _SIMPLE and self.kinds[at + 1] not in _ARROWS:
            return n.TypeName(self.starts[at], self.ends[at], self.advance())
        if self.type_depth >= MAX_TYPE_DEPTH:
            message = f"this type nests more than {MAX_TYPE_DEPTH} levels deep"
            raise ParseError(Fault(self.starts[at], self.ends[at], message, over_limit=True))
        self.type_depth += 1
        try:
            return self._compound_type(in_expression)
        finally:
            self.type_depth -= 1

    def _compound_type(self, in_expression: bool) -> n.TypeExpr:
        start, kind = self.starts[self.at], self.kinds[self.at]
        items: tuple[n.TypeExpr, ...]
        result: n.TypeExpr
        if kind in _SIMPLE:
            result = n.TypeName(start, self.ends[self.at], self.advance())
            items = (result,)
        elif kind == "(":
            ghost = self.peek() == "ghost"
            items = self.enclosed("(", self._tuple_item, ")")
            result = items[0] if len(items) == 1 and not ghost else n.TupleType(start, self.end, items)
        elif kind == "name" or kind in _ARITY:
            result = self._type_name(in_expression)
            items = (result,)
        else:
            raise self.expected("a type")
        if self.kinds[self.at] not in _ARROWS:
            return result
        arrow = self.advance()
        result = self.type()
        return n.ArrowType(start, self.end, items, arrow, result)

    def optional_type(self) -> n.TypeExpr | None:
        return self.type() if self.accept(":") else None

    def type_arguments(self) -> tuple[n.TypeExpr, ...]:
        self.expect("<")
        arguments = self.separated(self.type)
        self.expect(">")
        return arguments

    def type_arguments_in_expression(self) -> tuple[n.TypeExpr, ...]:
        """At a `<`: the type arguments, or nothing if it is a comparison."""
        end = self._type_list_end(self.at)
        return self.type_arguments() if end is not None and self.kinds[end] in _AFTER_TYPE_ARGUMENTS else ()

    def _tuple_item(self) -> n.TypeExpr:
        self.accept("ghost")
        return self.type()

    def _type_name(self, in_expression: bool) -> n.TypeName:
        start, name, qualifier = self.start, self.advance(), None
        while True:
            arguments: tuple[n.TypeExpr, ...] = ()
            if self.kind == "<" and in_expression:
                arguments = self.type_arguments_in_expression()
            elif self.kind == "<" and self.peek() != "-":
                arguments = self.type_arguments()
            if arguments and len(arguments) != _ARITY.get(name, len(arguments)):
                self.complain(f"`{name}` takes {('one type argument', 'two type arguments')[_ARITY[name] - 1]}", start)
            qualifier = n.TypeName(start, self.end, name, arguments, qualifier)
            if name in _ARITY or not self.accept("."):
                return qualifier
            name = self.name(digits=True)

    def _type_list_end(self, opener: int) -> int | None:
        """The index after the `>` that closes a list of types.

        One scan settles every `<` that it passes, which keeps `[a < b, a < b, ...]` linear.
        """
        kinds, ends = self.kinds, self.type_list_ends
        if opener in ends:
            return ends[opener]
        open_brackets, index, wants_type = [opener], opener + 1, True
        while open_brackets:
            kind = kinds[index]
            if wants_type:
                if kind == "(":
                    open_brackets.append(index)
                    wants_type = kinds[index + 1] != ")"
                elif kind == "name" or kind in _SIMPLE or kind in _ARITY:
                    wants_type = False
                elif kind != "ghost":
                    break
            elif kind == "<" and (kinds[index - 1] == "name" or kinds[index - 1] in _ARITY):
                open_brackets.append(index)
                wants_type = True
            elif kind == "," or kind in _ARROWS or (kind == "." and kinds[index + 1] == "name"):
                wants_type = True
            elif (kinds[open_brackets[-1]], kind) in (("<", ">"), ("(", ")")):
                ends[open_brackets.pop()] = index + 1
            else:
                break
            index += 1
        ends.update(dict.fromkeys(open_brackets))
        return ends[opener]
