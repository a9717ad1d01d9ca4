import os
import subprocess

import pytest

from dafny_binding.verifier.standard_library import find_standard_library

NAME = "DafnyStandardLibraries.doo"
PROGRAM = "dafny.exe" if os.name == "nt" else "dafny"
DOWNLOAD = ".vscode/extensions/dafny-lang.ide-vscode-3.4.4/out/resources/4.11.0/github/dafny"


@pytest.fixture
def install(project, tmp_path, monkeypatch):
    """Puts a program that must not be started in a folder, and a library in each of some others."""
    for name in ("DAFNY", "DOTNET_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(subprocess, "Popen", lambda *_, **__: pytest.fail("started a program"))

    def write(folder, *library_folders):
        project({f"{folder}/{PROGRAM}": "", **{f"{place}/{NAME}": "" for place in library_folders}})
        (tmp_path / folder / PROGRAM).chmod(0o755)

    return write


def tool(version):
    return f".dotnet/tools/.store/dafny/{version}/dafny/{version}/tools/net8.0/any"


@pytest.mark.parametrize(
    ("folder", "places"),
    [
        ("bin", ["bin"]),
        ("bin", ["libexec"]),
        (".dotnet/tools", [tool("4.11.0"), tool("4.9.0")]),
        (DOWNLOAD, [DOWNLOAD]),
    ],
)
def test_the_library_is_found_where_dafny_was_installed(install, tmp_path, folder, places):
    install(folder, *places)
    assert find_standard_library() == tmp_path / places[0] / NAME


def test_a_dafny_without_one_is_passed_over_unless_it_is_named(install, tmp_path, monkeypatch):
    install("bin")
    assert find_standard_library() is None
    install(DOWNLOAD, DOWNLOAD)
    assert find_standard_library() == tmp_path / DOWNLOAD / NAME
    assert find_standard_library("dafny") is None
    install("opt/mine", "opt/mine")
    monkeypatch.setenv("DAFNY", str(tmp_path / "opt" / "mine"))
    assert find_standard_library() == tmp_path / "opt" / "mine" / NAME
    assert find_standard_library(tmp_path / "absent") is None


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_a_link_on_the_path_leads_to_the_release(install, tmp_path):
    install("opt/dafny", "opt/dafny")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "dafny").symlink_to(tmp_path / "opt" / "dafny" / "dafny")
    assert find_standard_library() == tmp_path / "opt" / "dafny" / NAME
