"""Stands in for Dafny. It fails at each `assert false`, and proves all else.

Its first argument is a folder, where each run leaves `PID.run`, with the texts that it was given. While the root file
has the comment `// slow`, it waits for a file `go` in that folder. While that has a file `mute`, it does not say its
version.
"""

import os
import re
import sys
import time
from pathlib import Path


def main(folder: str, *arguments: str) -> int:
    if "--version" in arguments or "--help" in arguments:
        while Path(folder, "mute").exists():
            time.sleep(0.01)
        print("4.11.0\n  --allow-warnings\n  --solver-path <path>")
        return 0
    text = Path(arguments[1]).read_text(encoding="utf-8")
    given = [" ".join(arguments), *[path.read_text(encoding="utf-8") for path in Path().rglob("*.dfy")]]
    Path(folder, f"{os.getpid()}.part").write_text("\n".join(given), encoding="utf-8")
    Path(folder, f"{os.getpid()}.part").replace(Path(folder, f"{os.getpid()}.run"))
    while "// slow" in text and not Path(folder, "go").exists():
        time.sleep(0.01)
    if "// crash" in text:
        print("Unhandled exception. System.NullReferenceException")
        return 134
    outcomes = {}
    for number, line in enumerate(text.split("\n"), 1):
        if declared := re.match(r"method (\w+)", line):
            outcomes[name := declared[1]] = "Passed"
        if "assert false" in line:
            outcomes[name] = "Failed"
            print(f"{arguments[1]}({number},{line.index('assert false')}): Error: assertion might not hold")
    Path("log.csv").write_text(
        "".join(f"{name} (correctness),{word},00:00:00.01,1\n" for name, word in outcomes.items())
    )
    failed = list(outcomes.values()).count("Failed")
    print(f"Dafny program verifier finished with {len(outcomes) - failed} verified, {failed} errors")
    return 4 if failed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
