"""Very many files outside any module do not all see each other, and get the verdicts that they would have got."""

from pathlib import Path

import pytest

from dafny_binding import check_binding
from dafny_binding.sources import outline
from dafny_binding.sources.loader import Loader

FILES = {
    "dfyconfig.toml": "",
    "user.dfy": "method M(s: Shape) returns (r: int) ensures Good(r) && Odd(r) && Red.Red? { r := s.Area(); }",
    "good.dfy": "predicate Good(r: int) { Always(r) }",
    "always.dfy": "predicate Always(r: int) { true }",
    "colour.dfy": "datatype Colour = Red | Blue",
    "shape.dfy": "trait Shape { method Area() returns (r: int) ensures r > 0 }",
    "square.dfy": "class Square extends Shape { method Area() returns (r: int) ensures r > 0 { assume false; } }",
    "opening.dfy": "import opened Numbers",
    "numbers.dfy": "module Numbers { predicate Odd(r: int) { true } }",
    "apart.dfy": "predicate Even(r: int) { r % 2 == 0 }",
    "bare.dfy": "method Bare() returns (r: int) { r := 2; }",
}


def test_a_file_gets_those_that_it_needs_and_the_same_report(project, monkeypatch):
    project(FILES)
    pooled = check_binding(Loader().program("user.dfy"))
    assert {"trivial-ensures", "skipped-proof"} <= {diagnostic.code for diagnostic in pooled.diagnostics}
    monkeypatch.setattr(outline, "MOST_POOLED_FILES", 3)
    program = Loader().program("user.dfy")
    assert FILES.keys() - {Path(file.path).name for file in program.files} == {
        "dfyconfig.toml",
        "apart.dfy",
        "bare.dfy",
    }
    assert check_binding(program) == pooled


@pytest.mark.parametrize(("most", "is_seen"), [(outline.MOST_POOLED_FILES, True), (3, False)])
def test_in_a_project_of_ordinary_size_every_function_is_in_sight(project, monkeypatch, most, is_seen):
    project(FILES)
    monkeypatch.setattr(outline, "MOST_POOLED_FILES", most)
    assert any("Even" in file.source.text for file in Loader().program("bare.dfy").files) == is_seen
