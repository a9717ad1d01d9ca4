"""What a pipeline needs of a model."""

from collections.abc import Callable, Sequence
from typing import Literal, Protocol

from attrs import asdict, field, frozen

from dafny_binding.errors import InputError

ModelFunction = Callable[[list[dict[str, str]]], str]
"""From messages, each with a `role` and a `content`, to the text of the reply."""


@frozen
class ChatMessage:
    role: Literal["system", "user"]
    content: str = field(repr=False)


@frozen
class ModelReply:
    """Only a `complete` reply is read. If the request was `refused`, the text says why.

    `tokens` counts the prompt and the reply together, and is None where the model does not say.
    """

    text: str = field(repr=False)
    ending: Literal["complete", "cut-off", "refused"] = "complete"
    tokens: int | None = None


class ModelFailed(InputError):
    """The model cannot be used just now. That says nothing of a sample, so the run stops, and can resume."""


class ChatModel(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def identity(self) -> Sequence[object]:
        """All that a reply depends on but the messages. It holds no secret."""

    def reply(self, messages: Sequence[ChatMessage]) -> ModelReply:
        """Any thread may call it. Raises `ModelFailed`."""

    def close(self) -> None: ...


@frozen
class FunctionModel:
    function: ModelFunction

    @property
    def name(self) -> str:
        return getattr(self.function, "__name__", type(self.function).__name__)

    @property
    def identity(self) -> Sequence[object]:
        return [self.name]

    def reply(self, messages: Sequence[ChatMessage]) -> ModelReply:
        try:
            text: object = self.function([asdict(message) for message in messages])
        except Exception as error:
            raise ModelFailed(f"the model `{self.name}` raised {type(error).__name__}: {error}") from error
        if not isinstance(text, str | None):
            raise ModelFailed(f"the model `{self.name}` must return text, not {type(text).__name__}")
        return ModelReply(text or "")

    def close(self) -> None:
        """The function is the caller's."""
