"""CPU time and verdicts of running contracts, for each component of the given files.

    python benchmarks/behaviour.py [--every N] [--list VERDICT] PATH...

A file is paired with its spec and its tests as `dafny-binding check` pairs it. Parsing and the static rules are not
timed; resolving bodies and compiling are.
"""

import argparse
import statistics
import time
from collections import Counter
from pathlib import Path

from dafny_binding.engine.analysis import Checker
from dafny_binding.engine.behaviour import behaviours
from dafny_binding.errors import InputError
from dafny_binding.sources.loader import Loader
from dafny_binding.testcases.files import read_examples, sibling_examples


def timed(path, seed, budget):
    """The name, the behaviour and the seconds of each component that was run."""
    loaded, tests, marks = Loader().load(str(path)), sibling_examples(str(path)), []
    analysis = Checker().update(loaded.program, loaded.spec)

    def mark():
        marks.append(time.process_time())
        return False

    found = behaviours(analysis, tests and read_examples(tests), seed=seed, budget=budget, stop=mark)
    mark()
    for facts, start, end in zip(analysis.components, marks, marks[1:], strict=False):
        name = facts.symbol.qualified_name
        if found[name].verdict != "not-run":
            yield f"{path}:{name}", found[name], end - start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth file")
    parser.add_argument("--list", action="append", default=[], metavar="VERDICT", help="name these components")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--budget", type=float, default=1.0)
    args = parser.parse_args()
    files = [file for path in args.paths for file in (sorted(path.rglob("*.dfy")) if path.is_dir() else [path])]
    rows = []
    for file in [file for file in files if not file.name.endswith(".spec.dfy")][:: args.every]:
        try:
            rows += timed(file, args.seed, args.budget)
        except InputError as error:
            print(error)
    for name, behaviour, seconds in rows:
        if behaviour.verdict in args.list:
            said = behaviour.reason or " ".join(finding.message for finding in behaviour.findings)
            print(f"{name} {behaviour.verdict}, {1000 * seconds:.0f} ms: {said}")
    times = sorted(1000 * seconds for _, _, seconds in rows)
    verdicts = Counter(behaviour.verdict for _, behaviour, _ in rows)
    print(f"{len(rows)} components, {1 - verdicts['unknown'] / len(rows):.1%} definite: {dict(verdicts.most_common())}")
    print(
        f"ms per component: median {statistics.median(times):.1f}, mean {statistics.mean(times):.1f}, "
        f"p99 {times[int(0.99 * (len(times) - 1))]:.0f}, most {times[-1]:.0f} ({max(rows, key=lambda row: row[2])[0]})"
    )


if __name__ == "__main__":
    main()
