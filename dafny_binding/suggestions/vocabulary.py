"""The values that a component's postcondition can speak of."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from attrs import evolve, frozen

from dafny_binding.semantics.names.members import expand, fields, representation
from dafny_binding.semantics.names.resolution import Resolution, field_type, resolution
from dafny_binding.semantics.names.signatures import clauses, constructors, instantiation, self_type, signature
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.assignability import is_reference
from dafny_binding.semantics.types.model import BOOL, CHAR, NAT, Type
from dafny_binding.suggestions.spellings import is_shown, selection, spelling
from dafny_binding.suggestions.weights import WEIGHTS
from dafny_binding.syntax import builders as b
from dafny_binding.syntax import children, walk
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.printer import printed

# Each further value multiplies the argument lists to try.
_MOST_FIELDS = 8
_MOST_LITERALS = 3


@frozen(eq=False, slots=False)
class Phrase:
    """An expression that may become part of a clause, with its type and its cost (see `weights`).

    `inputs` and `outputs` name the parameters that it is made from; one that is modified can be in either. `name` is
    matched against the names of a function's parameters, and `place` against their order. `functions` are those that
    it calls, the outermost first.
    """

    tree: n.Expr
    type: Type
    name: str = ""
    inputs: frozenset[str] = frozenset()
    outputs: frozenset[str] = frozenset()
    cost: float = 0.0
    place: int | None = None
    functions: tuple[Symbol, ...] = ()
    is_mutable: bool = False
    """Whether it reads an array's elements or a `var`."""

    @cached_property
    def text(self) -> str:
        return printed(self.tree)


@frozen
class ClauseVocabulary:
    """The phrases from which one component's clauses are made.

    `inputs` and `outputs` are what a complete contract would mention. `before` has the modified objects themselves,
    for use inside `old`.
    """

    symbol: Symbol
    terms: tuple[Phrase, ...]
    inputs: frozenset[str]
    outputs: frozenset[str]
    before: tuple[Phrase, ...]


def vocabulary(symbol: Symbol) -> ClauseVocabulary:
    declared, changed = signature(symbol), modified(symbol)
    roots = [(b.name("this"), self_type(symbol.owner))] if symbol.owner and not symbol.is_static else []
    roots += [(b.name(p.name), found) for p, found in zip(declared.parameters, declared.parameter_types, strict=True)]
    results = [(b.name(r.name), found) for r, found in zip(declared.results, declared.result_types, strict=True)]
    if symbol.is_function and not results:
        results = [(own_call(symbol), declared.result)]
    terms: list[Phrase] = []
    before: list[Phrase] = []
    for place, (tree, found) in enumerate(roots + results):
        name = printed(tree)
        is_result = place >= len(roots) or (name == "this" and symbol.kind == "constructor")
        given = Phrase(tree, found, name, inputs=frozenset({name}), place=place)
        final = evolve(given, inputs=frozenset(), outputs=given.inputs)
        if is_result or name not in changed:
            whole = final if is_result else given
            terms += [whole, *_parts(symbol, whole)]
            continue
        before.append(given)
        terms += [final, *[part for part in _parts(symbol, final) if part.is_mutable]]
        terms += [_old(part) if part.is_mutable else part for part in _parts(symbol, given)]
    terms += [*_constants(terms), *_literals(symbol)]
    inputs = frozenset(name for term in terms for name in term.inputs)
    outputs = frozenset(name for term in terms for name in term.outputs)
    return ClauseVocabulary(symbol, tuple(terms), inputs, outputs, tuple(before))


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


def mentions(vocabulary: ClauseVocabulary, found: Resolution, node: n.Expr) -> tuple[frozenset[str], frozenset[str]]:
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


def own_call(symbol: Symbol) -> n.Expr:
    """How a function's postcondition speaks of a result that has no name."""
    parameters = signature(symbol).parameters
    names = [p.name if "nameonly" in p.modifiers else None for p in parameters]
    return b.call(spelling(symbol, symbol) or symbol.name, [p.name for p in parameters], names)


def size(term: Phrase) -> n.Expr:
    return b.member(term.tree, "Length") if representation(term.type).rank else b.cardinality(term.tree)


def _parts(symbol: Symbol, whole: Phrase) -> Iterator[Phrase]:
    yield from _views(whole)
    for part in islice(_fields(symbol, evolve(whole, cost=WEIGHTS.field)), _MOST_FIELDS):
        yield part
        yield from _views(part)


def _views(whole: Phrase) -> Iterator[Phrase]:
    """An array's contents, and a collection's size."""
    shape = expand(whole.type)
    if shape.rank == 1 and not shape.nullable:
        contents = Type("seq", shape.arguments)
        yield evolve(
            whole, tree=b.contents(whole.tree), type=contents, cost=whole.cost + WEIGHTS.array_contents, is_mutable=True
        )
    if (shape.rank == 1 and not shape.nullable) or shape.name in ("seq", "set", "multiset", "map"):
        cost = whole.cost + (WEIGHTS.size_of_output if whole.outputs else WEIGHTS.size_of_input)
        yield evolve(whole, tree=size(whole), type=NAT, name="length", cost=cost, place=None)


def _fields(symbol: Symbol, whole: Phrase) -> Iterator[Phrase]:
    shape = expand(whole.type)
    if shape.name == "tuple":
        for position, item in enumerate(shape.arguments):
            yield evolve(whole, tree=b.member(whole.tree, str(position)), type=item, name="")
    if shape.symbol is None or shape.nullable or not is_shown(shape.symbol, symbol, in_full=True):
        return
    members = fields(shape.symbol) if is_reference(shape) else []
    found = [(field.name, field_type(field), field.kind == "var") for field in members if is_shown(field, symbol)]
    if len(cases := constructors(shape.symbol)) == 1:
        case = signature(cases[0])
        found = [(p.name, t, False) for p, t in zip(case.parameters, case.parameter_types, strict=True) if p.name]
    for name, declared, is_mutable in found:
        tree = selection(whole.tree, name, symbol)
        yield evolve(whole, tree=tree, type=declared.substitute(instantiation(shape)), name=name, is_mutable=is_mutable)


def _old(term: Phrase) -> Phrase:
    return evolve(term, tree=b.old(term.tree), name=f"old_{term.name}", place=None if term.place is None else -1)


def _constants(terms: list[Phrase]) -> list[Phrase]:
    """The values with which a recursion may start."""
    starts = [Phrase(b.tree("0"), NAT, "start", cost=WEIGHTS.zero), Phrase(b.tree("1"), NAT, cost=WEIGHTS.one)]
    starts += [Phrase(b.tree(text), BOOL, cost=WEIGHTS.truth_value) for text in ("true", "false")]
    sequences = {expand(term.type): None for term in terms if term.outputs and expand(term.type).name == "seq"}
    return starts + [
        Phrase(n.Display(0, 0, "seq", ()), found, "acc", cost=WEIGHTS.empty_sequence) for found in sequences
    ]


def _literals(symbol: Symbol) -> list[Phrase]:
    """The first few other numbers and characters of the body, as in `Power(2, n)` and `Count(s, ' ')`."""
    body = symbol.routine.body
    if body is None:
        return []
    texts = dict.fromkeys(node.text for node in walk(body) if isinstance(node, n.Literal))
    found = [text for text in texts if (text.isdecimal() and text not in ("0", "1")) or text.startswith("'")]
    return [
        Phrase(b.tree(text), NAT if text.isdecimal() else CHAR, cost=WEIGHTS.literal_of_body)
        for text in found[:_MOST_LITERALS]
    ]
