import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from dafny_binding.cli import main
from dafny_binding.verifier import DafnyUnavailable, find_dafny

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Many tests change the working folder.
if os.sep in os.environ.get("DAFNY", ""):
    os.environ["DAFNY"] = str(Path(os.environ["DAFNY"]).expanduser().absolute())


@pytest.fixture(autouse=True)
def no_rule_crashes(request, caplog):
    """The product survives a crash in a rule, so without this a test would not notice one."""
    yield
    crashes = [r for r in caplog.get_records("call") if r.name.startswith("dafny_binding") and r.exc_info]
    assert not crashes or request.node.get_closest_marker("crashes"), caplog.handler.format(crashes[0])


@pytest.fixture(scope="session")
def dafny():
    """The Dafny that is installed."""
    try:
        return find_dafny()
    except DafnyUnavailable as problem:
        if os.environ.get("DAFNY_BINDING_REQUIRE_DAFNY") == "1":
            pytest.fail(f"DAFNY_BINDING_REQUIRE_DAFNY is set, but: {problem}", pytrace=False)
        pytest.skip(f"needs Dafny: {problem}")


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Makes an empty folder the working one. Call it with a mapping from paths to text or bytes, to write files."""
    monkeypatch.chdir(tmp_path)

    def write(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path

    return write


@pytest.fixture
def command(capsys):
    """Runs `dafny-binding` in this process, and gives its status, its output and its errors."""

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stopped:
            status = stopped.code
        return status, *capsys.readouterr()

    return run
