"""Cancels 200 verifications with the installed Dafny, then sends SIGTERM during two more, and counts what is left.

    python benchmarks/cancel.py [--runs N] [--signal SIGKILL]

The exit status is 0 if no process and no temporary file is left, 1 otherwise, and 2 if it could not run.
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
import time
from contextlib import suppress
from pathlib import Path

import psutil

from dafny_binding.verifier import (
    Dafny,
    DafnyUnavailable,
    Request,
    SourceFile,
    find_dafny,
    stop_on_signals,
    verify_async,
)

# Z3 does not finish this, so every run is still going when it is cancelled.
SLOW = """\
lemma Hard(a: int, b: int, c: int) requires a > 0 && b > 0 && c > 0
  ensures a * a * a * a * a + b * b * b * b * b != c * c * c * c * c { }
"""
REQUEST = Request(SourceFile(None, SLOW), options={"verification-time-limit": 0})
MARK = "DAFNY_BINDING_BENCHMARK"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--signal", choices=["SIGTERM", "SIGKILL"], default="SIGTERM")
    args = parser.parse_args()
    if args.runs < 1:
        parser.error("--runs must be at least 1")
    try:
        dafny = find_dafny()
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
            report = worker.stdout.readline()
            if not report:
                return 2
            print(report, end="")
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
    return 1 if processes or files else 0


async def work(dafny: Dafny, runs: int) -> None:
    """Cancels one run in five while Z3 is working, and the others at a random moment of their start."""
    chance = random.Random(0)
    seconds = []
    for number in range(runs):
        task = asyncio.create_task(verify_async(dafny, REQUEST))
        await (solvers(1) if number % 5 == 0 else asyncio.sleep(chance.uniform(0, 0.4)))
        started = time.perf_counter()
        if not task.cancel():
            raise SystemExit(f"A run ended by itself: {task.result().reason}")
        with suppress(asyncio.CancelledError):
            await task
        seconds.append(time.perf_counter() - started)

    last = asyncio.gather(verify_async(dafny, REQUEST), verify_async(dafny, REQUEST))
    await solvers(2)
    median, longest = statistics.median(seconds) * 1000, max(seconds) * 1000
    print(
        f"{dafny}: {runs} runs cancelled, each gone in {median:.0f} ms (median), at most {longest:.0f} ms", flush=True
    )
    await last


async def solvers(count: int) -> None:
    async with asyncio.timeout(60):
        while True:
            with suppress(psutil.Error):
                if sum(child.name().startswith("z3") for child in psutil.Process().children(recursive=True)) >= count:
                    return
            await asyncio.sleep(0.02)


def marked(folder: str) -> list[psutil.Process]:
    """The worker and all that it started, orphans included, known by the environment that they inherit."""
    return [each for each in psutil.process_iter(["environ"]) if (each.info["environ"] or {}).get(MARK) == folder]


if __name__ == "__main__":
    sys.exit(main())
