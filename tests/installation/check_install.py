"""The package as users install it. `make test-install` runs this; plain `pytest` does not, since it downloads."""

import os
import subprocess
import sys
import venv
import zipfile

import pytest

from tests.dafny import ROOT


def run(*command, cwd=None):
    return subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True, check=True).stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--wheel", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_two_typed_packages(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names if "dist-info" not in name} == {
        "dafny_binding",
        "dafny_binding_server",
    }
    assert "dafny_binding/py.typed" in names


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_it_works_outside_the_checkout_and_writes_nothing_to_site_packages(origin, wheel, tmp_path):
    home = tmp_path / "venv"
    programs = home / ("Scripts" if os.name == "nt" else "bin")
    venv.create(home, symlinks=os.name != "nt")
    package = wheel if origin == "wheel" else f"git+{ROOT.as_uri()}"
    run(sys.executable, "-m", "pip", "--python", home, "install", "--quiet", package)
    installed = sorted(home.rglob("*"))
    folders = [path for path in installed if path.is_dir() and not path.is_symlink()]
    (tmp_path / "a.dfy").write_text("method M(x: int) returns (r: int) ensures r >= x { r := x; }")
    try:
        for folder in folders:
            folder.chmod(0o555)
        output = run(programs / "dafny-binding", "check", "a.dfy", "--fail-on", "never", cwd=tmp_path)
        explained = run(programs / "dafny-binding", "explain", "weak-ensures", cwd=tmp_path)
    finally:
        for folder in folders:
            folder.chmod(0o755)
    assert "postcondition references no spec predicate" in output
    assert "[weak-ensures]" in output
    assert explained.startswith("# weak-ensures")
    assert sorted(home.rglob("*")) == installed
