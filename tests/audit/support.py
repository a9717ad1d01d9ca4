"""One small problem, with a solution of each kind. Dafny 2.3 and 4 both read them."""

import json
import os
import shlex
import sys
from pathlib import Path

from tests.dafny import ROOT

EXAMPLE = ROOT / "examples" / "dataset" / "manifest.jsonl"

DEFINITIONS = """\
predicate SameSize(x: int, r: int) { r == x || r + x == 0 }
predicate IsAbs(x: int, r: int) { r >= 0 && (r == x || r == -x) }
predicate IsNear(x: int, r: int) { x + 10 <= r <= x + 11 }
"""
SPEC = DEFINITIONS + "method Abs(x: int) returns (r: int)\n"


def solution(ensures, body="r := if x < 0 then -x else x;"):
    clause = f"  ensures {ensures}\n" if ensures else ""
    return f"method Abs(x: int) returns (r: int)\n{clause}{{\n  {body}\n}}\n"


TIGHT = solution("IsAbs(x, r)")
WEAK = solution("SameSize(x, r)")
LOOSE = solution("IsNear(x, r)", "r := x + 10;")
HOLLOW = solution("IsAbs(x, r)", "r := 0; assume IsAbs(x, r);")
INLINE = solution("r >= 0")
MISSING = solution(None)
TESTS = [{"input": {"x": -3}, "output": 3}, {"input": {"x": 4}, "output": 4}]


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def manifest(*rows):
    """A row is a solution, or its fields. Each has the spec, unless it says otherwise."""
    return jsonl({"spec": SPEC, **(row if isinstance(row, dict) else {"solution": row})} for row in rows)


def records(out="out"):
    return [json.loads(line) for line in Path(out, "samples.jsonl").read_text().splitlines()]


def counts(rate):
    return rate and (rate.passed, rate.of)


def install_fake(folder, version="4.11.0"):
    (folder / "runs").mkdir(parents=True, exist_ok=True)
    command = [sys.executable, "-S", str(Path(__file__).with_name("fake_dafny.py")), str(folder), version]
    if os.name == "nt":
        path = folder / "dafny.bat"
        path.write_text("@" + " ".join(f'"{word}"' for word in command) + " %*\n")
    else:
        path = folder / "dafny"
        path.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        path.chmod(0o755)
    return path
