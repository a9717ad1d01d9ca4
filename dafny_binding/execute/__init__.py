"""The evaluator: it runs contracts as predicates and bodies as functions, and searches for witnesses.

`contract` compiles one routine, and `verdict` judges it, in a `trial` that `shortcuts`, `breaches`, `ambiguities` and
`unbuilt` each take a stage of. From the bottom up, `runtime` has values and the machine, `compiler` and `quantifiers`
turn the tree into closures, and `search` finds inputs and outputs. Nothing here knows of files or of diagnostics.
"""
