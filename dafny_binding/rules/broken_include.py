"""`broken-include`: a file that the program needs is missing, unreadable or included in a circle."""

from collections.abc import Iterator

from dafny_binding.rules.findings import Finding, Place
from dafny_binding.semantics.world import World


def broken_include(world: World) -> Iterator[Finding]:
    for problem in world.program.problems:
        yield Finding("broken-include", problem.message, Place(world.root, problem.start, problem.end))
