"""The library's call for a diff."""

import os

from dafny_binding.diff.changes import contract_diff
from dafny_binding.diff.results import ContractDiff
from dafny_binding.diff.sides import open_sides
from dafny_binding.engine.files import Loading
from dafny_binding.engine.options import DEFAULT_TIME_LIMIT, Options
from dafny_binding.host import collector_paused, recursive

PathOrRevision = str | os.PathLike[str]


def diff_contracts(
    base: PathOrRevision,
    head: PathOrRevision | None = None,
    *,
    verify: bool = False,
    dafny: str | os.PathLike[str] | None = None,
    seed: int | None = None,
    budget: float | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
) -> ContractDiff:
    """What a change does to contracts, as `dafny-binding diff` says it with the same options.

    Each side is a file, a folder or a git revision, and `head` is the working tree by default. With `verify`, Dafny is
    asked for the proofs that the reasoner does not find. Raises `InputError` if a side cannot be found.
    """
    setting, toolchain = None if dafny is None else os.fspath(dafny), None
    if verify:
        from dafny_binding.engine.toolchain import find_toolchain

        toolchain = find_toolchain(setting)
    options = Options(seed=seed, budget=budget, toolchain=toolchain, time_limit=time_limit)
    return diff_with(os.fspath(base), None if head is None else os.fspath(head), options, Loading(setting))


@recursive
def diff_with(base: str, head: str | None, options: Options, loading: Loading) -> ContractDiff:
    with collector_paused(), open_sides(base, head, loading) as (old, new):
        return contract_diff(old, new, options)
