import json

import pytest

from dafny_binding.engine.analysis import Checker
from dafny_binding.engine.options import Options
from dafny_binding.engine.submission import request_for
from dafny_binding.engine.verification import verification
from dafny_binding.sources.loader import Loader
from dafny_binding.verifier import Outcome, Proof, Result, RunVerdict
from tests.dafny import DATA

TEXT = """
lemma L(x: int) ensures x > 0 { }
lemma Between(x: int) ensures x > 0 { L(x); }
method Leans(x: int) returns (r: int) ensures r > 0 { Between(x); r := x; }
method Alone() returns (r: int) { r := 0; }
"""


def analysed(project, files):
    project(files)
    loaded = Loader().load("a.dfy")
    return loaded, Checker().update(loaded.program, loaded.spec)


def verdicts(project, text, result):
    analysis = analysed(project, {"a.dfy": text})[1]
    verified = verification(analysis, result)
    upgraded = [f.component for f in verified.applied_to(analysis.findings) if f.code == "verified-but-unbound"]
    return [verified.components[name].verdict for name in ("Leans", "Alone")], upgraded


@pytest.mark.parametrize(("outcome", "verdict"), [(Outcome.FAILED, "rejected"), (Outcome.TIMEOUT, "timeout")])
def test_a_component_shares_the_fate_of_a_lemma_that_it_leans_on(project, outcome, verdict):
    result = Result(
        RunVerdict(verdict), "", proofs=(Proof("L", outcome), Proof("Leans", Outcome.PROVED)), finished=True
    )
    assert verdicts(project, TEXT, result) == ([verdict, "accepted"], ["Alone"])


def test_a_failed_lemma_of_the_spec_counts_too(project):
    lemmas, _, methods = TEXT.partition("method")
    project({"a.spec.dfy": lemmas + "method Alone() returns (r: int)"})
    result = Result(RunVerdict.REJECTED, "", proofs=(Proof("L", Outcome.FAILED),), finished=True)
    assert verdicts(project, "method" + methods, result)[0] == ["rejected", "accepted"]


@pytest.mark.parametrize(("verdict", "each"), [("error", "error"), ("rejected", "error"), ("timeout", "timeout")])
def test_an_unfinished_run_proves_nothing(project, verdict, each):
    assert verdicts(project, TEXT, Result(RunVerdict(verdict), "")) == ([each, each], [])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("lemma L", "lemma {:only} L"),
        ("lemma L", "@VerifyOnly lemma L"),
        ("method Alone", "method {:verify false} Alone"),
        ("method Alone", "method {:ignore} Alone"),
        ("r := 0;", "assert {:only} true;"),
        ("{ r := 0; }", ""),
    ],
)
def test_a_skipped_proof_is_not_verified_even_if_dafny_is_silent(project, old, new):
    found, upgraded = verdicts(project, TEXT.replace(old, new), Result(RunVerdict.ACCEPTED, "", finished=True))
    assert found[1] == "not-run"
    assert "Alone" not in upgraded


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("function method F(): int { 1 }", {"function-syntax": 3}),
        ('module {:options "/functionSyntax:3"} A { function method F(): int { 1 } }', {}),
        ("import opened Std.Math", {"standard-libraries": True}),
        ("module Std.Math { } import opened Std.Math", {}),
    ],
)
def test_dafny_gets_the_options_that_the_text_needs(project, text, options):
    assert request_for(*analysed(project, {"a.dfy": text}), Options()).options == options


@pytest.mark.parametrize(("start", "options"), [("", {"standard-libraries": True}), ('include "std/Math.dfy"', {})])
def test_dafnys_standard_library_stands_in_for_a_copy_unless_that_is_included(project, start, options):
    files = {"std/Math.dfy": "module Std.Math { }", "dafny-binding.toml": 'libraries = ["std"]'}
    request = request_for(*analysed(project, files | {"a.dfy": f"{start} import opened Std.Math"}), Options())
    assert (request.options, len(request.files)) == (options, 0 if options else 1)


@pytest.mark.parametrize("value", ['"lib.doo"', '["lib.doo", "vendor", "vendor/v.dfy"]'])
def test_only_built_libraries_are_left_to_dafny(project, value):
    files = {"a.dfy": "", "vendor/v.dfy": "", "dfyconfig.toml": f"[options]\nlibrary = {value}"}
    folder = project({"lib.doo": (DATA / "cases/dafny4/doo_in_includes/S.doo").read_bytes()})
    assert request_for(*analysed(project, files), Options()).project.options == {"library": [str(folder / "lib.doo")]}


SPEC = "module A { predicate P(r: int) { r > 0 } method M() returns (r: int) ensures P(r) } module B { class C { } }"
SOLUTION = "module A {\n  import B\n  method M() returns (r: int)\n    ensures P(r)\n  { r := VALUE; }\n}"


def checked(command, *arguments):
    return json.loads(command("check", "--verify", "--static", "--format", "json", *arguments)[1])["files"][0]


@pytest.mark.live
@pytest.mark.usefixtures("dafny")
def test_dafny_is_given_what_the_solution_lacks_and_places_map_back(project, command):
    project({"good.dfy": SOLUTION.replace("VALUE", "1"), "bad.dfy": SOLUTION.replace("VALUE", "0"), "s.dfy": SPEC})
    assert checked(command, "good.dfy", "--spec", "s.dfy")["verifier"] == "accepted"
    bad = checked(command, "bad.dfy", "--spec", "s.dfy")
    assert (bad["verifier"], bad["components"][0]["verifier"]) == ("rejected", "rejected")
    assert [(d["code"], d["line"], d["column"]) for d in bad["diagnostics"]] == [("verification-error", 5, 3)]


@pytest.mark.live
@pytest.mark.usefixtures("dafny")
def test_verified_but_unbound_with_a_spec_whose_names_are_just_used(project, command):
    solution = "method M() returns (r: int) ensures r > 0 { r := 1; assert P(r); }"
    project({"a.dfy": solution, "a.spec.dfy": "predicate P(r: int) { r > 0 }"})
    (diagnostic,) = checked(command, "a.dfy")["diagnostics"]
    assert (diagnostic["code"], diagnostic["severity"]) == ("verified-but-unbound", "warning")
    assert diagnostic["message"].startswith("verified but unbound: postcondition references no spec predicate")


def test_a_missing_dafny_is_said_once_and_costs_only_its_surface(project, command):
    project({"a.dfy": TEXT, "b.dfy": TEXT})
    status, output, errors = command("check", ".", "--static", "--verify", "--dafny", "absent")
    assert (status, errors.count("\n"), output.count("[missing-ensures]")) == (2, 1, 2)
