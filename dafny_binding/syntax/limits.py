"""How large and how deep a program may be, and how many of its faults are told.

The largest real files have some 20,000 lines, or 1 MB. The deepest tree in Dafny's own tests and libraries has about
40 levels. The page of `limit-exceeded` states these figures to users.
"""

MAX_FILE_BYTES = 32 * 1024 * 1024
"""A larger file of any kind is not even read into memory."""

MAX_SOURCE_CHARACTERS = 4_000_000
"""About 100,000 lines. The densest text takes some 200 bytes for each character, which this keeps under a gigabyte."""

MAX_DECLARATIONS = 50_000
"""In one file, with fields and the cases of datatypes. Each takes several kilobytes, however short it is."""

MAX_DECLARATION_TOKENS = 200_000
"""A declaration is parsed again whole after each edit in it, and this many tokens take about a second."""

MAX_TREE_DEPTH = 1_000
"""Room for a generated sum of hundreds of terms. It bounds the frames and threads that a recursive walker needs."""

MAX_TYPE_DEPTH = 64
"""Python compares and hashes types by a recursion of its own, which cannot move to a fresh stack."""

MAX_CONTAINER_DEPTH = 100
"""Modules inside modules. Each level lengthens every qualified name, and every search for a module, below it."""

MAX_NUMBER_DIGITS = 4_000
"""Python refuses to convert more than 4,300 digits, since the time grows with their square."""

MAX_PIECE_FAULTS = 20
"""In one declaration, so that one habit does not use up the file's share."""

MAX_FILE_FAULTS = 100
"""Nobody reads more, and a file that is not Dafny at all can have one for each character."""
