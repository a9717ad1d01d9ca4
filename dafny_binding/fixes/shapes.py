"""Clauses that the spec's signatures allow."""

from collections.abc import Iterable, Iterator, Sequence

from attrs import evolve, frozen

from dafny_binding.fixes.advice import Origin
from dafny_binding.fixes.calls import UNUSED_INPUT, UNUSED_OUTPUT, Callee, calls
from dafny_binding.fixes.matching import comparable, is_reference
from dafny_binding.fixes.naming import unused_name, variable_names
from dafny_binding.fixes.terms import Term, Vocabulary, size
from dafny_binding.semantics.members import expand
from dafny_binding.semantics.signatures import clauses, signature
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types import BOOL, NAT

_EQUATION, _NEGATION, _PROPERTY_OF_OUTPUT, _PRESERVED, _NESTING, _QUANTIFIER = 0.2, 2.0, 2.0, 1.0, 2.0, 1.5
_MOST_UNUSED_INPUTS = 3
_PAIRS = 50
_LISTED = ("seq", "array", "set", "multiset")


@frozen
class Candidate:
    """A clause without its guards. `functions` has the spec functions that it calls, the outermost first.

    `needs` has the clauses of the paired spec that must stand before it.
    """

    text: str
    cost: float
    functions: tuple[Symbol, ...]
    origin: Origin = "signature"
    needs: tuple[str, ...] = ()


def by_signature(vocabulary: Vocabulary, functions: Sequence[Callee], width: int) -> Iterator[Candidate]:
    """`width` is the number of argument lists to try for each function."""
    search = _Search(vocabulary, functions, width)
    given = [term for term in vocabulary.terms if not term.outputs]
    of_inputs = search.calls(given) + search.calls_before()
    of_outputs = [call for call in search.calls(vocabulary.terms) if call.outputs]
    inner = search.best([call for call in of_inputs + of_outputs if not _is_boolean(call) and _varies(call)])
    inner = [evolve(call, cost=call.cost + _NESTING) for call in inner]
    of_inputs += search.nested(given, [call for call in inner if not call.outputs])
    of_outputs += [call for call in search.nested(vocabulary.terms, inner) if call.outputs]
    found = [
        *filter(_is_boolean, of_outputs),
        *_definitions(vocabulary, of_inputs + of_outputs),
        *_relations(given, of_inputs, search.best([call for call in of_outputs if not _is_boolean(call)])),
        *_about_elements(search),
    ]
    for clause in found:
        yield Candidate(clause.text, clause.cost + unused(vocabulary, clause.inputs, clause.outputs), clause.functions)


def unused(vocabulary: Vocabulary, inputs: frozenset[str], outputs: frozenset[str]) -> float:
    """The cost of what a clause leaves out."""
    ignored = min(len(vocabulary.inputs - inputs), _MOST_UNUSED_INPUTS)
    return UNUSED_INPUT * ignored + UNUSED_OUTPUT * len(vocabulary.outputs - outputs)


@frozen
class _Search:
    vocabulary: Vocabulary
    functions: Sequence[Callee]
    width: int

    def calls(self, terms: Sequence[Term], functions: Iterable[Callee] | None = None) -> list[Term]:
        """Wide signatures use up the budget, and then the less likely functions are left out."""
        found: list[Term] = []
        budget = _PAIRS * self.width**2
        for function in self.functions if functions is None else functions:
            found += calls(function, terms, self.vocabulary.symbol, self.width)
            budget -= len(terms) * len(signature(function.symbol).parameters)
            if budget < 0:
                break
        return found

    def calls_before(self) -> list[Term]:
        """`old(F(a))`, for the functions that read a modified object."""
        before = self.vocabulary.before
        terms = [*before, *[term for term in self.vocabulary.terms if not (term.outputs or term.is_mutable)]]
        reading = [f for f in self.functions if clauses(f.symbol, "reads") and not _has_two_states(f.symbol)]
        found = self.calls(terms, reading) if before else []
        return [evolve(c, text=f"old({c.text})") for c in found if any(b.inputs <= c.inputs for b in before)]

    def nested(self, terms: Sequence[Term], inner: list[Term]) -> list[Term]:
        found = self.calls([*terms, *inner], self.functions[: self.width]) if inner else []
        return [call for call in found if len(set(call.functions)) == 2]

    def best(self, found: list[Term]) -> list[Term]:
        return sorted(found, key=lambda call: call.cost - UNUSED_INPUT * len(call.inputs | call.outputs))[: self.width]


def _definitions(vocabulary: Vocabulary, found: list[Term]) -> Iterator[Term]:
    """`r == F(x)` and `b <==> P(x)`."""
    for result in vocabulary.terms:
        if not result.outputs or is_reference(result.type):
            continue
        fitting = {kind: comparable(result.type, kind) for kind in {call.type for call in found}}
        for call in found:
            if fitting[call.type] and not call.outputs & result.outputs:
                yield _joined(result, "<==>" if _is_boolean(call) else "==", call, _EQUATION)
                if _is_boolean(call):
                    yield _joined(result, "<==>", evolve(call, text=f"!{call.text}"), _NEGATION)


def _relations(given: list[Term], of_inputs: list[Term], of_outputs: list[Term]) -> Iterator[Term]:
    """`Decode(r) == s` and `Sum(r) == Sum(s)`."""
    for left in of_outputs:
        for right in given:
            if right.inputs and not right.inputs & left.inputs and comparable(left.type, right.type):
                yield _joined(left, "==", right, _PROPERTY_OF_OUTPUT)
        for right in of_inputs:
            if right.inputs and right.functions == left.functions and comparable(left.type, right.type):
                # A sum or a count survives a rearrangement, but few functions give two numbers the same value.
                yield _joined(left, "==", right, _PRESERVED if _takes_collection(left) else 2 * _PROPERTY_OF_OUTPUT)


def _about_elements(search: _Search) -> Iterator[Term]:
    """`forall i :: 0 <= i < |r| ==> P(r[i])`, and the same with `r[i] == F(s[i])`."""
    vocabulary = search.vocabulary
    taken = variable_names(vocabulary.symbol) | {function.name for function in search.functions}
    taken |= {term.text for term in vocabulary.terms}
    given = [term for term in vocabulary.terms if not term.outputs]
    predicates = [f for f in search.functions if signature(f.symbol).result == BOOL][: 2 * search.width]
    outputs = [term for term in vocabulary.terms if term.outputs and not term.text.endswith("[..]")]
    collections = [term for term in outputs if expand(term.type).name in _LISTED and not expand(term.type).nullable]
    for whole in collections[: search.width // 2]:
        shape = expand(whole.type)
        if shape.name in ("set", "multiset"):
            name = unused_name("x", taken)
            element = evolve(whole, text=name, type=shape.argument(0), name="")
            for call in search.calls([*given, element], predicates):
                if call.outputs:
                    yield _quantified(f"forall {name} :: {name} in {whole.text} ==> ", call)
        else:
            yield from _about_positions(search, whole, given, predicates, unused_name("i", taken))


def _about_positions(
    search: _Search, whole: Term, given: list[Term], predicates: list[Callee], index: str
) -> Iterator[Term]:
    element = _element(whole, index)
    sources = [term for term in given if term.inputs and expand(term.type).name == "seq"]
    elements = [_element(source, index) for source in sources]
    position = Term(index, NAT, "i", cost=1.0)
    terms = [*given, *elements, position]
    found = [call for call in search.calls([*terms, element], predicates) if call.outputs]
    mapping = [f for f in search.functions if comparable(signature(f.symbol).result, element.type)]
    operator = "<==>" if _is_boolean(element) else "=="
    found += [_joined(element, operator, call, 0) for call in search.calls(terms, mapping[: 2 * search.width])]
    for body in found:
        used = [source for source, item in zip(sources, elements, strict=True) if item.text in body.text]
        sizes = [f"{size(whole)} == {_size(source)} && " for source in used if source.inputs != whole.outputs]
        yield _quantified(f"{''.join(sizes)}forall {index} :: 0 <= {index} < {size(whole)} ==> ", body)


def _element(whole: Term, index: str) -> Term:
    """Of `a[..]` it is `a[i]`, and of `old(a[..])` it is `old(a[i])`."""
    text = whole.text.replace("[..]", f"[{index}]") if "[..]" in whole.text else f"{whole.text}[{index}]"
    return evolve(whole, text=text, type=expand(whole.type).argument(0), name="")


def _size(sequence: Term) -> str:
    return sequence.text.replace("[..]", ".Length") if "[..]" in sequence.text else size(sequence)


def _quantified(prefix: str, body: Term) -> Term:
    text = f"({body.text})" if "<==>" in body.text else body.text
    return evolve(body, text=prefix + text, cost=body.cost + _QUANTIFIER)


def _joined(left: Term, operator: str, right: Term, cost: float) -> Term:
    return Term(
        f"{left.text} {operator} {right.text}",
        BOOL,
        inputs=left.inputs | right.inputs,
        outputs=left.outputs | right.outputs,
        cost=left.cost + right.cost + cost,
        functions=left.functions + right.functions,
    )


def _is_boolean(term: Term) -> bool:
    return expand(term.type) == BOOL


def _takes_collection(call: Term) -> bool:
    function = call.functions[0]
    taken = [expand(found) for found in signature(function).parameter_types]
    return not function.is_static or any(found.arguments or found.symbol for found in taken)


def _varies(call: Term) -> bool:
    return bool(call.inputs or call.outputs)


def _has_two_states(function: Symbol) -> bool:
    return "twostate" in function.declaration.modifiers
