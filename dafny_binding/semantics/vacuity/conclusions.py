"""What a lemma concludes, or a function promises, that holds whatever the definitions are.

That a solver finds a conclusion easy is no fault: lemmas are there to unfold a definition, to name a fact of arithmetic
or to mention a term. So only a few forms count, and most are told by their text, at any size and with any names.
"""

from collections.abc import Hashable, Iterator, Mapping
from itertools import pairwise
from typing import Literal, NamedTuple

from dafny_binding.host import with_stack_room
from dafny_binding.semantics.names.members import Selector
from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import PlacedClause, clauses, signature
from dafny_binding.semantics.reasoner.inquiry import Condition, Inquiry, Situation
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.vacuity.claims import implication, is_literally, tokens
from dafny_binding.semantics.vacuity.intent import is_obligation
from dafny_binding.semantics.vacuity.slips import is_self_comparison
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import walk
from dafny_binding.syntax.operators import MIRRORED, conjuncts, sides

Ground = Literal["true", "itself", "hypothesis", "antecedent", "either way", "follows"]


class EmptyConclusion(NamedTuple):
    """A conjunct of a postcondition that says nothing.

    `ground` is that it is `true`; compares a value with `itself`; repeats a `hypothesis` or its own `antecedent`; holds
    `either way`; or `follows` from the `premises` and declared types, whatever the functions in it compute.
    """

    clause: n.Clause
    claim: n.Expr
    ground: Ground
    premises: tuple[PlacedClause, ...] = ()


_Why = tuple[Ground, tuple[PlacedClause, ...]]
_Given = Mapping[Hashable, PlacedClause | None]


def empty_conclusions(symbol: Symbol) -> tuple[list[EmptyConclusion], bool]:
    """Those in the routine's own text, and whether it has no others. The routine must modify nothing."""
    ensures = [clause for clause in symbol.routine.clauses if clause.keyword == "ensures"]
    if not ensures:
        return [], False
    given = {}
    for placed in clauses(symbol, "requires"):
        for claim in conjuncts(placed.clause.expressions[0]):
            given.update(dict.fromkeys(_keys(placed.owner, claim), placed))
    found, is_total = [], len(ensures) == len(clauses(symbol, "ensures"))
    for clause in ensures:
        for claim in conjuncts(clause.expressions[0]):
            why = (
                _by_text(symbol, claim, given)
                or _by_reasoning(symbol, clause, claim)
                or _by_cases(symbol, clause, claim)
            )
            if why:
                found.append(EmptyConclusion(clause, claim, *why))
            else:
                is_total = False
    if not found and (typed := _by_types(symbol, ensures)):
        return typed, True
    return [empty for empty in found if is_total or not _is_harmless(empty)], is_total


def lacks_conclusion(symbol: Symbol) -> bool:
    """Whether a lemma has hypotheses, and neither a conclusion nor a body that checks anything."""
    routine = symbol.routine
    is_empty = isinstance(routine.body, n.Block) and not routine.body.statements and not routine.damage
    has_only_hypotheses = {clause.keyword for clause in routine.clauses} == {"requires"} and not routine.results
    return routine.kind == "lemma" and is_empty and has_only_hypotheses and not is_obligation(symbol)


def _is_harmless(empty: EmptyConclusion) -> bool:
    """Beside a real conclusion, `true` misleads nobody, nor does a bound repeated for the next clause's sake."""
    claim = empty.claim
    is_bound = isinstance(claim, n.Comparison) and all(operator[0] in "<>" for operator in claim.operators)
    has_call = any(isinstance(node, n.Call) for node in walk(claim))
    return empty.ground == "true" or (empty.ground == "hypothesis" and is_bound and not has_call)


def _by_text(symbol: Symbol, claim: n.Expr, given: _Given) -> _Why | None:
    if is_literally(claim, "true"):
        return "true", ()
    if is_self_comparison(symbol, claim) or _compares_namesakes(symbol, claim):
        return "itself", ()
    if given and all(key in given for key in _keys(symbol, claim)):
        premises = [given[key] for key in _keys(symbol, claim)]
        placed = tuple(dict.fromkeys([premise for premise in premises if premise]))
        return ("hypothesis", placed) if placed else ("antecedent", ())
    if isinstance(claim, n.Logical):
        reasons = [with_stack_room(_by_text, symbol, operand, given) for operand in claim.operands]
        if claim.operator == "&&":
            return reasons[0] if all(reasons) else None
        return next(filter(None, reasons), ("either way", ()) if _has_opposites(symbol, claim) else None)
    if arrow := implication(claim):
        return with_stack_room(_by_text, symbol, arrow[1], _supposing(symbol, [arrow[0]], given))
    if isinstance(claim, n.Quantifier) and claim.kind == "forall":
        ranges = [binder.range for binder in claim.binders if binder.range]
        outer = _unshadowed(given, [binder.variable for binder in claim.binders])
        return with_stack_room(_by_text, symbol, claim.body, _supposing(symbol, ranges, outer))
    if isinstance(claim, n.Let):
        variables = [node for step in claim.steps for node in walk(step) if isinstance(node, n.Variable)]
        return with_stack_room(_by_text, symbol, claim.body, _unshadowed(given, variables))
    return None


def _compares_namesakes(symbol: Symbol, claim: n.Expr) -> bool:
    """As in `var a := F(x); var b := F(x); a == b`, or in `F() == old(F())` where there is only one state."""
    values: dict[tuple[str, ...], tuple[str, ...]] = {}
    while isinstance(claim, n.Let):
        for step in claim.steps:
            if not isinstance(step, n.VarDecl) or step.operator != ":=" or len(step.patterns) != len(step.values):
                return False
            for pattern, value in zip(step.patterns, step.values, strict=True):
                if not isinstance(pattern, n.Variable) or (pattern.name,) in values:
                    return False
                values[(pattern.name,)] = tokens(symbol, value)
        claim = claim.body
    compared = sides(claim)
    if len(compared) != 2 or not (values or "old" in symbol.piece.words):
        return False
    if "twostate" not in symbol.declaration.modifiers:
        compared = tuple([x.operands[0] if isinstance(x, n.Builtin) and x.name == "old" else x for x in compared])
    left, right = [values.get(words, words) for words in (tokens(symbol, side) for side in compared)]
    is_rebound = any((word,) in values for word in left)
    return left == right and not is_rebound and ":|" not in left and symbol.piece.words.isdisjoint(("fp32", "fp64"))


def _supposing(symbol: Symbol, guards: list[n.Expr], given: _Given) -> _Given:
    keys = [key for guard in guards for claim in conjuncts(guard) for key in _keys(symbol, claim)]
    return {**dict.fromkeys(keys), **given}


def _unshadowed(given: _Given, variables: list[n.Variable]) -> _Given:
    """What is still known under a binder: nothing that has the name of one of its variables."""
    names = {variable.name for variable in variables}
    return {key: placed for key, placed in given.items() if isinstance(key, tuple) and names.isdisjoint(key)}


def _has_opposites(symbol: Symbol, claim: n.Logical) -> bool:
    denied = {tokens(symbol, part.operand) for part in claim.operands if isinstance(part, n.Unary)}
    return bool(denied) and any(tokens(symbol, part) in denied for part in claim.operands)


def _keys(owner: Symbol, claim: n.Expr) -> Iterator[Hashable]:
    """One for each thing that a conjunct says, the same whichever way round a comparison is written.

    They are not fingerprints, since to restate a quantifier in another form or with another trigger helps the verifier.
    """
    if isinstance(claim, n.Comparison) and not claim.depths and all(op in MIRRORED for op in claim.operators):
        sides = [tokens(owner, operand) for operand in claim.operands]
        for left, operator, right in zip(sides, claim.operators, sides[1:], strict=False):
            if operator[0] == ">" or (operator in ("==", "!=") and left > right):
                left, operator, right = right, MIRRORED[operator], left
            yield (len(left), operator, *left, *right)
    elif isinstance(claim, n.Quantifier) and not any(binder.source for binder in claim.binders):
        names = {binder.variable.name: position for position, binder in enumerate(claim.binders)}
        pairs = pairwise(("", *tokens(owner, claim)))
        yield tuple([token if before == "." else names.get(token, token) for before, token in pairs])
    else:
        yield tokens(owner, claim)


def _by_reasoning(symbol: Symbol, clause: n.Clause, claim: n.Expr) -> _Why | None:
    """For a lemma's bound on what a function gives, as in `Distance(s) >= 0`."""
    values = [] if symbol.is_function else _compared(claim)
    calls = [value for value in values if isinstance(value, n.Call)]
    if not calls or any(isinstance(value, n.Binary) for value in values):
        return None
    found = resolution(symbol)
    if found.part(clause).unresolved:
        return None
    callees = [found.target(call.callee) for call in calls]
    if not any(isinstance(callee, Symbol) and callee.is_function for callee in callees):
        return None
    # To relate several values by way of the hypotheses is a step of arithmetic, which a lemma may well name.
    is_bound = len(calls) == 1 and len(values) == 2 and not isinstance(claim, n.Quantifier)
    denial, situation = [Condition(claim, False)], Situation("after", granted=is_bound)
    with Inquiry(symbol, lambda other: other.is_function, is_thrifty=True) as inquiry:
        if not inquiry.rules_out(denial, situation, at_a_glance=True) or inquiry.is_identity(claim, "after"):
            return None
        # An antecedent that never holds is a fault of another kind.
        if (arrow := implication(claim)) and inquiry.rules_out([Condition(arrow[0])], situation, at_a_glance=True):
            return None
        conditions, premises = inquiry.contradiction(denial, situation)
    return ("follows", premises) if conditions and len(premises) <= 1 else None


def _by_cases(symbol: Symbol, clause: n.Clause, claim: n.Expr) -> _Why | None:
    """For a disjunction that covers all that a function can give, as in `Parse(s).Ok? || Parse(s).Err?`."""
    if not isinstance(claim, n.Logical) or claim.operator != "||":
        return None
    subjects = [_subjects(symbol, operand) for operand in claim.operands]
    if not set.intersection(*subjects) or resolution(symbol).part(clause).unresolved:
        return None
    with Inquiry(symbol, lambda other: other.is_function, is_thrifty=True) as inquiry:
        is_exhaustive = inquiry.rules_out([Condition(claim, False)], Situation("after", granted=False))
    return ("either way", ()) if is_exhaustive else None


def _subjects(symbol: Symbol, claim: n.Expr) -> set[tuple[str, ...]]:
    """The calls that a comparison or a test is about, and in a function's postcondition its result."""
    results = [result.name for result in symbol.routine.results] if symbol.is_function else []
    values = _compared(claim) or [_measured(claim)]
    return {tokens(symbol, v) for v in values if isinstance(v, n.Call) or (isinstance(v, n.Name) and v.name in results)}


def _by_types(symbol: Symbol, ensures: list[n.Clause]) -> list[EmptyConclusion]:
    """For a lemma whose one conclusion bounds a field as its type does, as in `account.balance >= 0` of a `nat`."""
    clause, claim = ensures[0], ensures[0].expressions[0]
    if symbol.kind != "lemma" or len(clauses(symbol, "ensures")) > 1 or signature(symbol).results:
        return []
    values = [value for value in getattr(claim, "operands", ()) if not isinstance(value, n.Literal)]
    is_bound = isinstance(claim, n.Comparison) and all(operator[0] in "<>" for operator in claim.operators)
    if not is_bound or len(values) != 1 or not isinstance(values[0], n.Member | n.Name):
        return []
    if resolution(symbol).part(clause).unresolved or not _is_field(resolution(symbol).target(values[0])):
        return []
    with Inquiry(symbol, lambda other: other.is_function, is_thrifty=True) as inquiry:
        follows = inquiry.rules_out([Condition(claim, False)], Situation("after", granted=False), at_a_glance=True)
    return [EmptyConclusion(clause, claim, "follows")] if follows else []


def _is_field(target: object) -> bool:
    return isinstance(target, Selector) or (isinstance(target, Symbol) and target.kind == "var")


def _compared(claim: n.Expr) -> list[n.Expr]:
    """The summands in the comparison that a claim comes to, and in the lets on the way."""
    values: list[n.Expr] = []
    while not isinstance(claim, n.Comparison):
        if isinstance(claim, n.Let):
            values += [value for step in claim.steps if isinstance(step, n.VarDecl) for value in step.values]
        if isinstance(claim, n.Let | n.Quantifier):
            claim = claim.body
        elif arrow := implication(claim):
            claim = arrow[1]
        elif isinstance(claim, n.Unary):
            claim = claim.operand
        else:
            return []
    values += claim.operands
    terms = []
    for value in values:
        if isinstance(value, n.Binary) and value.operator in ("+", "-"):
            values += (value.left, value.right)
        else:
            terms.append(_measured(value))
    return terms


def _measured(value: n.Expr) -> n.Expr:
    """What a field, an element, a size or a conversion is taken of."""
    while isinstance(value, n.Member | n.Index | n.Cardinality | n.Cast):
        value = value.target if isinstance(value, n.Member | n.Index) else value.operand
    return value
