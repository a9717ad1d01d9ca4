"""A change to a file, open or on disk, reaches the documents that read it."""

from tests.server.editor import CAPABILITIES
from tests.server.programs import BOUND, INLINE, MISSING, SPEC


def severities(buffer):
    return [found["severity"] for found in buffer.diagnostics()]


def test_an_unsaved_spec_is_used_until_it_is_closed(editor, tmp_path):
    (tmp_path / "max.spec.dfy").write_text(SPEC)
    solution = editor.open(tmp_path / "max.dfy", SPEC + BOUND)
    spec = editor.open(tmp_path / "max.spec.dfy")
    assert solution.codes() == []
    spec.replace("IsMax", "Largest")
    editor.until(lambda: "unbound-ensures" in solution.codes())
    spec.close()
    solution.await_codes()


def test_an_edit_to_an_included_buffer_reaches_through_two_includes(editor, tmp_path):
    (tmp_path / "middle.dfy").write_text('include "library.dfy"')
    library = editor.open(tmp_path / "library.dfy", "")
    solution = editor.open(tmp_path / "max.dfy", 'include "middle.dfy"\n' + MISSING)
    assert "IsMax" not in solution.diagnostics()[0]["message"]
    library.edit(0, 0, SPEC)
    editor.until(lambda: "IsMax" in solution.diagnostics()[0]["message"])
    editor.until(lambda: editor.received("workspace/codeLens/refresh"))


def test_changes_on_disk_are_seen_by_a_client_that_watches_nothing(editor, tmp_path):
    solution = editor.open(tmp_path / "max.dfy", INLINE)
    assert severities(solution) == [3]
    (tmp_path / "max.spec.dfy").write_text(SPEC)
    editor.until(lambda: severities(solution) == [2])
    (tmp_path / "dafny-binding.toml").write_text('[severity]\nunbound-ensures = "error"')
    editor.until(lambda: severities(solution) == [1])


def test_a_bad_configuration_is_reported_until_it_is_mended(editor, tmp_path):
    (tmp_path / "dafny-binding.toml").write_text("exclud = []")
    solution = editor.open(tmp_path / "max.dfy", MISSING)
    (found,) = solution.diagnostics()
    assert found["message"].endswith("did you mean `exclude`?")
    (tmp_path / "dafny-binding.toml").write_text("exclude = []")
    solution.await_codes("missing-ensures")


def test_a_client_that_watches_is_asked_to_and_heard(start, tmp_path):
    editor = start(capabilities=CAPABILITIES | {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}})
    (asked,) = editor.until(lambda: editor.received("client/registerCapability"))[0]["registrations"]
    assert asked["method"] == "workspace/didChangeWatchedFiles"
    (tmp_path / "dfyconfig.toml").write_text("")
    solution = editor.open(tmp_path / "max.dfy", BOUND)
    assert "binding unknown" in solution.lenses()[0]
    (tmp_path / "library.dfy").write_text(SPEC)
    editor.notify("workspace/didChangeWatchedFiles", changes=[{"uri": (tmp_path / "library.dfy").as_uri(), "type": 1}])
    assert "bound to IsMax" in solution.lenses()[0]
