import base64
import gzip
import json
import os
import pickle
import zlib
from pathlib import Path

import pytest

import dafny_binding
from dafny_binding.errors import InputError
from dafny_binding.generate.tasks import Task, UnusableTask, benchmarks, read_tasks, task_listing

DATA = Path(__file__).parents[1] / "data" / "tasks"
ROWS = [json.loads(line) for line in (DATA / "benchmarks.jsonl").read_text("utf-8").splitlines()]


def pairs(tests):
    return [(list(line["input"].values()), line["output"]) for line in map(json.loads, tests.lines)]


def checked(task):
    """Every test must be one that a contract with the task's signature can take."""
    if isinstance(task, Task):
        contract = dafny_binding.compile_contract(dafny_binding.parse(task.declarations), task.entry)
        for case in task.public_tests.examples().cases + task.hidden_tests.examples().cases:
            assert contract.accepts(case.input, case.output) is True
    return task


@pytest.fixture
def markdown(tmp_path):
    def read(text):
        (tmp_path / "my task.md").write_bytes(text.encode())
        [task] = read_tasks(tmp_path / "my task.md")
        return checked(task)

    return read


@pytest.fixture
def row(tmp_path):
    def read(**fields):
        (tmp_path / "rows.jsonl").write_text(json.dumps(fields))
        [task] = read_tasks(tmp_path / "rows.jsonl")
        return checked(task)

    return read


def python_task(row, header, *asserts):
    return row(task_id="t", entry_point="f", prompt=f"def f{header}:\n", test="\n".join(f"assert {a}" for a in asserts))


def test_each_benchmark_is_read():
    human, rust, leetcode, live, stdin = map(checked, read_tasks(DATA / "benchmarks.jsonl"))
    assert human.declarations == (
        "datatype Option<T> = None | Some(value: T)\n\nmethod middle(seq_: seq<real>) returns (result: Option<real>)\n"
    )
    assert (pairs(human.public_tests), pairs(human.hidden_tests)) == (
        [([[1, 2, 3]], 2), ([[]], None)],
        [([[0.5]], 0.5)],
    )
    assert (human.left_out, human.tolerance) == (("test line 4: `make` would have to be run",), 1e-5)

    assert rust.signature == "method tally(words: seq<string>) returns (result: map<string, nat>)"
    assert (pairs(rust.public_tests), pairs(rust.hidden_tests)) == ([([[]], [])], [([["a;}", "a;}"]], [["a;}", 2]])])

    assert leetcode.signature == "method leftEdge(root: Tree) returns (result: seq<int>)"
    assert pairs(leetcode.public_tests) == [([{"Node": ["Leaf", 1, {"Node": ["Leaf", 2, "Leaf"]}]}], [1])]
    five = {"Node": ["Leaf", 5, {"Node": ["Leaf", 6, "Leaf"]}]}
    assert pairs(leetcode.hidden_tests) == [([{"Node": [five, 4, "Leaf"]}], [4, 5]), (["Leaf"], [])]

    assert live.signature == "method repeatWord(word: string, times: int) returns (result: string)"
    assert (pairs(live.public_tests), pairs(live.hidden_tests)) == ([(["ab", 2], "abab")], [(["q", 3], "qqq")])
    assert stdin == UnusableTask("9002", "it reads standard input, and is not a function")


def test_the_listing_has_a_row_for_every_task():
    listing = json.loads(json.dumps(task_listing(read_tasks(DATA / "benchmarks.jsonl"))))
    assert listing["schema"] == 1
    counts = [(row["id"], row["public_tests"], row["hidden_tests"]) for row in listing["tasks"]]
    assert counts == [("Own/0", 2, 1), ("own_1_tally", 1, 1), ("left-edge", 1, 2), ("9001", 1, 1), ("9002", 0, 0)]
    assert listing["tasks"][-1]["signature"] is None and "standard input" in listing["tasks"][-1]["reason"]


@pytest.mark.parametrize(
    ("header", "asserts", "signature"),
    [
        ("(x)", ["f([]) == ()", "f([[1], []]) == ('a',)"], "(x: seq<seq<int>>) returns (result: seq<string>)"),
        ("(x)", ["f(1) == (1, None)", "f(2.5) == (2, 'a')"], "(x: real) returns (result: (int, Option<string>))"),
        ("(x)", ["f({1}) == (1, 2)", "f(set()) == (1, 2, 3)"], "(x: set<int>) returns (result: seq<int>)"),
        ("(x: list) -> dict", ["f(['a']) == {1: True}"], "(x: seq<string>) returns (result: map<int, bool>)"),
        ("(x: 'str | None') -> float", ["f('None') == 1"], "(x: Option<string>) returns (result: real)"),
        ("(x: tuple[int, ...]) -> int", ["f((1, 2)) == 'a'"], "(x: seq<int>) returns (result: string)"),
        (
            "(result, _x, array, crate, f, größe)",
            ["f(1, 1, 1, 1, 1, 1)"],
            "(result: int, x: int, array_: int, crate_: int, f_: int, groe: int) returns (result_: bool)",
        ),
    ],
)
def test_a_signature_comes_from_the_types_or_else_the_tests(row, header, asserts, signature):
    task = python_task(row, header, *asserts)
    assert (task.signature, len(task.hidden_tests)) == (f"method f{signature}", len(asserts))


@pytest.mark.parametrize(
    ("header", "asserts", "reason"),
    [
        ("(x)", ["f(1) == 'a'", "f(2) == -1"], "the result has no one type"),
        ("(x)", ["f(y) == 1"], "none of its tests can be used (test line 1: `y` is not a constant)"),
        ("(x)", [], "it has no tests"),
        ("(*x)", ["f(1)"], "any number of arguments"),
        ("(x", ["f(1)"], "not valid Python"),
    ],
)
def test_an_unusable_task_has_its_reason(row, header, asserts, reason):
    assert reason in python_task(row, header, *asserts).reason


def test_a_test_against_the_declared_type_is_left_out_and_named(row):
    task = python_task(row, "(x: int) -> int", "f(1) == 1", "f(2) == 2", "f(3) == None", "f(4, 4) == 1", "f(1) == 5")
    assert pairs(task.hidden_tests) == [([1], 1), ([2], 2)]
    assert sorted(remark[:11] for remark in task.left_out) == ["test line 3", "test line 4", "test line 5"]


def test_a_test_that_the_words_give_away_is_not_hidden(row):
    prompt = 'def f(x):\n    """Think of [4, 8, 15], which comes to 27. Or of [1, 2, 3, 4], and 6 more."""'
    task = row(task_id="t", entry_point="f", prompt=prompt, test="assert f([4, 8, 15]) == 27\nassert f([1, 2, 3]) == 6")
    assert (pairs(task.public_tests), pairs(task.hidden_tests)) == ([([[4, 8, 15]], 27)], [([[1, 2, 3]], 6)])


def test_an_example_that_a_test_contradicts_is_left_out(row):
    task = row(task_id="t", entry_point="f", prompt='def f(x):\n    """f(1) == 3"""', test="assert f(1) == 2")
    assert (pairs(task.public_tests), pairs(task.hidden_tests)) == ([], [([1], 2)])
    assert "another answer" in task.left_out[0]


@pytest.mark.parametrize(
    ("written", "dafny", "literal", "value"),
    [
        ("&'static str", "string", r'"a\n\u{e9}\x41\""', 'a\néA"'),
        ("String", "string", 'r#"a"b"#.to_string()', 'a"b'),
        ("&[char]", "seq<char>", r"&['a', '\'', '\"']", ["a", "'", '"']),
        ("[u8; 2]", "seq<nat>", "[0xff_u8; 2]", [255, 255]),
        ("Vec<Vec<i64>>", "seq<seq<int>>", "vec![Vec::<i64>::new(), vec![-1_000i64,],]", [[], [-1000]]),
        ("(f64, f32, bool)", "(real, real, bool)", "(1e-3, -2., true)", [0.001, -2, True]),
        ("Option<(isize, String)>", "Option<(int, string)>", "Some((1, String::new()))", [1, ""]),
        ("Option<isize>", "Option<int>", "None", None),
        ("std::collections::HashSet<i32>", "set<int>", "HashSet::from([2, 1, 2])", [1, 2]),
    ],
)
def test_rust_types_and_literals(row, written, dafny, literal, value):
    prompt = f"/// A fn of one argument.\nfn f(mut x: {written}) -> bool {{\n"
    task = row(name="t", language="rs", prompt=prompt, tests=f"// assert!(f(0));\nassert!(!candidate({literal}));")
    assert task.signature == f"method f(x: {dafny.replace('seq<char>', 'string')}) returns (result: bool)"
    assert pairs(task.hidden_tests) == [(["".join(value) if "char" in dafny else value], False)]
    assert task.left_out == ()


def test_rust_that_is_not_plain_is_reported(row):
    tests = "assert_eq!(f(1), 2); assert_eq!(f(1 + 1), 2); assert_eq!(f(g()), 2); assert_ne!(f(1), 3);"
    task = row(name="t", language="rs", prompt="fn f(x: i32) -> i32 {", tests=tests)
    assert (len(task.hidden_tests), len(task.left_out)) == (1, 3)
    assert "`Point`" in row(name="t", language="rs", prompt="fn f(x: Point) -> i32 {", tests=tests).reason
    assert "only Rust" in row(name="t", language="go", prompt="func f() {", tests="").reason


def packed(value):
    return base64.b64encode(zlib.compress(pickle.dumps(value))).decode()


def test_a_pickle_is_never_run(row, tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    assert "other than one string" in row(**ROWS[3] | {"private_test_cases": packed(MakesAFolder())}).reason
    assert not (tmp_path / "made").exists()
    for broken in ("not base64!", packed("[]")[:-12]):
        assert "cannot be unpacked" in row(**ROWS[3] | {"private_test_cases": broken}).reason


def test_private_tests_are_bounded(row, monkeypatch):
    monkeypatch.setattr(benchmarks, "MAX_ROW_BYTES", 2**20)
    assert "limit of 1 MB" in row(**ROWS[3] | {"private_test_cases": packed(" " * 2**21)}).reason


def test_a_hidden_section_never_reaches_the_words():
    task = checked(*read_tasks(DATA / "clamp.md"))
    assert task.signature == "method clamp(x1: seq<int>, x2: int) returns (result: seq<int>)"
    assert pairs(task.public_tests) == [([[1, 5, 9], 4], [1, 4, 4]), ([[], 0], [])]
    assert pairs(task.hidden_tests) == [([[-7, 70], 12], [-7, 12])]
    assert "70" not in task.words and "Hidden" not in task.words and task.words.endswith("does not change.")


@pytest.mark.parametrize(
    "title",
    ["### hidden", "**Hidden tests:**", "Private examples\n---", "## Hidden tests (do not show)", "## 3. Hidden cases"],
)
def test_ways_to_mark_hidden_tests(markdown, title):
    task = markdown(f"# T\n\nf(1) == 2\n\n{title}\n\n```\n# a comment\nf(77) == 78\n```\n")
    assert pairs(task.hidden_tests) == [([77], 78)] and "77" not in task.words


def test_a_title_that_begins_with_hidden_hides_nothing(markdown):
    assert len(markdown("# Hidden treasure\n\nf(1) == 2").public_tests) == 1


def test_a_signature_in_dafny_and_a_table():
    task = checked(*read_tasks(DATA / "initial.md"))
    assert task.signature == "method Initial(name: string, upper: bool) returns (letter: Option<char>)"
    assert pairs(task.public_tests) == [(["ada", True], "A"), (["", False], None), (["é|a", False], "é")]


@pytest.mark.parametrize(
    "example",
    [
        "f([1, -2], 'a`b') == 3",
        '- `f([1, -2], "a`b")` → `3`, since it is.',
        'So f(items=[1,-2], key="a`b") should return 3.',
        '>>> f([1,\n  -2], "a`b")\n3',
        'assert f([1, -2], "a`b") == 3  # a remark',
        'f([1, -2], "a`b") -> 1 + 2 = 3',
        'Input: key = "a`b", items = [1,-2]\r\nOutput: 3\r\n',
        "**Input**: items = \\[1,\u22122\\], key = \u201ca`b\u201d\\\n**Output**: **3**",
        'Input:\n```\nitems: [1, -2]\nkey: "a`b"\n```\n\nOutput:\n```\n3\n```',
        'Input: [1, -2], "a`b" Output: 3 (the sum)',
        'For items = [1,-2], key = "a`b" the output should be 3',
        '| Input | Output |\n|--|--|\n| items = [1, -2], key = "a`b" | 3 |',
    ],
)
def test_ways_to_write_an_example(markdown, example):
    task = markdown(f"# T\n\n```python\ndef f(items, key):\n```\n\n{example}\n")
    assert (pairs(task.public_tests), task.left_out) == ([([[1, -2], "a`b"], 3)], ())


@pytest.mark.parametrize(
    "example",
    [
        *[f"f(2) == {answer}" for answer in ("10^9", "1,000", "2 * n", "1 0 1", "[1, 2", "many", "3,5", "2**n")],
        "f(2, 3) == 1",
        "Input: 2",
        "Input: x = 1,000\nOutput: 1",
        "Input: x = 2^3\nOutput: 1",
    ],
)
def test_a_doubtful_example_is_reported_and_not_guessed(markdown, example):
    task = markdown(f"f(1) == 2\n\n{example}\n")
    assert pairs(task.public_tests) == [([1], 2)]
    assert [remark.split(":")[0] for remark in task.left_out] == ["the example at line 3"]


def test_several_results_and_work_in_place(markdown):
    task = markdown("`method DivMod(n: nat, d: nat) returns (q: nat, r: nat)`\n\nDivMod(7, 2) == (3, 1)")
    assert task.signature.endswith("returns (q: nat, r: nat)") and pairs(task.public_tests) == [([7, 2], [3, 1])]
    task = markdown("Input: myRow = [1,2]\nOutput: [2,1]\n```rust\npub fn flip(my_row: &mut Vec<i32>) {\n}\n```")
    assert task.signature == "method flip(my_row: seq<int>) returns (result: seq<int>)"
    assert task.words.endswith("return its final contents.")


def test_the_file_names_a_function_that_nothing_else_does(markdown):
    assert markdown("Input: n = 1\nOutput: true").signature == "method my_task(n: int) returns (result: bool)"
    assert "no examples" in markdown("Sort a list.").reason


def test_a_folder_of_tasks(project):
    example = "Input: n = 1\nOutput: 2\n"
    root = project(
        {
            "README.md": "About these.",
            "own.md": example,
            "own.tests.jsonl": '{"input": {"n": 3}, "output": 4}',
            "set/p1/description.md": example,
            "set/p1/notes.md": "Not a task.",
            "set/p1/tests/testcases.jsonl": '{"input": {"n": 5}, "output": 6}\n{"input": {"n": 1}, "output": 2}\n',
            "set/p2/description.md": b"\0\1",
        }
    )
    own, first, second = read_tasks(root)
    assert (own.id, pairs(own.hidden_tests)) == ("own", [([3], 4)])
    assert (first.id, pairs(first.hidden_tests)) == ("set/p1", [([5], 6)])
    assert second.id == "set/p2" and "binary" in second.reason
    assert read_tasks("set/p1")[0].id == read_tasks("set/p1/description.md")[0].id == "p1"


def test_a_bad_line_and_a_repeated_id_stay_in_the_count(project):
    line = json.dumps(ROWS[0])
    project(
        {
            "t.jsonl.gz": gzip.compress(
                f"\ufeff{line}\r\n// A comment is no task.\r\n{line[:50]}\r\n{'[' * 5000}\n{line}".encode()
            )
        }
    )
    assert [(task.id, type(task)) for task in read_tasks("t.jsonl.gz")] == [
        ("Own/0", Task),
        ("line 3", UnusableTask),
        ("line 4", UnusableTask),
        ("Own/0#2", Task),
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.jsonl", "", "it is empty"),
        ("t.jsonl", '{"a": 1}', "line 1: its fields are not those of HumanEval"),
        ("t.json", json.dumps(ROWS, indent=1), "it is a JSON array"),
        ("t.jsonl.gz", gzip.compress(b"{}" * 99)[:-9], "ended before"),
        ("t.jsonl", "é".encode("cp1252"), "not UTF-8"),
        ("t.parquet", "PAR1", "Parquet is not read"),
        ("folder/a.txt", "", "no Markdown tasks"),
    ],
    ids=range(7),
)
def test_a_file_without_tasks_is_an_error(project, name, content, message):
    project({name: content})
    with pytest.raises(InputError, match=message):
        read_tasks(name.split("/")[0])
    with pytest.raises(InputError, match="no such file"):
        read_tasks("absent.md")


def test_a_remark_on_another_function_is_no_example(markdown):
    task = markdown("Recall that gcd(4, 6) = 2.\n\nInput: a = 4, b = 6\nOutput: 12")
    assert (task.entry, pairs(task.public_tests)) == ("my_task", [([4, 6], 12)])


def test_a_statement_has_a_limit_on_calls(markdown):
    assert "limit of 1,000 calls" in markdown("f(" * 30_000).reason
