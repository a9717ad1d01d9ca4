"""A running `dafny server`: its messages, its folder, and the processes below it."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dafny_binding.verifier import processes
from dafny_binding.verifier.warm.eligibility import NeedsCommand

if TYPE_CHECKING:
    import psutil

Json = dict[str, Any]

PROJECT_FILE = "dfyconfig.toml"

_INITIALIZE = 1
_CAPABILITIES = {"textDocument": {"publishDiagnostics": {"versionSupport": True, "relatedInformation": True}}}
_HEADERS = re.compile(rb"Content-Length: (\d+)\r\n(?:[^\r\n]+\r\n)*\r\n")
_MOST_HEADER_BYTES = 200
# Dafny makes patterns and URIs of a project's path without escaping these.
_SPECIAL_IN_PATH = re.compile(r"[*?#%]")
# A solver that has been killed is gone within a few milliseconds.
_KILL_SECONDS = 0.2


class ServerFault(NeedsCommand):
    """The server died, fell silent or said something unexpected, and is of no more use."""


class Connection:
    """One thread uses it at a time."""

    def __init__(self, command: Sequence[str], *, background: bool) -> None:
        self.command = tuple(command)
        self.ready = False
        """Whether the server has answered `initialize`."""
        self.texts = 0
        """How many texts it has been given."""
        self._ids = count(_INITIALIZE + 1)
        self._unread = bytearray()
        self._own: set[psutil.Process] = set()
        params = {"processId": None, "rootUri": None, "capabilities": _CAPABILITIES}
        greeting = _framed({"id": _INITIALIZE, "method": "initialize", "params": params})
        try:
            self.supervisor = processes.start(command, {}, background=background, greeting=greeting)
        except processes.CouldNotRun as error:
            raise ServerFault(f"the server could not be started: {error}") from error

    def notify(self, method: str, params: Json) -> None:
        self.supervisor.write(_framed({"method": method, "params": params}))

    def ask(self, method: str, params: Json) -> int:
        """Sends a request, and returns the id that its answer will have."""
        identifier = next(self._ids)
        self.supervisor.write(_framed({"id": identifier, "method": method, "params": params}))
        return identifier

    def receive(self) -> list[Json]:
        """The messages that have come. If there are none, it waits a moment."""
        was_over = self.supervisor.done
        self._unread += self.supervisor.read()
        messages = self._whole_messages()
        if was_over and not messages:
            raise ServerFault("the server ended")
        if not self.ready and any(message.get("id") == _INITIALIZE and "result" in message for message in messages):
            # A wrapper script makes the server itself a descendant. Whatever starts after this is a solver.
            self._own = set(self._family())
            self.ready = True
            self.notify("initialized", {})
        return messages

    def stage(self, files: Mapping[str, str], root: str) -> Path:
        """Writes the files into a new folder, whose name no other text has had, and returns the path of the root."""
        if _SPECIAL_IN_PATH.search(str(self.supervisor.folder)):
            raise ServerFault("the server would misread the path of the temporary folder")
        self.texts += 1
        folder = self.supervisor.folder / str(self.texts)
        try:
            folder.mkdir()
            # The server looks upwards for a project that has the root among its files. This one ends the search.
            for name, text in {PROJECT_FILE: f'includes = ["{root}"]\n', **files}.items():
                (folder / name).write_bytes(text.encode())
        except OSError as error:
            raise ServerFault(f"the files could not be written: {error}") from error
        return folder / root

    def unstage(self, root: Path) -> None:
        """The project file stays, since the server may not have got to the root yet."""
        with suppress(OSError):
            for path in root.parent.glob("*.dfy"):
                path.unlink()

    def end_solvers(self) -> None:
        import psutil

        if not self.ready:
            return
        killed = []
        for solver in set(self._family()) - self._own:
            with suppress(psutil.Error):
                if solver.status() != psutil.STATUS_ZOMBIE:
                    solver.kill()
                    killed.append(solver)
        with suppress(psutil.Error):
            psutil.wait_procs(killed, timeout=_KILL_SECONDS)

    def processor_seconds(self) -> float:
        """What the server and its living solvers have used."""
        import psutil

        total = 0.0
        for member in self._family():
            with suppress(psutil.Error):
                total += sum(member.cpu_times()[:2])
        return total

    def memory_bytes(self) -> int:
        import psutil

        total = 0
        for member in self._own:
            with suppress(psutil.Error):
                total += member.memory_info().rss
        return total

    def _family(self) -> "list[psutil.Process]":
        import psutil

        if self.supervisor.pid is not None and not self.supervisor.done:
            with suppress(psutil.Error):
                server = psutil.Process(self.supervisor.pid)
                return [server, *server.children(recursive=True)]
        return []

    def _whole_messages(self) -> list[Json]:
        messages: list[Json] = []
        while headers := _HEADERS.match(self._unread):
            start, end = headers.end(), headers.end() + int(headers[1])
            if len(self._unread) < end:
                return messages
            try:
                message = json.loads(self._unread[start:end])
            except ValueError:
                message = None
            if not isinstance(message, dict):
                raise ServerFault("the server sent something other than a JSON object")
            messages.append(message)
            del self._unread[:end]
        if len(self._unread) > _MOST_HEADER_BYTES or not b"Content-Length: ".startswith(self._unread[:16]):
            raise ServerFault("the server sent something other than a message")
        return messages


def _framed(message: Json) -> str:
    body = json.dumps({"jsonrpc": "2.0", **message})  # It is ASCII, so its length is that in bytes.
    return f"Content-Length: {len(body)}\r\n\r\n{body}"
