"""The ledger, as a library call."""

import os

from attrs import evolve

from dafny_binding.engine.files import Loading, find_files
from dafny_binding.engine.ledger import ledger_of_files
from dafny_binding.engine.ledger_entries import Ledger
from dafny_binding.host import recursive


@recursive
def list_assumptions(*paths: str | os.PathLike[str]) -> Ledger:
    """All that Dafny believes without proof in these files and folders, and in what their proofs use.

    Each assumption is listed once, with its dependants in all the files. A file that cannot be read in full is named in
    `problems`, and the others are still read. Raises `InputError` for a configuration that cannot be used.
    """
    if not paths:
        raise TypeError("list_assumptions() takes at least one file or folder")
    loader = Loading().loader()
    files, problems = find_files(loader, [os.fspath(path) for path in paths])
    ledger = ledger_of_files(loader, files)
    return evolve(ledger, problems=(*problems, *ledger.problems))
