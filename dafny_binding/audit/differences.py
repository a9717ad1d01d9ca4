"""How two groups differ on the problems that they share."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

from attrs import frozen

from dafny_binding.audit.estimates import Estimate, paired_difference
from dafny_binding.audit.outcomes import CountedSample, Criteria, SampleOutcome

_Shares = tuple[float, ...]
"""For one problem in one group, the share of the samples that meet each criterion."""


@frozen
class GroupDifference:
    """For each criterion, the share of samples that meet it in the `first` group, less that in the `second`.

    Each shared problem counts once, however many samples it has.
    """

    first: str
    second: str
    estimates: Mapping[str, Estimate]

    def as_json(self) -> dict[str, Any]:
        estimates = {name: found.as_json() for name, found in self.estimates.items()}
        return {"first": self.first, "second": self.second, "estimates": estimates}


def group_differences(groups: Mapping[str, Sequence[CountedSample]], criteria: Criteria) -> tuple[GroupDifference, ...]:
    """One for each pair of groups that share a problem."""
    shares = {name: _shares_by_problem(samples, criteria) for name, samples in groups.items()}
    found = []
    for (first, ours), (second, theirs) in combinations(shares.items(), 2):
        pairs = Counter((ours[problem], theirs[problem]) for problem in ours.keys() & theirs.keys())
        if pairs:
            estimates = {name: _difference(pairs, index) for index, name in enumerate(criteria.by_name())}
            found.append(GroupDifference(first, second, estimates))
    return tuple(found)


def _shares_by_problem(samples: Sequence[CountedSample], criteria: Criteria) -> dict[str, _Shares]:
    by_problem: dict[str, list[SampleOutcome]] = {}
    for sample in samples:
        by_problem.setdefault(sample.problem, []).append(sample.outcome)
    tests = criteria.by_name().values()
    known: dict[_Shares, _Shares] = {}
    found = {}
    for problem, outcomes in by_problem.items():
        shares = tuple([sum(map(passes, outcomes)) / len(outcomes) for passes in tests])
        found[problem] = known.setdefault(shares, shares)
    return found


def _difference(pairs: Mapping[tuple[_Shares, _Shares], int], index: int) -> Estimate:
    differences: Counter[float] = Counter()
    for (ours, theirs), count in pairs.items():
        differences[ours[index] - theirs[index]] += count
    return paired_difference(differences)
