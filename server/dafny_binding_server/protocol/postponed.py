"""Requests that wait until a document's analysis has caught up with its text.

An editor asks for lenses and quick fixes in every pause. To answer at once would mean finishing the analysis first,
and in a large program the next key would wait a second for that.
"""

from collections.abc import Callable
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified, JsonRpcException, JsonRpcRequestCancelled

_Request = types.CodeLensRequest | types.HoverRequest | types.CodeActionRequest


class PostponedRequests:
    """`handle` answers a request, and `refuse` sends an error for its id."""

    def __init__(self, handle: Callable[[Any], None], refuse: Callable[[object, JsonRpcException], None]) -> None:
        self._handle, self._refuse = handle, refuse
        self._waiting: dict[str, list[_Request]] = {}

    def hold(self, uri: str) -> None:
        """From now until `release`, requests about this document wait."""
        self._waiting.setdefault(uri, [])

    def is_held(self, uri: str) -> bool:
        return uri in self._waiting

    def release(self, uri: str) -> None:
        for request in self._waiting.pop(uri, ()):
            self._handle(request)

    def receive(self, message: object) -> None:
        """Every message passes through here, since some make an end of requests that wait."""
        if isinstance(message, _Request) and self.is_held(message.params.text_document.uri):
            self._waiting[message.params.text_document.uri].append(message)
            return
        if isinstance(message, types.DidChangeTextDocumentNotification):
            uri = message.params.text_document.uri
            self._drop(JsonRpcContentModified(), lambda r: r.params.text_document.uri == uri and not _is_whole(r))
        elif isinstance(message, types.CancelNotification):
            self._drop(JsonRpcRequestCancelled(), lambda request: request.id == message.params.id)
        elif isinstance(message, types.ShutdownRequest):
            self._drop(JsonRpcRequestCancelled(), lambda _: True)
        self._handle(message)

    def _drop(self, error: JsonRpcException, is_dropped: Callable[[_Request], bool]) -> None:
        for requests in self._waiting.values():
            for request in list(filter(is_dropped, requests)):
                requests.remove(request)
                self._refuse(request.id, error)


def _is_whole(request: _Request) -> bool:
    """An editor that is refused its lenses removes them, and the lines jump. So they are given for the newer text."""
    return isinstance(request, types.CodeLensRequest)
