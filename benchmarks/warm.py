"""Times a warm Dafny against `dafny verify`, from the outside. It needs Dafny 4.11.

    python benchmarks/warm.py editor [--edits N] [--slow-lemma]
    python benchmarks/warm.py audit MANIFEST.jsonl [--every N]

`editor` times the last key to "verified but unbound" through `dafny-binding serve`. `audit` times `audit --static
--verify` on one process, and compares its verdicts. Both take `--dafny PATH`.

The exit status is 0 if the figure meets its goal, 1 if not, and 2 if it could not run.
"""

import argparse
import json
import queue
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from keystroke import HARD, Editor, editor

from dafny_binding.verifier import Dafny, DafnyUnavailable, find_dafny

EDITOR_GOAL = 1 / 2
AUDIT_GOAL = 1 / 3

UNBOUND = """\
predicate IsMax(s: seq<int>, m: int) { m in s && forall i :: 0 <= i < |s| ==> s[i] <= m }
method Max(s: seq<int>) returns (m: int)
  requires |s| > 0
  ensures m in s
{
  var unused := 0;
  m := s[0];
}
"""


def main() -> int:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("--dafny", metavar="PATH")
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    measures = parser.add_subparsers(dest="measure", required=True)
    typing = measures.add_parser("editor", parents=[common])
    typing.add_argument("--edits", type=positive, default=10)
    typing.add_argument("--slow-lemma", action="store_true", help="put a lemma that never ends above the method")
    auditing = measures.add_parser("audit", parents=[common])
    auditing.add_argument("manifest", type=Path, help="JSONL whose `solution` is a path from the manifest's folder")
    auditing.add_argument("--every", type=positive, default=1, help="take one row in this many")
    args = parser.parse_args()
    try:
        dafny = find_dafny(args.dafny)
        print(dafny if dafny.version == (4, 11, 0) else f"{dafny}, which is not kept warm")
        if args.measure == "editor":
            met = time_editor(dafny, (HARD if args.slow_lemma else "") + UNBOUND, args.edits)
        else:
            met = time_audit(dafny, args.manifest.absolute(), args.every)
    except (DafnyUnavailable, OSError, ValueError, KeyError, subprocess.CalledProcessError) as problem:
        print(f"It could not run: {problem!r}", file=sys.stderr)
        return 2
    except queue.Empty:
        print('The editor never said "verified but unbound".', file=sys.stderr)
        return 2
    return 0 if met else 1


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be at least 1")
    return int(text)


def time_editor(dafny: Dafny, text: str, edits: int) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "max.dfy")
        path.write_text(text, encoding="utf-8")
        cold = statistics.median(by_command(dafny, path)[0] for _ in range(3))

    lines = text.splitlines()
    line = lines.index("  var unused := 0;")
    place = {"line": line, "character": lines[line].index("0")}
    with editor(verify="onChange", dafnyPath=str(dafny.path)) as running:
        uri, found = running.open("max.dfy", text)
        wait_until_verified(running, uri, found)
        times = []
        for _ in range(edits):
            time.sleep(0.5)
            # Each key makes a text that Dafny has not seen, so no cache can answer.
            started = time.perf_counter()
            running.edit(uri, place, place, "1")
            wait_until_verified(running, uri, [])
            times.append(time.perf_counter() - started)
    warm = statistics.median(times)
    print(f'Last key to "verified but unbound": {warm:.2f} s (median of {edits}; at most {max(times):.2f} s)')
    print(f"dafny verify: {cold:.2f} s (median of 3). Share: {warm / cold:.2f}; the goal is under {EDITOR_GOAL:.2f}")
    return warm < cold * EDITOR_GOAL


def wait_until_verified(running: Editor, uri: str, found: list[dict[str, object]]) -> None:
    while not any(diagnostic.get("code") == "verified-but-unbound" for diagnostic in found):
        _, found = running.diagnostics(uri)


def time_audit(dafny: Dafny, manifest: Path, every: int) -> bool:
    rows = [json.loads(line) for line in manifest.read_text(encoding="utf-8-sig").splitlines() if line.strip()]
    # The command is given a solution alone, so the audit is too.
    solutions = [manifest.parent / row["solution"] for row in rows[::every]]
    with tempfile.TemporaryDirectory() as folder:
        chosen, out = Path(folder, "manifest.jsonl"), Path(folder, "out")
        chosen.write_text("".join(json.dumps({"solution": str(path)}) + "\n" for path in solutions), encoding="utf-8")
        command = [sys.executable, "-m", "dafny_binding", "audit", str(chosen), "--static", "--verify", "--jobs", "1"]
        started = time.perf_counter()
        subprocess.run([*command, "--dafny", str(dafny.path), "--out", str(out)], check=True, stdout=subprocess.DEVNULL)
        warm = time.perf_counter() - started
        samples = (out / "samples.jsonl").read_text(encoding="utf-8").splitlines()

    cold, differences = 0.0, 0
    for path, sample in zip(solutions, map(json.loads, samples), strict=True):
        seconds, verdict = by_command(dafny, path)
        cold += seconds
        if verdict != sample["verifier"]:
            differences += 1
            print(f"{path}: {sample['verifier']} in the audit, {verdict} by the command")
    print(f"audit --static --verify: {warm:.1f} s for {len(solutions)} samples, {differences} with another verdict")
    print(f"dafny verify on each: {cold:.1f} s. Share: {warm / cold:.2f}; the goal is under {AUDIT_GOAL:.2f}")
    return warm < cold * AUDIT_GOAL and not differences


def by_command(dafny: Dafny, path: Path) -> tuple[float, str]:
    """The seconds and the verdict, which is read here without the code that is being measured."""
    arguments = ["/compile:0", "/timeLimit:30"] if dafny.legacy else ["verify", "--verify-included-files"]
    arguments += ["--allow-warnings"] if "allow-warnings" in dafny.options else []
    started = time.perf_counter()
    ran = subprocess.run(
        [*dafny.command, *arguments, str(path)], capture_output=True, encoding="utf-8", errors="replace", check=False
    )
    seconds = time.perf_counter() - started
    if ran.returncode == 0:
        return seconds, "accepted"
    if re.search(r"verified, 0 errors, \d+ (time out|out of)", ran.stdout):
        return seconds, "timeout"
    is_faulty = ran.returncode in (1, 2) or re.search(r"verified, [1-9]\d* error", ran.stdout)
    return seconds, "rejected" if is_faulty else "error"


if __name__ == "__main__":
    sys.exit(main())
