"""Runs the examples on each code's page, so that they cannot rot."""

import json
import re

import pytest

from dafny_binding.codes import CODES
from dafny_binding.engine.manual import page
from dafny_binding.rules import registry

FILES = {"dafny": "example.dfy", "dafny spec": "example.spec.dfy", "jsonl": "example.tests.jsonl"}
SECTIONS = ["Why it matters", "Before", "After", "When to ignore it"]


@pytest.mark.parametrize(
    "code", [pytest.param(c, marks=[pytest.mark.live] * (c in registry.codes(registry.DafnyRule))) for c in CODES]
)
def test_before_has_the_finding_and_after_is_clean(code, project, command, request):
    text = page(code)
    assert text.startswith(f"# {code}\n\n")
    assert [title for title in re.findall(r"^## (.*)", text, re.M) if title in SECTIONS] == SECTIONS
    if code in registry.codes(registry.DafnyRule):
        request.getfixturevalue("dafny")
    results = []
    for part in text.split("\n## When to ignore it")[0].split("\n## After"):
        project({FILES[kind]: body for kind, body in re.findall(r"^```([^\n]+)\n(.*?)^```", part, re.M | re.S)})
        status, output, _ = command(
            "check", "example.dfy", "--format", "json", *["--verify"] * (code in registry.codes(registry.DafnyRule))
        )
        results.append((status, code in {d["code"] for d in json.loads(output)["files"][0]["diagnostics"]}))
    assert results[0][1]
    assert results[1] == (0, False)


def test_every_code_has_a_rule_and_every_rule_a_code():
    assert registry.codes(registry.Rule) == CODES.keys()
