"""Formulas and values in a normal form, shared so that equal terms are the same object.

A formula is built of `and`, `not`, `bound` (a linear form is at most a constant) and atoms. A value is a linear `sum`
of atoms. A value that is no number stands for a point on the number line, so one procedure decides every equality.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from math import gcd, lcm
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from dafny_binding.semantics.types.model import Type

if TYPE_CHECKING:
    from fractions import Fraction

Number: TypeAlias = "int | Fraction"
TermKind = Literal["bool", "int", "other"]
"""`int` is anything with whole values: characters and bit-vectors too."""

_MAX_BITS = 4_096


class OutOfBudgetError(Exception):
    """The question is too costly, and has no answer."""


class Term:
    """A formula or a value: an `op` applied to `args`.

    `data` completes `op`: a sum's constant and coefficients, a bound's limit, the function that is applied.

    `declared` is a type that the value is certain to have. `facts` gives a formula that is true of the term, and
    `identity` one that matters only where the term is compared with another. `is_open` says that it may mention a
    bound variable. `meaning` is what a quantifier or a lambda needs to be applied, or what asks the same of another
    collection.
    """

    __slots__ = (
        "args",
        "data",
        "declared",
        "facts",
        "identity",
        "is_open",
        "kind",
        "meaning",
        "negation",
        "op",
        "rank",
    )

    def __init__(self, op: str, args: tuple[Term, ...], data: Any, kind: TermKind, rank: int) -> None:
        self.op = op
        self.args = args
        self.data = data
        self.kind = kind
        self.rank = rank
        self.is_open = False
        self.declared: Type | None = None
        self.negation: Term | None = None
        self.facts: Callable[[], Term] | None = None
        self.identity: Callable[[], Term] | None = None
        self.meaning: Any = None

    @property
    def number(self) -> Number | None:
        return self.data[0] if self.op == "sum" and not self.args else None


TRUE = Term("true", (), None, "bool", -1)
FALSE = Term("not", (TRUE,), None, "bool", -2)
TRUE.negation, FALSE.negation = FALSE, TRUE


class TermMaker:
    """The maker of terms, which also holds the budget of all who work on them."""

    def __init__(self, fuel: int) -> None:
        self.fuel = fuel
        self._table: dict[tuple[str, tuple[Term, ...], Any], Term] = {}
        self.zero = self.constant(0)

    def spend(self, steps: int) -> None:
        self.fuel -= steps
        if self.fuel < 0:
            raise OutOfBudgetError

    def release(self) -> None:
        """Breaks the terms' cycles. The collector is paused during a check, so they would otherwise pile up."""
        for term in self._table.values():
            term.negation = term.facts = term.identity = term.meaning = None
        self._table.clear()

    def make(self, op: str, args: tuple[Term, ...] = (), data: Any = None, kind: TermKind = "other") -> Term:
        key = (op, args, data)
        term = self._table.get(key)
        if term is None:
            term = self._table[key] = Term(op, args, data, kind, len(self._table))
            for argument in args:
                if argument.is_open:
                    term.is_open = True
        return term

    def unknown(self, kind: TermKind) -> Term:
        """A value of which nothing is known, not even that it is some other."""
        return self.make("unknown", (), len(self._table), kind)

    # Formulas

    def negated(self, formula: Term) -> Term:
        negation = formula.negation
        if negation is None:
            negation = formula.negation = self.make("not", (formula,), None, "bool")
            negation.negation = formula
        return negation

    def all_of(self, formulas: Iterable[Term]) -> Term:
        kept: dict[Term, None] = {}
        for formula in formulas:
            if formula is FALSE or formula.negation in kept:
                return FALSE
            if formula is not TRUE:
                kept[formula] = None
        if len(kept) > 1:
            return self.make("and", tuple(kept), None, "bool")
        return next(iter(kept), TRUE)

    def any_of(self, formulas: Iterable[Term]) -> Term:
        return self.negated(self.all_of([self.negated(formula) for formula in formulas]))

    def implies(self, premise: Term, conclusion: Term) -> Term:
        return self.negated(self.all_of((premise, self.negated(conclusion))))

    def either(self, condition: Term, then: Term, otherwise: Term) -> Term:
        if then is otherwise:
            return then
        return self.all_of((self.implies(condition, then), self.implies(self.negated(condition), otherwise)))

    def same(self, left: Term, right: Term) -> Term:
        if left is right:
            return TRUE
        if left.kind == "bool" or right.kind == "bool":
            return self.either(left, right, self.negated(right))
        if (left.op == "sum" and not left.args) or (right.op == "sum" and not right.args):
            value, number = (right, left) if left.op == "sum" and not left.args else (left, right)
            return self.all_of((self.at_most(value, number), self.at_most(number, value)))
        difference = self.minus(left, right) if left.rank < right.rank else self.minus(right, left)
        return self.all_of((self._sign(difference, False), self.negated(self._sign(difference, True))))

    def at_most(self, left: Term, right: Term) -> Term:
        return self._ordered(left, right, False)

    def less(self, left: Term, right: Term) -> Term:
        return self._ordered(left, right, True)

    def within(self, low: Term, value: Term, beyond: Term) -> Term:
        return self.all_of((self.at_most(low, value), self.less(value, beyond)))

    # Linear values

    def constant(self, value: Number) -> Term:
        if value.numerator.bit_length() + value.denominator.bit_length() > _MAX_BITS:
            raise OutOfBudgetError
        if value.denominator == 1:
            return self.make("sum", (), (value.numerator, ()), "int")
        return self.make("sum", (), (value, ()))

    def plus(self, left: Term, right: Term) -> Term:
        return self.combination(((left, 1), (right, 1)))

    def minus(self, left: Term, right: Term) -> Term:
        if right is self.zero:
            return left
        if left.op != "sum" and right.op != "sum" and left is not right:
            atoms, factors = ((left, right), (1, -1)) if left.rank < right.rank else ((right, left), (-1, 1))
            return self.make("sum", atoms, (0, factors), _kind(atoms))
        return self.combination(((left, 1), (right, -1)))

    def combination(self, parts: Sequence[tuple[Term, Number]], constant: Number = 0) -> Term:
        """The sum of each term times its factor."""
        factors: dict[Term, Number] = {}
        for term, factor in parts:
            if term.op != "sum":
                factors[term] = factors.get(term, 0) + factor
                continue
            constant += factor * term.data[0]
            if term.args:
                self.spend(len(term.args))
                for atom, inner in zip(term.args, term.data[1], strict=True):
                    product = factor * inner
                    if product.numerator.bit_length() + product.denominator.bit_length() > _MAX_BITS:
                        raise OutOfBudgetError
                    factors[atom] = factors.get(atom, 0) + product
        atoms = [atom for atom in factors if factors[atom]]
        if not atoms:
            return self.constant(constant)
        if len(atoms) > 1:
            atoms.sort(key=_rank)
        return self._sum(tuple(atoms), tuple([_plain(factors[atom]) for atom in atoms]), _plain(constant))

    def _sum(self, atoms: tuple[Term, ...], factors: tuple[Number, ...], constant: Number) -> Term:
        if factors == (1,) and not constant:
            return atoms[0]
        whole = constant.denominator == 1
        for atom, factor in zip(atoms, factors, strict=True):
            whole = whole and atom.kind == "int" and factor.denominator == 1
        return self.make("sum", atoms, (constant, factors), "int" if whole else "other")

    def _ordered(self, left: Term, right: Term, strict: bool) -> Term:
        # Most comparisons are of an atom with a number, and need no sum.
        if left.op != "sum" and right.op == "sum" and not right.args:
            return self._bound(left, right.data[0], strict)
        if right.op != "sum" and left.op == "sum" and not left.args:
            return self.negated(self._bound(right, left.data[0], not strict))
        return self._sign(self.minus(left, right), strict)

    def _bound(self, form: Term, limit: Any, strict: bool) -> Term:
        """A limit is kept as a number and a nudge, which is -1 for just below the number."""
        if form.kind == "int":
            return self.make("bound", (form,), (-(-limit // 1) - 1 if strict else limit // 1, 0), "bool")
        return self.make("bound", (form,), (limit, -strict), "bool")

    def _sign(self, value: Term, strict: bool) -> Term:
        """`value <= 0`, or `value < 0`."""
        if value.op != "sum":
            form, limit, flipped = value, 0, False
        elif not value.args:
            return TRUE if (value.data[0] < 0 if strict else value.data[0] <= 0) else FALSE
        else:
            constant, factors = value.data
            flipped = factors[0] < 0
            if factors == (1,) or factors == (-1,):
                form, limit = value.args[0], constant if flipped else -constant
            elif factors == (1, -1) or factors == (-1, 1):
                form, limit = (
                    self.make("sum", value.args, (0, (1, -1)), _kind(value.args)),
                    constant if flipped else -constant,
                )
            else:
                scale = 1 if value.kind == "int" else lcm(*[factor.denominator for factor in factors])
                whole = [int(factor * scale) for factor in factors]
                divisor = -gcd(*whole) if flipped else gcd(*whole)
                form = self._sum(value.args, tuple([factor // divisor for factor in whole]), 0)
                limit = quotient(-constant * scale, divisor)
        bound = self._bound(form, limit, strict ^ flipped)
        return self.negated(bound) if flipped else bound


def quotient(dividend: Number, divisor: Number) -> Any:
    """Exact division. Most programs have no reals, and need not pay for importing `fractions`."""
    if not dividend % divisor:
        return dividend // divisor
    from fractions import Fraction

    return Fraction(dividend) / divisor


def _plain(number: Number) -> Number:
    """A whole fraction equals its integer as a key, so terms must hold the integer."""
    return number.numerator if number.denominator == 1 else number


def _kind(pair: tuple[Term, ...]) -> TermKind:
    return "int" if pair[0].kind == pair[1].kind == "int" else "other"


def _rank(term: Term) -> int:
    return term.rank
