"""Reads the proofs of Dafny 3.13 and later from the CSV log."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from dafny_binding.verifier.result import Message, Outcome, Proof

# A name ends at the first space. "(correctness)", "(assertion batch 2)" and the like follow it.
_ROW = re.compile(r"^#?([^\s,]+)[^,\n]*,(\w+),(\d+):(\d+):([\d.]+)", re.MULTILINE)
_EXHAUSTED = re.compile(r"Verification (?:of '#?(\S+?)(?: .*)?' timed out|out of \w+ \(#?([^\s)]+))")


def read_proofs(log: str, messages: Sequence[Message]) -> Iterator[tuple[Proof, float]]:
    """Each obligation with the seconds that it took."""
    # The log says "Failed" for a timeout too, and only a message tells the two apart.
    exhausted = Counter(
        _plain(match[1] or match[2]) for message in messages if (match := _EXHAUSTED.match(message.text))
    )
    rows = _ROW.findall(log)
    failures = Counter(_plain(name) for name, word, *_ in rows if word != "Passed")
    for name, word, hours, minutes, seconds in rows:
        name = _plain(name)
        if word == "Passed":
            outcome = Outcome.PROVED
        else:
            outcome = Outcome.TIMEOUT if exhausted[name] >= failures[name] else Outcome.FAILED
        yield Proof(name, outcome), int(hours) * 3600 + int(minutes) * 60 + float(seconds)


def _plain(name: str) -> str:
    # An extreme lemma `L` is proved as its prefix lemma `L#`.
    parts = name.removesuffix("#").split(".")
    return ".".join(part for part in parts if part not in ("_module", "_default", "__default"))
