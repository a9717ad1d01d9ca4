"""Programs on which the tool once differed from Dafny 4.11. `wants.jsonl` has what that version gives."""

import json
import shutil

import pytest

from dafny_binding.codes import RANK
from tests.dafny import DATA

FOLDER = DATA / "cases" / "dafny4"
WISHES = [json.loads(line) for line in (FOLDER / "wants.jsonl").read_text(encoding="utf-8").splitlines()]
NEED_DAFNY_4 = ("standard_library/", "contradiction_found_by_dafny/")
READ_BY_2_3 = ("failed_type/", "unused_verify_false/", "base_in_other_folder/", "outer_project/")


def name(wish):
    return f"{wish['file']}:{wish['component']}"


@pytest.fixture
def checked(tmp_path, command):
    def run(wish, *arguments):
        folder = shutil.copytree(FOLDER, tmp_path / "cases")
        before = set(folder.rglob("*"))
        out = command("check", folder / wish["file"], *wish.get("args", []), *arguments, "--format", "json")[1]
        assert set(folder.rglob("*")) == before, "something was written beside the user's files"
        (file,) = json.loads(out)["files"]
        (component,) = [found for found in file["components"] if found["name"] == wish["component"]]
        own = {found["code"] for found in file["diagnostics"] if found["component"] in (None, wish["component"])}
        warned = {found["code"] for found in file["diagnostics"] if RANK[found["severity"]] >= RANK["warning"]}
        assert set(wish.get("has", ())) <= own & warned
        assert own.isdisjoint(wish.get("lacks", ()))
        assert component["binding"] == wish.get("binding", component["binding"])
        return component

    return run


@pytest.mark.parametrize("wish", [wish for wish in WISHES if not wish["file"].startswith(NEED_DAFNY_4)], ids=name)
def test_without_dafny(wish, checked):
    assert checked(wish)["verifier"] == "not-run"


@pytest.mark.live
@pytest.mark.parametrize("wish", [wish for wish in WISHES if "verifier" in wish], ids=name)
def test_with_dafny(wish, checked, dafny):
    if dafny.version < (4, 11) and not wish["file"].startswith(READ_BY_2_3):
        pytest.skip("needs Dafny 4.11")
    assert checked(wish, "--verify")["verifier"] == wish["verifier"]
