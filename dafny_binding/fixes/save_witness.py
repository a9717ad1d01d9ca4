"""Saving a witness as a negative test, so that the contract is held to it from then on."""

import json
from collections.abc import Callable
from pathlib import Path

from dafny_binding.errors import InputError
from dafny_binding.fixes.layout import line_end
from dafny_binding.rules.findings import Finding
from dafny_binding.rules.witnesses import for_input, values
from dafny_binding.sources.decoding import read_text
from dafny_binding.syntax.edits import Change, Edit, Fix
from dafny_binding.testcases.files import sibling_examples, tests_path


def record_fix(path: str | None, finding: Finding, read: Callable[[str], str | None] | None) -> Fix | None:
    """`path` is the program's. Text that has none has nowhere to keep its tests."""
    witness = finding.witness or {}
    if path is None or "negative_test" not in witness:
        return None
    tests = sibling_examples(path) or tests_path(path)
    try:
        original = (read or _read)(tests)
    except InputError:
        return None
    text, line = original or "", json.dumps({"method": finding.component, **witness["negative_test"]})
    if line in text:
        return None
    newline = line_end(text, len(text))
    gap = newline if text and not text.endswith(("\n", "\r")) else ""
    what = f"{values(witness['accepted'][-1])}{for_input(witness['input'])}"
    change = Change(tests, original, (Edit(len(text), len(text), gap + line + newline),))
    return Fix(f"Save {what} as a negative test in {Path(tests).name}", "test", (change,))


def _read(path: str) -> str | None:
    return read_text(path) if Path(path).exists() else None
