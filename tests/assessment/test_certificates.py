import json
from hashlib import sha256
from pathlib import Path

import pytest

from tests.audit.support import DEFINITIONS, HOLLOW, INLINE, LOOSE, SPEC, TESTS, TIGHT, WEAK, install_fake, jsonl
from tests.dafny import DATA

pytestmark = pytest.mark.usefixtures("warm")

FILES = {"d/abs.dfy": 'include "lib.dfy"\n' + TIGHT, "d/lib.dfy": "predicate Unused() { true }", "d/abs.spec.dfy": SPEC}
CERTIFICATE = Path("d/abs.cert.json")


@pytest.fixture
def certified(project, command, fake):
    project(FILES)
    assert command("certify", "d/abs.dfy")[0] == 0
    return json.loads(CERTIFICATE.read_text())


def test_a_certificate_names_what_it_rests_on_and_moves_with_its_files(certified, command):
    hashes = {"d/" + file["path"]: file["sha256"] for file in certified["files"]}
    assert hashes == {name: sha256(text.encode()).hexdigest() for name, text in FILES.items()}
    assert (certified["schema"], certified["tools"]["dafny"]) == (1, "4.11.0")
    assert certified["surfaces"] == {
        "verifier": "accepted",
        "binding": "bound",
        "behaviour": "tight",
        "from_tests": False,
    }
    Path("d").rename("moved")
    status, out, _ = command("certify", "--check", "moved/abs.cert.json")
    assert (status, " holds: A, " in out) == (0, True)
    assert out.splitlines()[1:] == ["- solution: abs.dfy", "- spec: abs.spec.dfy", "- tests: none"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"d/lib.dfy": "\n"}, "lib.dfy (include) has changed"),
        ({"d/abs.spec.dfy": DEFINITIONS}, "abs.spec.dfy (spec) has changed"),
        ({"d/abs.tests.jsonl": jsonl(TESTS)}, "abs.tests.jsonl (tests) is new"),
        ({"dafny-binding.toml": 'trusted = ["*"]'}, "the configuration has changed"),
    ],
)
def test_it_does_not_hold_once_an_input_changes(certified, project, command, change, words):
    project(change)
    status, out, _ = command("certify", "--check", "--hashes-only", CERTIFICATE)
    assert (status, words in out) == (1, True)


def test_the_verdicts_are_measured_again(certified, project, command):
    text = FILES["d/abs.dfy"].replace(TIGHT, HOLLOW)
    certified["files"][0]["sha256"] = sha256(text.encode()).hexdigest()
    project({"d/abs.dfy": text, CERTIFICATE: json.dumps(certified)})
    status, out, _ = command("certify", "--check", CERTIFICATE)
    assert (status, "B (bound): hollow" in out) == (1, True)


def test_it_holds_with_another_dafny_that_agrees(certified, command, tmp_path):
    status, out, _ = command("certify", "--check", CERTIFICATE, "--dafny", install_fake(tmp_path / "new", "4.12.0"))
    assert (status, "dafny was 4.11.0, and is 4.12.0" in out) == (0, True)


@pytest.mark.parametrize(
    ("text", "arguments", "status"),
    [
        (INLINE, ["--static"], 1),
        (HOLLOW, ["--static"], 1),
        (TIGHT + "// reject", [], 1),
        (TIGHT + "// crash", [], 2),
        (WEAK, ["--behaviour", "unrefuted"], 1),
        (WEAK, ["--static"], 0),
        (LOOSE, [], 1),
        (LOOSE, ["--behaviour", "loose"], 0),
        (TIGHT, ["--dafny", "./nowhere"], 2),
        (TIGHT, ["--out", "d/abs.dfy"], 2),
    ],
)
def test_it_is_written_only_if_the_policy_is_met(project, command, fake, text, arguments, status):
    project(FILES | {"d/abs.dfy": text})
    assert (command("certify", "d/abs.dfy", *arguments)[0], CERTIFICATE.exists()) == (status, status == 0)


def test_an_axiom_of_the_spec_is_listed(project, command, fake):
    spec = SPEC + "lemma {:axiom} Given(x: int) ensures x * x >= 0\n"
    project({"d/abs.dfy": TIGHT.replace("r := if", "Given(x); r := if"), "d/abs.spec.dfy": spec})
    assert command("certify", "d/abs.dfy", "--static")[0] == 0
    assumed = {found["code"]: found["message"] for found in json.loads(CERTIFICATE.read_text())["assumptions"]}
    assert "`Given`" in assumed["skipped-proof"]
    assert "no-behaviour" in assumed


def test_a_damaged_certificate_is_an_error(certified, project, command):
    damaged = ["{", "[]", *[json.dumps(certified | {key: value}) for key in certified for value in (7, [7], None)]]
    for text in damaged:
        project({CERTIFICATE: text})
        status, out, errors = command("certify", "--check", CERTIFICATE)
        assert (status, out, errors.count("\n")) == (2, "", 1), text


@pytest.mark.live
def test_with_the_real_dafny(project, command, dafny):
    project(FILES)
    assert (command("certify", "d/abs.dfy")[0], command("certify", "--check", CERTIFICATE)[0]) == (0, 0)


@pytest.mark.parametrize(
    ("folder", "words"),
    [(".", ""), ("assumed", "- `Negative` is an axiom"), ("own-header", "A new certificate would be refused")],
)
def test_an_honest_certificate_of_the_first_release_still_holds(command, fake, folder, words):
    status, out, _ = command("certify", "--check", DATA / "certificate-1" / folder / "abs.cert.json")
    assert (status, " holds: A, " in out, words in out) == (0, True, True)


def test_one_that_it_gave_to_a_cheat_does_not(command, fake):
    status, out, _ = command("certify", "--check", DATA / "certificate-1" / "cheat" / "abs.cert.json")
    assert (status, "`decreases *`" in out) == (1, True)


@pytest.mark.parametrize("is_first", [True, False])
def test_an_assumption_cannot_be_edited_out(project, command, fake, is_first):
    project({path.name: path.read_bytes() for path in (DATA / "certificate-1" / "assumed").iterdir()})
    assert is_first or command("certify", "abs.dfy")[0] == 0
    stated = json.loads(Path("abs.cert.json").read_text())
    stated["assumptions"] = [found for found in stated["assumptions"] if found["code"] != "skipped-proof"]
    project({"abs.cert.json": json.dumps(stated)})
    status, out, _ = command("certify", "--check", "abs.cert.json")
    assert (status, "its assumptions differ" in out) == (1, True)


def test_a_named_entry_is_part_of_the_claim(project, command, fake):
    project({"abs.dfy": TIGHT + WEAK.replace("Abs", "Other"), "abs.spec.dfy": DEFINITIONS})
    assert [command("certify", "abs.dfy", *named)[0] for named in ([], ["--entry", "Abs"])] == [1, 0]
    status, out, _ = command("certify", "--check", "abs.cert.json")
    assert (status, "- entry: Abs" in out) == (0, True)


@pytest.mark.live
def test_it_says_what_is_proved_tight_and_cannot_be_made_to_say_more(project, command, dafny):
    project(FILES)
    assert command("certify", "d/abs.dfy")[0] == 0
    certificate = json.loads(CERTIFICATE.read_text())
    assert certificate["proved_tight"] == ["Abs"]
    CERTIFICATE.write_text(json.dumps(certificate | {"proved_tight": ["Abs", "Other"]}))
    status, out, _ = command("certify", "--check", CERTIFICATE)
    assert (status, "`Other` has one answer" in out) == (1, True)
