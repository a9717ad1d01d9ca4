"""Parquet, gzip and shards."""

import gzip
import json
import sys
from pathlib import Path

import pytest

from dafny_binding import InputError, audit_dataset
from tests.audit.support import INLINE, SPEC, TESTS, TIGHT, WEAK, counts, jsonl, records

pytestmark = pytest.mark.usefixtures("warm")

NEGATIVE = {"input": {"x": 2}, "output": 0, "valid": False}
ROWS = [
    {"group": "a", "solution": TIGHT, "spec": SPEC, "tests": TESTS, "verifier": True, "tokens": 10},
    {"group": "a", "solution": WEAK, "spec": SPEC, "tests": [*TESTS, NEGATIVE], "verifier": True, "tokens": None},
    {"group": "é", "solution": INLINE, "spec": SPEC, "tests": None, "verifier": False, "tokens": 30},
]


def parquet(rows):
    pyarrow, writer = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    stream = pyarrow.BufferOutputStream()
    writer.write_table(pyarrow.Table.from_pylist(rows), stream, row_group_size=2)
    return stream.getvalue().to_pybytes()


def zipped(text):
    return gzip.compress(text.encode())


def summary(source, **options):
    return audit_dataset(source, **options).as_json() | {"name": None}


@pytest.mark.parametrize(
    ("source", "files"),
    [
        ("m.jsonl.gz", lambda: {"m.jsonl.gz": zipped(jsonl(ROWS))}),
        ("m.JSON.GZ", lambda: {"m.JSON.GZ": zipped(json.dumps(ROWS, indent=1))}),
        ("m.parquet", lambda: {"m.parquet": parquet(ROWS)}),
        ("download", lambda: {"download": parquet(ROWS)}),
        ("d", lambda: {"d/data/0.parquet": parquet(ROWS[:1]), "d/data/1.parquet": parquet(ROWS[1:]), "d/a.md": ""}),
        ("d", lambda: {"d/0.jsonl.gz": zipped(jsonl(ROWS[:2])), "d/1.jsonl": jsonl(ROWS[2:]), "d/2.jsonl": ""}),
        (["0.jsonl", "1.parquet"], lambda: {"0.jsonl": jsonl(ROWS[:2]), "1.parquet": parquet(ROWS[2:])}),
    ],
)
def test_every_form_gives_the_same_summary(project, source, files):
    project({"plain.jsonl": jsonl(ROWS)} | files())
    plain = summary("plain.jsonl")
    assert (summary(source), plain["errors"], plain["faithful"]["passed"]) == (plain, 0, 1)


def test_a_folder_in_several_forms_is_read_once_and_says_so(project):
    project({"d/m.jsonl": jsonl(ROWS), "d/m.jsonl.gz": zipped(jsonl(ROWS)), "d/info.json": "{}"})
    for _ in range(2):
        found = audit_dataset("d", static=True, out="d/out")
        assert (found.samples, "not read: 2, such as info.json" in found.notes[1]) == (3, True)


def test_a_folder_with_dafny_in_it_is_one_of_solutions(project):
    project({"d/m.jsonl": jsonl(ROWS), "d/deep/a.dfy": TIGHT})
    assert audit_dataset("d", static=True).samples == 1


def test_a_bad_row_names_its_shard(project):
    project({"d/0.jsonl": jsonl(ROWS), "d/1.jsonl": "{oops\n"})
    audit_dataset("d", static=True, out="out")
    assert (records()[3]["id"], records()[3]["error"][:31]) == ("#4", "1.jsonl, line 1: not valid JSON")


def test_parquet_has_nested_fields_bytes_and_lists_of_asserts(project):
    asserts = ["assert absolute(-3) == 3", "assert absolute(n) >= 0"]
    row = {"Answer": {"texts": [TIGHT]}, "spec": SPEC.encode(), "test_list": asserts, "verifier": "accepted"}
    project({"m.parquet": parquet([row])})
    found = audit_dataset("m.parquet", fields={"solution": "answer.texts.0", "tests": "test_list"})
    assert counts(found.breakdown["behaviour_with_tests"]["tight"]) == (1, 1)
    assert "`assert` lines that were left out, as they are not constant: 1." in found.notes[-1]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("m.jsonl.gz", lambda: zipped(jsonl(ROWS))[:-30], "not a whole gzip file"),
        ("m.parquet", lambda: parquet(ROWS)[:-30], "not a whole Parquet file"),
        ("m.parquet", lambda: parquet(ROWS)[:4] + bytes(200) + parquet(ROWS)[204:], "m.parquet: "),
        ("m.parquet", lambda: parquet([{"code": TIGHT, "model": "m"}]), "row 1 has code, model"),
        ("m.gz", lambda: gzip.compress(parquet(ROWS)), "an archive"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_before_any_work(project, name, content, message):
    project({name: content()})
    with pytest.raises(InputError, match=message):
        audit_dataset(name, out="out")
    assert not Path("out").exists()


def test_parquet_without_pyarrow_says_what_to_install(project, monkeypatch):
    project({"m.parquet": b"PAR1"})
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match=r"pip install '\.\[parquet\]'"):
        audit_dataset("m.parquet")
