"""What follows from a `forall` that holds, and from one that does not."""

from collections.abc import Callable, Mapping, Sequence
from itertools import islice, product

from dafny_binding.semantics.reasoner.terms import Term, TermMaker

_MAX_INSTANCES = 6


class Universal:
    """The `meaning` of a `forall` term, whose one argument is its body over `variables`.

    `instance` gives the body for some values, and is None where a variable ranges over what is allocated.
    `refutation` gives the body's negation for new values.
    """

    __slots__ = ("_counterexample", "_refutation", "instance", "made", "patterns", "variables")

    def __init__(
        self,
        variables: Sequence[Term],
        instance: Callable[[Sequence[Term]], Term] | None,
        refutation: Callable[[], Term],
    ) -> None:
        self.variables = variables
        self.instance = instance
        self.made: dict[tuple[Term, ...], Term] = {}
        self.patterns: tuple[list[Term], list[Term]] | None = None
        self._refutation = refutation
        self._counterexample: Term | None = None

    def counterexample(self) -> Term:
        self._counterexample = self._counterexample or self._refutation()
        return self._counterexample


def instances(terms: TermMaker, formula: Term, known: Mapping[tuple[str, object, int], list[Term]]) -> list[Term]:
    """The body at values that are used elsewhere as it uses its variables, or else at the edge of its range."""
    universal: Universal = formula.meaning
    if universal.instance is None:
        return []
    universal.patterns = universal.patterns or _patterns(terms, formula.args[0])
    triggers, literals = universal.patterns
    terms.spend(len(triggers) * len(universal.variables))
    candidates = [_matches(variable, triggers, known) for variable in universal.variables]
    if len(candidates) == 1 and not candidates[0]:
        candidates = [_edges(terms, universal.variables[0], literals)[: 1 if triggers else 3]]
    elif not any(candidates) and all(variable.kind == "int" for variable in universal.variables):
        # The usual slip in a claim about pairs is that it also compares an element with itself.
        candidates = [[terms.zero] for _ in candidates]
    found = []
    for values in islice(product(*candidates), _MAX_INSTANCES):
        if values not in universal.made:
            universal.made[values] = universal.instance(values)
        found.append(universal.made[values])
    return found


def _patterns(terms: TermMaker, body: Term) -> tuple[list[Term], list[Term]]:
    """The applications to a bound variable, and the comparisons, negated where the body has them negated."""
    triggers, literals = [], []
    pending, seen = [(body, True)], set()
    while pending:
        term, holds = pending.pop()
        if not term.is_open or term in seen or term.op in ("forall", "binding"):
            continue
        seen.add(term)
        if term.op == "bound":
            literals.append(term if holds else terms.negated(term))
        elif term.op not in ("sum", "and", "not") and any(argument.op == "variable" for argument in term.args):
            triggers.append(term)
        pending += [(argument, holds ^ (term.op == "not")) for argument in reversed(term.args)]
    terms.spend(len(seen))
    return triggers, literals


def _matches(variable: Term, triggers: list[Term], known: Mapping[tuple[str, object, int], list[Term]]) -> list[Term]:
    found: dict[Term, None] = {}
    is_whole = variable.kind == "int"
    for trigger in triggers:
        if variable not in trigger.args:
            continue
        for term in known.get((trigger.op, trigger.data, len(trigger.args)), ())[:_MAX_INSTANCES]:
            pairs = zip(trigger.args, term.args, strict=True)
            if all(mine is theirs or mine.op == "variable" or (is_whole and mine.is_open) for mine, theirs in pairs):
                value = term.args[trigger.args.index(variable)]
                if value.kind == "int" or not is_whole:
                    found[value] = None
    return list(found)


def _edges(terms: TermMaker, variable: Term, literals: list[Term]) -> list[Term]:
    """For each comparison of an integer variable, the value at which it just fails."""
    found = []
    for literal in literals:
        bound = literal.args[0] if literal.op == "not" else literal
        form = bound.args[0]
        if form is variable:
            factor = 1
        elif form.op == "sum" and variable in form.args:
            factor = form.data[1][form.args.index(variable)]
        else:
            continue
        if form.kind == "int" and abs(factor) == 1:
            edge = bound.data[0] + (literal is bound)
            value = terms.combination(((variable, 1), (form, -factor)), edge * factor)
            if not value.is_open and value not in found:
                found.append(value)
                if len(found) == 3:
                    break
    return found
