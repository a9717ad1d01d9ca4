"""The library's calls, the cache, and how behavioural findings join the static ones."""

import doctest
import re
from fractions import Fraction

import pytest

import dafny_binding
from dafny_binding import InputError, check_behaviour, compile_contract, parse
from dafny_binding.api import contracts
from dafny_binding.engine import behaviour
from dafny_binding.engine.analysis import Checker
from dafny_binding.engine.behaviour import behaviours
from dafny_binding.syntax import File, Program, parse_source
from tests.dafny import DATA, all_findings
from tests.execute.support import analysed

CASES = [path for group in ("behaviour", "sound") for path in sorted((DATA / "cases" / group).glob("*.dfy"))]


def said(text, spec=None):
    analysis = analysed(text, spec)
    return {(found.component, found.code, found.severity) for found in all_findings(analysis)}


def test_the_docstring_is_true():
    assert doctest.testmod(contracts) == (0, 5)


def test_a_contract_answers_yes_no_or_none():
    text = """
        predicate Open(x: real)
        module A { method Split(x: real, parts: int := 2) returns (part: real, rest: real)
          requires parts > 0 ensures part * parts as real + rest == x }
        method Odd(x: real) returns (r: real) ensures Open(r)"""
    split = compile_contract(parse(text), "Split")
    assert (split.allows({"x": 1}), split.allows({"x": 1, "parts": 0})) == (True, False)
    assert split.accepts({"x": 0.3}, {"part": 0.1, "rest": Fraction(1, 10)}) is True
    assert split.accepts({"x": 0.3}, (0.1, 0.2)) is False
    assert split.accepts({"x": 1, "parts": 0}, (0, 1)) is None
    assert compile_contract(parse(text), "Odd").accepts({"x": 1}, 1) is None


def test_a_contract_is_told_what_was_modified():
    text = "method Clear(a: array<int>) modifies a ensures forall x <- a[..] :: x == 0"
    clear = compile_contract(parse(text), "Clear")
    assert [clear.accepts({"a": [4]}, after={"a": [n]}) for n in (0, 4)] == [True, False]
    with pytest.raises(InputError, match="give the final contents in `after`"):
        clear.accepts({"a": [4]})
    with pytest.raises(InputError, match=r"`a\[0\]` should be of type `int`"):
        clear.allows({"a": [None]})


def test_wrong_arguments_are_named():
    ast = parse("module A { method M() } module B { method M() }")
    with pytest.raises(InputError, match=r"could be `A\.M` or `B\.M`"):
        compile_contract(ast, "M")
    with pytest.raises(InputError, match="no method or function `N`"):
        compile_contract(ast, "N")
    with pytest.raises(TypeError, match="parse"):
        check_behaviour("method M()")
    with pytest.raises(ValueError, match="above zero"):
        check_behaviour(ast, budget=0)


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_a_labelled_case_gets_its_behaviour(path):
    tests = path.with_suffix(".tests.jsonl")
    found = check_behaviour(dafny_binding.parse_file(path), tests=tests if tests.exists() else None)
    for name, wishes in re.findall(r"^// want (\S+): \S+(.*)", path.read_text(encoding="utf-8"), re.M):
        codes = {diagnostic.code for diagnostic in found[name].diagnostics}
        for wish in wishes.split():
            if wish.startswith("behaviour="):
                assert found[name].verdict in wish.partition("=")[2].split("|")
            elif wish.startswith("clean"):
                assert codes <= ({"loose-ensures"} if wish == "clean-or-loose" else set())
            else:
                assert codes & set(wish.split("|"))


def test_what_has_no_contract_is_not_run():
    found = check_behaviour(parse("method M() returns (r: int) lemma L() ensures true method Main() { }"))
    assert {name: report.verdict for name, report in found.items()} == dict.fromkeys(["M", "L", "Main"], "not-run")


def test_a_tight_inline_contract_is_only_hinted_at_unless_a_spec_is_paired():
    text = "method M(n: int) returns (r: int) ensures r == n + 1 { r := n + 1; }"
    assert said(text) == {("M", "unbound-ensures", "hint")}
    assert said(text, "predicate P(n: int) { n > 0 }") == {("M", "unbound-ensures", "warning")}


def test_a_static_finding_is_not_repeated():
    text = "predicate Any(r: int) { true } method M(n: int) returns (r: int) ensures Any(r) { r := n; }"
    assert behaviours(analysed(text))["M"].verdict == "weak"
    assert "weak-ensures" not in {code for _, code, _ in said(text)}


def test_a_finding_on_a_helper_is_a_hint():
    spec = "predicate Next(n: int, r: int) { r == n + 1 } method M(n: int) returns (r: int) ensures Next(n, r)"
    assert ("H", "weak-ensures", "hint") in said(
        spec + "{ r := n + 1; } method H() returns (r: int) ensures r > 0 { r := 1; }", spec
    )


def test_an_edit_redoes_what_it_touches_and_nothing_else():
    text = """
        function F(n: int): int { n + 1 }
        method M(n: int) returns (r: int) ensures r == F(n)
        method Other(n: int) returns (r: int) ensures r == n
        class C {
          var x: int
          constructor () { x := 1; }
        }
        method Read(c: C) returns (r: int) ensures r == c.x
        method Main() { var r := M(1); expect r == 2; }
    """
    checker, source, last = Checker(), None, {}

    def redone(old="", new=""):
        nonlocal text, source, last
        text = text.replace(old, new)
        source = parse_source(text, source)
        before, last = last, behaviours(checker.update(Program(File(None, source))))
        return {
            name: found.verdict
            for name, found in last.items()
            if found.verdict != "not-run" and found is not before.get(name)
        }

    assert redone() == {"M": "tight", "Other": "tight", "Read": "tight"}
    assert redone() == {}
    assert redone("expect r == 2", "expect r == 3") == {"M": "wrong"}
    assert redone("n + 1", "n + 2") == {"M": "tight"}
    assert redone("x := 1", "x := 2") == {"Read": "tight"}


@pytest.mark.crashes
def test_a_crash_costs_one_component(monkeypatch, caplog):
    judge = behaviour.judge
    monkeypatch.setattr(behaviour, "judge", lambda c, *a, **k: 1 // 0 if c.symbol.name == "A" else judge(c, *a, **k))
    found = behaviours(
        analysed("method A() returns (r: int) ensures r == 1 method B() returns (r: int) ensures r == 1")
    )
    assert (found["A"].verdict, found["B"].verdict) == ("unknown", "tight")
    assert "ZeroDivisionError" in caplog.text
