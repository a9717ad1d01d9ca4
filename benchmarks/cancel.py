"""Cancels 200 verifications with the installed Dafny, then sends SIGTERM during two more, and counts what is left.

    python benchmarks/cancel.py [--runs N] [--signal SIGKILL] [--stand-in]

Each run is an edit during a slow proof, as an editor makes them, so Dafny 4.11 is kept warm. `--stand-in` runs the
tests' imitation of that version, whose server also leaves its solvers running.

The exit status is 0 if there were never more than two solvers and nothing is left, 1 otherwise, and 2 if it could not
run.
"""

import argparse
import asyncio
import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from dafny_binding.verifier import (
    Dafny,
    DafnyUnavailable,
    DeclarationName,
    Request,
    SourceFile,
    Verifier,
    find_dafny,
    stop_on_signals,
)

# Z3 does not finish this, so every run is still going when it is cancelled.
SLOW = """\
lemma Hard(a: int, b: int, c: int) requires a > 0 && b > 0 && c > 0
  ensures a * a * a * a * a + b * b * b * b * b != c * c * c * c * c { }
"""
STAND_IN = Path(__file__).absolute().parents[1] / "tests" / "verifier" / "stand_in.py"
MOST_SOLVERS = 2
MARK = "DAFNY_BINDING_BENCHMARK"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--signal", choices=["SIGTERM", "SIGKILL"], default="SIGTERM")
    parser.add_argument("--stand-in", action="store_true")
    args = parser.parse_args()
    if args.runs < 1:
        parser.error("--runs must be at least 1")
    try:
        dafny = stand_in() if args.stand_in else find_dafny()
    except DafnyUnavailable as problem:
        print(problem, file=sys.stderr)
        return 2
    if MARK in os.environ:
        stop_on_signals()
        asyncio.run(work(dafny, args.runs))
        return 2

    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | dict.fromkeys((MARK, "TMPDIR", "TEMP", "TMP"), folder)
        with subprocess.Popen(
            [sys.executable, *sys.argv], env=environment, stdout=subprocess.PIPE, text=True
        ) as worker:
            counts, over = [], threading.Event()
            counter = threading.Thread(target=count_solvers, args=(worker.pid, counts, over))
            counter.start()
            report = worker.stdout.readline()
            over.set()
            counter.join()
            if not report:
                return 2
            print(report, end="")
            print(f"Most solvers at once: {max(counts)}, in {len(counts)} looks")
            print(f"Processes before {args.signal}: {len(marked(folder))}")
            if args.signal == "SIGKILL":
                worker.kill()
            else:
                worker.send_signal(signal.SIGTERM)
        if args.signal == "SIGKILL" or os.name == "nt":
            # No handler runs, so the supervisors clean up after the worker has gone.
            psutil.wait_procs(marked(folder), timeout=2)
        processes, files = marked(folder), list(Path(folder).rglob("*"))
    print(f"Left after {args.signal}: {len(processes)} processes, {len(files)} temporary files")
    return 1 if processes or files or max(counts) > MOST_SOLVERS else 0


def stand_in() -> Dafny:
    return Dafny(STAND_IN, (sys.executable, "-S", str(STAND_IN), "4.11.0"), (4, 11, 0))


def edit(number: int) -> Request:
    root = SourceFile(None, f"{SLOW}// {number}\n", declarations=(DeclarationName("Hard", SLOW.index("Hard")),))
    return Request(root, options={"verification-time-limit": 0})


async def work(dafny: Dafny, runs: int) -> None:
    """Cancels one run in five once the solver is working, and the others at a random moment."""
    verifier = Verifier(dafny)
    chance = random.Random(0)
    seconds = []
    for number in range(runs):
        task = asyncio.create_task(verifier.verify_async(edit(number)))
        await (until_solvers(1) if number % 5 == 0 else asyncio.sleep(chance.uniform(0, 0.4)))
        started = time.perf_counter()
        if not task.cancel():
            raise SystemExit(f"A run ended by itself: {task.result().reason}")
        with suppress(asyncio.CancelledError):
            await task
        seconds.append(time.perf_counter() - started)

    last = asyncio.gather(verifier.verify_async(edit(runs)), verifier.verify_async(edit(runs + 1)))
    await until_solvers(2)
    median, longest = statistics.median(seconds) * 1000, max(seconds) * 1000
    print(
        f"{dafny}: {runs} runs cancelled, each gone in {median:.0f} ms (median), at most {longest:.0f} ms", flush=True
    )
    await last


async def until_solvers(count: int) -> None:
    async with asyncio.timeout(60):
        while solvers(os.getpid()) < count:
            await asyncio.sleep(0.02)


def count_solvers(pid: int, counts: list[int], over: threading.Event) -> None:
    while True:
        counts.append(solvers(pid))
        if over.wait(0.02):
            return


def solvers(pid: int) -> int:
    """How many are at work below this process. Dafny also runs Z3 for a moment to ask its version."""
    count = 0
    with suppress(psutil.Error):
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                words = " ".join(child.cmdline())
                count += "stand-in solver" in words or (child.name().startswith("z3") and "-smt2" in words)
    return count


def marked(folder: str) -> list[psutil.Process]:
    """The worker and all that it started, orphans included, known by the environment that they inherit."""
    return [each for each in psutil.process_iter(["environ"]) if (each.info["environ"] or {}).get(MARK) == folder]


if __name__ == "__main__":
    sys.exit(main())
