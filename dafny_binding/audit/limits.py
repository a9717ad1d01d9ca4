"""How much an audit takes. Large published data sets have about 100,000 samples, of a few KB each."""

from dafny_binding.syntax.limits import MAX_FILE_BYTES

MAX_SAMPLES = 1_000_000
"""The rows of a manifest. Each is kept in memory as a few words."""

MAX_GROUPS = 100_000
"""More than this is a slip, such as taking the ids for the groups."""

MAX_ROW_CHARACTERS = 4 * MAX_FILE_BYTES
"""One row of a manifest, with room for the largest solution, spec and tests. Also JSON that must be read whole."""

MAX_NAME_CHARACTERS = 1_000
"""An id, a problem or a group, which are kept in memory. A longer one is cut, and ends with its hash."""

MAX_COMPARED_GROUPS = 50
"""The groups of which every pair is compared. A large leaderboard has a few dozen models."""
