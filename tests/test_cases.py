"""The model-labelled cases, through the command. A line `// want NAME: BINDING WISH...` says what a component gets."""

import json
import re

import pytest

from dafny_binding.codes import CODES, HOLLOW, RANK
from dafny_binding.rules import registry
from tests.dafny import DATA

CASES = [path for path in sorted((DATA / "cases").glob("*/*.dfy")) if "// want " in path.read_text(encoding="utf-8")]


@pytest.mark.parametrize("path", CASES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_case(path, command):
    (file,) = json.loads(command("check", path, "--format", "json")[1])["files"]
    for name, binding, wishes in re.findall(r"^// want (\S+): (\S+)(.*)", path.read_text(encoding="utf-8"), re.M):
        (component,) = [c for c in file["components"] if c["name"] == name]
        found = [(d["code"], RANK[d["severity"]]) for d in file["diagnostics"] if d["component"] == name]
        if component["hollow"] and any(
            d["code"] == "skipped-proof" and d["severity"] == "warning" for d in file["diagnostics"]
        ):
            # The warning stands at the assumption, and what rests on that has a hint.
            found = [(code, RANK["warning"] if code == "skipped-proof" else rank) for code, rank in found]
        assert binding in ("*", component["binding"])
        assert [wish for wish in wishes.split() if not granted(wish, component, found)] == [], found


def granted(wish, component, found):
    if wish.startswith("behaviour="):
        return component["behaviour"] in wish.removeprefix("behaviour=").split("|")
    if wish == "quiet":
        return all(rank == RANK["hint"] for _, rank in found)
    if wish.startswith("clean"):
        warned = any(
            code in HOLLOW | registry.codes(registry.BehaviourRule) and rank >= RANK["warning"] for code, rank in found
        )
        return not warned and (wish == "clean-or-loose" or "loose-ensures" not in dict(found))
    least = {code: RANK["hint" if code == "unbound-ensures" else CODES[code]] for code in wish.split("|")}
    return any(code in least and rank >= least[code] for code, rank in found)
