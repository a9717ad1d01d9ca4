"""The statements that have Dafny believe something."""

from collections.abc import Iterator
from typing import Literal
from weakref import WeakKeyDictionary

from dafny_binding.semantics.components import component
from dafny_binding.semantics.names.resolution import resolution, resolved
from dafny_binding.semantics.names.signatures import postconditions, signature
from dafny_binding.semantics.symbols import Symbol, per_symbol
from dafny_binding.semantics.vacuity.flow import THIS, sources
from dafny_binding.semantics.vacuity.outputs import depends_on, outputs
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
    return [(_expectation(symbol, node) if kind == "expect" else kind, node) for kind, node in found]


def promises_nothing(routine: Symbol) -> bool:
    """Whether a method neither has a postcondition nor owes one, as `Main` and tests do."""
    return not routine.is_function and not postconditions(routine) and component(routine).binding == "exempt"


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


def _expectation(symbol: Symbol, statement: n.Node) -> StatementKind:
    """The verifier assumes what an `expect` checks at run time. In a test that is the point."""
    if not symbol.is_routine:
        return "run-time-check"
    if promises_nothing(symbol):
        return "test"
    if not isinstance(statement, n.Claim):
        return "run-time-check"
    if component(symbol).binding == "exempt" and not symbol.is_function:
        # Whoever calls it takes its postcondition for proved.
        return "expect"
    if getattr(statement.condition, "text", "") == "false":
        return "expect" if statement in _outermost(symbol) else "run-time-check"
    resolved(symbol)
    found = sources(symbol, statement.condition)
    if (symbol.kind == "constructor" and THIS in found) or not found.isdisjoint(_copies_of_results(symbol)):
        return "expect"
    mentioned = any(depends_on(symbol, found, output) for output in outputs(symbol))
    return "expect" if mentioned else "run-time-check"


@per_symbol
def _copies_of_results(symbol: Symbol) -> set[n.Variable]:
    """The locals that are returned as they are, or are copied from a result, where something is promised of that."""
    body = symbol.routine.by_method or symbol.routine.body
    if body is None or not (postconditions(symbol) or symbol.is_function):
        return set()
    target, shape = resolution(symbol).target, signature(symbol)
    pending: list[object] = list(shape.results)
    copies: dict[object, list[object]] = {}
    for node in walk(body):
        if isinstance(node, n.Simple) and node.keyword == "return":
            pending += map(target, node.values)
        elif isinstance(node, n.VarDecl | n.Assign) and node.operator == ":=":
            receivers = node.patterns if isinstance(node, n.VarDecl) else map(target, node.targets)
            for receiver, value in zip(receivers, map(target, node.values), strict=False):
                copies.setdefault(receiver, []).append(value)
                copies.setdefault(value, []).append(receiver)
    found: set[n.Variable] = set()
    for variable in pending:
        if isinstance(variable, n.Variable) and variable not in found and variable not in shape.parameters:
            found.add(variable)
            pending += copies.get(variable, ())
    return found


@per_symbol
def _outermost(symbol: Symbol) -> frozenset[n.Stmt]:
    """The statements that every run of the body comes to, up to the first that may leave it."""
    body, found = symbol.routine.by_method or symbol.routine.body, set()
    for statement in body.statements if isinstance(body, n.Block) else ():
        found.add(statement)
        if any(isinstance(inner, n.Simple) and inner.keyword == "return" for inner in walk(statement)):
            break
    return frozenset(found)
