"""The values that a component's postcondition can speak of.

A cost says how unlikely an author is to write something. Costs add up, and a difference of 1 is worth noticing.
"""

from collections.abc import Iterator
from itertools import islice

from attrs import evolve, frozen

from dafny_binding.semantics.names.members import expand, fields, representation
from dafny_binding.semantics.names.resolution import Resolution, field_type, resolution
from dafny_binding.semantics.names.signatures import clauses, constructors, instantiation, self_type, signature
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.assignability import is_reference
from dafny_binding.semantics.types.model import BOOL, CHAR, NAT, Type
from dafny_binding.suggestions.spellings import is_shown, spelling, variable_names
from dafny_binding.syntax import children, walk
from dafny_binding.syntax import nodes as n

_VIEW, _FIELD, _SIZE, _SIZE_OF_OUTPUT, _CONSTANT, _LITERAL = 0.1, 0.9, 1.2, 2.5, 1.5, 1.8
_MOST_FIELDS = 8
_MOST_LITERALS = 3


@frozen
class Phrase:
    """`inputs` and `outputs` name the parameters that it is made from; one that is modified can be in either.

    `name` is matched against the names of a function's parameters, and `place` against their order. `functions` are
    those that it calls, the outermost first.
    """

    text: str
    type: Type
    name: str = ""
    inputs: frozenset[str] = frozenset()
    outputs: frozenset[str] = frozenset()
    cost: float = 0.0
    place: int | None = None
    functions: tuple[Symbol, ...] = ()
    is_mutable: bool = False
    """Whether it reads an array's elements or a `var`."""


@frozen
class Vocabulary:
    """`inputs` and `outputs` are what a complete contract would mention. `before` has the modified objects themselves,
    for use inside `old`."""

    symbol: Symbol
    terms: tuple[Phrase, ...]
    inputs: frozenset[str]
    outputs: frozenset[str]
    before: tuple[Phrase, ...]


def vocabulary(symbol: Symbol) -> Vocabulary:
    declared, changed = signature(symbol), modified(symbol)
    roots = [("this", self_type(symbol.owner))] if symbol.owner and not symbol.is_static else []
    roots += [
        (variable.name, found) for variable, found in zip(declared.parameters, declared.parameter_types, strict=True)
    ]
    results = [(variable.name, found) for variable, found in zip(declared.results, declared.result_types, strict=True)]
    if symbol.is_function and not results:
        results = [(own_call(symbol), declared.result)]
    terms: list[Phrase] = []
    before: list[Phrase] = []
    for place, (name, found) in enumerate(roots + results):
        is_result = place >= len(roots) or (name == "this" and symbol.kind == "constructor")
        given = Phrase(name, found, name, inputs=frozenset({name}), place=place)
        final = evolve(given, inputs=frozenset(), outputs=given.inputs)
        if is_result or name not in changed:
            whole = final if is_result else given
            terms += [whole, *_parts(symbol, whole)]
            continue
        before.append(given)
        terms += [final, *[part for part in _parts(symbol, final) if part.is_mutable]]
        terms += [_old(part) if part.is_mutable else part for part in _parts(symbol, given)]
    terms += [*_constants(terms), *_literals(symbol)]
    inputs, outputs = (frozenset(name for t in terms for name in getattr(t, side)) for side in ("inputs", "outputs"))
    return Vocabulary(symbol, tuple(terms), inputs, outputs, tuple(before))


def modified(symbol: Symbol) -> set[str]:
    """The parameters, and `this`, through which the routine may change something."""
    found = {"this"} if symbol.kind == "constructor" else set()
    owner = symbol.owner
    if owner and not symbol.is_function and owner.declaration.attribute("autocontracts", "@AutoContracts"):
        found.add("this")
    for _, clause in clauses(symbol, "modifies"):
        resolution(symbol).part(clause)
        found.update(
            name for node in walk(clause) if (name := root_name(symbol, node, resolution(symbol).target(node)))
        )
    return found


def mentions(vocabulary: Vocabulary, found: Resolution, node: n.Expr) -> tuple[frozenset[str], frozenset[str]]:
    """The inputs and the outputs that a resolved postcondition speaks of."""
    symbol, inputs, outputs = vocabulary.symbol, set[str](), set[str]()
    pending: list[tuple[n.Node, bool]] = [(node, False)]
    while pending:
        inner, is_old = pending.pop()
        is_length = isinstance(inner, n.Member) and inner.name.startswith("Length") and isinstance(inner.target, n.Name)
        is_old |= is_length or (isinstance(inner, n.Builtin) and inner.name == "old")
        name = root_name(symbol, inner, found.target(inner))
        if isinstance(inner, n.Call) and symbol.is_function and found.target(inner.callee) is symbol:
            outputs.update(vocabulary.outputs)
            continue
        if name is not None:
            is_input = name not in vocabulary.outputs or (is_old and name in vocabulary.inputs)
            (inputs if is_input else outputs).add(name)
        pending += [(child, is_old) for child in children(inner)]
    return frozenset(inputs), frozenset(outputs)


def root_name(symbol: Symbol, node: n.Node, target: object) -> str | None:
    """The parameter or result that a node names, or `this` if it names that or one of its members."""
    if isinstance(node, n.This) or (isinstance(node, n.FieldFrame) and node.target is None):
        return "this"
    if not isinstance(node, n.Name):
        return None
    if isinstance(target, Symbol):
        return None if target.is_static or target.owner is None or target in target.owner.constructors else "this"
    return node.name if target in signature(symbol).parameters + signature(symbol).results else None


def own_call(symbol: Symbol) -> str:
    """How a function's postcondition speaks of a result that has no name."""
    arguments = [f"{p.name} := {p.name}" if "nameonly" in p.modifiers else p.name for p in signature(symbol).parameters]
    return f"{spelling(symbol, symbol) or symbol.name}({', '.join(arguments)})"


def size(term: Phrase) -> str:
    return f"{term.text}.Length" if representation(term.type).rank else f"|{term.text}|"


def _parts(symbol: Symbol, whole: Phrase) -> Iterator[Phrase]:
    yield from _views(whole)
    for part in islice(_fields(symbol, evolve(whole, cost=_FIELD)), _MOST_FIELDS):
        yield part
        yield from _views(part)


def _views(whole: Phrase) -> Iterator[Phrase]:
    shape = expand(whole.type)
    if shape.rank == 1 and not shape.nullable:
        contents = Type("seq", shape.arguments)
        yield evolve(whole, text=f"{whole.text}[..]", type=contents, cost=whole.cost + _VIEW, is_mutable=True)
    if (shape.rank == 1 and not shape.nullable) or shape.name in ("seq", "set", "multiset", "map"):
        cost = whole.cost + (_SIZE_OF_OUTPUT if whole.outputs else _SIZE)
        yield evolve(whole, text=size(whole), type=NAT, name="length", cost=cost, place=None)


def _fields(symbol: Symbol, whole: Phrase) -> Iterator[Phrase]:
    shape = expand(whole.type)
    if shape.name == "tuple":
        yield from (evolve(whole, text=f"{whole.text}.{i}", type=t, name="") for i, t in enumerate(shape.arguments))
    if shape.symbol is None or shape.nullable or not is_shown(shape.symbol, symbol, in_full=True):
        return
    members = fields(shape.symbol) if is_reference(shape) else []
    found = [(field.name, field_type(field), field.kind == "var") for field in members if is_shown(field, symbol)]
    if len(cases := constructors(shape.symbol)) == 1:
        case = signature(cases[0])
        found = [(p.name, t, False) for p, t in zip(case.parameters, case.parameter_types, strict=True) if p.name]
    for name, declared, is_mutable in found:
        text = name if whole.text == "this" and name not in variable_names(symbol) else f"{whole.text}.{name}"
        yield evolve(whole, text=text, type=declared.substitute(instantiation(shape)), name=name, is_mutable=is_mutable)


def _old(term: Phrase) -> Phrase:
    return evolve(term, text=f"old({term.text})", name=f"old_{term.name}", place=None if term.place is None else -1)


def _constants(terms: list[Phrase]) -> list[Phrase]:
    """Where a recursion starts."""
    starts = [Phrase("0", NAT, "start", cost=_CONSTANT), Phrase("1", NAT, cost=_CONSTANT + 0.7)]
    starts += [Phrase(text, BOOL, cost=_CONSTANT + 1) for text in ("true", "false")]
    sequences = {expand(term.type): None for term in terms if term.outputs and expand(term.type).name == "seq"}
    return starts + [Phrase("[]", found, "acc", cost=_CONSTANT + 0.5) for found in sequences]


def _literals(symbol: Symbol) -> list[Phrase]:
    """The first few other numbers and characters of the body, as in `Power(2, n)` and `Count(s, ' ')`."""
    body = symbol.routine.body
    texts = dict.fromkeys(node.text for node in (walk(body) if body else ()) if isinstance(node, n.Literal))
    found = [text for text in texts if (text.isdecimal() and text not in ("0", "1")) or text.startswith("'")]
    return [Phrase(text, NAT if text.isdecimal() else CHAR, cost=_LITERAL) for text in found[:_MOST_LITERALS]]
