"""Measures long audits, on samples that are generated and all differ.

python benchmarks/audit.py scale     time and memory at 10,000 and 100,000 samples, and whether the page opens
python benchmarks/audit.py parquet   the same from one Parquet file, with samples of two lines
python benchmarks/audit.py resume    kills a run at random ten times, and compares its reports with an unbroken run's
"""

import argparse
import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

EXAMPLE = Path(__file__).parent.parent / "examples" / "dataset"
SAMPLES_PER_PROBLEM = 10
REPORTS = ("summary.json", "summary.csv", "summary.md", "samples.jsonl", "report.html")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=("scale", "parquet", "resume"))
    parser.add_argument("--samples", type=int, help="(default: 2,000 to resume, and otherwise 100,000)")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if args.measure == "resume":
            return resume(Path(folder), args.samples or 2_000, random.Random(args.seed))
        return scale(Path(folder), args.samples or 100_000, generate if args.measure == "scale" else generate_parquet)


def scale(folder: Path, largest: int, make_manifest: Callable[[Path, int], Path]) -> int:
    for count in (largest // 10, largest):
        manifest, out = make_manifest(folder, count), folder / f"out-{count}"
        started, run = time.perf_counter(), start(manifest, out)
        seconds: dict[int, float] = {}
        peaks: dict[int, int] = {}
        while run.poll() is None:
            for process in family(run):
                with suppress(psutil.Error):
                    seconds[process.pid] = sum(process.cpu_times()[:2])
                    peaks[process.pid] = max(peaks.get(process.pid, 0), process.memory_info().rss)
            time.sleep(0.2)
        if run.returncode:
            return run.returncode
        cpu, parent = sum(seconds.values()), peaks.pop(run.pid)
        print(
            f"{count:,} samples: {time.perf_counter() - started:.1f} s, {cpu:.1f} s of CPU, "
            f"{1000 * cpu / count:.2f} ms each; "
            f"at most {parent >> 20} MB in the command and {max(peaks.values()) >> 20} MB in a worker",
            flush=True,
        )
    open_page(out / "report.html", largest)
    return 0


def resume(folder: Path, count: int, draw: random.Random) -> int:
    manifest, out = generate(folder, count), folder / "killed"
    if start(manifest, folder / "unbroken").wait():
        return 1
    whole = journal_size(folder / "unbroken")
    # The last kill comes as the last sample is done, when the reports are about to be written.
    for share in [*sorted(draw.random() for _ in range(9)), 1]:
        run = start(manifest, out)
        while run.poll() is None and journal_size(out) < share * whole:
            time.sleep(0.005)
        victims = family(run)[: draw.choice([1, None])]
        for process in reversed(victims):
            with suppress(psutil.Error):
                process.kill()
        run.wait()
        print(f"killed {len(victims)} processes with {journal_size(out) / whole:.0%} done", flush=True)
    if start(manifest, out).wait():
        return 1
    differing = [name for name in REPORTS if (out / name).read_bytes() != (folder / "unbroken" / name).read_bytes()]
    print(f"these differ: {', '.join(differing)}" if differing else f"all {len(REPORTS)} reports are the same bytes")
    return bool(differing)


def generate(folder: Path, count: int) -> Path:
    rows = [json.loads(line) for line in (EXAMPLE / "manifest.jsonl").read_text().splitlines()]
    texts = {row[key]: (EXAMPLE / row[key]).read_text() for row in rows for key in ("solution", "spec")}
    problems, draw = sorted({row["problem"] for row in rows}), random.Random(0)
    path = folder / f"{count}.jsonl"
    with path.open("w") as stream:
        for number in range(count):
            problem = number // SAMPLES_PER_PROBLEM
            row = draw.choice([row for row in rows if row["problem"] == problems[problem % len(problems)]])
            helper = f"lemma Helper{number}(n: nat) ensures n + {draw.getrandbits(40)} >= 0 {{}}\n\nmethod "
            sample = {
                "id": f"sample-{number}",
                "problem": problem,
                "solution": texts[row["solution"]].replace("\nmethod ", "\n" + helper),
                "spec": f"const Problem := {problem}\n{texts[row['spec']]}",
                **{key: row[key] for key in ("group", "verifier", "hidden_tests")},
            }
            stream.write(json.dumps(sample) + "\n")
    return path


def generate_parquet(folder: Path, count: int) -> Path:
    """One row group, with a wide column that the audit has no use for, as a model's reasoning would be."""
    import pyarrow
    import pyarrow.parquet

    draw = random.Random(0)
    rows = [
        {
            "id": f"sample-{number}",
            "problem": number // SAMPLES_PER_PROBLEM,
            "group": f"model-{number % 2}",
            "solution": f"predicate P(r: int) {{ r > {number} }}\nmethod M() returns (r: int) ensures "
            + draw.choice(["P(r) { r := 999999; }", "r > 0 { r := 1; }"]),
            "verifier": draw.random() < 0.9,
            "tokens": draw.randrange(100, 5000),
            "reasoning": draw.randbytes(1000).hex(),
        }
        for number in range(count)
    ]
    path = folder / f"{count}.parquet"
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path, row_group_size=count)
    return path


def start(manifest: Path, out: Path) -> "subprocess.Popen[bytes]":
    command = [sys.executable, "-m", "dafny_binding", "audit", str(manifest), "--static", "--out", str(out)]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def family(run: "subprocess.Popen[bytes]") -> list[psutil.Process]:
    try:
        return [process := psutil.Process(run.pid), *process.children()]
    except psutil.Error:
        return []


def journal_size(out: Path) -> int:
    journal = out / "journal" / "results.jsonl"
    return journal.stat().st_size if journal.exists() else 0


def open_page(path: Path, count: int) -> None:
    print(f"the page has {path.stat().st_size / 2**20:.1f} MB")
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if program is None:
        print("there is no Chromium to open it with")
        return
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"]).new_page()
        started = time.perf_counter()
        page.goto(path.as_uri())
        page.wait_for_selector("#samples a")
        listed = time.perf_counter()
        page.fill("[name=search]", f"sample-{count - 1}")
        page.click("#samples a")
        page.wait_for_selector("dialog .line")
        print(
            f"it opens in {listed - started:.1f} s, and shows the last sample in {time.perf_counter() - listed:.1f} s"
        )


if __name__ == "__main__":
    sys.exit(main())
