"""Bodies that do no work, and the guards that an input must reach before one may be said to meet a contract."""

from collections.abc import Callable, Iterator
from itertools import islice, product
from typing import NamedTuple

from attrs import evolve

from dafny_binding.execute.compiler.context import HEAP, Operand, slot_of
from dafny_binding.execute.compiler.patterns import value_of
from dafny_binding.execute.contract import STEPS, CompiledContract, Formal, Input, Output
from dafny_binding.execute.quantifiers import formulas
from dafny_binding.execute.quantifiers.formulas import Fact, Formula, Junction, Quantified, all_of
from dafny_binding.execute.representation import Constants, constants
from dafny_binding.execute.runtime.literals import literal
from dafny_binding.execute.runtime.sorts import EMPTY, Sort, Variant
from dafny_binding.execute.runtime.values import NULL, Data, Value, references, repeated
from dafny_binding.execute.search.budget import BUDGET
from dafny_binding.execute.search.overwrites import Overwrite, overwrites
from dafny_binding.semantics.names.signatures import signature
from dafny_binding.syntax import nodes as n

_MAX_LITERALS = 12
_MAX_GUARDS = 40
_MAX_ELEMENTS = 4
_MAX_NESTING = 2
_MAX_FILLED = 10_000
_DEFAULT_STEPS = 200
"""Enough for an error with its causes, and too few for the state of a system."""
_SOME_TEXT = tuple(b"error")
"""For a message that may be anything but empty."""


class TrivialBody(NamedTuple):
    """A body that returns constants or inputs. `returns` has the source of each result, and `terms` its meaning."""

    returns: tuple[str, ...]
    terms: tuple[Operand, ...]
    output: Callable[[Input], Output]
    overwrite: Overwrite | None = None


class _Choice(NamedTuple):
    text: str
    term: Operand
    value: Callable[[Input], Value]


class _Wrapper(NamedTuple):
    text: str
    wrap: Callable[[Value], Value]


def trivial_bodies(contract: CompiledContract) -> list[TrivialBody]:
    if contract.symbol.kind == "constructor":
        return []
    literals = constants(contract.symbol, "ensures")
    if not contract.inputs:
        # It names a real number, such as pi, within a tolerance, and its right body is that literal.
        literals = evolve(literals, reals=())
    choices = [_choices(contract, formal, literals) for formal in contract.results]
    if len(choices) > 1:
        choices = [options[: max(2, round(BUDGET.trivial_bodies ** (1 / len(choices))))] for options in choices]
    return [_body(chosen) for chosen in islice(product(*choices), BUDGET.trivial_bodies)]


def overwriting_bodies(contract: CompiledContract) -> list[TrivialBody]:
    """Trivial bodies that also store a constant in one place."""
    if not contract.modifies:
        return []
    literals = constants(contract.symbol, "ensures")
    found = overwrites(contract, lambda sort, depth: _admitted(sort, _constants(sort, literals, depth)))
    pairs = product(trivial_bodies(contract)[:_MAX_LITERALS] if found else [], found)
    return [_overwriting(body, overwrite) for body, overwrite in islice(pairs, BUDGET.trivial_bodies)]


def guards(contract: CompiledContract) -> list[Formula]:
    """For each part of the postcondition about the outputs, what the input must satisfy for that part to matter.

    Call it inside an attempt.
    """
    outputs = frozenset([slot_of(formal.term) for formal in contract.results])
    if contract.modifies:
        outputs |= {HEAP}
    broken = [formulas.negated(formulas.formula(condition.term)) for condition in contract.ensures]
    return list(islice((guard for part in broken for guard in _guards(part, outputs)), _MAX_GUARDS))


def objections(contract: CompiledContract, body: TrivialBody) -> list[Formula]:
    """For each part of the postcondition, what the input must satisfy for this body to fail it.

    Call it inside an attempt.
    """
    context = contract.context.with_aliases(dict(zip(signature(contract.symbol).results, body.terms, strict=False)))
    context.result = context.result and body.terms[0]
    claims = [formulas.formula(context.term(condition.placed.clause.expressions[0])) for condition in contract.ensures]
    return [formulas.negated(part) for part in islice(formulas.conjuncts(all_of(claims)), _MAX_GUARDS) if part.slots]


def is_definition(contract: CompiledContract) -> bool:
    """Whether each result is equated with something about the inputs, so that looking for a second output is futile.

    Call it inside an attempt.
    """
    outputs = frozenset([slot_of(formal.term) for formal in contract.results])
    equated = set()
    for condition in contract.ensures:
        for part in formulas.equations(condition.term):
            sides = ((part.left, part.right), (part.right, part.left))
            equated.update([one.slot for one, other in sides if outputs.isdisjoint(other.slots)])
    return outputs <= equated and not contract.modifies


def _guards(broken: Formula, outputs: frozenset[int]) -> Iterator[Formula]:
    if outputs.isdisjoint(broken.slots):
        return
    if isinstance(broken, Junction) and not broken.every:
        for part in broken.parts:
            yield from _guards(part, outputs)
    elif isinstance(broken, Junction):
        parts = list(formulas.conjuncts(broken))
        if any(map(_is_false_literal, parts)):
            # As `case Err(_) => true` is, this part is never broken.
            return
        own = [part for part in parts if outputs.isdisjoint(part.slots)]
        inner = [all_of([*own, guard]) for part in parts for guard in _guards(part, outputs)]
        yield from inner
        if own and not inner:
            yield all_of(own)
    elif isinstance(broken, Quantified) and not broken.every:
        for guard in _guards(broken.body, outputs):
            yield Quantified(False, broken.variables, guard)
    elif not isinstance(broken, Quantified):
        for branch in formulas.branches(broken):
            if own := [part for part in formulas.conjuncts(all_of(branch)) if outputs.isdisjoint(part.slots)]:
                yield all_of(own)


def _is_false_literal(part: Formula) -> bool:
    if not isinstance(part, Fact) or not isinstance(part.term.node, n.Literal):
        return False
    return bool(value_of(part.term.node) != part.wanted)


def _body(chosen: tuple[_Choice, ...]) -> TrivialBody:
    returns, terms = tuple([choice.text for choice in chosen]), tuple([choice.term for choice in chosen])
    return TrivialBody(returns, terms, lambda given: Output(tuple([choice.value(given) for choice in chosen])))


def _overwriting(body: TrivialBody, overwrite: Overwrite) -> TrivialBody:
    return body._replace(
        output=lambda given: Output(body.output(given).values, overwrite.changes(given)), overwrite=overwrite
    )


def _admitted(sort: Sort, values: list[Value]) -> list[Value]:
    return [value for value in dict.fromkeys(values) if sort.machine.attempt(sort.admits, value, STEPS) is True]


def _choices(contract: CompiledContract, result: Formal, literals: Constants) -> list[_Choice]:
    sort = result.sort
    # An existence lemma that a constant record proves says nothing.
    has_cases = len(sort.cases) > 1 or contract.symbol.kind == "lemma"
    values = _constants(sort, literals) + (_default_cases(sort) if has_cases else [])
    fixed = [_constant(result, value) for value in dict.fromkeys(values)]
    usable = [(index, formal) for index, formal in enumerate(contract.inputs) if result.is_ghost or not formal.is_ghost]
    same = [_input(formal, index) for index, formal in usable if formal.sort.shape == sort.shape]
    is_plainest = sort.kind != "datatype" or not all(case.sorts for case in sort.cases)
    found = fixed[:1] + same + fixed[1:] if is_plainest else same + fixed
    if sort.kind == "datatype" and len(sort.cases) > 1:
        for index, formal in usable:
            found += [_wrapped(result, formal, index, w) for w in _wrappers(sort, formal, literals)[:_MAX_ELEMENTS]]
    if sort.kind == "seq" and (elements := _constants(sort.element, literals, depth=1)[:_MAX_ELEMENTS]):
        lengths = [(f"|{f.name}|", index, f) for index, f in usable if f.sort.kind == "seq"]
        lengths += [(f"{f.name}.Length", index, f) for index, f in usable if f.sort.rank == 1]
        found += [_filled(result, element, *length) for length in lengths for element in elements]
        sizes = [size for size in literals.integers[:_MAX_LITERALS] if 1 < size <= _MAX_FILLED] + [1]
        found += [_constant(result, _repetition(element, size)) for element in elements[:2] for size in sizes]
    return found


def _wrappers(sort: Sort, given: Formal, literals: Constants, depth: int = 0) -> list[_Wrapper]:
    """The ways to put an input into a case of a datatype whose other fields are constants, as in `NotFound(key)`."""
    if sort.shape == given.sort.shape:
        return [_Wrapper(given.name, lambda value: value)] if depth else []
    found = []
    for case in _small_cases(sort, depth):
        others = [_constants(part, literals, _MAX_NESTING - 1)[:1] for part in case.sorts]
        for at, part in enumerate(case.sorts):
            if all(others[:at] + others[at + 1 :]):
                fields = [options[0] if options else None for options in others]
                found += [_within(case, fields, at, inner) for inner in _wrappers(part, given, literals, depth + 1)]
    return found


def _within(case: Variant, fields: list[Value], at: int, inner: _Wrapper) -> _Wrapper:
    texts = [
        inner.text if position == at else literal(part, fields[position]) for position, part in enumerate(case.sorts)
    ]
    return _Wrapper(
        f"{case.symbol.name}({', '.join(texts)})",
        lambda value: Data(case.tag, (*fields[:at], inner.wrap(value), *fields[at + 1 :])),
    )


def _wrapped(result: Formal, given: Formal, index: int, wrapper: _Wrapper) -> _Choice:
    inner = given.term
    term = Operand.derived(result.term.context, result.sort, lambda frame: wrapper.wrap(inner.code(frame)), inner.slots)
    return _Choice(wrapper.text, term, lambda whole: wrapper.wrap(whole.values[index]))


def _filled(result: Formal, element: Value, length: str, index: int, like: Formal) -> _Choice:
    """A constant sequence that is as long as an input."""

    def of(other: Value) -> Value:
        return (element,) * (0 if other is NULL else len(other.cells if like.sort.rank else other))

    term = Operand.derived(result.term.context, result.sort, lambda frame: of(like.term.code(frame)), like.term.slots)
    text = f"seq({length}, _ => {literal(result.sort.element, element)})"
    return _Choice(text, term, lambda given: of(given.values[index]))


def _repetition(element: Value, length: int) -> Value:
    return repeated(element, length) if element.__class__ is int else (element,) * length


def _constant(result: Formal, value: Value) -> _Choice:
    term = Operand.derived(result.term.context, result.sort, lambda frame: value, frozenset())
    return _Choice(literal(result.sort, value), term, lambda given: value)


def _input(formal: Formal, index: int) -> _Choice:
    return _Choice(formal.name, formal.term, lambda given: given.values[index])


def _constants(sort: Sort, literals: Constants, depth: int = 0) -> list[Value]:
    kind = sort.kind
    if kind == "bool":
        return [False, True]
    if kind in ("int", "bv", "real"):
        return [0, 1, -1, *(literals.reals if kind == "real" else literals.integers)[:_MAX_LITERALS]]
    if kind == "char":
        return [ord(" "), *literals.characters[:_MAX_LITERALS]]
    if kind == "datatype":
        bare = [Data(case.tag) for case in sort.cases if not case.sorts][:_MAX_LITERALS]
        # A constant record is often right, as an initial state is. A constant case, such as an error, is not.
        return bare + (_with_payloads(sort, literals, depth) if depth or len(sort.cases) > 1 else [])
    if kind == "tuple" and depth < _MAX_NESTING:
        return list(islice(product(*[_constants(item, literals, depth + 1)[:2] for item in sort.items]), _MAX_LITERALS))
    if kind in ("array", "object") and sort.shape.nullable:
        return [NULL]
    if kind == "array" and not depth:
        return [sort.machine.allocate(sort, (), (0,) * sort.rank)]
    empty = [EMPTY[kind]] if kind in ("seq", "set", "multiset", "map") else []
    return empty + list([*literals.strings[:_MAX_LITERALS], _SOME_TEXT] if sort.is_string else ())


def _with_payloads(sort: Sort, literals: Constants, depth: int) -> list[Value]:
    found: list[Value] = []
    for case in _small_cases(sort, depth):
        options = [list(dict.fromkeys(_constants(part, literals, depth + 1))) for part in case.sorts]
        found += [Data(case.tag, fields) for fields in islice(product(*options), _MAX_LITERALS >> depth)]
    return found


def _default_cases(sort: Sort) -> list[Value]:
    """Each case with the default of every field, which reaches payloads of any depth, and those of subset types."""

    def filled(case: Variant) -> Value:
        return Data(case.tag, tuple([part.default() for part in case.sorts]))

    cases = [case for case in sort.cases[:_MAX_ELEMENTS] if case.sorts and sort not in case.sorts]
    made = [sort.machine.attempt(filled, case, _DEFAULT_STEPS) for case in cases]
    return [value for value in made if isinstance(value, Data) and not any(references([value], {}))]


def _small_cases(sort: Sort, depth: int) -> list[Variant]:
    """The constructors that have a few fields, none of which is of the datatype itself."""
    if sort.kind != "datatype" or depth >= _MAX_NESTING:
        return []
    return [c for c in sort.cases[:_MAX_LITERALS] if 0 < len(c.sorts) <= _MAX_ELEMENTS and sort not in c.sorts]
