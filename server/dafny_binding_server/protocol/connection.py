"""The server's life on standard input and output.

pygls's own loop hops to a thread three times a message, handles each change before it looks for the next, cannot stop
while it reads, and loses the exit status. This one feeds the same protocol object.
"""

import asyncio
import json
import logging
import os
import sys
import threading
import traceback
from contextlib import suppress
from functools import cached_property
from typing import Any, BinaryIO

import psutil
from lsprotocol import types
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInvalidParams,
    JsonRpcInvalidRequest,
    JsonRpcParseError,
    JsonRpcServerNotInitialized,
    PyglsError,
)
from pygls.lsp.server import LanguageServer
from pygls.protocol import JsonRPCResponseMessage, LanguageServerProtocol

from dafny_binding.engine.editor import log_to_stderr, take_standard_streams, write_all
from dafny_binding.engine.toolchain import stop_all, stop_on_signals
from dafny_binding.version import __version__
from dafny_binding_server.protocol.leniency import tidy
from dafny_binding_server.protocol.postponed import PostponedRequests

log = logging.getLogger(__name__)

_CLIENT_POLL_SECONDS = 1.0
# pygls would keep a second copy of each text, and a future for each of these notifications, for ever.
_HANDLED_BY_US = (
    types.TEXT_DOCUMENT_DID_OPEN,
    types.TEXT_DOCUMENT_DID_CHANGE,
    types.TEXT_DOCUMENT_DID_CLOSE,
    types.EXIT,
)
_BEFORE_INITIALIZE = (types.INITIALIZE, types.EXIT)


class Protocol(LanguageServerProtocol):
    _was_initialized = False

    @cached_property
    def postponed(self) -> PostponedRequests:
        return PostponedRequests(self.handle_message, self._refuse)

    def receive(self, body: bytes) -> None:
        """Handles one message. A request that cannot be read is answered, so that the client does not wait for it."""
        try:
            data = json.loads(body)
        except (ValueError, RecursionError):
            self._refuse(None, JsonRpcParseError())
            return
        is_request = isinstance(data, dict) and "id" in data and "method" in data
        if is_request and self.was_shut_down:
            self._refuse(data["id"], JsonRpcInvalidRequest("The server has been shut down."))
            return
        if not self._was_initialized and isinstance(data, dict) and data.get("method") not in _BEFORE_INITIALIZE:
            if is_request:
                self._refuse(data["id"], JsonRpcServerNotInitialized())
            return
        try:
            tidy(data.get("method"), data.get("params"), self._converter.structure)
            self.postponed.receive(self.structure_message(data))
            self._was_initialized |= data.get("method") == types.INITIALIZE
        except Exception:
            log.exception("a message from the client could not be read")
            if is_request:
                self._refuse(data["id"], JsonRpcInvalidParams())

    def notify_plainly(self, method: str, params: str) -> None:
        """Sends parameters that are JSON text already."""
        assert self.writer is not None
        body = f'{{"jsonrpc": "{self.VERSION}", "method": "{method}", "params": {params}}}'.encode()
        self.writer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    @property
    def was_shut_down(self) -> bool:
        return self._shutdown

    def _serialize_message(self, data: Any) -> dict[str, Any]:
        """A result that is JSON already is not copied by the converter, which takes 20 ms for 1,000 lenses."""
        if isinstance(data, JsonRPCResponseMessage):
            return {"jsonrpc": data.jsonrpc, "id": data.id, "result": data.result}
        return super()._serialize_message(data)

    def _refuse(self, identifier: object, error: JsonRpcException) -> None:
        refusal = {"code": error.code, "message": error.message}
        self._send_data({"jsonrpc": self.VERSION, "id": identifier, "error": refusal})


class Server(LanguageServer):
    protocol: Protocol

    def __init__(self) -> None:
        super().__init__("dafny-binding", __version__, protocol_cls=Protocol)
        self.finished = asyncio.Event()
        self._watch: asyncio.Task[None] | None = None
        for method in _HANDLED_BY_US:
            del self.protocol.fm.builtin_features[method]

    def end_with(self, process_id: int) -> None:
        """A client that dies need not close the pipe: one of its other children may hold it open."""
        # There is no such process if the client is outside this container.
        with suppress(psutil.Error, ValueError):
            self._watch = asyncio.create_task(_finish_with(psutil.Process(process_id), self.finished))

    def report_server_error(self, error: Exception, source: type[PyglsError | JsonRpcException]) -> None:
        """To the log. pygls would open a message box, at every keystroke."""
        detail = getattr(error, "data", None)
        lines = detail.get("traceback", []) if isinstance(detail, dict) else traceback.format_exception(error)
        log.error("%s\n%s", error, "".join(lines))


def run(server: Server) -> int:
    """The status is 0 if the client asked for `shutdown` before it left, and otherwise 1, as the protocol says."""
    log_to_stderr()
    stop_on_signals()
    if sys.stdin.isatty():
        print("This is a language server, for an editor to start. It is waiting for LSP messages.", file=sys.stderr)
    incoming, outgoing = take_standard_streams()
    server.protocol.set_writer(_Writer(outgoing, server.finished))
    with suppress(KeyboardInterrupt):
        asyncio.run(_serve(server, incoming))
    return 0 if server.protocol.was_shut_down else 1


async def _serve(server: Server, incoming: BinaryIO) -> None:
    """When this returns, `asyncio.run` cancels the other tasks, and each ends its own process."""
    loop = asyncio.get_running_loop()

    def read() -> None:
        with suppress(RuntimeError):  # The loop has closed.
            try:
                while (body := _read_message(incoming)) is not None:
                    loop.call_soon_threadsafe(server.protocol.receive, body)
            finally:
                loop.call_soon_threadsafe(server.finished.set)

    threading.Thread(target=read, name="read", daemon=True).start()
    try:
        await server.finished.wait()
    finally:
        stop_all()


def _read_message(stream: BinaryIO) -> bytes | None:
    length = None
    while line := stream.readline():
        name, _, value = line.partition(b":")
        if name.lower() == b"content-length" and value.strip().isdigit():
            length = int(value)
        elif length is not None and not line.strip():
            body = stream.read(length)
            return body if len(body) == length else None
    return None


async def _finish_with(client: psutil.Process, finished: asyncio.Event) -> None:
    with suppress(psutil.NoSuchProcess):
        while client.is_running() and (os.name == "nt" or client.status() != psutil.STATUS_ZOMBIE):
            await asyncio.sleep(_CLIENT_POLL_SECONDS)
    finished.set()


class _Writer:
    def __init__(self, stream: BinaryIO, finished: asyncio.Event) -> None:
        self._stream = stream
        self._finished = finished

    def write(self, data: bytes) -> None:
        try:
            write_all(self._stream, data)
        except OSError:
            self._finished.set()

    def close(self) -> None:
        self._finished.set()
