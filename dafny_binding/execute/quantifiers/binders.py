"""Code for quantifiers, comprehensions and `:|`, and for formulas."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from dafny_binding.execute.compiler import logic
from dafny_binding.execute.compiler.context import HEAP, Context, Operand, slot_of
from dafny_binding.execute.compiler.operators import relation
from dafny_binding.execute.quantifiers import formulas
from dafny_binding.execute.quantifiers.domains import Domain, domains, extent
from dafny_binding.execute.quantifiers.formulas import Fact, Formula, Junction, Quantified, Relation
from dafny_binding.execute.quantifiers.orders import with_orders
from dafny_binding.execute.runtime.faults import FAULTS, Exhausted, Undefined
from dafny_binding.execute.runtime.machine import Code, Frame, Machine
from dafny_binding.execute.runtime.sorts import INTEGRAL
from dafny_binding.execute.runtime.values import MAX_WEIGHT, Infinite, Map, Value
from dafny_binding.syntax import nodes as n

_ATOM_STEPS = 8
_STEPS_FOR_SECOND_CHOICE = 10_000
_DEPTH_OF_MEMBERSHIP = 100


def quantifier(context: Context, node: n.Quantifier) -> Code:
    machine, every = context.machine, node.kind == "forall"
    before = machine.nodes
    limits, body = range_codes(context, node.binders), context.code(node.body)
    cost, machine.nodes = machine.nodes - before, before + 10
    if limits and every:
        body = logic.implication(machine, logic.conjunction(machine, limits), body)
    elif limits:
        body = logic.conjunction(machine, [*limits, body])

    def condition() -> Formula:
        claim = formulas.formula(context.term(node.body))
        return formulas.all_of([*formulas.ranges(context, node.binders), formulas.negated(claim) if every else claim])

    variables = [context.variable(binder.variable) for binder in node.binders]
    found = search(variables, condition, body, cost, node, stop_at=not every)
    return with_orders(context, node, body, cost, logic.negation(found) if every else found)


def comprehension(context: Context, node: n.Comprehension) -> Code:
    machine, is_map = context.machine, node.kind.endswith("map")
    variable = context.variable(node.binders[0].variable)
    key = context.code(node.key) if node.key else variable.code
    term, cost = context.costed(node.term) if node.term else (variable.code, 1)
    item: Code = (lambda frame: (key(frame), term(frame))) if is_map else term
    items, flat = instances(context, node.binders, item, cost, node), context.sort(node).is_flat

    def listed(frame: Frame) -> Value:
        found = items(frame)
        if not flat:
            machine.weighed(tuple(found))
        return Map(found) if is_map else frozenset(found)

    if node.kind[0] != "i" or len(node.binders) > 1 or (node.key if is_map else node.term):
        return listed
    within, slot = logic.conjunction(machine, range_codes(context, node.binders)), slot_of(variable)
    is_whole_type = not (node.binders[0].range or node.binders[0].source) and _is_vast(variable)
    reads_heap, free_slots = HEAP in context.slots(node), sorted(context.slots(node))

    def perhaps_infinite(frame: Frame) -> Value:
        if not is_whole_type:
            with suppress(Undefined):
                return listed(frame)
        captured = frame.copy()

        # It is read later, perhaps outside the `old` that it stands in, or after the heap has changed.
        heap = {reference: cells.copy() for reference, cells in machine.heap.items()} if reads_heap else {}
        machine.charge(sum([len(cells) >> 2 for cells in heap.values()]))

        def at(element: Value, code: Code) -> Value:
            machine.charge(cost + len(captured) + _ATOM_STEPS)
            # Python's `in` comes here through C, whose stack is small, so a recursion this way must end early.
            machine.depth += _DEPTH_OF_MEMBERSHIP
            later = machine.heap
            machine.heap = heap if reads_heap else later
            try:
                return code({**captured, slot: element})
            finally:
                machine.heap = later
                machine.depth -= _DEPTH_OF_MEMBERSHIP

        origin = perhaps_infinite, [captured.get(free) for free in free_slots], heap
        return Infinite(lambda e: variable.sort.admits(e) and at(e, within), lambda e: at(e, term), origin)

    return perhaps_infinite


def _is_vast(variable: Operand) -> bool:
    """Whether its type has far too many values to list, as a machine word has."""
    if variable.sort.kind not in INTEGRAL:
        return False
    low, high, _ = extent(variable, partial(truth, variable.context.machine))
    return bool(high - low > MAX_WEIGHT)


def instances(
    context: Context, binders: Sequence[n.Binder], item: Code, cost: int, node: n.Node
) -> Callable[[Frame], list[Value]]:
    """The value of `item` for every binding that is in range."""
    machine, collected = context.machine, next(context.machine.slots)
    before = machine.nodes
    within = logic.conjunction(machine, range_codes(context, binders))
    cost, machine.nodes = cost + machine.nodes - before, before + 10

    def collect(frame: Frame) -> bool:
        if within(frame):
            frame[collected].append(item(frame))
        return False

    variables = [context.variable(binder.variable) for binder in binders]
    run = search(variables, lambda: formulas.all_of(formulas.ranges(context, binders)), collect, cost + 3, node)

    def gather(frame: Frame) -> list[Value]:
        frame[collected] = []
        run(frame) if variables else collect(frame)
        found: list[Value] = frame.pop(collected)
        machine.reserve(len(found))
        return found

    return gather


def such_that(context: Context, variables: Sequence[Operand], node: n.Expr, *, notes_choice: bool = False) -> Code:
    """Binds the variables to the first values that fit, and says whether there are any.

    A strict machine always notes that others fit too.
    """
    machine, slots = context.machine, [slot_of(variable) for variable in variables]
    holds, cost = context.costed(node)
    first = search(variables, lambda: formulas.formula(context.term(node)), holds, cost, node)
    chosen = next(machine.slots)

    def differs(frame: Frame) -> bool:
        return bool([frame[slot] for slot in slots] != frame[chosen] and holds(frame))

    second = search(variables, lambda: formulas.formula(context.term(node)), differs, cost, node)

    def choose(frame: Frame) -> bool:
        if not first(frame):
            return False
        if (notes_choice or machine.is_strict) and not machine.chose:
            try:
                with machine.limited(_STEPS_FOR_SECOND_CHOICE):
                    machine.chose = second({**frame, chosen: [frame[slot] for slot in slots]}) or machine.chose
            except Exhausted:
                machine.chose = True
            except FAULTS as error:
                machine.raise_if_bug(error)
                machine.chose = True
        return True

    return choose


def range_codes(context: Context, binders: Sequence[n.Binder]) -> list[Code]:
    found = []
    for binder in binders:
        if binder.source:
            found.append(_atom(Relation("in", context.variable(binder.variable), context.term(binder.source))))
        if binder.range:
            found.append(context.code(binder.range))
    return found


def search(
    variables: Sequence[Operand],
    condition: Callable[[], Formula],
    test: Code,
    cost: int,
    node: n.Node | None = None,
    *,
    stop_at: bool = True,
) -> Code:
    """Tries the solutions of the condition, and perhaps other values, until `test` gives `stop_at`.

    The code says whether it did, and leaves the variables bound if so. It has no value if the answer is "no" but some
    instance had none, or could not be reached. The bounds are worked out when it first runs.
    """
    planned: Code | None = None

    def run(frame: Frame) -> Value:
        nonlocal planned
        if planned is None:
            context = variables[0].context
            nearby = context.free_terms(node) if node else []
            nearby = [term for term in nearby if term not in variables]
            subject = f"`{context.excerpt(node)}`" if node else "a quantifier"
            inner, stop, steps = test, stop_at, cost + 2
            for variable, domain in reversed(domains(variables, condition(), nearby, partial(truth, context.machine))):
                inner, stop, steps = _loop(variable, domain, inner, stop, steps, subject), True, 12
            planned = inner
        return planned(frame)

    return run


def truth(machine: Machine, formula: Formula) -> Code:
    match formula:
        case Junction():
            connective = logic.conjunction if formula.every else logic.disjunction
            return connective(machine, [truth(machine, part) for part in formula.parts])
        case Quantified():
            sought = formulas.negated(formula.body) if formula.every else formula.body
            found = search(
                formula.variables, lambda: sought, truth(machine, formula.body), 0, stop_at=not formula.every
            )
            return logic.negation(found) if formula.every else found
    return _lazy_atom(machine, formula)


def _lazy_atom(machine: Machine, atom: Fact | Relation) -> Code:
    code: Code | None = None
    cost = 0

    def run(frame: Frame) -> Value:
        nonlocal code, cost
        if code is None:
            terms = [atom.term] if isinstance(atom, Fact) else [atom.left, atom.right]
            cost = 3 + sum([term.context.costed(term.node)[1] for term in terms if term.node])
            code = _atom(atom)
        machine.fuel -= cost
        if machine.fuel < 0:
            machine.refuel()
        return code(frame)

    return run


def _atom(atom: Fact | Relation) -> Code:
    if isinstance(atom, Fact):
        return atom.term.code if atom.wanted else logic.negation(atom.term.code)
    untyped = atom.right.sort.kind == "unknown" and "in" not in atom.sign
    holds, left, right = (
        relation(atom.sign, (atom.left if untyped else atom.right).sort),
        atom.left.code,
        atom.right.code,
    )
    if atom.wanted:
        return lambda frame: holds(left(frame), right(frame))
    return lambda frame: not holds(left(frame), right(frame))


def _loop(variable: Operand, domain: Domain, inner: Code, stop_at: bool, cost: int, subject: str) -> Code:
    slot, sort, machine = slot_of(variable), variable.sort, variable.context.machine
    admits = None if sort.is_plain else sort.admits

    def run(frame: Frame) -> bool:
        values, complete = domain(frame)
        doubt: Exception | None = None
        for value in values:
            machine.fuel -= cost
            if machine.fuel < 0:
                machine.refuel()
            frame[slot] = value
            try:
                if (admits is None or admits(value)) and inner(frame) == stop_at:
                    return True
            except FAULTS as error:
                machine.raise_if_bug(error)
                machine.fuel -= 20
                doubt = doubt or error
        if not complete:
            raise Undefined(f"{subject} has no bounds")
        if doubt:
            raise doubt
        return False

    return run
