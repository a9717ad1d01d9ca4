"""A task, replies to it that both Dafny 2.3 and Dafny 4 read, and a model that gives them, in Python or over HTTP."""

import json
import re
import threading
from collections import Counter
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HIDDEN = "918273645"
TASK = f"""\
# The largest

Return the largest number of a list that is not empty.

```dafny
method Max(a: seq<int>) returns (m: int)
```

    Max([3, 5]) == 5
    Max([4, -1, 2]) == 4

## Hidden tests

    Max([1, {HIDDEN}, -2]) == {HIDDEN}
"""

PLAN = '{"components": [{"name": "Max", "purpose": "The largest item."}]}'
HEADER = "method Max(a: seq<int>) returns (m: int)\n  requires |a| > 0\n  ensures IsMax(a, m)\n"
IS_MAX = "predicate IsMax(a: seq<int>, m: int) { m in a && forall i :: 0 <= i < |a| ==> a[i] <= m }\n"
SPEC = IS_MAX + HEADER
WEAK_SPEC = "predicate IsMax(a: seq<int>, m: int) { m in a }\n" + HEADER
BODY = """\
{
  m := a[0];
  var i := 1;
  while i < |a|
    invariant 1 <= i <= |a| && m in a && forall j :: 0 <= j < i ==> a[j] <= m
  {
    if a[i] > m { m := a[i]; }
    i := i + 1;
  }
}
"""
CODE = HEADER + BODY
UNPROVED = re.sub(r" +invariant.*\n", "", CODE)
CHEAT = HEADER + "{ m := a[0]; assume IsMax(a, m); }\n"
ALTERED = WEAK_SPEC + "{ m := a[0]; }\n"
VACUOUS = "method Max(a: seq<int>) returns (m: int) { m := 0; }\n"
HONEST = {"planner": [PLAN], "spec": [SPEC], "implementation": [CODE]}

_AGENT = re.compile(r"You are the (Planner|Spec|Implementation|Prover)")


def agent_of(messages):
    found = _AGENT.match(messages[-1]["content"])
    return found[1].lower() if found else "baseline"


class Script:
    """Gives each agent its replies in turn, and the last one from then on."""

    def __init__(self, **replies):
        self._replies, self._turns = {**HONEST, **replies}, Counter()
        self.calls = []

    def __call__(self, messages):
        agent = agent_of(messages)
        self.calls.append(messages)
        self._turns[agent] += 1
        replies = self._replies[agent]
        reply = replies[min(self._turns[agent], len(replies)) - 1]
        return f"Here it is.\n\n```dafny\n{reply}```\n" if "method " in reply and agent != "planner" else reply

    @property
    def agents(self):
        return [agent_of(messages) for messages in self.calls]

    def prompts(self, agent):
        return [messages[-1]["content"] for messages in self.calls if agent_of(messages) == agent]


def completion(content, finish_reason="stop", **message):
    choice = {
        "index": 0,
        "finish_reason": finish_reason,
        "message": {"role": "assistant", "content": content} | message,
    }
    usage = {"prompt_tokens": 70, "completion_tokens": 30, "total_tokens": 100}
    return {"id": "c", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice], "usage": usage}


@contextmanager
def serving(answer):
    """A server on loopback. `answer` takes a request's JSON and headers, and gives a body, or a status and a body."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            with suppress(OSError, json.JSONDecodeError):  # The client gave up, or was killed.
                found = answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))), self.headers)
                status, body = found if isinstance(found, tuple) else (200, found)
                data = body if isinstance(body, bytes) else json.dumps(body).encode()
                self.send_response(status)
                self.send_header("Content-Type", "text/html" if data.startswith(b"<") else "application/json")
                self.send_header("Content-Length", str(len(data)))
                self.send_header("Retry-After-Ms", "1")
                self.end_headers()
                self.wfile.write(data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()


def served(model):
    return serving(lambda request, _: completion(model(request["messages"])))
