import json

from tests.server.editor import CAPABILITIES
from tests.server.programs import BOUND, INLINE, MISSING, SPEC, ensuring
from tests.verifier.support import is_running, wait_until


def titles(buffer, anchor="Max(a: int, b: int) "):
    return [action["title"] for action in buffer.actions(anchor)]


def test_the_first_fix_adds_the_clause_and_clears_the_finding(editor, tmp_path):
    buffer = editor.open(tmp_path / "max.dfy", SPEC + MISSING)
    first = buffer.actions("method")[0]
    assert first["isPreferred"] and first["kind"] == "quickfix"
    assert [(found["code"], found["range"]) for found in first["diagnostics"]] == [
        (found["code"], found["range"]) for found in buffer.diagnostics()
    ]
    buffer.apply(first)
    assert (buffer.text, buffer.codes()) == (SPEC + BOUND, [])


def test_a_fix_lands_in_its_place_after_wide_characters_and_crlf(editor, tmp_path):
    def dressed(text):
        return text.replace("method", "/* 😀 */ method").replace("\n", "\r\n")

    buffer = editor.open("untitled:Untitled-1", dressed(SPEC + MISSING))
    buffer.apply(buffer.actions("method")[0])
    assert buffer.text.split() == dressed(SPEC + BOUND).split()
    assert buffer.text.count("\n") == buffer.text.count("\r\n")


def test_the_last_fix_ignores_the_finding(editor, tmp_path):
    buffer = editor.open(tmp_path / "max.dfy", SPEC + MISSING)
    buffer.apply(buffer.actions("method")[-1])
    assert "// dafny-binding: ignore[missing-ensures]" in buffer.text
    assert buffer.codes() == []


def test_a_fix_is_for_the_newest_text_even_before_its_diagnostics(editor, tmp_path):
    buffer = editor.open(tmp_path / "max.dfy", SPEC + MISSING)
    buffer.edit(0, 0, "\n\n")
    buffer.apply(buffer.actions("method")[0])
    assert buffer.text == "\n\n" + SPEC + BOUND


def test_there_is_no_fix_away_from_a_finding_or_of_another_kind(editor, tmp_path):
    buffer = editor.open(tmp_path / "max.dfy", SPEC + MISSING)
    assert buffer.actions("predicate") == buffer.actions("method", only=["refactor"]) == []
    assert buffer.actions("method", only=["quickfix"])


def test_a_fix_to_an_open_spec_names_its_version(editor, tmp_path):
    spec = editor.open(tmp_path / "max.spec.dfy", "predicate Positive(x: int) { x > 0 }\n")
    spec.edit(0, 0, "// The spec.\n")
    buffer = editor.open(tmp_path / "max.dfy", INLINE)
    changes = [change for action in buffer.actions("ensures") for change in action["edit"]["documentChanges"]]
    assert spec.identifier in [change["textDocument"] for change in changes]


def test_a_client_without_versioned_edits_gets_plain_ones(start, tmp_path):
    buffer = start(capabilities=CAPABILITIES | {"workspace": {}}).open(tmp_path / "max.dfy", SPEC + MISSING)
    (edit,) = buffer.actions("method")[0]["edit"]["changes"][buffer.uri]
    assert edit["newText"].split("ensures ")[1].strip() == "IsMax(a, b, r)"


def test_fixes_do_not_wait_for_dafny_and_say_later_what_it_proved(editor, fake, tmp_path):
    editor.configure(verify="onSave", dafnyPath=fake.path, runContracts=True)
    buffer = editor.open(tmp_path / "max.dfy", SPEC + MISSING + "// slow")
    wait_until(fake.runs)
    assert "IsMax(a, b, r)" in titles(buffer)[0] and "proved" not in titles(buffer)[0]
    fake.release()
    wait_until(lambda: "proved by Dafny" in titles(buffer)[0])
    buffer.replace("a < b", "a <= b")
    assert "proved" not in titles(buffer)[0]


def test_the_proof_of_a_suggestion_gives_way_to_a_document(editor, fake, tmp_path):
    editor.configure(verify="onSave", dafnyPath=fake.path, runContracts=True)
    buffer = editor.open(tmp_path / "max.dfy", SPEC + MISSING)
    buffer.await_verifier("accepted")
    buffer.replace("}\n", "} // slow\n")
    assert titles(buffer)
    wait_until(lambda: len(fake.runs()) == 2)
    (trial,) = [pid for pid, given in fake.runs().items() if "// slow" in given]
    editor.open(tmp_path / "other.dfy", SPEC + BOUND).await_verifier("accepted")
    wait_until(lambda: not is_running(trial))


RARE = """\
function Small(s: string): int { if s == "open" + " " + "sesame" then 0 else |s| }
function Length(s: string): int { |s| }
method Small'(s: string) returns (r: int) { r := |s|; }
"""


def test_fixes_follow_the_tests_and_the_budget_as_the_command_does(editor, tmp_path, command):
    def await_the_commands_best():
        best = json.loads(command("suggest", tmp_path / "a.dfy", "--format", "json")[1])["suggestions"][0]
        wait_until(lambda: f"Add `ensures {best['ensures']}` ({best['support']})" in titles(buffer, "method"))
        return best["ensures"], best["support"]

    (tmp_path / "a.dfy").write_text(RARE)
    editor.configure(runContracts=True)
    buffer = editor.open(tmp_path / "a.dfy")
    plain = await_the_commands_best()
    (tmp_path / "a.tests.jsonl").write_text('{"input": {"s": "open sesame"}}')
    tested = await_the_commands_best()
    (tmp_path / "dafny-binding.toml").write_text("budget = 0.5")
    assert len({plain, tested, await_the_commands_best()}) == 3


def test_a_witness_is_saved_to_a_new_file_only_by_a_client_that_can_create_one(start, editor, tmp_path):
    def creations(client):
        client.configure(runContracts=True)
        buffer = client.open(tmp_path / "max.dfy", ensuring("r >= a && r >= b"))
        client.until(lambda: "weak-ensures" in buffer.codes())
        steps = [step for action in buffer.actions("ensures") for step in action["edit"]["documentChanges"]]
        return [step["uri"] for step in steps if step.get("kind") == "create"]

    able = CAPABILITIES | {"workspace": {"workspaceEdit": {"resourceOperations": ["create"]}}}
    assert creations(start(capabilities=able)) == [(tmp_path / "max.tests.jsonl").as_uri()]
    assert creations(editor) == []


def test_a_client_that_takes_no_code_actions_gets_commands_or_nothing(start, tmp_path):
    assert start(capabilities={}).open(tmp_path / "max.dfy", SPEC + MISSING).actions("method") == []
    editor = start(capabilities={"workspace": {"applyEdit": True, "workspaceEdit": {"documentChanges": True}}})
    buffer = editor.open(tmp_path / "max.dfy", SPEC + MISSING)
    first = buffer.actions("method")[0]
    assert first.keys() == {"title", "command", "arguments"}
    editor.answers["workspace/applyEdit"] = {"applied": True}
    editor.request("workspace/executeCommand", command=first["command"], arguments=first["arguments"])
    buffer.apply(editor.until(lambda: editor.received("workspace/applyEdit"))[0])
    assert buffer.text == SPEC + BOUND


def test_a_slip_in_a_type_can_be_mended_or_ignored(editor, tmp_path):
    slipped = "type WithZero = s: seq<int> | exists i :: 0 <= i < |s| ==> s[i] == 0 witness [0]\n"
    for name, choice in (("mended.dfy", 0), ("ignored.dfy", -1)):
        buffer = editor.open(tmp_path / name, slipped + SPEC + BOUND)
        assert buffer.codes() == ["vacuous-clause"]
        buffer.apply(buffer.actions("exists")[choice])
        assert (buffer.codes(), "==> s[i]" in buffer.text) == ([], name == "ignored.dfy")
