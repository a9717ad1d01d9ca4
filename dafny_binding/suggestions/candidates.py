"""All the candidate clauses for one component, likeliest first, before any is run."""

from attrs import evolve

from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import implementation, signature
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.model import BOOL
from dafny_binding.suggestions.functions import callees
from dafny_binding.suggestions.templates import Candidate, by_signature
from dafny_binding.suggestions.vocabulary import ClauseVocabulary
from dafny_binding.suggestions.weights import WEIGHTS
from dafny_binding.suggestions.written_clauses import from_proof, from_spec
from dafny_binding.syntax import builders as b
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import walk
from dafny_binding.syntax.fragments import parse_expression
from dafny_binding.syntax.operators import sides
from dafny_binding.syntax.printer import printed


def candidates(vocabulary: ClauseVocabulary, most_functions: int, width: int) -> list[Candidate]:
    symbol = vocabulary.symbol
    functions = callees(vocabulary, most_functions)
    found: dict[str, Candidate] = {}
    for candidate in sorted(by_signature(vocabulary, functions, width), key=lambda candidate: candidate.cost):
        found.setdefault(candidate.text, candidate)
    for written in [*from_proof(vocabulary, {f.symbol: f.cost for f in functions}), *from_spec(symbol)]:
        known = next((found.pop(text) for text in _spellings(written.text) if text in found), None)
        if known is not None and written.origin != "spec":
            saving = WEIGHTS.corroborated if known.origin == "signature" else 0
            written = evolve(written, text=known.text, cost=min(written.cost, known.cost - saving))
        found[written.text] = written
    helpers = set() if symbol.world.is_paired else _computing_with(symbol)
    ranked = [
        evolve(c, cost=c.cost + WEIGHTS.computed_with) if helpers & set(c.functions[:1]) else c for c in found.values()
    ]
    return sorted(ranked, key=lambda candidate: candidate.cost)


def _spellings(text: str) -> list[str]:
    """The ways to write the same equation: with `==` or `<==>`, and with its sides in either order."""
    parsed = parse_expression(text)
    if parsed is None:
        return [text]
    operands = [parsed.text(side) for side in sides(parsed.expression)]
    if len(operands) == 1:
        return [text, *operands]
    orders = (operands, operands[::-1])
    return [text, *[printed(b.binary(left, sign, right)) for sign in ("==", "<==>") for left, right in orders]]


def _computing_with(symbol: Symbol) -> set[Symbol]:
    """The functions with which the body computes values. That it returns what they do says little about it."""
    holder = implementation(symbol)
    body = holder.routine.body if holder else None
    if body is None:
        return set()
    found = resolution(symbol)
    found.part(body)
    steps = [s for s in walk(body) if isinstance(s, n.Assign | n.Simple) or (isinstance(s, n.VarDecl) and not s.ghost)]
    values = [body] if isinstance(body, n.Expr) else [value for step in steps for value in step.values]
    targets = [found.target(node) for value in values for node in walk(value)]
    is_decision = BOOL in (*signature(symbol).result_types, signature(symbol).result)
    return {t for t in targets if isinstance(t, Symbol) and (is_decision or signature(t).result != BOOL)}
