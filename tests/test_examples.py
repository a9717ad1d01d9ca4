import json

from dafny_binding.codes import CODES
from dafny_binding.rules import registry
from tests.dafny import ROOT


def test_the_demo_shows_every_finding_that_needs_no_dafny(command):
    status, output, errors = command("check", ROOT / "examples", "--fail-on", "never", "--format", "json", "--jobs", 1)
    shown = {d["code"] for file in json.loads(output)["files"] for d in file["diagnostics"] if d["severity"] != "hint"}
    assert (status, errors, shown) == (0, "", set(CODES) - registry.codes(registry.DafnyRule))
