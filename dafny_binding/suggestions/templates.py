"""Candidate clauses that are made from templates, such as `r == F(x)`, wherever the types fit."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, product

from attrs import evolve, frozen

from dafny_binding.semantics.names.members import expand
from dafny_binding.semantics.names.signatures import clauses, signature
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.assignability import comparable, is_reference
from dafny_binding.semantics.types.model import BOOL, NAT
from dafny_binding.suggestions.advice import Origin
from dafny_binding.suggestions.arguments import Callee, calls
from dafny_binding.suggestions.functions import is_invariant
from dafny_binding.suggestions.spellings import unused_name, variable_names
from dafny_binding.suggestions.vocabulary import ClauseVocabulary, Phrase, size
from dafny_binding.suggestions.weights import WEIGHTS
from dafny_binding.syntax import builders as b
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import walk

_MOST_SELECTED = 4
"""Of the `s[k]` that are tried as arguments, since each multiplies the argument lists."""
_PAIRS = 50
"""Times the square of the search's width, the pairs of an argument and a parameter that one template may try."""
_LISTED = ("seq", "array", "set", "multiset")


@frozen
class Candidate:
    """A clause without its guards. `functions` has the spec functions that it calls, the outermost first.

    `needs` has the clauses of the paired spec that must stand before it, and `inputs` those that it speaks of.
    """

    text: str
    cost: float
    functions: tuple[Symbol, ...]
    origin: Origin = "signature"
    needs: tuple[str, ...] = ()
    inputs: frozenset[str] = frozenset()


def by_signature(vocabulary: ClauseVocabulary, functions: Sequence[Callee], width: int) -> Iterator[Candidate]:
    """The candidates that the types allow. `width` is the number of argument lists to try for each function."""
    search = _Search(vocabulary, functions, width)
    given = [term for term in vocabulary.terms if not term.outputs]
    of_inputs = search.calls(given) + search.calls_before()
    of_outputs = [call for call in search.calls([*vocabulary.terms, *_selected(vocabulary)]) if call.outputs]
    inner = search.best([call for call in of_inputs + of_outputs if not _is_boolean(call) and _varies(call)])
    inner = [evolve(call, cost=call.cost + WEIGHTS.nesting) for call in inner]
    of_inputs += search.nested(given, [call for call in inner if not call.outputs])
    of_outputs += [call for call in search.nested(vocabulary.terms, inner) if call.outputs]
    claims = [*filter(_is_boolean, of_outputs), *_members(vocabulary, search.best(of_outputs), of_inputs)]
    decisions = [*_members(vocabulary, search.best(of_inputs), []), *_about_all_or_some(search)]
    found = [
        *claims,
        *[_negated(claim) for claim in of_outputs if _is_state(claim)],
        *_definitions(vocabulary, of_inputs + of_outputs + decisions),
        *_relations(given, of_inputs, search.best([call for call in of_outputs if not _is_boolean(call)])),
        *_about_elements(search),
    ]
    for clause in found:
        cost = clause.cost + unused(vocabulary, clause.inputs, clause.outputs)
        yield Candidate(clause.text, cost, clause.functions, inputs=clause.inputs)


def unused(vocabulary: ClauseVocabulary, inputs: frozenset[str], outputs: frozenset[str]) -> float:
    """The cost of what a clause leaves out."""
    ignored = min(len(vocabulary.inputs - inputs), WEIGHTS.most_unused_inputs)
    return WEIGHTS.unused_input * ignored + WEIGHTS.unused_output * len(vocabulary.outputs - outputs)


@frozen
class _Search:
    """The search for calls of the likely functions, within its limits."""

    vocabulary: ClauseVocabulary
    functions: Sequence[Callee]
    width: int

    def calls(self, terms: Sequence[Phrase], functions: Iterable[Callee] | None = None) -> list[Phrase]:
        """The calls on these terms. Where wide signatures use up the budget, less likely functions are left out."""
        found: list[Phrase] = []
        budget = _PAIRS * self.width**2
        for function in self.functions if functions is None else functions:
            found += calls(function, terms, self.vocabulary.symbol, self.width)
            budget -= len(terms) * len(signature(function.symbol).parameters)
            if budget < 0:
                break
        return found

    def calls_before(self) -> list[Phrase]:
        """`old(F(a))`, for the functions that read a modified object."""
        before = self.vocabulary.before
        terms = [*before, *[term for term in self.vocabulary.terms if not (term.outputs or term.is_mutable)]]
        reading = [f for f in self.functions if clauses(f.symbol, "reads") and not _has_two_states(f.symbol)]
        found = self.calls(terms, reading) if before else []
        return [evolve(c, tree=b.old(c.tree)) for c in found if any(b.inputs <= c.inputs for b in before)]

    def nested(self, terms: Sequence[Phrase], inner: list[Phrase]) -> list[Phrase]:
        found = self.calls([*terms, *inner], self.functions[: self.width]) if inner else []
        return [call for call in found if len(call.functions) == 2 and _is_worth_nesting(call)]

    def predicates(self) -> list[Callee]:
        return [f for f in self.functions if signature(f.symbol).result == BOOL][: 2 * self.width]

    def names(self) -> set[str]:
        """The names that a bound variable must not hide."""
        taken = variable_names(self.vocabulary.symbol) | {function.name for function in self.functions}
        return taken | {term.text for term in self.vocabulary.terms}

    def best(self, found: list[Phrase]) -> list[Phrase]:
        return sorted(found, key=lambda call: call.cost - WEIGHTS.unused_input * len(call.inputs | call.outputs))[
            : self.width
        ]


def _definitions(vocabulary: ClauseVocabulary, found: list[Phrase]) -> Iterator[Phrase]:
    """`r == F(x)` and `b <==> P(x)`. They say nothing of any other output that the call is given."""
    for result in vocabulary.terms:
        if not result.outputs or is_reference(result.type):
            continue
        fitting = {kind: comparable(result.type, kind) for kind in {call.type for call in found}}
        for call in found:
            # Only a method that does nothing else is likely to tell whether an invariant holds.
            is_idle = vocabulary.outputs != {result.text} and is_invariant(call.functions[0])
            if fitting[call.type] and not (is_idle or call.outputs & result.outputs):
                value = evolve(call, inputs=call.inputs | (call.outputs & vocabulary.inputs), outputs=frozenset())
                yield _joined(result, "<==>" if _is_boolean(call) else "==", value, WEIGHTS.equation)
                if _is_boolean(call) and call.name:
                    yield _joined(result, "<==>", _negated(value), 0)


def _selected(vocabulary: ClauseVocabulary) -> Iterator[Phrase]:
    """`s[k]`, for a result that may be a position in an input."""
    positions = [t for t in vocabulary.terms if t.text in t.outputs and expand(t.type).name == "int"]
    for source, position in islice(product(_sequences(vocabulary), positions), _MOST_SELECTED):
        yield evolve(
            _element(source, position.tree), outputs=position.outputs, cost=source.cost + WEIGHTS.selected_element
        )


def _members(vocabulary: ClauseVocabulary, holders: list[Phrase], of_inputs: list[Phrase]) -> Iterator[Phrase]:
    """`x in Elements(t)`, of the `holders` for an input, and of the calls `of_inputs` for a result."""
    values = [term for term in vocabulary.terms if term.text in term.inputs | term.outputs]
    for holder in [*holders, *of_inputs[: len(holders) + 1]]:
        shape = expand(holder.type)
        if shape.name not in ("set", "multiset"):
            continue
        for value in values:
            is_apart = not value.inputs & holder.inputs and bool(value.outputs) == (holder not in holders)
            if is_apart and comparable(value.type, shape.argument(0)):
                yield _joined(value, "in", holder, WEIGHTS.membership)


def _about_all_or_some(search: _Search) -> Iterator[Phrase]:
    """What a boolean result may decide: `forall i :: 0 <= i < |s| ==> P(s[i])`, and the same with `exists`."""
    if not any(term.outputs and _is_boolean(term) for term in search.vocabulary.terms):
        return
    index = unused_name("i", search.names())
    for source in _sequences(search.vocabulary)[: search.width // 2]:
        others = [term for term in search.vocabulary.terms if not (term.outputs or term.inputs & source.inputs)]
        for call in search.calls([*others, _element(source, b.name(index))], search.predicates()):
            if source.inputs <= call.inputs:
                within = b.within(index, _size(source))
                yield _quantified("forall", index, within, call, WEIGHTS.all_or_some)
                yield _quantified("exists", index, within, call, WEIGHTS.all_or_some)


def _relations(given: list[Phrase], of_inputs: list[Phrase], of_outputs: list[Phrase]) -> Iterator[Phrase]:
    """`Decode(r) == s` and `Sum(r) == Sum(s)`."""
    for left in of_outputs:
        for right in given:
            if right.inputs and not right.inputs & left.inputs and comparable(left.type, right.type):
                yield _joined(left, "==", right, WEIGHTS.inverse)
        for right in of_inputs:
            if left.inputs < right.inputs and right.functions == left.functions and comparable(left.type, right.type):
                cost = WEIGHTS.preserved_summary if _summarises(left) else WEIGHTS.preserved_value
                yield _joined(left, "==", right, cost)


def _about_elements(search: _Search) -> Iterator[Phrase]:
    """`forall i :: 0 <= i < |r| ==> P(r[i])`, and the same with `r[i] == F(s[i])`."""
    vocabulary, taken, predicates = search.vocabulary, search.names(), search.predicates()
    given = [term for term in vocabulary.terms if not term.outputs]
    outputs = [term for term in vocabulary.terms if term.outputs and not isinstance(term.tree, n.Slice)]
    collections = [term for term in outputs if expand(term.type).name in _LISTED and not expand(term.type).nullable]
    for whole in collections[: search.width // 2]:
        shape = expand(whole.type)
        if shape.name in ("set", "multiset"):
            name = unused_name("x", taken)
            element = evolve(whole, tree=b.name(name), type=shape.argument(0), name="")
            for call in search.calls([*given, element], predicates):
                if call.outputs:
                    yield _quantified("forall", name, b.binary(name, "in", whole.tree), call)
        else:
            yield from _about_positions(search, whole, given, predicates, unused_name("i", taken))


def _about_positions(
    search: _Search, whole: Phrase, given: list[Phrase], predicates: list[Callee], index: str
) -> Iterator[Phrase]:
    element = _element(whole, b.name(index))
    sources = _sequences(search.vocabulary)
    elements = [_element(source, b.name(index)) for source in sources]
    position = Phrase(b.name(index), NAT, "i", inputs=frozenset({index}), cost=WEIGHTS.bound_index)
    terms = [*given, *elements, position]
    found = [call for call in search.calls([*terms, element], predicates) if call.outputs]
    mapping = [f for f in search.functions if comparable(signature(f.symbol).result, element.type)]
    operator = "<==>" if _is_boolean(element) else "=="
    found += [_joined(element, operator, call, 0) for call in search.calls(terms, mapping[: 2 * search.width])]
    for body in found:
        parts = set(walk(body.tree))
        used = [
            s for s, item in zip(sources, elements, strict=True) if item.tree in parts and s.inputs != whole.outputs
        ]
        sizes = [b.binary(size(whole), "==", _size(source)) for source in used]
        claim = _quantified("forall", index, b.within(index, size(whole)), body)
        yield evolve(claim, tree=b.conjunction([*sizes, claim.tree])) if sizes else claim


def _sequences(vocabulary: ClauseVocabulary) -> list[Phrase]:
    return [term for term in vocabulary.terms if term.inputs and expand(term.type).name == "seq"]


def _element(whole: Phrase, index: n.Expr) -> Phrase:
    tree = _from_array(whole.tree, lambda array: b.index(array, index)) or b.index(whole.tree, index)
    return evolve(whole, tree=tree, type=expand(whole.type).argument(0), name="")


def _size(sequence: Phrase) -> n.Expr:
    return _from_array(sequence.tree, lambda array: b.member(array, "Length")) or size(sequence)


def _from_array(sequence: n.Expr, select: Callable[[n.Expr], n.Expr]) -> n.Expr | None:
    """A selection from the array behind `a[..]` or `old(a[..])`, as in `old(a[i])`. None for any other sequence."""
    if isinstance(sequence, n.Builtin) and sequence.name == "old":
        inner = _from_array(sequence.operands[0], select)
        return inner and b.old(inner)
    return select(sequence.target) if isinstance(sequence, n.Slice) else None


def _quantified(kind: str, variable: str, condition: n.Expr, body: Phrase, cost: float = WEIGHTS.quantifier) -> Phrase:
    claim = b.implication([condition], body.tree) if kind == "forall" else b.conjunction([condition, body.tree])
    return evolve(body, tree=b.quantifier(kind, [variable], claim), name="", cost=body.cost + cost)


def _negated(call: Phrase) -> Phrase:
    return evolve(call, tree=b.negation(call.tree), cost=call.cost + WEIGHTS.negation)


def _joined(left: Phrase, operator: str, right: Phrase, cost: float) -> Phrase:
    return Phrase(
        b.binary(left.tree, operator, right.tree),
        BOOL,
        inputs=left.inputs | right.inputs,
        outputs=left.outputs | right.outputs,
        cost=left.cost + right.cost + cost,
        functions=left.functions + right.functions,
    )


def _is_boolean(term: Phrase) -> bool:
    return expand(term.type) == BOOL


def _is_state(call: Phrase) -> bool:
    """Whether it is a predicate of an object that a method may make false, as in `!Contains(x)`."""
    return _is_boolean(call) and not call.functions[0].is_static and not is_invariant(call.functions[0])


def _is_worth_nesting(call: Phrase) -> bool:
    """A function goes inside itself only to take more inputs than it has parameters, as in `Max(x, Max(y, z))`."""
    outer, inner = call.functions
    return outer is not inner or len(call.inputs) > len(signature(outer).parameters)


def _summarises(call: Phrase) -> bool:
    """Whether it takes a collection or an object, and gives something else."""
    function = call.functions[0]
    taken = [expand(found) for found in signature(function).parameter_types]
    return not function.is_static or any((t.arguments or t.symbol) and t != expand(call.type) for t in taken)


def _varies(call: Phrase) -> bool:
    return bool(call.inputs or call.outputs)


def _has_two_states(function: Symbol) -> bool:
    return "twostate" in function.declaration.modifiers
