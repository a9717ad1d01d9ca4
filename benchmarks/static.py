"""Speed of parsing and of the static rules. Give folders to measure on their Dafny files and not on generated text."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

from programs import COSTLY, typical

from dafny_binding import check_binding, parse
from dafny_binding.sources.decoding import read_text
from dafny_binding.sources.patterns import dafny_files


def cpu_seconds(job: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        started = time.process_time()
        job()
        times.append(time.process_time() - started)
    return min(times)


def check(text: str) -> object:
    return check_binding(parse(text))


def peak_bytes(text: str) -> int:
    tracemalloc.start()
    check(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def throughput(texts: list[str]) -> None:
    lines = sum(text.count("\n") for text in texts)
    seconds = sum(cpu_seconds(partial(parse, text)) for text in texts)
    print(f"parse: {lines / seconds:,.0f} lines/s over {len(texts):,} files of {lines:,} lines")


def per_component(texts: list[str]) -> None:
    """A file's whole time is shared among its components. Every call starts with empty caches."""
    times: dict[str, list[float]] = {"listed routine": [], "component that owes a contract": []}
    for program in map(parse, texts):
        components = check_binding(program).components
        seconds = cpu_seconds(partial(check_binding, program))
        counts = len(components), sum(component.binding != "exempt" for component in components)
        for shares, count in zip(times.values(), counts, strict=True):
            shares += [1000 * seconds / count for _ in range(count)]
    for unit, shares in times.items():
        median, p99 = statistics.median(shares), statistics.quantiles(shares, n=100)[-1]
        print(f"check_binding: median {median:.3f} ms, p99 {p99:.2f} ms per {unit} ({len(shares):,})")


def start_up() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "small.dfy"
        path.write_text(typical(62), encoding="utf-8")
        times = []
        for _ in range(9):
            started = time.perf_counter()
            subprocess.run(
                [sys.executable, "-m", "dafny_binding", "check", "--static", path], capture_output=True, check=True
            )
            times.append(time.perf_counter() - started)
    print(f"check --static, 62 lines, whole process: first {times[0]:.2f} s, median {statistics.median(times):.2f} s")


def scaling() -> None:
    for name, make in {"typical text": lambda n: typical(10 * n), **COSTLY}.items():
        small, large = make(500), make(5_000)
        seconds = cpu_seconds(partial(check, large))
        slower, larger = seconds / cpu_seconds(partial(check, small)), peak_bytes(large) / peak_bytes(small)
        print(f"ten times the input, {name}: {slower:.1f} times the time ({seconds:.2f} s), {larger:.1f} the memory")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*")
    folders = parser.parse_args().folders
    texts = [read_text(path) for folder in folders for path in dafny_files(folder)]
    texts = texts or [typical(31 * size) for size in range(1, 41)]
    throughput(texts)
    per_component(texts)
    if not folders:
        start_up()
        scaling()


if __name__ == "__main__":
    main()
