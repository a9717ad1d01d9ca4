"""What names and types mean.

A `World` holds a `Symbol` for each declaration of a program and its spec, and follows edits. Facts are plain
functions of a symbol, cached with `per_symbol` until an edit touches something that it mentions, however indirectly.
"""
