from contextlib import suppress
from typing import NamedTuple

import pytest

from dafny_binding.audit import runners
from dafny_binding.audit.workers import Workers
from tests.audit.support import install_fake


class _Borrowed(NamedTuple):
    workers: Workers

    def measure(self, job, cancel=None):
        return self.workers.measure(job, cancel)

    def close(self):
        """They are kept for the next test."""


@pytest.fixture(scope="session")
def _workers():
    workers = Workers(1)
    yield workers
    workers.close()


@pytest.fixture
def warm(_workers, monkeypatch):
    """Lends every audit the same worker process, since starting one takes longer than most of these tests."""
    monkeypatch.setattr(runners, "Workers", lambda size: _Borrowed(_workers))
    monkeypatch.setattr("dafny_binding.audit.certificate.Workers", lambda size: _Borrowed(_workers))


@pytest.fixture(scope="session")
def _fake_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fake")


@pytest.fixture(scope="session", autouse=True)
def _fake_environment(_fake_folder):
    """It is set for the whole session, since workers outlive a test."""
    (_fake_folder / "runs").mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FAKE_RUNS", str(_fake_folder / "runs"))
        yield install_fake(_fake_folder)


class Fake(NamedTuple):
    path: object
    folder: object

    def runs(self, kind="*"):
        """The process ids of its runs in this test."""
        return [int(path.name.partition("-")[2]) for path in (self.folder / "runs").glob(f"{kind}-*")]

    def release(self):
        """From now on it does not hang."""
        (self.folder / "release").touch()


@pytest.fixture
def fake(_fake_environment, _fake_folder, monkeypatch):
    """Makes `fake_dafny.py` the Dafny that is found."""
    for path in (*(_fake_folder / "runs").iterdir(), _fake_folder / "release"):
        with suppress(FileNotFoundError):
            path.unlink()
    monkeypatch.setenv("DAFNY", str(_fake_environment))
    return Fake(_fake_environment, _fake_folder)


@pytest.fixture
def no_dafny(monkeypatch, tmp_path):
    monkeypatch.setenv("DAFNY", str(tmp_path / "nowhere" / "dafny"))
