"""What the editor may configure. What a team shares is in `dafny-binding.toml` instead."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from attrs import frozen

from dafny_binding.engine.options import MAX_BUDGET, Options

SECTION = "dafnyBinding"


@frozen
class Settings:
    """The editor's settings. Where `seed` or `budget` is None, the project's configuration decides."""

    verify: Literal["onChange", "onSave", "never"] = "onChange"
    dafny_path: str = ""
    official_dafny: tuple[str, str] | None = None
    """`dafny.version` and `dafny.cliPath` of the official extension, where it is installed."""
    warm_dafny: bool = True
    trusted: bool = False
    show_syntax_errors: bool = False
    show_verification_errors: bool = False
    run_contracts: bool = True
    seed: int | None = None
    budget: float | None = None

    @property
    def options(self) -> Options:
        return Options(seed=self.seed, budget=self.budget, trust_project=self.trusted)


def read_settings(*layers: object) -> tuple[Settings, list[str]]:
    """The settings, later layers first in rank, and a sentence for each entry that was left out.

    A layer is an object of settings, bare or under `dafnyBinding`. Only there is an unknown name a mistake, since some
    clients send the settings of every server to each.
    """
    values: dict[str, Any] = {}
    complaints = []
    for layer in layers:
        if not isinstance(layer, dict):
            continue
        section = layer.get(SECTION)
        for name, value in (section if isinstance(section, dict) else layer).items():
            key = _KEYS.get(name)
            if key is None:
                if isinstance(section, dict):
                    complaints.append(f"There is no setting `{name}`. The settings are {', '.join(_KEYS)}.")
            elif key.accepts(value):
                values[key.attribute] = tuple(value) if isinstance(value, list) else value
            elif value is not None:
                complaints.append(f"The setting `{name}` is ignored: it must be {key.expected}, not {value!r}.")
    return Settings(**values), complaints


class _Key(NamedTuple):
    attribute: str
    expected: str
    accepts: Callable[[Any], bool]


def _switch(attribute: str) -> _Key:
    return _Key(attribute, "true or false", lambda value: isinstance(value, bool))


def _is_pair(value: object) -> bool:
    return isinstance(value, list) and [type(item) for item in value] == [str, str]


_KEYS = {
    "verify": _Key("verify", "onChange, onSave or never", lambda value: value in ("onChange", "onSave", "never")),
    "dafnyPath": _Key("dafny_path", "a string", lambda value: isinstance(value, str)),
    "officialDafny": _Key("official_dafny", "a list of a version and a path", _is_pair),
    "warmDafny": _switch("warm_dafny"),
    "trusted": _switch("trusted"),
    "showSyntaxErrors": _switch("show_syntax_errors"),
    "showVerificationErrors": _switch("show_verification_errors"),
    "runContracts": _switch("run_contracts"),
    "seed": _Key("seed", "a whole number", lambda value: type(value) is int),
    "budget": _Key(
        "budget", f"above 0 and at most {MAX_BUDGET}", lambda v: type(v) in (int, float) and 0 < v <= MAX_BUDGET
    ),
}
