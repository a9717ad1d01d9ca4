"""Operators, and the operands that reach as far to the right as they can."""

from abc import abstractmethod

from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.grammar.operands import ANYTHING, BITWISE, DECREASES, LAMBDAS, LEMMAS, PLAIN, OperandGrammar
from dafny_binding.syntax.limits import MAX_TREE_DEPTH

_EQUIVALENCE, _IMPLICATION, _LOGIC, _COMPARISON, SHIFT, _SUM, _PRODUCT, _BITS, _CAST = range(1, 10)
LEVELS = {
    "<==>": _EQUIVALENCE,
    **dict.fromkeys(("==>", "<=="), _IMPLICATION),
    **dict.fromkeys(("&&", "||"), _LOGIC),
    **dict.fromkeys(("==", "!=", "<", "<=", ">", ">=", "in", "!in", "!"), _COMPARISON),
    **dict.fromkeys(("+", "-"), _SUM),
    **dict.fromkeys(("*", "/", "%"), _PRODUCT),
    **dict.fromkeys(("&", "|", "^"), _BITS),
    **dict.fromkeys(("as", "is"), _CAST),
}
_STEPS = frozenset({"var", "ghost", ":-", "assert", "assume", "expect", "calc"})
_SPECIAL = _STEPS | {"-", "!", "~", "if", "match", "forall", "exists", "set", "iset", "map", "imap", "("}
_AFTER_LAMBDA_PARAMETERS = ("=>", "requires", "reads")


class TooDeep(Exception):
    """The text nests deeper than `MAX_TREE_DEPTH`."""


class ExpressionGrammar(OperandGrammar):
    """The part of the parser that reads expressions."""

    @abstractmethod
    def statement(self) -> n.Stmt: ...

    @abstractmethod
    def forall_rest(self, start: int, binders: tuple[n.Binder, ...]) -> n.Stmt: ...

    def expression(self, allowed: int = ANYTHING) -> n.Expr:
        self.depth += 1
        if self.depth > MAX_TREE_DEPTH:
            raise TooDeep
        start = self.starts[self.at]
        result = self._operation(_EQUIVALENCE, allowed)
        kind = self.kinds[self.at]
        if kind == ";":
            if self._at_lemma_call(result, allowed):
                result = self._let(start, [self._lemma_call(result)], allowed)
        elif kind in ("decreases", "nonincreases") and allowed & DECREASES and self.at_decreases_to():
            self.at += 2
            right = self._operation(_EQUIVALENCE, allowed)
            result = n.DecreasesTo(start, self.end, (result,), (right,), kind == "decreases")
        self.depth -= 1
        return result

    def binders(self, allowed: int = ANYTHING) -> tuple[n.Binder, ...]:
        found = []
        while True:
            start, variable, source = self.start, self.variable(), None
            if self.kind == "<" and self.peek() == "-" and self.touches_next():
                self.at += 2
                source = self.expression(allowed & ~BITWISE)
            attributes = self.attributes()
            condition = self.expression(allowed) if self.accept("|") else None
            found.append(n.Binder(start, self.end, variable, source, attributes, condition))
            if self.kind != "," or self.peek() != "name" or (condition and self.old_quantifiers):
                return tuple(found)
            self.used_new_quantifiers |= condition is not None
            self.at += 1

    def guard(self, allowed: int = ANYTHING) -> n.Expr:
        """A condition, or `x :| condition`."""
        if self.kind != "name" or self.peek() not in (":", ",", ":|", "{:"):
            return self.expression(allowed)
        start, variables = self.start, self.separated(self.variable)
        self.attributes()
        self.expect(":|")
        condition = self.expression(allowed)
        return n.BindingGuard(start, self.end, variables, condition)

    def at_reveal(self) -> bool:
        word = self.texts[self.at]
        return self.kind == "name" and word in ("reveal", "hide") and self.peek() in ("name", "*", "this", "number")

    def _operation(self, floor: int, allowed: int) -> n.Expr:
        """An expression whose operators are all of level `floor` or tighter."""
        kinds, at = self.kinds, self.at
        start, kind = self.starts[at], kinds[at]
        if kind == "name" and kinds[at + 1] in LEVELS and kinds[at + 1] != "*":
            left = self.primary()
        elif kind in ("&&", "||") and floor <= _LOGIC:
            left = self._logical(start, [], allowed)
        else:
            left = self._operand(allowed)
        while True:
            kind = kinds[self.at]
            level = LEVELS.get(kind, 0)
            if level == _COMPARISON and kinds[self.at + 1] == kind and kind in "<>" and self.touches_next():
                level, kind = SHIFT, kind * 2
            if level < floor or (level == _BITS and not allowed & BITWISE):
                return left
            if level == _COMPARISON:
                left = self._comparison(start, left, allowed)
            elif level == _LOGIC:
                left = self._logical(start, [left], allowed)
            elif level == _IMPLICATION:
                left = self._implication(start, left, allowed)
            elif level == _CAST:
                self.at += 1
                target = self.type(in_expression=True)
                left = n.Cast(start, self.end, kind, left, target)
            else:
                self.at += 2 if level == SHIFT else 1
                right = self._operation(level + 1, allowed)
                left = n.Binary(start, self.ends[self.at - 1], kind, left, right)
                if level == _BITS and self.kind != kind and LEVELS.get(self.kind) == _BITS:
                    self.complain(f"mixing `{kind}` and `{self.kind}` needs parentheses", start)

    def _logical(self, start: int, operands: list[n.Expr], allowed: int) -> n.Expr:
        operator = self.kind
        while (kind := self.kinds[self.at]) in ("&&", "||"):
            self.at += 1
            if kind != operator:
                self.complain("mixing `&&` and `||` needs parentheses")
            operands.append(self._operation(_COMPARISON, allowed))
        return operands[0] if len(operands) == 1 else n.Logical(start, self.end, operator, tuple(operands))

    def _implication(self, start: int, first: n.Expr, allowed: int) -> n.Expr:
        operator, parts = self.kind, [(start, first, self.end)]
        while (kind := self.kind) in ("==>", "<=="):
            self.at += 1
            if kind != operator:
                self.complain("mixing `==>` and `<==` needs parentheses")
            parts.append((self.start, self._operation(_LOGIC, allowed), self.end))
        if operator == "<==":
            for _, operand, end in parts[1:]:
                first = n.Binary(start, end, operator, first, operand)
            return first
        last = parts.pop()[1]
        for start, operand, _ in reversed(parts):
            last = n.Binary(start, self.end, operator, operand, last)
        return last

    def _comparison(self, start: int, first: n.Expr, allowed: int) -> n.Expr:
        operands, operators, depths = [first], [], []
        while LEVELS.get(operator := self.kinds[self.at]) == _COMPARISON:
            if operator == "!":
                if self.peek() != "!" or not self.touches_next():
                    raise self.expected("an operator")
                self.at += 1
                operator = "!!"
            self.at += 1
            if self.kinds[self.at] == "#" and operator in ("==", "!="):
                operator += self.advance()
                depths.append(self.prefix_depth())
            operators.append(operator)
            operands.append(self._operation(SHIFT, allowed))
        if len(operators) > 1 and not _chains(operators):
            self.complain("these comparisons do not chain; join them with `&&`", start)
        return n.Comparison(start, self.ends[self.at - 1], tuple(operands), tuple(operators), tuple(depths))

    def _operand(self, allowed: int) -> n.Expr:
        start, kind = self.starts[self.at], self.kinds[self.at]
        if kind == "name":
            if allowed & LAMBDAS and self.kinds[self.at + 1] in _AFTER_LAMBDA_PARAMETERS:
                return self._lambda(start, (self.variable(),), allowed)
            if self.texts[self.at] in ("reveal", "hide") and self.at_reveal():
                return self._let(start, [], allowed)
        if kind not in _SPECIAL:
            return self.primary()
        if kind == "(":
            if allowed & LAMBDAS and self._at_lambda():
                return self._lambda(start, self.enclosed("(", self.variable, ")"), allowed)
            return self.primary()
        if kind in ("-", "!", "~"):
            self.at += 1
            operand = self._operand(allowed)
            return n.Unary(start, self.end, kind, operand)
        if kind in _STEPS:
            return self._let(start, [], allowed)
        if kind == "if":
            return self._conditional(start, allowed)
        if kind == "match":
            return self._match(start, allowed)
        if kind in ("forall", "exists"):
            return self._quantifier(start, allowed)
        if self.peek() == ("[" if kind in ("map", "imap") else "{") and kind != "set":
            return self.primary()
        return self._comprehension(start, allowed)

    def _at_lambda(self) -> bool:
        kinds, index = self.kinds, self.at + 1
        while kinds[index] == "name" and kinds[index + 1] == ",":
            index += 2
        if kinds[index] == "name":
            index += 1
            if kinds[index] == ":":
                return True
        return kinds[index] == ")" and kinds[index + 1] in _AFTER_LAMBDA_PARAMETERS

    def _lambda(self, start: int, parameters: tuple[n.Variable, ...], allowed: int) -> n.Expr:
        clauses = []
        while self.kind in ("requires", "reads"):
            clause_start, keyword = self.start, self.advance()
            attributes = self.attributes()
            if keyword == "requires":
                expressions: tuple[n.Expr, ...] = (self.expression(LEMMAS | PLAIN),)
            else:
                expressions = self.separated(lambda: self.wildcard() if self.kind == "*" else self.frame(PLAIN))
            clauses.append(n.Clause(clause_start, self.end, keyword, expressions, attributes))
        self.expect("=>")
        body = self.expression(allowed | LAMBDAS | DECREASES)
        return n.Lambda(start, self.end, parameters, tuple(clauses), body)

    def _conditional(self, start: int, allowed: int) -> n.Expr:
        branches = []
        while self.kind == "if":
            branch_start = self.start
            self.at += 1
            guard = self.guard()
            self.expect("then")
            body = self.expression()
            branches.append(n.Branch(branch_start, self.end, guard, body))
            self.expect("else")
        otherwise = self.expression(allowed | DECREASES)
        return n.IfExpr(start, self.end, tuple(branches), otherwise)

    def _match(self, start: int, allowed: int) -> n.Expr:
        self.at += 1
        subject = self.expression(allowed)
        braced = self.accept("{")
        cases = []
        while self.kind == "case":
            case_start, pattern = self.start, self.case_header()
            body = self.expression(allowed | DECREASES | (LEMMAS | LAMBDAS if braced else 0))
            cases.append(n.Case(case_start, self.end, pattern, body))
        if braced:
            self.expect("}")
        return n.MatchExpr(start, self.end, subject, tuple(cases))

    def case_header(self) -> n.Pattern:
        self.expect("case")
        self.attributes()
        pattern = self.case_pattern()
        self.expect("=>")
        return pattern

    def _quantifier(self, start: int, allowed: int) -> n.Expr:
        kind, binders = self.advance(), self.binders()
        if kind == "forall" and self.kind != "::":
            # Dafny reads a `forall` statement here, even one with neither clauses nor a body.
            return self._let(start, [self.forall_rest(start, binders)], allowed | BITWISE)
        self.expect("::")
        body = self.expression(allowed | PLAIN)
        return n.Quantifier(start, self.end, kind, binders, body)

    def _comprehension(self, start: int, allowed: int) -> n.Expr:
        kind, key, term = self.advance(), None, None
        if kind in ("set", "iset"):
            binders = self.binders(allowed)
            term = self.expression(allowed) if self.accept("::") else None
        else:
            binders = self.binders()
            self.expect("::")
            term = self.expression(allowed)
            if self.accept(":="):
                key, term = term, self.expression(allowed)
        if len(binders) > 1 and (term if kind in ("set", "iset") else key) is None:
            form = "`:: element`" if kind in ("set", "iset") else "`:: key := value`"
            self.complain(f"a {kind} over several variables needs {form}", start)
        return n.Comprehension(start, self.end, kind, binders, key, term)

    def _let(self, start: int, steps: list[n.Stmt], allowed: int) -> n.Expr:
        while True:
            if self.kind in ("var", "ghost", ":-"):
                steps.append(self._let_step())
            elif self.kind in _STEPS or self.at_reveal():
                steps.append(self.statement())
            else:
                body = self._operation(_EQUIVALENCE, allowed)
                if not self._at_lemma_call(body, allowed):
                    return n.Let(start, self.end, tuple(steps), body)
                steps.append(self._lemma_call(body))

    def _let_step(self) -> n.Stmt:
        start = self.start
        if self.accept(":-"):
            value = self.expression(LAMBDAS | PLAIN)
            self.expect(";")
            return n.Assign(start, self.end, (), ":-", (value,))
        ghost = self.accept("ghost")
        self.expect("var")
        patterns = self.separated(self.let_pattern)
        self.attributes()
        if self.kind not in (":=", ":|", ":-"):
            raise self.expected("`:=`, `:|` or `:-`")
        operator = self.advance()
        values = self.separated(lambda: self.expression(LAMBDAS | PLAIN))
        self.expect(";")
        if operator == ":-" and len(patterns) + len(values) > 2:
            self.complain("in an expression, `:-` takes one variable and one value", start)
        return n.VarDecl(start, self.end, patterns, operator, values, ghost)

    def _at_lemma_call(self, call: n.Expr, allowed: int) -> bool:
        return self.kind == ";" and allowed & LEMMAS != 0 and isinstance(call, n.Call) and call.end == self.end

    def _lemma_call(self, call: n.Expr) -> n.Stmt:
        self.at += 1
        return n.CallStmt(call.start, self.end, call)


def _chains(operators: list[str]) -> bool:
    used = {operator.rstrip("#") for operator in operators}
    ordered = used <= {"==", "!=", "<", "<="} or used <= {"==", "!=", ">", ">="}
    return used == {"!!"} or (ordered and operators.count("!=") < 2)
