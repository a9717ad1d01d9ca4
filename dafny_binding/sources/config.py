"""The configuration file, `dafny-binding.toml`. The nearest one wins, and none is needed."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from attrs import field, frozen

from dafny_binding.codes import CODES, SEVERITIES, Severity
from dafny_binding.errors import InputError
from dafny_binding.sources import patterns
from dafny_binding.sources.dafny_options import DafnyOptions, checked_options
from dafny_binding.sources.paths import absolute, shown_path
from dafny_binding.sources.project import Available, is_compiled
from dafny_binding.sources.search import search
from dafny_binding.sources.toml import check_one_of, read_toml

CONFIG_NAME = "dafny-binding.toml"
FORMAT_VERSION = 1
MAX_BUDGET = 1000

_KEYS = ("version", "specs", "exclude", "libraries", "trusted", "severity", "seed", "budget", "dafny")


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
    dafny: DafnyOptions = field(factory=dict, hash=False)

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
        check_one_of(key, _KEYS, "key", path)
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
        dafny=reader.dafny_options(table),
    )


def configured_libraries(config: Config) -> Available:
    """What `libraries` names. Hidden files and folders are passed over. Raises `InputError`."""

    def is_hidden(path: str) -> bool:
        return Path(path).name.startswith(".")

    folders = [path for path in config.libraries if not is_compiled(path)]
    found = search(dict.fromkeys(folders), config.path or CONFIG_NAME, (".dfy",), is_hidden)
    return Available(tuple(path for path in found if not is_hidden(path)), tuple(filter(is_compiled, config.libraries)))


class _Reader:
    def __init__(self, path: str) -> None:
        self.path = path

    def error(self, message: str) -> InputError:
        return InputError(f"{shown_path(self.path)}: {message}")

    def dafny_options(self, table: dict[str, Any]) -> DafnyOptions:
        value = table.get("dafny", {})
        if not isinstance(value, dict):
            raise self.error("`dafny` must be a table: a line `[dafny]`, then its entries")
        try:
            return checked_options(value)
        except InputError as error:
            raise self.error(str(error)) from None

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
        paths = [absolute(Path(self.path).parent / name) for name in self.paths(table, "libraries")]
        for path in paths:
            if not is_compiled(path) and not Path(path).is_dir():
                raise self.error(f"the library `{shown_path(path)}` is not a folder or a .doo file")
        return tuple(paths)

    def severities(self, table: dict[str, Any]) -> dict[str, Severity | None]:
        levels: dict[str, Severity | None] = {"off": None, **{severity: severity for severity in SEVERITIES}}
        pairs = self.pairs(table, "severity")
        for code, level in pairs.items():
            check_one_of(code, CODES, "code", self.path)
            check_one_of(level, levels, "severity", self.path)
        return {code: levels[level] for code, level in pairs.items()}
