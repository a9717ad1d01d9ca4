"""Means over problems, with their 95% intervals: pass@k, and the difference between two groups."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from attrs import frozen

from dafny_binding.audit.rates import Z, student, wilson

_USUAL_KS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)


@frozen
class Estimate:
    """A mean over `problems` problems, with its 95% `interval`."""

    value: float
    interval: tuple[float, float]
    problems: int

    def as_json(self) -> dict[str, Any]:
        low, high = self.interval
        return {"value": round(self.value, 6), "interval": [round(low, 6), round(high, 6)], "problems": self.problems}


def ks_for(sizes: list[int]) -> list[int]:
    """The k to report, given each problem's number of samples: those that at least half of the problems reach."""
    median = sorted(sizes)[len(sizes) // 2]
    return sorted({median, *[k for k in _USUAL_KS if k < median]}) if median > 1 else []


def pass_at(k: int, problems: Mapping[tuple[int, int], int]) -> Estimate:
    """The chance that one of k samples passes, by the unbiased estimator, over the problems that have k or more.

    `problems[passed, of]` is how many problems have `passed` of `of` samples pass.
    """
    chances = [(_chance(k, passed, size), count) for (passed, size), count in problems.items() if size >= k]
    return _bounded_mean(tuple(sorted(chances)))


def paired_difference(differences: Mapping[float, int]) -> Estimate:
    """`differences[d]` is how many problems have a share that is higher by d in one group than in the other.

    The interval is Student's, with a problem added that each group wins outright. For one sample of each problem, that
    is Bonett and Price's interval for paired proportions, made wider where problems are few.
    """
    observed = list(differences.items())
    count, value, _ = _moments(observed)
    padded, middle, variance = _moments([*observed, (1.0, 1), (-1.0, 1)])
    reach = student(max(count - 1, 1)) * math.sqrt(variance / padded)
    return Estimate(value, (max(middle - reach, -1.0), min(middle + reach, 1.0)), count)


def _chance(k: int, passed: int, size: int) -> float:
    """1 - C(size - passed, k) / C(size, k), as a product, since the binomials can have thousands of digits."""
    if size - passed < k:
        return 1.0
    return 1 - math.prod((size - passed - drawn) / (size - drawn) for drawn in range(k))


@lru_cache(maxsize=4096)
def _bounded_mean(values: tuple[tuple[float, int], ...]) -> Estimate:
    """Wilson's interval, for as many coin tosses as would scatter as much. A 0 and a 1 are added, as for a rate."""
    count, value, _ = _moments(list(values))
    _, middle, variance = _moments([*values, (0.0, 1), (1.0, 1)])
    tosses = count * middle * (1 - middle) / variance * (Z / student(count - 1)) ** 2 if count > 1 else 1
    return Estimate(value, wilson(value, tosses), count)


def _moments(values: list[tuple[float, int]]) -> tuple[int, float, float]:
    """The count, the mean and the variance of values that each come with their frequency."""
    count = sum(times for _, times in values)
    mean = math.fsum(value * times for value, times in values) / count
    return count, mean, math.fsum((value - mean) ** 2 * times for value, times in values) / count
