from itertools import count

import pytest

from tests.server.editor import Editor, install_fake_dafny


@pytest.fixture(scope="session")
def shared_editor(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workspace")
    editor = Editor(folder / "server.log", rootUri=folder.as_uri())
    yield editor
    assert editor.quit() == 0


@pytest.fixture
def editor(shared_editor):
    """A running server with nothing open, and only the static rules on. The test fails if it logs anything."""
    logged = len(shared_editor.log.read_text())
    yield shared_editor
    shared_editor.reset()
    assert shared_editor.log.read_text()[logged:] == ""


@pytest.fixture
def start(tmp_path):
    """Starts a server of the test's own."""
    started, numbers = [], count()

    def start_editor(*arguments, **options):
        started.append(Editor(tmp_path / f"server{next(numbers)}.log", *arguments, **options))
        return started[-1]

    yield start_editor
    for editor in started:
        editor.process.kill()
        editor.process.wait()
        editor.process.stdin.close()


class FakeDafny:
    def __init__(self, folder):
        folder.mkdir()
        self.folder, self.path = folder, str(install_fake_dafny(folder))

    def runs(self):
        """What each run was given, by its process id."""
        return {int(path.stem): path.read_text(encoding="utf-8") for path in self.folder.glob("*.run")}

    def release(self):
        (self.folder / "go").touch()


@pytest.fixture
def fake(tmp_path):
    return FakeDafny(tmp_path / "fake")
