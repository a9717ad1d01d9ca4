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

from dafny_binding.engine.behaviour import each_behaviour
from dafny_binding.engine.options import Search
from dafny_binding.engine.surfaces import analyse, tests_for
from dafny_binding.errors import InputError
from dafny_binding.sources.loader import Loader


def timed(path, seed, budget):
    """The name, the behaviour and the seconds of each component that was run."""
    analysis, tests = analyse(Loader().load(str(path))).analysis, tests_for(str(path))()
    started = time.process_time()
    found = each_behaviour(analysis, analysis.components, tests, Search(seed, budget))
    for facts, behaviour in zip(analysis.components, found, strict=True):
        if behaviour.verdict != "not-run":
            yield f"{path}:{facts.symbol.qualified_name}", behaviour, time.process_time() - started
        started = time.process_time()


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
