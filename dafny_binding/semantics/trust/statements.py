"""The statements that have Dafny believe something."""

from collections.abc import Iterator
from typing import Literal
from weakref import WeakKeyDictionary

from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.trust.expectations import expectation
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import token_texts, walk

StatementKind = Literal[
    "assume",
    "assume-axiom",
    "expect",
    "run-time-check",
    "test",
    "bodyless-loop",
    "bodyless-forall",
    "only-assertion",
    "boogie-attribute",
]

_STATEMENT_WORDS = frozenset({"assume", "expect", "only", "verified_under"})
_LOOP_WORDS = frozenset({"while", "for"})
_WORDS = _STATEMENT_WORDS | _LOOP_WORDS | {"forall"}
_SIMPLE = frozenset({n.Claim, n.Assign, n.VarDecl, n.CallStmt, n.Simple})
_ASSERTION_ATTRIBUTES: dict[str, StatementKind] = {"only": "only-assertion", "verified_under": "boogie-attribute"}

# A file is parsed once and is in the world of every file that includes it, so what its text alone decides is kept.
_SCANNED: WeakKeyDictionary[d.Declaration, list[tuple[StatementKind, n.Node]]] = WeakKeyDictionary()


def assuming_statements(symbol: Symbol) -> list[tuple[StatementKind, n.Node]]:
    """Those in the declaration's own text, in their order."""
    if symbol.piece.words.isdisjoint(_WORDS):
        return []
    found = _SCANNED.get(symbol.declaration)
    if found is None:
        kinds = [(kind, node) for node in _candidates(symbol) if (kind := _kind(symbol, node))]
        found = _SCANNED[symbol.declaration] = sorted(kinds, key=lambda pair: pair[1].start)
    return [(expectation(symbol, node) if kind == "expect" else kind, node) for kind, node in found]


def _candidates(symbol: Symbol) -> Iterator[n.Node]:
    words = symbol.piece.words
    if not words.isdisjoint(_STATEMENT_WORDS) or _may_hide_statements(symbol):
        return walk(symbol.declaration)
    return _loops(symbol.routine.by_method or symbol.routine.body if symbol.is_routine else None)


def _kind(symbol: Symbol, node: n.Node) -> StatementKind | None:
    if isinstance(node, n.Claim):
        if node.keyword == "assert":
            return next(filter(None, [_ASSERTION_ATTRIBUTES.get(mark.name) for mark in node.attributes]), None)
        if isinstance(node.condition, n.Wildcard) or getattr(node.condition, "text", "") == "true":
            return None
        if node.keyword == "expect":
            return "expect"
        return "assume-axiom" if any(mark.name == "axiom" for mark in node.attributes) else "assume"
    if isinstance(node, n.VarDecl | n.Assign) and node.mode == "assume":
        # The tree does not keep the attributes of these.
        before_value = symbol.piece.text[node.start : node.values[0].start]
        return "assume-axiom" if "axiom" in token_texts(before_value.partition("assume")[2]) else "assume"
    if isinstance(node, n.VarDecl | n.Assign) and node.mode == "expect":
        return "expect"
    if isinstance(node, n.While | n.For) and node.body is None:
        is_skeleton = isinstance(node, n.While) and symbol.text(node.guard) == "..."
        return None if is_skeleton else "bodyless-loop"
    if isinstance(node, n.Forall) and node.body is None and node.clauses:
        return "bodyless-forall"
    return None


def _may_hide_statements(symbol: Symbol) -> bool:
    """Whether a `forall` statement with an `ensures`, or a loop within a proof, may stand anywhere in the text."""
    words, text = symbol.piece.words, symbol.piece.text
    if "forall" in words and text.find("ensures", text.find("forall")) >= 0:
        return True
    return not (words.isdisjoint(_LOOP_WORDS) or words.isdisjoint(("by", "calc", "forall")))


def _loops(body: n.Node | None) -> Iterator[n.Node]:
    """Those outside expressions and proofs, at a fraction of the cost of a full walk."""
    pending = [body]
    while pending:
        node = pending.pop()
        if isinstance(node, n.Block):
            pending += [inner for inner in reversed(node.statements) if inner.__class__ not in _SIMPLE]
        elif isinstance(node, n.While | n.For | n.Forall | n.Labeled | n.Framed):
            yield node
            pending.append(node.body)
        elif isinstance(node, n.If | n.WhileCases):
            pending += [getattr(node, "otherwise", None), *[branch.body for branch in reversed(node.branches)]]
        elif isinstance(node, n.Match):
            pending += [case.body for case in reversed(node.cases)]
