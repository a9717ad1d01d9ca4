"""One text's time in the server: it is opened, proved a declaration at a time, and closed."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dafny_binding.verifier.judgement import UNFINISHED
from dafny_binding.verifier.processes import IsCancelled
from dafny_binding.verifier.request import Request
from dafny_binding.verifier.result import Result, RunVerdict, Watcher
from dafny_binding.verifier.staging import Stage
from dafny_binding.verifier.warm.connection import Connection, Json, ServerFault
from dafny_binding.verifier.warm.eligibility import NeedsCommand
from dafny_binding.verifier.warm.transcript import LineAndColumn, Transcript

# A proof, or resolving the standard library, can be quiet for longer, but it uses the processor meanwhile.
_SILENCE_SECONDS = 10.0
_IDLE_SHARE = 0.02
# The recordings confirm a close within 50 ms.
_CLOSE_SECONDS = 0.3
_VERSION = 1


class VerifierConversation:
    def __init__(self, connection: Connection, request: Request, staged: Stage, is_cancelled: IsCancelled) -> None:
        self._connection = connection
        self._request = request
        self._staged = staged
        self._is_cancelled = is_cancelled
        self._deadline = time.monotonic() + request.time_limit

    def run(self, on_progress: Watcher | None) -> Result:
        """Raises `NeedsCommand` or `Cancelled`. The text is closed again however it ends."""
        batches = self._batches()
        while not self._connection.ready:
            if next(batches, None) is None:
                return Result(RunVerdict.TIMEOUT, UNFINISHED, warm=True)

        files = {name: self._staged.files[name].text for name in self._staged.program()}
        root = self._connection.stage(files, self._staged.roots[0])
        transcript = Transcript(root.as_uri(), _VERSION, self._staged)
        document = {"uri": root.as_uri(), "languageId": "dafny", "version": _VERSION, "text": files[root.name]}
        self._connection.notify("textDocument/didOpen", {"textDocument": document})
        try:
            return self._prove(root.as_uri(), transcript, batches, on_progress)
        finally:
            self._close(root, transcript)

    def _prove(
        self, uri: str, transcript: Transcript, batches: Iterator[list[Json]], on_progress: Watcher | None
    ) -> Result:
        waiting: deque[LineAndColumn] | None = None
        asked = None
        for messages in batches:
            for message in messages:
                if "method" in message:
                    transcript.hear(message)
                elif asked is not None and message.get("id") == asked:
                    if message.get("result") is not True:
                        raise NeedsCommand("the server declined to verify a declaration")
                    asked = None
            if transcript.decided:
                break
            if transcript.resolved and waiting is None:
                # No proof of this text has been asked for, so any solver is one of an earlier text.
                self._connection.end_solvers()
                waiting = deque(transcript.order(self._request.first))
            if waiting and asked is None:
                # One at a time, since the server takes up requests in no fixed order. It answers before it proves.
                line, character = waiting.popleft()
                params = {"textDocument": {"uri": uri}, "position": {"line": line, "character": character}}
                asked = self._connection.ask("dafny/textDocument/verifySymbol", params)
            if on_progress and messages and transcript.resolved:
                on_progress(transcript.result())
        return transcript.result()

    def _batches(self) -> Iterator[list[Json]]:
        """The messages as they come, and an empty list now and then, until the time limit."""
        quiet_since, used = time.monotonic(), None
        while (now := time.monotonic()) < self._deadline:
            self._connection.supervisor.raise_if_cancelled(self._is_cancelled)
            messages = self._connection.receive()
            if messages:
                quiet_since, used = now, None
            elif now - quiet_since > _SILENCE_SECONDS / 2:
                before, used = used, self._connection.processor_seconds()
                if before is not None and abs(used - before) < _IDLE_SHARE * (now - quiet_since):
                    raise ServerFault("the server fell silent")
                quiet_since = now
            yield messages

    def _close(self, root: Path, transcript: Transcript) -> None:
        self._connection.notify("textDocument/didClose", {"textDocument": {"uri": root.as_uri()}})
        if transcript.resolved and not transcript.decided:
            # Until the server has dropped the text, the end of one solver would only start the next.
            deadline = time.monotonic() + _CLOSE_SECONDS
            with suppress(NeedsCommand):
                while not transcript.closed and time.monotonic() < deadline:
                    for message in self._connection.receive():
                        if "method" in message:
                            transcript.hear(message)
            self._connection.end_solvers()
        self._connection.unstage(root)
