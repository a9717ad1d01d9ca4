"""Why an assumption may be acceptable."""

from collections.abc import Collection
from fnmatch import fnmatchcase
from typing import Literal

from dafny_binding.semantics.pairing.fingerprint import shape, signature_shape
from dafny_binding.semantics.pairing.spec import counterpart, is_declared_assumption, restates
from dafny_binding.semantics.symbols import Symbol, per_symbol
from dafny_binding.semantics.trust.assumptions import BENIGN, Assumption, assumptions, spaced_tokens
from dafny_binding.semantics.trust.expectations import promises_nothing

Excuse = Literal["test", "library", "configuration", "benign", "spec"]

UNREPORTED: frozenset[Excuse] = frozenset({"test", "library"})
"""The excuses of assumptions that are no concern of the user's. They get no finding and are not in the ledger."""


def excuse(assumption: Assumption, trusted: tuple[str, ...] = (), proved_files: Collection[str] = ()) -> Excuse | None:
    """`trusted` holds patterns, with `*`, for the qualified names of the declarations that the project accepts.

    `proved_files` has the paths of the files of libraries, for whose proofs their makers answer.
    """
    if assumption.kind == "test" or (assumption.kind == "may-diverge" and promises_nothing(assumption.symbol)):
        return "test"
    if assumption.symbol.unit.path in proved_files:
        return "library"
    if any(fnmatchcase(assumption.declaration, pattern) for pattern in trusted):
        return "configuration"
    if assumption.kind in BENIGN:
        return "benign"
    return "spec" if _is_declared_by_spec(assumption) else None


def _is_declared_by_spec(assumption: Assumption) -> bool:
    """An axiom that the solution has made stronger is no longer the spec's."""
    symbol, original = assumption.symbol, counterpart(assumption.symbol)
    if original is None or assumption.kind in ("hole", "only-elsewhere"):
        return False
    if assumption.kind in ("axiom", "extern") and is_declared_assumption(original):
        if symbol.is_routine and original.is_routine:
            return original is symbol or _claims_no_more(symbol)
        return spaced_tokens(symbol.text()) == spaced_tokens(original.text())
    is_explicit = assumption.kind == "assume-axiom" and shape(assumption.node) in _explicit_axioms(original)
    return is_explicit and _is_same_text(symbol)


@per_symbol
def _claims_no_more(copy: Symbol) -> bool:
    def contract(symbol: Symbol, keyword: str) -> set[object]:
        return {shape(*clause.expressions) for clause in symbol.routine.clauses if clause.keyword == keyword}

    original = counterpart(copy)
    assert original is not None
    if not restates(copy, original):
        return not contract(copy, "ensures")
    return (
        signature_shape(copy) == signature_shape(original)
        and contract(copy, "ensures") <= contract(original, "ensures")
        and contract(copy, "requires") >= contract(original, "requires")
    )


@per_symbol
def _explicit_axioms(original: Symbol) -> frozenset[object]:
    return frozenset([shape(found.node) for found in assumptions(original) if found.kind == "assume-axiom"])


@per_symbol
def _is_same_text(copy: Symbol) -> bool:
    original = counterpart(copy)
    if original is None or not (copy.is_routine and original.is_routine):
        return original is copy
    return shape(copy.routine.body) == shape(original.routine.body)
