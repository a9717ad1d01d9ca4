"""A stand-in for Dafny 4.11 that replays the recorded runs of `dafny translate`.

A program is known by its first two lines, unless REPLAY_AS names the recording. The runtimes were not recorded:
Python's is copied from DafnyRuntimePython, and Rust's from the folder that DAFNY_BINDING_RUST_RUNTIME names.
REPLAY_FILES may name a folder whose files are written over the recorded ones, and REPLAY_SEEN a file that gets the
program. It verifies nothing: it accepts all but a program with the word "unprovable", and the method that
REPLAY_FAILS names, which by default is the false one of the self-test.
"""

import json
import os
import re
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

RECORDINGS = Path(__file__).parents[1] / "data" / "translate"
# These change what is written beside the program, or nothing in the recorded ones.
UNRECORDED = {"--include-runtime", "--optimize-erasable-datatype-wrapper", "false"}


def main(arguments):
    if arguments[0] == "verify" and "--help" not in arguments:
        return verify(Path(arguments[1]))
    if arguments[0] != "translate":
        print("4.11.0+fcb2042" if arguments == ["--version"] else "  --allow-warnings  Allow warnings")
        return 0
    _, target, source, *flags, _, output = arguments
    text = Path(source).read_text("utf-8")
    if seen := os.environ.get("REPLAY_SEEN"):
        Path(f"{seen}.{target}").write_text(text, "utf-8")
    programs = {opening(path.read_text("utf-8")): path.stem for path in RECORDINGS.glob("inputs/*.dfy")}
    name = os.environ.get("REPLAY_AS") or programs[opening(text)]
    wanted = ["translate", target, f"{name}.dfy", *[f for f in flags if f not in UNRECORDED], "--output", "prog"]
    runs = map(json.loads, (RECORDINGS / "runs.jsonl").read_text("utf-8").splitlines())
    [run] = [run for run in runs if run["args"] == wanted]
    print(run["stdout"].replace(f"{name}.dfy", source))
    if run["exit"] == 0:
        suffix = "rust" if target == "rs" else "py"
        folder = Path(f"{output}-{suffix}")
        shutil.copytree(RECORDINGS / target / name / f"prog-{suffix}", folder)
        if "--include-runtime" in flags:
            write_runtime(target, folder)
        if (extra := os.environ.get("REPLAY_FILES")) and Path(extra, target).exists():
            shutil.copytree(Path(extra, target), folder, dirs_exist_ok=True)
    return run["exit"]


def verify(source):
    text = source.read_text("utf-8")
    names = re.findall(r"method (\w+)", text)
    fails = [name for name in names if "unprovable" in text or name == os.environ.get("REPLAY_FAILS", "Wrong")]
    rows = [f"{name} (correctness),{'Failed' if name in fails else 'Passed'},00:00:00.01,1\n" for name in names]
    Path("log.csv").write_text("".join(["TestResult.DisplayName\n", *rows]))
    if fails:
        print(f"{source}(1,0): Error: assertion might not hold")
    print(f"\nDafny program verifier finished with {len(rows) - len(fails)} verified, {len(fails)} errors")
    return 4 if fails else 0


def opening(text):
    return tuple(text.splitlines()[:2])


def write_runtime(target, folder):
    if target == "py":
        for package in filter(None, map(find_spec, ("_dafny", "System_"))):
            (folder / package.name).mkdir()
            shutil.copy(package.origin, folder / package.name)
    elif runtime := os.environ.get("DAFNY_BINDING_RUST_RUNTIME"):
        shutil.copytree(runtime, folder / "runtime", ignore=shutil.ignore_patterns("target", ".*"))
    else:
        # This is enough for the tests that build nothing.
        (folder / "runtime" / "src").mkdir(parents=True)
        (folder / "runtime" / "src" / "lib.rs").touch()
        (folder / "runtime" / "Cargo.toml").touch()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
