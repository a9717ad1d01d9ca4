"""Whether one routine's contract can stand in for another's. Both are in one world, with one signature."""

from collections.abc import Callable, Sequence

from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import clauses, signature
from dafny_binding.semantics.reasoner.contract import Premises
from dafny_binding.semantics.reasoner.frames import HeapState, Unfolding
from dafny_binding.semantics.reasoner.terms import OutOfBudgetError, Term
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.operators import conjuncts

# Ten times what a rule may spend on each key: this is asked once, of a contract that somebody changed.
_FUEL = 20_000


def refines(strong: Symbol, weak: Symbol, is_sealed: Callable[[Symbol], bool] | None = None) -> bool:
    """Whether it is proved that `strong` allows every call that `weak` does, and then ensures all that `weak` does.

    What they may modify is the caller's to compare. `is_sealed` picks the functions that are not to be unfolded.
    """
    if strong.kind == "iterator":
        return False  # What it says of each `yield` is beyond the reasoner.
    with _Pair(strong, weak, is_sealed) as pair:
        try:
            given = pair.claims(weak, "requires", "before")
            if not pair.follow(pair.claims(strong, "requires", "before"), given):
                return False
            given += pair.claims(strong, "ensures", "after")
            return pair.follow(pair.claims(weak, "ensures", "after"), given)
        except OutOfBudgetError:
            return False


def implies_body(strong: Symbol, weak: Symbol) -> bool:
    """Whether it is proved that the predicate `weak` holds wherever `strong` does, or that two functions agree."""
    with _Pair(strong, weak, None) as pair:
        try:
            given = [*pair.claims(strong, "requires", "before"), *pair.claims(weak, "requires", "before")]
            return pair.follow([pair.relation()], given)
        except OutOfBudgetError:
            return False


class _Pair(Premises):
    """The premises of one routine, in which the parameters and results of another stand for its own."""

    def __init__(self, strong: Symbol, weak: Symbol, is_sealed: Callable[[Symbol], bool] | None) -> None:
        super().__init__(strong, is_sealed)
        self._weak = weak
        self._translator.fuel, self._translator.reserve = _FUEL, _FUEL // 2

    def __enter__(self) -> "_Pair":
        return self

    def claims(self, routine: Symbol, keyword: str, state: HeapState) -> list[Term]:
        if state == "after":
            self._know_frame()
        written = [part for _, clause in clauses(routine, keyword) for part in self._parts(routine, clause)]
        return [self._translator.translate(part, self._frame_of(routine, state)) for part in written]

    def relation(self) -> Term:
        translator = self._translator
        first, second = (self._body(routine) for routine in (self._symbol, self._weak))
        return translator.implies(first, second) if first.kind == "bool" else translator.equal(first, second)

    def follow(self, goals: Sequence[Term], given: Sequence[Term]) -> bool:
        return all(goal in given or self._refutes([self._translator.negated(goal), *given]) for goal in goals)

    def _parts(self, routine: Symbol, clause: n.Clause) -> list[n.Expr]:
        resolution(routine).part(clause)
        return conjuncts(clause.expressions[0])

    def _body(self, function: Symbol) -> Term:
        body = function.routine.body
        assert isinstance(body, n.Expr)
        resolution(function).part(body)
        return self._translator.translate(body, self._frame_of(function, "before"))

    def _frame_of(self, routine: Symbol, state: HeapState) -> Unfolding:
        own = self._frame(state, None)
        if routine is self._symbol:
            return own
        frame = Unfolding(routine, resolution(routine), own.this, own.state, own.old)
        ours, theirs = signature(self._symbol), signature(routine)
        # Only one of two functions may have named its result.
        pairs = [
            *zip(theirs.parameters, ours.parameters, strict=True),
            *zip(theirs.results, ours.results, strict=False),
        ]
        frame.values.update({other: self._translator.parameter(variable, own) for other, variable in pairs})
        return frame
