import json

from dafny_binding_server.settings import Settings, read_settings
from tests.dafny import ROOT
from tests.server.editor import CAPABILITIES


def test_a_later_layer_wins_and_null_means_unset():
    layers = {"verify": "never", "seed": 3}, {"dafnyBinding": {"verify": "onSave", "seed": None}}
    assert read_settings(*layers) == (Settings(verify="onSave", seed=3), [])


def test_the_settings_of_other_servers_are_no_mistake():
    assert read_settings(None, [], {"python": {"path": "x"}}) == (Settings(), [])


def test_a_bad_setting_is_reported_once_and_the_others_apply(editor, tmp_path):
    buffer = editor.open(tmp_path / "broken.dfy", "method (")
    for _ in range(2):
        editor.configure(verify="sometimes", verfy="never", showSyntaxErrors=True)
    bad_value, bad_name = editor.warnings()
    assert "onChange, onSave or never" in bad_value and "no setting `verfy`" in bad_name
    assert buffer.codes() == ["syntax-error"]


def test_settings_are_fetched_from_a_client_that_does_not_send_them(start, tmp_path):
    editor = start(capabilities=CAPABILITIES | {"workspace": {"configuration": True}})
    buffer = editor.open(tmp_path / "broken.dfy", "method (")
    editor.answers["workspace/configuration"] = [{"showSyntaxErrors": True}]
    editor.notify("workspace/didChangeConfiguration", settings=None)
    assert buffer.await_codes("syntax-error")


def test_the_extension_and_the_manual_know_every_setting():
    (complaint,) = read_settings({"dafnyBinding": {"?": 0}})[1]
    names = set(complaint.partition("The settings are ")[2].rstrip(".").split(", "))
    manifest = json.loads((ROOT / "editors/vscode/package.json").read_text(encoding="utf-8"))
    offered = {name.removeprefix("dafnyBinding.") for name in manifest["contributes"]["configuration"]["properties"]}
    assert offered ^ names == {"serverPath", "trusted", "officialDafny"}
    manual = (ROOT / "docs/editors.md").read_text(encoding="utf-8")
    assert [name for name in offered | names if f"`{name}`" not in manual] == []
