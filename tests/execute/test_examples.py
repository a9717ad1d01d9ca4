"""Verdicts from JSONL tests and from fixtures."""

import json

import pytest

from dafny_binding import InputError
from dafny_binding.engine.behaviour import behaviours
from dafny_binding.engine.results import Correctness, to_json
from dafny_binding.testcases.files import parse_examples, read_examples, sibling_examples
from tests.execute.support import analysed, judged, verdict

MAX = "method M(a: int, b: int) returns (r: int) ensures r >= a && r >= b ensures r == a || r == b\n"
LINE = '{"input": {"a": 3, "b": 5}, "output": 5}'
TYPES = """
datatype Option<T> = None | Some(value: T)
datatype Point = Point(x: int, y: int)
datatype Shape = Dot | Circle(radius: int) | Box(width: int, height: int)
"""
BUMP = """
method M(a: array<int>) modifies a ensures forall i :: 0 <= i < a.Length ==> a[i] == old(a[i]) + 1 {
  forall i | 0 <= i < a.Length { a[i] := a[i] + 1; }
}
"""


def case(output, valid=True, **given):
    return {"input": given, "output": output, "valid": valid}


def test_tests_are_counted():
    found = judged(MAX, [case(5, a=3, b=5), case(2, a=2, b=2), case(3, False, a=3, b=5)])
    counts = {"correctness": to_json(found.correctness), "completeness": to_json(found.completeness)}
    assert (found.verdict, found.from_tests) == ("tight", True)
    assert counts["correctness"] == {"accepted": 2, "of": 2, "unknown": 0}
    assert counts["completeness"]["negatives"] == {"rejected": 1, "of": 1, "unknown": 0}
    assert counts["completeness"]["rejected"] == counts["completeness"]["of"] > 20


def test_a_rejected_test_points_at_the_clause():
    [finding] = judged(MAX, [case(5, a=3, b=5), case(8, a=3, b=5), case(9, a=3, b=5)]).findings
    assert (finding.code, finding.witness) == (
        "wrong-ensures",
        {"input": {"a": "3", "b": "5"}, "rejected": [{"r": "8"}]},
    )
    assert MAX[finding.place.start : finding.place.end] == "ensures r == a || r == b"
    assert finding.message == (
        "The postcondition of `M` rejects `r = 8` for the input `a = 3, b = 5`, which the test at tests:2 expects: "
        "`r == a || r == b` is false. The same goes for 1 more test. Correct the contract or the test."
    )


def test_an_accepted_negative_is_weak_and_an_accepted_mutant_only_loose():
    text = "method M(a: int) returns (r: int) ensures a < r < a + 3"
    assert verdict(text, [case(4, a=3)]) == "loose"
    assert verdict(text, [case(5, False, a=3)]) == "weak"


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("(a: int) returns (r: int) requires a >= 0", "`a >= 0` is false"),
        ("(a: nat) returns (r: int)", "`a` must be of type `nat`"),
    ],
)
def test_an_excluded_input_says_nothing_of_the_postcondition(header, cause):
    found = judged(f"method M{header} ensures r == a", [case(1, a=-1)])
    assert (found.verdict, [finding.code for finding in found.findings]) == ("tight", ["narrow-requires"])
    assert cause in found.findings[0].message


def test_a_test_that_cannot_be_decided_is_counted_apart():
    found = judged("predicate Open(n: int) method M(a: int) returns (r: int) ensures Open(r)", [case(1, a=1)])
    assert (found.verdict, found.correctness, found.completeness) == ("unknown", Correctness(0, 0, 1), None)


def test_a_choice_that_dafny_may_make_otherwise_is_no_evidence():
    text = "ghost function Pick(s: set<int>): int { var x :| x in s; x } method M(s: set<int>) returns (r: int) "
    assert verdict(text + "requires s != {} ensures r == Pick(s)", [case(2, s=[1, 2])]) == "unknown"
    assert verdict(text + "requires s != {} ensures r == Pick(s)", [case(2, s=[1])]) == "wrong"


def test_a_result_may_be_the_very_array_that_came_in():
    text = "method M(a: array<int>) returns (b: array<int>) ensures b == a"
    assert verdict(text, [case([1, 2], a=[1, 2])]) == "tight"
    assert verdict(text, [case([2, 1], a=[1, 2])]) == "wrong"


def test_after_gives_the_final_contents():
    assert verdict(BUMP, [{"input": {"a": [1, 2]}, "after": {"a": [2, 3]}}]) == "tight"
    assert verdict(BUMP, [{"input": {"a": [1, 2]}, "after": {"a": [1, 2]}}]) == "wrong"
    assert judged(BUMP, [{"input": {"a": [1, 2]}}]).correctness is None


@pytest.mark.parametrize(
    ("written", "data", "literal"),
    [
        ("int", "5.0", "5"),
        ("int", '"123456789012345678901234567890"', "123456789012345678901234567890"),
        ("real", "0.1", "0.1"),
        ("real", "1e-3", "0.001"),
        ("real", '"1/3"', "1.0 / 3.0"),
        ("char", '"é"', "'é'"),
        ("string", '"a\\ud83d\\ude00"', '"a\\U{1F600}"'),
        ("string", '["a", "b"]', '"ab"'),
        ("set<int>", "[2, 1, 2]", "{1, 2}"),
        ("multiset<int>", "[2, 2]", "multiset{2, 2}"),
        ("map<int, bool>", '{"1": true}', "map[1 := true]"),
        ("map<(int, int), int>", "[[[1, 2], 3]]", "map[(1, 2) := 3]"),
        ("Option<int>", "null", "None"),
        ("Option<int>", "3", "Some(3)"),
        ("Option<seq<int>>", '{"Some": [[3]]}', "Some([3])"),
        ("Option<seq<int>>", '{"Some": [3]}', "Some([3])"),
        ("Point", '{"y": 2, "x": 1}', "Point(1, 2)"),
        ("Shape", '"Dot"', "Dot"),
        ("Shape", '{"Circle": 2}', "Circle(2)"),
        ("Shape", '{"Box": {"width": 1, "height": 2}}', "Box(1, 2)"),
    ],
)
def test_json_is_read_by_the_type(written, data, literal):
    text = f"{TYPES} method M() returns (r: {written}) ensures r == {literal}"
    assert judged(text, f'{{"input": {{}}, "output": {data}}}').correctness.accepted == 1


@pytest.mark.parametrize(
    "written", ["real", "string", "multiset<char>", "map<string, Shape>", "(bool, Option<seq<int>>)", "array2<int>"]
)
def test_a_witness_can_be_saved_as_a_negative_test(written):
    text = f"{TYPES} method M(x: {written}) returns (r: {written}, n: int) ensures n == 1"
    witness = judged(text).findings[0].witness
    [finding] = judged(text, [json.loads(json.dumps(witness["negative_test"]))]).findings
    assert (finding.witness["input"], finding.witness["accepted"]) == (witness["input"], witness["accepted"][1:])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"input": {"a": 3, "b": 5}, "output": 5', "write each test on one line"),
        ("{'input': {}}", "not valid JSON at column 2"),
        ("[1, 2]", "a test is an object"),
        ("[", "this is a JSON array"),
        ('{"output": 5}', "this test has no `input`"),
        ('{"input": {"a": 3, "b": 5}, "ouput": 5}', "did you mean `output`?"),
        ('{"input": {"a": 3, "b": 5}, "output": 5, "valid": "no"}', "`valid` should be true or false"),
        ('{"input": {"a": 3, "b": 5}, "valid": false}', "a negative test needs"),
        ('{"input": {"a": 3, "a": 5}}', "the key `a` is given twice"),
        ('{"input": {"a": 3}, "output": 5}', "`input` lacks the parameter `b`"),
        ('{"input": {"a": 3, "b": 5, "c": 1}}', "`input` has `c`, which is no parameter; there are: `a`, `b`"),
        ('{"input": {"a": 3.5, "b": 5}}', "`a` should be of type `int`, and is 3.5"),
        ('{"input": {"a": true, "b": 5}}', "`a` should be of type `int`, and is true"),
        ('{"input": {"a": NaN, "b": 5}}', "do not include NaN"),
        ('{"input": {"a": 1e999999999, "b": 5}}', "more than 4,000 digits"),
        ('{"input": {"a": 3, "b": 5}, "output": [5]}', "`r` should be of type `int`"),
        ('{"input": {"a": 3, "b": 5}, "after": {"a": 4}}', "cannot be modified"),
        ('{"input": {"a": 3, "b": 5}, "method": "N"}', "no method `N`"),
        pytest.param('{"input": ' + "[" * 100_000, "nests deeper", id="deep"),
    ],
)
def test_a_malformed_test_names_its_line_and_cause(line, cause):
    with pytest.raises(InputError) as raised:
        judged(MAX, f"{LINE}\n\n{line}\n")
    assert str(raised.value).startswith("tests:3: ")
    assert cause in str(raised.value)


def test_a_line_finds_its_method_by_name_or_by_parameters():
    text = MAX + "module A { method N(x: int) returns (r: int) ensures r == x }"
    assert verdict(text, [case(2, x=1)], "A.N") == "wrong"
    text += "method O(x: int) returns (r: int) ensures r == x"
    assert verdict(text, [case(2, x=1) | {"method": "N"}], "A.N") == "wrong"
    with pytest.raises(InputError, match=r"could be for `A\.N` or `O`"):
        judged(text, [case(2, x=1)])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_is_read_however_it_was_saved(project, encoding, line_end):
    project({"m.tests.jsonl": line_end.join(["", LINE, "  ", LINE]).encode(encoding)})
    assert [(found.line, found.output) for found in read_examples(sibling_examples("m.DFY")).cases] == [(2, 5), (4, 5)]
    assert sibling_examples("other.dfy") is None


def test_an_empty_file_is_refused(project):
    project({"m.tests.jsonl": "\n"})
    with pytest.raises(InputError, match="has no tests"):
        read_examples("m.tests.jsonl")


def test_every_line_of_the_mutated_file_is_negative():
    assert [found.valid for found in parse_examples(LINE, "task/mutated_testcases.jsonl").cases] == [False]


@pytest.mark.parametrize(
    ("statements", "accepted"),
    [
        ("var r := M(3, 5); expect r == 5;", 1),
        ("var r := M(b := 3, a := 5); print r; assert 2 + 3 == r;", 1),
        ("var r: int; for i := 0 to 4 { r := M(i, 9); expect r == 9; }", 4),
        ("var r := M(3, 5); expect r == 5; var s := M(r, 4); expect s == r;", 2),
        ("{ var r := M(Open(), 5); expect r == 5; } { var r := M(3, 5); expect r == 5; }", 1),
        ("var x := 1; { x := Open(); } var r := M(x, 0); expect r == 7;", 0),
        ("var r := M(3, 5); var wanted := 5; expect r == wanted;", 1),
        ("var r := M(3, 5); var s := M(1, 2); expect r == 5; expect s == 2;", 2),
        ("var r := M(3, 5); var more := r + 1; expect r == more - 1;", 0),
        ("var r := M(3, 5); var wanted := Open(); expect r == wanted;", 0),
        ("var r := M(3, 5); expect r >= 9;", 0),
        ("var r := M(3, 5); expect r == 9 || r == 5;", 0),
        ("var r := M(3, 5); expect r == r + 1;", 0),
        ("var r := M(3, 5); r := r + 1; expect r == 6;", 0),
        ("var r := M(3, 5); assume r == 6;", 0),
        ('var r := M(3, 5); expect r == "five";', 0),
        ("var p, q := Pair(); expect [p, q] == [1, 2];", 1),
        ("var p, q := Pair(); expect p == 1; expect q == 2;", 1),
        ("var p, q := Pair(); expect (p, q) == (1, 2) && p < q;", 1),
        ("var p, q := Pair(); expect p == 7;", 0),
        ("var b := Test(x => x > 0); expect b; b := Test(x => x < 0); expect !b;", 2),
        ("var a := Ones(); expect a[..] == [1, 1];", 1),
        ("expect Twice(2) == 4;", 1),
    ],
)
def test_a_fixture_that_fixes_every_output_is_a_test(statements, accepted):
    found = behaviours(
        analysed(f"""{MAX}
        function Open(): int
        opaque function Twice(n: int): int ensures Twice(n) == 2 * n {{ n + n }}
        method Pair() returns (p: int, q: int) ensures p == 1 && q == 2
        method Test(f: int -> bool) returns (b: bool) ensures b == f(1)
        method Ones() returns (a: array<int>) ensures a[..] == [1, 1]
        method Main() {{ {statements} }}""")
    )
    tallies = [behaviour.correctness for behaviour in found.values() if behaviour.correctness]
    assert (sum(t.accepted for t in tallies), sum(t.of + t.unknown for t in tallies)) == (accepted, accepted)


def test_a_fixture_sees_an_array_as_it_was_at_each_call():
    fixture = "method {:test} T() { var a := new int[][1]; M(a); expect a[..] == [2]; M(a); expect a[..] == [%d]; }"
    assert judged(BUMP + fixture % 3).correctness.accepted == 2
    [finding] = judged(BUMP + fixture % 4).findings
    assert finding.witness == {"input": {"a": "[2]"}, "rejected": [{"a": "[4]"}]}
    assert "the test in `T`" in finding.message
    assert [note.place.anchor.name for note in finding.related] == ["T"]


def test_a_file_of_fixtures_has_its_own_helpers_and_its_own_main():
    fixtures = "function Six(): int { 6 }\nmethod Main() {\n var r := M(3, 5); expect r == Six(); }"
    [finding] = judged(MAX + "method Main() { }", fixtures).findings
    assert "the test at tests:3 expects" in finding.message
    assert MAX[finding.place.start : finding.place.end] == "ensures r == a || r == b"


@pytest.mark.parametrize(
    ("fixtures", "cause"), [("method Main() {\n var r := ; }", "tests:2: "), ("method Main() { }", "no test found")]
)
def test_a_useless_file_of_fixtures_is_refused(fixtures, cause):
    with pytest.raises(InputError, match=cause):
        judged(MAX, fixtures)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ({"input": {"a": [1]}, "after": {"a": None}}, "changes whether `a` is null"),
        ({"input": {"m": [[1, 2], [1, 3]]}}, "`m` gives a key twice"),
        ({"input": {"m": []}, "output": {"Sum": 1}}, "its constructors are None, Some"),
        ({"input": {"b": 1}}, "`input` has `b`, and no method has just those parameters"),
    ],
)
def test_a_slip_in_a_value_is_not_read_as_something_else(line, cause):
    text = """
        datatype Option = None | Some(value: int)
        method M(a: array<int>) modifies a ensures a[..] == old(a[..])
        method N(m: map<int, int>) returns (r: Option) ensures r == Some(|m|)"""
    with pytest.raises(InputError, match=cause):
        judged(text, [line])


def test_generated_inputs_make_up_for_a_few_tests_that_cost_too_much():
    text = """
        function Sum(n: nat): nat { if n == 0 then 0 else n + Sum(n - 1) }
        method M(n: nat) returns (r: int) ensures r == Sum(n)"""
    cheap, costly = case(6, n=3), case(5000050000, n=100000)
    found = judged(text, [cheap, cheap, costly])
    assert (found.verdict, found.from_tests, found.correctness.unknown) == ("tight", False, 1)
    assert verdict(text, [cheap, costly, costly]) == "unknown"
