"""The configuration file, `dafny-binding.toml`. The nearest one wins, and none is needed."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from attrs import field, frozen

from dafny_binding.codes import CODES, SEVERITIES, Severity
from dafny_binding.errors import InputError
from dafny_binding.sources import patterns
from dafny_binding.sources.paths import absolute, shown_path
from dafny_binding.sources.toml import read_toml

CONFIG_NAME = "dafny-binding.toml"
FORMAT_VERSION = 1
MAX_BUDGET = 1000

_KEYS = ("version", "specs", "exclude", "libraries", "trusted", "severity", "seed", "budget")


@frozen
class Config:
    """The settings for a folder. `path` is None where there is no file. In `severities`, None turns a code off."""

    path: str | None = None
    specs: tuple[tuple[str, str], ...] = ()
    exclude: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()
    trusted: tuple[str, ...] = ()
    severities: Mapping[str, Severity | None] = field(factory=dict, hash=False)
    seed: int = 0
    budget: float = 1.0

    def excludes(self, path: str) -> bool:
        """Whether `exclude` leaves a path out.

        A pattern without a slash matches a name at any depth, and a folder's pattern covers what is in it.
        """
        if not self.exclude or self.path is None:
            return False
        below = patterns.relative(path, Path(self.path).parent)
        anchored = [p.strip("/") if "/" in p.rstrip("/") else "**/" + p.rstrip("/") for p in self.exclude]
        return any(patterns.match(p + tail, below) is not None for p in anchored for tail in ("", "/**"))

    def spec_of(self, path: str) -> str | None:
        """The spec that a pattern names for this solution, whether or not it exists."""
        folder = Path(self.path or "").parent
        for solution, spec in self.specs:
            if (values := patterns.match(solution, patterns.relative(path, folder))) is not None:
                return absolute(folder / patterns.filled(spec, values))
        return None


def read_config(path: str) -> Config:
    table, reader = read_toml(path), _Reader(path)
    for key in table:
        reader.one_of(key, _KEYS, "key")
    if table.get("version", FORMAT_VERSION) != FORMAT_VERSION:
        raise reader.error(f"`version` is {table['version']!r}, and this release reads version {FORMAT_VERSION}")
    seed, budget = table.get("seed", 0), table.get("budget", 1.0)
    if type(seed) is not int:
        raise reader.error("`seed` must be a whole number")
    if type(budget) not in (int, float) or not 0 < budget <= MAX_BUDGET:
        raise reader.error(f"`budget` must be a number above 0 and at most {MAX_BUDGET}")
    return Config(
        path=path,
        specs=reader.specs(table),
        exclude=reader.paths(table, "exclude"),
        libraries=reader.libraries(table),
        trusted=reader.strings(table, "trusted"),
        severities=reader.severities(table),
        seed=seed,
        budget=float(budget),
    )


class _Reader:
    def __init__(self, path: str) -> None:
        self.path = path

    def error(self, message: str) -> InputError:
        return InputError(f"{shown_path(self.path)}: {message}")

    def one_of(self, value: str, known: Collection[str], what: str) -> None:
        if value not in known:
            from difflib import get_close_matches

            close = get_close_matches(value, list(known), 1)
            advice = f"did you mean `{close[0]}`?" if close else f"use one of {', '.join(known)}"
            raise self.error(f"unknown {what} `{value}`; {advice}")

    def strings(self, table: dict[str, Any], key: str) -> tuple[str, ...]:
        value = table.get(key, [])
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise self.error(f'`{key}` must be a list of strings, such as ["a", "b"]')
        return tuple(value)

    def paths(self, table: dict[str, Any], key: str) -> tuple[str, ...]:
        written = self.strings(table, key)
        patterns.check(written, key, self.path)
        return written

    def pairs(self, table: dict[str, Any], key: str) -> dict[str, str]:
        value = table.get(key, {})
        if not isinstance(value, dict):
            raise self.error(f"`{key}` must be a table: a line `[{key}]`, then its entries")
        for name, item in value.items():
            if not isinstance(item, str):
                raise self.error(f"under `[{key}]`, the value of `{name}` must be a string")
        return value

    def specs(self, table: dict[str, Any]) -> tuple[tuple[str, str], ...]:
        pairs = self.pairs(table, "specs")
        patterns.check(pairs.keys(), "specs", self.path)
        patterns.check(pairs.values(), "specs", self.path)
        for solution, spec in pairs.items():
            if unknown := patterns.fields(spec) - patterns.fields(solution):
                raise self.error(f"the spec pattern `{spec}` uses `{{{min(unknown)}}}`, which `{solution}` lacks")
        return tuple(pairs.items())

    def libraries(self, table: dict[str, Any]) -> tuple[str, ...]:
        folders = [absolute(Path(self.path).parent / name) for name in self.paths(table, "libraries")]
        for folder in folders:
            if not Path(folder).is_dir():
                raise self.error(f"the library `{shown_path(folder)}` is not a folder")
        return tuple(folders)

    def severities(self, table: dict[str, Any]) -> dict[str, Severity | None]:
        levels: dict[str, Severity | None] = {"off": None, **{severity: severity for severity in SEVERITIES}}
        pairs = self.pairs(table, "severity")
        for code, level in pairs.items():
            self.one_of(code, CODES, "code")
            self.one_of(level, levels, "severity")
        return {code: levels[level] for code, level in pairs.items()}
