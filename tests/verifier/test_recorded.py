"""Every recorded run in the text dialect, from Dafny 3.13 to 4.11, and what no recording happens to show."""

import json
from functools import partial
from pathlib import Path

import pytest

from dafny_binding.verifier import Dafny, DafnyUnavailable, Outcome, Request, RunVerdict, SourceFile, installation
from dafny_binding.verifier.judgement import judge
from dafny_binding.verifier.options import invocation
from dafny_binding.verifier.processes import Completed
from dafny_binding.verifier.staging import Stage, StagedFile

DATA = Path(__file__).parents[1] / "data" / "dafny-4.11"
ALL_RUNS = [json.loads(line) for line in (DATA / "runs.jsonl").read_text(encoding="utf-8").splitlines()]
RUNS = [run for run in ALL_RUNS if run["args"][0] == "verify" and "--json-output" not in run["args"]]
INPUTS = {
    path.name: StagedFile(SourceFile(path.relative_to(DATA / "inputs"), path.read_text(encoding="utf-8")), ())
    for path in (DATA / "inputs").rglob("*.dfy")
}

PROVED, FAILED, TIMEOUT = Outcome.PROVED, Outcome.FAILED, Outcome.TIMEOUT
MIXED = dict.fromkeys(["Top", "Shapes.Good", "Shapes.NoContract", "Shapes.Box._ctor", "Shapes.Box.set_it'"], PROVED)
MIXED["Shapes.Bad"] = FAILED

# A run that did not finish has None for its proofs.
EXPECTED = {
    "absolute-path": ("rejected", {"Double": FAILED}),
    "accepted": ("accepted", {"Abs": PROVED, "NoContract": PROVED}),
    "by-contradiction": ("accepted", dict.fromkeys(["Square", "NoRoot", "Guarded"], PROVED)),
    "contradiction": ("accepted", {"Sum": PROVED, "M": PROVED}),
    "empty": ("accepted", {}),
    "failed-lemma": ("rejected", {"Untrue": FAILED, "LeansOnIt": PROVED}),
    "failed-type": ("rejected", {"Bad": FAILED, "M": PROVED}),
    "filter-symbol": ("accepted", {"Shapes.Good": PROVED}),
    "ill-formed": ("rejected", {"First": FAILED}),
    "include-bad": ("rejected", {"Double": FAILED}),
    "include-good": ("accepted", {"Double": PROVED}),
    "include-missing": ("rejected", None),
    "include-verified-too": ("rejected", {"Double": PROVED, "Untrue": FAILED}),
    "missing-file": ("error", None),
    "mixed": ("rejected", MIXED),
    "no-solver": ("error", None),
    "odd-name": ("rejected", {"Wrong": FAILED}),
    "only": ("accepted", {"Chosen": PROVED}),
    "out-of-resource": ("timeout", {"Quick": PROVED, "Hard": TIMEOUT}),
    "parse-error": ("rejected", None),
    "probes": (
        "rejected",
        dict.fromkeys(["IsMax", "MaxIsUnique", "TrivialBody"], PROVED) | {"MaxGuard": FAILED, "MemberIsUnique": FAILED},
    ),
    "progress": ("rejected", MIXED),
    "progress-then-slow": ("rejected", {"M": PROVED, "W": FAILED, "Slow": TIMEOUT}),
    "project-found": ("rejected", {"Other.Wrong": FAILED, "Impl.Max": PROVED}),
    "project-ignored": ("rejected", None),
    "project-one-file": ("accepted", {"Impl.Max": PROVED}),
    "project-whole": ("rejected", {"Other.Wrong": FAILED, "Impl.Max": PROVED}),
    "solver-dies": ("error", None),
    "solver-not-on-path": ("error", None),
    "std-without-option": ("rejected", None),
    "stdin": ("rejected", MIXED),
    "stdin-include": ("rejected", None),
    "timeout": ("timeout", {"Quick": PROVED, "Hard": TIMEOUT}),
    "type-error": ("rejected", None),
    "unknown-option": ("error", None),
    "verify-false": ("accepted", {}),
    "version3-syntax": ("rejected", None),
    "version3-syntax-allowed": ("accepted", {"Double": PROVED}),
    "warnings": ("accepted", {"Assumes": PROVED, "Honest": PROVED}),
    "warnings-strict": ("accepted", {"Assumes": PROVED, "Honest": PROVED}),
}


def recorded(*names):
    runs = [run for run in ALL_RUNS if run["name"] in names] if names else RUNS
    assert runs
    return pytest.mark.parametrize("run", runs, ids=lambda run: f"{run['version']}-{run['name']}")


def dafny_of(version):
    return Dafny(Path("dafny"), ("dafny",), tuple(map(int, version.split("."))))


def read(output, status, log=None, version="4.11.0", proof_seconds=30):
    locate = partial(Stage(INPUTS, ("mixed.dfy",)).place, encoding="utf-16-le")
    return judge(dafny_of(version), Completed(status, output, log), locate, proof_seconds=proof_seconds)


def replay(run):
    seconds = 2 if "--verification-time-limit" in run["args"] else 30
    return read(run["stdout"] + run["stderr"], run["exit"], run["log"], run["version"], seconds)


def text_at(place):
    return INPUTS[place.path.name].source.text.split("\n")[place.line - 1][place.column - 1 :]


@recorded()
def test_verdict_and_proofs(run):
    verdict, proofs = EXPECTED[run["name"]]
    result = replay(run)
    assert result.verdict == ("timeout" if run["exit"] is None else verdict)
    assert result.finished == (proofs is not None)
    assert {proof.name: proof.outcome for proof in result.proofs} == (proofs or {})
    unchecked = proofs is None or run["name"] in ("only", "verify-false")
    assert result.outcome("Unlisted") is (Outcome.NOT_CHECKED if unchecked else Outcome.NOTHING_TO_PROVE)


@recorded("version")
def test_version(run, monkeypatch):
    monkeypatch.setattr(installation, "run", lambda *_, **__: Completed(run["exit"], run["stdout"]))
    dafny = installation.probe(Path("dafny"), ("dafny",))
    assert (str(dafny), dafny.supported, dafny.legacy) == (f"Dafny {run['version']}", True, False)


def test_a_dafny_that_hangs_when_asked_its_version_is_unavailable(monkeypatch):
    monkeypatch.setattr(installation, "run", lambda *_, **__: Completed(None, ""))
    with pytest.raises(DafnyUnavailable, match="did not answer"):
        installation.probe(Path("dafny"), ("dafny",))


@recorded("accepted")
def test_our_command_line_is_the_recorded_one(run):
    plan = invocation(dafny_of(run["version"]), Request(SourceFile(None, "")), ["accepted.dfy"])
    assert list(plan.command) == ["dafny", *run["args"], "--verification-time-limit=30"]


@recorded("mixed")
def test_columns_after_an_emoji_count_code_points(run):
    postcondition, assertion = replay(run).messages
    assert text_at(postcondition.place).startswith("{ /* é😀 */ r := x;")
    assert [related.place.line for related in postcondition.related] == [4, 2]
    # Versions point at different tokens of the assertion.
    assert text_at(assertion.place) in ("assert /* é😀 */ r == 1; }", "r == 1; }", "== 1; }")
    assert (assertion.text, assertion.related) == ("assertion might not hold", ())


@recorded("include-bad", "absolute-path")
def test_related_places_reach_other_files(run):
    (message,) = replay(run).messages
    assert [related.place.path.name for related in message.related] == ["bad.dfy", "spec.dfy"]
    assert all(related.text for related in message.related)


@recorded("odd-name")
def test_parentheses_in_a_name_are_not_a_place(run):
    (message,) = replay(run).messages
    assert (message.place.path.name, message.place.line, message.place.column) == ("odd name (1), é.dfy", 1, 54)


@recorded("no-solver", "solver-not-on-path")
def test_a_missing_solver_is_named(run):
    assert "Z3" in replay(run).reason


@recorded("solver-dies")
def test_a_crash_is_told_without_its_stack_trace(run):
    result = replay(run)
    assert "crashed" in result.reason
    assert [message.text for message in result.messages] == ["Internal error occurred during verification: Broken pipe"]


@recorded("only")
def test_a_repeated_warning_is_given_once(run):
    assert [message.severity for message in replay(run).messages] == ["warning"]


@recorded("contradiction", "by-contradiction", "warnings")
def test_only_the_warning_about_an_ensures_is_a_vacuous_ensures(run):
    messages = replay(run).messages
    found = [text_at(message.place)[:10] for message in messages if message.is_vacuous_ensures]
    assert found == (["Spec(x, r)"] if run["name"] == "contradiction" else [])


@recorded("progress-then-slow")
def test_what_was_decided_survives_the_time_limit(run):
    result = read(run["stdout"].partition("decided_then_slow.dfy(4,6)")[0], None)
    assert (result.verdict, result.finished) == (RunVerdict.TIMEOUT, False)
    assert [result.outcome(name) for name in ("M", "W", "Slow")] == [PROVED, FAILED, Outcome.NOT_CHECKED]


@recorded("progress", "progress-then-slow")
def test_no_cut_of_the_output_says_what_the_whole_run_denies(run):
    whole = replay(run)
    for length in range(len(run["stdout"])):
        for proof in read(run["stdout"][:length], None).proofs:
            assert proof.outcome is {Outcome.NOTHING_TO_PROVE: PROVED}.get(final := whole.outcome(proof.name), final)


@recorded("progress-then-slow")
def test_progress_is_no_proof_where_proofs_may_be_off(run):
    locate = partial(Stage(INPUTS, ("mixed.dfy",)).place, encoding="utf-16-le")
    result = judge(dafny_of("4.11.0"), Completed(None, run["stdout"]), locate, proof_seconds=3, may_skip=True)
    assert [(proof.name, proof.outcome) for proof in result.proofs] == [("W", FAILED)]


def test_a_declaration_that_dafny_did_not_count_is_not_decided():
    output = "Verified 0/2 symbols. Waiting for A to verify.\nVerified 0/2 symbols. Waiting for B to verify.\n"
    assert read(output, None).proofs == ()


def test_an_unfinished_trace_of_2_3_decides_only_what_it_has_got_past():
    names = ["Impl$$_0_Util.__default.F", "Impl$$_module.__default.M", "CheckWellformed$$_module.__default.N"]
    trace = "".join(f"Verifying {name} ...\n  [0.1 s, 1 proof obligation]  verified\n" for name in names)
    assert [(proof.name, proof.outcome) for proof in read(trace, None, version="2.3.0").proofs] == [("M", PROVED)]


def summary(text):
    return f"\nDafny program verifier finished with {text}\n"


def log(*rows):
    return "TestResult.DisplayName,TestResult.Outcome\n" + "".join(f"{row},00:00:00.1,9,0\n" for row in rows)


FAILURE = "mixed.dfy(1,0): Error: assertion might not hold\n"
TIMED_OUT = "mixed.dfy(1,0): Error: Verification of 'A.M' timed out after 30 seconds\n"


@pytest.mark.parametrize(
    ("output", "status", "rows"),
    [
        ("", 0, log("M (correctness),Passed")),
        (summary("1 verified, 0 errors"), 0, None),
        (summary("1 verified, 0 errors"), 0, log("M (correctness),Failed")),
        (summary("1 verified, 0 errors"), 4, log("M (correctness),Passed")),
        (summary("1 verified, 0 errors"), -9, log("M (correctness),Passed")),
        (summary("1 verified, 1 error"), 4, log("M (correctness),Passed")),
        (summary("1 verified, 0 errors, 1 solver exceptions"), 4, log("M (correctness),Passed")),
        ("mixed.dfy(1,0): Error: prover died\n" + summary("1 verified, 0 errors"), 4, log("M (correctness),Passed")),
    ],
)
def test_a_run_that_contradicts_itself_proves_nothing(output, status, rows):
    result = read(output, status, rows)
    assert result.verdict is RunVerdict.ERROR
    assert {result.outcome("M"), result.outcome("Other")} <= {Outcome.NOT_CHECKED, FAILED}


def test_a_failure_and_a_timeout_are_told_apart():
    rows = log("A.M (correctness),Failed", "A.N (correctness),Failed")
    result = read(FAILURE + TIMED_OUT + summary("0 verified, 1 error, 1 time out"), 4, rows)
    assert (result.verdict, result.outcome("A.M"), result.outcome("A.N")) == (RunVerdict.REJECTED, TIMEOUT, FAILED)


def test_an_extreme_lemma_has_the_outcome_of_its_prefix_lemma():
    rows = log("A.M# (correctness),Failed", "A.N (correctness),Failed")
    result = read(FAILURE + TIMED_OUT + summary("0 verified, 1 error, 1 time out"), 4, rows)
    assert result.outcome("A.M") is TIMEOUT


def test_the_worst_assertion_batch_counts():
    batches = [
        f"A.M (correctness) (assertion batch {n}),{word}" for n, word in enumerate(["Passed", "Failed", "Failed"])
    ]
    result = read(FAILURE + TIMED_OUT + summary("1 verified, 1 error, 1 time out"), 4, log(*batches))
    assert [(proof.name, proof.outcome) for proof in result.proofs] == [("A.M", FAILED)]


def test_quoted_source_is_not_a_message():
    quote = "  |\n1 | // a.dfy(1,1): Error: Unhandled exception\n  | ^\n"
    result = read("mixed.dfy(1,0): Warning: two\n lines\n" + quote + summary("0 verified, 0 errors"), 0, log())
    assert (result.verdict, [message.text for message in result.messages]) == (RunVerdict.ACCEPTED, ["two\nlines"])


def test_windows_paths_line_ends_and_refined_modules():
    output = "C:\\Temp (x)\\mixed.dfy[Refined](2,2): Error: no\n" + summary("0 verified, 1 error")
    (message,) = read(output.replace("\n", "\r\n"), 4, log("M (correctness),Failed")).messages
    assert (message.text, text_at(message.place)[:9]) == ("no", "predicate")


def test_the_trace_of_2_3_is_unmangled():
    trace = """\
Prover error: line 18 column 28: unknown parameter 'model_compress'
Verifying Impl$$_0_C_k.K__k.__ctor ...
  [0.084 s, 1 proof obligation]  verified
Verifying CheckWellformed$$_2_Z__9.__default.f_q ...
  [0,078 s, 3 proof obligations]  error
mixed.dfy(3,1): Error BP5003: A postcondition might not hold on this return path.
Execution trace:
    (0,0): anon0
Verifying Impl$$_module.__default.Slow ...
  [30.1 s, 1 proof obligation]  timed out
mixed.dfy(4,1): Verification of 'Impl$$_module.__default.Slow' timed out after 30 seconds
"""
    result = read(trace + summary("1 verified, 1 error, 1 time out"), 4, version="2.3.0")
    assert {proof.name: proof.outcome for proof in result.proofs} == {
        "C'.K_k._ctor": PROVED,
        "Z_9.f?": FAILED,
        "Slow": TIMEOUT,
    }
    assert result.outcome("Outer.Z_9.f?") is FAILED
    assert result.outcome("Outer.Slow") is Outcome.NOTHING_TO_PROVE
