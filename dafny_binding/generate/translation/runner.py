"""A script that runs each test of `job.json` in a process of its own, and writes a line of `runs.jsonl` for it.

It watches the time and the resident memory itself, which works alike on Linux, macOS and Windows. It runs under the
supervisor, which ends whatever it leaves, and imports nothing from this package.
"""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

# A program can take a few tens of megabytes between two looks.
_POLL_SECONDS = 0.005
_MOST_ANSWER_BYTES = 16 * 2**20
_MOST_ERROR_BYTES = 400
# A test needs no more of the environment than this, and the rest may hold keys.
_KEPT_VARIABLES = ("SYSTEMROOT", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")


def main() -> None:
    job = json.loads(Path("job.json").read_bytes())
    deadline = time.monotonic() + job["total_seconds"]
    with Path("runs.jsonl").open("w", encoding="utf-8", newline="\n") as log:
        for given in job["inputs"]:
            if time.monotonic() > deadline:
                break
            print(json.dumps(_run(job["command"], given, job["seconds"], job["megabytes"])), file=log, flush=True)


def _run(command: list[str], given: str, seconds: float, megabytes: int) -> dict[str, object]:
    question, answer, errors = Path("question.txt"), Path("answer.txt"), Path("errors.txt")
    question.write_text(given, "ascii")
    answer.unlink(missing_ok=True)
    with errors.open("wb") as stream:
        process = subprocess.Popen(
            [*command, str(question), str(answer)],
            env={name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=stream,
        )
        limit = _watch(process, seconds, megabytes)
    text = None
    if limit is None and answer.exists():
        if answer.stat().st_size > _MOST_ANSWER_BYTES:
            limit = "answer"
        else:
            text = answer.read_text("ascii", "replace")
    message = errors.read_bytes()[:_MOST_ERROR_BYTES].decode("utf-8", "replace")
    return {"status": process.returncode, "limit": limit, "answer": text, "errors": message}


def _watch(process: "subprocess.Popen[bytes]", seconds: float, megabytes: int) -> str | None:
    """Waits for the process to end, and gives the limit at which it was ended, if any."""
    deadline = time.monotonic() + seconds
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [psutil.Process(process.pid)]
            if sys.platform == "win32":
                # The Python of a virtual environment is there a launcher, whose child does the work.
                family += family[0].children(recursive=True)
            is_too_large = sum(member.memory_info().rss for member in family) > megabytes * 2**20
            if is_too_large or time.monotonic() > deadline:
                for member in reversed(family):
                    member.kill()
                process.wait()
                return "memory" if is_too_large else "time"
        time.sleep(_POLL_SECONDS)
    return None


if __name__ == "__main__":
    main()
