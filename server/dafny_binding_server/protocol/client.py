"""What the server tells the editor unasked, as far as the editor can take it."""

import asyncio
import json
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from itertools import count
from typing import Any

from lsprotocol import types

from dafny_binding_server.protocol.connection import Server

STATUS = "dafnyBinding/status"

_LENS_SECONDS = 0.1


class Client:
    def __init__(self, server: Server) -> None:
        self._server = server
        self.requests = server.protocol.postponed
        self._said: set[str] = set()
        self._statuses: dict[str, dict[str, Any]] = {}
        self._lens_refresh: asyncio.TimerHandle | None = None
        self._tokens = count()
        self._cancellers: dict[types.ProgressToken, Callable[[], object]] = {}

    def supports(self, capability: str) -> bool:
        """By its path among the client's capabilities, such as `window.work_done_progress`."""
        return bool(self._capability(capability))

    @property
    def reads_markdown(self) -> bool:
        return types.MarkupKind.Markdown in (self._capability("text_document.hover.content_format") or ())

    @property
    def takes_versioned_edits(self) -> bool:
        # Neovim takes them without saying so, and a client that offers file operations must.
        return self.supports("workspace.workspace_edit.document_changes") or self.creates_files

    @property
    def creates_files(self) -> bool:
        operations = self._capability("workspace.workspace_edit.resource_operations")
        return types.ResourceOperationKind.Create in (operations or ())

    def publish(self, uri: str, version: int | None, diagnostics: list[str]) -> None:
        """Each diagnostic is JSON text."""
        members = [f'"uri": {json.dumps(uri)}', f'"diagnostics": [{", ".join(diagnostics)}]']
        if version is not None:
            members.append(f'"version": {version}')
        self._server.protocol.notify_plainly(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, "{" + ", ".join(members) + "}")

    @property
    def wants_status(self) -> bool:
        experimental = self._server.client_capabilities.experimental
        return isinstance(experimental, dict) and experimental.get("dafnyBindingStatus") is True

    def show_status(self, uri: str, status: dict[str, Any]) -> None:
        if self._statuses.get(uri) != status:
            self._statuses[uri] = status
            self._server.protocol.notify_plainly(STATUS, json.dumps({"uri": uri, **status}))

    def clear(self, uri: str) -> None:
        self._statuses.pop(uri, None)
        self.publish(uri, None, [])

    def warn(self, message: str) -> None:
        self._server.window_show_message(types.ShowMessageParams(types.MessageType.Warning, message))

    def warn_once(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            self.warn(message)

    def refresh_lenses(self) -> None:
        """For a change that no edit of the document explains. Those that come close together make one request."""

        def send() -> None:
            self._lens_refresh = None
            self._server.workspace_code_lens_refresh(None)

        if self._lens_refresh is None and self.supports("workspace.code_lens.refresh_support"):
            self._lens_refresh = asyncio.get_running_loop().call_later(_LENS_SECONDS, send)

    @contextmanager
    def progress(self, title: str, message: str, cancel: Callable[[], object]) -> Iterator[None]:
        """The work does not wait for the client to agree."""
        if not self.supports("window.work_done_progress"):
            yield
            return
        token, begun = f"dafny-binding-{next(self._tokens)}", False

        def begin(created: Future[None]) -> None:
            nonlocal begun
            if not created.cancelled() and created.exception() is None:
                begun = True
                self._report(token, types.WorkDoneProgressBegin(title=title, message=message, cancellable=True))
                # VS Code keeps a token that it has created until it hears of its end.
                if token not in self._cancellers:
                    self._report(token, types.WorkDoneProgressEnd())

        self._cancellers[token] = cancel
        self._server.window_work_done_progress_create(types.WorkDoneProgressCreateParams(token)).add_done_callback(
            begin
        )
        try:
            yield
        finally:
            del self._cancellers[token]
            if begun:
                self._report(token, types.WorkDoneProgressEnd())

    def cancel_progress(self, token: types.ProgressToken) -> None:
        if cancel := self._cancellers.get(token):
            cancel()

    def _capability(self, path: str) -> Any:
        found: Any = self._server.client_capabilities
        for name in path.split("."):
            found = found and getattr(found, name)
        return found

    def _report(self, token: str, value: types.WorkDoneProgressBegin | types.WorkDoneProgressEnd) -> None:
        self._server.progress(types.ProgressParams(token, value))
