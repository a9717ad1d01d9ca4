"""The questions that are put to the reasoner."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple, TypeVar

from dafny_binding.semantics.components import automatic_invariant
from dafny_binding.semantics.names.resolution import Resolution, resolution
from dafny_binding.semantics.names.signatures import PlacedClause, clauses, self_type, signature
from dafny_binding.semantics.reasoner.frames import HeapState, Unfolding
from dafny_binding.semantics.reasoner.search import Refuter, SearchBranch
from dafny_binding.semantics.reasoner.terms import FALSE, TRUE, OutOfBudgetError, Term
from dafny_binding.semantics.reasoner.theories import COLLECTIONS
from dafny_binding.semantics.reasoner.translation import Translator
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.assignability import is_reference
from dafny_binding.semantics.types.model import UNKNOWN
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.operators import conjuncts

FUEL = 2_000
"""Steps for all the questions about one contract. A step takes two or three microseconds."""

_THRIFTY_UNFOLDING = 300
_MAX_MINIMISED = 8
# Each attempt to do without a clause has a budget of its own. It is paid only where there is a finding.
_MAX_BLAMED = 24

K = TypeVar("K")


class Triviality(NamedTuple):
    """The reason why a postcondition holds whatever the body does.

    `ground` is `folding` if it simplifies to `true`; `logic` if it takes reasoning; `types` if it also takes what types
    guarantee; `requires` if it takes the `premises`. The `culprit` is the part that explains it best, with the value
    that it always has: a call that unfolds to `true`, or an antecedent or a range that is `false`.
    """

    ground: Literal["folding", "logic", "types", "requires"]
    premises: tuple[PlacedClause, ...] = ()
    culprit: tuple[n.Expr, bool] | None = None


def triviality(symbol: Symbol, claim: n.Expr, found: Resolution | None = None) -> Triviality | None:
    """Why a postcondition of the routine says nothing, or None if it may say something.

    The claim must be resolved: in the routine's own resolution or, if it was parsed apart, in `found`. Where no call
    can meet the preconditions, every claim is trivial.
    """
    with Premises(symbol) as contract:
        return contract.explain(claim, found) if contract.holds(claim, found) else None


class Premises:
    """One routine's preconditions, and what follows from them. Use it in a `with` statement.

    All its questions share one budget. Once that is spent, nothing more is proved until `refuel`.
    `is_sealed` picks functions and constants whose definitions are not to be used. With `is_thrifty`, only small
    definitions are unfolded: that is for lemmas and predicates, of which a code base has thousands.
    """

    def __init__(
        self, symbol: Symbol, is_sealed: Callable[[Symbol], bool] | None = None, *, is_thrifty: bool = False
    ) -> None:
        self._symbol = symbol
        self._translator = translator = Translator(symbol, FUEL)
        translator.is_sealed, translator.is_thrifty = is_sealed, is_thrifty
        self.refuel()
        self._search = Refuter(translator, translator.guarantee)
        self._this = translator.make("parameter")
        self._this.declared = self_type(symbol.owner) if symbol.owner else None
        self._is_twostate = "twostate" in symbol.declaration.modifiers
        self._premises: dict[PlacedClause, Term] | None = None
        self._given: SearchBranch | None = None
        self._claims: dict[n.Expr, Term] = {}
        self._proved: dict[Term, bool] = {TRUE: True}
        self._has_frame = False

    def __enter__(self) -> Premises:
        return self

    def __exit__(self, *_: object) -> None:
        self._translator.release()

    def refuel(self, fuel: int = FUEL) -> None:
        """Gives the questions that follow a budget of their own. What has been translated is kept."""
        translator = self._translator
        translator.fuel = fuel
        translator.reserve = fuel - _THRIFTY_UNFOLDING if translator.is_thrifty else FUEL // 2

    def conflict(self) -> tuple[PlacedClause, ...] | None:
        """Preconditions that no arguments of the declared types meet together, as few as can be found."""
        if not clauses(self._symbol, "requires"):
            return None
        try:
            if self._start() and not (self._premises and self._search.refutes((), self._given)):
                return None
        except OutOfBudgetError:
            return None
        return self._fewest(self._premises or {}, [])

    def empty_parameter(self) -> n.Variable | None:
        """One whose type has no value. Dafny allows such a type only with `witness *`."""
        translator, declared = self._translator, signature(self._symbol)
        try:
            for parameter, found in zip(declared.parameters, declared.parameter_types, strict=True):
                if found.symbol and isinstance(getattr(found.symbol.declaration, "witness", None), n.Wildcard):
                    value = translator.parameter(parameter, self._frame("before", None))
                    if self._refutes([translator.constraint(found, value)]):
                        return parameter
        except OutOfBudgetError:
            pass
        return None

    def holds(self, claim: n.Expr, found: Resolution | None = None) -> bool:
        """Whether a resolved postcondition is proved to hold on exit, whatever the body does."""
        try:
            return not self._start() or self._follows(self._claim(claim, found))
        except OutOfBudgetError:
            return False

    def constrains(self, claim: n.Expr, result: n.Variable) -> bool:
        """Whether, once a resolved postcondition is unfolded, a part of it that mentions the result may fail."""
        translator = self._translator
        try:
            pending = [self._claim(claim, None)] if self._start() else []
            subject, cleared = translator.parameter(result, self._frame("after", None)), set[Term]()
            while pending:
                part = pending.pop()
                translator.spend(1)
                if part.op == "and":
                    pending += reversed(part.args)
                elif self._may_mention(part, subject, cleared) and not self._follows(part):
                    return True
        except OutOfBudgetError:
            return True
        return False

    def is_invariably_true(
        self, guard: n.Expr, invariants: Sequence[n.Expr], fixed: Mapping[n.Variable, n.Literal]
    ) -> bool:
        """Whether a guard in the resolved body follows from the preconditions, these invariants and these values."""
        translator, frame = self._translator, self._frame("after", None)
        try:
            translator.spend(len(fixed))
            frame.values.update({variable: translator.translate(value, frame) for variable, value in fixed.items()})
            given = [translator.translate(invariant, frame) for invariant in invariants]
            denial = translator.negated(translator.translate(guard, frame))
            return self._start() and self._search.refutes([denial, *given], self._given)
        except OutOfBudgetError:
            return False

    def is_false(self, claim: n.Expr) -> bool:
        """Whether a resolved postcondition is `false` under a thin disguise."""
        try:
            return self._search.refutes_at_a_glance([self._claim(claim, None)])
        except OutOfBudgetError:
            return False

    def explain(self, claim: n.Expr, found: Resolution | None = None) -> Triviality:
        """For a claim that `holds`. The first explanation has a budget of its own."""
        translator = self._translator
        if translator.reserve:
            translator.fuel, translator.reserve = FUEL, 0
        try:
            formula = self._claim(claim, found)
            denial, culprit = translator.negated(formula), self._culprit(claim, found)
            if formula is TRUE:
                return Triviality("folding", (), culprit)
            if Refuter(translator, lambda _: TRUE).refutes([denial]):
                return Triviality("logic", (), culprit)
        except OutOfBudgetError:
            return Triviality("requires" if self._premises else "types", tuple(self._premises or ()))
        premises = self._needed(denial)
        return Triviality("requires" if premises else "types", premises, culprit)

    def _start(self) -> bool:
        """Assumes the preconditions, and says whether they are free of plain contradictions."""
        if self._premises is None:
            frame, self._premises, self._given = self._frame("before", None), {}, SearchBranch()
            requires = [p for p in clauses(self._symbol, "requires") if not frame.found.part(p.clause).unresolved]
            left = sum(len(conjuncts(clause.expressions[0])) for _, clause in requires)
            for placed in requires:
                parts = []
                for claim in conjuncts(placed.clause.expressions[0]):
                    parts.append(self._translated(claim, frame, self._share(left)))
                    left -= 1
                self._premises[placed] = self._translator.all_of(parts)
            self._given = self._search.assuming([*self._premises.values(), *self._translator.lemmas])
        return self._given is not None

    def _share(self, claims: int) -> int:
        """What the first of so many claims may spend on unfolding, so that a large one does not starve the others."""
        return 2 * (self._translator.fuel - self._translator.reserve) // (claims + 1)

    def _translated(self, claim: n.Expr, frame: Unfolding, allowance: int) -> Term:
        """With at most so many steps spent before calls are left folded."""
        translator, reserve = self._translator, self._translator.reserve
        translator.reserve = max(reserve, translator.fuel - allowance)
        try:
            return translator.translate(claim, frame)
        finally:
            translator.reserve = reserve

    def _frame(self, state: HeapState, found: Resolution | None) -> Unfolding:
        found = found or resolution(self._symbol)
        if self._is_twostate:
            return Unfolding(self._symbol, found, self._this, "before", "earlier")
        return Unfolding(self._symbol, found, self._this, state, "before")

    def _claim(self, claim: n.Expr, found: Resolution | None) -> Term:
        self._know_frame()
        if claim not in self._claims:
            self._claims[claim] = self._translator.translate(claim, self._frame("after", found))
        return self._claims[claim]

    def _know_frame(self) -> None:
        if not self._has_frame:
            self._has_frame = True
            self._learn_frame()
            self._learn_given()

    def _learn_given(self) -> None:
        symbol, frame = self._symbol, self._frame("before", None)
        if symbol.kind not in ("method", "constructor") or "fresh" not in symbol.piece.words:
            return
        parameters = [p for p in signature(symbol).parameters if is_reference(frame.shape_of(p))]
        given = [self._translator.parameter(parameter, frame) for parameter in parameters]
        has_object = symbol.kind == "method" and not symbol.is_static and is_reference(self._this.declared or UNKNOWN)
        self._translator.given = [*given, self._this] if has_object else given

    def _learn_frame(self) -> None:
        symbol, frame = self._symbol, self._frame("before", None)
        if symbol.kind in ("constructor", "iterator") or automatic_invariant(symbol):
            return
        modified = []
        for _, clause in clauses(symbol, "modifies"):
            if frame.found.part(clause).unresolved:
                return
            for entry in clause.expressions:
                holder = entry.target if isinstance(entry, n.FieldFrame) else entry
                field = frame.found.target(entry) if isinstance(entry, n.FieldFrame) else None
                shape = frame.shape_of(holder) if holder else self._this.declared
                if shape is None or not (shape.symbol or shape.rank or shape.name in (*COLLECTIONS, "object")):
                    return
                value = self._translator.translate(holder, frame) if holder else self._this
                modified.append((value, shape, field if isinstance(field, Symbol) else None))
        self._translator.modified = modified

    def _may_mention(self, formula: Term, subject: Term, cleared: set[Term]) -> bool:
        """`cleared` gathers the terms that do not."""
        pending, seen = [formula], {formula}
        for term in pending:
            if term is subject or term.op == "unknown":
                return True
            fresh = [argument for argument in term.args if argument not in seen and argument not in cleared]
            seen.update(fresh)
            pending += fresh
        cleared |= seen
        return False

    def _follows(self, formula: Term) -> bool:
        if formula not in self._proved:
            denial = self._translator.negated(formula)
            self._proved[formula] = self._search.refutes([denial, *self._translator.lemmas], self._given)
        return self._proved[formula]

    def _refutes(self, formulas: Sequence[Term]) -> bool:
        return self._search.refutes([*formulas, *self._translator.lemmas])

    def _needed(self, denial: Term) -> tuple[PlacedClause, ...]:
        """The preconditions, less each that the refutation can do without."""
        needed = dict(self._premises or {})
        try:
            if self._refutes([denial]):
                return ()
            if 1 < len(needed) <= _MAX_MINIMISED:
                for placed in list(needed):
                    if self._refutes([denial, *[formula for other, formula in needed.items() if other is not placed]]):
                        del needed[placed]
        except OutOfBudgetError:
            pass
        return tuple(needed)

    def _fewest(self, parts: Mapping[K, Term], given: Sequence[Term]) -> tuple[K, ...]:
        """Of formulas that conflict with what is given: one that is enough, or else those that are needed."""
        fuel = self._translator.fuel

        def suffice(keys: Sequence[K], budget: int) -> bool:
            self._translator.fuel = budget
            try:
                return self._refutes([*given, *[parts[key] for key in keys]])
            except OutOfBudgetError:
                return False
            finally:
                self._translator.fuel = fuel

        needed = [key for key in parts if parts[key] is not TRUE]
        for key in sorted(needed, key=lambda key: parts[key] is not FALSE)[:_MAX_BLAMED]:
            if suffice([key], FUEL // 4):
                return (key,)
        for key in needed[:_MAX_BLAMED]:
            others = [other for other in needed if other is not key]
            if suffice(others, FUEL):
                needed = others
        return tuple(needed)

    def _culprit(self, claim: n.Expr, found: Resolution | None) -> tuple[n.Expr, bool] | None:
        if isinstance(claim, n.Call) and self._claim(claim, found) is TRUE:
            return claim, True
        if isinstance(claim, n.Logical) and claim.operator == "||":
            return next(((part, True) for part in claim.operands if self._claim(part, found) is TRUE), None)
        guard = None
        if isinstance(claim, n.Quantifier) and claim.kind == "forall":
            guard, claim = claim.binders[-1].range, claim.body
        if guard is None and isinstance(claim, n.Binary) and claim.operator in ("==>", "<=="):
            guard = claim.left if claim.operator == "==>" else claim.right
        if guard is None:
            return None
        never = self._given is None or self._search.refutes([self._claim(guard, found)], self._given)
        return (guard, False) if never else None
