"""What each target needs, and whether it is here."""

import os
from typing import Literal

from attrs import frozen

from dafny_binding.generate.translation import cargo
from dafny_binding.generate.translation.results import MissingTool, Target
from dafny_binding.generate.translation.translator import check_version
from dafny_binding.verifier.discovery import find_dafny
from dafny_binding.verifier.installation import Dafny, DafnyUnavailable
from dafny_binding.verifier.processes import CouldNotRun, run

_PROBE_SECONDS = 30

DafnySetting = Dafny | str | os.PathLike[str] | None


@frozen
class Prerequisite:
    """`detail` says what was found, or how to get it. What is `on-demand` is downloaded by the first build."""

    name: str
    state: Literal["found", "on-demand", "missing"]
    detail: str


def prerequisites(target: Target, dafny: DafnySetting = None) -> tuple[Prerequisite, ...]:
    """Nothing is built or downloaded."""
    try:
        found = translating_dafny(dafny, target)
        translator = Prerequisite("Dafny", "found", f"{found} at {found.path}")
    except MissingTool as problem:
        translator = Prerequisite("Dafny", "missing", str(problem))
    if target == "rust":
        return translator, _cargo(), _crates()
    detail = "It comes with a Dafny that can translate, which writes it into each package."
    return translator, Prerequisite("Python runtime", translator.state, detail)


def translating_dafny(setting: DafnySetting, target: Target) -> Dafny:
    """Raises `MissingTool`."""
    if target not in ("rust", "python"):
        raise ValueError(f'the target is "rust" or "python", not {target!r}')
    try:
        dafny = setting if isinstance(setting, Dafny) else find_dafny(setting)
    except DafnyUnavailable as problem:
        raise MissingTool(str(problem)) from None
    check_version(dafny, target)
    return dafny


def _cargo() -> Prerequisite:
    try:
        path = cargo.find_cargo()
        answer = run([str(path), "--version"], {}, seconds=_PROBE_SECONDS)
    except (MissingTool, CouldNotRun) as problem:
        return Prerequisite("cargo", "missing", str(problem))
    words = " ".join(answer.output.split())[:200]
    if answer.status != 0:
        return Prerequisite("cargo", "missing", f'{path} does not work: "{words}". {cargo.HOW_TO_INSTALL}')
    return Prerequisite("cargo", "found", f"{words} at {path}")


def _crates() -> Prerequisite:
    names = ", ".join(cargo.CRATES)
    if folder := cargo.system_crates():
        return Prerequisite("crates", "found", f"{names} in {folder}")
    if cargo.has_downloaded_crates():
        return Prerequisite("crates", "found", f"{names} among cargo's downloads")
    packages = " ".join(f"librust-{name.replace('_', '-')}-dev" for name in cargo.CRATES)
    detail = f"The first build downloads {names}. With no network, on Debian or Ubuntu, install {packages}."
    return Prerequisite("crates", "on-demand", detail)
