"""Proposed `ensures` clauses: the candidates, their guards, and their rank. `rank.advise` is the way in."""
