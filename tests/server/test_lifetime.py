import signal
import subprocess
import sys

import psutil
import pytest

from tests.server.editor import PATIENCE_SECONDS
from tests.server.programs import MISSING, ensuring
from tests.verifier.support import is_running, wait_until

posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signal")


@pytest.fixture
def client():
    """A process that stands for the editor's."""
    with subprocess.Popen([sys.executable, "-S", "-c", "input()"], stdin=subprocess.PIPE) as process:
        yield process
        process.kill()


@pytest.mark.parametrize(
    ("how", "status"),
    [
        ("shutdown", 0),
        ("exit", 1),
        ("end of input", 1),
        ("client dies", 1),
        pytest.param("SIGTERM", -signal.SIGTERM, marks=posix),
        pytest.param("SIGKILL", -9, marks=posix),
    ],
)
def test_nothing_outlives_the_server(start, fake, client, tmp_path, how, status):
    (scratch := tmp_path / "scratch").mkdir()
    settings = {"verify": "onSave", "dafnyPath": fake.path}
    editor = start(settings, env=dict.fromkeys(("TMPDIR", "TEMP"), str(scratch)), processId=client.pid)
    buffer = editor.open(tmp_path / "max.dfy", ensuring("r >= a") + "// slow")
    wait_until(fake.runs)
    wait_until(lambda: any("worker" in " ".join(c.cmdline()) for c in psutil.Process(editor.process.pid).children()))
    assert buffer.codes()
    children = [child.pid for child in psutil.Process(editor.process.pid).children(recursive=True)]
    if how == "shutdown":
        editor.quit()
    elif how == "exit":
        editor.notify("exit")
    elif how == "end of input":
        editor.process.stdin.close()
    elif how == "client dies":
        client.kill()
    else:
        editor.process.send_signal(getattr(signal, how))
    assert editor.process.wait(PATIENCE_SECONDS) == status
    wait_until(lambda: not any(map(is_running, children)))
    assert list(scratch.iterdir()) == []
    assert editor.log.read_text() == ""


def test_bad_messages_are_refused_and_the_server_goes_on(start, tmp_path):
    editor = start()
    for body in (b"{", b"\xff", b"[]", b"{}", b'{"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {}}'):
        editor.send(body)
    assert editor.wait(lambda message: "error" in message)["error"]["code"] == -32700
    assert editor.ask("textDocument/hover", position="here")["error"]["code"] == -32602
    assert editor.ask("no/such/method", any=1)["error"]["code"] == -32601
    unopened = {"uri": "untitled:never", "version": 2}
    editor.notify("textDocument/didChange", textDocument=unopened, contentChanges=[{"text": ""}])
    assert editor.open(tmp_path / "max.dfy", MISSING).codes() == ["missing-ensures"]
    assert editor.warnings() == []
