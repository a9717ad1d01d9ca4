"""A small, sound reasoner about contracts. What it cannot prove within its budget it takes to be unproved.

`translation`, built on `calls` and `frames`, turns expressions into the `terms` of `theories`; `search` refutes
formulas, with `linear` for their arithmetic, `products` for small factors, and `quantifiers` and `equalities` for their
consequences. `contract` asks the questions about whole clauses, `inquiry` those about their parts, and `promises`
whether anything can meet them.
"""

from dafny_binding.semantics.reasoner.contract import Premises, Triviality, triviality

__all__ = ["Premises", "Triviality", "triviality"]
