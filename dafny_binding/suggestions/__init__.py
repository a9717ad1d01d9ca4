"""Proposed `ensures` clauses. `rank.advise` is the way in, and `advice` has what it returns.

| Step | Modules |
|---|---|
| What a clause can speak of | `vocabulary` (values), `functions` (spec functions), `spellings` (their names here) |
| Candidates | `templates` and `arguments` (by types), `written_clauses` (from spec and proof), `candidates` (all) |
| Making one well-formed | `well_formedness`, `guards`, `expressions` |
| Testing and ordering them | `body_runs`, `rank`, `intent` (whether a broken one was meant) |
| Tuning | `weights`, `effort` |
"""
