"""Which of a project's or a library's files a program needs, so that its cost does not grow with the project."""

from collections.abc import Iterable, Mapping, Sequence

from attrs import frozen

from dafny_binding.syntax import KEYWORDS, Entry, Source
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax import nodes as n

_DEFAULT_MODULE = ""

MOST_POOLED_FILES = 200
"""Up to so many files with declarations outside any module all see each other, so that a suggestion can come from any.
That costs the square of their number, so with more, each gets only those that declare a name that it mentions."""


@frozen
class Outline:
    """The names by which a file is tied to others. It is needed when it `offers` one that a file in use `wants`.

    `declares` and `mentions` are the same for its declarations outside any module. An import there `is_felt_by_all`.
    """

    offers: frozenset[str]
    wants: frozenset[str]
    declares: frozenset[str] = frozenset()
    mentions: frozenset[str] = frozenset()
    is_felt_by_all: bool = False


@frozen(eq=False)
class Catalogue:
    """The files that a project or its libraries make available, indexed by the names that they offer or declare."""

    outlines: Mapping[str, Outline]
    paths: frozenset[str]
    offered: Mapping[str, Sequence[str]]
    declared: Mapping[str, Sequence[str]]

    def serving(self, wants: Iterable[str], mentions: Iterable[str]) -> list[str]:
        paths = [path for name in wants for path in self.offered.get(name, ())]
        if self.declared:
            paths += [path for name in mentions for path in self.declared.get(name, ())]
        return paths


def catalogue(outlines: Mapping[str, Outline]) -> Catalogue:
    offered: dict[str, list[str]] = {}
    declared: dict[str, list[str]] = {}
    for path, found in outlines.items():
        for name in found.offers:
            offered.setdefault(name, []).append(path)
    pooled = offered.get(_DEFAULT_MODULE, [])
    if len(pooled) > MOST_POOLED_FILES:
        offered[_DEFAULT_MODULE] = [path for path in pooled if outlines[path].is_felt_by_all]
        for path in pooled:
            for name in outlines[path].declares:
                declared.setdefault(name, []).append(path)
    return Catalogue(outlines, frozenset(outlines), offered, declared)


def outline(source: Source) -> Outline:
    offers: set[str] = set()
    wants: set[str] = set()
    pooled: list[Entry] = []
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
            pooled.append(entry)
            for member in (entry, *entry.members):
                wants |= member.piece.words if "." in member.piece.words else set()
    _add_imports(source.entries, wants)
    has_import = any(isinstance(entry.declaration, d.Import) for entry in pooled)
    return Outline(frozenset(offers), frozenset(wants), *_pooled_names(pooled), has_import)


def _pooled_names(entries: Sequence[Entry]) -> tuple[frozenset[str], frozenset[str]]:
    """What declarations outside any module declare, and what else they mention. A trait wants what extends it."""
    declares: set[str] = set()
    mentions: set[str] = set()
    for entry in entries:
        declaration = entry.declaration
        declares.add(declaration.name)
        mentions.update(entry.piece.words, *[member.piece.words for member in entry.members])
        if isinstance(declaration, d.TypeDeclaration):
            declares.update([declaration.name + "?", *[case.name for case in declaration.constructors]])
            declares.update(
                f"extends {parent.name}" for parent in declaration.parents if isinstance(parent, n.TypeName)
            )
    traits = {f"extends {entry.declaration.name}" for entry in entries if entry.declaration.kind == "trait"}
    # A case's name may be that of another file's function, or of another datatype's case.
    own = {entry.declaration.name for entry in entries}
    return frozenset(declares), frozenset((mentions - own - KEYWORDS) | traits)


def _add_imports(entries: Sequence[Entry], wants: set[str]) -> None:
    for entry in entries:
        declaration = entry.declaration
        if isinstance(declaration, d.Import):
            wants.update(declaration.path, [declaration.path[-1] + ".*"])
        elif isinstance(declaration, d.Module):
            wants.update(declaration.refines)
            _add_imports(entry.members, wants)
