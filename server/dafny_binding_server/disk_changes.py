"""Notices changes on disk. Many clients watch no files, and none watches those outside its workspace."""

import asyncio
from collections.abc import Callable, Iterable
from pathlib import Path

from dafny_binding.engine.editor import CONFIG_NAME, PROJECT_NAME, TESTS_SUFFIX, tests_path
from dafny_binding.engine.files import stamp_of
from dafny_binding_server.workspace import Workspace

PATTERNS = ("**/*.{dfy,dfyi,doo}", f"**/*{TESTS_SUFFIX}", f"**/{{{CONFIG_NAME},{PROJECT_NAME}}}")
"""For a client that can watch. It is quicker than polling, and it sees a file that joins a project."""

_POLL_SECONDS = 1.0

FileStamp = tuple[int, int, int] | None


async def poll(workspace: Workspace, changed: Callable[[set[str]], None]) -> None:
    """Calls `changed` every second. A file counts when first seen too, as it may have changed since it was read."""
    known: dict[str, FileStamp] = {}
    while True:
        await asyncio.sleep(_POLL_SECONDS)
        stamps = await asyncio.to_thread(_stamps, _paths(workspace))
        paths = {path for path, found in stamps.items() if path not in known or known[path] != found}
        known = stamps
        changed(paths)


def tests_stamp(path: str | None) -> FileStamp:
    """The state of a program's file of tests."""
    return stamp_of(tests_path(path)) if path else None


def _stamps(paths: Iterable[str]) -> dict[str, FileStamp]:
    return {path: stamp_of(path) for path in paths}


def _paths(workspace: Workspace) -> set[str]:
    paths: set[str] = set()
    folders: set[Path] = set()
    for document in workspace.documents.values():
        if document.checked:
            paths |= document.checked.loaded.watched
        if document.path:
            paths.add(tests_path(document.path))
            folders.update(Path(document.path).parents)
        elif workspace.folder:
            folders.update((Path(workspace.folder), *Path(workspace.folder).parents))
    paths.update(str(folder / name) for folder in folders for name in (CONFIG_NAME, PROJECT_NAME))
    return paths - {document.path for document in workspace.documents.values()}
