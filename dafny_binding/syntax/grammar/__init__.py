"""A recursive-descent parser for one run of tokens. Each module adds a layer of Dafny's grammar to the one before:
cursor, types, patterns, operands, expressions, statements, routines, declarations."""
