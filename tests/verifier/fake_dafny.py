"""Stands in for Dafny. Its first argument is its version, and the first word of the root file says what to do."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

HELP = """\
Description:
  Verify the program.

Usage:
  Dafny verify [<file>...] [options]

Options:
  --verify-included-files              Verify code in included files. Unlike
                                       --imaginary, this is an option.
  --allow-warnings                     Allow warnings. [default: False]
  --resource-limit <resource-limit>    A limit. See --log-format too.
  -?, -h, --help                       Show help and usage information
"""


def start_solver(report: str) -> None:
    """Starts a child that would outlive us, and writes down who we both are."""
    solver = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(120)"])
    Path(os.environ["TMPDIR"], "runtime-litter").touch()
    Path(report + ".part").write_text(json.dumps([os.getpid(), solver.pid]))
    Path(report + ".part").replace(report)


def main(version: str, *arguments: str) -> int:
    with Path(os.environ.get("FAKE_DAFNY_CALLS", os.devnull)).open("a") as calls:
        print(*arguments, file=calls)
    if arguments == ("--version",):
        print(version)
        return 0
    if arguments == ("verify", "--help"):
        print(HELP)
        return 0

    action, _, report = Path(arguments[1]).read_text(encoding="utf-8").partition(" ")
    if report:
        start_solver(report)
    if action == "hang":
        time.sleep(120)
    if action == "crash":
        print("Unhandled exception. System.NullReferenceException", file=sys.stderr, flush=True)
        os._exit(134)
    while action == "babble":
        print("x" * 2**20)
    if action == "garbage":
        sys.stdout.buffer.write(b"\xff\xfe\x00 (1,2): \n")
    if action in ("silent", "garbage"):
        return 0
    Path("log.csv").write_text("TestResult.DisplayName\nM (correctness),Passed,00:00:00.01,1\n")
    print("Dafny program verifier finished with 1 verified, 0 errors")
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
