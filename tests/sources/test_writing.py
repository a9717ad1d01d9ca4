import errno
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from dafny_binding import InputError
from dafny_binding.sources import writing
from dafny_binding.sources.writing import write_atomically

OLD, NEW = b"old\n" * 100, b"newer\n" * 2000
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


@pytest.fixture(params=["alone", "hard link", "no nameless drafts"])
def file(request, project, monkeypatch):
    folder = project({"user/a.dfy": OLD})
    (folder / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder / "tmp"))
    if request.param == "hard link":
        os.link("user/a.dfy", "link.dfy")
    if request.param == "no nameless drafts":
        monkeypatch.setattr(writing, "_replace", lambda *_: False)
    return folder / "user" / "a.dfy"


def left_behind():
    return [path.name for path in [*Path("user").iterdir(), *Path("tmp").iterdir()] if path.name != "a.dfy"]


def in_child(preparation):
    code = (
        "import os, resource, signal\nfrom dafny_binding.sources.writing import write_atomically\n"
        f"{preparation}\nwrite_atomically('user/a.dfy', {NEW!r})"
    )
    root = Path(writing.__file__).parents[2]
    environment = os.environ | {"TMPDIR": str(Path("tmp").absolute()), "PYTHONPATH": str(root)}
    return subprocess.run([sys.executable, "-B", "-c", code], env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("data", [NEW, b"short", b""], ids=["longer", "shorter", "empty"])
def test_a_file_keeps_its_hard_links_and_its_mode(file, data):
    file.chmod(0o640)
    before = file.stat()
    write_atomically(file, data)
    assert (file.read_bytes(), file.stat().st_mode, file.stat().st_nlink) == (data, before.st_mode, before.st_nlink)
    assert left_behind() == []


@on_linux
def test_a_file_keeps_its_owner_and_its_extended_attributes(file):
    owner = (1234, 5678) if os.getuid() == 0 else (os.getuid(), os.getgid())
    os.chown(file, *owner)
    try:
        os.setxattr(file, "user.origin", b"mail")
    except OSError:
        pytest.skip("needs a file system with extended attributes")
    write_atomically(file, NEW)
    assert (file.stat().st_uid, file.stat().st_gid, os.getxattr(file, "user.origin")) == (*owner, b"mail")


@on_linux
def test_a_file_whose_owner_cannot_be_copied_is_written_in_place(file, monkeypatch):
    def refuse(*_):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "fchown", refuse)
    before = file.stat().st_ino
    write_atomically(file, NEW)
    assert (file.read_bytes(), file.stat().st_ino, left_behind()) == (NEW, before, [])


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links and long paths")
def test_a_link_stays_a_link_and_the_longest_name_can_be_made_and_written(file):
    long = file.with_name("n" * 251 + ".dfy")
    write_atomically(long, OLD)
    Path("symbolic.dfy").symlink_to(long)
    write_atomically("symbolic.dfy", NEW)
    assert (Path("symbolic.dfy").is_symlink(), long.read_bytes()) == (True, NEW)


@pytest.mark.parametrize(("path", "cause"), [("user", "not a regular file"), ("absent/a", ""), ("a\0", "null")])
def test_what_cannot_be_written_is_named(file, path, cause):
    with pytest.raises(InputError, match=f"cannot write .*{cause}"):
        write_atomically(path, NEW)


@on_linux
@pytest.mark.parametrize("room", [100, 1000])
def test_running_out_of_room_loses_nothing(file, room):
    result = in_child(f"resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))")
    assert "cannot write user/a.dfy: File too large" in result.stderr
    assert (file.read_bytes(), left_behind()) == (OLD, [])


@on_linux
def test_a_killed_writer_leaves_the_file_whole_and_nothing_beside_it(file):
    assert in_child("os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)").returncode == -signal.SIGKILL
    assert (file.read_bytes(), list(file.parent.iterdir())) == (OLD, [file])


@on_linux
def test_a_request_to_stop_leaves_nothing_anywhere(file):
    assert in_child("os.fsync = lambda _: os.kill(os.getpid(), signal.SIGTERM)").returncode == -signal.SIGTERM
    assert (file.read_bytes() in (OLD, NEW), left_behind()) == (True, [])


def test_if_the_old_contents_cannot_be_put_back_the_error_says_where_they_are(project, monkeypatch):
    folder = project({"a.dfy": OLD})
    os.link("a.dfy", "link.dfy")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    synced = []

    def fail_after_the_copy(descriptor):
        synced.append(descriptor)
        if len(synced) > 1:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail_after_the_copy)
    with pytest.raises(InputError, match="No space left on device") as caught:
        write_atomically("a.dfy", NEW)
    assert Path(str(caught.value).partition("is kept in ")[2]).read_bytes() == OLD
