"""Whether linear bounds contradict each other: Fourier-Motzkin elimination, rounded where the values are whole.

It is exact for reals. For integers it can miss a contradiction, and never finds one that is not there.
"""

from collections.abc import Callable, Mapping
from math import gcd
from typing import Any

from dafny_binding.semantics.reasoner.terms import Term

Limit = tuple[Any, int]
"""A number, and a nudge that makes the bound strict: -1 for just below it, 1 for just above."""

_Row = tuple[dict[Term, int], int, bool]
"""The sum of the atoms times their factors is at most the number, or, if the flag is set, below it."""


class _ContradictionError(Exception):
    """The bounds cannot all hold."""


def contradictory(lower: Mapping[Term, Limit], upper: Mapping[Term, Limit], spend: Callable[[int], None]) -> bool:
    """The keys are linear forms. No form's own two limits may cross."""
    forms = _entangled(lower, upper)
    if not forms:
        return False
    rows: list[_Row] = []
    equations: list[_Row] = []
    atoms = dict.fromkeys([atom for form in forms for atom in form.args])
    for form in [*forms, *atoms]:
        low, high = lower.get(form), upper.get(form)
        if high is not None:
            (equations if low == high else rows).append(_row(form, high, 1))
        if low is not None and low != high:
            rows.append(_row(form, low, -1))
    try:
        _eliminate(_substitute(equations, rows, spend), spend)
    except _ContradictionError:
        return True
    return False


def _entangled(lower: Mapping[Term, Limit], upper: Mapping[Term, Limit]) -> list[Term]:
    """The bounded sums, but for those that an atom with no other duty can always satisfy."""
    forms = [form for form in {**lower, **upper} if form.op == "sum"]
    duties: dict[Term, int] = {}
    for form in forms:
        for atom in form.args:
            duties[atom] = duties.get(atom, 0) + 1
    kept = []
    for form in forms:
        for atom, factor in zip(form.args, form.data[1], strict=True):
            if duties[atom] == 1 and abs(factor) == 1:
                rises, falls = (atom not in upper, atom not in lower)[::factor]
                if (rises or form not in lower) and (falls or form not in upper):
                    break
        else:
            kept.append(form)
    return kept


def _row(form: Term, limit: Limit, sign: int) -> _Row:
    scale = sign * limit[0].denominator
    pairs = zip(form.args, form.data[1], strict=True) if form.op == "sum" else [(form, 1)]
    return {atom: factor * scale for atom, factor in pairs}, sign * limit[0].numerator, limit[1] != 0


def _substitute(equations: list[_Row], rows: list[_Row], spend: Callable[[int], None]) -> list[_Row]:
    """Uses each equation to remove one atom from all else."""
    while equations:
        spend(len(equations) + len(rows))
        factors, limit, _ = equation = equations.pop()
        if not factors or all(atom.kind == "int" for atom in factors):
            if limit % gcd(*factors.values()) if factors else limit:
                raise _ContradictionError
            if not factors:
                continue
        # Removing a real, or an integer whose factor is 1, loses nothing.
        atom = min(factors, key=lambda atom: (atom.kind == "int", abs(factors[atom])))
        equations = [_cancelled(other, equation, atom) if atom in other[0] else other for other in equations]
        rows = [_cancelled(row, equation, atom) if atom in row[0] else row for row in rows]
    return rows


def _eliminate(rows: list[_Row], spend: Callable[[int], None]) -> None:
    rows = _tightened(rows)
    while len(rows) > 1:
        spend(len(rows))
        counts: dict[Term, list[int]] = {}
        for factors, _, _ in rows:
            for atom, factor in factors.items():
                counts.setdefault(atom, [0, 0])[factor > 0] += 1
        if one_sided := {atom for atom, count in counts.items() if 0 in count}:
            rows = [row for row in rows if one_sided.isdisjoint(row[0])]
            continue
        atom = min(counts, key=lambda atom: (atom.kind == "int", counts[atom][0] * counts[atom][1]))
        spend(2 * counts[atom][0] * counts[atom][1])
        above = [row for row in rows if row[0].get(atom, 0) > 0]
        below = [row for row in rows if row[0].get(atom, 0) < 0]
        rows = [row for row in rows if atom not in row[0]]
        rows += _tightened([_cancelled(one, other, atom) for one in above for other in below])


def _cancelled(row: _Row, other: _Row, atom: Term) -> _Row:
    """A positive multiple of the row, plus the multiple of the other that removes the atom."""
    mine, theirs = row[0][atom], other[0][atom]
    common = gcd(mine, theirs)
    scale, share = abs(theirs) // common, (-mine if theirs > 0 else mine) // common
    factors = {key: factor * scale for key, factor in row[0].items()}
    for key, factor in other[0].items():
        if total := factors.pop(key, 0) + factor * share:
            factors[key] = total
    return factors, row[1] * scale + other[1] * share, row[2] or other[2]


def _tightened(rows: list[_Row]) -> list[_Row]:
    kept = []
    for factors, limit, strict in rows:
        if not factors:
            if limit < strict:
                raise _ContradictionError
            continue
        whole = all(atom.kind == "int" for atom in factors)
        divisor = gcd(*factors.values()) if whole else gcd(limit, *factors.values())
        reduced = {atom: factor // divisor for atom, factor in factors.items()} if divisor > 1 else factors
        # A row with enormous numbers is dropped, which can only hide a contradiction.
        if max(map(abs, reduced.values())).bit_length() < 8_192:
            kept.append((reduced, (limit - strict) // divisor, False) if whole else (reduced, limit // divisor, strict))
    return kept
