"""Samples from folders of solutions, with their specs and tests paired by patterns."""

import os
from collections.abc import Container, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from attrs import frozen

from dafny_binding.assessment.samples import Dataset, Sample
from dafny_binding.errors import InputError
from dafny_binding.sources import patterns
from dafny_binding.sources.loader import SPEC_SUFFIX, Loader
from dafny_binding.sources.paths import absolute, shown_path

_ANY_SOLUTION = "{id}.dfy"


@frozen
class Patterns:
    """`id` picks the solutions and names their fields. `spec` and `tests` are filled in with those."""

    id: str | None = None
    spec: str | None = None
    tests: str | None = None


class _Found(NamedTuple):
    path: str
    fields: dict[str, str]


def read_folders(given: Sequence[Path], chosen: Patterns, reports: Container[str]) -> Dataset:
    """Each of `given` is a folder or one solution. Several folders are a group each, unless there is `{group}`."""
    known = patterns.fields(chosen.id or _ANY_SOLUTION)
    for pattern in filter(None, (chosen.spec, chosen.tests)):
        if unknown := patterns.fields(pattern) - known:
            raise InputError(f"`{pattern}` uses `{{{min(unknown)}}}`, which `{chosen.id or _ANY_SOLUTION}` lacks")
    roots = list(dict.fromkeys(Path(absolute(path)) for path in given))
    folders = [root if root.is_dir() else root.parent for root in roots]
    common = _common_folder(folders)
    samples: dict[str, Sample] = {}
    passed_over = 0
    for root, folder in zip(roots, folders, strict=True):
        group = patterns.relative(root, common) if len(roots) > 1 and root != Path(common) and root == folder else None
        found, others = _solutions(root, chosen.id)
        found = [solution for solution in found if solution.path not in reports]
        if chosen.id is None:
            # A spec whose solution is missing is not itself a solution.
            shapes = [pattern for pattern in (chosen.spec, chosen.tests) if pattern and pattern != _ANY_SOLUTION]
            others |= {path for path, _ in found if any(_match_end(shape, path) for shape in shapes)}
            found = [solution for solution in found if solution.path not in others]
        specs, tests = (_paired(pattern, found, folder) for pattern in (chosen.spec, chosen.tests))
        paired = {*specs, *tests}
        passed_over += len(others - paired)
        count = len(samples)
        for (path, fields), spec, test in zip(found, specs, tests, strict=True):
            if path not in paired:
                name = fields.get("id") if chosen.id else None
                samples[path] = Sample(
                    id=name or os.path.splitext(patterns.relative(path, folder))[0],  # noqa: PTH122
                    problem=fields.get("problem"),
                    group=fields.get("group", group),
                    solution=Path(path),
                    spec=Path(spec) if spec else None,
                    # A sample may lack tests, but one that lacks its spec would be judged by a laxer rule.
                    tests=Path(test) if test and Path(test).exists() else None,
                    folder=common,
                )
        if len(samples) == count and not any(path in samples for path, _ in found):
            raise InputError(f"{shown_path(root)}: no solution matches `{chosen.id or '*.dfy'}`")
    notes = [f"Dafny files that the patterns leave out, and are no samples: {passed_over:,}."]
    name = ", ".join(root.name for root in roots[:3]) + ", ..." * (len(roots) > 3)
    return Dataset(name, partial(iter, list(samples.values())), tuple(notes) if passed_over else ())


def _common_folder(folders: list[Path]) -> str:
    try:
        return os.path.commonpath(folders)
    except ValueError:  # On Windows, they can be on different drives.
        return str(folders[0])


def _solutions(root: Path, id_pattern: str | None) -> tuple[list[_Found], set[str]]:
    """The files that are samples, and the Dafny files that are neither those nor sibling specs."""
    pattern = (id_pattern or _ANY_SOLUTION).replace("\\", "/").removeprefix("./")
    loader = Loader()
    found, others = [], set()
    for path in files_below(root) if root.is_dir() else [str(root)]:
        if path.lower().endswith(SPEC_SUFFIX):
            continue
        name = os.path.basename(path)  # noqa: PTH119
        fields = patterns.match(pattern, name) if "/" not in pattern else _match_end(pattern, path)
        if fields is not None:
            found.append(_Found(path, fields))
        elif patterns.is_dafny(name):
            others.add(path)
    specs = {loader.config(os.path.dirname(path)).spec_of(path) for path, _ in found}  # noqa: PTH120
    return [solution for solution in found if solution.path not in specs], others - specs


def _match_end(pattern: str, path: str) -> dict[str, str] | None:
    return patterns.match("**/" + pattern.lstrip("/"), path.replace(os.sep, "/"))


def files_below(root: Path) -> Iterator[str]:
    """All that are not hidden, in a fixed order."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{shown_path(error.filename)}: {error.strerror}, so its samples cannot be counted")

    for parent, folders, names in os.walk(root, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (os.path.join(parent, name) for name in sorted(names) if not name.startswith("."))  # noqa: PTH118


def _paired(pattern: str | None, found: list[_Found], folder: Path) -> Sequence[str | None]:
    """A relative pattern starts from the first of three folders in which it finds anything."""
    if pattern is None or not found:
        return [None] * len(found)
    names = [patterns.filled(pattern, fields).replace("\\", "/") for _, fields in found]
    for base in (folder, folder.parent, Path()):
        paths = [absolute(base / name) for name in names]
        if any(map(os.path.exists, paths)):
            return paths
    raise InputError(
        f"`{pattern}` finds no file: there is no {names[0]} in {shown_path(folder)}, beside it or in the working "
        "folder. --id-pattern says which part of a solution's name is its {id}"
    )
