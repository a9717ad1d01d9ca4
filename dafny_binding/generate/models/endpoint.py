"""A model behind OpenAI's chat completions API, which most servers offer."""

import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from attrs import asdict

from dafny_binding.errors import InputError
from dafny_binding.generate.models.model import ChatMessage, ModelFailed, ModelReply
from dafny_binding.phrases import excerpt

if TYPE_CHECKING:
    from openai import APIStatusError

KEY_VARIABLE = "OPENAI_API_KEY"

# The package waits as `Retry-After` says, or else from 0.5 s up to 8 s. Twelve such waits outlast a limit per minute.
_RETRIES = 12
# A local server takes any word as its key, such as "none", and hiding that would garble replies.
_SHORTEST_SECRET = 12
_CONNECT_SECONDS = 10
# OpenAI's codes, then llama.cpp's and vLLM's words, for a fault of one prompt. Any other would hit every sample.
_ABOUT_THE_PROMPT = re.compile(
    r"context_length_exceeded|string_above_max_length|invalid_prompt|content_filter|content_policy"
    r"|exceed_context_size|maximum context length"
)
_ADVICE = {
    401: f"check {KEY_VARIABLE}",
    403: f"check {KEY_VARIABLE}",
    404: "check the model's name and the URL, which usually ends in /v1",
    429: "check your quota, or make fewer calls at once",
}


class Endpoint:
    """The `openai` package tries again after a rate limit, a time-out, a lost connection or a server's error."""

    def __init__(
        self, name: str, base_url: str, *, max_tokens: int, temperature: float | None, reply_seconds: float
    ) -> None:
        try:
            import openai
        except ImportError:
            raise InputError("a model on a server needs `openai`: in a clone, pip install '.[models]'") from None
        self.name, self._host, self._seconds = name, _host(base_url), reply_seconds
        self.identity = [name, max_tokens, temperature]
        self._request: dict[str, Any] = {"model": name, "max_completion_tokens": max_tokens}
        if temperature is not None:
            self._request["temperature"] = temperature
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not re.fullmatch(r"[!-~]*", self._key):
            raise InputError(f"{KEY_VARIABLE} holds a space or another character that no key has")
        timeout = openai.Timeout(reply_seconds, connect=_CONNECT_SECONDS)
        self._client = openai.OpenAI(
            api_key=self._key or "none", base_url=base_url, timeout=timeout, max_retries=_RETRIES
        )

    def reply(self, messages: Sequence[ChatMessage]) -> ModelReply:
        import openai

        sent: Any = [asdict(message) for message in messages]
        try:
            return self._read(self._client.chat.completions.create(messages=sent, **self._request))
        except openai.APITimeoutError:
            problem = f"gave no reply within {self._seconds:g} s, in {_RETRIES + 1} tries"
        except openai.APIConnectionError as error:
            problem = f"cannot be reached: {self._quoted(error.__cause__ or error)}"
        except openai.APIStatusError as error:
            if error.status_code in (400, 413, 422) and _ABOUT_THE_PROMPT.search(str(error.body)):
                return ModelReply(self._complaint(error), "refused", tokens=0)
            problem = f"answered {error.status_code}: {self._complaint(error)}"
            if advice := _ADVICE.get(error.status_code):
                problem += f"; {advice}"
        except (openai.OpenAIError, ValueError) as error:
            problem = f"sent no chat completion: {self._quoted(error)}"
        # Raised out here, it has no link to the package's exception, which holds the request and so the key.
        raise ModelFailed(f"the model's server at {self._host} {problem}")

    def close(self) -> None:
        self._client.close()

    def _read(self, completion: Any) -> ModelReply:
        """The package hands on whatever came, of any shape. Raises `ValueError`."""
        if not isinstance(getattr(completion, "choices", None), list):
            raise ValueError(getattr(completion, "error", completion))
        tokens = getattr(completion.usage, "total_tokens", None)
        tokens = tokens if isinstance(tokens, int) and tokens >= 0 else None
        choice = completion.choices[0] if completion.choices else None
        ending, message = getattr(choice, "finish_reason", None), getattr(choice, "message", None)
        refusal, text = getattr(message, "refusal", None), getattr(message, "content", None) or ""
        if refusal or ending == "content_filter":
            return ModelReply(self._quoted(refusal or "its content filter held back the reply"), "refused", tokens)
        if not isinstance(text, str):
            raise ValueError("the content of its message is not text")
        return ModelReply(self._without_key(text), "cut-off" if ending == "length" else "complete", tokens)

    def _complaint(self, error: "APIStatusError") -> str:
        message = error.body.get("message") if isinstance(error.body, dict) else None
        return self._quoted(message or error.body or "no reason given").rstrip(".")

    def _quoted(self, words: object) -> str:
        return excerpt(self._without_key(str(words)), 300)

    def _without_key(self, text: str) -> str:
        """Some servers repeat the key that they were sent."""
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_SECRET else text


def _host(base_url: str) -> str:
    """The part of a URL that may be shown: the rest can hold a password. Raises `InputError`."""
    try:
        parts = urlsplit(base_url)
        if parts.scheme in ("http", "https") and parts.hostname and base_url.isprintable():
            return f"{parts.hostname}:{parts.port}" if parts.port else parts.hostname
    except ValueError:
        pass
    raise InputError("the base URL must be such as http://localhost:8080/v1")
