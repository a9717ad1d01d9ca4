"""Path patterns, and the search of folders for Dafny files."""

import os
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path

_PART = re.compile(r"\*\*/|\*\*|\*|\?|\{[A-Za-z_][A-Za-z0-9_]*\}|[^*?{]+|\{")
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_FIELD = re.compile(r"\{([A-Za-z_][A-Za-z0-9_]*)\}")


def match(pattern: str, path: str) -> dict[str, str] | None:
    """`*` and `{field}` match within one name, and `**` across folders. The result has each field's text."""
    found = _compiled(pattern).fullmatch(path)
    return found and found.groupdict()


def fields(pattern: str) -> set[str]:
    return set(_FIELD.findall(pattern))


def filled(pattern: str, values: dict[str, str]) -> str:
    return _FIELD.sub(lambda field: values[field[1]], pattern)


def relative(path: str | Path, folder: str | Path) -> str:
    """With forward slashes, as patterns have them."""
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


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> re.Pattern[str]:
    pieces, seen = [], set()
    for part in _PART.findall(pattern.replace("\\", "/").removeprefix("./")):
        if field := _FIELD.fullmatch(part):
            pieces.append(f"(?P={field[1]})" if field[1] in seen else f"(?P<{field[1]}>[^/]+)")
            seen.add(field[1])
        else:
            pieces.append(_WILDCARDS.get(part) or re.sub(r"\\\.dfy$", r"\\.(?i:dfy)", re.escape(part)))
    return re.compile("".join(pieces))
