"""How much is read from disk. Large Dafny code bases have hundreds of files, and a few MB."""

MAX_PROGRAM_FILES = 10_000
"""The files of one program: what it includes, found or not, and what it needs of its project and libraries."""

MAX_PROGRAM_CHARACTERS = 64 << 20
"""The text of those files together."""

MAX_PROJECT_FILES = 20_000
"""The Dafny files that are searched for one project, or for one set of libraries."""

MAX_PROJECT_FOLDERS = 100_000
"""The folders of that search, so that a pattern such as `/**` does not walk a whole disk."""

MAX_LIBRARIES = 256
"""The `.doo` files of one program, whose text together has the limit of a program's, or its library projects."""

MAX_BASES = 32
"""The length of a chain of `base` projects."""

MAX_TOML_BYTES = 1 << 20
MAX_TOML_KEY_PARTS = 100
"""The parts of a key such as `a.b.c`. The standard library's reader needs memory by their square."""

MAX_PATTERNS = 10_000
"""The entries of one list or table of patterns. A generated project may name each of its files."""

MAX_PATTERN_LENGTH = 4_096
"""The longest path that Linux takes."""

MAX_MATCH_STEPS = 200_000
"""The work of matching one pattern against one path. An ordinary pair takes a few dozen steps."""
