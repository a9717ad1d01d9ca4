"""The limits that all of a run's calls share."""

import threading
from collections.abc import Sequence

from dafny_binding.generate.models.model import ChatMessage, ChatModel, ModelReply
from dafny_binding.workers.pool import Stopped

# For a model that counts no tokens. Code has fewer characters to a token than prose, which has about four.
_CHARACTERS_IN_A_TOKEN = 3


class OutOfTokens(Exception):
    """The run has spent its budget."""


class Allowance:
    """At most `concurrency` calls at once, and none that starts after `budget` tokens are `spent`."""

    def __init__(self, model: ChatModel, concurrency: int, budget: int | None, spent: int = 0) -> None:
        self.model = model
        self._budget, self._spent = budget, spent
        self._slots, self._lock = threading.Semaphore(concurrency), threading.Lock()
        self.is_stopped = False

    def reply(self, messages: Sequence[ChatMessage]) -> ModelReply:
        """Raises `OutOfTokens`, `ModelFailed` and `Stopped`."""
        with self._slots:
            if self.is_stopped:
                raise Stopped
            if self._budget is not None and self._spent >= self._budget:
                raise OutOfTokens
            reply = self.model.reply(messages)
            with self._lock:
                self._spent += cost(messages, reply)
            return reply

    def stop(self) -> None:
        """Calls that are under way go on, since they will be paid for."""
        self.is_stopped = True


def cost(messages: Sequence[ChatMessage], reply: ModelReply) -> int:
    """What a call counts against the budget. An estimate is never reported as a count."""
    if reply.tokens is not None:
        return reply.tokens
    return (sum(len(message.content) for message in messages) + len(reply.text)) // _CHARACTERS_IN_A_TOKEN
