"""`data/audit-1` is the folder that the first release wrote for `examples/dataset`."""

import json
import shutil
from pathlib import Path

import cattrs
import pytest

from dafny_binding import audit_dataset
from dafny_binding.assessment.measurement import Measurement
from dafny_binding.audit import backends
from tests.audit.support import EXAMPLE, records
from tests.dafny import DATA

pytestmark = pytest.mark.usefixtures("warm")

STORED = DATA / "audit-1"


def leaves(value, path=()):
    if not isinstance(value, dict):
        return {path: value}
    return {place: leaf for key, item in value.items() for place, leaf in leaves(item, (*path, key)).items()}


@pytest.fixture
def stored(project):
    project({})
    shutil.copytree(STORED, "out")


def summaries():
    return [leaves(json.loads(Path(folder, "summary.json").read_text())) for folder in (STORED, "out")]


def test_its_folder_is_taken_up_and_no_key_is_lost(stored):
    audit_dataset(EXAMPLE, out="out")
    before, after = summaries()
    assert {path for path in before.keys() - after.keys() if path[0] != "findings"} == set()
    same = ("schema", "id", "problem", "group", "solution", "spec", "verifier", "postcondition")
    corrected = {}
    for old, new in zip(records(STORED), records(), strict=True):
        assert (old.keys() - new.keys(), [old[key] for key in same]) == (set(), [new[key] for key in same])
        if old["binding"] != new["binding"]:
            corrected[old["id"]] = (old["binding"], new["binding"], new["binding_reason"].partition(":")[0])
    # The first release missed that this postcondition does not depend on the input.
    assert corrected == {"sly/abs": ("bound", "hollow", "ignored-input")}


def test_its_verdicts_are_counted_into_the_same_figures(stored, monkeypatch):
    """The rules have got sharper since, so each sample is given the result that it had then."""
    results = {old["solution"]["sha256"]: cattrs.structure(old, Measurement) for old in records(STORED)}
    monkeypatch.setattr(backends, "measure_in", lambda pool, job: results[job.bundle.solution.root.sha256()])
    audit_dataset(EXAMPLE, out="out")
    before, after = summaries()
    assert set(before.pop(("notes",))) <= set(after["notes",])
    del before["tools", "dafny-binding"]
    assert {path: after.get(path, "gone") for path in before} == before
    old_rows, new_rows = (Path(folder, "summary.csv").read_text("utf-8-sig").splitlines() for folder in (STORED, "out"))
    assert (old_rows[0], set(old_rows) - set(new_rows)) == (new_rows[0], set())
