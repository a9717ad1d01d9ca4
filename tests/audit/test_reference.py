"""A sample's contracts against a reference spec."""

from dafny_binding import audit_dataset
from tests.audit.support import DEFINITIONS, LOOSE, TIGHT, WEAK, manifest, records, solution

REFERENCE = "method Absolute(n: int) returns (size: int) ensures size == if n < 0 then -n else n"


def test_the_report_counts_each_verdict(project):
    rows = [{"solution": text, "reference": REFERENCE} for text in (TIGHT, WEAK, LOOSE)]
    rows += [{"solution": TIGHT, "reference": "reference.dfy"}, {"solution": TIGHT}]
    project({"m.jsonl": manifest(*rows), "reference.dfy": DEFINITIONS + solution("SameSize(x, r)")})
    audit = audit_dataset("m.jsonl", out="out", verify=False, jobs=1)
    assert [row.get("reference") for row in records()] == ["equivalent", "weaker", "different", "stronger", None]
    assert (audit.breakdown["reference"]["weaker"].passed, audit.breakdown["reference"]["weaker"].of) == (1, 4)
    assert "The contract, against its reference" in str(audit)


def test_a_reference_that_is_no_dafny_costs_nothing_else(project):
    project({"m.jsonl": manifest({"solution": TIGHT, "reference": "return abs(x)"})})
    audit = audit_dataset("m.jsonl", static=True, jobs=1)
    assert (audit.errors, audit.bound.passed, "reference" in audit.breakdown) == (0, 1, False)
    assert any("`reference` could not be used: 1" in note for note in audit.notes)


def test_a_contract_that_the_task_states_in_place_is_not_counted_as_bound(project):
    stated = solution("r >= 0 && (r == x || r == -x)")
    project({"m.jsonl": manifest({"solution": stated, "spec": stated[: stated.index("{")]})})
    audit = audit_dataset("m.jsonl", static=True, jobs=1)
    assert (audit.bound.passed, audit.breakdown["binding"]["inline"].passed) == (0, 1)
    assert any("the contract that their task gives: 1" in note for note in audit.notes)
