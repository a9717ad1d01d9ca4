"""A model on a server: the failures that OpenAI's API documents, and the key."""

import logging
import socket
import threading
import traceback
from contextlib import closing

import pytest

from dafny_binding import InputError
from dafny_binding.generate.models import endpoint
from dafny_binding.generate.models.model import ChatMessage, ModelFailed, ModelReply
from tests.generate.scripted import completion, serving

pytest.importorskip("openai")

KEY = "sk-test-0123456789abcdef"


def ask(url, seconds=30.0, temperature=None):
    model = endpoint.Endpoint("m", url, max_tokens=50, temperature=temperature, reply_seconds=seconds)
    with closing(model):
        return model.reply([ChatMessage("user", "Hello")])


def reply_to(*answers):
    """The last answer is given from then on."""
    left = list(answers)
    with serving(lambda *_: left.pop(0) if len(left) > 1 else left[0]) as url:
        return ask(url)


def error(status, message, **fields):
    return status, {"error": {"message": message, **fields}}


def test_the_request_has_the_limit_and_the_key_and_no_setting_that_was_not_asked_for(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\n")
    seen = []
    with serving(lambda request, headers: seen.append((request, headers["Authorization"])) or completion("Hi")) as url:
        assert ask(url) == ModelReply("Hi", "complete", 100)
        ask(url, temperature=0)
    sent = {"model": "m", "messages": [{"role": "user", "content": "Hello"}], "max_completion_tokens": 50}
    assert seen == [(sent, f"Bearer {KEY}"), (sent | {"temperature": 0}, f"Bearer {KEY}")]


@pytest.mark.parametrize("status", [408, 429, 500, 503])
def test_a_passing_failure_is_tried_again(status):
    assert reply_to(*[error(status, "Slow down")] * 3, completion("Hi")).text == "Hi"


def test_a_time_out_is_tried_again_and_then_told(monkeypatch):
    monkeypatch.setattr(endpoint, "_RETRIES", 1)
    calls, released = [], threading.Event()
    with serving(lambda request, _: calls.append(request) or (released.wait() and completion("Late"))) as url:
        try:
            with pytest.raises(ModelFailed, match=r"gave no reply within 0\.5 s, in 2 tries"):
                ask(url, seconds=0.5)
        finally:
            released.set()
    assert len(calls) == 2


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (completion("method M(", "length"), ModelReply("method M(", "cut-off", 100)),
        (completion(None, "length"), ModelReply("", "cut-off", 100)),
        (completion(None), ModelReply("", "complete", 100)),
        (completion("") | {"choices": [], "usage": None}, ModelReply("", "complete", None)),
        (completion(None, refusal="I cannot."), ModelReply("I cannot.", "refused", 100)),
        (completion("m", "content_filter"), ModelReply("its content filter held back the reply", "refused", 100)),
        (error(400, "Too long.", code="context_length_exceeded"), ModelReply("Too long", "refused", 0)),
        (error(400, "Too long.", type="exceed_context_size_error"), ModelReply("Too long", "refused", 0)),
    ],
)
def test_how_a_reply_ends(answer, expected):
    assert reply_to(answer) == expected


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (error(401, "Bad key."), "answered 401: Bad key; check OPENAI_API_KEY"),
        (error(404, "No such model."), "answered 404: No such model; check the model's name"),
        (error(429, "No credit.", code="insufficient_quota"), "answered 429: No credit; check your quota"),
        (error(400, "Unsupported value: temperature"), "answered 400: Unsupported value: temperature"),
        (b"<html>Welcome</html>", "sent no chat completion: <html>Welcome"),
        (b'{"choices": [', "sent no chat completion"),
        ({"error": {"message": "Upstream is down"}}, "sent no chat completion: .*Upstream is down"),
        (completion([{"type": "image"}]), "is not text"),
    ],
)
def test_what_would_hit_every_sample_stops_the_run(answer, words):
    with pytest.raises(ModelFailed, match=words):
        reply_to(answer)


def test_a_server_that_is_down_is_named_without_its_password(monkeypatch):
    monkeypatch.setattr(endpoint, "_RETRIES", 0)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        port = deaf.getsockname()[1]
        with pytest.raises(ModelFailed, match=f"at 127.0.0.1:{port} cannot be reached") as caught:
            ask(f"http://me:hunter2@127.0.0.1:{port}/v1")
    assert "hunter2" not in str(caught.value)


def test_a_key_that_the_server_repeats_is_in_no_reply_error_or_log(monkeypatch, caplog):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    assert reply_to(completion(f"You sent {KEY}")).text == "You sent [key]"
    with pytest.raises(ModelFailed, match=r"Incorrect key: \[key\]") as caught:
        reply_to(error(401, f"Incorrect key: {KEY}"))
    assert caplog.records
    assert KEY not in caplog.text + "".join(traceback.format_exception(caught.value))


def test_a_key_that_no_header_can_hold_is_refused_unquoted(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"\u201c{KEY}\u201d")
    with pytest.raises(InputError, match="character that no key has") as caught:
        reply_to(completion("Hi"))
    assert KEY not in str(caught.value)


@pytest.mark.parametrize("url", ["127.0.0.1:8080", "", "http://", "http://127.0.0.1:port/v1"])
def test_a_url_that_is_none_is_refused(url):
    with pytest.raises(InputError, match="the base URL must be"):
        ask(url)
