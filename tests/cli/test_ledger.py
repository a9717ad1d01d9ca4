"""Assumptions across the files of a run: their findings, comments, baselines and the `assumptions` command."""

import json
import shutil
from pathlib import Path

import pytest

import dafny_binding
from tests.dafny import DATA

IGNORE = "// dafny-binding: ignore[skipped-proof]\n"
AXIOM = "lemma {:axiom} Magic(x: int) ensures x > 0\n"
FILES = {
    "a.dfy": 'include "lib/m.dfy"\nlemma Top() ensures 1 < 0 { A(0); }\nlemma A(x: int) ensures x > 0 { Magic(x); }',
    "lib/m.dfy": AXIOM,
    "z.dfy": 'include "lib/m.dfy"\nlemma Z(x: int) ensures x > 0 { Magic(x); }',
}


@pytest.fixture
def found(command):
    def run(*arguments, hints=False):
        files = json.loads(command("check", "--static", "--format", "json", *arguments)[1])["files"]
        return {
            f"{Path(file['path']).name}:{d['line']} {d['component']} {d['severity']}": d["message"]
            for file in files
            for d in file["diagnostics"]
            if d["code"] in ("skipped-proof", "stale-ignore") and (hints or d["severity"] != "hint")
        }

    return run


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_folder_has_one_warning_at_the_assumption_with_the_dependants_of_all_files(project, found, jobs):
    project(FILES)
    findings = found(".", "--jobs", jobs, hints=True)
    assert sorted(findings) == ["a.dfy:2 Top hint", "a.dfy:3 A hint", "m.dfy:1 Magic warning", "z.dfy:2 Z hint"]
    assert "3 declarations rest on it." in findings["m.dfy:1 Magic warning"]


@pytest.mark.live
def test_a_run_with_dafny_reports_the_same(project, found, dafny):
    project(FILES)
    assert found(".", "--verify") == found(".")


def test_an_assumption_outside_the_files_is_reported_at_its_first_use(project, found):
    project(FILES)
    assert list(found("z.dfy")) == ["z.dfy:2 Z warning"]
    ((place, message),) = found("a.dfy", "z.dfy").items()
    assert (place, "3 declarations rest on it." in message) == ("a.dfy:3 A warning", True)


def test_a_comment_at_the_assumption_silences_it_everywhere(project, found):
    project(FILES | {"lib/m.dfy": IGNORE + AXIOM})
    assert found(".") == found("a.dfy") == {}


def test_comments_on_all_its_dependants_silence_an_assumption(project, found):
    quiet = {name: text.replace("lemma", IGNORE + "lemma") for name, text in FILES.items() if "/" not in name}
    project(FILES | quiet)
    assert found(".", hints=True) == found("a.dfy", hints=True) == {}
    project({"z.dfy": FILES["z.dfy"]})
    assert list(found(".")) == ["m.dfy:1 Magic warning"]


def test_a_comment_on_a_dependant_does_not_hide_a_new_assumption_in_a_lemma(project, found):
    user = IGNORE + "lemma User(x: int) ensures x > 0 { Magic(x); Step(); }\n"
    project({"a.dfy": AXIOM + user + "lemma Step() { }"})
    assert found("a.dfy") == {}
    project({"a.dfy": AXIOM + user + "lemma Step() { assume false; }"})
    assert list(found("a.dfy")) == ["a.dfy:4 Step warning"]


def test_a_comment_on_the_dependant_of_a_trusted_assumption_is_not_stale(project, found):
    user = IGNORE + "lemma User(x: int) ensures x > 0 { Magic(x); }"
    project({"a.dfy": AXIOM + user, "dafny-binding.toml": 'trusted = ["Magic"]'})
    assert found("a.dfy") == {}


def test_a_baseline_knows_an_assumption_wherever_it_is_reported(project, command, found):
    project(FILES)
    command("check", "--static", "z.dfy", "--write-baseline", "known.json")
    row = {"path": "lib/m.dfy", "declaration": "Magic", "kind": "axiom", "text": AXIOM.strip(), "count": 1}
    assert json.loads(Path("known.json").read_text()) == {"version": 2, "findings": [], "assumptions": [row]}
    project({"lib/m.dfy": "\n\n" + AXIOM.replace("x > 0", "\n  x>0 // Surely.")})
    for path in (".", "a.dfy"):
        assert found(path, "--baseline", "known.json", hints=True) == {}
    project({"lib/m.dfy": AXIOM.replace("x > 0", "x > 1")})
    assert len(found(".", "--baseline", "known.json", hints=True)) == 4


@pytest.mark.parametrize("body", ["assume false;", "assume x > 0; assume x > 0;", "assume x > 0; assume false;"])
def test_a_new_assumption_shows_even_in_the_place_of_an_old_one(project, command, found, body):
    project({"a.dfy": "lemma L(x: int) { assume x > 0; }"})
    command("check", "--static", "a.dfy", "--write-baseline", "known.json")
    project({"a.dfy": f"lemma L(x: int) {{ {body} }}"})
    assert command("check", "--static", "a.dfy", "--baseline", "known.json")[1].count("warning[skipped-proof]") == 1


def test_a_damaged_assumption_in_a_baseline_is_refused(project, command):
    project({"a.dfy": AXIOM, "known.json": '{"version": 2, "findings": [], "assumptions": [{"path": "a.dfy"}]}'})
    status, _, errors = command("check", "a.dfy", "--baseline", "known.json")
    assert (status, "assumption 1 needs" in errors) == (2, True)


@pytest.mark.parametrize("path", [".", "user.dfy"])
@pytest.mark.parametrize("routine", ["Many", "Few", "Above", "Honest", "Main"])
def test_a_baseline_of_version_1_silences_what_it_did_and_no_new_assumption(project, found, path, routine):
    shutil.copytree(DATA / "baseline-1", project({}), dirs_exist_ok=True)
    assert found(path)
    assert found(path, "--baseline", "folder.json", hints=True) == {}
    project({"user.dfy": Path("user.dfy").read_text().replace(f"// In {routine}.", "assume false;")})
    ((place, message),) = found(path, "--baseline", "folder.json").items()
    assert (place.split()[1], "`assume false`" in message) == (f"User.{routine}", True)


def test_the_page_sets_bare_assumptions_apart(project, command):
    project(FILES | {"m.dfy": "module M { class C { lemma L(x: int) {\n  assume x > // why?\n 0; } } }"})
    assert command("assumptions", ".")[1].replace("\\", "/") == (
        "Proofs left out, and not declared as axioms\n"
        "===========================================\n\n"
        "Bare `assume` (1)\n"
        "  M\n"
        "    C.L  m.dfy:2\n"
        "      assume x > 0\n"
        "      No dependants.\n\n"
        "Declared axioms and externs\n"
        "===========================\n\n"
        "`{:axiom}` (1)\n"
        "  (default module)\n"
        "    Magic  lib/m.dfy:1\n"
        "      lemma {:axiom} Magic(x: int) ensures x > 0\n"
        "      3 dependants: Top, A, Z.\n\n"
        "Proofs left out, and not declared as axioms:\n"
        "      1  Bare `assume`\n"
        "Declared axioms and externs:\n"
        "      1  `{:axiom}`\n"
        "2 assumptions, with 3 dependants.\n"
    )


def test_neither_comments_nor_settings_hide_anything_from_the_ledger(project, command):
    settings = 'trusted = ["Magic"]\nseverity.skipped-proof = "off"'
    project(FILES | {"lib/m.dfy": IGNORE + AXIOM, "dafny-binding.toml": settings})
    (entry,) = json.loads(command("assumptions", "z.dfy", "--format", "json")[1])["assumptions"]
    assert entry == {
        "kind": "axiom",
        "declaration": "Magic",
        "module": "",
        "text": AXIOM.strip(),
        "occurrence": 1,
        "message": "`Magic` is an axiom, so its postcondition is taken on trust.",
        "excuse": "configuration",
        "path": str(Path("lib/m.dfy")),
        "line": 2,
        "column": 7,
        "dependants": [{"name": "Z", "kind": "lemma", "path": "z.dfy", "line": 2}],
    }


def test_markdown_keeps_the_users_text_as_text(project, command):
    project({"[a].dfy": 'lemma L_x_(s: string) { assume s == "`<b>"; }'})
    page = command("assumptions", ".", "--format", "markdown")[1]
    assert '- [ ] **L\\_x\\_**, \\[a\\].dfy:1\\\n  `` assume s == "`<b>" ``\\\n' in page


def test_a_ledger_says_when_it_is_not_complete(project, command):
    project({"a.dfy": AXIOM + "lemma L() { assume ; }", "b.dfy": 'include "absent.dfy" module B refines A { }'})
    status, output, errors = command("assumptions", ".", "gone.dfy")
    assert (status, output.endswith("The list is not complete.\n")) == (2, True)
    assert all(name in errors for name in ("a.dfy:2", "absent.dfy", "`B` refines", "gone.dfy"))


def test_the_library_lists_them_too(project):
    ledger = dafny_binding.list_assumptions(project(FILES))
    assert [(a.declaration, len(a.dependants)) for a in ledger.assumptions] == [("Magic", 3)]
    assert ledger.problems == ()
