"""Paths as a code host knows them."""

import os
from pathlib import Path

from dafny_binding.engine.files import absolute, shown_path


def checkout_path(path: str) -> Path:
    """The path from the working folder or, in GitHub Actions, from the repository's root."""
    file, workspace = Path(absolute(path)), os.environ.get("GITHUB_WORKSPACE")
    if not workspace or not file.is_relative_to(workspace):
        return Path(shown_path(file))
    # A checkout may be below the workspace. The outermost is the repository, and any within it a submodule.
    folders = [folder for folder in reversed(file.parents) if folder.is_relative_to(workspace)]
    return file.relative_to(next((folder for folder in folders if (folder / ".git").exists()), workspace))
