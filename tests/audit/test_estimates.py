"""pass@k and the difference between groups, against counting by hand and by simulation."""

import math
import random
from collections import Counter
from itertools import combinations
from statistics import NormalDist, fmean

import pytest

from dafny_binding.audit.estimates import ks_for, paired_difference, pass_at

RUNS = 500
# 95%, less two standard errors of so many runs.
LEAST_COVERAGE = 0.93


@pytest.mark.parametrize("k", [1, 2, 3, 5])
def test_pass_at_k_is_the_share_of_all_draws_that_have_a_pass(k):
    problems = [(0, 5), (1, 5), (1, 5), (3, 7), (6, 6), (1, 2)]
    shares = [
        fmean(any(index < passed for index in draw) for draw in combinations(range(size), k))
        for passed, size in problems
        if size >= k
    ]
    found = pass_at(k, Counter(problems))
    assert (found.value, found.problems) == (pytest.approx(fmean(shares)), len(shares))


def test_pass_at_k_is_exact_for_many_samples():
    assert pass_at(1000, {(3, 10_000): 1}).value == pytest.approx(1 - math.comb(9997, 1000) / math.comb(10_000, 1000))


@pytest.mark.parametrize(
    ("sizes", "ks"), [([1, 1, 9], []), ([3, 3], [1, 2, 3]), ([1, 10, 10], [1, 2, 5, 10]), ([16], [1, 2, 5, 10, 16])]
)
def test_k_goes_as_far_as_half_of_the_problems_do(sizes, ks):
    assert ks_for(sizes) == ks


@pytest.mark.parametrize(("problems", "k"), [(8, 2), (30, 1), (30, 5), (100, 10)])
@pytest.mark.parametrize(("a", "b"), [(0.2, 0.6), (2, 8), (5, 1)])
def test_pass_at_k_is_unbiased_and_its_interval_covers_the_truth(problems, k, a, b):
    """A problem's chance is drawn from Beta(a, b), whose moments give the true pass@k."""
    draw, truth = random.Random(0), 1 - math.prod((b + i) / (a + b + i) for i in range(k))
    found = []
    for _ in range(RUNS):
        chances = [draw.betavariate(a, b) for _ in range(problems)]
        found.append(pass_at(k, Counter((sum(draw.random() < p for _ in range(10)), 10) for p in chances)))
    assert fmean(estimate.value for estimate in found) == pytest.approx(truth, abs=0.02)
    assert fmean(estimate.interval[0] <= truth <= estimate.interval[1] for estimate in found) >= LEAST_COVERAGE


def test_a_difference_of_single_samples_has_bonett_and_prices_interval():
    wins, losses, count = 150, 86, 1600
    up, down = (wins + 1) / (count + 2), (losses + 1) / (count + 2)
    reach = NormalDist().inv_cdf(0.975) * math.sqrt((up + down - (up - down) ** 2) / (count + 2))
    found = paired_difference({1.0: wins, -1.0: losses, 0.0: count - wins - losses})
    assert (found.value, found.problems) == (0.04, count)
    assert found.interval == pytest.approx((up - down - reach, up - down + reach), abs=2e-5)


@pytest.mark.parametrize("differences", [{1.0: 1}, {1.0: 3}, {1.0: 4, 0.0: 2}, {0.0: 500}])
def test_little_evidence_does_not_make_a_group_better(differences):
    found = paired_difference(differences)
    assert found.interval[0] < 0 <= found.value <= found.interval[1] <= 1


@pytest.mark.parametrize(("problems", "samples"), [(6, 1), (30, 1), (30, 5), (200, 1)])
@pytest.mark.parametrize("skill", [1, 0.9, 0.4])
def test_the_interval_of_a_difference_covers_the_truth(problems, samples, skill):
    """The second group solves each problem `skill` times as often as the first."""
    draw, truth, covered = random.Random(0), (1 - skill) / 2, 0
    for _ in range(RUNS):
        differences = Counter()
        for _ in range(problems):
            chance = draw.betavariate(0.5, 0.5)
            lead = sum((draw.random() < chance) - (draw.random() < skill * chance) for _ in range(samples))
            differences[lead / samples] += 1
        low, high = paired_difference(differences).interval
        covered += low <= truth <= high
    assert covered / RUNS >= LEAST_COVERAGE
