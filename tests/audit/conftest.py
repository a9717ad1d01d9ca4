from pathlib import Path
from typing import NamedTuple

import pytest

from dafny_binding.audit import backends
from dafny_binding.workers.pool import Pool
from tests.audit.support import install_fake


class _Kept(Pool):
    def close(self):
        """Its worker is kept for the next test."""


@pytest.fixture(scope="session")
def _workers():
    workers = _Kept(1)
    yield workers
    Pool.close(workers)


@pytest.fixture
def warm(_workers, monkeypatch):
    """Lends every audit the same worker process, since starting one takes longer than most of these tests."""
    monkeypatch.setattr(backends, "Pool", lambda size: _workers)
    monkeypatch.setattr("dafny_binding.assessment.certificate.Pool", lambda size: _workers)


class Fake(NamedTuple):
    folder: Path

    def runs(self, kind="*"):
        """The process ids of its runs in this test."""
        return [int(path.name.partition("-")[2]) for path in (self.folder / "runs").glob(f"{kind}-*")]

    def release(self):
        """From now on it does not hang."""
        (self.folder / "release").touch()


@pytest.fixture(scope="session")
def _fake_program(tmp_path_factory):
    return install_fake(tmp_path_factory.mktemp("fake"))


@pytest.fixture
def fake(_fake_program, monkeypatch):
    """Makes `fake_dafny.py` the Dafny that is found."""
    folder = _fake_program.parent
    for path in (*(folder / "runs").iterdir(), folder / "release"):
        path.unlink(missing_ok=True)
    monkeypatch.setenv("DAFNY", str(_fake_program))
    return Fake(folder)


@pytest.fixture
def no_dafny(monkeypatch, tmp_path):
    monkeypatch.setenv("DAFNY", str(tmp_path / "nowhere" / "dafny"))
