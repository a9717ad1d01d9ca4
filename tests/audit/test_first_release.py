"""`data/audit-1` is the folder that the first release wrote for `examples/dataset`."""

import json
import shutil
from pathlib import Path

import pytest

from dafny_binding import audit_dataset
from tests.audit.support import EXAMPLE, records
from tests.dafny import DATA

pytestmark = pytest.mark.usefixtures("warm")

STORED = DATA / "audit-1"


def leaves(value, path=()):
    if not isinstance(value, dict):
        return {path: value}
    return {place: leaf for key, item in value.items() for place, leaf in leaves(item, (*path, key)).items()}


def test_its_folder_is_taken_up_and_every_key_keeps_its_meaning(project):
    project({})
    shutil.copytree(STORED, "out")
    audit_dataset(EXAMPLE, out="out")
    before, after = (leaves(json.loads(Path(folder, "summary.json").read_text())) for folder in (STORED, "out"))
    assert set(before.pop(("notes",))) <= set(after["notes",])
    del before["tools", "dafny-binding"]
    assert {path: after.get(path, "gone") for path in before} == before

    old_rows, new_rows = (Path(folder, "summary.csv").read_text("utf-8-sig").splitlines() for folder in (STORED, "out"))
    assert (old_rows[0], set(old_rows) - set(new_rows)) == (new_rows[0], set())

    same = ("schema", "id", "problem", "group", "solution", "spec", "verifier", "postcondition", "binding")
    for old, new in zip(records(STORED), records(), strict=True):
        assert (old.keys() - new.keys(), [old[key] for key in same]) == (set(), [new[key] for key in same])
        # A hollow sample's body may stop at its `assume`, which that release never ran and its summary never counted.
        assert new["behaviour"] == old["behaviour"] or (old["binding"], new["behaviour"]) == ("hollow", "unknown")
