"""What the server has said about one version of one text, and the result that the command would give for it."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from enum import IntEnum
from urllib.parse import unquote

from attrs import evolve

from dafny_binding.verifier.judgement import UNFINISHED, conclusion, unresolved, warns_of_skipping
from dafny_binding.verifier.modern import outcome_of_error
from dafny_binding.verifier.result import Location, Message, Outcome, Proof, RelatedMessage, Result, RunVerdict, worst
from dafny_binding.verifier.staging import Stage
from dafny_binding.verifier.warm.connection import PROJECT_FILE, Json, ServerFault
from dafny_binding.verifier.warm.eligibility import NeedsCommand

LineAndColumn = tuple[int, int]
"""A line and a column as the server counts them: from 0, in UTF-16 units."""

_PHASE = "dafny/compilation/status"
_STATUSES = "dafny/textDocument/symbolStatus"
_DIAGNOSTICS = "textDocument/publishDiagnostics"
_CHATTER = ("serverStarted", "dafnyLanguageServerVersionReceived", "telemetry/event", "window/logMessage")

_EARLY_PHASES = ("Parsing", "ResolutionStarted")
_FAILED_PHASES = ("ParsingFailed", "ResolutionFailed")
_RESOLVED = "ResolutionSucceeded"

_ERROR, _WARNING = 1, 2
_NAME_IN_TIMEOUT = re.compile(r"(?<=^Verification of ')\S+(?=' timed out)|(?<=\()\S+(?=\)$)")


class _Status(IntEnum):
    STALE = 0
    QUEUED = 1
    RUNNING = 2
    FAILED = 4
    CORRECT = 5


class Transcript:
    """Its methods raise `NeedsCommand` rather than guess."""

    def __init__(self, uri: str, version: int, staged: Stage) -> None:
        self._folder, self._file = _last_names(uri)
        self._version = version
        self._staged = staged
        self._names = {each.offset: each.name for each in staged.files[staged.roots[0]].source.declarations}
        self._phase = _EARLY_PHASES[0]
        self._statuses: dict[LineAndColumn, _Status] = {}
        self._offsets: dict[LineAndColumn, int] = {}
        self._ran: set[LineAndColumn] = set()
        self._messages: tuple[Message, ...] = ()
        self._has_verifier_error = False
        self.closed = False
        """Whether the server has confirmed that the text is closed."""

    @property
    def resolved(self) -> bool:
        return self._phase == _RESOLVED

    @property
    def decided(self) -> bool:
        # The server sends the statuses before the phase, and a declaration's errors before its last status.
        all_ended = all(status >= _Status.FAILED for status in self._statuses.values())
        return self._phase in _FAILED_PHASES or (self.resolved and all_ended)

    def hear(self, notification: Json) -> None:
        method = notification.get("method")
        if method in _CHATTER:
            return
        if method not in (_PHASE, _STATUSES, _DIAGNOSTICS):
            raise ServerFault(f"the server sent the unexpected message `{method}`")
        try:
            self._hear(method, notification["params"])
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise ServerFault(f"the server sent an unexpected `{method}`") from error

    def order(self, first: Sequence[str]) -> list[LineAndColumn]:
        """The place of each declaration to prove: those named `first`, and then the others from the top."""
        rank = {name: index for index, name in reversed(list(enumerate(first)))}
        return sorted(self._statuses, key=lambda position: (rank.get(self._name(position), len(first)), position))

    def result(self) -> Result:
        """Before the text is decided, it is what a time limit would leave."""
        errors = [message for message in self._messages if message.severity == "error"]
        if any(map(warns_of_skipping, self._messages)):
            raise NeedsCommand("an attribute turns proofs off")
        if self._phase in _FAILED_PHASES:
            # A missing solver comes as a failure to resolve.
            if not errors or self._has_verifier_error:
                raise NeedsCommand("the server could not start to verify")
            return Result(*unresolved(errors[0]), self._messages, warm=True)

        owner = self._owner_finder()
        messages = tuple(dict.fromkeys(_with_full_name(message, owner) for message in self._messages))
        proofs = self._proofs(errors, owner)
        if not self.decided:
            return Result(RunVerdict.TIMEOUT, UNFINISHED, messages, proofs, warm=True)
        proofs = tuple(proof for proof in proofs if proof.outcome is not Outcome.NOTHING_TO_PROVE)
        verdict, reason = conclusion(proofs, skipped=False)
        if errors and verdict is RunVerdict.ACCEPTED:
            raise NeedsCommand("the server reported an error, but no failed proof")
        return Result(verdict, reason, messages, proofs, finished=True, warm=True)

    def _hear(self, method: str, params: Json) -> None:
        folder, file = _last_names(params["uri"])
        if folder != self._folder:
            return
        if method == _PHASE and params["status"] not in (*_EARLY_PHASES, *_FAILED_PHASES, _RESOLVED):
            raise ServerFault(f"the server's phase is `{params['status']}`")
        if file == PROJECT_FILE and method == _DIAGNOSTICS:
            # What has no place in the root comes here, shortened. The command does not warn of the limit on errors.
            if any(d["severity"] <= _WARNING and d.get("code") != "errorLimitHit" for d in params["diagnostics"]):
                raise NeedsCommand("the server reported a fault outside the file")
        elif file == self._file and params.get("version") != self._version:
            self.closed |= method == _PHASE and params["status"] == _EARLY_PHASES[0]
        elif file == self._file:
            if method == _PHASE:
                self._phase = params["status"]
            elif method == _STATUSES:
                self._hear_statuses(params["namedVerifiables"])
            else:
                self._hear_diagnostics(params["diagnostics"])

    def _hear_statuses(self, verifiables: list[Json]) -> None:
        statuses = {_start(each["nameRange"]): _Status(each["status"]) for each in verifiables}
        if self.resolved and statuses.keys() != self._statuses.keys():
            raise ServerFault("the server changed its list of declarations")
        self._statuses = statuses
        self._ran.update(position for position, status in statuses.items() if status is _Status.RUNNING)

    def _hear_diagnostics(self, diagnostics: list[Json]) -> None:
        messages = []
        for diagnostic in (each for each in diagnostics if each["severity"] <= _WARNING):
            is_error = diagnostic["severity"] == _ERROR
            if "source" not in diagnostic:
                raise ServerFault("the server or its solver crashed")
            self._has_verifier_error |= is_error and diagnostic["source"] == "Verifier"
            place = self._place(self._staged.roots[0], _start(diagnostic["range"]))
            related = tuple(map(self._related, diagnostic.get("relatedInformation") or ()))
            messages.append(Message("error" if is_error else "warning", place, diagnostic["message"], related))
        self._messages = tuple(dict.fromkeys(messages))

    def _related(self, information: Json) -> RelatedMessage:
        location = information["location"]
        place = self._place(_last_names(location["uri"])[1], _start(location["range"]))
        return RelatedMessage(place, information.get("message") or "Related location")

    def _place(self, file: str, position: LineAndColumn) -> Location:
        place = self._staged.place(file, position[0] + 1, position[1], encoding="utf-16-le")
        if place is None or place.offset is None:
            raise NeedsCommand("the server named a place outside the request")
        return place

    def _offset(self, position: LineAndColumn) -> int:
        if position not in self._offsets:
            offset = self._place(self._staged.roots[0], position).offset
            if offset is None or offset not in self._names:
                raise NeedsCommand(f"the request names no declaration where the server has one, at offset {offset}")
            self._offsets[position] = offset
        return self._offsets[position]

    def _name(self, position: LineAndColumn) -> str:
        return self._names[self._offset(position)]

    def _owner_finder(self) -> Callable[[Message], str | None]:
        """The server does not say whose error it is, so it is taken to be that of the last name before it."""
        offsets = sorted(map(self._offset, self._statuses))

        def owner(message: Message) -> str | None:
            assert message.place is not None
            index = bisect_right(offsets, message.place.offset or 0)
            return self._names[offsets[index - 1]] if index else None

        return owner

    def _proofs(self, errors: Sequence[Message], owner: Callable[[Message], str | None]) -> tuple[Proof, ...]:
        kinds = {outcome_of_error(error) for error in errors}
        if Outcome.NOT_CHECKED in kinds:
            raise NeedsCommand("the solver gave no answer")
        unproved = {self._name(at) for at, status in self._statuses.items() if status is not _Status.CORRECT}
        if Outcome.TIMEOUT in kinds and not {owner(error) for error in errors} <= unproved:
            raise NeedsCommand("the server's failures cannot be told from its timeouts")

        outcomes = {}
        for position, status in self._statuses.items():
            name = self._name(position)
            if status is _Status.CORRECT:
                outcomes[name] = Outcome.PROVED if position in self._ran else Outcome.NOTHING_TO_PROVE
            elif status is _Status.FAILED:
                own = [error for error in errors if Outcome.TIMEOUT not in kinds or owner(error) == name]
                if not own:
                    raise NeedsCommand("the server reported a failed proof, but no error")
                outcomes[name] = worst(map(outcome_of_error, own))
        return tuple(Proof(name, outcome) for name, outcome in sorted(outcomes.items()))


def _with_full_name(message: Message, owner: Callable[[Message], str | None]) -> Message:
    """Of a proof that ran out of time or resources, the server gives only the last part of the name."""
    if outcome_of_error(message) is not Outcome.TIMEOUT:
        return message
    text = _NAME_IN_TIMEOUT.sub(lambda short: owner(message) or short[0], message.text, count=1)
    return evolve(message, text=text)


def _start(span: Json) -> LineAndColumn:
    return int(span["start"]["line"]), int(span["start"]["character"])


def _last_names(uri: str) -> tuple[str, str]:
    """Those of the folder and the file. The server spells the rest in its own way, such as the letter of a drive."""
    *_, folder, file = ["", *unquote(uri).split("/")]
    return folder, file
