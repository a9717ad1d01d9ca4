"""The refutation of a formula by cases. A branch that cannot be closed ends the search, with no proof."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import combinations

from dafny_binding.host import with_stack_room
from dafny_binding.semantics.reasoner.equalities import separations, transfers
from dafny_binding.semantics.reasoner.linear import Limit, contradictory
from dafny_binding.semantics.reasoner.products import factor_cases
from dafny_binding.semantics.reasoner.quantifiers import Universal, instances
from dafny_binding.semantics.reasoner.terms import FALSE, TRUE, Term, TermMaker

_MAX_ROUNDS = 2
_MAX_NAMESAKES = 8
# Enough for a guard with a disjunction or two, or with `!=`.
_CASES_AT_A_GLANCE = 3


class SearchBranch:
    """What has been assumed so far, with the `choices` that are still to be made: each a list of alternatives."""

    __slots__ = ("choices", "compared", "is_checked", "lower", "rounds", "seen", "true", "universals", "upper")

    def __init__(self, parent: SearchBranch | None = None) -> None:
        self.true: set[Term] = set(parent.true) if parent else {TRUE}
        self.lower: dict[Term, Limit] = dict(parent.lower) if parent else {}
        self.upper: dict[Term, Limit] = dict(parent.upper) if parent else {}
        self.seen: dict[Term, None] = dict(parent.seen) if parent else {}
        self.compared: set[Term] = set(parent.compared) if parent else set()
        self.choices: list[list[Term]] = list(parent.choices) if parent else []
        self.universals: tuple[Term, ...] = parent.universals if parent else ()
        self.rounds: int = parent.rounds if parent else 0
        self.is_checked: bool = parent.is_checked if parent else True


class Refuter:
    """The search for a contradiction. `guarantee` gives what a term's declared type says of it."""

    def __init__(self, terms: TermMaker, guarantee: Callable[[Term], Term]) -> None:
        self._terms = terms
        self._guarantee = guarantee
        self._facts: dict[Term, list[Term]] = {}
        self._is_eager = False

    def assuming(self, formulas: Iterable[Term], given: SearchBranch | None = None) -> SearchBranch | None:
        """A branch with these formulas in it, or None if they are plainly contradictory."""
        branch = SearchBranch(given)
        return branch if self._assume(branch, list(formulas)) else None

    def refutes(self, formulas: Iterable[Term], given: SearchBranch | None = None) -> bool:
        # Most formulas can be satisfied, so arithmetic is left to the leaves until it has closed one of them.
        self._is_eager = False
        return self._closes(SearchBranch(given), list(formulas))

    def refutes_at_a_glance(self, formulas: Iterable[Term], given: SearchBranch | None = None) -> bool:
        """A cheap search: it splits only the newest few choices, and draws no consequences."""
        branch = SearchBranch(given)
        return self._closes_soon(branch, list(formulas), _CASES_AT_A_GLANCE, len(branch.choices))

    def _closes_soon(self, branch: SearchBranch, pending: list[Term], depth: int, inherited: int) -> bool:
        if not self._assume(branch, pending):
            return True
        if depth and len(branch.choices) > inherited:
            self._terms.spend(2 + len(branch.true) // 32)
            cases = branch.choices.pop()
            return all(self._closes_soon(SearchBranch(branch), [case], depth - 1, inherited) for case in cases)
        return not branch.is_checked and contradictory(branch.lower, branch.upper, self._terms.spend)

    def _closes(self, branch: SearchBranch, pending: list[Term]) -> bool:
        while self._assume(branch, pending):
            if not branch.is_checked and (self._is_eager or not branch.choices):
                if contradictory(branch.lower, branch.upper, self._terms.spend):
                    self._is_eager = True
                    return True
                branch.is_checked = True
            if branch.choices:
                first, *others = branch.choices.pop(0)
                self._terms.spend(2 + len(branch.true) // 32)
                if not with_stack_room(self._closes, SearchBranch(branch), [first]):
                    return False
                branch.choices.insert(0, others)
                pending = [self._terms.negated(first)]
            else:
                pending = self._consequences(branch)
                if not pending:
                    return False
        return True

    def _assume(self, branch: SearchBranch, pending: list[Term]) -> bool:
        """Adds the formulas, and each alternative that is the last of its choice. False at a contradiction."""
        true = branch.true
        while True:
            steps = 0
            for formula in pending:
                if formula in true:
                    continue
                if formula.negation in true:
                    return False
                steps += 1
                true.add(formula)
                if formula.op == "and":
                    pending += formula.args
                elif not self._assume_literal(branch, formula, pending):
                    return False
            pending, choices = [], []
            for choice in branch.choices:
                steps += len(choice)
                left = []
                for alternative in choice:
                    value = _value(branch, alternative, 2)
                    if value:
                        break
                    if value is None:
                        left.append(alternative)
                else:
                    if len(left) > 1:
                        choices.append(left)
                    else:
                        pending += left or [FALSE]
            branch.choices = choices
            self._terms.spend(steps)
            if not pending:
                return True

    def _assume_literal(self, branch: SearchBranch, literal: Term, pending: list[Term]) -> bool:
        holds = literal.op != "not"
        atom = literal if holds else literal.args[0]
        if atom.op == "and":
            branch.choices.append([self._terms.negated(part) for part in atom.args])
        elif atom.op == "bound":
            value = _bound_value(branch, atom)
            if value is not None:
                return value is holds
            form, (limit, nudge) = atom.args[0], atom.data
            if holds:
                branch.upper[form] = atom.data
            else:
                branch.lower[form] = (limit + 1, 0) if form.kind == "int" else (limit, nudge + 1)
            branch.is_checked = False
            for value_atom in _atoms(form):
                if value_atom not in branch.compared:
                    branch.compared.add(value_atom)
                    self._notice(branch, value_atom, pending)
                    if value_atom.identity:
                        pending.append(value_atom.identity())
        elif atom.op != "forall":
            self._notice(branch, atom, pending)
        elif holds:
            branch.universals += (atom,)
        else:
            universal: Universal = atom.meaning
            pending.append(universal.counterexample())
        return True

    def _notice(self, branch: SearchBranch, atom: Term, pending: list[Term]) -> None:
        """Brings in what is known of a term and of its parts."""
        terms = [atom]
        for term in terms:
            if term in branch.seen or term.op in ("forall", "binding"):
                continue
            branch.seen[term] = None
            terms += term.args
            if term.facts or term.declared:
                if term not in self._facts:
                    self._facts[term] = [term.facts() if term.facts else TRUE, self._guarantee(term)]
                pending += self._facts[term]
        self._terms.spend(len(terms))

    def _consequences(self, branch: SearchBranch) -> list[Term]:
        """New formulas for a branch that is consistent so far: equal values of equal arguments, instances, factors."""
        if branch.rounds >= _MAX_ROUNDS:
            return []
        branch.rounds += 1
        namesakes: dict[tuple[str, object, int], list[Term]] = {}
        for term in branch.seen:
            if term.args and term.op not in ("sum", "and", "not", "bound"):
                namesakes.setdefault((term.op, term.data, len(term.args)), []).append(term)
        self._terms.spend(len(branch.seen) // 4)
        fixed = [form for form, limit in branch.upper.items() if branch.lower.get(form) == limit]
        tied = {atom for form in fixed for atom in _atoms(form)}
        found = [
            self._congruence(tied, one, other)
            for group in namesakes.values()
            if len(group) > 1
            for one, other in combinations(group[:_MAX_NAMESAKES], 2)
        ]
        found += transfers(self._terms, [form for form in fixed if not branch.upper[form][0]], branch.seen)
        for disjoint in namesakes.get(("disjoint", None, 2), ())[:_MAX_NAMESAKES]:
            found += separations(self._terms, disjoint, namesakes.get(("contains", None, 2), ())[:_MAX_NAMESAKES])
        for universal in branch.universals:
            found += instances(self._terms, universal, namesakes)
        for product in namesakes.get(("times", None, 2), ())[:_MAX_NAMESAKES]:
            if product.kind == "int":
                found.append(factor_cases(self._terms, product, branch.lower, branch.upper))
        return [formula for formula in found if formula not in branch.true]

    def _congruence(self, tied: set[Term], one: Term, other: Term) -> Term:
        terms = self._terms
        terms.spend(1)
        pairs = [(left, right) for left, right in zip(one.args, other.args, strict=True) if left is not right]
        for left, right in pairs:
            if not _may_be_equal(tied, left, right):
                return TRUE
        return terms.implies(terms.all_of([terms.same(left, right) for left, right in pairs]), terms.same(one, other))


def _atoms(value: Term) -> tuple[Term, ...]:
    return value.args if value.op == "sum" else (value,)


def _may_be_equal(tied: set[Term], left: Term, right: Term) -> bool:
    """Whether two values differ only in atoms that equations tie, and so are worth a case."""
    if left.kind == "bool":
        return True
    atoms = set(_atoms(left)) ^ set(_atoms(right))
    return bool(atoms) and atoms <= tied


def _value(branch: SearchBranch, formula: Term, depth: int) -> bool | None:
    """Whether the branch settles a formula without a search."""
    if formula in branch.true:
        return True
    if formula.negation in branch.true:
        return False
    holds = formula.op != "not"
    atom = formula if holds else formula.args[0]
    value = None
    if atom.op == "bound":
        value = _bound_value(branch, atom)
    elif atom.op == "and" and depth and len(atom.args) < 8:
        values = [_value(branch, part, depth - 1) for part in atom.args]
        value = False if False in values else None if None in values else True
    return None if value is None else value is holds


def _bound_value(branch: SearchBranch, bound: Term) -> bool | None:
    form = bound.args[0]
    if form in branch.upper and branch.upper[form] <= bound.data:
        return True
    return False if form in branch.lower and branch.lower[form] > bound.data else None
