"""Every use of the engine keeps one Dafny, against the stand-in for 4.11."""

import json

import pytest

from dafny_binding import audit_dataset

METHOD = "method {}() returns (r: int) {{ r := 0; }}\n"
WRONG = "lemma Wrong() ensures false { }\n"


@pytest.fixture
def verify(command, stand_in):
    def run(*arguments):
        out = command("check", "--static", "--verify", "--dafny", stand_in.path, "--format", "json", *arguments)[1]
        return {file["path"].replace("\\", "/"): file["verifier"] for file in json.loads(out)["files"]}

    return run


def starts(calls):
    return [call for call in calls() if call in ("server", "verify")]


def test_check_starts_dafny_once_for_many_files_and_never_waits_for_a_server_for_one(project, verify, calls):
    project({"a.dfy": METHOD.format("A"), "b.dfy": WRONG, "c.dfy": METHOD.format("C")})
    assert verify("a.dfy") == {"a.dfy": "accepted"}
    assert verify(".", "--jobs", "1") == {"a.dfy": "accepted", "b.dfy": "rejected", "c.dfy": "accepted"}
    assert starts(calls) == ["verify", "server"]


def test_the_setting_turns_it_off(project, verify, calls, monkeypatch):
    monkeypatch.setenv("DAFNY_BINDING_WARM", "0")
    project({f"{name}.dfy": METHOD.format(name) for name in "ABC"})
    assert set(verify(".", "--jobs", "1").values()) == {"accepted"}
    assert starts(calls) == ["verify"] * 3


def test_a_project_is_resolved_once(project, verify, calls):
    project({"dfyconfig.toml": "", "a.dfy": METHOD.format("A"), "b.dfy": WRONG, "c.dfy": METHOD.format("C")})
    assert verify(".", "--jobs", "2") == {"a.dfy": "accepted", "b.dfy": "rejected", "c.dfy": "accepted"}
    assert starts(calls) == ["verify"]


def test_an_audit_keeps_one_dafny_for_each_worker(project, stand_in, calls):
    texts = [METHOD.format("A"), METHOD.format("B") + WRONG, METHOD.format("C")]
    project({"m.jsonl": "".join(json.dumps({"solution": text}) + "\n" for text in texts)})
    found = audit_dataset("m.jsonl", static=True, verify=True, dafny=stand_in.path, jobs=1)
    assert (found.verified.passed, starts(calls)) == (2, ["server"])


def test_the_editor_hears_of_each_declaration_while_another_is_still_being_proved(start, tmp_path, stand_in, calls):
    editor = start({"dafnyPath": str(stand_in.path), "runContracts": False})
    buffer = editor.open(tmp_path / "a.dfy", METHOD.format("A") + METHOD.format("Hard"))
    buffer.await_codes("missing-ensures", "verified-but-unbound")
    assert buffer.lenses() == ["verified · no ensures", "verifying · no ensures"]
    buffer.replace("Hard", "Easy")
    buffer.await_codes("verified-but-unbound", "verified-but-unbound")
    assert (editor.quit(), starts(calls)) == (0, ["server"])
