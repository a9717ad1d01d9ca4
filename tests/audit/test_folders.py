import pytest

from dafny_binding import InputError, audit_dataset
from tests.audit.support import INLINE, SPEC, TESTS, TIGHT, counts, jsonl, records

pytestmark = pytest.mark.usefixtures("warm")

PAIRS = {
    "data/solutions/a_vericoded.dfy": TIGHT,
    "data/solutions/b_vericoded.dfy": INLINE,
    "data/specs/a_specs.dfy": SPEC,
    "data/specs/b_specs.dfy": SPEC,
}
PATTERNS = {"id_pattern": "{id}_vericoded.dfy", "spec_pattern": "specs/{id}_specs.dfy", "static": True}


@pytest.mark.parametrize("folder", ["data", "data/solutions"])
def test_specs_are_paired_from_the_folder_or_beside_it(project, folder):
    project(PAIRS)
    assert counts(audit_dataset(folder, out="out", **PATTERNS).bound) == (1, 2)
    assert [(r["id"], r["spec"]["path"][-17:]) for r in records()] == [
        ("a", "specs/a_specs.dfy"),
        ("b", "specs/b_specs.dfy"),
    ]


def test_a_missing_spec_is_an_error_and_not_a_laxer_rule(project):
    project(PAIRS | {"data/solutions/c_vericoded.dfy": SPEC + "  ensures IsAbs(x, r) {}", "data/notes.dfy": ""})
    audit = audit_dataset("data", out="out", **PATTERNS)
    assert (counts(audit.bound), audit.errors) == ((1, 3), 1)
    assert "c_specs.dfy: no such file" in records()[2]["error"]
    assert any(note.endswith("are no samples: 1.") for note in audit.notes)


def test_specs_are_not_taken_for_solutions(project):
    project({"d/a.dfy": TIGHT, "d/a.spec.dfy": SPEC, "e/a.dfy": TIGHT, "e/specs/a.dfy": SPEC, "e/specs/z.dfy": SPEC})
    assert counts(audit_dataset("d", static=True).bound) == (1, 1)
    assert counts(audit_dataset("e", spec_pattern="specs/{id}.dfy", static=True).bound) == (1, 1)


def test_several_folders_are_groups_and_an_id_is_a_problem(project):
    project({"runs/x/a.dfy": TIGHT, "runs/y/a.dfy": INLINE, "specs/a.dfy": SPEC})
    audit = audit_dataset(["runs/x", "runs/y"], spec_pattern="specs/{id}.dfy", static=True)
    assert (audit.problems, {name: counts(g.bound) for name, g in audit.groups.items()}) == (
        1,
        {"x": (1, 1), "y": (0, 1)},
    )


def test_a_pattern_names_the_group_and_the_problem_of_raw_answers(project):
    answer = f"Here:\n```dafny\n{TIGHT}```\n"
    project({"d/m/abs-1.md": answer, "d/m/abs-2.md": "No.", "d/abs.dfy": SPEC, "d/abs.jsonl": jsonl(TESTS)})
    patterns = {"spec_pattern": "{problem}.dfy", "tests_pattern": "{problem}.jsonl"}
    audit_dataset("d", id_pattern="{group}/{problem}-{n}.md", verify=False, out="out", **patterns)
    assert [(r["id"], r["group"], r["problem"], r["extracted"], r["from_tests"]) for r in records()] == [
        ("m/abs-1", "m", "abs", True, True),
        ("m/abs-2", "m", "abs", False, False),
    ]


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("nowhere", {}, "no such file or folder"),
        ("data", {"id_pattern": "{id}.md"}, "no solution matches"),
        ("data", {"spec_pattern": "specs/{name}.dfy"}, "uses `{name}`"),
        ("data/solutions", {"spec_pattern": "specs/{id}_specs.dfy"}, "finds no file"),
        ("data", {"fields": {"solution": "code"}}, "is for a manifest"),
    ],
)
def test_input_that_makes_no_sense_is_refused(project, source, options, message):
    project(PAIRS)
    with pytest.raises(InputError, match=message):
        audit_dataset(source, static=True, **options)
