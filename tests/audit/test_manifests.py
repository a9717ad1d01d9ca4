import csv
import io
import json
from pathlib import Path

import pytest

from dafny_binding import InputError
from dafny_binding.audit.inputs.manifest import read_manifest
from tests.audit.support import TESTS, TIGHT, jsonl

ROWS = [
    {"id": "é1", "group": "a, b; c", "solution": "one.dfy", "verifier": "accepted", "hidden_tests": "passed"},
    {"id": "2", "group": "d", "solution": TIGHT + '// "x"', "verifier": "timeout", "hidden_tests": "failed"},
]


def table(delimiter=",", header=str):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows([map(header, ROWS[0]), *[row.values() for row in ROWS]])
    return stream.getvalue()


@pytest.fixture
def read(project):
    def samples(name, content, **renamed):
        project({name: content})
        return list(read_manifest(name, [Path(name)], renamed).samples())

    return samples


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("m.jsonl", jsonl(ROWS)),
        ("m.jsonl", "\ufeff\r\n" + jsonl(ROWS).replace("\n", "\r\n\r\n")),
        ("m.jsonl", jsonl(ROWS).encode("utf-16")),
        ("m.jsonl", "".join(json.dumps(row, indent=2) + "\n" for row in ROWS)),
        ("m.jsonl", "# Run 7\n" + jsonl(ROWS)),
        ("m.json", f"```json\n{json.dumps(ROWS)}\n```\n"),
        ("m.json", jsonl(ROWS)),
        ("m.json", json.dumps(ROWS, indent=2)),
        ("m.json", json.dumps({"version": 1, "samples": ROWS})),
        ("m.json", json.dumps({row["id"]: {k: v for k, v in row.items() if k != "id"} for row in ROWS}, indent=1)),
        ("m.csv", table()),
        ("m.csv", table(";", lambda name: f" {name.replace('_', ' ').title()} ").encode("utf-8-sig")),
        ("m.csv", "sep=;\r\n" + table(";") + ";;;;\r\n\r\n"),
        ("m.csv", "Results of May,,\r\n\r\n" + table()),
        ("m.csv", table().encode("cp1252")),
        ("m.txt", table("\t").encode("utf-16")),
    ],
)
def test_every_way_of_saving_a_manifest_reads_the_same(read, tmp_path, name, content):
    assert [(s.id, s.group, s.solution, s.verifier, s.hidden_tests, s.error) for s in read(name, content)] == [
        ("é1", "a, b; c", tmp_path / "one.dfy", "accepted", True, None),
        ("2", "d", ROWS[1]["solution"], "timeout", False, None),
    ]


def test_a_json_list_is_read_across_its_blocks(read):
    rows = [{"id": number, "solution": TIGHT + "/" * number * 300} for number in range(300)]
    assert [sample.solution for sample in read("m.json", json.dumps(rows))] == [row["solution"] for row in rows]


def test_a_large_cell_is_read_without_touching_the_limit_of_the_host(project):
    large, limit = TIGHT + "/" * 200_000, csv.field_size_limit()
    project({"m.csv": f'solution\n"{large}"\n"{large}"\n'})
    seen = [(sample.solution, csv.field_size_limit()) for sample in read_manifest("m", [Path("m.csv")], {}).samples()]
    assert (seen, limit < len(large)) == ([(large, limit)] * 2, True)


def test_long_names_are_cut_and_stay_apart(read):
    first, second = read("m.jsonl", jsonl({"solution": "a.dfy", "problem": "Sort. " * 500 + end} for end in "ab"))
    assert (first.problem != second.problem, len(first.problem) < 200) == (True, True)


def test_fields_can_be_renamed_and_nested(read):
    row = {"Task": 7.0, "choices": [{"message": {"content": TIGHT}}], "tests": TESTS}
    (sample,) = read("m.jsonl", jsonl([row]), id="task", solution="choices.0.message.content")
    assert (sample.id, sample.solution, sample.tests) == ("7", TIGHT, jsonl(TESTS).strip())


def test_paths_start_from_the_manifest_and_may_have_backslashes(read, tmp_path):
    (sample,) = read("data/m.jsonl", jsonl([{"solution": "a\\b.dfy", "spec": "method M() { }"}]))
    assert (sample.solution, sample.spec) == (tmp_path / "data" / "a" / "b.dfy", "method M() { }")


def test_a_bad_row_is_a_sample_with_its_reason(read):
    rows = [{"solution": "a.dfy"}, [1], {"id": "x"}, {"solution": 5}, {"solution": "a.dfy", "verifier": 4}]
    samples = read("m.jsonl", '{"solution": "cut\n' + jsonl(rows))
    assert [(sample.solution is None, (sample.error or "")[:34]) for sample in samples] == [
        (True, "line 1: not valid JSON: Unterminat"),
        (False, ""),
        (True, "line 3: this is not a JSON object"),
        (True, "line 4: it has no solution"),
        (True, "line 5: `solution` is neither text"),
        (False, "line 6: `verifier` is 4, not accep"),
    ]
    assert samples[-1].verifier == "error"


def test_a_row_with_too_many_cells_is_not_guessed_at(read):
    first, second = read("m.csv", "id,solution\n1,a.dfy,,\n2,Smith, J.,b.dfy\n")
    assert (first.error, second.solution) == (None, None)
    assert second.error.startswith("line 3: it has 4 cells")


@pytest.mark.parametrize(
    ("value", "passed"),
    [(True, True), ("FAIL", False), ("9/10", False), ("3 of 3", True), (0.5, False), ("100%", True), ("NA", None)],
)
def test_hidden_tests_pass_only_if_all_do(read, value, passed):
    (sample,) = read("m.jsonl", jsonl([{"solution": "a.dfy", "hidden_tests": value}]))
    assert (sample.hidden_tests, sample.error) == (passed, None)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("m.jsonl", "\n", "there are no samples"),
        ("m.jsonl", jsonl([{"completion": TIGHT}]), "no row has `solution`; line 1 has completion"),
        ("m.jsonl", "hello\n", "no row can be read"),
        ("m.json", '[{"solution": "a.dfy"}, {"solu', "item 2 is not valid JSON"),
        ("m.json", '[{"solution": "a.dfy"}] [{}]', "there is more after the list"),
        ("m.json", '{"train": [{"solution": "a.dfy"}], "test": [{"solution": "b.dfy"}]}', "several lists"),
        ("m.csv", "id,code\n1,a.dfy\n", "no column is named `solution`"),
        ("m.csv", "solution,Solution\n", "two columns"),
        ("m.csv", 'id,solution\n1,"a.dfy\n2,b.dfy\n', "line 2: its quotes do not pair up"),
        ("m.xlsx", b"PK\x03\x04...", "save it as CSV"),
    ],
)
def test_a_manifest_whose_rows_cannot_be_counted_is_refused(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)


def test_a_renamed_field_that_no_row_has_is_a_slip(read):
    with pytest.raises(InputError, match="no row has `modle`"):
        read("m.jsonl", jsonl([{"solution": "a.dfy", "model": "m"}]), group="modle")
