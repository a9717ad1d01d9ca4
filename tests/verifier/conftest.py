import tempfile

import pytest

from dafny_binding.verifier import find_dafny
from tests.verifier.support import install_fake


@pytest.fixture(scope="session")
def fake(tmp_path_factory):
    return find_dafny(install_fake(tmp_path_factory.mktemp("fake")))


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The temporary folder of this process and its children, which must be empty again when the test ends."""
    folder = tmp_path / "scratch é"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    yield folder
    assert list(folder.iterdir()) == []


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """The home folder of a machine without Dafny, whose PATH is `bin` in that folder."""
    for name in ("DAFNY", "DOTNET_ROOT", "DOTNET_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    return tmp_path


@pytest.fixture(scope="session")
def stand_in(tmp_path_factory):
    return find_dafny(install_fake(tmp_path_factory.mktemp("stand-in"), script="stand_in.py"))


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """Gives the first word of each line that the stand-in has noted, such as `server` or `verify` when it starts."""
    log = tmp_path / "stand-in.log"
    log.touch()
    monkeypatch.setenv("STAND_IN_LOG", str(log))
    return lambda: [line.split()[0] for line in log.read_text(encoding="utf-8").splitlines()]
