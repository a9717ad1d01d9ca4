import os

import pytest

from dafny_binding.verifier import DafnyUnavailable, ExtensionSettings, discovery, find_dafny, find_solver
from tests.verifier.support import install_fake


def download(home, release):
    return home / ".vscode/extensions/dafny-lang.ide-vscode-3.5.4/out/resources" / release / "github/dafny"


def test_the_order_of_the_search(machine, monkeypatch):
    install_fake(download(machine, "4.4.0"), "4.4.0")
    assert find_dafny().origin == "the VS Code extension's download"
    install_fake(machine / ".dotnet/tools")
    assert find_dafny().origin == "the dotnet tools"
    install_fake(machine / "bin")
    assert find_dafny().origin == "PATH"
    monkeypatch.setenv("DAFNY", str(install_fake(machine / "variable")))
    assert find_dafny().origin == "DAFNY"
    assert find_dafny(install_fake(machine / "setting")).path.parent.name == "setting"


def test_the_newest_release_is_chosen(machine):
    for release in ("4.9.0", "4.11.0", "nightly-2026-01-01-abc"):
        install_fake(download(machine, release))
    assert find_dafny().path.parent == download(machine, "4.11.0")


@pytest.mark.parametrize("version", ["2.3.0", "3.10.0", "nonsense"])
def test_a_better_dafny_further_on_is_preferred(machine, version):
    install_fake(machine / "bin", version)
    install_fake(machine / ".dotnet/tools")
    assert find_dafny().version == (4, 11, 0)


def test_a_setting_can_be_a_folder_a_command_or_start_from_home(machine):
    path = install_fake(machine / "bin")
    assert [find_dafny(name).path for name in (machine / "bin", "dafny", "~/bin/dafny")] == [path] * 3


def test_a_dll_runs_through_dotnet(machine):
    (machine / "Dafny.dll").touch()
    with pytest.raises(DafnyUnavailable, match=r"needs the \.NET runtime"):
        find_dafny(machine)
    dotnet = install_fake(machine / "bin", name="dotnet", skip=1)
    assert find_dafny(machine).command == (str(dotnet), str(machine / "Dafny.dll"))


@pytest.mark.skipif(os.name == "nt", reason="imitates Windows, where the other tests cover this")
@pytest.mark.parametrize("name", ["dafny.exe", "dafny.bat", "dafny.cmd"])
def test_windows_suffixes(machine, monkeypatch, name):
    monkeypatch.setattr(discovery, "_WINDOWS", True)
    install_fake(machine / "bin", "3.0.0")
    path = install_fake(machine / "bin", name=name)
    assert find_dafny().path == path


def test_the_working_folder_is_never_searched(machine, monkeypatch):
    monkeypatch.chdir(install_fake(machine / "workspace").parent)
    monkeypatch.setenv("PATH", f".{os.pathsep}")
    with pytest.raises(DafnyUnavailable, match=r"was not found .* https://github.com/dafny-lang/dafny/releases"):
        find_dafny()
    with pytest.raises(DafnyUnavailable, match="no Dafny at"):
        find_dafny("dafny")


@pytest.mark.parametrize("name", ["absent/dafny", "~nobody-at-all/dafny", "a\0b", "x" * 5000, "/"], ids=range(5))
def test_a_wrong_setting_is_not_passed_over(machine, name):
    install_fake(machine / "bin")
    with pytest.raises(DafnyUnavailable, match="which the setting or flag names"):
        find_dafny(name)


@pytest.mark.parametrize(
    ("version", "complaint"), [("3.10.0.41215", "3.10.0 at .* is too old"), ("hello", 'it printed "hello"')]
)
def test_an_unusable_dafny_is_explained(machine, version, complaint):
    install_fake(machine / "bin", version)
    with pytest.raises(DafnyUnavailable, match=complaint):
        find_dafny()


def test_a_file_that_is_not_a_program(machine):
    (machine / "notes.txt").write_text("hello")
    with pytest.raises(DafnyUnavailable, match="could not be run"):
        find_dafny(machine / "notes.txt")


def test_dafny_is_asked_once_until_it_is_replaced(machine, monkeypatch):
    monkeypatch.setenv("FAKE_DAFNY_CALLS", str(machine / "calls"))
    install_fake(machine / "bin", "4.8.1")
    assert find_dafny() == find_dafny()
    assert (machine / "calls").read_text().splitlines() == ["--version", "verify --help"]
    install_fake(machine / "bin", "4.10.0")
    assert find_dafny().version == (4, 10, 0)


def test_options_come_from_the_first_column_of_the_help(fake):
    assert fake.options == {"verify-included-files", "allow-warnings", "resource-limit", "help"}


def test_the_bundled_solver_comes_before_the_one_on_path(machine):
    dafny = find_dafny(install_fake(machine / "release"))
    assert find_solver(dafny) is None
    assert install_fake(machine / "bin", name="z3") == find_solver(dafny)
    assert install_fake(machine / "release/z3/bin", name="z3-4.12.1") == find_solver(dafny)


@pytest.mark.parametrize(("version", "used"), [("3.13.1", "4.8.5"), ("4.11.0", "4.12.1")])
def test_of_the_bundled_solvers_the_one_that_dafny_uses_is_named(machine, version, used):
    solvers = {z3: install_fake(machine / "z3/bin", name=f"z3-{z3}") for z3 in ("4.8.5", "4.12.1", "4.14.1")}
    assert find_solver(find_dafny(install_fake(machine, version))) == solvers[used]


def test_after_4_11_the_newer_solver_is_used_where_it_is_bundled(machine):
    older = install_fake(machine / "z3/bin", name="z3-4.12.1")
    later = find_dafny(install_fake(machine, "4.11.1", name="later"))
    assert find_solver(later) == older
    assert install_fake(machine / "z3/bin", name="z3-4.16.0") == find_solver(later)
    assert find_solver(find_dafny(install_fake(machine, "4.11.0"))) == older


@pytest.mark.parametrize(
    ("chosen", "version"),
    [
        ("4.9.0", (4, 9, 0)),
        ("latest stable release", (4, 11, 0)),
        ("latest nightly", (4, 11, 1)),
        ("4.4.0", (4, 8, 0)),
        ("custom", (4, 8, 0)),
    ],
)
def test_the_extensions_version_comes_before_path_if_it_was_downloaded(machine, chosen, version):
    install_fake(machine / "bin", "4.8.0")
    for release, number in (("4.9.0", "4.9.0"), ("4.11.0", "4.11.0"), ("nightly-2026-01-01-abc", "4.11.1")):
        install_fake(download(machine, release), number)
    assert find_dafny(None, ExtensionSettings(chosen)).version == version


def test_the_extensions_path_counts_only_for_a_custom_version(machine):
    on_path, custom = install_fake(machine / "bin"), install_fake(machine / "custom")
    relative = install_fake(download(machine, "4.11.0").parents[4] / "mine")
    assert find_dafny(None, ExtensionSettings("custom", str(custom))).path == custom
    assert find_dafny(None, ExtensionSettings("custom", "mine")).path == relative
    assert find_dafny(None, ExtensionSettings("4.10.0", str(custom))).path == on_path
    assert find_dafny(on_path, ExtensionSettings("custom", str(custom))).path == on_path
