"""The Dafny files of a git revision, copied into a folder. Neither the working tree nor the index is touched."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from dafny_binding.errors import InputError

_SUFFIXES = (".dfy", ".dfyi", ".doo", ".toml")
_LINK, _SUBMODULE = "120000", "160000"


def repository_of(path: Path) -> Path | None:
    """The top folder of the working tree that holds a file or a folder."""
    folder = path if path.is_dir() else path.parent
    found = _git(folder, "rev-parse", "--show-cdup", may_fail=True)
    return None if found is None else Path(os.path.normpath(folder / os.fsdecode(found).strip()))


def tree_of(repository: Path, revision: str) -> str | None:
    found = _git(
        repository, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{tree}}", may_fail=True
    )
    return found.decode().strip() if found else None


def copy_tree(repository: Path, tree: str, folder: Path) -> None:
    """Writes the files that Dafny could read, with those of checked-out submodules. Raises `InputError`."""
    blobs: list[tuple[Path, str, str]] = []
    for entry in filter(None, (_git(repository, "ls-tree", "-r", "-z", "--full-tree", tree) or b"").split(b"\0")):
        details, _, name = os.fsdecode(entry).partition("\t")
        mode, _, identity = details.split()
        target = folder / name
        if ".." in PurePosixPath(name.replace("\\", "/")).parts or not target.is_relative_to(folder):
            raise InputError(f"the revision has a file named `{name}`, which is outside its repository")
        if mode == _SUBMODULE and (repository / name / ".git").exists():
            if inner := tree_of(repository / name, identity):
                copy_tree(repository / name, inner, target)
        elif name.lower().endswith(_SUFFIXES):
            blobs.append((target, mode, identity))
    contents = _contents(repository, [identity for _, _, identity in blobs])
    files, links = {}, {}
    for (target, mode, _), data in zip(blobs, contents, strict=True):
        if mode == _LINK:
            links[target] = Path(os.path.normpath(target.parent / os.fsdecode(data)))
        else:
            files[target] = data
    # A link becomes a copy of the file that it names, if the revision has that.
    files |= {link: files[named] for link, named in links.items() if named in files}
    for target, data in files.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(data)


def ignored(repository: Path, names: Sequence[str]) -> set[str]:
    """Those of these files that git ignores, by their paths from the repository's top."""
    listing = _git(repository, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory") or b""
    prefixes = tuple(os.fsdecode(name) for name in listing.split(b"\0") if name.endswith(b"/"))
    files = set(map(os.fsdecode, listing.split(b"\0")))
    return {name for name in names if name in files or name.startswith(prefixes)}


def _contents(repository: Path, identities: list[str]) -> list[bytes]:
    """Each answer is a line that ends with its size, the bytes, and a line end."""
    answers = _git(repository, "cat-file", "--batch", given="".join(f"{identity}\n" for identity in identities)) or b""
    contents, at = [], 0
    for identity in identities:
        start = answers.index(b"\n", at) + 1
        size = answers[at:start].split()[-1]
        if not size.isdigit():
            raise InputError(f"git does not have the object {identity}; fetch the revision in full")
        contents.append(answers[start : start + int(size)])
        at = start + int(size) + 1
    return contents


def _git(folder: Path, *arguments: str, given: str = "", may_fail: bool = False) -> bytes | None:
    try:
        done = subprocess.run(["git", "-C", folder, *arguments], input=given.encode(), capture_output=True, check=False)
    except OSError as error:
        raise InputError(f"a revision needs git, which could not be run: {error.strerror}") from None
    if done.returncode and not may_fail:
        raise InputError(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}")
    return None if done.returncode else done.stdout
