"""Stands in for Dafny, and accepts whatever has no comment that says otherwise. Each run leaves a file in `runs`."""

import os
import sys
import time
from pathlib import Path


def main(folder: str, version: str, *arguments: str) -> int:
    if arguments == ("--version",):
        print(version)
        return 0
    if arguments == ("verify", "--help"):
        print("Options:\n  --verify-included-files  Yes.\n  --allow-warnings  Yes.")
        return 0
    text = Path(arguments[1]).read_text(encoding="utf-8")
    hangs = "// hang" in text and not Path(folder, "release").exists()
    Path(folder, "runs", f"{'hang' if hangs else 'run'}-{os.getpid()}").touch()
    if hangs:
        time.sleep(120)
    if "// crash" in text:
        print("Unhandled exception. System.NullReferenceException")
        return 134
    fails = "// reject" in text
    Path("log.csv").write_text(
        f"TestResult.DisplayName\nAbs (correctness),{'Failed' if fails else 'Passed'},0:0:0.1,1\n"
    )
    if fails:
        print(f"{arguments[1]}(1,0): Error: a postcondition could not be proved on this return path")
    print(f"Dafny program verifier finished with {int(not fails)} verified, {int(fails)} errors")
    return 4 * fails


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
