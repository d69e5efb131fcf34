import numpy as np
import pytest
from scipy.stats import binomtest, false_discovery_control, fisher_exact

from sociolect.stats.corrections import benjamini_hochberg, holm
from sociolect.stats.shares import difference_p_values, shares


def test_unweighted_results_are_those_of_scipy():
    random = np.random.default_rng(0)
    marks, inside = random.random((60, 6)) < [0, 0.05, 0.3, 0.5, 0.9, 1], np.arange(60) < 17
    found, p_values = shares(marks, np.ones(60)), difference_p_values(marks, np.ones(60), inside)
    for at, column in enumerate(marks.T):
        interval = binomtest(int(column.sum()), 60).proportion_ci(method="wilson")
        assert (found.low[at], found.high[at]) == pytest.approx(tuple(interval), abs=1e-5)
        table = [[column[side].sum(), (~column[side]).sum()] for side in (inside, ~inside)]
        assert p_values[at] == pytest.approx(fisher_exact(table).pvalue)


def test_weighted_intervals_cover_and_weighted_tests_hold_their_level():
    random = np.random.default_rng(1)
    weights, marks = random.lognormal(0, 1, 200), random.random((200, 500)) < 0.3
    found = shares(marks, weights)
    assert np.mean((found.low <= 0.3) & (found.high >= 0.3)) > 0.93
    assert np.mean(difference_p_values(marks, weights, np.arange(200) < 80) < 0.05) < 0.06
    assert shares(marks, 1000 * weights).low == pytest.approx(found.low)


def test_corrections_match_their_definitions_and_pass_over_nan():
    p = np.random.default_rng(2).random(30) ** 3
    assert benjamini_hochberg([*p, np.nan])[:-1] == pytest.approx(false_discovery_control(p))
    slow = [min(1, max(other * (p >= other).sum() for other in p[p <= one])) for one in p]
    assert holm(p) == pytest.approx(slow)
    assert np.isnan(holm([np.nan, 0.5])).tolist() == [True, False]
