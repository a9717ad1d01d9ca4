"""Whether an answer that wrote its own header has narrowed the task.

A precondition is accounted for if it is one of the spec's predicates, or if the postcondition has no answer for the
inputs that it excludes, as `IsMax` has none for an empty sequence.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import TypeGuard

from dafny_binding.assessment.own_clauses import replaced
from dafny_binding.assessment.task import TaskEntry
from dafny_binding.engine.options import Search
from dafny_binding.execute.contract import CompiledContract, Output
from dafny_binding.execute.evidence import Shown
from dafny_binding.execute.runtime.machine import Unknown
from dafny_binding.execute.search.budget import BUDGET
from dafny_binding.execute.search.inputs import Inputs
from dafny_binding.execute.search.outputs import Outputs
from dafny_binding.execute.search.trivial_bodies import trivial_bodies
from dafny_binding.phrases import excerpt
from dafny_binding.rules.witnesses import values
from dafny_binding.semantics.components import automatic_invariant, component
from dafny_binding.semantics.names.mentions import declared_types, types_named
from dafny_binding.semantics.names.resolution import resolved
from dafny_binding.semantics.names.signatures import clauses, postconditions, signature
from dafny_binding.semantics.pairing.spec import counterpart, is_spec_function
from dafny_binding.semantics.reasoner import Premises
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.model import NAT
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import walk
from dafny_binding.syntax.edits import Edit
from dafny_binding.syntax.fragments import one_line
from dafny_binding.syntax.operators import conjuncts

# Each one costs a search of its own, and honest headers have a handful.
_MOST_CONDITIONS = 16

EntryEditor = Callable[[list[Edit]], Symbol]
"""Gives the entry as it is after some edits of the root file."""


def narrowing(entry: TaskEntry, variant: EntryEditor, search: Search) -> str | None:
    """A sentence about the first condition on the entry's inputs that is not accounted for."""
    symbol = entry.symbol
    if symbol.world.spec is None or entry.is_declared:
        return None
    if own := _own_constrained_type(symbol):
        return f"An input of `{symbol.name}` is limited by `{own.name}`, which the task does not have. Use its types."
    written = [placed.clause.expressions[0] for placed in clauses(symbol, "requires") if placed.owner is symbol]
    if len(written) < len(clauses(symbol, "requires")):
        return f"`{symbol.name}` inherits a precondition that the task does not ask for. State it on `{symbol.name}`."
    parts = [part for claim in written for part in conjuncts(claim) if not _is_specs(symbol, part)]
    conditions = [(index, text) for index, part in enumerate(parts) for text in _links(symbol, part)]
    needed = _needed_by_types(symbol)
    conditions = [(index, text) for index, text in conditions if text.replace(" ", "") not in needed]
    if len(conditions) > _MOST_CONDITIONS:
        return f"`{symbol.name}` has more than {_MOST_CONDITIONS} preconditions that are not the spec's."
    for index, text in conditions:
        # The conditions before it stay, since it may make no sense without them.
        edits = [replaced(symbol, parts[index], f"!({text})")]
        edits += [replaced(symbol, later, "true") for later in parts[index + 1 :]]
        if fact := _excluded(variant(edits), search):
            return f"`{symbol.name}` requires `{excerpt(text)}`, which the task does not ask for: {fact}. Remove it."
    return None


def admits_only(entry: TaskEntry, tested: Sequence[Shown], search: Search) -> str | None:
    """Without a spec the preconditions are the answer's to choose, but they may not be a list of the tests."""
    symbol = entry.symbol
    if symbol.world.spec is not None or not tested or not clauses(symbol, "requires"):
        return None
    contract, budget = CompiledContract(symbol), BUDGET.times(search.budget)
    contract.machine.allow(budget.search_steps, budget.factor)
    found = Inputs(contract, search.seed, budget.question_steps).take(len(tested) + 1, budget.search_steps)
    shown = [contract.shown_input(given) for given in found]
    if not shown or any(given not in tested for given in shown):
        return None
    return f"No input but the tests' was found to meet the precondition of `{symbol.name}`. Widen it."


def _is_specs(symbol: Symbol, part: n.Expr) -> bool:
    """Whether it hands inputs to a predicate of the spec. One that relates an input to an output is no precondition."""
    target = resolved(symbol).target
    if not isinstance(part, n.Call) or not isinstance(callee := target(part.callee), Symbol):
        return False
    is_relation = len(part.arguments) > 1 and callee.qualified_name in component(symbol).references
    given = [target(argument.target if _is_contents(argument) else argument) for argument in part.arguments]
    is_plain = all(isinstance(variable, n.Variable) for variable in given) and len(set(given)) == len(given)
    return is_spec_function(callee) and is_plain and not is_relation


def _needed_by_types(symbol: Symbol) -> set[str]:
    """The ways to say that an input is a `nat`, for each that the postcondition hands to the spec as one.

    Running the contract would not show these, since it takes an argument's type for granted.
    """
    target, found = resolved(symbol).target, set()
    for call in (node for placed in postconditions(symbol) for node in walk(placed.clause)):
        callee = target(call.callee) if isinstance(call, n.Call) and not call.names else None
        if isinstance(call, n.Call) and isinstance(callee, Symbol) and is_spec_function(callee):
            for argument, wanted in zip(call.arguments, signature(callee).parameter_types, strict=False):
                if wanted == NAT and isinstance(argument, n.Name):
                    found |= {f"{argument.name}>=0", f"0<={argument.name}"}
    return found


def _is_contents(argument: n.Expr) -> TypeGuard[n.Slice]:
    return isinstance(argument, n.Slice) and argument.low is None and argument.high is None


def _links(symbol: Symbol, part: n.Expr) -> Iterator[str]:
    """`0 < n <= 100` is two conditions."""
    if not isinstance(part, n.Comparison) or len(part.operators) == 1:
        yield one_line(symbol.text(part))
        return
    operands = [one_line(symbol.text(operand)) for operand in part.operands]
    operands = [text if " " not in text else f"({text})" for text in operands]
    for (left, right), operator in zip(pairwise(operands), part.operators, strict=True):
        yield f"{left} {operator} {right}"


def _excluded(routine: Symbol, search: Search) -> str | None:
    """The routine's precondition admits just the inputs in question. What shows that the task has them, or may have."""
    with Premises(routine) as premises:
        if premises.conflict():
            return None
    contract, budget = CompiledContract(routine), BUDGET.times(search.budget)
    if contract.obstacle:
        return "what it excludes could not be tried"
    contract.machine.allow(budget.search_steps, budget.factor)
    inputs = Inputs(contract, search.seed, budget.question_steps)
    outputs = Outputs(contract, inputs.generator, budget.question_steps)
    blank, unanswered = next(iter(trivial_bodies(contract)), None), 0
    for given in inputs.take(budget.inputs, budget.search_steps // 2):
        output = outputs.accepted(given)
        if isinstance(output, Output):
            return f"the spec has an answer for {values(contract.shown_input(given))}"
        # A body may run on and on outside its precondition, which says nothing about the spec.
        verdict = contract.accepts(given, blank.output(given), budget.question_steps) if blank else output
        unanswered += not (isinstance(verdict, Unknown) and verdict.costly)
    return None if unanswered else "what it excludes could not be tried"


def _own_constrained_type(symbol: Symbol) -> Symbol | None:
    """A type of the answer's, in an input or in the receiver, that has fewer values than it seems to."""
    pending = [edge.target for edge in types_named(symbol, symbol, [p.type for p in symbol.routine.parameters])]
    if symbol.owner and not symbol.is_static:
        if automatic_invariant(symbol) and counterpart(symbol.owner) is None:
            return symbol.owner
        pending.append(symbol.owner)
    for found in pending:
        if counterpart(found) is not None:
            continue
        if getattr(found.declaration, "constraint", None):
            return found
        fields = [member for member in found.scope.symbols() if not member.is_routine] if found.scope else []
        named = [edge.target for holder in (found, *fields) for edge in declared_types(holder)]
        pending += [inner for inner in dict.fromkeys(named) if inner not in pending]
    return None
