"""A share with its 95% interval."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from attrs import frozen

Z = 1.959963984540054
"""The 97.5th percentile of the normal distribution."""

_T = {1: 12.706205, 2: 4.302653, 3: 3.182446, 4: 2.776445}


@frozen
class Rate:
    """`passed` of `of` samples. `interval` is a 95% interval for the share, and runs from 0 to 1 if `of` is 0."""

    passed: int
    of: int
    interval: tuple[float, float]

    @property
    def share(self) -> float | None:
        return self.passed / self.of if self.of else None

    def as_json(self) -> dict[str, Any]:
        digits = max(3, len(str(self.of)))
        return {"passed": self.passed, "of": self.of, "interval": [round(end, digits) for end in self.interval]}


def rate(problems: Mapping[tuple[int, int], int]) -> Rate:
    """`problems[passed, of]` is how many problems have `passed` of `of` samples pass.

    The interval is Wilson's. Samples of one problem are not independent, so where a problem has several, the number of
    samples is replaced by an effective one, as for a survey by clusters.
    """
    return _shared_rate(frozenset(item for item in problems.items() if item[0][1]))


@lru_cache(maxsize=4096)
def _shared_rate(kinds: frozenset[tuple[tuple[int, int], int]]) -> Rate:
    """Small groups have the same few rates again and again, and so hold no copies of their own."""
    problems = dict(kinds)
    passed = sum(hits * count for (hits, _), count in problems.items())
    total = sum(size * count for (_, size), count in problems.items())
    if total == 0:
        return Rate(0, 0, (0.0, 1.0))
    return Rate(passed, total, wilson(passed / total, _effective_size(problems, total)))


def _effective_size(problems: Mapping[tuple[int, int], int], total: int) -> float:
    clusters = sum(count for (_, size), count in problems.items() if size)
    if clusters in (1, total):
        return clusters
    # If the samples of a problem always agree, the variance is this many times that of independent ones.
    worst = sum(size**2 * count for (_, size), count in problems.items()) / total
    # A few scattered failures do not show that whole problems never fail. So, in estimating the design effect, one
    # problem that always passes and one that always fails are added.
    padded = [*[(hits, size, count) for (hits, size), count in problems.items()], (worst, worst, 1), (0, worst, 1)]
    weight = total + 2 * worst
    share = math.fsum(hits * count for hits, _, count in padded) / weight
    scatter = math.fsum((hits - share * size) ** 2 * count for hits, size, count in padded)
    effect = scatter / (weight * share * (1 - share))
    return total / max(effect, 1) * (Z / student(clusters - 1)) ** 2


def wilson(share: float, size: float) -> tuple[float, float]:
    """Wilson's 95% interval for a share of so many independent trials."""
    pull = Z**2 / size
    middle = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return 0.0 if share == 0 else middle - reach, 1.0 if share == 1 else middle + reach


def student(freedom: int) -> float:
    """The 97.5th percentile of Student's t. From 5 degrees of freedom on, its series is right to three decimals."""
    terms = (
        Z,
        (Z**3 + Z) / 4,
        (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
        (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
        (79 * Z**9 + 776 * Z**7 + 1482 * Z**5 - 1920 * Z**3 - 945 * Z) / 92160,
    )
    return _T.get(freedom) or sum(term / freedom**power for power, term in enumerate(terms))
