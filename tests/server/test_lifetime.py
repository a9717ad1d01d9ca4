import json
import signal
import subprocess
import sys

import psutil
import pytest

from tests.server.editor import CAPABILITIES, PATIENCE_SECONDS, SERVE
from tests.server.programs import BOUND, MISSING, SPEC, ensuring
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
    wait_until(editor.workers)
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


def test_what_the_server_has_no_use_for_need_not_be_readable(start):
    symbols = {"symbol": {"symbolKind": {"valueSet": [1, 255]}}}
    editor = start(capabilities=CAPABILITIES | {"workspace": CAPABILITIES["workspace"] | symbols}, trace="compact")
    buffer = editor.open("untitled:Untitled-1", SPEC + MISSING)
    nowhere = {"line": -1, "character": -1}
    foreign = {"range": {"start": nowhere, "end": nowhere}, "message": "from another server"}
    assert "documentChanges" in buffer.actions("method", diagnostics=[foreign])[0]["edit"]
    buffer.version += 1
    change = {"range": None, "rangeLength": None, "text": SPEC + BOUND}
    editor.notify("textDocument/didChange", textDocument=buffer.identifier, contentChanges=[change])
    assert (buffer.codes(), editor.log.read_text()) == ([], "")


def test_a_request_after_shutdown_is_refused(start):
    editor = start()
    editor.request("shutdown")
    assert editor.ask("textDocument/codeLens", textDocument={"uri": "untitled:x"})["error"]["code"] == -32600


def test_a_request_before_initialize_is_refused():
    body = b'{"jsonrpc": "2.0", "id": 1, "method": "textDocument/codeLens", "params": {"textDocument": {"uri": "a:b"}}}'
    with subprocess.Popen(SERVE, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        server.stdin.flush()
        headers = dict(line.split(b": ") for line in iter(lambda: server.stdout.readline().strip(), b""))
        assert json.loads(server.stdout.read(int(headers[b"Content-Length"])))["error"]["code"] == -32002
