"""Reads the proofs of Dafny 3.13 and later from the CSV log, or from the progress of a run that has none yet."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from dafny_binding.verifier.messages import Locate, read_messages
from dafny_binding.verifier.result import Message, Outcome, Proof, worst

# A name ends at the first space. "(correctness)", "(assertion batch 2)" and the like follow it.
_ROW = re.compile(r"^#?([^\s,]+)[^,\n]*,(\w+),(\d+):(\d+):([\d.]+)", re.MULTILINE)
_EXHAUSTED = re.compile(r"Verification (?:of '#?(\S+?)(?: .*)?' timed out|out of \w+ \(#?([^\s)]+))")
_PROGRESS = re.compile(r"Verified (\d+)/\d+ symbols\. Waiting for #?(\S+) to verify\.")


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


def read_decided(lines: list[str], locate: Locate) -> Iterator[Proof]:
    """The declarations that `--progress Symbol` has got past. It does not say which of them had nothing to prove."""
    marks = [(index, match) for index, line in enumerate(lines) if (match := _PROGRESS.fullmatch(line))]
    for (start, awaited), (end, following) in pairwise(marks):
        # Dafny prints a declaration's errors before it names the next, and counts it only if its proofs ended.
        if int(following[1]) == int(awaited[1]) + 1:
            errors = [message for message in read_messages(lines[start:end], locate) if message.severity == "error"]
            yield Proof(_plain(awaited[2]), worst([Outcome.PROVED, *map(outcome_of_error, errors)]))


def outcome_of_error(error: Message) -> Outcome:
    """What an error of the verifier makes of its declaration."""
    if _EXHAUSTED.match(error.text):
        return Outcome.TIMEOUT
    undecided = error.text.startswith(("Verification inconclusive (", "Verification encountered solver exception ("))
    return Outcome.NOT_CHECKED if undecided else Outcome.FAILED


def _plain(name: str) -> str:
    # An extreme lemma `L` is proved as its prefix lemma `L#`.
    parts = name.removesuffix("#").split(".")
    return ".".join(part for part in parts if part not in ("_module", "_default", "__default"))
