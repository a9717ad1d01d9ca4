import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dafny_binding.audit.rates import rate
from dafny_binding.audit.reports.cells import percent


@pytest.mark.parametrize(
    ("passed", "of", "interval"),
    [(180, 200, [0.851, 0.934]), (90, 180, [0.428, 0.572]), (0, 10, [0, 0.278]), (1, 1, [0.207, 1]), (0, 0, [0, 1])],
)
def test_independent_samples_get_wilsons_interval(passed, of, interval):
    assert rate({(1, 1): passed, (0, 1): of - passed}).as_json() == {"passed": passed, "of": of, "interval": interval}


def test_copies_of_a_sample_add_no_certainty():
    once, tenfold = rate({(1, 1): 150, (0, 1): 50}), rate({(10, 10): 150, (0, 10): 50})
    assert tenfold.interval == pytest.approx(once.interval, abs=0.001)
    assert rate({(10, 10): 200}).interval == pytest.approx(rate({(1, 1): 200}).interval, abs=0.001)


@pytest.mark.parametrize(("problems", "share"), [(8, 0.5), (30, 0.9), (100, 0.3)])
@pytest.mark.parametrize("likeness", [0.01, 0.3, 0.9])
def test_clustered_intervals_cover_the_truth(problems, share, likeness):
    draw, covered, weight = random.Random(0), 0, 1 / likeness - 1
    for _ in range(400):
        found = Counter()
        for _ in range(problems):
            chance, size = draw.betavariate(share * weight, (1 - share) * weight), draw.randint(1, 10)
            found[sum(draw.random() < chance for _ in range(size)), size] += 1
        low, high = rate(found).interval
        covered += low <= share <= high
    assert covered / 400 >= 0.93


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1))
def test_an_interval_holds_its_share_and_is_no_narrower_than_wilsons(problems):
    found = rate(Counter((passed, passed + failed) for passed, failed in problems))
    plain = rate({(1, 1): found.passed, (0, 1): found.of - found.passed})
    assert 0 <= found.interval[0] <= plain.interval[0] + 1e-12
    assert plain.interval[0] <= (found.share or 0) <= plain.interval[1] <= found.interval[1] + 1e-12 <= 1 + 1e-12


def test_only_all_is_a_hundred_percent():
    assert [percent(share) for share in (0, 0.00001, 0.5, 0.99999, 1)] == ["0.0", "0.001", "50.0", "99.999", "100.0"]
