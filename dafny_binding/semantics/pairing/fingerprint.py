"""Fingerprints of trees, which ignore layout, comments, redundant parentheses and proof annotations."""

from collections.abc import Hashable
from typing import TypeAlias

from attrs import fields

from dafny_binding.semantics.symbols import Symbol
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import token_texts
from dafny_binding.syntax.operators import conjuncts

__all__ = ["Shape", "conjuncts", "shape", "signature_shape", "type_parameter_tokens"]

Shape: TypeAlias = tuple[Hashable, ...]

_MEANINGFUL_MODIFIERS = frozenset({"static", "twostate", "least", "greatest"})
_IGNORED_FIELDS = frozenset({"start", "end", "name_start", "name_end", "attributes", "proof"})
_FIELDS: dict[type, tuple[str, ...]] = {}


def shape(*nodes: n.Node | None) -> Shape:
    """A value that is equal for nodes of the same meaning. It is flat, so comparing it takes no recursion."""
    found: list[object] = []
    pending: list[object] = list(nodes)
    while pending:
        value = pending.pop()
        if isinstance(value, n.Let):
            steps = [step for step in value.steps if not _is_annotation(step)]
            pending += [value.body, *reversed(steps)]
        elif isinstance(value, n.Node):
            kind = value.__class__
            if kind not in _FIELDS:
                _FIELDS[kind] = tuple([field.name for field in fields(kind) if field.name not in _IGNORED_FIELDS])
            found.append(kind)
            pending += [getattr(value, name) for name in _FIELDS[kind]]
        elif isinstance(value, tuple):
            found.append(len(value))
            pending += value
        else:
            found.append(value)
    return tuple(found)


def signature_shape(symbol: Symbol) -> Shape:
    """A routine's signature. Naming a function's result, or spelling it as a `predicate`, changes nothing."""
    routine = symbol.routine
    modifiers = _MEANINGFUL_MODIFIERS.intersection(routine.modifiers)
    inputs = (modifiers, type_parameter_tokens(symbol), shape(*routine.parameters))
    if not routine.is_function:
        return (routine.kind, "ghost" in routine.modifiers, *inputs, shape(*routine.results))
    return ("function", *inputs, shape(routine.result_type or n.TypeName(0, 0, "bool")))


def type_parameter_tokens(symbol: Symbol) -> Shape:
    return tuple([tuple(token_texts(symbol.text(parameter))) for parameter in symbol.declaration.type_parameters])


def _is_annotation(step: n.Stmt) -> bool:
    """An assertion, a `calc`, a `reveal` or a lemma call. An assumption is one too, and `skipped-proof` reports it."""
    return not isinstance(step, n.VarDecl | n.Assign)
