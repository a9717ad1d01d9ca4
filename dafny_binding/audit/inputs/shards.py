"""A manifest that was published as a folder of files."""

from collections.abc import Container
from pathlib import Path

from attrs import frozen

from dafny_binding.audit.inputs.folders import files_below
from dafny_binding.audit.inputs.rows import suffix_of
from dafny_binding.sources.paths import absolute
from dafny_binding.sources.patterns import is_dafny

# A data set often comes in several forms at once, and with a `.json` that only describes it. So one form is read.
_FORMS = (".parquet", ".jsonl", ".ndjson", ".csv", ".tsv", ".json")


@frozen
class Shards:
    """The files of one manifest, in order. `left_out` has the files of data in other forms."""

    paths: tuple[Path, ...]
    left_out: tuple[Path, ...] = ()


def shards_in(folder: Path, reports: Container[str]) -> Shards | None:
    """None for a folder of solutions, which is one that has any Dafny file, or no file of data."""
    data = []
    for name in files_below(folder):
        if is_dafny(name):
            return None
        if suffix_of(Path(name)) in _FORMS and absolute(name) not in reports:
            data.append(Path(name))
    if not data:
        return None
    form = min(map(suffix_of, data), key=_FORMS.index)
    # `gzip --keep` and `gunzip --keep` leave a file beside its copy.
    unpacked = {path.with_name(f"{path.name}.gz") for path in data}
    chosen = {path for path in data if suffix_of(path) == form and path not in unpacked}
    return Shards(tuple(sorted(chosen)), tuple(path for path in data if path not in chosen))
