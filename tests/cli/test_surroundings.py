"""The command among shells, closed streams, odd locales and GitHub Actions."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from dafny_binding.cli import check as check_command

MISSING = "method M() returns (r: int) { r := 0; }\n"

posix = pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell, or a name that Windows does not allow")


def shell(line):
    program = f'"{sys.executable}" -m dafny_binding'
    return subprocess.run(f"{program} {line}", shell=True, capture_output=True, encoding="utf-8")


def test_what_follows_two_dashes_is_a_file(project, command):
    project({"-x.dfy": MISSING, "--write-baseline=a.dfy": MISSING, "a.dfy": MISSING})
    status, out, _ = command("check", "--format", "json", "--static", "--", "-x.dfy", "--write-baseline=a.dfy", "a.dfy")
    assert (status, len(json.loads(out)["files"]), Path("a.dfy").read_text()) == (1, 3, MISSING)


def test_a_file_that_looks_like_an_option_is_not_obeyed(project, command):
    project({"--spec=a.dfy": MISSING, "a.dfy": MISSING})
    status, _, errors = command("check", "--spec=a.dfy", "a.dfy")
    assert (status, "put `--` before the files" in errors) == (2, True)


@pytest.mark.parametrize("name", ["a.dfy", "notes.txt", "package.json"])
def test_a_baseline_replaces_nothing_but_a_baseline(project, command, name):
    project({name: '{"version": "1.0"}', "b.dfy": MISSING})
    assert command("check", "--static", "--write-baseline", name, "b.dfy")[0] == 2
    assert Path(name).read_text() == '{"version": "1.0"}'
    assert [command("check", "--static", "--write-baseline", "new.json", "b.dfy")[0] for _ in range(2)] == [0, 0]


@posix
@pytest.mark.parametrize("arguments", [("check", "--verbose"), ("suggest",)])
def test_a_name_is_no_workflow_command(project, command, arguments):
    project({" ::error::x ##[error]y.dfy": MISSING})
    out = command(*arguments, " ::error::x ##[error]y.dfy")[1]
    assert "error::x" in out and "##[" not in out
    assert not any(line.lstrip().startswith("::") for line in out.splitlines())


@posix
def test_an_annotation_has_no_control_character(project, command):
    project({"a\x1b[2J\x9b.dfy": MISSING})
    assert command("check", ".", "--format", "github")[1].startswith("::warning file=a\ufffd[2J\ufffd.dfy,")


def test_paths_for_github_start_at_the_repository(project, command, monkeypatch):
    workspace = project({"repo/.git/HEAD": "", "repo/sub/.git": "", "repo/sub/a.dfy": MISSING})
    monkeypatch.chdir("repo/sub")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(workspace))
    assert "file=sub/a.dfy," in command("check", "a.dfy", "--format", "github")[1]
    assert '"uri": "sub/a.dfy"' in command("check", "a.dfy", "--format", "sarif")[1]


def test_sarif_doubles_braces_and_follows_a_finding_that_moves(project, command):
    def run(text):
        project({"a.dfy": text})
        return json.loads(command("check", "a.dfy", "--static", "--format", "sarif")[1])["runs"][0]

    text = "method M() returns (p: int, q: int, r: int) ensures r == 0 { r := 0; }\nconst c := }\n"
    before, after = run(text), run("\n\n" + text)
    prints = [[result["partialFingerprints"] for result in found["results"]] for found in (before, after)]
    assert prints[0] == prints[1] and len(set(map(str, prints[0]))) == len(prints[0]) > 2
    assert any("`}}`" in result["message"]["text"] for result in before["results"])
    assert all(rule["fullDescription"]["text"] for rule in before["tool"]["driver"]["rules"])


def test_running_out_of_memory_is_one_line(project, command, monkeypatch):
    def exhausted(*_, **__):
        raise MemoryError

    monkeypatch.setattr(check_command, "find_files", exhausted)
    assert command("check", ".") == (2, "", "dafny-binding: out of memory\n")


@posix
def test_closed_streams(project):
    project({"a.dfy": MISSING})
    done = shell("check --static a.dfy >&-")
    assert (done.returncode, done.stderr) == (2, "dafny-binding: standard output is closed\n")
    done = shell("check --static a.dfy gone.dfy --jobs 2 --format json 2>&-")
    assert (done.returncode, [bool(file["error"]) for file in json.loads(done.stdout)["files"]]) == (2, [False, True])


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_one_line(project):
    project({"a.dfy": MISSING})
    done = shell("check --static a.dfy >/dev/full")
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)


def test_output_is_utf_8_in_any_locale(project, monkeypatch):
    project({"m.jsonl": json.dumps({"solution": MISSING, "group": "Zoë"})})
    for name, value in {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}.items():
        monkeypatch.setenv(name, value)
    assert "Zoë" in shell("audit m.jsonl --static --format csv").stdout


def test_a_diff_is_a_patch_of_the_files_bytes(project):
    text = "// caf\xe9\nfunction Next(x: int): int { x + 1 }\nmethod M(x: int) returns (r: int)\n{ r := x + 1; }\n"
    project({"a.dfy": text.encode("latin-1")})
    patch = subprocess.run([sys.executable, "-m", "dafny_binding", "suggest", "--diff", "a.dfy"], capture_output=True)
    assert b" // caf\xe9\n" in patch.stdout and b"+  ensures r == Next(x)\n" in patch.stdout
