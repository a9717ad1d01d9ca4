"""Runs Dafny: contracts as predicates, bodies as functions, and the search for inputs and wrong outputs.

Nothing here knows of files or of diagnostics. From the top down:

| Modules | Job |
|---|---|
| `judgement`, `evidence` | The verdict on a contract, with its witnesses |
| `examples`, `fixtures`, `plain` | Tests, from JSON-like data and from Dafny |
| `inputs`, `outputs`, `trivial` | Inputs that meet the precondition; right outputs, mutants and trivial bodies |
| `repair`, `places`, `generation`, `texts`, `mutation` | Random values, changed until a formula holds |
| `contract`, `representation`, `printing`, `shapes` | One routine, compiled; its values as Dafny literals |
| `statements`, `assignments` | Method bodies to closures |
| `compiler` and the modules that it names | Expressions to closures |
| `quantifiers`, `domains`, `intervals`, `sweeps`, `formulas` | Quantifiers and their bounds |
| `context`, `sorts`, `machine`, `values` | Variables, types, budgets and values |

To try clauses on a routine that has none, take `Inputs(contract, ...).take`, `contract.run`, `Outputs(...).mutants` and
`contract.predicate`.
"""
