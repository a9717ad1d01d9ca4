"""The items of a run of tokens: declarations, and the braces that open and close modules and types."""

from typing import NamedTuple

from attrs import evolve

from dafny_binding.host import recursive, with_stack_room
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.grammar.cursor import Fault, ParseError
from dafny_binding.syntax.grammar.expressions import TooDeep
from dafny_binding.syntax.grammar.operands import LAMBDAS, PLAIN
from dafny_binding.syntax.grammar.routines import Parts, RoutineGrammar
from dafny_binding.syntax.lexer import DECLARATION_KEYWORDS, END, EXTREME_MODIFIERS, MODIFIERS
from dafny_binding.syntax.limits import MAX_DECLARATION_TOKENS, MAX_TREE_DEPTH
from dafny_binding.syntax.literals import unquote
from dafny_binding.syntax.traversal import height

_ROUTINES = frozenset({"method", "lemma", "constructor", "function", "predicate", "iterator"})
_TYPES = frozenset({"class", "trait", "datatype", "codatatype", "newtype", "type"})
_FUNCTION_MODIFIERS = {"ghost", "static", "opaque", "protected", "twostate"}
_ALLOWED_MODIFIERS = {
    "module": {"abstract", "replaceable"},
    "var": {"ghost"},
    "const": {"ghost", "static", "opaque"},
    "method": {"ghost", "static"},
    "constructor": {"ghost"},
    "lemma": {"static", "twostate", "least", "greatest"},
    "function": _FUNCTION_MODIFIERS,
    "predicate": _FUNCTION_MODIFIERS | {"least", "greatest"},
}


class Item(NamedTuple):
    """A declaration, whose members follow if it `opens`; or without one, the `}` of a module or a type."""

    start: int
    declaration: d.Declaration | None
    opens: bool = False


class DeclarationGrammar(RoutineGrammar):
    """The whole parser. It raises `RecursionError` if the text is too deep for the stack that is left."""

    damaged = False

    def items(self) -> list[Item]:
        found: list[Item] = []
        while self.kind != END:
            first = self.at
            if self.accept("}"):
                found.append(Item(self.starts[first], None))
                continue
            declarations, opens = self._guarded_declaration()
            if declarations[-1].damage:
                self.damaged = True
                return found + self._guess_braces(first, declarations[-1])
            found += (Item(self.starts[first], declaration, opens) for declaration in declarations)
        return found

    def _guarded_declaration(self) -> tuple[list[d.Declaration], bool]:
        first = self.at
        parts: Parts = {"start": self.start, "kind": "", "name": "", "name_start": self.start, "name_end": self.start}
        try:
            declarations, opens = self._declarations(parts)
            # A tree is never higher than it has tokens, so most need no measuring.
            if self.at - first > MAX_TREE_DEPTH and max(map(height, declarations)) > MAX_TREE_DEPTH:
                raise TooDeep
        except ParseError as error:
            self.faults.append(error.fault)
        except TooDeep:
            self.faults.append(self._over_limit(parts, f"nests more than {MAX_TREE_DEPTH:,} levels deep"))
        else:
            return declarations, opens
        kept = {key: parts[key] for key in ("start", "kind", "name", "name_start", "name_end")}
        kept.update(end=self.ends[-1], modifiers=parts.get("modifiers", ()), damage="header")
        kinds = {"module": d.Module} | dict.fromkeys(_ROUTINES, d.Routine) | dict.fromkeys(_TYPES, d.TypeDeclaration)
        return [kinds.get(parts["kind"], d.Declaration)(**kept)], False

    def _over_limit(self, parts: Parts, how: str) -> Fault:
        subject = f"`{parts['name']}`" if parts["name"] else "this declaration"
        return Fault(parts["name_start"], parts["name_end"], f"{subject} {how}", over_limit=True)

    def _guess_braces(self, first: int, broken: d.Declaration) -> list[Item]:
        """The broken declaration, and the braces after it that, by count, are not its own."""
        depth, closers = 0, []
        for index in range(first, len(self.kinds)):
            if self.kinds[index] in ("{", "{:"):
                depth += 1
            elif self.kinds[index] == "}" and depth:
                depth -= 1
            elif self.kinds[index] == "}":
                closers.append(Item(self.starts[index], None))
        opens = depth > 0 and (broken.kind in _TYPES or broken.kind == "module")
        if closers and closers[0].start < broken.end:
            broken = evolve(broken, end=closers[0].start)
        return [Item(self.starts[first], broken, opens), *closers]

    def _declarations(self, parts: Parts) -> tuple[list[d.Declaration], bool]:
        self._head(parts)
        kind = parts["kind"]
        if len(self.kinds) > MAX_DECLARATION_TOKENS:
            self.declared_name(parts)
            raise ParseError(self._over_limit(parts, f"has more than {MAX_DECLARATION_TOKENS:,} tokens"))
        if kind in _ROUTINES:
            return [self.routine(parts)], False
        if kind == "var":
            return self._fields(parts), False
        if kind == "module":
            return [self._module(parts)], True
        if kind in _TYPES:
            declaration = self._type_declaration(parts)
            if kind in ("class", "trait") and self.kind != "{":
                raise self.expected("`{`")
            return [declaration], self.accept("{")
        reader = {"const": self._constant, "import": self._import, "export": self._export, "include": self._include}
        return [reader[kind](parts)], False

    def _head(self, parts: Parts) -> None:
        """Reads `@` attributes, modifiers and the keyword."""
        attributes, modifiers = [], []
        while self.kind == "@":
            start = self.start
            self.at += 1
            name, (arguments, _) = self.name(), self.arguments() if self.kind == "(" else ((), ())
            attributes.append(n.Attribute(start, self.end, "@" + name, arguments))
        start = self.start
        while (word := self.texts[self.at]) in MODIFIERS or word in EXTREME_MODIFIERS:
            modifiers.append("least" if word == "inductive" else word)
            self.at += 1
        if self.kind not in DECLARATION_KEYWORDS and self.kind != "var":
            raise self.expected("a declaration")
        name_start, kind = self.start, self.advance()
        if kind in ("colemma", "copredicate"):
            kind = kind.removeprefix("co")
            modifiers.append("greatest")
        for index, modifier in enumerate(modifiers[:10]):
            if modifier in modifiers[:index]:
                self.complain(f"`{modifier}` is repeated", start)
            elif modifier not in _ALLOWED_MODIFIERS.get(kind, ()):
                self.complain(f"`{modifier}` cannot go with `{kind}`", start)
        if kind in ("function", "predicate") and self.accept("method"):
            if "ghost" in modifiers:
                self.complain(f"a `{kind} method` cannot be ghost", start)
            modifiers.append("compiled")
        parts.update(kind=kind, name_start=name_start, name_end=self.end)
        parts.update(attributes=tuple(attributes), modifiers=tuple(modifiers))

    def _fields(self, parts: Parts) -> list[d.Declaration]:
        fields: list[d.Declaration] = []
        while not fields or self.accept(","):
            self.declared_name(parts, digits=True)
            self.expect(":")
            declared = self.type()
            fields.append(d.Field(end=self.end, type=declared, **parts))
        self.accept(";")
        return fields

    def _constant(self, parts: Parts) -> d.Declaration:
        self.declared_name(parts, digits=True)
        declared, inherited = self.optional_type(), self.accept("...")
        value = self.expression(LAMBDAS | PLAIN) if self.accept(":=") else None
        if declared is None and value is None and not inherited:
            raise self.expected("`:` and a type, or `:=` and a value")
        self.accept(";")
        return d.Field(end=self.end, type=declared, value=value, **parts)

    def _module(self, parts: Parts) -> d.Declaration:
        self.declared_name(parts)
        prefix = []
        while self.accept("."):
            prefix.append(parts["name"])
            self.declared_name(parts)
        refines = self.separated(self.name, ".") if self.accept("refines") or self.accept("replaces") else ()
        end = self.end
        self.expect("{")
        return d.Module(end=end, prefix=tuple(prefix), refines=refines, **parts)

    def _import(self, parts: Parts) -> d.Declaration:
        opened, aliased = self.accept("opened"), self.peek() in ("=", ":")
        if aliased:
            self.declared_name(parts)
            if self.advance() == ":":
                parts["modifiers"] += ("abstract",)
        path = self.separated(self.name, ".")
        export_sets: tuple[str, ...] = ()
        if not aliased:
            parts.update(name=path[-1], name_start=self.starts[self.at - 1], name_end=self.end)
        if self.accept("`"):
            export_sets = self.enclosed("{", self._export_name, "}") if self.kind == "{" else (self._export_name(),)
        self.accept(";")
        return d.Import(end=self.end, path=path, opened=opened, export_sets=export_sets, **parts)

    def _export_name(self) -> str:
        return self.advance() if self.kind == "real number" else self.name(digits=True)

    def _export(self, parts: Parts) -> d.Declaration:
        if self.kind in ("name", "number"):
            self.declared_name(parts, digits=True)
        self.accept("...")
        lists: Parts = {"provides": (), "reveals": (), "extends": ()}
        while (keyword := self.kind) in lists:
            self.at += 1
            dotted = () if self.accept("*") else self.separated(lambda: self.separated(self._export_name, "."))
            lists[keyword] += tuple(".".join(path) for path in dotted) or ("*",)
        return d.Export(end=self.end, **(parts | lists))

    def _include(self, parts: Parts) -> d.Declaration:
        if self.kind != "string literal":
            raise self.expected("the path of a file, in quotes")
        parts.update(name_start=self.start, name_end=self.ends[self.at])
        literal = self.advance()
        # Dafny takes the path as it stands, so a backslash is a Windows separator and no escape.
        return d.Include(end=self.end, path=unquote(literal) if literal[0] == "@" else literal[1:-1], **parts)

    def _type_declaration(self, parts: Parts) -> d.Declaration:
        kind = parts["kind"]
        self.declared_name(parts)
        if kind == "type":
            self.characteristics()
        parts["type_parameters"] = self.type_parameters()
        parts["parents"] = self.separated(self.type) if self.accept("extends") else ()
        if not self.accept("...") and kind not in ("class", "trait") and (kind != "type" or self.kind == "="):
            self.expect("=")
            if kind in ("datatype", "codatatype"):
                self.accept("|")
                parts["constructors"] = self.separated(self._constructor, "|")
            else:
                self._type_definition(parts)
        end = self.end
        self.accept(";")
        return d.TypeDeclaration(end=end, **parts)

    def _type_definition(self, parts: Parts) -> None:
        if self.kind == "name" and self.peek() in (":", "|"):
            variable = self.variable()
            self.expect("|")
            parts.update(variable=variable, constraint=self.expression(LAMBDAS | PLAIN))
        else:
            parts["base"] = self.type()
        if self.kind == "ghost" and self.peek() == "witness":
            self.at += 1
        if self.accept("witness"):
            parts["witness"] = self.wildcard() if self.kind == "*" else self.expression(LAMBDAS | PLAIN)

    def _constructor(self) -> d.Constructor:
        parts: Parts = {"start": self.start, "kind": "datatype constructor", "attributes": self.attributes()}
        parts["modifiers"] = ("ghost",) if self.accept("ghost") else ()
        self.declared_name(parts, digits=True)
        parameters = self.enclosed("(", self._constructor_parameter, ")") if self.kind == "(" else ()
        return d.Constructor(end=self.end, parameters=parameters, **parts)

    def _constructor_parameter(self) -> n.Variable:
        self.attributes()
        modifiers = []
        while self.kind in ("ghost", "nameonly"):
            modifiers.append(self.advance())
        start, end, name = self.start, self.start, ""
        if self.peek() == ":":
            name, end = self.name(digits=True), self.end
            self.at += 1
        declared = self.type()
        default = self.expression() if name and self.accept(":=") else None
        return n.Variable(start, end, name, declared, tuple(modifiers), default)


class DeepGrammar(DeclarationGrammar):
    """The same parser for a text that overflowed the stack. It is slower, since each cycle of calls looks for room."""

    _operand = recursive(DeclarationGrammar._operand)
    type = recursive(DeclarationGrammar.type)
    let_pattern = recursive(DeclarationGrammar.let_pattern)
    case_pattern = recursive(DeclarationGrammar.case_pattern)

    def statement(self) -> n.Stmt:
        return with_stack_room(super().statement)

    def _declarations(self, parts: Parts) -> tuple[list[d.Declaration], bool]:
        try:
            return super()._declarations(parts)
        except RecursionError:
            raise TooDeep from None
