"""Decides the laws of a relation, as in `forall x: T, y: T :: less(x, y) ==> !less(y, x)`, which have no bounds.

If the variables are only compared, all that matters is their order. So as many numbers as there are variables stand
for all values.
"""

from itertools import product

from dafny_binding.execute.compiler.context import Context, Operand, slot_of
from dafny_binding.execute.runtime.machine import Code, Frame
from dafny_binding.execute.runtime.values import Order
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.traversal import walk

_MAX_VARIABLES = 4
_PLAIN = n.Call | n.Logical | n.Binary | n.Unary | n.Comparison


def with_orders(context: Context, node: n.Quantifier, body: Code, cost: int, general: Code) -> Code:
    """The quantifier's code, which is `general` unless it is such a law and each of its relations is an `Order`."""
    variables = [context.variable(binder.variable) for binder in node.binders]
    if len(variables) > _MAX_VARIABLES or any(variable.sort.kind != "abstract" for variable in variables):
        return general
    relations = _relations(context, node)
    if not relations:
        return general
    machine, slots, every = context.machine, [slot_of(variable) for variable in variables], node.kind == "forall"

    def run(frame: Frame) -> bool:
        if not all(isinstance(relation.code(frame), Order) for relation in relations):
            return bool(general(frame))
        for values in product(range(len(slots)), repeat=len(slots)):
            machine.charge(cost + 2)
            frame.update(zip(slots, values, strict=True))
            if body(frame) != every:
                return not every
        return every

    return run


def _relations(context: Context, node: n.Quantifier) -> list[Operand]:
    """The variables that hold functions. None if it mentions anything but those and its own variables."""
    if any(binder.source for binder in node.binders):
        return []
    bound, found = [binder.variable for binder in node.binders], []
    for root in [node.body, *[binder.range for binder in node.binders if binder.range]]:
        for part in walk(root):
            if isinstance(part, _PLAIN):
                continue
            target = context.resolution.target(part) if isinstance(part, n.Name) else None
            if not isinstance(part, n.Name) or not isinstance(target, n.Variable):
                return []
            if target not in bound:
                found.append(context.term(part))
    return found if all(term.sort.kind == "arrow" for term in found) else []
