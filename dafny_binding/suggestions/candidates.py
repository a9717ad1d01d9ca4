"""Every clause worth a look, likeliest first, before any is run."""

from attrs import evolve

from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import implementation, signature
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.model import BOOL
from dafny_binding.suggestions import expressions as x
from dafny_binding.suggestions.functions import callees
from dafny_binding.suggestions.templates import Candidate, by_signature
from dafny_binding.suggestions.vocabulary import Vocabulary
from dafny_binding.suggestions.written_clauses import from_proof, from_spec
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import walk

_RESTATES_BODY, _CORROBORATED = 0.5, 0.7


def candidates(vocabulary: Vocabulary, most_functions: int, width: int) -> list[Candidate]:
    symbol = vocabulary.symbol
    functions = callees(vocabulary, most_functions)
    found: dict[str, Candidate] = {}
    for candidate in sorted(by_signature(vocabulary, functions, width), key=lambda candidate: candidate.cost):
        found.setdefault(candidate.text, candidate)
    for hint in [*from_proof(vocabulary, {f.symbol: f.cost for f in functions}), *from_spec(symbol)]:
        known = next((found.pop(text) for text in _spellings(hint.text) if text in found), None)
        if known is not None and hint.origin != "spec":
            saving = _CORROBORATED * (known.origin == "signature")
            hint = evolve(hint, text=known.text, cost=min(hint.cost, known.cost - saving))
        found[hint.text] = hint
    helpers = set() if symbol.world.is_paired else _computing_with(symbol)
    ranked = [evolve(c, cost=c.cost + _RESTATES_BODY) if helpers & set(c.functions[:1]) else c for c in found.values()]
    return sorted(ranked, key=lambda candidate: candidate.cost)


def _spellings(text: str) -> list[str]:
    sides = x.sides(text)
    return [text, *[operator.join(order) for operator in (" == ", " <==> ") for order in (sides, sides[::-1])]]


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
