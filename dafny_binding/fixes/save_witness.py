"""Saving a witness as a test, so that the contract or the body is held to it from then on."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from dafny_binding.errors import InputError
from dafny_binding.fixes.layout import line_end
from dafny_binding.rules.findings import Finding
from dafny_binding.rules.witnesses import for_input, values
from dafny_binding.sources.decoding import read_text
from dafny_binding.syntax.edits import Change, Edit, Fix
from dafny_binding.testcases.files import sibling_examples, tests_path


def record_fix(path: str | None, finding: Finding, read: Callable[[str], str | None] | None) -> Fix | None:
    """`path` is the program's. Text that has none has nowhere to keep its tests."""
    test = _test(finding)
    if path is None or test is None:
        return None
    tests = sibling_examples(path) or tests_path(path)
    try:
        original = (read or _read)(tests)
    except InputError:
        return None
    text, line = original or "", json.dumps({"method": finding.component, **test.fields})
    if line in text:
        return None
    newline = line_end(text, len(text))
    gap = newline if text and not text.endswith(("\n", "\r")) else ""
    change = Change(tests, original, (Edit(len(text), len(text), gap + line + newline),))
    return Fix(f"Save {test.description} in {Path(tests).name}", "test", (change,))


class _Test(NamedTuple):
    description: str
    fields: Mapping[str, object]


def _test(finding: Finding) -> _Test | None:
    witness = finding.witness or {}
    if "negative_test" in witness:
        what = f"{values(witness['accepted'][-1])}{for_input(witness['input'])}"
        return _Test(f"{what} as a negative test", witness["negative_test"])
    if finding.code == "body-breaks-ensures" and (given := _as_json(witness["input"])):
        return _Test(f"the input {values(witness['input'])} as a test", {"input": given})
    return None


def _as_json(shown: Mapping[str, str]) -> dict[str, object] | None:
    """Numbers, truth values, plain strings and sequences of them are written alike in Dafny and in JSON."""
    if any("{" in text or "..." in text or not name.isidentifier() or name == "this" for name, text in shown.items()):
        return None
    try:
        return {name: json.loads(text, parse_float=str) for name, text in shown.items()}
    except ValueError:
        return None


def _read(path: str) -> str | None:
    return read_text(path) if Path(path).exists() else None
