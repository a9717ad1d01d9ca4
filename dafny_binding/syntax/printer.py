"""Trees to Dafny text, on one line, with only the parentheses that are needed.

Parsing what is printed gives the same tree. What the tree does not hold is not printed: comments, the `ghost` of a
tuple's items, and the attributes of most statements. To keep the user's own spelling, use `rewritten`, or put their
text in a tree that `builders` makes.
"""

from collections.abc import Iterable, Mapping, Sequence

from dafny_binding.host import recursive
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.builders import Verbatim
from dafny_binding.syntax.edits import Edit, edited
from dafny_binding.syntax.grammar.operands import ANYTHING, BITWISE, LAMBDAS, LEMMAS, PLAIN
from dafny_binding.syntax.precedence import (
    BEFORE_GREATER,
    BRACKETED,
    CLAUSE,
    PREFIX,
    PRIMARY,
    Position,
    level,
    needs_parentheses,
    operand_positions,
)

Substitution = Mapping[n.Node, n.Expr]
"""What to print in place of some nodes, such as the `Name`s that the resolver found to mean one variable. A `Variable`
is renamed by giving it a `Name`. The caller sees to it that no bound variable captures a name."""

_TARGET = Position(PRIMARY, ".")
_STATEMENT = Position(allowed=LAMBDAS | PLAIN)
_BEFORE_BLOCK = Position(following="{", allowed=PLAIN)


def printed(node: n.Expr | n.TypeExpr | n.Clause | n.Stmt, substitution: Substitution | None = None) -> str:
    """The text of a node. An expression is fit to stand after `ensures`."""
    printer = _Printer(substitution or {})
    if isinstance(node, n.Expr):
        return printer.expression(node, CLAUSE)
    if isinstance(node, n.TypeExpr):
        return _type(node)
    return printer.clause(node, CLAUSE) if isinstance(node, n.Clause) else printer.statement(node)


def rewritten(source: str, node: n.Expr, substitution: Substitution, edits: Iterable[Edit] = ()) -> str:
    """The node as `source` spells it, but for the substitution and any other edits. All spans are in `source`."""
    printer = _Printer(substitution)
    if not all(_is_name(value) for value in substitution.values()):
        # This finds the position of each node that is replaced.
        printer.expression(node, CLAUSE)
    changes = list(edits)
    for replaced, value in substitution.items():
        around = source[replaced.start - 1 : replaced.start] + source[replaced.end : replaced.end + 1]
        is_enclosed = replaced is not node and around == "()"
        position = BRACKETED if is_enclosed else printer.positions.get(replaced, BRACKETED)
        changes.append(Edit(replaced.start, replaced.end, _Printer({}).expression(value, position)))
    shifted = [Edit(edit.start - node.start, edit.end - node.start, edit.text) for edit in changes]
    return edited(source[node.start : node.end], shifted)


class _Printer:
    def __init__(self, substitution: Substitution) -> None:
        self._substitution = substitution
        self.positions: dict[n.Node, Position] = {}
        """Where each substituted node was met."""

    def expression(self, node: n.Expr, at: Position = BRACKETED) -> str:
        if node in self._substitution:
            self.positions[node] = at
            return _Printer({}).expression(self._substitution[node], at)
        if isinstance(node, n.Name):
            return node.name + _type_arguments(node.type_arguments) if node.type_arguments else node.name
        if needs_parentheses(node, at):
            return f"({self._bare(node, BRACKETED)})"
        return self._bare(node, at)

    def clause(self, node: n.Clause, at: Position) -> str:
        return _spaced(
            node.keyword, self._attributes(node.attributes), _label(node.label), self._list(node.expressions, at=at)
        )

    @recursive
    def _bare(self, node: n.Expr, at: Position) -> str:
        match node:
            case n.Call():
                label = f"@{node.label}" if node.label else ""
                depth = f"#[{self.expression(node.depth)}]" if node.depth else ""
                return (
                    f"{self.expression(node.callee, _TARGET)}{label}{depth}({self._list(node.arguments, node.names)})"
                )
            case Verbatim() | n.Literal():
                return node.text
            case n.Comparison():
                depths = map(self.expression, node.depths)
                operators = [f"{o}[{next(depths)}]" if o.endswith("#") else o for o in node.operators]
                return self._chain(node.operands, operators, Position(level("==") + 1, at.following, at.allowed))
            case n.Logical():
                last = Position(level(node.operator) + 1, at.following, at.allowed, node.operator)
                return self._chain(node.operands, [node.operator] * (len(node.operands) - 1), last)
            case n.Binary():
                left, right = operand_positions(node.operator, at)
                return f"{self.expression(node.left, left)} {node.operator} {self.expression(node.right, right)}"
            case n.Unary():
                return node.operator + self.expression(node.operand, Position(PREFIX, at.following, at.allowed))
            case n.Cast():
                left, _ = operand_positions(node.operator, at)
                return f"{self.expression(node.operand, left)} {node.operator} {_type_in_expression(node.type)}"
            case n.Member() | n.Index() | n.Slice() | n.Split() | n.Update() | n.FieldUpdate():
                return self.expression(node.target, _TARGET) + self._suffix(node)
            case n.Quantifier() | n.Comprehension() | n.IfExpr() | n.MatchExpr() | n.Let() | n.Lambda():
                return self._open_ended(node, Position(following=at.following, allowed=at.allowed))
            case n.BindingGuard():
                return f"{self._patterns(node.variables)} :| {self.expression(node.condition, at)}"
            case n.FieldFrame():
                return f"{self.expression(node.target, _TARGET) if node.target else ''}`{node.field}"
        return self._closed(node)

    def _chain(self, operands: Sequence[n.Expr], operators: Sequence[str], last: Position) -> str:
        pairs = zip(operands, operators, strict=False)
        links = [f"{self.expression(operand, last._replace(following=sign))} {sign} " for operand, sign in pairs]
        return "".join(links) + self.expression(operands[-1], last)

    def _suffix(self, node: n.Member | n.Index | n.Slice | n.Split | n.Update | n.FieldUpdate) -> str:
        match node:
            case n.Member():
                return f".{node.name}{_type_arguments(node.type_arguments)}"
            case n.Index():
                return f"[{self._list(node.indices)}]"
            case n.Slice():
                return f"[{self._optional(node.low)}..{self._optional(node.high)}]"
            case n.Split():
                lengths = [self.expression(length, Position(following=":")) for length in node.lengths]
                return f"[{' : '.join(lengths)}{' :' if node.rest else ''}]"
            case n.Update():
                return f"[{self._maplet(node.index, node.value, BRACKETED)}]"
            case n.FieldUpdate():
                return f".({self._list(node.values, node.names)})"

    def _closed(self, node: n.Expr) -> str:
        """An operand that ends by itself, or a `new`."""
        match node:
            case n.This():
                return "this"
            case n.Wildcard():
                return "*"
            case n.Cardinality():
                inner = self.expression(node.operand, Position(following="|", allowed=ANYTHING & ~BITWISE))
                # Two bars that touch are the operator `||`.
                return f"| {inner} |" if "|" in (inner[0], inner[-1]) else f"|{inner}|"
            case n.Builtin():
                label = f"@{node.label}" if node.label else ""
                return f"{node.name}{label}{_type_arguments(node.type_arguments)}({self._list(node.operands)})"
            case n.Display(kind="seq"):
                return f"[{self._list(node.items)}]"
            case n.Display():
                return f"{'' if node.kind == 'set' else node.kind}{{{self._list(node.items)}}}"
            case n.MapDisplay():
                pairs = zip(node.keys, node.values, strict=True)
                return f"{node.kind}[{', '.join([self._maplet(k, v, Position(following=',')) for k, v in pairs])}]"
            case n.TupleDisplay():
                return _tuple(self._list(node.items, node.names), len(node.items))
            case n.DecreasesTo():
                left = self._list(node.left, at=Position(following="decreases"))
                relation = "decreases to" if node.strict else "nonincreases to"
                return f"({_spaced(left, relation, self._list(node.right, at=CLAUSE))})"
            case n.New():
                return f"new {_type(node.type)}({self._list(node.arguments, node.names)})"
            case n.NewArray():
                initializer = f"({self.expression(node.initializer)})" if node.initializer else ""
                items = "" if node.items is None else f"[{self._list(node.items)}]"
                return f"new {_type(node.type) if node.type else ''}[{self._list(node.lengths)}]{initializer}{items}"
        raise TypeError(f"{type(node).__name__} cannot be printed")

    def _open_ended(self, node: n.Expr, at: Position) -> str:
        match node:
            case n.Quantifier():
                binders = self._binders(node.binders, Position(following="::"))
                return f"{node.kind} {binders} :: {self.expression(node.body, at._replace(allowed=at.allowed | PLAIN))}"
            case n.Comprehension():
                if node.term is None:
                    return f"{node.kind} {self._binders(node.binders, at)}"
                term = self._maplet(node.key, node.term, at) if node.key else self.expression(node.term, at)
                return f"{node.kind} {self._binders(node.binders, at._replace(following='::'))} :: {term}"
            case n.IfExpr():
                branches = [f"if {self.expression(b.guard)} then {self._body(b.body)} else " for b in node.branches]
                return "".join(branches) + self._tail(node.otherwise, n.IfExpr, at)
            case n.MatchExpr():
                return self._match(node, at._replace(following="{"))
            case n.Let():
                steps = [self.statement(step) for step in node.steps]
                return _spaced(*steps, self._tail(node.body, n.Let, at))
        assert isinstance(node, n.Lambda)
        is_plain = len(node.parameters) == 1 and node.parameters[0].type is None
        parameters = self._patterns(node.parameters) if is_plain else f"({self._patterns(node.parameters)})"
        clauses = [self.clause(clause, Position(following="=>", allowed=PLAIN)) for clause in node.clauses]
        return _spaced(parameters, *clauses, "=>", self.expression(node.body, at))

    def _tail(self, node: n.Expr, run: type[n.Expr], at: Position) -> str:
        """The end of a run of `else if`s or of lets. Another of its kind would join the run."""
        return f"({self.expression(node)})" if isinstance(node, run) else self.expression(node, at)

    def _match(self, node: n.MatchExpr | n.Match, subject: Position) -> str:
        cases = [f"case {self._pattern(case.pattern)} => {self._body(case.body, 'case')}" for case in node.cases]
        return f"match {self.expression(node.subject, subject)} {_braced(cases)}"

    def _body(self, node: n.Expr | n.Block, following: str = "") -> str:
        """What a `then` or a `case` leads to."""
        if isinstance(node, n.Block):
            return _spaced(*[self.statement(statement) for statement in node.statements])
        return self.expression(node, Position(following=following))

    def _list(self, items: Sequence[n.Expr], names: Sequence[str | None] = (), at: Position = BRACKETED) -> str:
        texts: list[str] = []
        for item in reversed(items):
            texts.append(self.expression(item, at))
            if at.following != BEFORE_GREATER:
                at = Position(at.floor, BEFORE_GREATER if " > " in texts[-1] else ",", at.allowed)
        texts.reverse()
        if any(names):
            texts = [f"{name} := {text}" if name else text for name, text in zip(names, texts, strict=True)]
        return ", ".join(texts)

    def _maplet(self, key: n.Expr, value: n.Expr, at: Position) -> str:
        return f"{self.expression(key, at._replace(following=':='))} := {self.expression(value, at)}"

    def _optional(self, node: n.Expr | None, prefix: str = "", at: Position = BRACKETED) -> str:
        return prefix + self.expression(node, at) if node else ""

    def _attributes(self, attributes: Sequence[n.Attribute]) -> str:
        return " ".join([f"{{:{_spaced(a.name, self._list(a.arguments))}}}" for a in attributes])

    def _binders(self, binders: Sequence[n.Binder], last: Position) -> str:
        texts = []
        for binder in binders:
            at = last if binder is binders[-1] else last._replace(following=",")
            source = self._optional(binder.source, "<- ", Position(following="|", allowed=at.allowed & ~BITWISE))
            attributes, condition = self._attributes(binder.attributes), self._optional(binder.range, "| ", at)
            texts.append(_spaced(self._pattern(binder.variable), source, attributes, condition))
        return ", ".join(texts)

    def _patterns(self, patterns: Sequence[n.Pattern]) -> str:
        return ", ".join([self._pattern(pattern) for pattern in patterns])

    @recursive
    def _pattern(self, node: n.Pattern) -> str:
        match node:
            case n.Variable():
                name = printed(self._substitution[node]) if node in self._substitution else node.name
                return f"{name}: {_type(node.type)}" if node.type else name
            case n.ConstructorPattern():
                return f"{node.name}({self._patterns(node.arguments)})"
            case n.OrPattern():
                options = [(self._pattern(option), isinstance(option, n.OrPattern)) for option in node.options]
                return " | ".join([f"({text})" if is_nested else text for text, is_nested in options])
            case n.Literal():
                return node.text

    # Statements are here because an expression can hold any of them, as in `assert P by { ... } e`.

    @recursive
    def statement(self, node: n.Stmt) -> str:
        match node:
            case n.Block():
                return _braced([self._body(node)])
            case n.VarDecl() | n.Assign():
                return self._assignment(node)
            case n.CallStmt():
                return self.expression(node.call, _TARGET) + self._ending(node.proof)
            case n.Claim():
                start = _spaced(node.keyword, self._attributes(node.attributes), _label(node.label))
                claimed = [node.condition, node.message] if node.message else [node.condition]
                return f"{start} {self._or_inherited(claimed)}{self._ending(node.proof)}"
            case n.Simple():
                return _spaced(node.keyword, self._list(node.values, at=_STATEMENT)) + ";"
            case n.Jump():
                return _spaced(*["break" for _ in range(node.levels - 1)], node.keyword, node.label) + ";"
            case n.Labeled():
                return _spaced(*[f"label {label}:" for label in node.labels], self._optional_statement(node.body))
            case n.Calc():
                return self._calc(node)
        return self._compound(node)

    def _assignment(self, node: n.VarDecl | n.Assign) -> str:
        if isinstance(node, n.VarDecl):
            left = f"{'ghost var' if node.ghost else 'var'} {self._patterns(node.patterns)}"
        else:
            left = self._list(node.targets, at=_TARGET)
        values = list(node.values)
        if values and node.operator != ":=" and isinstance(values[0], n.Let):
            # An `assert` or an `assume` at its start would be read as the statement's mode.
            values[0] = Verbatim(0, 0, f"({self.expression(values[0])})")
        return _spaced(left, node.operator, node.mode, self._list(values, at=_STATEMENT)) + self._ending(node.proof)

    def _compound(self, node: n.Stmt) -> str:
        match node:
            case n.If(alternatives=True):
                return f"if {self._alternatives(node.branches)}"
            case n.If():
                parts = [f"if {self.expression(b.guard)} {_braced([self._body(b.body)])}" for b in node.branches]
                return " else ".join([*parts, self.statement(node.otherwise)] if node.otherwise else parts)
            case n.Match():
                return self._match(node, _BEFORE_BLOCK)
            case n.WhileCases():
                return _spaced("while", self._clauses(node.clauses), self._alternatives(node.branches))
            case n.Framed(keyword="modify"):
                frames = self._or_inherited(node.clauses[0].expressions)
                return f"modify {frames} {self.statement(node.body)}" if node.body else f"modify {frames};"
            case n.Framed():
                start = node.keyword
            case n.While():
                start = f"while {self.expression(node.guard)}"
            case n.For():
                first, last = self.expression(node.first, CLAUSE), self.expression(node.last, CLAUSE)
                start = f"for {self._pattern(node.variable)} := {first} {'to' if node.upward else 'downto'} {last}"
            case n.Forall():
                start = _spaced("forall", self._binders(node.binders, BRACKETED))
            case _:
                raise TypeError(f"{type(node).__name__} cannot be printed")
        return _spaced(start, self._clauses(node.clauses), self._optional_statement(node.body))

    def _clauses(self, clauses: Sequence[n.Clause]) -> str:
        return _spaced(*[self.clause(clause, CLAUSE) for clause in clauses])

    def _alternatives(self, branches: Sequence[n.Branch]) -> str:
        guard = Position(following="=>", allowed=LEMMAS | PLAIN)
        return _braced([f"case {self.expression(b.guard, guard)} => {self._body(b.body)}" for b in branches])

    def _calc(self, node: n.Calc) -> str:
        """The tree holds no depth for `==#`, and only its span tells which line a hint follows."""
        parts, hints = [], list(node.hints)
        for number, line in enumerate(node.lines):
            while number and hints and hints[0].start < line.start:
                parts.append(self.statement(hints.pop(0)))
            text = self.expression(line, _STATEMENT)
            # A brace would start a hint.
            parts.append(f"({text});" if text.startswith(("{", "calc ")) else f"{text};")
            parts += [sign.replace("#", "#[_]") for sign in node.operators[number : number + 1]]
        return f"calc {_braced([*parts, *[self.statement(hint) for hint in hints]])}"

    def _optional_statement(self, node: n.Stmt | None) -> str:
        return self.statement(node) if node else ""

    def _or_inherited(self, items: Sequence[n.Expr]) -> str:
        return "..." if isinstance(items[0], n.Wildcard) else self._list(items, at=_STATEMENT)

    def _ending(self, proof: n.Block | None) -> str:
        return f" by {self.statement(proof)}" if proof else ";"


@recursive
def _type(node: n.TypeExpr) -> str:
    if isinstance(node, n.TypeName):
        qualifier = f"{_type(node.qualifier)}." if node.qualifier else ""
        return qualifier + node.name + _type_arguments(node.arguments)
    if isinstance(node, n.TupleType):
        return _tuple(_types(node.items), len(node.items))
    assert isinstance(node, n.ArrowType)
    is_plain = len(node.parameters) == 1 and isinstance(node.parameters[0], n.TypeName)
    parameters = _types(node.parameters) if is_plain else f"({_types(node.parameters)})"
    return f"{parameters} {node.arrow} {_type(node.result)}"


def _type_in_expression(node: n.TypeExpr) -> str:
    """There, the `<` of `seq<T> -> U` would be read as a comparison."""
    first = node.parameters[0] if isinstance(node, n.ArrowType) and len(node.parameters) == 1 else None
    return f"({_type(node)})" if isinstance(first, n.TypeName) and first.arguments else _type(node)


def _types(nodes: Sequence[n.TypeExpr]) -> str:
    return ", ".join([_type(node) for node in nodes])


def _type_arguments(nodes: Sequence[n.TypeExpr]) -> str:
    return f"<{_types(nodes)}>" if nodes else ""


def _tuple(items: str, count: int) -> str:
    """Dafny has a tuple of one item only if that is ghost."""
    return f"(ghost {items})" if count == 1 else f"({items})"


def _label(label: str | None) -> str:
    return f"{label}:" if label else ""


def _braced(parts: Sequence[str]) -> str:
    return _spaced("{", *parts, "}")


def _spaced(*parts: str | None) -> str:
    return " ".join(filter(None, parts))


def _is_name(node: n.Expr) -> bool:
    return isinstance(node, n.Name) or (isinstance(node, Verbatim) and node.text.isidentifier())
