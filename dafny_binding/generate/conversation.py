"""One sample's exchanges with the model."""

import re
from collections import Counter

from attrs import evolve, frozen

from dafny_binding.generate.models.allowance import Allowance
from dafny_binding.generate.models.model import ChatMessage, ModelReply
from dafny_binding.generate.prompting import Agent, PromptFields, Prompts
from dafny_binding.generate.sample_log import SampleLog, key_of

# JSON can spell half of a surrogate pair, which no file or request can hold.
_SURROGATE = re.compile("[\ud800-\udfff]")


class Refused(Exception):
    """The model, or its server, will not answer this sample's prompt."""


@frozen
class Exchange:
    agent: str
    component: str
    messages: tuple[ChatMessage, ...]
    reply: ModelReply


class Conversation:
    """A round is one reply. Each agent has `rounds` of them for each component.

    Every prompt stands alone, with only the last attempt and what was wrong with it, so prompts do not grow.
    """

    def __init__(self, allowance: Allowance, prompts: Prompts, log: SampleLog, rounds: int) -> None:
        self._allowance, self._prompts, self._log, self._most_rounds = allowance, prompts, log, rounds
        self._rounds: Counter[tuple[Agent, str]] = Counter()
        self._repeats: Counter[tuple[ChatMessage, ...]] = Counter()
        self._unusable = ""
        self.tokens: int | None = 0
        """None once a reply has come without a count."""

    @property
    def rounds(self) -> int:
        return self._rounds.total()

    def ask(self, agent: Agent, fields: PromptFields) -> str | None:
        """The next whole reply, or None when the rounds are spent. Raises `Refused`, and what `Allowance` does."""
        self._unusable = ""
        while self._rounds[agent, fields.component] < self._most_rounds:
            messages = self._prompts.messages(agent, evolve(fields, unusable=self._unusable))
            reply = self._reply(agent, fields.component, messages)
            self._rounds[agent, fields.component] += 1
            self.tokens = None if self.tokens is None or reply.tokens is None else self.tokens + reply.tokens
            if reply.ending == "refused":
                raise Refused(reply.text)
            self._unusable = "cut off" if reply.ending == "cut-off" else "" if reply.text.strip() else "empty"
            if not self._unusable:
                return _SURROGATE.sub("\ufffd", reply.text)
        return None

    def last_fault(self, fields: PromptFields) -> str:
        """Why the rounds ran out, once `ask` has given None for these fields."""
        if self._unusable:
            return f"The last reply was {self._unusable}."
        return fields.feedback.strip() or "There were no more rounds."

    def _reply(self, agent: Agent, component: str, messages: tuple[ChatMessage, ...]) -> ModelReply:
        # The same words a second time are another call, which may well get another reply.
        self._repeats[messages] += 1
        key = key_of(self._allowance.model.identity, messages, self._repeats[messages])
        if kept := self._log.find(key, Exchange):
            return kept.reply
        sent = tuple([evolve(message, content=_SURROGATE.sub("\ufffd", message.content)) for message in messages])
        reply = self._allowance.reply(sent)
        self._log.add(key, Exchange(agent, component, sent, reply))
        return reply
