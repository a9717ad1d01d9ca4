"""Edits to a Dafny program that keep its meaning, and without which its Rust is wrong or does not build.

No edit adds a line, so Dafny's messages have the lines of the original.
"""

from collections.abc import Iterator
from itertools import count

from attrs import frozen

from dafny_binding.generate.translation.program import is_ghost, line_of
from dafny_binding.generate.translation.results import Obstacle
from dafny_binding.semantics.names.members import unfolded
from dafny_binding.semantics.names.resolution import resolved
from dafny_binding.semantics.names.signatures import constructors, signature
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.model import Type
from dafny_binding.semantics.world import World
from dafny_binding.syntax import children, nodes, walk
from dafny_binding.syntax.declarations import Field, Routine, TypeDeclaration
from dafny_binding.syntax.edits import Edit, edited
from dafny_binding.syntax.lexer import runs

RENAMED = {"crate": "crate_renamed", "super": "super_renamed"}
"""Dafny writes these as `r#crate` and `r#super`, which Rust forbids."""

_ZEROS = {"int": "0", "nat": "0", "real": "0.0", "bool": "false", "char": "'D'"}
_ZEROS |= {"seq": "[]", "set": "{}", "multiset": "multiset{}", "map": "map[]"}
_SCOPES = (
    *(nodes.Block, nodes.Branch, nodes.Case, nodes.For, nodes.Forall),
    *(nodes.Quantifier, nodes.Comprehension, nodes.Lambda, nodes.Let),
)
# A type that is defined through more than this is cyclic, which Dafny reports.
_MAX_TYPE_DEPTH = 20


@frozen
class Mended:
    text: str
    notes: tuple[str, ...]


@frozen
class _Mend:
    """The edits count from the start of the declaration's piece."""

    node: nodes.Node
    note: str
    edits: list[Edit]


def mended_for_rust(world: World) -> Mended:
    """Raises `Obstacle` for what would be wrong in Rust and has no mend."""
    text = world.root.source.text
    edits, notes = [], []
    for symbol in world.symbols():
        if isinstance(symbol.declaration, Routine | Field):
            for mend in (*_shadows(symbol, text), *_unfilled_arrays(symbol), *_counted_sets(symbol, text)):
                notes.append(f"line {line_of(symbol, mend.node)}: {mend.note}")
                edits += [Edit(symbol.offset + e.start, symbol.offset + e.end, e.text) for e in mend.edits]
    text = edited(text, edits)
    words = [pair for run in runs(text) for pair in zip(run.texts, run.starts, strict=True) if pair[0] in RENAMED]
    for word in dict(words):
        if RENAMED[word] in text:
            raise Obstacle(f"Rust cannot have the name `{word}`, and `{RENAMED[word]}` is taken")
        notes.append(f"`{word}` is renamed `{RENAMED[word]}`, since Rust cannot have that name")
    text = edited(text, [Edit(start, start + len(word), RENAMED[word]) for word, start in words])
    return Mended(text, tuple(notes))


def _shadows(symbol: Symbol, text: str) -> Iterator[_Mend]:
    """In Rust, a variable that shadows another overwrites it."""
    resolution = resolved(symbol)
    scopes = {
        variable: scope
        for variable, scope in _variables(symbol.declaration, symbol.declaration)
        if variable.name != "_" and resolution.target(variable) is None
    }
    names = [node for node in walk(symbol.declaration) if isinstance(node, nodes.Name)]
    namesakes: dict[str, list[nodes.Variable]] = {}
    for variable in scopes:
        namesakes.setdefault(variable.name, []).append(variable)

    def visible(name: str, place: int) -> list[nodes.Variable]:
        return [v for v in namesakes[name] if v.start < place < scopes[v].end]

    for name, variables in namesakes.items():
        fresh_names = _fresh_names(name, text)
        for variable in variables:
            if not visible(name, variable.start):
                continue
            fresh = next(fresh_names)
            mentions: list[nodes.Node] = [variable]
            for mention in names:
                if mention.name == name:
                    # What is not resolved, such as a trigger, means the nearest variable.
                    nearest = max(visible(name, mention.start), key=lambda v: v.start, default=None)
                    if (resolution.target(mention) or nearest) is variable:
                        mentions.append(mention)
            edits = [Edit(node.start, node.start + len(name), fresh) for node in mentions]
            yield _Mend(variable, f"`{name}` shadows another variable, and is renamed `{fresh}`", edits)


def _variables(node: nodes.Node, scope: nodes.Node) -> Iterator[tuple[nodes.Variable, nodes.Node]]:
    """Each variable that is declared, with the node at whose end it is forgotten."""
    if isinstance(node, nodes.Variable):
        yield node, scope
    for child in children(node):
        yield from _variables(child, node if isinstance(node, _SCOPES) else scope)


def _fresh_names(stem: str, text: str) -> Iterator[str]:
    return (name for number in count(2) if (name := f"{stem}_{number}") not in text)


def _unfilled_arrays(symbol: Symbol) -> Iterator[_Mend]:
    """In Rust, `new T[n]` is raw memory. The proof holds for any contents, so any value of the type will do."""
    if is_ghost(symbol):
        return
    for node in walk(symbol.declaration):
        if not isinstance(node, nodes.NewArray) or node.initializer or node.items is not None:
            continue
        if [symbol.text(length) for length in node.lengths] == ["0"]:
            continue
        item = resolved(symbol).type_of(node).argument(0)
        value = _any_value(item, _MAX_TYPE_DEPTH)
        if value is None:
            raise Obstacle(
                f"the array at line {line_of(symbol, node)} would be uninitialised in Rust; "
                "give it an initialiser, as in `new T[n](_ => value)`"
            )
        indices = "_" if len(node.lengths) == 1 else f"({', '.join(['_'] * len(node.lengths))})"
        yield _Mend(node, f"a new array is filled with {value}", [Edit(node.end, node.end, f"({indices} => {value})")])


def _any_value(found: Type, depth: int) -> str | None:
    """The text of a value, or None if none is sure to be of the type."""
    if depth == 0:
        return None
    if found.nullable:
        return "null"
    if found.symbol is None:
        if found.name != "tuple":
            return "0" if found.width is not None else _ZEROS.get(found.name)
        parts = [_any_value(part, depth - 1) for part in found.arguments]
        return None if None in parts else f"({', '.join(map(str, parts))})"
    declaration = found.symbol.declaration
    if found.symbol.kind == "datatype":
        return next((case.name for case in constructors(found.symbol) if not signature(case).parameters), None)
    if not isinstance(declaration, TypeDeclaration) or (base := unfolded(found)) is None:
        return None
    if declaration.witness is None:
        # Dafny has checked that such a type holds the first value of its base.
        return _any_value(base, depth - 1)
    return declaration.witness.text if isinstance(declaration.witness, nodes.Literal) else None


def _counted_sets(symbol: Symbol, text: str) -> Iterator[_Mend]:
    """Rust cannot infer the type of a comprehension whose size is taken at once."""
    if is_ghost(symbol):
        return
    fresh_names = _fresh_names("counted", text)
    pending: list[nodes.Node] = [symbol.declaration]
    while pending:
        node = pending.pop()
        if isinstance(node, nodes.Cardinality) and isinstance(node.operand, nodes.Comprehension):
            name = next(fresh_names)
            opening = Edit(node.start, node.start + 1, f"(var {name} := (")
            closing = Edit(node.end - 1, node.end, f"); |{name}|)")
            yield _Mend(node, "a comprehension is bound to a variable before it is counted", [opening, closing])
        is_proof = isinstance(node, nodes.Claim) and node.keyword != "expect"
        if not is_proof and not isinstance(node, nodes.Clause | nodes.Attribute | nodes.Calc):
            pending += children(node)
