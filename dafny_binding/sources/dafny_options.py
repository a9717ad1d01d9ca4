"""The options of Dafny that choose the language, or how hard the solver tries.

None of them starts a program, writes a file or skips a proof, so they may come from a folder that nobody trusts.
"""

import re
from collections.abc import Mapping
from contextlib import suppress

from dafny_binding.errors import InputError
from dafny_binding.sources.toml import check_one_of

DafnyOptions = Mapping[str, bool | int | str]
"""Values by their names in `dfyconfig.toml`. A switch is a `bool`, a limit an `int`, a choice a `str`."""

STANDARD_LIBRARIES = "standard-libraries"

_SWITCHES = (
    *("allow-axioms", "allow-deprecation", "allow-external-contracts", "disable-nonlinear-arithmetic"),
    *("enforce-determinism", "general-newtypes", "ignore-indentation", "isolate-assertions", "manual-lemma-induction"),
    *("manual-triggers", "reads-clauses-on-methods", "referrers", "relax-definite-assignment", STANDARD_LIBRARIES),
    *("track-print-effects", "type-system-refresh", "unicode-char", "warn-contradictory-assumptions"),
    *("warn-missing-constructor-parentheses", "warn-redundant-assumptions", "warn-shadowing"),
)
# The counts are as large as Dafny can keep them. The verifier passes on a time of at most six digits.
_LIMITS = {"error-limit": 2**31 - 1, "resource-limit": 2**32 - 1, "verification-time-limit": 999_999}
_CHOICES = {
    "default-function-opacity": ("transparent", "autoRevealDependencies", "opaque"),
    "function-syntax": (
        *("3", "4", "migration3to4"),
        *("experimentalDefaultGhost", "experimentalDefaultCompiled", "experimentalPredicateAlwaysGhost"),
    ),
    "general-traits": ("legacy", "datatype", "full"),
    "quantifier-syntax": ("3", "4"),
}
_NAMES = sorted([*_SWITCHES, *_LIMITS, *_CHOICES])
_NUMBER = re.compile(r"[0-9]{1,10}(\.[0-9]{1,10})?(e\+?[0-9]{1,2})?")


def checked_options(given: Mapping[str, object]) -> DafnyOptions:
    """The options that a user gave us, as TOML values or as text. Raises `InputError` for an unknown name or value."""
    for name in given:
        check_one_of(name, _NAMES, "Dafny option")
    return {name: _value(name, value) for name, value in given.items()}


def language_options(given: Mapping[str, object]) -> DafnyOptions:
    """Those of a project's options that belong here and are valid. The verifier says what becomes of the rest."""
    options = {}
    for name in _NAMES:
        if name in given:
            with suppress(InputError):
                options[name] = _value(name, given[name])
    return options


def _value(name: str, value: object) -> bool | int | str:
    """Dafny reads each value from its text, so `3` and `"3"` are the same, and `10e6` is a whole number."""
    text = str(value).lower()
    if name in _LIMITS:
        if _NUMBER.fullmatch(text) and float(text).is_integer() and float(text) <= _LIMITS[name]:
            return int(float(text))
        raise InputError(f"the Dafny option `{name}` must be a whole number from 0 to {_LIMITS[name]:,}")
    if name in _CHOICES:
        if choice := next((choice for choice in _CHOICES[name] if choice.lower() == text), None):
            return choice
        raise InputError(f"the Dafny option `{name}` must be one of {', '.join(_CHOICES[name])}")
    if text not in ("true", "false"):
        raise InputError(f"the Dafny option `{name}` must be true or false")
    return text == "true"
