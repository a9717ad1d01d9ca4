"""What names and types mean.

A `World` holds a `Symbol` for each declaration of a program and its spec, and follows edits. Facts are plain
functions of a symbol, cached with `per_symbol` until an edit touches something that it mentions, however indirectly.

From the top down:

- `trust`: what is assumed and not proved. `vacuity`: contracts that say nothing.
- `reasoner`: what follows from a precondition.
- `components`: the gate. `pairing`: a solution beside its spec.
- `names`, `resolver` and `types`: what each name refers to, and its type.
- `world`, `invalidation` and `symbols`: the declarations, and the caching of facts about them.
"""
