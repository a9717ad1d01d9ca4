"""How good and how fast suggestions are. Give folders of Dafny solutions to measure how good.

In each file, the last method loses its postconditions if just one of them calls the spec, and in a plain shape.
"""

import argparse
import re
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from programs import COSTLY, typical

from dafny_binding import parse
from dafny_binding.engine.analysis import Checker
from dafny_binding.fixes.actions import addition, fixes_for
from dafny_binding.fixes.layout import apart, remove
from dafny_binding.semantics.components import ComponentFacts
from dafny_binding.sources.decoding import read_text
from dafny_binding.sources.patterns import dafny_files
from dafny_binding.suggestions.expressions import canonical
from dafny_binding.suggestions.rank import QUICK, THOROUGH, Effort, advise
from dafny_binding.syntax.edits import edited

_ARGUMENT = r"(?:[\w']+|[\w']+\[\.\.\]|old\([\w']+\[\.\.\]\)|\|[\w']+\|)"
_CALL = rf"[\w'.]+\((?:{_ARGUMENT}(?:,{_ARGUMENT})*)?\)"
_PLAIN = re.compile(rf"{_CALL}|{_ARGUMENT}<?==>?{_CALL}|{_CALL}<?==>?{_ARGUMENT}")


def last_method(text: str) -> ComponentFacts | None:
    analysis = Checker().update(parse(text))
    methods = [facts for facts in analysis.components if facts.symbol.kind == "method" and facts.binding != "exempt"]
    return methods[-1] if methods and not analysis.world.root.source.faults else None


def stripped(folders: list[Path]) -> Iterator[tuple[str, str]]:
    """The text without the clauses, and the one that called the spec."""
    for text in (read_text(path) for folder in folders for path in dafny_files(folder)):
        facts = last_method(text)
        calling = [p.placed for p in facts.postconditions if p.references] if facts else []
        wanted = calling[0].owner.text(calling[0].clause.expressions[0]) if len(calling) == 1 else ""
        if facts and _PLAIN.fullmatch("".join(wanted.split())):
            yield edited(text, apart([remove(facts.symbol, p.placed.clause) for p in facts.postconditions])), wanted


def quality(tasks: list[tuple[str, str]], name: str, effort: Effort) -> None:
    counts, times = Counter[str](), []
    for text, wanted in tasks:
        facts = last_method(text)
        assert facts is not None
        started = time.process_time()
        advice = advise(facts.symbol, effort)
        times.append(1000 * (time.process_time() - started))
        offered = [canonical(suggestion.ensures) for suggestion in advice.suggestions]
        counts["first"] += canonical(wanted) in offered[:1]
        counts["in the first three"] += canonical(wanted) in offered[:3]
        counts["with evidence to apply"] += bool(advice.safe)
        for chosen in filter(None, [advice.together, *[(suggestion,) for suggestion in advice.suggestions]]):
            after = last_method(addition(facts.symbol, chosen).apply(text))
            counts["fixes"] += 1
            counts["fixes that parse and bind"] += after is not None and after.binding == "bound"
    figures = "; ".join(f"{what} {count}" for what, count in counts.items())
    print(
        f"{name}, {len(tasks)} methods: {figures}; median {statistics.median(times):.0f} ms, most {max(times):.0f} ms"
    )


def menus(lines: int) -> None:
    """Every finding's fixes, with cold caches, in a file whose functions are all in one module."""
    analysis, times = Checker().update(parse(typical(lines))), []
    for finding in analysis.findings:
        started = time.process_time()
        fixes_for(analysis.world, finding)
        times.append(1000 * (time.process_time() - started))
    print(f"menu, {lines:,} lines: median {statistics.median(times):.0f} ms, most of {len(times)} {max(times):.0f} ms")


def costly(size: int) -> None:
    """The text that is hardest on the other parts, with a method that any of its functions might describe."""
    times = {}
    for name, program in COSTLY.items():
        analysis = Checker().update(parse(program(size) + "\nmethod Last(a: int, b: int) returns (r: int) { r := a; }"))
        for facts in [facts for facts in analysis.components if facts.binding != "exempt"][-2:]:
            started = time.process_time()
            advise(facts.symbol)
            times[name, facts.symbol.name] = time.process_time() - started
    name, seconds = max(times.items(), key=lambda entry: entry[1])
    print(f"slowest of {len(times)} costly declarations: {seconds:.2f} s ({name[0]})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    if tasks := list(stripped(parser.parse_args().folders)):
        quality(tasks, "quick", QUICK)
        quality(tasks, "thorough", THOROUGH)
    else:
        menus(2_000)
        menus(20_000)
        costly(500)


if __name__ == "__main__":
    main()
