import os
import shlex
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from dafny_binding.generate.translation import prerequisites, translate_and_test
from dafny_binding.testcases.files import parse_examples
from dafny_binding.verifier.installation import probe
from tests.generate.scripted import TASK

INPUTS = Path(__file__).parents[1] / "data" / "translate" / "inputs"


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """No test uses the key of whoever runs it, or sends a request through their proxy."""
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def stand_in(project, tmp_path_factory, monkeypatch):
    """Makes the stand-in the Dafny that is found, in a folder with `max.md`. Every translation is that of `max_seq`."""
    command = [sys.executable, str(Path(__file__).with_name("replaying_dafny.py"))]
    path = tmp_path_factory.mktemp("bin") / ("dafny.bat" if os.name == "nt" else "dafny")
    if os.name == "nt":
        path.write_text("@" + " ".join(f'"{word}"' for word in command) + " %*\n")
    else:
        path.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        path.chmod(0o755)
    monkeypatch.setenv("DAFNY", str(path))
    monkeypatch.setenv("REPLAY_AS", "max_seq")
    project({"max.md": TASK})


@pytest.fixture(scope="session")
def replaying_dafny():
    script = Path(__file__).with_name("replaying_dafny.py")
    return probe(script, (sys.executable, str(script)))


@pytest.fixture(scope="session")
def python_runtime():
    if find_spec("_dafny") is None:
        pytest.skip("needs Dafny's Python runtime: pip install DafnyRuntimePython==4.11.0")


@pytest.fixture(scope="session")
def rust_runtime(replaying_dafny, python_runtime):
    if not os.environ.get("DAFNY_BINDING_RUST_RUNTIME"):
        pytest.skip("needs Dafny's Rust runtime: set DAFNY_BINDING_RUST_RUNTIME, as docs/translation.md says")
    for need in prerequisites("rust", replaying_dafny):
        if need.state == "missing":
            pytest.skip(f"needs {need.name}: {need.detail}")


@pytest.fixture(params=["python", "rust"])
def target(request):
    request.getfixturevalue(f"{request.param}_runtime")
    return request.param


@pytest.fixture
def translate(replaying_dafny, tmp_path_factory):
    """Translates a recorded program, by its name. The tests are its own, unless others are given."""
    shared = os.environ.get("DAFNY_BINDING_RUST_BUILD") or tmp_path_factory.getbasetemp() / "cargo"

    def run(name, entry, target, tests=None, text=None, **options):
        tests = (INPUTS / f"{name}.tests.jsonl").read_text("utf-8") if tests is None else tests
        text = text or (INPUTS / f"{name}.dfy").read_text("utf-8")
        options = {"dafny": replaying_dafny, "build_folder": shared, **options}
        return translate_and_test(text, entry, parse_examples(tests, "t.jsonl"), target=target, **options)

    return run


@pytest.fixture
def replace_output(tmp_path, monkeypatch):
    """Makes the stand-in write an edited copy of a recorded file, which is named as under tests/data/translate."""

    def replace(recorded, old, new):
        target, _, _, *rest = recorded.split("/")
        text = (INPUTS.parent / recorded).read_text("utf-8")
        assert old in text
        path = tmp_path.joinpath("replaced", target, *rest)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text.replace(old, new), "utf-8")
        monkeypatch.setenv("REPLAY_FILES", str(tmp_path / "replaced"))

    return replace
