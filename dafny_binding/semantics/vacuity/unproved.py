"""Postconditions that are taken on trust, and that nothing can meet."""

from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import PlacedClause, implementation, postconditions, signature
from dafny_binding.semantics.pairing.spec import assumes_false
from dafny_binding.semantics.reasoner.promises import Promises, Unmet
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.vacuity.claims import is_literally
from dafny_binding.syntax import nodes as n


def unmet_promise(symbol: Symbol, promises: Promises) -> Unmet | None:
    """Where a body has to prove its postconditions, it is for Dafny to say that it cannot."""
    ensures = [placed for placed in postconditions(symbol) if _is_trusted(symbol, placed)]
    ensures = [placed for placed in ensures if not resolution(symbol).part(placed.clause).unresolved]
    if not ensures or symbol.kind == "iterator":
        return None
    if not any(is_literally(clause.expressions[0], "false") for _, clause in ensures):
        return promises.unmet(ensures)
    # `ensures false` says of a method that it never returns, and of a lemma that its hypotheses never hold.
    if symbol.kind == "method" and "ghost" not in symbol.declaration.modifiers and not signature(symbol).results:
        return None
    return promises.unmet_on_small_input(ensures, wholly=True)


def _is_trusted(symbol: Symbol, placed: PlacedClause) -> bool:
    holder = implementation(symbol)
    if holder is None or any(mark.name == "axiom" for mark in placed.clause.attributes):
        return True
    switch = holder.declaration.attribute("verify", "@Verify")
    if switch and any(is_literally(argument, "false") for argument in switch.arguments):
        return True
    body = holder.routine.body
    steps = body.statements if isinstance(body, n.Block) else body.steps if isinstance(body, n.Let) else ()
    return any(map(assumes_false, steps))
