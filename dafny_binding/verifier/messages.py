"""Reads the errors, warnings and closing summary, which every version prints in much the same way."""

import re
from collections.abc import Callable

from attrs import evolve, frozen

from dafny_binding.verifier.result import Location, Message, RelatedMessage

Locate = Callable[[str, int, int], Location | None]

_QUOTED_SOURCE = re.compile(r" *\d* \|( |$)")
_PLACED = re.compile(
    r"(?P<file>.*?)(?:\[[^\[\]]*\])?\((?P<line>-?\d+),(?P<column>-?\d+)\): "
    r"(?P<kind>Error|Warning|Info|Related location|Related message|(?=Verification |Timed out ))"
    r"(?: BP\d+)?(?:: ?)?(?P<text>.*)"
)
_UNPLACED = re.compile(r"(?:CLI: |Dafny: |\*\*\* |Fatal )?(?P<kind>Error|Warning|(?=ProverException))(?:: |(?=P))(.*)")
_SUMMARY = re.compile(r"Dafny program verifier finished with (\d+) (?:assertions? )?verified, (\d+) errors?(.*)")


@frozen
class Summary:
    verified: int
    errors: int
    exhausted: int
    """Proofs that ran out of time, resources or memory."""
    undecided: int
    """Proofs that were inconclusive, or in which the solver failed."""


def own_lines(output: str) -> list[str]:
    """Dafny's own words. The source that it quotes is blanked, since it could be mistaken for them."""
    return ["" if _QUOTED_SOURCE.match(line) else line for line in re.split(r"\r?\n", output)]


def read_messages(lines: list[str], locate: Locate) -> tuple[Message, ...]:
    messages: list[Message] = []
    takes_related = takes_text = False
    for line in lines:
        # Dafny indents the later lines of a message. Those of a stack trace are of no use to the user.
        if takes_text and line.startswith(" ") and not line.lstrip().startswith(("at ", "--- ")):
            messages[-1] = evolve(messages[-1], text=f"{messages[-1].text}\n{line[1:]}")
            continue
        takes_text = False
        if match := _PLACED.fullmatch(line):
            kind, text = match["kind"], match["text"]
            place = locate(match["file"], int(match["line"]), int(match["column"]))
        elif match := _UNPLACED.fullmatch(line):
            kind, text, place = match["kind"], match[2], None
        else:
            continue
        if kind.startswith("Related"):
            if takes_related:
                messages[-1] = evolve(
                    messages[-1], related=(*messages[-1].related, RelatedMessage(place, text or kind))
                )
            continue
        takes_related = takes_text = kind != "Info"
        if takes_related:
            messages.append(Message("warning" if kind == "Warning" else "error", place, text))
    return tuple(dict.fromkeys(messages))


def read_summary(lines: list[str]) -> Summary | None:
    for line in reversed(lines):
        if match := _SUMMARY.fullmatch(line):
            others = [(int(count), what) for count, what in re.findall(r", (\d+) ([^,]*)", match[3])]
            exhausted = sum(count for count, what in others if what.startswith(("time out", "out of")))
            return Summary(int(match[1]), int(match[2]), exhausted, sum(count for count, _ in others) - exhausted)
    return None
