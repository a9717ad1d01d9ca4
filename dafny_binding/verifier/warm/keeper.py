"""Keeps one server: starts it, lends it to one request at a time, tidies up after each, and replaces it."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from dafny_binding.verifier.installation import Dafny
from dafny_binding.verifier.options import invocation
from dafny_binding.verifier.presentation import presented, watching
from dafny_binding.verifier.processes import IsCancelled, raise_if_cancelled
from dafny_binding.verifier.request import Request
from dafny_binding.verifier.result import Result, RunVerdict, Watcher
from dafny_binding.verifier.staging import stage
from dafny_binding.verifier.warm.connection import Connection, ServerFault
from dafny_binding.verifier.warm.conversation import VerifierConversation
from dafny_binding.verifier.warm.eligibility import NeedsCommand, check_request, check_version, server_command

# It was measured on two cores at 235 MB after 73 programs, and at 850 MB with the standard library. A limit that a
# fresh server met on a larger machine would cost a start for every text.
_MOST_BYTES = 2**30
_MOST_BYTES_WITH_LIBRARY = 2 * 2**30
# This bounds whatever else it gathers, at the cost of a few milliseconds a text.
_MOST_TEXTS = 500
_MOST_FAULTS_IN_A_ROW = 3
# Long enough for a cancelled request to let go, and short beside the start of the command.
_TURN_SECONDS = 0.5
# A proof that was about to start when its text was closed can still get a solver.
_TIDYING_PAUSES = (0.2, 0.8, 2.0, 7.0)


class Keeper:
    def __init__(self, dafny: Dafny) -> None:
        self._dafny = dafny
        self._process = os.getpid()
        self._lock = threading.Lock()
        self._connection: Connection | None = None
        self._faults = 0
        self._tidying = threading.Event()
        """Setting it ends the tidying after the last request."""

    def verify(
        self, request: Request, is_cancelled: IsCancelled, on_progress: Watcher | None, *, background: bool
    ) -> Result:
        """Raises `NeedsCommand` or `Cancelled`."""
        check_version(self._dafny)
        if self._faults >= _MOST_FAULTS_IN_A_ROW:
            raise NeedsCommand(f"the server failed {self._faults} times in a row")
        staged = stage(request)
        plan = invocation(self._dafny, request, staged.roots)
        check_request(request, staged, plan)
        tell = watching(on_progress)

        def watch(result: Result) -> None:
            tell(presented(result, request, staged, plan))

        with self._turn():
            raise_if_cancelled(is_cancelled)
            try:
                connection = self._connect(server_command(self._dafny, plan), background=background)
                result = VerifierConversation(connection, request, staged, is_cancelled).run(
                    watch if on_progress else None
                )
            except ServerFault:
                was_stopped = self._connection is not None and self._connection.supervisor.stopped
                self._disconnect()
                raise_if_cancelled(lambda: was_stopped)
                self._faults += 1
                raise
            finally:
                self._put_away()
            self._faults = 0
            if result.verdict is RunVerdict.TIMEOUT and not result.finished:
                # The time may have gone on work that a close does not stop, and that would hold up the next text.
                self._disconnect()
        return presented(result, request, staged, plan)

    def close(self) -> None:
        self._forget_parents_server()
        self._tidying.set()
        self._disconnect()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        self._forget_parents_server()
        if not self._lock.acquire(timeout=_TURN_SECONDS):
            raise NeedsCommand("the server is busy")
        try:
            self._tidying.set()
            yield
        finally:
            self._lock.release()

    def _forget_parents_server(self) -> None:
        """A forked process must neither talk to that server nor end it."""
        if self._process != os.getpid():
            self._process, self._lock, self._connection = os.getpid(), threading.Lock(), None

    def _connect(self, command: tuple[str, ...], *, background: bool) -> Connection:
        old = self._connection
        if old and (old.command != command or old.supervisor.done or old.supervisor.stopped):
            self._disconnect()
        self._connection = self._connection or Connection(command, background=background)
        return self._connection

    def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.supervisor.end()

    def _put_away(self) -> None:
        connection = self._connection
        if connection is None:
            return
        most_bytes = _MOST_BYTES_WITH_LIBRARY if "--standard-libraries=true" in connection.command else _MOST_BYTES
        if connection.texts >= _MOST_TEXTS or connection.memory_bytes() > most_bytes:
            self._disconnect()
            return
        self._tidying = threading.Event()
        threading.Thread(target=self._tidy, args=(connection, self._tidying), name="dafny tidying", daemon=True).start()

    def _tidy(self, connection: Connection, over: threading.Event) -> None:
        """Ends the solvers of an idle server, and the server itself if it goes on working."""
        used = 0.0
        for pause in _TIDYING_PAUSES:
            if over.wait(pause):
                return
            with self._lock:
                if over.is_set():
                    return
                connection.end_solvers()
                before, used = used, connection.processor_seconds()
                if pause == _TIDYING_PAUSES[-1] and used - before > pause / 2:
                    self._disconnect()
