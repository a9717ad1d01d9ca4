"""Which function compiles each kind of expression."""

from collections.abc import Callable
from typing import Any

from dafny_binding.execute.compiler import containers, expressions, names
from dafny_binding.execute.compiler.context import Context, constraints, witness
from dafny_binding.execute.compiler.type_errors import is_well_typed
from dafny_binding.execute.quantifiers import binders as quantifiers
from dafny_binding.execute.runtime.machine import Code, Compiler, Machine
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.syntax import nodes as n

_RULES: dict[type, Callable[[Context, Any], Code]] = {
    n.Literal: expressions.literal,
    n.This: expressions.this,
    n.Unary: expressions.unary,
    n.Binary: expressions.binary,
    n.Logical: expressions.logical,
    n.Comparison: expressions.comparison,
    n.DecreasesTo: expressions.decreases_to,
    n.Cast: expressions.cast,
    n.IfExpr: expressions.conditional,
    n.MatchExpr: expressions.match,
    n.BindingGuard: expressions.binding_guard,
    n.Let: expressions.let,
    n.Name: names.name,
    n.Member: names.name,
    n.Call: names.call,
    n.Lambda: names.function_literal,
    n.FieldUpdate: names.field_update,
    n.Display: containers.display,
    n.MapDisplay: containers.map_display,
    n.TupleDisplay: containers.tuple_display,
    n.Index: containers.index,
    n.Slice: containers.subsequence,
    n.Split: containers.split,
    n.Update: containers.update,
    n.Cardinality: containers.cardinality,
    n.Builtin: containers.builtin,
    n.Quantifier: quantifiers.quantifier,
    n.Comprehension: quantifiers.comprehension,
}


def new_machine(routine: Symbol, series: int = 0) -> Machine:
    return Machine(Compiler(_RULES, constraints, witness, is_well_typed), routine.parent.module, series)
