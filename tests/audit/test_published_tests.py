"""Tests in the forms in which data sets publish them."""

import json

import pytest

from dafny_binding import InputError, Policy, assess
from dafny_binding.testcases.files import parse_examples
from tests.execute.support import judged

RIGHT = """\
predicate IsLarger(a: int, b: int, r: int) { r == if a < b then b else a }
method LargerOf(a: int, b: int) returns (r: int) ensures IsLarger(a, b, r)
"""
WRONG = RIGHT.replace("a < b", "a > b")
TEST = {"input": {"a": 3, "b": 5}, "output": 5}
UNVERIFIED = Policy(verify=False)
FIXTURE = "method Main() { var r := LargerOf(3, 5); expect r == 5; }"

FORMS = [
    "assert larger_of(3, 5) == 5",
    "assert biggest(3, b=5) == 5\r\n",
    '"""The tests."""\nMETADATA = {}\n\ndef check(candidate):\n    assert candidate(3, 5) == 5\n',
    json.dumps(["assert larger_of(3, 5) == 5"]),
    json.dumps("assert larger_of(3, 5) == 5"),
    json.dumps({"input": [3, 5], "output": 5}),
    json.dumps([TEST]),
    json.dumps([TEST], indent=2),
    f"Here are the tests:\n```json\n{json.dumps([TEST], indent=2)}\n```\nGood luck!",
    f"```jsonl\n{json.dumps(TEST)}",
    "~~~python\nassert larger_of(3, 5) == 5\n~~~\n",
    f"```dafny\n{FIXTURE}\n```",
    f"/*\n```\nAn example\n```\n*/\n{FIXTURE}",
]


@pytest.mark.parametrize("tests", FORMS)
def test_every_form_tells_a_right_contract_from_a_wrong_one(tests):
    right, wrong = (judged(text, tests, "LargerOf") for text in (RIGHT, WRONG))
    assert (right.verdict, right.from_tests, wrong.verdict) == ("tight", True, "wrong")


def test_check_and_assess_read_them_too(project, command):
    answer = WRONG + "{ r := if a > b then b else a; }"
    project({"m.dfy": answer, "t.py": FORMS[0]})
    assert "wrong-ensures" in command("check", "m.dfy", "--tests", "t.py")[1]
    assert assess(answer, None, FORMS[0], policy=UNVERIFIED).behaviour == "wrong"


def test_a_test_keeps_its_line():
    text = "Tests:\n```\n[\n" + f"  {json.dumps(TEST)},\n\n" * 2 + '  "assert f(1) == 2"\n]\n```'
    assert [case.line for case in parse_examples(text, "t").cases] == [4, 6, 8]


def test_a_python_name_or_the_number_of_arguments_finds_the_method():
    text = WRONG + "method Negated(x: int) returns (r: int) ensures r == x\n"
    assert judged(text, "assert candidate(3, 5) == 5", "LargerOf").verdict == "wrong"
    text += "method Add(a: int, b: int) returns (r: int) ensures r == a + b"
    tests = "assert larger_of(3, 5) == 5\nassert add(1, 2) == 3"
    assert [judged(text, tests, name).verdict for name in ("LargerOf", "Add")] == ["wrong", "tight"]


def test_a_decoy_with_the_python_name_does_not_draw_the_tests_away():
    decoy = "method Biggest(a: int, b: int) returns (r: int) ensures r == b { r := b; }"
    answer = f"{WRONG}{{ r := if a > b then b else a; }}\n{decoy}"
    assert assess(answer, spec=WRONG, tests="assert biggest(3, 5) == 5", policy=UNVERIFIED).behaviour == "wrong"


@pytest.mark.parametrize(
    ("program", "tests"),
    [
        ("method M(x: real) returns (r: real) ensures r == x / 3.0", "assert m(1) == 0.3333333333333333"),
        ("method M(x: real) returns (r: real) ensures r == x / 3.0", "assert abs(m(1) - 0.333) < 0.001"),
        ("method M(x: int) returns (r: seq<int>) ensures r == [x + 1, x]", "assert m(1) == {1, 2}"),
    ],
)
def test_an_answer_that_is_not_exact_accuses_no_contract(program, tests):
    assert judged(program, tests).verdict == "tight"


def test_an_assert_that_would_have_to_be_run_is_left_out_and_listed():
    found = parse_examples("assert f(1) == 2\nfor x in range(9):\n    assert f(x) == x + 1", "t")
    assert (len(found.cases), [line.line for line in found.unread]) == (1, [3])


@pytest.mark.parametrize(
    ("tests", "message"),
    [
        ("assert larger_of(x, 1) == 2", "tests:1: no `assert` can be used as a test; here, `x` is not a constant"),
        ("assert larger_of(1, 2, 3) == 3", "`argument 3`, which is no parameter"),
        ("assert larger_of(1, a=2) == 3", "`argument 1`, which is no parameter"),
        ('{"input": [1], "output": 1}', "lacks the parameter `b`"),
        ("assert larger_of(1, 2) == 2\nassert other(1, 2) == 9", "tests:2: the tests call several functions"),
        (f"[\n{json.dumps(TEST)},\n", "the JSON array is never closed"),
        (f"[{json.dumps(TEST)}]\n{json.dumps(TEST)}", "there is more after the JSON array"),
        (f"[\n{json.dumps(TEST)},\n7]", "tests:3: a test is an object"),
    ],
)
def test_tests_that_cannot_be_used_say_why(tests, message):
    with pytest.raises(InputError, match=message):
        judged(RIGHT, tests, "LargerOf")


def test_check_names_the_assert_lines_that_it_cannot_use(project, command):
    program = "method Twice(x: int) returns (r: int) ensures r == 2 * x { r := x + x; }"
    project({"a.dfy": program, "t.py": "assert twice(1) == 2\nassert twice(2) == f(3)\nassert twice(3) == f(4)\n"})
    status, _, errors = command("check", "a.dfy", "--tests", "t.py")
    assert status == 0
    assert "t.py:2: this `assert` is not used as a test, since `f` would have to be run" in errors
    assert "1 more line" in errors
