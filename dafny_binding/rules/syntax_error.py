"""`syntax-error` and `limit-exceeded`: text that was not read."""

from collections.abc import Iterator

from dafny_binding.rules.findings import Finding, Place
from dafny_binding.semantics.world import World


def syntax_error(world: World) -> Iterator[Finding]:
    for start, end, message, over_limit in world.root.source.faults:
        place = Place(world.root, start, end)
        if over_limit:
            yield Finding("limit-exceeded", f"{message}, so it is not checked. Split it up.", place)
        else:
            yield Finding("syntax-error", message, place)
