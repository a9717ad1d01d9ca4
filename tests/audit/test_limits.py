import json
import tracemalloc
from pathlib import Path

import pytest

from dafny_binding import InputError, audit_dataset
from dafny_binding.audit import run
from dafny_binding.audit.inputs import manifest, rows
from tests.audit.support import TIGHT, jsonl

pytestmark = pytest.mark.usefixtures("warm")

LARGE = {"solution": "a\n" * 100_000}


@pytest.mark.parametrize(
    ("module", "limit", "words"), [(manifest, "MAX_SAMPLES", "at most 3 rows"), (run, "MAX_GROUPS", "at most 3 groups")]
)
def test_too_many_are_refused_before_any_work(project, monkeypatch, module, limit, words):
    monkeypatch.setattr(module, limit, 3)
    samples = [{"solution": TIGHT, "group": number} for number in range(4)]
    project({"fits.jsonl": jsonl(samples[:3]), "m.jsonl": jsonl(samples)})
    assert audit_dataset("fits.jsonl", static=True).samples == 3
    with pytest.raises(InputError, match=words):
        audit_dataset("m.jsonl", static=True, out="out")
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("m.jsonl", jsonl([LARGE])),
        ("m.json", json.dumps([LARGE])),
        ("m.json", json.dumps({"samples": [{"solution": "a.dfy"}] * 10_000}, indent=1)),
        ("m.csv", f'solution\n"{LARGE["solution"]}"\n'),
    ],
    ids=["line", "item", "document", "cell"],
)
def test_a_row_past_the_limit_is_refused(project, monkeypatch, name, content):
    monkeypatch.setattr(rows, "MAX_ROW_CHARACTERS", 100_000)
    project({name: content})
    with pytest.raises(InputError, match="larger than the limit"):
        audit_dataset(name, static=True)


def test_a_group_costs_little_memory(project):
    def peak(groups):
        project({"m.jsonl": jsonl({"solution": TIGHT, "verifier": True, "group": n % groups} for n in range(150))})
        tracemalloc.start()
        try:
            audit_dataset("m.jsonl", out="out", static=True)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)
    assert (peak(150) - peak(1)) / 150 < 5_000
