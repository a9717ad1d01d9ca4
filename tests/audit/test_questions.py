"""What papers ask, beside the funnel."""

import json

import pytest

from dafny_binding import audit_dataset
from dafny_binding.assessment.measurement import Measurement
from dafny_binding.audit import tally
from dafny_binding.audit.reasons import Failure, failures_of
from tests.audit.support import HOLLOW, INLINE, TIGHT, WEAK, counts, manifest, records

pytestmark = pytest.mark.usefixtures("warm")


@pytest.fixture
def audit(project):
    def run(*rows, **options):
        project({"m.jsonl": manifest(*[{"verifier": "accepted"} | row for row in rows])})
        return audit_dataset("m.jsonl", out="out", **options)

    return run


def samples(group, *problems):
    """Each of `problems` is the solutions of one."""
    return [{"group": group, "problem": n, "solution": text} for n, texts in enumerate(problems) for text in texts]


def test_c_is_counted_over_the_verified_where_none_is_bound(audit):
    found = audit({"solution": INLINE}, {"solution": INLINE}, {"solution": TIGHT, "verifier": "rejected"})
    assert (counts(found.faithful), counts(found.breakdown["behaviour_of_verified"]["weak"])) == ((0, 0), (2, 2))
    assert "C, among the verified, bound or not" in str(found)


def test_pass_at_k_is_given_for_each_surface(audit):
    found = audit(*samples("m", [TIGHT, WEAK, INLINE], [INLINE, INLINE, WEAK]))
    values = {name: [e.value for e in by_k.values()] for name, by_k in found.groups["m"].pass_at_k.items()}
    assert values["verified"] == [1, 1, 1]
    assert values["bound"] == pytest.approx([1 / 2, 5 / 6, 1])
    assert values["end_to_end"] == values["tight"] == pytest.approx([1 / 6, 1 / 3, 1 / 2])
    assert found.as_json()["pass_at_k"]["bound"]["2"]["value"] == 0.833333
    assert audit(*samples("m", [TIGHT], [WEAK])).pass_at_k == {}


def test_pass_at_k_says_when_it_leaves_problems_out(audit):
    found = audit(*samples("m", [TIGHT], [INLINE, TIGHT], [INLINE, INLINE]), static=True)
    assert (found.pass_at_k["bound"][2].problems, "biased" in " ".join(found.notes)) == (2, True)


def test_groups_are_compared_on_the_problems_that_they_share(audit, monkeypatch):
    apart = {"group": "c", "problem": "its own", "solution": TIGHT}
    rows = [*samples("a", *[[TIGHT]] * 20, [INLINE]), *samples("b", *[[TIGHT, INLINE]] * 20), apart]
    found = audit(*rows, static=True)
    (pair,) = found.differences
    bound, verified = pair.estimates["bound"], pair.estimates["verified"]
    assert (pair.first, pair.second, bound.value, bound.problems, verified.value) == ("a", "b", 0.5, 20, 0)
    assert ("+50.0*" in str(found), "+0.0*" in str(found)) == (True, False)
    monkeypatch.setattr(tally, "MAX_COMPARED_GROUPS", 2)
    assert "Groups are not compared in pairs" in " ".join(audit(*rows, static=True).notes)


def test_near_duplicates_are_counted(audit):
    copies = [TIGHT, "// Mine.\n" + TIGHT, TIGHT.replace("r := if", "assert x == x; r := if")]
    found = audit(*[{"id": f"s{n}", "solution": text} for n, text in enumerate([*copies, INLINE, "gone.dfy"])])
    assert found.distinct == {"samples": 2, "end_to_end": 1}
    assert [(d.first_id, d.samples, d.end_to_end) for d in found.duplicates] == [("s0", 3, 3)]
    assert [record["program"] == found.duplicates[0].program for record in records()] == [True] * 3 + [False] * 2
    assert found.notes[1].endswith("still counted: 2. The 3 that pass end to end are 1 program.")


def test_the_commonest_reasons_lead_to_their_samples(audit):
    rows = [{"id": name, "solution": HOLLOW} for name in "ab"] + [{"id": "c", "solution": WEAK}]
    found = audit(*rows, {"id": "d", "solution": HOLLOW, "verifier": "timeout"})
    assert [(f.surface, f.verdict, f.reason, f.samples, f.examples) for f in found.failures] == [
        ("A", "timeout", "", 1, ("d",)),
        ("B", "hollow", "skipped-proof", 2, ("a", "b")),
        ("C", "weak", "", 1, ("c",)),
    ]
    assert records()[0]["failures"] == [{"surface": "B", "verdict": "hollow", "reason": "skipped-proof"}]
    assert found.as_json() == json.loads(json.dumps(found.as_json()))


def test_a_reason_leaves_out_names_and_numbers():
    reason = "`Solve` is unknown: `a`, `b` and `c` gave up after 1,200 steps."
    result = Measurement(binding="bound", behaviour="unknown", behaviour_reason=reason)
    assert failures_of(result) == (Failure("C", "unknown", "... gave up after N steps"),)


def test_two_pipelines_are_compared_with_hidden_tests_tokens_and_rounds(audit):
    found = audit(
        {"group": "vcg", "solution": TIGHT, "hidden_tests": "6/6", "tokens": 900, "rounds": 3},
        {"group": "vcg", "solution": TIGHT, "hidden_tests": "5/6", "tokens": "1100", "rounds": 2.0},
        {"group": "baseline", "solution": INLINE, "hidden_tests": True, "tokens": 300, "rounds": 1},
        {"group": "baseline", "solution": TIGHT, "tokens": ["a", "list"], "rounds": 1},
    )
    hidden = {name: list(map(counts, group.breakdown["hidden_tests"].values())) for name, group in found.groups.items()}
    assert hidden == {"vcg": [(1, 2), (1, 2)], "baseline": [(1, 2), (0, 2)]}
    means = {name: group["means"] for name, group in found.as_json()["groups"].items()}
    assert means["vcg"] == {"tokens": {"value": 1000, "of": 2}, "rounds": {"value": 2.5, "of": 2}}
    assert (means["baseline"]["tokens"], found.errors) == ({"value": 300, "of": 1}, 0)
    assert all(words in str(found) for words in ("mean tokens", "1,000.0", "do not count as passing them: 1."))
