"""The modules under `Std`, which come with Dafny: whether a program needs them, and which files hold them."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from dafny_binding.sources.paths import absolute, stamp_of
from dafny_binding.syntax import Entry, File, token_texts
from dafny_binding.syntax import declarations as d

NOT_FOUND = (
    "Dafny's standard library was not found, so what comes from `Std` is unknown. Install Dafny 4.4 or later, "
    "set DAFNY to where it is, or list a DafnyStandardLibraries.doo under `libraries` in dafny-binding.toml."
)

_ROOT = "Std"
_QUALIFIER = re.compile(r"(?<!\. )\bStd \.")


def first_use(files: Sequence[File]) -> tuple[int, int] | None:
    """Where a program first names Dafny's `Std`, or None if it does not, or declares its own.

    The span is in the root, which is the first of the files. It is empty if only another file names `Std`.
    """
    mentioning = [file for file in files if _ROOT in file.source.text]
    if any(_declares(entry.declaration) for file in mentioning for entry in file.source.entries):
        return None
    for file in mentioning:
        for span in _uses(file.source.entries, 0):
            return span if file is files[0] else (0, 0)
    return None


def standard_files(main: str | Path) -> list[str]:
    """The library, and the part beside it that has `Std.FileIO` and the other modules that depend on the target."""
    path = Path(absolute(main))
    for_no_target = str(path.with_name(f"{path.stem}-notarget.doo"))
    return [str(path), for_no_target] if stamp_of(for_no_target) else [str(path)]


def _declares(declaration: d.Declaration) -> bool:
    if isinstance(declaration, d.Module) and declaration.prefix:
        return declaration.prefix[0] == _ROOT
    return declaration.name == _ROOT and not isinstance(declaration, d.Import)


def _uses(entries: Sequence[Entry], base: int, *, in_default_module: bool = True) -> Iterator[tuple[int, int]]:
    """The spans of the declarations that name `Std`. Only the default module can do so without an import."""
    for offset, piece, declaration, members in entries:
        if isinstance(declaration, d.Module):
            if any(_declares(member.declaration) for member in members):
                continue
            is_use = declaration.refines[:1] == (_ROOT,)
        elif isinstance(declaration, d.Import):
            is_use = declaration.path[0] == _ROOT
        else:
            mentions = in_default_module and _ROOT in piece.words
            is_use = mentions and _QUALIFIER.search(" ".join(token_texts(piece.text))) is not None
        if is_use:
            yield base + offset + declaration.name_start, base + offset + declaration.name_end
        inside = in_default_module and not isinstance(declaration, d.Module)
        yield from _uses(members, base + offset, in_default_module=inside)
