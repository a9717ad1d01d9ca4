"""Literals and patterns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction

from dafny_binding.execute.compiler.context import Context
from dafny_binding.execute.compiler.members import constant, tag_of
from dafny_binding.execute.runtime.faults import Undefined
from dafny_binding.execute.runtime.machine import Code, Frame
from dafny_binding.execute.runtime.values import NULL, Value, characters, whole_if_possible
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.literals import literal_value

Matcher = Callable[[Value, Frame], bool]
"""Says whether a value fits a pattern, and binds the pattern's variables as it goes."""


def value_of(literal: n.Literal, *, is_utf16: bool = False) -> Value:
    value = literal_value(literal)
    if isinstance(value, str):
        return ord(value[0]) if literal.kind == "char" else characters(value, is_utf16=is_utf16)
    return NULL if value is None else whole_if_possible(value) if isinstance(value, Fraction) else value


def first_fitting(subject: Code, cases: Sequence[tuple[Matcher, Code]]) -> Code:
    """A `match`, as an expression or as a statement."""

    def choose(frame: Frame) -> Value:
        value = subject(frame)
        for fits, body in cases:
            if fits(value, frame):
                return body(frame)
        raise Undefined("no case of a `match` fits")

    return choose


def matcher(context: Context, pattern: n.Pattern) -> Matcher:
    context.machine.nodes += 1
    target = context.resolution.target(pattern)
    if isinstance(pattern, n.Literal):
        wanted = value_of(pattern, is_utf16=context.machine.is_utf16)
        return lambda value, frame: bool(value == wanted)
    if isinstance(pattern, n.OrPattern):
        options = [matcher(context, option) for option in pattern.options]
        return lambda value, frame: True in [option(value, frame) for option in options]
    if isinstance(target, Symbol) and target.kind == "const":
        named = constant(context.machine, target)
        return lambda value, frame: bool(value == named(()))
    tag = tag_of(target) if isinstance(target, Symbol) else None
    if isinstance(pattern, n.Variable):
        return _binder(context, pattern) if tag is None else lambda value, frame: bool(value.tag == tag)
    parts = [matcher(context, argument) for argument in pattern.arguments]

    def match(value: Value, frame: Frame) -> bool:
        if pattern.name:
            if tag is None:
                raise Undefined(f"`{pattern.name}` could not be resolved")
            if value.tag != tag:
                return False
            value = value.fields
        for part, item in zip(parts, value, strict=True):  # noqa: SIM110
            if not part(item, frame):
                return False
        return True

    return match


def _binder(context: Context, variable: n.Variable) -> Matcher:
    slot = context.slot(variable)

    def bind(value: Value, frame: Frame) -> bool:
        frame[slot] = value
        return True

    return bind
