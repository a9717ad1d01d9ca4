"""The library's call for a whole data set."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from attrs import evolve

from dafny_binding.assessment.samples import Dataset
from dafny_binding.audit.inputs.folders import Patterns, read_folders
from dafny_binding.audit.inputs.manifest import read_manifest
from dafny_binding.audit.inputs.shards import Shards, shards_in
from dafny_binding.audit.reports.folder import written
from dafny_binding.audit.run import Plan, Progress, run_audit
from dafny_binding.audit.summary import Audit
from dafny_binding.engine.options import DEFAULT_TIME_LIMIT, Options
from dafny_binding.errors import InputError
from dafny_binding.sources.paths import absolute, shown_path
from dafny_binding.sources.patterns import is_dafny

AnyPath = str | os.PathLike[str]


def audit_dataset(
    source: AnyPath | Sequence[AnyPath],
    *,
    out: AnyPath | None = None,
    id_pattern: str | None = None,
    spec_pattern: str | None = None,
    tests_pattern: str | None = None,
    fields: Mapping[str, str] | None = None,
    static: bool = False,
    verify: bool | None = None,
    use_recorded: bool = True,
    dafny: AnyPath | None = None,
    trust_project: bool = False,
    seed: int | None = None,
    budget: float | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Audit:
    """Counts the funnel of a manifest, its shards, or folders of solutions, as `dafny-binding audit` does.

    With `out`, it writes the reports there, and takes over what an earlier call had done. `progress` is called with the
    number of samples that are done, how many of those were taken over, and the total.

    Raises `InputError` if the data set as a whole cannot be used. A bad sample is counted, and never raises.
    """
    if jobs is not None and jobs < 1:
        raise ValueError(f"jobs must be at least 1, not {jobs}")
    paths = [Path(source)] if isinstance(source, str | os.PathLike) else [Path(path) for path in source]
    plan = Plan(
        options=Options(static=static, seed=seed, budget=budget, time_limit=time_limit, trust_project=trust_project),
        verify=verify,
        use_recorded=use_recorded,
        dafny=None if dafny is None else os.fspath(dafny),
        out=None if out is None else Path(out),
        jobs=jobs,
        scheduler=scheduler,
    )
    dataset = _read(paths, Patterns(id_pattern, spec_pattern, tests_pattern), fields or {}, plan.out)
    return run_audit(dataset, plan, progress or (lambda *_: None))


def _read(paths: list[Path], patterns: Patterns, fields: Mapping[str, str], out: Path | None) -> Dataset:
    if not paths:
        raise InputError("there is nothing to audit: give a manifest or a folder")
    if missing := [path for path in paths if not os.path.exists(path)]:  # noqa: PTH110 (It never raises.)
        raise InputError(f"{shown_path(missing[0])}: no such file or folder")
    reports = written(out) if out else set()
    shards = _shards(paths, patterns, reports)
    if shards is None:
        if fields:
            raise InputError("--field is for a manifest; in a folder, --id-pattern names the fields")
        return read_folders(paths, patterns, reports)
    if replaced := [path for path in shards.paths if absolute(path) in reports]:
        raise InputError(f"{shown_path(replaced[0])} would be replaced by a report; use another folder for --out")
    if patterns != Patterns():
        raise InputError("patterns are for folders; a manifest names each sample's spec and tests itself")
    name = Path(absolute(paths[0])).name + (f" and {len(paths) - 1:,} more" if len(paths) > 1 else "")
    dataset = read_manifest(name, shards.paths, fields)
    if not shards.left_out:
        return dataset
    counts = f"{len(shards.left_out):,}, such as {shards.left_out[0].name}"
    return evolve(dataset, notes=(f"Files of data in another form than {shards.paths[0].name}, not read: {counts}.",))


def _shards(paths: list[Path], patterns: Patterns, reports: set[str]) -> Shards | None:
    """The files of the manifest, or None if the paths are solutions."""
    manifests = [path for path in paths if not path.is_dir() and not is_dafny(path.name)]
    if len(manifests) == len(paths):
        return Shards(tuple({absolute(path): path for path in paths}.values()))
    if manifests:
        raise InputError(f"{shown_path(manifests[0])} is taken as a manifest, which cannot be given beside solutions")
    if len(paths) == 1 and paths[0].is_dir() and patterns == Patterns():
        return shards_in(paths[0], reports)
    return None
