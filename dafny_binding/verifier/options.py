"""Decides which options reach Dafny, and spells its command line.

Options are allowed by name. One that is not named here is never passed on, so an option that a later Dafny adds cannot
skip proofs, start a program or write a file.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from attrs import frozen

from dafny_binding.verifier.installation import Dafny
from dafny_binding.verifier.request import Request

LOG_FILE = "log.csv"

_PROOF_LIMIT = "verification-time-limit"
_DEFAULT_PROOF_SECONDS = 30  # Dafny 4.11's own default. Older versions have none.

# These choose the language, or how hard the solver tries.
_HARMLESS = frozenset(
    {
        "allow-axioms",
        "allow-deprecation",
        "allow-external-contracts",
        "default-function-opacity",
        "disable-nonlinear-arithmetic",
        "enforce-determinism",
        "error-limit",
        "function-syntax",
        "general-newtypes",
        "general-traits",
        "ignore-indentation",
        "isolate-assertions",
        "manual-lemma-induction",
        "manual-triggers",
        "quantifier-syntax",
        "reads-clauses-on-methods",
        "referrers",
        "relax-definite-assignment",
        "resource-limit",
        "standard-libraries",
        "track-print-effects",
        "type-system-refresh",
        "unicode-char",
        "warn-contradictory-assumptions",
        "warn-missing-constructor-parentheses",
        "warn-redundant-assumptions",
        "warn-shadowing",
        _PROOF_LIMIT,
    }
)
# These start programs, load code, or add what is believed without proof.
_PATHS = frozenset({"library", "plugin", "prelude", "solver-path", "solver-plugin"})
_NEED_TRUST = _PATHS | {"solver-option"}
# These are common in project files and cannot change what is proved, so leaving them out is not worth a word.
_IRRELEVANT = frozenset(
    {
        *("allow-warnings", "warn-as-errors", "progress", "show-hints", "show-snippets", "verbose"),
        *("target", "output", "build", "include-runtime", "spill-translation", "translate-standard-library"),
        *("compile-suffix", "legacy-data-constructors", "legacy-module-names", "optimize-erasable-datatype-wrapper"),
        *("go-module-name", "outer-module", "python-module-name", "rust-module-name", "translation-record"),
    }
)

# The version from which an option is passed even if `--help` hides it.
_KNOWN_SINCE = {
    "allow-warnings": (4, 8),
    "function-syntax": (3, 13),
    "general-newtypes": (4, 5),
    "general-traits": (4, 2),
    "ignore-indentation": (4, 11),
    "manual-triggers": (4, 4),
    "plugin": (3, 13),
    "referrers": (4, 11),
    "solver-option": (4, 1),
    "solver-path": (3, 13),
    "standard-libraries": (4, 4),
    "type-system-refresh": (4, 1),
    "unicode-char": (3, 13),
    "warn-contradictory-assumptions": (4, 4),
    "warn-redundant-assumptions": (4, 4),
    _PROOF_LIMIT: (3, 13),
}


@frozen
class Invocation:
    command: tuple[str, ...]
    proof_seconds: int
    """The limit on each proof, or 0 for none."""
    ignored: tuple[str, ...]
    chosen: Mapping[str, Sequence[str]]
    """The arguments for each option that is passed on."""


class _Ignored(Exception):
    """Says why an option is not passed on."""


def invocation(dafny: Dafny, request: Request, roots: Sequence[str]) -> Invocation:
    chosen = {_PROOF_LIMIT: _spell(dafny, _PROOF_LIMIT, str(_DEFAULT_PROOF_SECONDS))}
    proof_seconds = _DEFAULT_PROOF_SECONDS
    ignored = []
    for name, value, folder, trusted in _wishes(request):
        try:
            values = _checked(name, value, folder, trusted=trusted or name in _HARMLESS)
            chosen[name] = [argument for text in values for argument in _spell(dafny, name, text)]
        except _Ignored as why:
            ignored.append(f"The option `{name}` was ignored: {why}.")
            continue
        if name == _PROOF_LIMIT:
            proof_seconds = int(values[0])

    if dafny.legacy:
        arguments = ["/compile:0", "/trace", *(["/verifyAllModules"] if request.verify_includes else []), *roots]
    else:
        arguments = ["verify", *roots]
        arguments += ["--verify-included-files"] if request.verify_includes else []
        arguments += ["--allow-warnings"] if _has(dafny, "allow-warnings") else []
        arguments += ["--progress", "Symbol"] if _names_progress(dafny) else []
        arguments += ["--log-format", f"csv;LogFileName={LOG_FILE}"]
    arguments += [argument for spelled in chosen.values() for argument in spelled]
    return Invocation((*dafny.command, *arguments), proof_seconds, tuple(ignored), chosen)


def _names_progress(dafny: Dafny) -> bool:
    # An earlier `--progress` takes no such value.
    return dafny.version >= (4, 10) and "progress" in dafny.options


def _wishes(request: Request) -> Iterator[tuple[str, object, Path, bool]]:
    """Each option with the folder that its paths start from and whether it is trusted. Later ones override."""
    if request.project is not None:
        for name, value in request.project.options.items():
            if name not in _IRRELEVANT and name not in request.options and (name != "cores" or request.trusted):
                yield name, value, request.project.path.parent, request.trusted
    for name, value in request.options.items():
        if name not in _IRRELEVANT:
            yield name, value, Path(), True


def _checked(name: str, value: object, folder: Path, *, trusted: bool) -> list[str]:
    if name not in _HARMLESS | _NEED_TRUST | {"cores"}:
        raise _Ignored("it is not among those known to leave every proof on and to write no file")
    if not trusted:
        raise _Ignored("only a trusted workspace may set it")
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # TOML reads `10e6` as a float.
    items = value if isinstance(value, list | tuple) and name in _NEED_TRUST else [value]
    if not all(isinstance(item, str | int | Path) for item in items):
        raise _Ignored(f"{value!r} is not a value for it")
    texts = [str(item).lower() if isinstance(item, bool) else str(item) for item in items]
    if name in _PATHS:
        return [str((folder / text).absolute()) for text in texts]
    pattern = r"[0-9]{1,6}" if name == _PROOF_LIMIT else r"\w[\w.+]*%?"
    if name not in _NEED_TRUST and not re.fullmatch(pattern, texts[0], re.ASCII):
        raise _Ignored(f"{value!r} is not a value for it")
    return texts


def _spell(dafny: Dafny, name: str, value: str) -> list[str]:
    if not dafny.legacy and _has(dafny, name):
        return [f"--{name}={value}"]
    if dafny.legacy:
        match name, value:
            case "verification-time-limit", _:
                return [f"/timeLimit:{value}"]
            case "solver-path", _:
                return [f"/z3exe:{value}"]
            case "disable-nonlinear-arithmetic", "true":
                return ["/noNLarith"]
            case "function-syntax", "3":
                return []
    if value == "false":
        return []  # What a Dafny does not have is already off.
    raise _Ignored(f"{dafny} does not have it")


def _has(dafny: Dafny, name: str) -> bool:
    return name in dafny.options or (name in _KNOWN_SINCE and dafny.version >= _KNOWN_SINCE[name])
