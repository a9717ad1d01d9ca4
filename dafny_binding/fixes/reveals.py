"""The `reveal` statements without which Dafny could not prove a clause that calls an opaque function."""

from collections.abc import Iterable

from dafny_binding.fixes import layout
from dafny_binding.semantics.components import is_opaque
from dafny_binding.semantics.names.resolution import uses
from dafny_binding.semantics.names.signatures import implementation
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.suggestions.expressions import resolved
from dafny_binding.suggestions.spellings import spelling
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import walk
from dafny_binding.syntax.edits import Edit

_MOST_REACHED = 12
"""Of the functions that a clause leads to. An author who hides more than these reveals them by lemmas."""


def reveals(symbol: Symbol, clauses: Iterable[str]) -> list[Edit]:
    """The edit, if one is needed, that starts the body by revealing what these new postconditions rest on."""
    if symbol.routine.body is None:
        return []
    shown = _revealed(symbol)
    hidden = [f for f in _reached(symbol, clauses) if is_opaque(f) and implementation(f) and f.name not in shown]
    names = [name for function in hidden if (name := _name(function, symbol))]
    return [layout.add_first_statement(symbol, f"reveal {', '.join(f'{name}()' for name in names)};")] if names else []


def _reached(symbol: Symbol, clauses: Iterable[str]) -> list[Symbol]:
    parsed = filter(None, [resolved(symbol, text) for text in clauses])
    found = list(dict.fromkeys(named for clause in parsed for named in clause.mentioned if named.is_function))
    for function in found:
        callees = dict.fromkeys(use.symbol for use in uses(function) if use.symbol.is_function and not use.in_proof)
        found += [callee for callee in callees if callee not in found][: max(_MOST_REACHED - len(found), 0)]
    return [function for function in found if function is not symbol]


def _revealed(symbol: Symbol) -> set[str]:
    """The names that the body reveals already, by a statement or by the lemma that older versions of Dafny have."""
    statements = [node for node in walk(symbol.routine) if isinstance(node, n.Simple) and node.keyword == "reveal"]
    named = {node.name for each in statements for node in walk(each) if isinstance(node, n.Name | n.Member)}
    return named | {word.removeprefix("reveal_") for word in symbol.piece.words if word.startswith("reveal_")}


def _name(function: Symbol, symbol: Symbol) -> str | None:
    """None for a member of another object, and for one of an object that is still being constructed."""
    if function.is_static:
        return spelling(function, symbol)
    has_receiver = not symbol.is_static and symbol.kind != "constructor"
    return function.name if has_receiver and function.parent is symbol.parent else None
