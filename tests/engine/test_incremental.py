import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dafny_binding import parse
from dafny_binding.engine.analysis import Checker
from dafny_binding.rules import registry
from dafny_binding.syntax import File, Program, parse_source
from tests.dafny import reported
from tests.edits import edits, versions

TEXT = """
module Spec {
  export reveals Big, Small, Shape, Limit provides Magic
  const Limit := 10
  datatype Shape = Dot | Line(size: int) { predicate Long() { Line? && size > Limit } }
  type Small = n: int | n < Limit
  predicate Big(r: int) { r > Limit }
  lemma Magic(r: int) ensures Big(r) || true { }
}
abstract module Api {
  import opened Spec
  method Get() returns (r: int) ensures Big(r)
}
module Impl refines Api {
  method Get() returns (r: int) { Magic(0); r := 11; }
  method Draw() returns (s: Shape) ensures s.Long() { s := Line(11); }
  method Tiny() returns (r: Small) ensures r < 9 { r := 0; }
  class {:autocontracts} Cell {
    var n: int
    predicate Valid() { n > 0 }
    constructor () { n := 1; }
  }
}
module Apart {
  predicate Big(r: int) { r > 0 }
  method Get() returns (r: int) { r := 1; }
}
method Top() returns (r: int) ensures Spec.Big(r) { r := Impl.Get(); }
predicate Letter(c: char) { 'a' <= c <= 'z' }
class Keyboard { method Read() returns (c: char) { } }
"""


class Document:
    def __init__(self, text):
        self.checker, self.source = Checker(), None
        self.analysis = self.edit(text)

    def edit(self, text):
        self.source = parse_source(text, self.source)
        return self.checker.update(Program(File(None, self.source)))


def assert_follows(texts):
    document = Document(TEXT)
    for text in texts:
        assert reported(document.edit(text)) == reported(Checker().update(parse(text)))


@settings(max_examples=120)
@given(edits)
def test_an_updated_analysis_equals_a_fresh_one(chosen):
    assert_follows(versions(TEXT, chosen))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("r > Limit", "true"),
        ("Limit := 10", "Limit := 5"),
        ("reveals Big, ", "reveals "),
        ("import opened Spec", "import Spec"),
        ("Impl refines Api", "Impl"),
        ("module Spec", "module Spek"),
        ("|| true { }", "{ assume false; }"),
        ("lemma Magic", "lemma {:only} Magic"),
        ("predicate Long", "predicate Wide"),
        ("predicate Valid", "predicate Fine"),
        ("var n: int", ""),
        ("predicate Letter", "predicate Lower"),
        ("predicate Big(r: int) { r > 0 }", "predicate Huge(r: int) { r > 0 }"),
    ],
)
def test_an_edit_reaches_what_depends_on_it(old, new):
    edited = TEXT.replace(old, new)
    assert reported(Checker().update(parse(edited))) != reported(Document(TEXT).analysis)
    assert_follows([edited, TEXT])


@settings(max_examples=40)
@given(edits, st.integers(0, 2))
def test_an_edit_of_any_file_of_a_program_is_followed(chosen, edited):
    api, impl = TEXT.index("abstract module Api"), TEXT.index("module Impl")
    texts = [TEXT[impl:], TEXT[api:impl], TEXT[:api]]
    files = [File(f"{number}.dfy", parse_source(text)) for number, text in enumerate(texts)]
    checker = Checker()
    for text in [texts[edited], *versions(texts[edited], chosen)]:
        files[edited] = File(files[edited].path, parse_source(text, files[edited].source))
        program = Program(files[0], tuple(files[1:]))
        assert reported(checker.update(program)) == reported(Checker().update(program))


def test_an_edit_leaves_the_rest_cached():
    document = Document(TEXT)
    before = {id(component) for component in document.analysis.components}
    after = document.edit(TEXT.replace("r > 0", "r > 1")).components
    assert [c.symbol.qualified_name for c in after if id(c) not in before] == ["Apart.Big", "Top"]


@pytest.mark.crashes
def test_a_crashing_rule_is_logged_and_costs_only_itself(monkeypatch, caplog):
    monkeypatch.setattr(registry, "RULES", (registry.RoutineRule((), lambda *_: 1 / 0), *registry.RULES))
    analysis = Checker().update(parse("method M() returns (r: int) { }"))
    assert [finding.code for finding in analysis.findings] == ["missing-ensures"]
    assert "failed on `M`, which is a bug" in analysis.crash
    assert "ZeroDivisionError" in caplog.text
