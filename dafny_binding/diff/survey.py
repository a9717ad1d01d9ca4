"""Which declarations a change may have reached, each with its other version. Text that cannot matter is not parsed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from attrs import Factory, define

from dafny_binding.diff.sides import Side
from dafny_binding.engine.comparison.versions import TwoVersions, is_definition, is_redefined
from dafny_binding.errors import InputError
from dafny_binding.semantics.names.signatures import versions
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax import token_texts


class FilePair(NamedTuple):
    """The files that hold a declaration in the two versions. They differ if it has moved."""

    old: str
    new: str


@define
class Survey:
    """`suspects` has the bare names of the definitions whose meaning may have changed, directly or through others.

    `pairs` has every declaration that is edited, or that names a suspect.
    """

    edited_files: list[str] = Factory(list)
    pairs: dict[FilePair, list[TwoVersions]] = Factory(dict)
    added: list[Symbol] = Factory(list)
    removed: list[Symbol] = Factory(list)
    suspects: set[str] = Factory(set)
    problems: list[str] = Factory(list)


def survey(old: Side, new: Side) -> Survey:
    found = Survey(problems=[*old.problems, *new.problems])
    shared: list[str] = []
    for name in sorted(old.files.keys() | new.files.keys()):
        try:
            is_same = name in old.files and name in new.files and old.text(name) == new.text(name)
            for side in (old, new):
                if not is_same and name in side.files:
                    side.program(name)
        except InputError as error:
            found.problems.append(str(error))
        else:
            (shared if is_same else found.edited_files).append(name)
    matched = _matched(old, new, found)
    relinked = {name for name in found.edited_files if _links(old, name) != _links(new, name)}
    # Another file can reach a definition through the name of an import or a module.
    found.suspects.update(link[0] for name in relinked for link in _links(old, name) - _links(new, name) if link[0])
    for files, pair in matched:
        is_edited = pair.old.text() != pair.new.text()
        has_new_surroundings = files.new in relinked or files.old != files.new
        if is_definition(pair.old) and (has_new_surroundings or (is_edited and is_redefined(*pair))):
            found.suspects.update(_spellings(pair.old))
    for symbol in filter(is_definition, (*found.added, *found.removed)):
        found.suspects.update(_spellings(symbol))
    matched += _spread(old, new, shared, matched, found)
    for files, pair in matched:
        names_suspect = any(found.suspects.intersection(version.piece.words) for version in versions(pair.old))
        is_reached = files.new in relinked or files.old != files.new or names_suspect
        if is_reached or pair.old.text() != pair.new.text():
            found.pairs.setdefault(files, []).append(pair)
    return found


def declarations(side: Side, name: str) -> Iterator[Symbol]:
    """Those of a file that can have a contract, or that one can use."""
    symbols = side.program(name)[1].root.symbols.values() if name in side.files else ()
    return (symbol for symbol in symbols if symbol.name and (symbol.is_routine or is_definition(symbol)))


def _matched(old: Side, new: Side, found: Survey) -> list[tuple[FilePair, TwoVersions]]:
    """The declarations of the edited files, paired within a file, and then across files for those that have moved."""
    matched: list[tuple[FilePair, TwoVersions]] = []
    gone: dict[tuple[str, bool], list[tuple[str, Symbol]]] = {}
    fresh: list[tuple[str, Symbol]] = []
    for name in found.edited_files:
        before = {_key(symbol): symbol for symbol in declarations(old, name)}
        for key, symbol in {_key(symbol): symbol for symbol in declarations(new, name)}.items():
            if key in before:
                matched.append((FilePair(name, name), TwoVersions(before.pop(key), symbol)))
            else:
                fresh.append((name, symbol))
        for key, symbol in before.items():
            gone.setdefault(key, []).append((name, symbol))
    for name, symbol in fresh:
        if gone.get(_key(symbol)):
            earlier_name, earlier = gone[_key(symbol)].pop(0)
            matched.append((FilePair(earlier_name, name), TwoVersions(earlier, symbol)))
        else:
            found.added.append(symbol)
    found.removed += [symbol for left in gone.values() for _, symbol in left]
    return matched


def _spread(
    old: Side, new: Side, shared: list[str], matched: list[tuple[FilePair, TwoVersions]], found: Survey
) -> list[tuple[FilePair, TwoVersions]]:
    """Adds to the suspects every definition that names one, and gives the pairs of the unedited files that name any."""
    known = [pair.old for _, pair in matched if is_definition(pair.old)]
    unread, naming, searched = list(shared), [], set[str]()
    while fresh := found.suspects - searched:
        searched |= fresh
        mention = re.compile(rf"(?<![\w'])(?:{'|'.join(map(re.escape, sorted(fresh)))})(?![\w'])")
        for name in [
            name for name in unread if any(word in old.text(name) for word in fresh) and mention.search(old.text(name))
        ]:
            unread.remove(name)
            try:
                pairs = list(map(TwoVersions, declarations(old, name), declarations(new, name)))
            except InputError as error:
                found.problems.append(str(error))
                continue
            naming += [(FilePair(name, name), pair) for pair in pairs]
            known += [pair.old for pair in pairs if is_definition(pair.old)]
        for symbol in known:
            if not searched.isdisjoint(symbol.piece.words):
                found.suspects.update(_spellings(symbol))
    return naming


def _key(symbol: Symbol) -> tuple[str, bool]:
    return symbol.qualified_name, symbol.is_routine


def _spellings(symbol: Symbol) -> Iterator[str]:
    """The words by which a definition can be used."""
    yield from (symbol.name, f"{symbol.name}?")
    for constructor in symbol.constructors:
        yield from (constructor.name, f"{constructor.name}?")


def _links(side: Side, name: str) -> set[tuple[str, ...]]:
    """What decides the meaning of a file's names: its includes, imports, exports and modules."""
    symbols = side.program(name)[1].root.symbols.values() if name in side.files else ()
    kinds = d.Include | d.Import | d.Export | d.Module
    return {(s.name, s.parent.name, *token_texts(s.text())) for s in symbols if isinstance(s.declaration, kinds)}
