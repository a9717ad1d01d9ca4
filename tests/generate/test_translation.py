"""The recorded translations, built and run for real."""

import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from attrs import evolve

from dafny_binding.errors import InputError
from dafny_binding.generate.translation import RunLimits, cargo, prerequisites
from dafny_binding.generate.translation.translator import failure_message
from dafny_binding.verifier.processes import Cancelled

RECORDINGS = Path(__file__).parents[1] / "data" / "translate"
ENTRIES = {
    "array_in_place": "Clamp",
    "array_new": "Double",
    "collections": "Keep",
    "deep": "Count",
    "div_mod": "DivMod",
    "in_module": "abs_value",
    "max_seq": "Max",
    "nested": "Label",
    "newtypes": "Echo",
    "odd_names": "add_one'",
    "option": "Choose",
    "reals": "Midpoint",
    "slow": "SlowFib",
    "text": "Mark",
}
# Generous, since the machine may be busy.
PATIENT = RunLimits(seconds=60)


def lines(*pairs):
    return "\n".join(json.dumps({"input": given, "output": output}) for given, output in pairs)


def statuses(result):
    assert result.status == "tested", result.reason
    return [test.status for test in result.tests]


def source(name):
    return (RECORDINGS / "inputs" / f"{name}.dfy").read_text("utf-8")


def test_every_recording_with_tests_is_covered():
    assert {path.name.split(".")[0] for path in RECORDINGS.glob("inputs/*.jsonl")} == {*ENTRIES, "halts"}


@pytest.mark.parametrize("name", ENTRIES)
def test_a_recorded_program_passes_its_tests(translate, target, name):
    result = translate(name, ENTRIES[name], target, limits=PATIENT)
    assert result.passed, (result.reason, result.tests)
    assert result.notes == ()


def test_a_failed_expect_halts_one_test(translate, target):
    result = translate("halts", "Half", target)
    assert statuses(result) == ["passed", "halted", "passed"]
    assert not result.passed and not result.translation_fault
    assert ("n is odd" in result.tests[1].detail) == (target == "python")


def test_wrong_answers_and_unfit_tests_are_told_apart(translate, target):
    huge = 7**4000
    tests = lines(({"a": [3, 5]}, 3), ({"a": [-huge]}, -huge), ({"a": []}, 0), ({"a": "x"}, 0), ({"b": [1]}, 1))
    tests += '\n{"input": {"a": [1]}}\n{"input": {"a": [1]}, "output": 2, "valid": false}'
    result = translate("max_seq", "Max", target, tests)
    assert statuses(result) == ["wrong", "passed", "crashed", "not-run", "not-run", "not-run"]
    assert result.tests[0].detail == "`m` is 5, and should be 3"
    assert '"x" is not of type `seq<int>`' in result.tests[3].detail
    assert not any(test.translation_fault for test in result.tests)


def test_results_and_arrays_may_be_named(translate, python_runtime):
    tests = lines(({"b": 2, "a": 7}, {"exact": False, "r": 1, "q": 3}))
    assert translate("div_mod", "DivMod", "python", tests).passed
    tests = '{"input": {"a": [-1]}, "after": {"a": [0]}}\n{"input": {"a": [-1]}, "after": {"a": [-1]}}'
    assert statuses(translate("array_in_place", "Clamp", "python", tests)) == ["passed", "wrong"]


def test_reals_are_exact_unless_a_tolerance_is_given(translate, python_runtime):
    tests = lines(*[({"x": 0, "y": "2/3"}, answer) for answer in ("1/3", 0.333333, 0.3333)])
    assert statuses(translate("reals", "Midpoint", "python", tests)) == ["passed", "wrong", "wrong"]
    assert statuses(translate("reals", "Midpoint", "python", tests, tolerance=1e-5)) == ["passed", "passed", "wrong"]


def test_no_tests_is_no_pass(translate, python_runtime):
    result = translate("max_seq", "Max", "python", "")
    assert result.status == "tested" and not result.passed


def test_time_is_limited(translate, target):
    result = translate(
        "slow", "SlowFib", target, lines(*[({"n": 60}, 0)] * 2), limits=RunLimits(seconds=0.3, total_seconds=0.2)
    )
    assert statuses(result) == ["out-of-time", "not-run"]


def test_memory_is_limited(translate, target):
    tests = lines(({"n": 10**9}, 10**9), ({"n": 1}, 1))
    result = translate("deep", "Count", target, tests, limits=evolve(PATIENT, megabytes=80))
    assert statuses(result) == ["out-of-memory", "passed"]


def test_the_code_does_not_see_the_environment(translate, python_runtime, replace_output, monkeypatch):
    monkeypatch.setenv("MODEL_KEY", "1")
    replace_output("py/max_seq/prog-py/module_.py", "return m", "import os; return int(os.getenv('MODEL_KEY', 0))")
    assert translate("max_seq", "Max", "python", lines(({"a": [5]}, 0))).passed


def test_a_run_can_be_cancelled(translate):
    with pytest.raises(Cancelled):
        translate("max_seq", "Max", "python", is_cancelled=lambda: True)


def test_a_failure_in_rust_alone_is_a_fault_of_translation(translate, rust_runtime, replace_output):
    """It also shows that a shared build folder does not keep the executable of a program of the same name."""
    assert translate("max_seq", "Max", "rust").passed
    replace_output("rs/max_seq/prog-rust/src/prog.rs", "m.clone() < ", "m.clone() > ")
    result = translate("max_seq", "Max", "rust")
    assert [(test.status, test.translation_fault) for test in result.tests] == [
        ("wrong", True),
        ("passed", False),
        ("wrong", True),
    ]
    assert result.translation_fault


def test_rust_that_does_not_build_is_not_delivered(translate, rust_runtime, tmp_path):
    text = source("fail_stub").replace("false;", "false; assert true;")
    result = translate("fail_stub", "Entry", "rust", lines(({"x": 1}, 2)), text, folder=tmp_path / "crate")
    assert result.reason.startswith("not built: a variable is used before it has a value")
    assert (result.missing_tool, result.translation_fault, result.folder) == (False, False, None)
    assert not (tmp_path / "crate").exists()


def test_an_int_becomes_a_real(translate, target):
    assert translate("fail_as_real", "Entry", target, lines(({"x": -3}, -1.5))).passed


def test_a_real_becomes_an_int(translate, rust_runtime, replace_output):
    conversion = "return ::dafny_runtime::as_real(::dafny_runtime::dafny_rational_to_int(y.clone()));"
    replace_output("rs/fail_as_real/prog-rust/src/prog.rs", "return y.clone();", conversion)
    assert translate("fail_as_real", "Entry", "rust", lines(({"x": -6}, -3))).passed


def test_an_array_without_an_initialiser_is_mended_into_the_recorded_program(
    translate, rust_runtime, tmp_path, monkeypatch
):
    monkeypatch.setenv("REPLAY_SEEN", str(tmp_path / "seen"))
    result = translate("array_new", "Double", "rust", text=source("array_new").replace("(_ => 0)", ""))
    assert result.passed and result.notes == ("line 9: a new array is filled with 0",)
    assert (tmp_path / "seen.rs").read_text("utf-8") == source("array_new")


# The stand-in replays what Dafny made of these before any mend, so the checks behind the mends are what speaks.
@pytest.mark.parametrize(
    ("name", "given", "answer", "message", "python_passes"),
    [
        ("fail_bodyless", {"x": 1}, 2, "line 2: the method `Missing` has no body", False),
        ("fail_extern", {"x": 1}, 2, "line 2 has an extern", False),
        ("fail_floor", {"x": 2.5}, 2, "line 2: Rust has no `.Floor`", True),
        ("fail_ghost", {"x": 1}, 2, "`Entry` is ghost", False),
        ("fail_iterator", {"n": 1}, 1, "line 2: Rust has no iterators", True),
        ("fail_shadow", {"x": 1}, 2, "line 11: `x` shadows a variable", True),
        ("fail_shadow_block", {"x": 1}, 1, "line 6: `z` shadows a variable", True),
        ("fail_stub", {"x": 1}, 2, "`Entry` is a stub", False),
        ("fail_such_that", {"s": [4]}, 4, "line 6: Rust has no `:|` statement", True),
        ("fail_unset_array", {"n": 2}, [0, 1], "its Rust leaves an array uninitialised", True),
        ("fail_unset_variable", {"x": 1}, 1, "line 5: Rust has no `:= *`", True),
    ],
)
def test_each_recorded_failure_has_its_message(translate, python_runtime, name, given, answer, message, python_passes):
    result = translate(name, "Entry", "rust", lines((given, answer)))
    assert result.status == "not-translated" and not result.missing_tool
    assert result.reason.startswith(f"not translated: {message}")
    assert [test.status for test in result.tests] == ["not-run"]
    assert result.translation_fault == python_passes


def test_each_failed_run_has_a_message_of_its_own():
    runs = map(json.loads, (RECORDINGS / "runs.jsonl").read_text("utf-8").splitlines())
    messages = {(run["name"], failure_message(run["exit"], run["stdout"])) for run in runs if run["exit"]}
    assert len(messages) == len({name for name, _ in messages}) == len({text for _, text in messages}) == 9
    assert dict(messages)["fail_unverified"].startswith("line 4: Dafny could not verify it: a postcondition")
    assert not [text for _, text in messages if "refused it" in text or "status" in text]


def test_what_is_assumed_or_unproved_shows_in_the_tests(translate, python_runtime):
    result = translate("fail_assume", "Entry", "python", lines(({"x": -1}, 1)))
    assert statuses(result) == ["wrong"]
    assert result.notes[0].startswith("line 5: an `assume` is dropped")
    assert statuses(translate("fail_unverified", "Entry", "python", lines(({"x": 1}, 2)))) == ["wrong"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("method Other() {}", "no method or function `Max`"),
        ("method Max( {", "line 1 does not parse"),
        ('include "a.dfy" method Max() {}', "includes a file"),
        ('module {:extern "os"} M {}\nmethod Max() {}', "line 1 has an extern"),
        ("method Max() {}\n@Extern method M()", "line 2 has an extern"),
        ("class C { method Max() {} }", "of a module"),
        ("method Max(f: int -> int) {}", "`(int) -> int`, whose values"),
        ("datatype D<T> = E | D(next: D<seq<T>>)\nmethod Max(d: D<int>) {}", "more than 200 types"),
    ],
)
def test_a_program_is_refused_before_dafny_sees_it(translate, text, message):
    assert message in translate("max_seq", "Max", "python", text=text).reason


def test_the_crate_stands_alone(translate, rust_runtime, tmp_path):
    result = translate("max_seq", "Max", "rust", folder=tmp_path / "crate")
    manifest = tomllib.loads((result.folder / "Cargo.toml").read_text("utf-8"))
    assert (result.folder / manifest["lib"]["path"]).is_file()
    runtime = result.folder / manifest["dependencies"]["dafny_runtime"]["path"]
    assert "*" not in tomllib.loads((runtime / "Cargo.toml").read_text("utf-8"))["dependencies"].values()
    for path in filter(Path.is_file, result.folder.rglob("*")):
        assert not any(word in path.read_text("utf-8") for word in (str(tmp_path.parent), "/usr/share/cargo"))


def test_the_package_can_be_used_and_written_again(translate, python_runtime, tmp_path):
    folder = tmp_path / "a package"
    for _ in range(2):
        assert translate("in_module", "Outer_Part.Inner.abs_value", "python", folder=folder).folder == folder
    call = "import module_, Outer__Part_Inner as m; print(m.default__.abs__value(-3))"
    assert subprocess.check_output([sys.executable, "-S", "-c", call], cwd=folder, text=True).strip() == "3"
    modules = tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["py-modules"]
    assert sorted(modules) == ["Outer__Part", "Outer__Part_Inner", "module_"]


def test_a_folder_of_other_files_is_left_alone(translate, tmp_path):
    (tmp_path / "Cargo.toml").write_text("mine")
    for folder in (tmp_path, tmp_path / "Cargo.toml"):
        with pytest.raises(InputError):
            translate("max_seq", "Max", "rust", folder=folder)
    assert (tmp_path / "Cargo.toml").read_text() == "mine"


def test_without_cargo_the_crate_is_written_and_not_built(translate, replaying_dafny, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CARGO_HOME", str(tmp_path))
    monkeypatch.setattr(cargo, "_DEBIAN_CRATES", tmp_path)
    result = translate("max_seq", "Max", "rust", folder=tmp_path / "crate")
    assert result.reason.startswith("not built: cargo was not found")
    assert result.missing_tool and not result.translation_fault and (result.folder / "Cargo.toml").exists()
    assert [(need.name, need.state) for need in prerequisites("rust", replaying_dafny)] == [
        ("Dafny", "found"),
        ("cargo", "missing"),
        ("crates", "on-demand"),
    ]


@pytest.mark.parametrize("language", ["rust", "python"])
def test_an_old_or_absent_dafny_does_not_translate(translate, replaying_dafny, tmp_path, language):
    old = evolve(replaying_dafny, version=(2, 3, 0))
    for dafny, message in ((old, f"Dafny 2.3.0 cannot translate to {language.title()}"), (tmp_path, "There is no")):
        result = translate("max_seq", "Max", language, dafny=dafny)
        assert result.reason.startswith(f"not translated: {message}")
        assert result.missing_tool and not result.passed and not result.translation_fault
        assert prerequisites(language, dafny)[0].state == "missing"


@pytest.mark.live
def test_the_installed_dafny_translates_or_says_why_not(translate, dafny):
    result = translate("max_seq", "Max", "python", dafny=dafny)
    assert result.passed if dafny.version >= (4, 0) else "cannot translate to Python" in result.reason


# No recording has a recursive datatype, so these are written after the recorded `Option`.
TREE_IN_RUST = """
    #[derive(Clone)]
    pub enum Tree { Leaf {}, Node { left: Rc<Tree>, r#ref: DafnyInt, right: Rc<Tree> } }
    impl _default {
        pub fn Grow(t: &Rc<Tree>) -> Rc<Tree> {
            Rc::new(Tree::Node { left: t.clone(), r#ref: ::dafny_runtime::int!(0), right: Rc::new(Tree::Leaf {}) })
        }
    }
    pub struct _default {}
"""
TREE_IN_PYTHON = """
class Tree: pass
class Tree_Leaf(Tree, NamedTuple('Leaf', [])): pass
class Tree_Node(Tree, NamedTuple('Node', [('left', Any), ('ref', Any), ('right', Any)])): pass
class default__:
    @staticmethod
    def Grow(t):
        return Tree_Node(t, 0, Tree_Leaf())
"""


def test_a_recursive_datatype_is_passed_and_compared(translate, target, replace_output):
    replace_output("rs/option/prog-rust/src/prog.rs", "pub struct _default {}", TREE_IN_RUST)
    replace_output("py/option/prog-py/module_.py", "class default__:", TREE_IN_PYTHON)
    text = source("option") + "datatype Tree = Leaf | Node(left: Tree, ref: int, right: Tree)\n"
    text += "function Grow(t: Tree): Tree { Node(t, 0, Leaf) }\n"
    tree = {"Node": {"left": "Leaf", "ref": 5, "right": "Leaf"}}
    tests = lines(({"t": tree}, {"Node": [tree, 0, "Leaf"]}), ({"t": "Leaf"}, "Leaf"))
    result = translate("option", "Grow", target, tests, text)
    assert statuses(result) == ["passed", "wrong"]
    assert result.tests[1].detail == "`result` is Node(Leaf, 0, Leaf), and should be Leaf"
