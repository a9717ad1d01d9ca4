"""Why samples fail each surface, in words that many samples share."""

import re
from collections import Counter

from attrs import frozen

from dafny_binding.assessment.measurement import Measurement
from dafny_binding.codes import CODES
from dafny_binding.phrases import excerpt

_MOST_REASONS = 5
_MOST_EXAMPLES = 3
_LONGEST_REASON = 120
_NAMES = re.compile(r"`[^`]*`(?:(?:,| and| or) (?:`[^`]*`|others))*")
_NUMBER = re.compile(r"(?<![\w.])\d[\d,.]*(?<![,.])")
_CODE = re.compile(r"([a-z-]+)(?: on line \d+)?: ")
_OF_COMPONENT = re.compile(r"^`[^`]*` is \w+[:.] ?")


@frozen
class Failure:
    """A `verdict` on a `surface` that does not pass, with the `reason` for it, if there is more to say."""

    surface: str
    verdict: str
    reason: str


@frozen
class CommonFailure(Failure):
    """A failure with the number of its `samples`, and the first of their ids."""

    samples: int
    examples: tuple[str, ...]


def verdict_on_c(result: Measurement) -> str:
    """The verdict that is counted. It is `tight` just where `assess` would pass surface C."""
    if result.behaviour != "tight" and not result.is_proof:
        return "unknown" if result.behaviour == "not-run" else result.behaviour
    return "faulty" if result.contract_faults or result.body_faults else "tight"


def failures_of(result: Measurement) -> tuple[Failure, ...]:
    """One for each surface that was measured and is not passed. Names and numbers are left out of the reasons."""
    found = []
    if result.verifier not in ("accepted", "not-run"):
        complaints = (d.message for d in result.diagnostics if d.code == "verification-error")
        found.append(Failure("A", result.verifier, _general(next(complaints, result.verifier_reason or ""))))
    if result.binding != "bound":
        found.append(Failure("B", result.binding, _general(result.binding_reason or "It could not be read or checked")))
    verdict = verdict_on_c(result)
    if verdict == "faulty":
        found.append(Failure("C", verdict, _general([*result.contract_faults, *result.body_faults][0])))
    elif verdict != "tight" and (result.behaviour != "not-run" or result.behaviour_reason):
        found.append(Failure("C", verdict, _general(_OF_COMPONENT.sub("", result.behaviour_reason or ""))))
    return tuple(found)


class FailureTally:
    """Counts failures, and keeps a few ids for each."""

    def __init__(self) -> None:
        self._counts: Counter[Failure] = Counter()
        self._examples: dict[Failure, list[str]] = {}

    def add(self, failure: Failure, sample: str) -> None:
        self._counts[failure] += 1
        if self._counts[failure] <= _MOST_EXAMPLES:
            self._examples.setdefault(failure, []).append(sample)

    def commonest(self) -> tuple[CommonFailure, ...]:
        """The first few of each surface, and as many again for its `unknown`."""
        kinds: dict[tuple[str, bool], list[CommonFailure]] = {}
        for failure, count in self._counts.most_common():
            listed = kinds.setdefault((failure.surface, failure.verdict == "unknown"), [])
            if len(listed) < _MOST_REASONS:
                examples = tuple(self._examples[failure])
                listed.append(CommonFailure(failure.surface, failure.verdict, failure.reason, count, examples))
        return tuple(failure for kind in sorted(kinds) for failure in kinds[kind])


def _general(reason: str) -> str:
    """A finding stands for itself by its code, since its message is about one program."""
    if (found := _CODE.match(reason)) and found[1] in CODES:
        return found[1]
    return excerpt(_NUMBER.sub("N", _NAMES.sub("...", reason.removesuffix("."))), _LONGEST_REASON)
