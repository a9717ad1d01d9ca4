"""The logical structure of a condition: negations pushed inwards, and predicates and lets unfolded.

Bounds, the search for inputs and the guards of a contract are all read off this form. It is never larger than a fixed
size, past which the rest stays folded.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from attrs import field, frozen

from dafny_binding.execute.compiler.context import HEAP, Context, Operand, constraints, is_static, pattern_variables
from dafny_binding.execute.compiler.patterns import matcher
from dafny_binding.execute.runtime.faults import Undefined
from dafny_binding.execute.runtime.machine import Frame
from dafny_binding.execute.runtime.sorts import NUMERIC, sort_of
from dafny_binding.execute.runtime.values import Value
from dafny_binding.semantics.names.members import representation
from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import implementation, instantiation, signature
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.model import BOOL, Type
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.operators import MIRRORED
from dafny_binding.syntax.traversal import children, walk

_SIZE = 300
_MAX_UNFOLDINGS = 5
_MAX_BRANCHES = 12
_SMALL_FUNCTION = 60
_OPPOSITE = {"==": "!=", "!=": "==", "in": "!in", "!in": "in"}


@frozen(eq=False)
class Fact:
    """A boolean term, or its negation."""

    term: Operand
    wanted: bool = True

    @property
    def slots(self) -> frozenset[int]:
        return self.term.slots


@frozen(eq=False)
class Relation:
    """`sign` is `==`, `!=`, `<`, `<=`, `in` or `!in`. Only an order on collections is ever not `wanted`."""

    sign: str
    left: Operand
    right: Operand
    wanted: bool = True

    @property
    def slots(self) -> frozenset[int]:
        return self.left.slots | self.right.slots


@frozen(eq=False)
class Junction:
    """All of the parts, or any. The first `premises` of them were written as the condition of the others."""

    every: bool
    parts: tuple[Formula, ...]
    premises: int = 0
    slots: frozenset[int] = field(init=False)

    @slots.default
    def _slots(self) -> frozenset[int]:
        return frozenset().union(*[part.slots for part in self.parts])


@frozen(eq=False)
class Quantified:
    every: bool
    variables: tuple[Operand, ...]
    body: Formula

    @property
    def slots(self) -> frozenset[int]:
        return self.body.slots.difference(*[variable.slots for variable in self.variables])


Formula: TypeAlias = Fact | Relation | Junction | Quantified

TRUE = Junction(True, ())


def formula(term: Operand) -> Formula:
    return _Unfolder().formula(term)


def outline(term: Operand) -> Formula:
    """As `formula`, but outside quantifiers predicates stay folded. A call that holds is far cheaper to ask so."""
    return _Unfolder(unfolds_calls=False).formula(term)


def body_of(term: Operand, *, twostate: bool = False) -> Operand | None:
    """If the term is the call of a function that can be unfolded, its body with the arguments put in.

    A `twostate` one is unfolded only if that is asked for, since `old` in its body would reach into its arguments.
    """
    node = term.node
    unfolded = _Unfolder().unfolded(term.context, node, twostate=twostate) if isinstance(node, n.Call) else None
    return unfolded and unfolded[1]


def sufficient(atom: Fact | Relation) -> Formula | None:
    """Something simpler that makes an atom true: a predicate's body, or for `F(x) == F(y)` that `x == y`."""
    if isinstance(atom, Fact):
        inner = outline(body_of(atom.term) or atom.term)
        if isinstance(inner, Fact) and inner.term.node is atom.term.node:
            return None
        return inner if atom.wanted else negated(inner)
    calls = [side.node for side in (atom.left, atom.right) if isinstance(side.node, n.Call) and not side.node.names]
    if atom.sign != "==" or len(calls) < 2 or len(calls[0].arguments) != len(calls[1].arguments):
        return None
    callee = atom.left.context.resolution.target(calls[0].callee)
    if not isinstance(callee, Symbol) or callee is not atom.right.context.resolution.target(calls[1].callee):
        return None
    pairs = zip(calls[0].arguments, calls[1].arguments, strict=True)
    return all_of([Relation("==", atom.left.context.term(a), atom.right.context.term(b)) for a, b in pairs])


def equations(term: Operand) -> list[Relation]:
    """The equalities and equivalences among the conjuncts, as they are written."""
    parts = conjuncts(_Unfolder(splits_equations=False).formula(term))
    return [part for part in parts if isinstance(part, Relation) and part.sign == "=="]


def branches(atom: Fact | Relation) -> list[list[Formula]]:
    """The conditions under which each branch of the conditionals within it is taken, those of functions included."""
    unfolder, terms = _Unfolder(), [atom.term] if isinstance(atom, Fact) else [atom.left, atom.right]
    return [branch for term in terms for branch in unfolder.branches(term)]


def all_of(parts: Sequence[Formula]) -> Formula:
    return parts[0] if len(parts) == 1 else Junction(True, tuple(parts))


def ranges(context: Context, binders: Sequence[n.Binder]) -> list[Formula]:
    return _Unfolder().ranges(context, binders)


def type_constraints(variable: Operand) -> list[Formula]:
    """What the variable's subset type or newtype says of it."""
    found = []
    for constraint in constraints(variable.context.machine, variable.sort.definitions):
        context, node = constraint.condition.context, constraint.condition.node
        own = getattr(context.symbol.declaration, "variable", None)
        if node is not None and own is not None:
            found.append(formula(context.with_aliases({own: variable}).term(node)))
    return found


def negated(original: Formula) -> Formula:
    match original:
        case Fact(term, wanted):
            return Fact(term, not wanted)
        case Relation(sign, left, right, wanted):
            if sign in _OPPOSITE:
                return Relation(_OPPOSITE[sign], left, right)
            if left.sort.kind in NUMERIC or right.sort.kind in NUMERIC:
                return Relation("<" if sign == "<=" else "<=", right, left)
            return Relation(sign, left, right, not wanted)
        case Junction():
            return Junction(not original.every, tuple([negated(part) for part in original.parts]), original.premises)
        case Quantified():
            return Quantified(not original.every, original.variables, negated(original.body))


def conjuncts(whole: Formula) -> Iterator[Formula]:
    pending = [whole]
    while pending:
        part = pending.pop()
        if isinstance(part, Junction) and (part.every or len(part.parts) == 1):
            pending += reversed(part.parts)
        else:
            yield part


def _implied(premises: Sequence[Formula], conclusion: Formula) -> Formula:
    return Junction(False, (*[negated(premise) for premise in premises], conclusion), len(premises))


class _Unfolder:
    def __init__(self, *, splits_equations: bool = True, unfolds_calls: bool = True) -> None:
        self.unfolds_calls = unfolds_calls
        self.size = _SIZE
        self.splits_equations = splits_equations
        self.within: list[Symbol] = []

    def formula(self, term: Operand) -> Formula:
        node, context = term.node, term.context
        self.size -= 1
        if node is None or self.size < 0:
            return Fact(term)
        context.machine.charge(10)

        def inner(part: n.Expr) -> Formula:
            return self.formula(context.term(part))

        match node:
            case n.Unary(operator="!"):
                return negated(inner(node.operand))
            case n.Logical():
                return Junction(node.operator == "&&", tuple([inner(operand) for operand in node.operands]))
            case n.Binary(operator="==>"):
                return _implied([inner(node.left)], inner(node.right))
            case n.Binary(operator="<=="):
                return _implied([inner(node.right)], inner(node.left))
            case n.Binary(operator="<==>"):
                left, right = context.term(node.left), context.term(node.right)
                return self._equivalence(left, right) if self.splits_equations else Relation("==", left, right)
            case n.Comparison() if not node.depths and "!!" not in node.operators:
                terms = [context.term(operand) for operand in node.operands]
                return all_of([self._relation(sign, *terms[i : i + 2]) for i, sign in enumerate(node.operators)])
            case n.Quantifier():
                variables = tuple([context.variable(binder.variable) for binder in node.binders])
                # Bounds are read off the unfolded form.
                unfolds_calls, self.unfolds_calls = self.unfolds_calls, True
                limits, body = self.ranges(context, node.binders), inner(node.body)
                self.unfolds_calls = unfolds_calls
                if node.kind == "forall":
                    return Quantified(True, variables, _implied(limits, body) if limits else body)
                return Quantified(False, variables, all_of([*limits, body]))
            case n.Call() if self.unfolds_calls:
                return self._call(term, node)
        cases = self._cases(term)
        if cases is None:
            return Fact(term)
        return all_of([_implied(premises, self.formula(value)) for premises, value in cases])

    def ranges(self, context: Context, binders: Sequence[n.Binder]) -> list[Formula]:
        found: list[Formula] = []
        for binder in binders:
            if binder.source:
                found.append(Relation("in", context.variable(binder.variable), context.term(binder.source)))
            if binder.range:
                found.append(self.formula(context.term(binder.range)))
        return found

    def _equivalence(self, left: Operand, right: Operand) -> Formula:
        # Each side is used twice, so it counts twice.
        before = self.size
        first, second = self.formula(left), self.formula(right)
        self.size -= before - self.size
        if self.size < 0:
            return Relation("==", left, right)
        return Junction(True, (_implied([first], second), _implied([second], first)))

    def _relation(self, sign: str, left: Operand, right: Operand) -> Formula:
        self.size -= 1
        if sign == "==" and not self.splits_equations:
            return Relation(sign, left, right)
        if sign in ("==", "!=") and left.sort.kind == "bool" and self.size > 0:
            same = self._equivalence(left, right)
            return same if sign == "==" else negated(same)
        if self.size > 0 and isinstance(right.node, n.IfExpr) and (cases := self._cases(right)):
            return all_of([_implied(premises, self._relation(sign, left, value)) for premises, value in cases])
        if self.size > 0 and left.sort.kind in NUMERIC and (opened := self._opened(sign, left, right)):
            return opened
        return Relation(sign.replace(">", "<"), right, left) if ">" in sign else Relation(sign, left, right)

    def _opened(self, sign: str, left: Operand, right: Operand) -> Formula | None:
        """With a small function on one side put in, so that `Abs(x - y) < d` bounds `x`."""
        if sign == "==" or sign not in MIRRORED:
            return None
        for way, other, side in ((sign, left, right), (MIRRORED[sign], right, left)):
            unfolded = self.unfolded(side.context, side.node) if isinstance(side.node, n.Call) else None
            body = unfolded and unfolded[1].node
            if unfolded and body and body.end - body.start <= _SMALL_FUNCTION:
                self.within.append(unfolded[0])
                found = self._relation(way, other, unfolded[1])
                self.within.pop()
                return found
        return None

    def branches(self, term: Operand) -> list[list[Formula]]:
        node, context = term.node, term.context
        self.size -= 1
        if node is None or self.size < 0 or isinstance(node, n.Quantifier | n.Comprehension | n.Lambda):
            return []
        context.machine.charge(10)
        if isinstance(node, n.Let | n.IfExpr | n.MatchExpr):
            cases = self._cases(term) or []
            return [[*premises, *more] for premises, value in cases for more in self.branches(value) or [[]]]
        parts = [context.term(child) for child in children(node) if isinstance(child, n.Expr)]
        found = [branch for part in parts for branch in self.branches(part)]
        if isinstance(node, n.Call) and (unfolded := self.unfolded(context, node)):
            self.within.append(unfolded[0])
            found += self.branches(unfolded[1])
            self.within.pop()
        return found

    def _call(self, term: Operand, node: n.Call) -> Formula:
        unfolded = self.unfolded(term.context, node)
        if unfolded is None:
            return Fact(term)
        self.within.append(unfolded[0])
        found = self.formula(unfolded[1])
        self.within.pop()
        return found

    def unfolded(self, context: Context, node: n.Call, *, twostate: bool = False) -> tuple[Symbol, Operand] | None:
        """The function that is called, and its body with the arguments put in."""
        callee = context.resolution.target(node.callee)
        if not isinstance(callee, Symbol) or not callee.is_function or node.names or node.depth or node.label:
            return None
        holder, parameters = implementation(callee), signature(callee).parameters
        body = holder and holder.routine.body
        if not isinstance(body, n.Expr) or len(parameters) != len(node.arguments) or callee is context.symbol:
            return None
        if callee in self.within or len(self.within) >= _MAX_UNFOLDINGS:
            return None
        if "twostate" in callee.declaration.modifiers and not twostate:
            return None
        context.machine.take_in(body)
        if (callee.owner and callee.owner.kind == "trait") or _is_recursive(callee, body):
            return None
        this = context.term(node.callee.target) if isinstance(node.callee, n.Member) else context.this
        arguments = dict(zip(parameters, map(context.term, node.arguments), strict=True))
        inner = Context(context.machine, callee).with_aliases(arguments, None if is_static(callee) else this)
        given = [argument.sort.type for argument in arguments.values()]
        inner.type_arguments = {} if is_static(callee) else instantiation(this.sort.shape)
        _match_types(signature(callee).parameter_types, given, inner.type_arguments)
        inner.part(body)
        return callee, inner.term(body)

    def _cases(self, term: Operand) -> list[tuple[list[Formula], Operand]] | None:
        """The values that a conditional, a `match` or a let may take, each with the conditions under which it does."""
        node, context = term.node, term.context
        if isinstance(node, n.Let):
            inner = _with_lets(context, node)
            return None if inner is None else [([], inner.term(node.body))]
        guarded: list[tuple[Formula, Operand]] = []
        if isinstance(node, n.IfExpr) and len(node.branches) <= _MAX_BRANCHES:
            for branch in node.branches:
                if isinstance(branch.guard, n.BindingGuard) or not isinstance(branch.body, n.Expr):
                    return None
                before = self.size
                guarded.append((self.formula(context.term(branch.guard)), context.term(branch.body)))
                self.size -= (before - self.size) * (len(node.branches) + 1 - len(guarded))
            guarded.append((TRUE, context.term(node.otherwise)))
        elif isinstance(node, n.MatchExpr) and len(node.cases) <= _MAX_BRANCHES and not _hides_heap(context, node):
            guarded = [_match_case(context, context.term(node.subject), case) for case in node.cases]
        if not guarded or self.size < 0:
            return None
        found = []
        for index, (guard, value) in enumerate(guarded):
            conditions = [negated(earlier) for earlier, _ in guarded[:index]]
            found.append((conditions if guard is TRUE else [*conditions, guard], value))
        return found


def _match_types(declared: Sequence[Type], given: Sequence[Type], found: dict[str, Type]) -> None:
    """Notes what each type parameter stands for, so that a value that is made for a generic body has the right type."""
    for written, actual in zip(declared, given, strict=False):
        if written.is_parameter:
            found.setdefault(written.name, actual)
        elif written.arguments:
            _match_types(representation(written).arguments, representation(actual).arguments, found)


def _is_recursive(callee: Symbol, body: n.Expr) -> bool:
    return any(use.symbol is callee and not use.in_proof for use in resolution(callee).part(body).uses)


def _hides_heap(context: Context, node: n.Expr) -> bool:
    """A variable that stands for a read of the heap would change its meaning inside `old`."""
    if HEAP not in context.slots(node) or "old" not in context.symbol.piece.words:
        return False
    context.machine.charge(node.end - node.start >> 2)
    return any(isinstance(inner, n.Builtin) and inner.name == "old" for inner in walk(node))


def _with_lets(context: Context, node: n.Let) -> Context | None:
    if len(node.steps) > 2 * _MAX_BRANCHES:
        return None
    outer = context
    for step in node.steps:
        if not isinstance(step, n.VarDecl | n.Assign):
            continue
        if isinstance(step, n.Assign) or step.operator != ":=" or len(step.patterns) != len(step.values):
            return None
        aliases: dict[n.Variable, Operand] = {}
        for pattern, value in zip(step.patterns, map(context.term, step.values), strict=True):
            if HEAP in value.slots and _hides_heap(outer, node):
                return None
            aliases |= {pattern: value} if isinstance(pattern, n.Variable) else _projections(context, value, pattern)
        context = context.with_aliases(aliases)
    return context


def _match_case(context: Context, subject: Operand, case: n.Case) -> tuple[Formula, Operand]:
    assert isinstance(case.body, n.Expr)
    fits, boolean = matcher(context, case.pattern), sort_of(context.machine, BOOL)
    guard = Operand.derived(context, boolean, lambda frame: fits(subject.code(frame), {}), subject.slots)
    return Fact(guard), context.with_aliases(_projections(context, subject, case.pattern)).term(case.body)


def _projections(context: Context, subject: Operand, pattern: n.Pattern) -> dict[n.Variable, Operand]:
    fits = matcher(context, pattern)

    def projection(variable: n.Variable) -> Operand:
        slot = context.slot(variable)

        def project(frame: Frame) -> Value:
            bound: Frame = {}
            context.machine.charge(10)
            if not fits(subject.code(frame), bound):
                raise Undefined("a value does not fit its pattern")
            return bound[slot]

        return Operand.derived(context, context.sort(variable), project, subject.slots)

    return {variable: projection(variable) for variable in pattern_variables(pattern)}
