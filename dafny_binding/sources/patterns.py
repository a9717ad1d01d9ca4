"""Path patterns, and the search of folders for Dafny files."""

import os
import re
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

from attrs import frozen

from dafny_binding.errors import InputError
from dafny_binding.sources import limits
from dafny_binding.sources.paths import shown_path

_PART = re.compile(r"\*\*/|\*\*|\*|\?|\{[A-Za-z_][A-Za-z0-9_]*\}|[^*?{]+|\{")
_FIELD = re.compile(r"\{([A-Za-z_][A-Za-z0-9_]*)\}")

_Values = tuple[tuple[str, str], ...]


@frozen
class _Step:
    """A wildcard or a field's name, with the plain text that follows it. A pattern's first step has text alone."""

    wildcard: str
    text: re.Pattern[str]
    is_field: bool
    is_repeated: bool


def match(pattern: str, path: str, *, stars_only: bool = False) -> dict[str, str] | None:
    """The text of each field, if the path matches. `*` and `{field}` match within one name, and `**` across folders.

    Each takes as much as it can, as in a regular expression. Unlike one, this never tries the same thing twice, so many
    wildcards do not take exponential time. Raises `InputError` if repeated fields make it slow all the same.
    With `stars_only`, `?` and `{` stand for themselves, as in a Dafny project.
    """
    steps = _steps(pattern, stars_only)
    pending: list[tuple[int, int, _Values, _Values]] = [(0, 0, (), ())]
    tried, work = set(), 0
    while pending:
        index, start, values, repeated = pending.pop()
        if index == len(steps):
            if start == len(path):
                return dict(values)
        elif (index, start, repeated) not in tried:
            tried.add((index, start, repeated))
            step = steps[index]
            ends = _ends(step, path, start, repeated)
            work += len(ends) + 1
            if work > limits.MAX_MATCH_STEPS:
                raise InputError(f"the pattern `{pattern[:80]}` takes too long to match; use fewer wildcards or fields")
            for end in ends:
                if text := step.text.match(path, end):
                    value = ((step.wildcard, path[start:end]),) if step.is_field else ()
                    bound = repeated + value if step.is_repeated else repeated
                    pending.append((index + 1, text.end(), values + value, bound))
    return None


def check(written: Collection[str], key: str, origin: str) -> None:
    """Raises `InputError` unless these entries of a TOML file can be paths or patterns."""
    where = f"{shown_path(origin)}: `{key}`"
    if len(written) > limits.MAX_PATTERNS:
        raise InputError(f"{where} has more entries than the limit of {limits.MAX_PATTERNS:,}")
    for entry in written:
        if len(entry) > limits.MAX_PATTERN_LENGTH:
            raise InputError(f"{where} has an entry longer than the limit of {limits.MAX_PATTERN_LENGTH:,} characters")
        if "\0" in entry:
            raise InputError(f"{where} has the character U+0000, which no path can hold")


def fields(pattern: str) -> set[str]:
    return set(_FIELD.findall(pattern))


def filled(pattern: str, values: dict[str, str]) -> str:
    return _FIELD.sub(lambda field: values[field[1]], pattern)


def relative(path: str | Path, folder: str | Path) -> str:
    """A path from a folder, with forward slashes, as patterns have them."""
    try:
        return os.path.relpath(path, folder).replace(os.sep, "/")
    except ValueError:  # On Windows, a path on another drive has no relative form.
        return Path(path).as_posix()


def is_dafny(name: str) -> bool:
    return name.lower().endswith(".dfy")


def dafny_files(
    folder: str | Path,
    skip: Callable[[str], bool] = lambda _: False,
    on_error: Callable[[OSError], None] | None = None,
) -> Iterator[str]:
    """The `.dfy` files below a folder, sorted. Hidden names and links to folders are passed over."""
    for parent, folders, names in os.walk(folder, onerror=on_error):
        prefix = parent.rstrip(os.sep) + os.sep
        folders[:] = sorted(name for name in folders if not name.startswith(".") and not skip(prefix + name))
        paths = [prefix + name for name in sorted(names) if is_dafny(name) and not name.startswith(".")]
        yield from (path for path in paths if not skip(path))


def _ends(step: _Step, path: str, start: int, repeated: _Values) -> Collection[int]:
    """Where a step's wildcard or field can end, nearest first."""
    if not step.wildcard:
        return [start]
    if step.wildcard == "**":
        return range(start, len(path) + 1)
    if step.wildcard == "**/":
        return list(accumulate((len(name) + 1 for name in path[start:].split("/")[:-1]), initial=start))
    slash = path.find("/", start)
    name_end = len(path) if slash < 0 else slash
    if step.wildcard == "*":
        return range(start, name_end + 1)
    if step.wildcard == "?":
        return [start + 1] if start < name_end else []
    if earlier := dict(repeated).get(step.wildcard):
        return [start + len(earlier)] if path.startswith(earlier, start) else []
    return range(start + 1, name_end + 1)


@lru_cache(maxsize=4 * limits.MAX_PATTERNS)
def _steps(pattern: str, stars_only: bool) -> tuple[_Step, ...]:
    wildcards, texts = [""], [""]
    for part in _PART.findall(pattern.replace("\\", "/").removeprefix("./")):
        if part.startswith("*") or (not stars_only and (part == "?" or _FIELD.fullmatch(part))):
            wildcards.append(part)
            texts.append("")
        else:
            texts[-1] += re.sub(r"\\\.dfy$", r"\\.(?i:dfy)", re.escape(part))
    steps = []
    for wildcard, text in zip(wildcards, texts, strict=True):
        is_field = wildcard.startswith("{")
        steps.append(
            _Step(wildcard.strip("{}"), re.compile(text), is_field, is_field and wildcards.count(wildcard) > 1)
        )
    return tuple(steps)
