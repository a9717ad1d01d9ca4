"""What can be shown of a contract for which no input could be built, such as one about a disk of many gigabytes.

The inputs are left without values, so whatever is found to be true holds for all of them.
"""

from collections.abc import Hashable

from attrs import fields

from dafny_binding.execute.compiler.context import Operand, is_static, slot_of
from dafny_binding.execute.contract import CompiledContract, Formal, Input, Output
from dafny_binding.execute.evidence import Shortcut
from dafny_binding.execute.quantifiers import formulas
from dafny_binding.execute.quantifiers.formulas import Fact, Formula, Junction, Quantified, Relation
from dafny_binding.execute.runtime.machine import Frame, Unknown
from dafny_binding.execute.search.lvalues import Places
from dafny_binding.execute.search.repair import Repair
from dafny_binding.execute.search.trivial_bodies import TrivialBody, trivial_bodies
from dafny_binding.execute.trial import Trial
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.traversal import children

_MAX_UNFOLDINGS = 4
_MAX_GRANTED = 60
_COMPARED = n.Call | n.Index | n.Slice | n.Cardinality | n.Literal | n.Unary | n.Binary | n.Comparison | n.Logical
"""The kinds of expression that mean the same wherever their parts do."""


def idle_body(trial: Trial) -> Shortcut | None:
    """A body that returns constants and changes nothing, if it meets the contract whatever the input is.

    None if the contract demands those very constants.
    """
    contract = trial.contract
    bodies = [body for body in trivial_bodies(contract) if body.terms and not any(t.slots for t in body.terms)]
    found = contract.machine.attempt(_Idle(trial).first_meeting, bodies, contract.machine.left)
    if found is None or isinstance(found, Unknown):
        return None
    has_status = any(result.sort.kind == "bool" or len(result.sort.cases) > 1 for result in contract.results)
    return Shortcut(found.returns, contract.modifies, inputs=None, may_be_failure=has_status)


def pins_every_output(contract: CompiledContract) -> bool:
    """Whether it modifies nothing, and equates each result, or each field of it, with something about the inputs.

    Call it inside an attempt.
    """
    outputs = frozenset([slot_of(formal.term) for formal in contract.results])
    equations = [equation for condition in contract.ensures for equation in formulas.equations(condition.term)]
    sides = [
        pair for equation in equations for pair in ((equation.left, equation.right), (equation.right, equation.left))
    ]
    equated = {_meaning(one) for one, other in sides if outputs.isdisjoint(other.slots)}
    return bool(outputs) and not contract.modifies and all(_is_pinned(formal, equated) for formal in contract.results)


def _is_pinned(result: Formal, equated: set[Hashable]) -> bool:
    whole = _meaning(result.term)
    cells = [field for field, _ in result.sort.fields] if result.sort.kind == "object" else []
    return whole in equated or (bool(cells) and all((field, whole) in equated for field in cells))


class _Idle:
    """The postcondition in a state where nothing has changed, so that `old` does nothing and the precondition holds."""

    def __init__(self, trial: Trial) -> None:
        self.contract = trial.contract
        self.repair = Repair(Places(trial.inputs.generator, frozenset(), lambda reference, field: False))
        self._granted: set[Hashable] | None = None
        self._unfoldings: dict[Fact, Formula | None] = {}
        self._is_given: dict[Formula, bool] = {}

    def first_meeting(self, bodies: list[TrivialBody]) -> TrivialBody | None:
        contract = self.contract
        whole = formulas.all_of([formulas.outline(condition.term) for condition in contract.ensures])
        contract.machine.heap = contract.machine.old = {}
        contract.machine.preexisting = frozenset()
        frames = [(body, frame) for body in bodies if (frame := self._frame(body.output(Input(())))) is not None]
        open_ones = [(body, frame) for body, frame in frames if self._value(whole, frame) is not False]
        if len({body.returns for body, _ in open_ones}) < 2:
            return None
        return next((body for body, frame in open_ones if self._holds(whole, frame, 0)), None)

    def _value(self, whole: Formula, frame: Frame) -> bool | None:
        # The frame is copied, since a quantifier leaves its variables bound.
        return self.repair.holds(whole, frame.copy())

    def _frame(self, output: Output) -> Frame | None:
        results = list(zip(self.contract.results, output.values, strict=True))
        fits = all(formal.sort.admits(value) for formal, value in results)
        return {slot_of(formal.term): value for formal, value in results} if fits else None

    def _holds(self, whole: Formula, frame: Frame, depth: int) -> bool:
        """True is certain. False says only that it could not be shown."""
        self.contract.machine.charge(6)
        if isinstance(whole, Junction):
            return (all if whole.every else any)(self._holds(part, frame, depth) for part in whole.parts)
        if isinstance(whole, Quantified):
            return whole.every and self._holds(whole.body, frame, depth)
        known = self._value(whole, frame)
        if known is not None:
            return known
        if isinstance(whole, Relation) and self._is_below_natural(whole, frame):
            return True
        if whole not in self._is_given:
            self._is_given[whole] = _is_unchanging(whole) or _claim(whole) in self._precondition()
        if self._is_given[whole]:
            return True
        inner = self._unfolded(whole) if isinstance(whole, Fact) and depth < _MAX_UNFOLDINGS else None
        return inner is not None and self._holds(inner, frame, depth + 1)

    def _is_below_natural(self, atom: Relation, frame: Frame) -> bool:
        """As in `|r| <= n`, where `r` is empty and `n` is a size, or an input or a field whose type is `nat`."""
        right = atom.right
        is_stored = right.slot is not None or isinstance(right.node, n.Name | n.Member)
        is_natural = isinstance(right.node, n.Cardinality) or (is_stored and right.sort.limits[0] == 0)
        if not (atom.wanted and atom.sign == "<=" and right.sort.kind == "int" and is_natural):
            return False
        zero = Operand.derived(right.context, right.sort, lambda frame: 0, frozenset())
        return self._value(Relation("<=", atom.left, zero), frame) is True

    def _unfolded(self, atom: Fact) -> Formula | None:
        if atom not in self._unfoldings:
            body = formulas.body_of(atom.term, twostate=True)
            inner = formulas.outline(body) if body else None
            self._unfoldings[atom] = inner if inner is None or atom.wanted else formulas.negated(inner)
        return self._unfoldings[atom]

    def _precondition(self) -> set[Hashable]:
        if self._granted is None:
            self._granted = set()
            parts = [part for c in self.contract.requires for part in formulas.conjuncts(formulas.outline(c.term))]
            for part in parts:
                if isinstance(part, Fact | Relation):
                    self._granted.add(_claim(part))
                if isinstance(part, Fact) and len(parts) < _MAX_GRANTED and (inner := self._unfolded(part)):
                    parts += formulas.conjuncts(inner)
        return self._granted


def _is_unchanging(atom: Fact | Relation) -> bool:
    """Whether it says only that something is as it was."""
    if isinstance(atom, Relation):
        return atom.wanted and atom.sign in ("==", "<=") and _meaning(atom.left) == _meaning(atom.right)
    node, context = atom.term.node, atom.term.context
    if not atom.wanted or not isinstance(node, n.Builtin) or node.label:
        return False
    gained = node.operands[0] if node.name == "fresh" else None
    if isinstance(gained, n.Binary) and gained.operator == "-":
        return _meaning(context.term(gained.left)) == _meaning(context.term(gained.right))
    return node.name == "unchanged"


def _claim(atom: Fact | Relation) -> Hashable:
    if isinstance(atom, Fact):
        return atom.wanted, _meaning(atom.term)
    return atom.wanted, atom.sign, _meaning(atom.left), _meaning(atom.right)


def _meaning(term: Operand) -> Hashable:
    """Equal only for terms that have one value while nothing changes. It sees through `old`, lets and parameters."""
    node, context = term.node, term.context
    if node is None:
        return term if term.slot is None else term.slot
    context.machine.charge(10)
    if isinstance(node, n.Builtin) and node.name == "old" and not node.label:
        return _meaning(context.term(node.operands[0]))
    if isinstance(node, n.Name | n.Member) and (target := context.resolution.target(node)) is not None:
        if isinstance(target, Symbol) and is_static(target):
            return target
        holder = context.term(node.target) if isinstance(node, n.Member) else context.this
        return target if isinstance(target, Symbol) else node.name, _meaning(holder)
    if not isinstance(node, _COMPARED):
        return object()
    # What is no subexpression tells apart an operator from another, and `s[i..]` from `s[..i]`.
    own = [getattr(node, field.name) for field in fields(type(node)) if field.name not in ("start", "end")]
    shape = tuple([_without_nodes(part) for part in own])
    parts = tuple([_meaning(context.term(part)) for part in children(node) if isinstance(part, n.Expr)])
    return type(node).__name__, shape, parts


def _without_nodes(part: object) -> Hashable:
    if isinstance(part, tuple):
        return tuple([_without_nodes(item) for item in part])
    return isinstance(part, n.Expr) or repr(part)
