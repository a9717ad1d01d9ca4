"""Which of a project's or a library's files a program needs, so that its cost does not grow with the project."""

from collections.abc import Mapping, Sequence

from attrs import frozen

from dafny_binding.syntax import Entry, Source
from dafny_binding.syntax import declarations as d

_DEFAULT_MODULE = ""


@frozen
class Outline:
    """The names by which a file is tied to others. It is needed when it `offers` one that a file in use `wants`."""

    offers: frozenset[str]
    wants: frozenset[str]


@frozen(eq=False)
class Catalogue:
    """The files that a project or its libraries make available, indexed by the names that they offer."""

    outlines: Mapping[str, Outline]
    paths: frozenset[str]
    offered: Mapping[str, Sequence[str]]


def catalogue(outlines: Mapping[str, Outline]) -> Catalogue:
    offered: dict[str, list[str]] = {}
    for path, found in outlines.items():
        for name in found.offers:
            offered.setdefault(name, []).append(path)
    return Catalogue(outlines, frozenset(outlines), offered)


def outline(source: Source) -> Outline:
    offers: set[str] = set()
    wants: set[str] = set()
    for entry in source.entries:
        declaration = entry.declaration
        if isinstance(declaration, d.Module):
            # `import Std.Collections` brings `Std.Collections.Seq` with it.
            offers.update([declaration.name, *[name + ".*" for name in declaration.prefix]])
            wants.update(declaration.prefix)
        elif not isinstance(declaration, d.Include):
            # The default module pools its files, and names other modules without importing them.
            offers.add(_DEFAULT_MODULE)
            wants.add(_DEFAULT_MODULE)
            for member in (entry, *entry.members):
                wants |= member.piece.words if "." in member.piece.words else set()
    _add_imports(source.entries, wants)
    return Outline(frozenset(offers), frozenset(wants))


def _add_imports(entries: Sequence[Entry], wants: set[str]) -> None:
    for entry in entries:
        declaration = entry.declaration
        if isinstance(declaration, d.Import):
            wants.update(declaration.path, [declaration.path[-1] + ".*"])
        elif isinstance(declaration, d.Module):
            wants.update(declaration.refines)
            _add_imports(entry.members, wants)
