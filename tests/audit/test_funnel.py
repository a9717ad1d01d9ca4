import json
from operator import itemgetter

import pytest

from dafny_binding import InputError, Policy, assess, audit_dataset
from tests.audit.support import (
    DEFINITIONS,
    EXAMPLE,
    HOLLOW,
    INLINE,
    LOOSE,
    MISSING,
    SPEC,
    TESTS,
    TIGHT,
    WEAK,
    counts,
    manifest,
    records,
)
from tests.dafny import DATA

pytestmark = pytest.mark.usefixtures("warm")


@pytest.fixture
def audit(project):
    def run(*rows, **options):
        project({"m.jsonl": manifest(*rows)})
        return audit_dataset("m.jsonl", out="out", **options)

    return run


def accepted(text, **fields):
    return {"solution": text, "verifier": "accepted", **fields}


def passed(table):
    return {name: rate.passed for name, rate in table.items() if rate.passed}


def test_each_surface_is_counted_among_those_that_pass_the_last(audit, fake):
    found = audit(
        accepted(TIGHT, hidden_tests=True),
        accepted(TIGHT, tests=TESTS),
        accepted(LOOSE, hidden_tests=True),
        accepted(WEAK, hidden_tests=False),
        accepted(HOLLOW, hidden_tests=False),
        accepted(INLINE, hidden_tests=False),
        accepted(MISSING),
        {"solution": TIGHT, "verifier": "rejected"},
    )
    rates = (found.verified, found.any_bound, found.bound, found.faithful, found.end_to_end)
    assert list(map(counts, rates)) == [(7, 8), (5, 7), (4, 7), (2, 4), (2, 8)]
    assert passed(found.breakdown["postcondition"]) == {"none": 1, "unbound": 1, "bound": 5}
    assert passed(found.breakdown["behaviour_with_tests"]) == {"tight": 1}
    assert passed(found.breakdown["behaviour_without_tests"]) == {"tight": 1, "loose": 1, "weak": 1}
    hidden = {name: counts(rate) for name, rate in found.breakdown["fail_hidden_tests"].items()}
    assert hidden == {"any_bound": (2, 4), "bound": (1, 3), "faithful": (0, 1)}
    assert (fake.runs(), found.notes[0]) == ([], "A comes from recorded verdicts (8), which were not checked.")


def test_without_dafny_b_is_counted_over_all_and_says_so(audit, no_dafny):
    found = audit(TIGHT, INLINE)
    assert (found.verified, counts(found.bound)) == (None, (1, 2))
    assert "B is counted over all samples" in found.notes[0]
    assert found.notes[1].startswith("Dafny was not run")
    with pytest.raises(InputError, match="no Dafny"):
        audit(TIGHT, verify=True)


def test_dafny_runs_only_where_no_verdict_is_recorded(audit, fake):
    rows = (accepted(TIGHT + "// reject"), TIGHT, INLINE + "// reject")
    found = audit(*rows, static=True, verify=True)
    assert (counts(found.verified), found.verifier_sources) == ((2, 3), {"recorded": 1, "dafny": 2, "missing": 0})
    assert (len(fake.runs()), found.tools["dafny"]) == (2, "4.11.0")
    assert counts(audit(*rows, static=True, verify=True, use_recorded=False).verified) == (1, 3)


def test_a_sample_without_a_verdict_is_not_verified(audit, fake):
    found = audit(accepted(TIGHT), TIGHT, static=True)
    assert (counts(found.verified), found.faithful, fake.runs()) == ((1, 2), None, [])


def test_a_bad_sample_shrinks_no_denominator(audit):
    found = audit(accepted(TIGHT), accepted("gone.dfy"), accepted("I give up."), accepted(TIGHT, tests="{oops"))
    assert [counts(rate) for rate in (found.verified, found.bound, found.faithful)] == [(4, 4), (2, 4), (1, 2)]
    assert [record["error"] is None for record in records()] == [True, False, False, False]


@pytest.mark.parametrize(
    ("text", "binding"),
    [
        ("// dafny-binding: ignore-file[skipped-proof]\n" + HOLLOW, "hollow"),
        (TIGHT + "method Unused() returns (r: int) { assume false; }", "hollow"),
        (TIGHT + "lemma Unused() ensures false { assume false; }", "hollow"),
        (TIGHT + "method Unused() returns (r: int) { r := 0; }", "bound"),
        (TIGHT.replace("r := if", "Used(); r := if") + "lemma Used() ensures false { assume false; }", "hollow"),
        (DEFINITIONS.replace("r == -x", "true") + TIGHT, "inline"),
        (TIGHT.replace("Abs(x: int)", "Other(x: int)"), "hollow"),
        (TIGHT + "lemma Broken( {", "unknown"),
        ('include "gone.dfy"\n' + TIGHT, "unknown"),
        (TIGHT.replace("IsAbs", "Undefined"), "unknown"),
        (SPEC, "missing"),
    ],
)
def test_strict_binding(audit, project, text, binding):
    project({"dafny-binding.toml": '[severity]\nskipped-proof = "off"'})
    audit(text, static=True)
    assert records()[0]["binding"] == binding


def test_the_audit_passes_what_assess_does_if_it_is_bound(audit):
    claim = "lemma Claim(x: int) ensures x + 0 == x"
    answers = [
        (TIGHT, SPEC, TESTS),
        (TIGHT.replace("  ensures", "  requires x >= 0\n  ensures"), DEFINITIONS, TESTS),
        (TIGHT.replace("then -x", "then x"), SPEC, TESTS),
        (claim + " {}", claim, None),
    ]
    found = audit(*[accepted(text, spec=spec, tests=tests) for text, spec, tests in answers])
    passes = [assess(*answer, policy=Policy(verify=False)).passed for answer in answers]
    failed = [[failure["surface"] for failure in record["failures"]] for record in records()]
    assert (passes, failed) == ([True, False, False, True], [[], ["C"], ["C"], ["B"]])
    assert passed(found.breakdown["behaviour"]) == {"tight": 1, "faulty": 2}
    # A lemma owes no contract, so the audit does not count its proof as bound, and notes that it meets its task.
    assert (records()[-1]["binding"], records()[-1]["passes_b"]) == ("no-component", True)
    assert "Samples that are not bound, but have the contract that their task gives: 1." in found.notes
    assert "a precondition rejects the input of a test" in [failure.reason for failure in found.failures]


def test_an_unknown_behaviour_does_not_pass(audit):
    spec = "ghost predicate Hard(x: int, r: int) { exists a: int, b: int :: a * a * a + b * b * b == r * x + 1234567 }"
    found = audit(accepted("method M(x: int) returns (r: int) ensures Hard(x, r) { r := 1; }", spec=spec))
    assert (counts(found.faithful), passed(found.breakdown["behaviour"])) == ((0, 1), {"unknown": 1})


def test_text_can_include_its_spec_and_files_their_project(audit, project):
    project({"specs/abs.dfy": DEFINITIONS, "p/dfyconfig.toml": "", "p/defs.dfy": DEFINITIONS, "p/abs.dfy": TIGHT})
    rows = [{"solution": 'include "abs.dfy"\n' + TIGHT, "spec": "specs/abs.dfy"}, {"solution": "p/abs.dfy", "spec": ""}]
    assert counts(audit(*rows, static=True).bound) == (2, 2)


def test_intervals_are_clustered_by_problem(audit):
    rows = [
        {"solution": text, "id": f"{n}-{k}", "problem": n} for n, text in enumerate([TIGHT, INLINE] * 5) for k in "abcd"
    ]
    clustered = audit(*rows, static=True)
    independent = audit(*[row | {"problem": None} for row in rows], static=True)
    assert clustered.bound.interval[0] < 0.25 < 0.35 < independent.bound.interval[0]
    assert (clustered.problems, "clustered" in clustered.notes[-1]) == (10, True)
    assert "share a spec" in independent.notes[-1]


def test_every_sample_agrees_with_check(project, command):
    project({})
    audit_dataset(DATA / "cases", verify=False, out="out")
    audited = {DATA / "cases" / r["solution"]["path"]: r for r in records()}
    checked = json.loads(command("check", "--format", "json", "--jobs", 1, *audited)[1])["files"]
    assert len(checked) == len(audited) > 50
    facts = itemgetter("name", "binding", "behaviour")
    for record, file in zip(audited.values(), checked, strict=True):
        for in_audit, in_check in zip(record["components"], file["components"], strict=True):
            assert facts(in_audit) == facts(in_check), file["path"]
            if in_audit["hollow"] != in_check["hollow"]:
                # What an entry uses is a helper to the audit, so its findings are hints. The sample still fails.
                roles = (in_audit["helper"], in_check["helper"])
                assert (roles, in_check["hollow"], record["binding"]) == ((True, False), True, "hollow"), file["path"]


@pytest.mark.live
def test_included_files_are_verified_too(audit, project, dafny):
    project({"lib.dfy": "lemma Wrong() ensures false {}"})
    found = audit(TIGHT, 'include "lib.dfy"\n' + TIGHT, static=True, verify=True)
    assert [record["verifier"] for record in records()] == ["accepted", "rejected"]
    assert str(dafny) in found.notes[0]


@pytest.mark.live
def test_the_examples_recorded_verdicts_are_dafnys(project, dafny):
    rows = [row for row in map(json.loads, EXAMPLE.read_text().splitlines()) if row["problem"] == "sum"]
    paths = [{key: str(EXAMPLE.parent / row[key]) for key in ("solution", "spec")} for row in rows]
    project({"m.jsonl": manifest(*paths)})
    audit_dataset("m.jsonl", static=True, verify=True, out="out")
    assert [record["verifier"] for record in records()] == [row["verifier"] for row in rows]
