"""The evaluator: it runs contracts as predicates and bodies as functions, and searches for witnesses.

`contract` compiles one routine, and `verdict` judges it. Nothing here knows of files or of diagnostics.
"""
