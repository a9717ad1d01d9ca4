"""Methods, lemmas, functions and iterators, keeping as much of a broken one as can be trusted."""

from typing import Any

from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.declarations import ANONYMOUS_CONSTRUCTOR, Routine, TypeParameter
from dafny_binding.syntax.grammar.cursor import ParseError
from dafny_binding.syntax.grammar.operands import PLAIN
from dafny_binding.syntax.grammar.statements import StatementGrammar
from dafny_binding.syntax.lexer import END

Parts = dict[str, Any]
"""The fields of a declaration, filled in as they are read, so that a fault leaves those before it."""

_FUNCTION_CLAUSES = frozenset({"requires", "ensures", "reads", "decreases"})
_METHOD_CLAUSES = _FUNCTION_CLAUSES | {"modifies"}
_CLAUSES = {"function": _FUNCTION_CLAUSES, "predicate": _FUNCTION_CLAUSES, "iterator": _METHOD_CLAUSES | {"yield"}}
_AFTER_DECLARATION = frozenset({END, "}", "var", "ghost", "static", "@"})
_GHOST_MODIFIERS = frozenset({"ghost", "twostate", "least", "greatest"})


class RoutineGrammar(StatementGrammar):
    def routine(self, parts: Parts) -> Routine:
        """Reads from after the keyword. If the result has `damage`, the cursor is nowhere in particular."""
        clauses: list[n.Clause] = []
        first = self.at
        parts["damage"] = "header"
        try:
            self._signature(parts)
            while self.kind in _CLAUSES.get(parts["kind"], _METHOD_CLAUSES):
                first = self.at
                clauses.append(self.clause(PLAIN))
            first = self.at
            if self.kind == "{":
                parts["damage"], parts["body_start"] = "body", self.start
                self._body(parts)
            elif self.kind not in _AFTER_DECLARATION:
                raise self.expected("a clause or a body")
            if self.kind in _METHOD_CLAUSES:
                raise self.expected("a declaration")
            parts["damage"] = None
        except ParseError as error:
            self.faults.append(error.fault)
            if self._later_postconditions(first, clauses):
                parts["damage"] = "header"
        end = self.ends[-1] if parts["damage"] else self.end
        return Routine(end=end, clauses=tuple(clauses), **parts)

    def declared_name(self, parts: Parts, *, digits: bool = False) -> None:
        """Reads the attributes and the name that follow a declaration's keyword."""
        parts["attributes"] += self.attributes()
        start = self.start
        parts.update(name=self.new_name(digits=digits), name_start=start, name_end=self.end)

    def type_parameters(self) -> tuple[TypeParameter, ...]:
        if not self.accept("<"):
            return ()
        parameters = self.separated(self._type_parameter)
        self.expect(">")
        return parameters

    def characteristics(self) -> tuple[str, ...]:
        found: tuple[str, ...] = ()
        while self.accept("("):
            found += self.separated(self._characteristic)
            self.expect(")")
        return found

    def parameter(self) -> n.Variable:
        self.attributes()
        modifiers = []
        while self.kind in ("ghost", "new", "nameonly") or (self.texts[self.at] == "older" and self.peek() != ":"):
            modifiers.append(self.advance())
        start, name, end = self.start, self.new_name(), self.end
        self.expect(":")
        declared = self.type()
        return n.Variable(
            start, end, name, declared, tuple(modifiers), self.expression() if self.accept(":=") else None
        )

    def _characteristic(self) -> str:
        if self.accept("!"):
            self.expect("new")
            return "!new"
        if self.texts[self.at] not in ("==", "0", "00"):
            raise self.expected("`==`, `0`, `00` or `!new`")
        return self.advance()

    def _type_parameter(self) -> TypeParameter:
        if self.kind in ("+", "-", "*", "!"):
            self.at += 1
        start, name, bounds = self.start, self.new_name(), []
        characteristics = self.characteristics()
        while self.accept("extends"):
            bounds.append(self.type())
        return TypeParameter(start, self.end, name, tuple(bounds), characteristics)

    def _signature(self, parts: Parts) -> None:
        kind = parts["kind"]
        parts["attributes"] += self.attributes()
        if kind == "constructor" and self.kind not in ("name", "number"):
            parts["name"] = ANONYMOUS_CONSTRUCTOR
        else:
            self.declared_name(parts, digits=True)
        parts["signature_end"] = self.end
        if self.accept("..."):
            parts.update(inherits_signature=True, signature_end=self.end)
            return
        parts["type_parameters"] = self.type_parameters()
        if self.kind == "[" and {"least", "greatest"} & set(parts["modifiers"]):
            self.enclosed("[", self.type, "]")
        parts["parameters"] = self.enclosed("(", self.parameter, ")")
        if kind == "function" or (kind == "predicate" and self.kind == ":"):
            self._function_result(parts)
        elif kind not in ("constructor", "predicate") and self.accept("yields" if kind == "iterator" else "returns"):
            parts["results"] = self.enclosed("(", self.parameter, ")")
        parts["signature_end"] = self.end
        self._check_parameters(parts)

    def _check_parameters(self, parts: Parts) -> None:
        is_ghost = parts["kind"] == "lemma" or not _GHOST_MODIFIERS.isdisjoint(parts["modifiers"])
        for variable in parts["parameters"] + parts.get("results", ()):
            if is_ghost and "ghost" in variable.modifiers:
                self.complain(f"`{variable.name}` is ghost already", variable.start)
        for variable in parts.get("results", ()):
            if variable.default or set(variable.modifiers) - {"ghost"}:
                self.complain(f"the result `{variable.name}` can have a name and a type only", variable.start)

    def _function_result(self, parts: Parts) -> None:
        self.expect(":")
        start = self.start
        named = self.kind == "(" and (self.peek() == "{:" or (self.peek() == "name" and self.peek(2) == ":"))
        if named:
            self.at += 1
            parts["results"] = (self.parameter(),)
            self.expect(")")
        result = parts["result_type"] = parts["results"][0].type if named else self.type()
        if parts["kind"] == "predicate" and not (named and isinstance(result, n.TypeName) and result.name == "bool"):
            self.complain("a predicate returns `bool`, and can only name its result: `: (name: bool)`", start)

    def _body(self, parts: Parts) -> None:
        if parts["kind"] not in ("function", "predicate"):
            parts["body"] = self.block()
            return
        self.at += 1
        body = self.expression()
        self.expect("}")
        if self.accept("by"):
            self.expect("method")
            parts["by_method"] = self.block()
        parts["body"] = body

    def _later_postconditions(self, first: int, clauses: list[n.Clause]) -> bool:
        """After a fault: reads each `ensures` that stands outside braces, and says whether there was one."""
        self.at, depth, found, faults = first + 1, int(self.kinds[first] == "{"), False, len(self.faults)
        while self.kind != END:
            if self.kind == "ensures" and depth <= 0:
                found, self.depth = True, 0
                try:
                    clauses.append(self.clause(PLAIN))
                except ParseError:
                    continue
            else:
                depth += (self.kind in ("{", "{:")) - (self.kind == "}")
                self.at += 1
        del self.faults[faults:]
        return found
