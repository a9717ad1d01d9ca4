"""A small LSP client that drives a real server process. It waits for events, and never for a fixed time."""

import json
import os
import queue
import re
import shlex
import subprocess
import sys
import threading
from contextlib import suppress
from itertools import count
from pathlib import Path
from textwrap import dedent

import psutil

PATIENCE_SECONDS = 30
SERVE = (sys.executable, "-m", "dafny_binding", "serve")
STATIC = {"verify": "never", "runContracts": False}

LITERAL_ACTIONS = {"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}}}
CAPABILITIES = {
    "textDocument": {"hover": {"contentFormat": ["markdown"]}, **LITERAL_ACTIONS},
    "workspace": {"codeLens": {"refreshSupport": True}, "workspaceEdit": {"documentChanges": True}},
    "window": {"workDoneProgress": True},
    "experimental": {"dafnyBindingStatus": True},
}
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Editor:
    """`history` has every message of the server that has been read, in order."""

    def __init__(self, log, settings=STATIC, *, capabilities=CAPABILITIES, command=SERVE, env=None, **initialize):
        self.log = log
        with log.open("wb") as errors:
            self.process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, env=os.environ | (env or {})
            )
        self.history, self.buffers, self.answers = [], [], {}
        self._inbox, self._ids = queue.Queue(), count()
        threading.Thread(target=self._listen, daemon=True).start()
        params = {"processId": os.getpid(), "capabilities": capabilities, "initializationOptions": settings}
        self.capabilities = self.request("initialize", **params | initialize)["capabilities"]
        self.notify("initialized")

    def send(self, body):
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def notify(self, method, **params):
        self.send(json.dumps({"jsonrpc": "2.0", "method": method, "params": params or _nothing(method)}).encode())

    def ask(self, method, **params):
        """The whole response."""
        identifier = next(self._ids)
        self.send(json.dumps({"jsonrpc": "2.0", "id": identifier, "method": method, "params": params or None}).encode())
        return self.wait(lambda message: message.get("id") == identifier and "method" not in message)

    def request(self, method, **params):
        response = self.ask(method, **params)
        assert "error" not in response, response
        return response["result"]

    def wait(self, wanted):
        """The first message that is wanted, among those read already and those to come."""
        self.until(lambda: any(map(wanted, self.history)))
        return next(filter(wanted, self.history))

    def until(self, condition):
        while not (result := condition()):
            try:
                message = self._inbox.get(timeout=PATIENCE_SECONDS)
            except queue.Empty:
                message = None
            assert message, f"the awaited event did not come after {self.history[-3:]}\n{self.log.read_text()}"
            self.history.append(message)
            if "method" in message and "id" in message:
                answer = {"jsonrpc": "2.0", "id": message["id"], "result": self.answers.get(message["method"])}
                self.send(json.dumps(answer).encode())
        return result

    def received(self, method):
        return [message.get("params") for message in self.history if message.get("method") == method]

    def warnings(self):
        return [params["message"] for params in self.received("window/showMessage")]

    def workers(self):
        """The server's processes that run contracts."""
        found = []
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.Error):
                found += [child] if "dafny_binding.workers.child" in " ".join(child.cmdline()) else []
        return found

    def catch_up(self):
        """Returns once the server has done all that it does at once for the messages so far."""
        for _ in range(2):
            self.request("textDocument/codeLens", textDocument={"uri": "untitled:none"})

    def configure(self, **settings):
        """What is left out is as it was at the start."""
        self.notify("workspace/didChangeConfiguration", settings={"dafnyBinding": settings})
        self.catch_up()

    def open(self, where, text=None):
        """A path, or the URI of a buffer that has none. Without a text, it is read from the file."""
        uri = where.as_uri() if isinstance(where, Path) else where
        buffer = Buffer(self, uri, where.read_text(encoding="utf-8") if text is None else dedent(text))
        self.notify(
            "textDocument/didOpen", textDocument={**buffer.identifier, "languageId": "dafny", "text": buffer.text}
        )
        self.buffers.append(buffer)
        return buffer

    def reset(self):
        for buffer in list(self.buffers):
            buffer.close()
        self.configure()
        self.history.clear()

    def quit(self):
        if self.process.poll() is None and not self.process.stdin.closed:
            self.request("shutdown")
            self.notify("exit")
        status = self.process.wait(PATIENCE_SECONDS)
        self.process.stdin.close()
        return status

    def _listen(self):
        with self.process.stdout as stream:
            while headers := dict(line.split(b": ") for line in iter(lambda: stream.readline().strip(), b"")):
                self._inbox.put(json.loads(stream.read(int(headers[b"Content-Length"]))))
        self._inbox.put(None)


class Buffer:
    """Places are named by the text that is there."""

    def __init__(self, editor, uri, text):
        self.editor, self.uri, self.text, self.version = editor, uri, text, 1

    @property
    def identifier(self):
        return {"uri": self.uri, "version": self.version}

    def replace(self, old, new):
        start = self.text.index(old)
        self.edit(start, start + len(old), new)

    def edit(self, start, end, new):
        change = {"range": {"start": self.position(start), "end": self.position(end)}, "text": new}
        self.text, self.version = self.text[:start] + new + self.text[end:], self.version + 1
        self.editor.notify("textDocument/didChange", textDocument=self.identifier, contentChanges=[change])

    def type_after(self, anchor, keys):
        """Yields after each key."""
        start = self.text.index(anchor) + len(anchor)
        for offset, key in enumerate(keys, start):
            self.edit(offset, offset, key)
            yield self.text[start : offset + 1]

    def save(self):
        self.editor.notify("textDocument/didSave", textDocument={"uri": self.uri})

    def close(self):
        self.editor.buffers.remove(self)
        self.editor.notify("textDocument/didClose", textDocument={"uri": self.uri})

    def verify(self):
        self.editor.request("workspace/executeCommand", command="dafnyBinding.verifyDocument", arguments=[self.uri])

    def published(self):
        """Each list of diagnostics for the present version."""
        everything = self.editor.received("textDocument/publishDiagnostics")
        return [p["diagnostics"] for p in everything if (p["uri"], p.get("version")) == (self.uri, self.version)]

    def diagnostics(self):
        return self.editor.until(self.published)[-1]

    def codes(self):
        return sorted(diagnostic.get("code", "") for diagnostic in self.diagnostics())

    def await_codes(self, *codes):
        """Waits until these are the codes on show and none is outdated, and returns the diagnostics."""
        self.diagnostics()
        self.editor.until(lambda: self.codes() == sorted(codes) and "Outdated: " not in json.dumps(self.diagnostics()))
        return self.diagnostics()

    def status(self):
        return next((s for s in reversed(self.editor.received("dafnyBinding/status")) if s["uri"] == self.uri), {})

    def await_verifier(self, state):
        self.editor.catch_up()
        self.editor.until(lambda: self.status().get("verifier") == state)

    def lenses(self):
        found = self.editor.request("textDocument/codeLens", textDocument={"uri": self.uri})
        return [lens["command"]["title"] for lens in found]

    def hover(self, anchor):
        at = self.position(self.text.index(anchor))
        found = self.editor.request("textDocument/hover", textDocument={"uri": self.uri}, position=at)
        return found and found["contents"]["value"]

    def actions(self, anchor, **context):
        at = self.position(self.text.index(anchor))
        params = {"range": {"start": at, "end": at}, "context": {"diagnostics": [], **context}}
        return self.editor.request("textDocument/codeAction", textDocument={"uri": self.uri}, **params)

    def apply(self, action):
        (change,) = action["edit"]["documentChanges"]
        assert change["textDocument"] == self.identifier
        edits = [
            (self.offset(e["range"]["start"]), self.offset(e["range"]["end"]), e["newText"]) for e in change["edits"]
        ]
        for edit in sorted(edits, reverse=True):
            self.edit(*edit)

    def covered(self, located):
        return self.text[self.offset(located["range"]["start"]) : self.offset(located["range"]["end"])]

    def position(self, offset):
        codec, width = _CODECS[self.editor.capabilities["positionEncoding"]]
        lines = re.split(r"\r\n?|\n", self.text[:offset])
        return {"line": len(lines) - 1, "character": len(lines[-1].encode(codec)) // width}

    def offset(self, position):
        codec, width = _CODECS[self.editor.capabilities["positionEncoding"]]
        start = [0, *[match.end() for match in re.finditer(r"\r\n?|\n", self.text)]][position["line"]]
        return start + len(self.text[start:].encode(codec)[: position["character"] * width].decode(codec))


def install_fake_dafny(folder):
    """Returns the path of a program that runs `fake_dafny.py`, which keeps its records in this folder."""
    command = [sys.executable, "-S", str(Path(__file__).with_name("fake_dafny.py")), str(folder)]
    if os.name == "nt":
        (path := folder / "dafny.bat").write_text(f"@{subprocess.list2cmdline(command)} %*\n")
    else:
        (path := folder / "dafny").write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        path.chmod(0o755)
    return path


def _nothing(method):
    return None if method == "exit" else {}
