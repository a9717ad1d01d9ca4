"""What carries over between collections that are equal, or disjoint."""

from collections.abc import Iterable

from dafny_binding.semantics.reasoner.terms import Term, TermMaker

_BUILT = frozenset({"display", "joined", "update"})


def transfers(terms: TermMaker, differences: Iterable[Term], seen: Iterable[Term]) -> list[Term]:
    """Formulas that follow where each of the `differences` is zero.

    The `meaning` of a membership or a lookup makes the same term of another collection.
    """
    equals: dict[Term, list[Term]] = {}
    for form in differences:
        if form.op == "sum" and form.data == (0, (1, -1)) and form.kind == "other":
            one, other = [equals.setdefault(atom, [atom]) for atom in form.args]
            if one is not other:
                terms.spend(len(other))
                one += other
                equals.update(dict.fromkeys(other, one))
    found = []
    for term in seen if equals else ():
        if term.op in ("contains", "lookup") and term.meaning:
            built = [other for other in equals.get(term.args[0], ()) if other.op in _BUILT]
            found += [terms.same(term, term.meaning(collection)) for collection in built]
    return found


def separations(terms: TermMaker, disjoint: Term, memberships: Iterable[Term]) -> list[Term]:
    """Formulas that say of `a !! b` that what is in `a` is not in `b`."""
    one, other = disjoint.args
    found = [term for term in memberships if term.args[0] is one and term.meaning]
    terms.spend(len(found))
    return [terms.negated(terms.all_of((disjoint, term, term.meaning(other)))) for term in found]
