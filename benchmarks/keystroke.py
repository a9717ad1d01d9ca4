"""Times the language server from the outside, over its pipes, on documents that it generates or on yours.

    python benchmarks/keystroke.py [start] [idle] [dafny] [contracts] [actions] [memory] [deep] [--file PATH]

Without arguments it takes every measure. The exit status is 0 if each meets its goal, and otherwise 1.
"""

import argparse
import json
import os
import queue
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from itertools import count, cycle, islice
from pathlib import Path
from typing import Any

import psutil

from dafny_binding.verifier import DafnyUnavailable, find_dafny

GOALS = {2_000: (5, 15), 20_000: (15, 40)}
"""For a document's lines: the median and the 95th percentile of a keystroke, in milliseconds."""

TYPED = """\
predicate Largest(s: seq<int>, m: int) { m in s && forall i :: 0 <= i < |s| ==> s[i] <= m }
method TypedMax(s: seq<int>) returns (m: int)
  requires |s| > 0
  ensures Largest(s, m)
{
  m := s[0];
  for i := 1 to |s| { if s[i] > m { m := s[i]; } }
}
method TypedLast(x: int) returns (r: int) { r := x; }"""

MODULE = """\
module M$N {
  function Count(s: seq<int>, limit: int): nat
  {
    if |s| == 0 then 0 else Count(s[..|s| - 1], limit) + (if s[|s| - 1] > limit + $N then 1 else 0)
  }

  predicate FirstAt(s: seq<int>, key: int, index: int)
  {
    if index == -1 then key !in s else 0 <= index < |s| && s[index] == key && key !in s[..index]
  }

  method CountAbove(a: array<int>, limit: int) returns (total: nat)
    ensures total == Count(a[..], limit)
  {
    total := 0;
    for i := 0 to a.Length
      invariant total == Count(a[..i], limit)
    {
      assert a[..i + 1][..i] == a[..i];
      if a[i] > limit + $N { total := total + 1; }
    }
    assert a[..a.Length] == a[..];
  }

  method Find(s: seq<int>, key: int) returns (index: int)
    ensures $FIND
  {
    index := 0;
    while index < |s|
      invariant 0 <= index <= |s| && key !in s[..index]
    {
      if s[index] == key { return; }
      index := index + 1;
    }
    index := -1;
  }
}
"""

DEEP_GOAL = (10, 30)
"""The same, in a file that includes much."""

LAYER = """\
$INCLUDES
module L$N {
$IMPORTS
  datatype State$N = State$N(count: nat, log: seq<int>)
  predicate Valid$N(s: State$N) { |s.log| == s.count && forall i :: 0 <= i < |s.log| ==> s.log[i] >= $N }
$STEPS}
"""
STEP = """\
  lemma Step$N_$K(s: State$N, x: int)
    requires Valid$N(s) && x >= $N + $K
    ensures Valid$N(State$N(s.count + 1, s.log + [x]))
  {
    var next := s.log + [x];
    $PROOF
  }
"""

PLACES = {
    "a clause": (r"^(?= *ensures )", "ensures forall n: nat :: n < 3 ==> n * n < 9\n"),
    "a body": (r"^(?= *var \w+ := )", "var typed := 1 + 2; assert typed == 3;\n"),
    "a predicate": (r"predicate [^{}]*\{\s", "(1 < 2 || 3 < 4) && "),
    "a datatype": (r"datatype \w+ *=\s*\|?", " Typed(typed: int) | "),
    "a new lemma": (r"^(?= *(method|lemma) )", "lemma Typed(x: int) requires x > 0 ensures x >= 1 { }\n"),
}
"""Where to type, as a pattern whose match ends there, and what."""

# Z3 does not finish this.
HARD = """\
lemma Hard(a: int, b: int, c: int) requires a > 0 && b > 0 && c > 0
  ensures a * a * a * a * a + b * b * b * b * b != c * c * c * c * c { }
"""

Message = dict[str, Any]
Figure = tuple[bool, str]


def document(lines: int) -> tuple[str, str]:
    """The text before and after the cursor, which is in an empty module halfway. One method in ten is unbound."""
    clauses = cycle(["FirstAt(s, key, index)"] * 4 + ["-1 <= index < |s|"])
    numbers = range(-(-lines // MODULE.count("\n")))
    modules = [MODULE.replace("$N", str(number)).replace("$FIND", next(clauses)) for number in numbers]
    half = len(modules) // 2
    return "".join(modules[:half]) + "module Typed {\n", "\n}\n" + "".join(modules[half:])


def write_code_base(folder: Path, files: int) -> Path:
    """Each file includes the five before it, and all rest on an assumption in the first. Returns the last."""
    for number in range(files):
        below = range(max(number - 5, 0), number)
        proof = f"Step{number - 1}_$K(State{number - 1}(0, []), x);" if number else "assume x > 0;"
        steps = [STEP.replace("$PROOF", proof).replace("$K", str(step)) for step in range(30)]
        text = LAYER.replace("$STEPS", "".join(steps)).replace("$N", str(number))
        text = text.replace("$INCLUDES", "\n".join(f'include "l{other}.dfy"' for other in below))
        text = text.replace("$IMPORTS", "\n".join(f"  import opened L{other}" for other in below))
        (folder / f"l{number}.dfy").write_text(text, encoding="utf-8")
    return folder / f"l{files - 1}.dfy"


class Editor:
    def __init__(self, folder: Path, settings: Message) -> None:
        command = [sys.executable, "-m", "dafny_binding", "serve"]
        self.process = psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.folder, self.ids = folder, count()
        self.versions: dict[str, int] = {}
        self.inbox: queue.Queue[tuple[float, bytes]] = queue.Queue()
        threading.Thread(target=self.listen, daemon=True).start()
        literals = {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}}
        capabilities = {"textDocument": {"codeAction": literals}}
        self.request("initialize", processId=os.getpid(), capabilities=capabilities, initializationOptions=settings)
        self.send(method="initialized", params={})

    def listen(self) -> None:
        stream = self.process.stdout
        while headers := dict(line.split(b": ") for line in iter(lambda: stream.readline().strip(), b"")):
            body = stream.read(int(headers[b"Content-Length"]))
            self.inbox.put((time.perf_counter(), body))

    def send(self, **message: object) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def wait(self, wanted: Callable[[Message], bool]) -> tuple[float, Message]:
        while True:
            arrived, body = self.inbox.get(timeout=120)
            if wanted(message := json.loads(body)):
                return arrived, message

    def request(self, method: str, **params: object) -> tuple[float, Any]:
        """The milliseconds until the answer, and the answer."""
        identifier, sent = next(self.ids), time.perf_counter()
        self.send(id=identifier, method=method, params=params or None)
        arrived, answer = self.wait(lambda message: message.get("id") == identifier)
        return 1000 * (arrived - sent), answer["result"]

    def diagnostics(self, uri: str) -> tuple[float, list[Message]]:
        key = (uri, self.versions[uri])
        arrived, found = self.wait(
            lambda m: (m.get("params", {}).get("uri"), m.get("params", {}).get("version")) == key
        )
        return arrived, found["params"]["diagnostics"]

    def open(self, name: str | Path, text: str) -> tuple[str, list[Message]]:
        uri = (self.folder / name).as_uri()
        self.versions[uri] = 0
        opened = {"uri": uri, "languageId": "dafny", "version": 0, "text": text}
        self.send(method="textDocument/didOpen", params={"textDocument": opened})
        return uri, self.diagnostics(uri)[1]

    def edit(self, uri: str, start: Message, end: Message, text: str) -> float:
        """The milliseconds from sending the change to receiving its diagnostics."""
        self.versions[uri] += 1
        identifier, change = {"uri": uri, "version": self.versions[uri]}, {"range": {"start": start, "end": end}}
        sent = time.perf_counter()
        params = {"textDocument": identifier, "contentChanges": [{**change, "text": text}]}
        self.send(method="textDocument/didChange", params=params)
        return 1000 * (self.diagnostics(uri)[0] - sent)

    def typing(self, uri: str, line: int) -> Iterator[float]:
        """Types the new code, deletes it, and so on for ever, with other names each time."""
        start = {"line": line, "character": 0}
        for turn in count():
            at = start
            for key in TYPED.replace("Typed", f"T{turn:04}"):
                yield self.edit(uri, at, at, key)
                at = after_key(at, key)
            yield self.edit(uri, start, at, "")

    def children_seconds(self) -> float:
        """The processor time that the server's living descendants have used."""
        total = 0.0
        for child in self.process.children(recursive=True):
            with suppress(psutil.Error):
                total += sum(child.cpu_times()[:2])
        return total


def after_key(at: Message, key: str) -> Message:
    return {"line": at["line"] + 1, "character": 0} if key == "\n" else {**at, "character": at["character"] + 1}


@contextmanager
def editor(**settings: object) -> Iterator[Editor]:
    with tempfile.TemporaryDirectory() as folder:
        started = Editor(Path(folder), {"verify": "never", **settings})
        try:
            yield started
        finally:
            started.process.stdin.close()
            started.process.wait(30)


def keystrokes(running: Editor, lines: int, busy: Callable[[], object] | None = None) -> tuple[float, float, float]:
    """The median, the 95th percentile, and the cores that the server's children used meanwhile."""
    before, after = document(lines)
    uri, _ = running.open("typed.dfy", before + after)
    if busy is not None:
        busy()
        deadline = time.monotonic() + 60
        while running.children_seconds() < 2 and time.monotonic() < deadline:
            time.sleep(0.1)
    times, used, started = [], running.children_seconds(), time.perf_counter()
    for milliseconds in islice(running.typing(uri, before.count("\n")), len(TYPED)):
        times.append(milliseconds)
        time.sleep(0.01)
    cores = (running.children_seconds() - used) / (time.perf_counter() - started)
    return statistics.median(times), statistics.quantiles(times, n=20)[-1], cores


@cache
def idle_keystrokes(lines: int) -> tuple[float, float]:
    with editor(runContracts=False) as running:
        return keystrokes(running, lines)[:2]


def beside(lines: int, figures: tuple[float, float, float]) -> Figure:
    """The goal is twice the idle figure, and it counts only if the background was truly busy."""
    (median, p95, cores), (idle_median, idle_p95) = figures, idle_keystrokes(lines)
    met = cores > 0.5 and median <= 2 * idle_median and p95 <= 2 * idle_p95
    return met, (
        f"{lines:,} lines: median {median:.1f} ms ({median / idle_median:.1f}x idle), "
        f"p95 {p95:.1f} ms ({p95 / idle_p95:.1f}x), with {cores:.1f} cores busy"
    )


def start() -> Iterator[Figure]:
    """From starting the process to the first diagnostics."""
    text, seconds = "".join(document(2_000)), []
    for _ in range(5):
        started = time.perf_counter()
        with editor() as running:
            running.open("opened.dfy", text)
            seconds.append(time.perf_counter() - started)
    yield statistics.median(seconds) < 1, f"2,000 lines: {statistics.median(seconds):.2f} s (median of 5)"


def idle() -> Iterator[Figure]:
    """From a key to its diagnostics, with nothing else to do."""
    for lines, (most_median, most_p95) in GOALS.items():
        median, p95 = idle_keystrokes(lines)
        yield median < most_median and p95 < most_p95, f"{lines:,} lines: median {median:.1f} ms, p95 {p95:.1f} ms"


def dafny() -> Iterator[Figure]:
    """The same, while Dafny works on another document. An edit ends the run on its own."""
    try:
        find_dafny()
    except DafnyUnavailable as problem:
        yield False, str(problem)
        return
    for lines in GOALS:
        with editor(runContracts=False) as running:

            def verify_hard(running: Editor = running) -> None:
                uri, _ = running.open("hard.dfy", HARD)
                running.request("workspace/executeCommand", command="dafnyBinding.verifyDocument", arguments=[uri])

            yield beside(lines, keystrokes(running, lines, verify_hard))


def contracts() -> Iterator[Figure]:
    """The same, while the contracts of another document, of 40,000 lines, are run."""
    for lines in GOALS:
        with editor() as running:
            running.open("other.dfy", "".join(document(40_000)))
            yield beside(lines, keystrokes(running, lines, lambda: None))


def actions() -> Iterator[Figure]:
    """A request for quick fixes on each unbound method, straight after opening and once the server is at rest."""
    with editor() as running:
        uri, found = running.open("fixed.dfy", "".join(document(2_000)))
        for when in ("at once", "at rest"):
            times = []
            for diagnostic in found:
                params = {"textDocument": {"uri": uri}, "range": diagnostic["range"]}
                milliseconds, offered = running.request(
                    "textDocument/codeAction", **params, context={"diagnostics": []}
                )
                assert any("FirstAt" in action["title"] for action in offered), offered
                times.append(milliseconds)
            figure = f"median {statistics.median(times):.0f} ms, slowest of {len(times)} {max(times):.0f} ms"
            yield max(times) < 100, f"2,000 lines, {when}: {figure}"
            used = -1.0
            while used != (used := running.children_seconds()):
                time.sleep(1)


def memory() -> Iterator[Figure]:
    """Resident memory over 20,000 edits, with a pause at the end of the new code so that the workers run too."""
    before, after = document(2_000)
    with editor() as running:
        uri, _ = running.open("edited.dfy", before + after)
        sizes = {}
        for edits, _ in enumerate(islice(running.typing(uri, before.count("\n")), 20_000), 1):
            if (edits + 1) % (2 * len(TYPED) + 2) == 0:
                time.sleep(0.6)
            if edits % 5_000 == 0:
                family = [running.process, *running.process.children(recursive=True)]
                sizes[edits] = [member.memory_info().rss / 1e6 for member in family]
    totals = [sum(found) for found in sizes.values()]
    figures = ", ".join(f"{total:.0f}" for total in totals)
    shares = " + ".join(f"{size:.0f}" for size in sizes[20_000])
    yield totals[-1] < min(200, totals[1] + 5), f"{figures} MB after each 5,000 edits (server and workers: {shares})"


def deep(given: Path | None = None) -> Iterator[Figure]:
    """Keys in several places of a file that includes much, and the wait after the last for the whole analysis."""
    with editor(runContracts=False) as running:
        path = given.resolve() if given else write_code_base(running.folder, 100)
        text, started = path.read_text(encoding="utf-8"), time.perf_counter()
        uri, found = running.open(path, text)
        yield True, f"{path.name}: open in {time.perf_counter() - started:.2f} s, with {len(found)} diagnostics"
        for place, (pattern, typed) in PLACES.items():
            ends = [match.end() for match in re.finditer(pattern, text, re.MULTILINE)]
            if ends:
                before = text[: next((end for end in ends if end > len(text) // 3), ends[0])]
                start = {"line": before.count("\n"), "character": len(before.rpartition("\n")[2])}
                met, figure = deep_keystrokes(running, uri, start, typed)
                yield met, f"in {place}: {figure}"
                met, figure = unhurried_keystrokes(running, uri, start, typed)
                yield met, f"  as a person types: {figure}"


def deep_keystrokes(running: Editor, uri: str, start: Message, typed: str) -> Figure:
    def catch_up() -> float:
        # Lenses wait for the whole analysis.
        return running.request("textDocument/codeLens", textDocument={"uri": uri})[0]

    times, at, used = [], start, sum(running.process.cpu_times()[:2])
    for key in typed:
        time.sleep(0.01)
        times.append(running.edit(uri, at, at, key))
        at = after_key(at, key)
    each = 1000 * (sum(running.process.cpu_times()[:2]) - used) / len(typed)
    rest = catch_up()
    running.edit(uri, start, at, "")
    catch_up()
    median, p95 = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    figure = f"median {median:.1f} ms, p95 {p95:.1f} ms, {each:.1f} ms of processor a key; the rest in {rest:.0f} ms"
    return median < DEEP_GOAL[0] and p95 < DEEP_GOAL[1], figure


def unhurried_keystrokes(running: Editor, uri: str, start: Message, typed: str) -> Figure:
    """Slow keys fall into the catching up, and after each word the editor asks for lenses without waiting for them."""
    times, at = [], start
    for key in typed:
        times.append(running.edit(uri, at, at, key))
        at = after_key(at, key)
        time.sleep(0.12)
        if key == " ":
            running.send(id=next(running.ids), method="textDocument/codeLens", params={"textDocument": {"uri": uri}})
            time.sleep(0.1)
    running.edit(uri, start, at, "")
    running.request("textDocument/codeLens", textDocument={"uri": uri})
    return max(times) < 100, f"median {statistics.median(times):.1f} ms, slowest {max(times):.0f} ms"


def main() -> int:
    measures = {measure.__name__: measure for measure in (start, idle, dafny, contracts, actions, memory, deep)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=f"any of {', '.join(measures)}")
    parser.add_argument("--file", type=Path, help="take `deep` on this file, which is left as it is")
    arguments = parser.parse_args()
    chosen = arguments.measures or (["deep"] if arguments.file else list(measures))
    measures["deep"] = partial(deep, arguments.file)
    if unknown := set(chosen) - set(measures):
        parser.error(f"there is no measure `{min(unknown)}`")
    all_met = True
    for name in chosen:
        for met, figure in measures[name]():
            print(f"{name:<10} {'met    ' if met else 'NOT MET'} {figure}", flush=True)
            all_met &= met
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
