"""Clauses that are in no file: what their names mean, and whether two are the same."""

from functools import lru_cache

from attrs import frozen

from dafny_binding.semantics.names.resolution import Resolution
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import token_texts
from dafny_binding.syntax.fragments import Fragment, parse_expression
from dafny_binding.syntax.operators import sides


@frozen(eq=False)
class Resolved(Fragment):
    """An expression, resolved as if it were a component's postcondition. `mentioned` has the declarations it names."""

    found: Resolution
    mentioned: tuple[Symbol, ...]


def resolved(symbol: Symbol, clause: str | Fragment) -> Resolved | None:
    """The clause, resolved. None if it is not one expression, or has a name that means nothing there."""
    parsed = parse_expression(clause) if isinstance(clause, str) else clause
    if parsed is None:
        return None
    text, found = parsed.source, Resolution(symbol)
    part = found.part(n.Clause(0, len(text), "ensures", (parsed.expression,)))
    return None if part.unresolved else Resolved(text, parsed.expression, found, tuple([u.symbol for u in part.uses]))


@lru_cache(maxsize=2_048)
def canonical(text: str) -> tuple[str, ...]:
    """A key that is the same for `a == b`, `b == a` and `(a <==> b)`, whatever their layout."""
    parsed = parse_expression(text)
    texts = map(parsed.text, sides(parsed.expression)) if parsed else [text]
    return tuple(sorted(" ".join(token_texts(side)) for side in texts))
