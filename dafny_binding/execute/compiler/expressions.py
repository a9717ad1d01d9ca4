"""Code for operators, conditionals and lets."""

from __future__ import annotations

from collections.abc import Callable
from itertools import combinations

from dafny_binding.execute.compiler import logic, operators
from dafny_binding.execute.compiler.context import Context
from dafny_binding.execute.compiler.members import CompiledFunction, after_choice, function, tuple_of
from dafny_binding.execute.compiler.patterns import first_fitting, matcher, value_of
from dafny_binding.execute.quantifiers.binders import such_that
from dafny_binding.execute.runtime.faults import Undefined
from dafny_binding.execute.runtime.machine import Code, Frame, undefined
from dafny_binding.execute.runtime.sorts import INTEGRAL, Sort
from dafny_binding.execute.runtime.values import Value
from dafny_binding.semantics.names.members import find_member
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.syntax import nodes as n


def literal(context: Context, node: n.Literal) -> Code:
    value = value_of(node, is_utf16=context.machine.is_utf16)
    return lambda frame: value


def this(context: Context, node: n.This) -> Code:
    return context.this.code


def unary(context: Context, node: n.Unary) -> Code:
    operand, sort = context.code(node.operand), context.sort(node)
    if sort.kind == "bv":
        mask = (1 << sort.width) - 1
        return (lambda frame: -operand(frame) & mask) if node.operator == "-" else lambda frame: operand(frame) ^ mask
    if node.operator == "-":
        return lambda frame: -operand(frame)
    return logic.negation(operand)


def binary(context: Context, node: n.Binary) -> Code:
    sign, left, right = node.operator, context.code(node.left), context.code(node.right)
    if sign == "==>":
        return logic.implication(context.machine, left, right)
    if sign == "<==":
        return logic.disjunction(context.machine, [left, logic.negation(right)])
    if sign == "<==>":
        return lambda frame: left(frame) == right(frame)
    sort = context.sort(node)
    if sort.kind == "unknown":
        refusal = undefined(f"the type of `{context.excerpt(node)}` is not known")
        return lambda frame: (left(frame), right(frame), refusal(frame))
    if sort.kind == "int" and isinstance(node.right, n.Literal) and node.right.kind == "int":
        number = value_of(node.right)
        if sign in ("+", "-"):
            number = number if sign == "+" else -number
            return lambda frame: left(frame) + number
    return operators.arithmetic(sign, sort, left, right)


def logical(context: Context, node: n.Logical) -> Code:
    return (logic.conjunction if node.operator == "&&" else logic.disjunction)(
        context.machine, context.codes(node.operands)
    )


def comparison(context: Context, node: n.Comparison) -> Code:
    codes, sorts = context.codes(node.operands), [context.sort(operand) for operand in node.operands]
    signs = node.operators
    if len(signs) == 1:
        return compared(signs[0], operand_sort(signs[0], *sorts), *codes)
    if signs[0] == "!!":
        operands, disjoint = tuple_of(codes), operators.relation("!!", sorts[0])

        def all_disjoint(frame: Frame) -> bool:
            context.machine.charge(len(codes) ** 2)
            return all(disjoint(left, right) for left, right in combinations(operands(frame), 2))

        return all_disjoint
    first = codes[0]
    if signs == ("<=", "<") and all(sort.kind in INTEGRAL for sort in sorts):
        middle, last = codes[1:]
        return lambda frame: first(frame) <= middle(frame) < last(frame)
    links = [
        (operators.relation(sign, operand_sort(sign, *sorts[i : i + 2])), codes[i + 1]) for i, sign in enumerate(signs)
    ]

    def chain(frame: Frame) -> bool:
        left = first(frame)
        for holds, operand in links:
            right = operand(frame)
            if not holds(left, right):
                return False
            left = right
        return True

    return chain


def cast(context: Context, node: n.Cast) -> Code:
    operand, source, target = context.code(node.operand), context.sort(node.operand), context.sort(node.type)
    if source.kind == "object" and target.kind == "datatype":
        return _downcast(node, operand, source, target)
    if target.kind in ("unknown", "abstract") or (node.operator == "is" and source.kind != target.kind == "datatype"):
        return undefined(f"`{context.excerpt(node)}` cannot be run")
    if node.operator == "as":
        return operators.conversion(source, target, operand)
    if target.kind in INTEGRAL:
        return lambda frame: (value := operand(frame)).denominator == 1 and target.admits(value.numerator)
    return lambda frame: target.admits(operand(frame))


def _downcast(node: n.Cast, operand: Code, source: Sort, target: Sort) -> Code:
    """From a trait to a datatype that extends it."""

    def run(frame: Frame) -> Value:
        value = operand(frame)
        fits = source.of(value).shape.symbol is target.shape.symbol and target.admits(value)
        if node.operator == "as" and not fits:
            raise Undefined(f"a value is converted to `{target}`, which does not have it")
        return value if node.operator == "as" else fits

    return run


def decreases_to(context: Context, node: n.DecreasesTo) -> Code:
    """The lexicographic order, in which a list that ends first is the greater."""
    steps = [(context.code(a), context.code(b), context.sort(a)) for a, b in zip(node.left, node.right, strict=False)]
    if any(context.sort(a).kind != context.sort(b).kind for a, b in zip(node.left, node.right, strict=False)):
        return undefined(f"`{context.excerpt(node)}` cannot be run")
    when_equal = len(node.left) < len(node.right) or (len(node.left) == len(node.right) and not node.strict)

    def run(frame: Frame) -> bool:
        for first, second, sort in steps:
            before, after = first(frame), second(frame)
            if before != after:
                return _decreases(sort, before, after)
        return when_equal

    return run


def _decreases(sort: Sort, before: Value, after: Value) -> bool:
    """For two values that differ."""
    if sort.kind in ("bool", "bv", "char") or sort.shape.name in ("set", "multiset"):
        return bool(after < before)
    if sort.kind == "int" and (after > before or after >= 0):
        return bool(after < before)
    # Dafny leaves it open whether a number decreases below zero, and the rank of a sequence or a datatype's value.
    raise Undefined(f"it is not known whether this `{sort}` decreases")


def conditional(context: Context, node: n.IfExpr) -> Code:
    branches = [(context.code(branch.guard), context.code(branch.body)) for branch in node.branches]
    otherwise = context.code(node.otherwise)
    if len(branches) == 1:
        guard, then = branches[0]
        return lambda frame: then(frame) if guard(frame) else otherwise(frame)

    def choose(frame: Frame) -> Value:
        for guard, then in branches:
            if guard(frame):
                return then(frame)
        return otherwise(frame)

    return choose


def match(context: Context, node: n.MatchExpr | n.Match) -> Code:
    subject = context.code(node.subject)
    cases = [(matcher(context, case.pattern), context.code(case.body)) for case in node.cases]
    return first_fitting(subject, cases)


def binding_guard(context: Context, node: n.BindingGuard) -> Code:
    return such_that(context, [context.variable(variable) for variable in node.variables], node.condition)


def let(context: Context, node: n.Let) -> Code:
    steps = [_step(context, step) for step in node.steps if isinstance(step, n.VarDecl | n.Assign)]
    body = context.code(node.body)
    assumed = [step.condition for step in node.steps if isinstance(step, n.Claim) and step.keyword != "assert"]
    if any(isinstance(condition, n.Literal) and condition.text == "false" for condition in assumed):
        body = undefined(f"`{context.symbol.name}` assumes `false`, so its value is a placeholder")
    elif assumed:
        # Where what it assumes is false, Dafny takes it to have any value.
        body = after_choice(context.machine, body)

    def run(frame: Frame) -> Value:
        for step in steps:
            failure = step(frame)
            if failure is not None:
                return failure
        return body(frame)

    return run if steps else body


def outcome_member(context: Context, outcome: Sort, name: str) -> CompiledFunction:
    """One of the three functions that `:-` calls."""
    found = find_member(outcome.type, name)
    if found and isinstance(found[0], Symbol) and found[0].is_function:
        return function(context.machine, found[0])
    refusal = undefined(f"`{outcome}` has no function `{name}`")
    return lambda arguments: refusal({})


def operand_sort(sign: str, left: Sort, right: Sort) -> Sort:
    return left if right.kind == "unknown" and sign not in ("in", "!in") else right


def compared(sign: str, sort: Sort, left: Code, right: Code) -> Code:
    if sort.kind in INTEGRAL and sign in _SCALAR:
        return _SCALAR[sign](left, right)
    holds = operators.relation(sign, sort)
    return lambda frame: holds(left(frame), right(frame))


def _step(context: Context, step: n.VarDecl | n.Assign) -> Code:
    """Its code gives None, or the failure with which the whole expression ends."""
    patterns = step.patterns if isinstance(step, n.VarDecl) else ()
    if step.operator == ":|":
        variables = [context.variable(pattern) for pattern in patterns if isinstance(pattern, n.Variable)]
        found = such_that(context, variables, step.values[0], notes_choice=True)
        refusal = undefined(f"no value fits `{context.excerpt(step)}`")
        return lambda frame: None if found(frame) else refusal(frame)
    if step.operator == ":=" and len(patterns) == 1 and isinstance(patterns[0], n.Variable):
        slot, value = context.slot(patterns[0]), context.code(step.values[0])
        return lambda frame: frame.__setitem__(slot, value(frame))
    values, binders = tuple_of(context.codes(step.values)), [matcher(context, pattern) for pattern in patterns]
    members = ("IsFailure", "PropagateFailure", "Extract") if step.operator == ":-" else ()
    outcome = [outcome_member(context, context.sort(step.values[0]), member) for member in members]

    def bind(frame: Frame) -> Value:
        given = values(frame)
        if outcome:
            if outcome[0](given):
                return outcome[1](given)
            given = (outcome[2](given),) if binders else ()
        for binder, item in zip(binders, given, strict=True):
            if not binder(item, frame):
                raise Undefined("a value does not fit its pattern")
        return None

    return bind


_SCALAR: dict[str, Callable[[Code, Code], Code]] = {
    "==": lambda left, right: lambda frame: left(frame) == right(frame),
    "!=": lambda left, right: lambda frame: left(frame) != right(frame),
    "<": lambda left, right: lambda frame: left(frame) < right(frame),
    "<=": lambda left, right: lambda frame: left(frame) <= right(frame),
    ">": lambda left, right: lambda frame: left(frame) > right(frame),
    ">=": lambda left, right: lambda frame: left(frame) >= right(frame),
}
