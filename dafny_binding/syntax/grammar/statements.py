"""Statements, and the specification clauses that loops share with routines."""

from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.grammar.expressions import ExpressionGrammar
from dafny_binding.syntax.grammar.operands import LAMBDAS, LEMMAS, PLAIN
from dafny_binding.syntax.lexer import END

_BEFORE_SEMICOLON = LAMBDAS | PLAIN
_LOOP_CLAUSES = frozenset({"invariant", "decreases", "modifies"})
_CALC_OPERATORS = frozenset({"==", "!=", "<", "<=", ">", ">=", "<==>", "==>", "<=="})
_TARGET_STARTS = frozenset({"name", "this", "(", "old", "number", "real number", "character", "string literal", "|"})


class StatementGrammar(ExpressionGrammar):
    """The part of the parser that reads statements and clauses."""

    def block(self) -> n.Block:
        start = self.start
        self.expect("{")
        statements = []
        while self.kinds[self.at] not in ("}", END):
            statements.append(self.statement())
        self.expect("}")
        return n.Block(start, self.end, tuple(statements))

    def statement(self) -> n.Stmt:
        start, kind = self.starts[self.at], self.kinds[self.at]
        match kind:
            case "name" if self.at_reveal():
                keyword = self.advance()
                return self._simple(start, keyword, (self.wildcard(),) if self.kind == "*" else self._expressions())
            case "name" if self.texts[self.at] == "opaque" and self.peek() in ("{", "ensures", "modifies"):
                self.at += 1
                clauses, body = self.clauses(frozenset({"ensures", "modifies"}), PLAIN), self.block()
                return n.Framed(start, self.end, "opaque", clauses, body)
            case "name" | ":-":
                return self._assignment(start)
            case "var" | "ghost":
                return self._declaration(start)
            case "assert" | "assume" | "expect":
                return self._claim(start)
            case "if":
                return self._if(start)
            case "while":
                return self._while(start)
            case "for":
                return self._for(start)
            case "return" | "yield":
                self.at += 1
                self.attributes()
                return self._simple(start, kind, () if self.kind == ";" else self.separated(self._value))
            case "print":
                return self._simple(start, self.advance(), self._expressions())
            case "new" | "...":
                return self._simple(start, self.advance(), ())
            case "{":
                return self.block()
            case "match":
                return self._match_statement(start)
            case "forall":
                return self._forall(start)
            case "calc":
                return self._calc(start)
            case "break" | "continue":
                return self._jump(start)
            case "label":
                return self._labeled(start)
            case "modify":
                return self._modify(start)
        if kind not in _TARGET_STARTS:
            raise self.expected("a statement")
        return self._assignment(start)

    def clauses(self, keywords: frozenset[str], allowed: int) -> tuple[n.Clause, ...]:
        found = []
        while self.kind in keywords:
            found.append(self.clause(allowed))
        return tuple(found)

    def clause(self, allowed: int) -> n.Clause:
        start, keyword, label = self.start, self.advance(), None
        if keyword == "yield":
            if self.kind not in ("requires", "ensures"):
                raise self.expected("`requires` or `ensures`")
            keyword = f"yield {self.advance()}"
        attributes = self.attributes()
        if keyword in ("reads", "modifies"):
            wild = ("*", "**") if keyword == "reads" else ()
            expressions = self.separated(lambda: self.wildcard() if self.kind in wild else self.frame(allowed))
        elif keyword == "decreases":
            expressions = self.separated(lambda: self.wildcard() if self.kind == "*" else self.expression(allowed))
        else:
            label = self._label() if keyword == "requires" else None
            expressions = (self.expression(allowed),)
        if len(expressions) > 1 and any(isinstance(expression, n.Wildcard) for expression in expressions):
            self.complain(f"`*` must stand alone in a `{keyword}` clause", start)
        self.accept(";")
        return n.Clause(start, self.end, keyword, expressions, attributes, label)

    def forall_rest(self, start: int, binders: tuple[n.Binder, ...]) -> n.Stmt:
        clauses, body = self.clauses(frozenset({"ensures"}), _BEFORE_SEMICOLON), self._optional_block()
        return n.Forall(start, self.end, binders, clauses, body)

    def _label(self) -> str | None:
        if self.kind not in ("name", "number") or self.peek() != ":":
            return None
        self.at += 2
        return self.texts[self.at - 2]

    def _expressions(self) -> tuple[n.Expr, ...]:
        return self.separated(lambda: self.expression(_BEFORE_SEMICOLON))

    def _optional_block(self) -> n.Block | None:
        return self.block() if self.kind == "{" else None

    def _simple(self, start: int, keyword: str, values: tuple[n.Expr, ...]) -> n.Stmt:
        self.expect(";")
        return n.Simple(start, self.end, keyword, values)

    def _proof_or_semicolon(self) -> n.Block | None:
        if self.accept("by"):
            return self.block()
        self.expect(";")
        return None

    def _assignment(self, start: int) -> n.Stmt:
        targets = () if self.kind == ":-" else self.separated(self.primary)
        if len(targets) == 1 and self.kind not in (":=", ":|", ":-"):
            self.attributes()
            if self.kind not in (";", "by"):
                raise self.expected("`;`" if isinstance(targets[0], n.Call) else "`:=`")
            proof = self._proof_or_semicolon()
            return n.CallStmt(start, self.end, targets[0], proof)
        operator, mode, values = self._right_side()
        proof = self._proof_or_semicolon()
        return n.Assign(start, self.end, targets, operator, values, mode, proof)

    def _declaration(self, start: int) -> n.Stmt:
        ghost = self.accept("ghost")
        self.expect("var")
        destructures = self.kind == "(" or (self.kind == "name" and self.peek() == "(")
        patterns = (self.let_pattern(),) if destructures else self.separated(self._local)
        self.attributes()
        if destructures and self.kind != ":=":
            raise self.expected("`:=`")
        operator, mode, values = (None, None, ()) if self.kind in (";", "by") else self._right_side()
        proof = self._proof_or_semicolon()
        return n.VarDecl(start, self.end, patterns, operator, values, ghost, mode, proof)

    def _local(self) -> n.Variable:
        self.attributes()
        return self.variable()

    def _right_side(self) -> tuple[str, str | None, tuple[n.Expr, ...]]:
        if self.kind not in (":=", ":|", ":-"):
            raise self.expected("`:=`")
        operator, mode = self.advance(), None
        if self.kind in {":=": (), ":|": ("assume",), ":-": ("assume", "assert", "expect")}[operator]:
            mode = self.advance()
            self.attributes()
        values = (self.expression(_BEFORE_SEMICOLON),) if operator == ":|" else self.separated(self._value)
        return operator, mode, values

    def _value(self) -> n.Expr:
        kind = self.kinds[self.at]
        value = self._new() if kind == "new" else self.wildcard() if kind == "*" else self.expression(_BEFORE_SEMICOLON)
        self.attributes()
        return value

    def _new(self) -> n.Expr:
        start = self.start
        self.at += 1
        created = None if self.kind == "[" else self.type()
        if created is not None and self.kind != "[":
            arguments, names = self.arguments() if self.kind == "(" else ((), ())
            return n.New(start, self.end, created, arguments, names)
        lengths, initializer, items = self.enclosed("[", self.expression, "]"), None, None
        if self.kind == "[" or not lengths:
            items = self.enclosed("[", self.expression, "]")
        elif self.accept("("):
            initializer = self.expression()
            self.expect(")")
        return n.NewArray(start, self.end, created, lengths, initializer, items)

    def _claim(self, start: int) -> n.Stmt:
        keyword, attributes = self.advance(), self.attributes()
        label = self._label() if keyword == "assert" else None
        condition = self.wildcard() if self.kind == "..." else self.expression(_BEFORE_SEMICOLON)
        message = self.expression(_BEFORE_SEMICOLON) if keyword == "expect" and self.accept(",") else None
        if keyword != "assert" and self.kind != ";":
            raise self.expected("`;`")
        proof = self._proof_or_semicolon()
        return n.Claim(start, self.end, keyword, condition, attributes, label, message, proof)

    def _condition(self) -> n.Expr:
        if self.kind == "(" and self.peek() == "*":
            self.at += 1
            wildcard = self.wildcard()
            self.expect(")")
            return wildcard
        return self.wildcard() if self.kind in ("*", "...") else self.guard()

    def _at_alternatives(self) -> bool:
        return self.kind == "case" or (self.kind == "{" and self.peek() == "case")

    def _if(self, start: int) -> n.Stmt:
        branches: list[n.Branch] = []
        while self.kind == "if":
            branch_start = self.start
            self.at += 1
            self.attributes()
            if self._at_alternatives():
                cases = self._alternatives()
                choice = n.If(branch_start, self.end, cases, None, True)
                if not branches:
                    return choice
                return n.If(start, self.end, tuple(branches), n.Block(branch_start, self.end, (choice,)))
            guard, body = self._condition(), self.block()
            branches.append(n.Branch(branch_start, self.end, guard, body))
            if not self.accept("else"):
                return n.If(start, self.end, tuple(branches), None)
        self.attributes()
        otherwise = self.block()
        return n.If(start, self.end, tuple(branches), otherwise)

    def _alternatives(self) -> tuple[n.Branch, ...]:
        braced = self.accept("{")
        if not braced and self.kind != "case":
            raise self.expected("`case`")
        branches = []
        while self.kind == "case":
            start = self.start
            self.at += 1
            self.attributes()
            guard = self.guard(LEMMAS | PLAIN)
            self.expect("=>")
            body = self._case_body()
            branches.append(n.Branch(start, self.end, guard, body))
        if braced:
            self.expect("}")
        return tuple(branches)

    def _case_body(self) -> n.Block:
        statements = []
        while self.kind not in ("case", "}", END):
            statements.append(self.statement())
        return n.Block(statements[0].start if statements else self.end, self.end, tuple(statements))

    def _while(self, start: int) -> n.Stmt:
        self.at += 1
        self.attributes()
        if self.kind in _LOOP_CLAUSES or self._at_alternatives():
            clauses, branches = self.clauses(_LOOP_CLAUSES, _BEFORE_SEMICOLON), self._alternatives()
            return n.WhileCases(start, self.end, clauses, branches)
        guard, clauses = self._condition(), self.clauses(_LOOP_CLAUSES, _BEFORE_SEMICOLON)
        if self.accept("..."):
            inherited = n.Simple(self.starts[self.at - 1], self.end, "...")
            self.accept(";")
            return n.While(start, self.end, guard, clauses, n.Block(inherited.start, inherited.end, (inherited,)))
        body = self._optional_block()
        return n.While(start, self.end, guard, clauses, body)

    def _for(self, start: int) -> n.Stmt:
        self.at += 1
        variable = self._local()
        self.expect(":=")
        first = self.expression(PLAIN)
        if self.texts[self.at] not in ("to", "downto"):
            raise self.expected("`to` or `downto`")
        upward = self.advance() == "to"
        last = self.wildcard() if self.kind == "*" else self.expression(PLAIN)
        clauses, body = self.clauses(_LOOP_CLAUSES, _BEFORE_SEMICOLON), self._optional_block()
        return n.For(start, self.end, variable, first, upward, last, clauses, body)

    def _match_statement(self, start: int) -> n.Stmt:
        self.at += 1
        self.attributes()
        subject, braced, cases = self.expression(), self.accept("{"), []
        while self.kind == "case":
            case_start, pattern, body = self.start, self.case_header(), self._case_body()
            cases.append(n.Case(case_start, self.end, pattern, body))
        if braced:
            self.expect("}")
        return n.Match(start, self.end, subject, tuple(cases))

    def _forall(self, start: int) -> n.Stmt:
        self.at += 1
        parenthesised = self.accept("(")
        binders = self.binders() if self.kind == "name" else ()
        if parenthesised:
            self.expect(")")
        return self.forall_rest(start, binders)

    def _calc(self, start: int) -> n.Stmt:
        self.at += 1
        self.attributes()
        default = self._calc_operator() or "=="
        self.expect("{")
        lines, operators, hints = [], [], []
        while self.kind not in ("}", END):
            lines.append(self.expression(_BEFORE_SEMICOLON))
            self.expect(";")
            operator = self._calc_operator()
            operators.append(operator or default)
            if operator and self.kind == "}":
                self.complain("a calculation cannot end with an operator")
            while self.kind in ("{", "calc"):
                hints.append(self.statement())
        self.expect("}")
        return n.Calc(start, self.end, tuple(lines), tuple(operators[:-1]), tuple(hints))

    def _calc_operator(self) -> str | None:
        if self.kind not in _CALC_OPERATORS:
            return None
        operator = self.advance()
        if operator == "==" and self.accept("#"):
            self.prefix_depth()
            return "==#"
        return operator

    def _jump(self, start: int) -> n.Stmt:
        keyword, levels = self.advance(), 1
        while keyword == "break" and self.kind in ("break", "continue"):
            keyword, levels = self.advance(), levels + 1
        self.attributes()
        label = self.advance() if levels == 1 and self.kind in ("name", "number") else None
        self.expect(";")
        return n.Jump(start, self.end, keyword, label, levels)

    def _labeled(self, start: int) -> n.Stmt:
        labels = []
        while self.accept("label"):
            labels.append(self.name(digits=True))
            self.expect(":")
        body = self.statement() if self.kind in ("while", "for", "if", "match", "{") else None
        return n.Labeled(start, self.end, tuple(labels), body)

    def _modify(self, start: int) -> n.Stmt:
        self.at += 1
        self.attributes()
        frames = (self.wildcard(),) if self.kind == "..." else self.separated(lambda: self.frame(_BEFORE_SEMICOLON))
        clause, body = n.Clause(start, self.end, "modifies", frames), self._optional_block()
        if body is None:
            self.expect(";")
        return n.Framed(start, self.end, "modify", (clause,), body)
