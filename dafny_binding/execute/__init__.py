"""Runs Dafny: contracts as predicates, bodies as functions, and the search for inputs and wrong outputs.

`contract.Contract` is one routine, compiled. `trials.Trials` finds inputs and outputs for it, and `judgement.judge`
draws the verdict. Nothing here knows of files or of diagnostics.
"""
