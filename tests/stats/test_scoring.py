from itertools import product

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import average_precision_score

from sociolect import InputError
from sociolect.stats.base_rate import at_base_rate
from sociolect.stats.bootstrap import Resampling, interval
from sociolect.stats.paired import mcnemar, wilcoxon
from sociolect.stats.ranking import Curve


@pytest.mark.parametrize("seed", range(5))
def test_paired_tests_match_scipy(seed):
    random = np.random.default_rng(seed)
    first, second = random.random((2, 3000)) < [[0.7], [0.67]]
    wins, losses = int((first & ~second).sum()), int((second & ~first).sum())
    assert mcnemar(first, second) == pytest.approx(stats.binomtest(wins, wins + losses).pvalue)
    ours, theirs = random.random((2, 10))
    assert wilcoxon(ours, theirs) == pytest.approx(stats.wilcoxon(ours, theirs, method="exact").pvalue)
    assert mcnemar(first, first) == wilcoxon(ours, ours) == 1


def test_mcnemar_flips_whole_authors():
    gains = [5, 3, -1, 3, 2, -2]
    authors = np.repeat(np.arange(6), np.abs(gains))
    first = np.repeat(np.array(gains) > 0, np.abs(gains))
    sums = [abs(np.dot(signs, gains)) for signs in product([-1, 1], repeat=6)]
    assert mcnemar(first, ~first, authors) == pytest.approx(np.mean(np.array(sums) >= sum(gains)))
    assert mcnemar(first, ~first) < 0.05 < mcnemar(first, ~first, authors)


def test_wilcoxon_shares_the_ranks_of_ties():
    gaps = np.array([1, 1, -1, 2, 3, 3, 0.0])
    ranks = stats.rankdata(np.abs(gaps[:-1]))
    sums = np.array([abs(np.dot(signs, ranks)) for signs in product([-1, 1], repeat=6)])
    assert wilcoxon(gaps, 0 * gaps) == pytest.approx(np.mean(sums >= ranks @ np.sign(gaps[:-1])))


def test_average_precision_matches_scikit_learn_with_ties_and_base_rates():
    random = np.random.default_rng(0)
    has = random.random(500) < 0.3
    scores = (has + random.normal(size=500)).round(1)
    curve = Curve.of(scores, has)
    assert curve.average_precision() == pytest.approx(average_precision_score(has, scores))
    weights = np.where(has, 0.01 / has.sum(), 0.99 / (~has).sum())
    assert curve.average_precision(0.01) == pytest.approx(
        average_precision_score(has, scores, sample_weight=weights)
    )
    assert Curve.of(np.array([3.0, 2, 2, 1]), np.array([True, True, False, False])).precision_at(2) == 0.75


def test_base_rate_follows_bayes_rule():
    # A likelihood ratio of 9 at prior odds of 1 to 99.
    assert at_base_rate(np.array([0.75]), 0.25, 0.01)[0] == pytest.approx(9 / 108)
    with pytest.raises(InputError, match="between 0 and 1"):
        at_base_rate(np.array([0.5]), 0.5, 5)


@pytest.mark.parametrize("authors", [200, 5000])
def test_interval_has_the_width_that_the_number_of_authors_gives(authors):
    owners = np.repeat(np.arange(authors), 10)
    resampling = Resampling.of(owners)
    low, high = interval(resampling.sums(owners % 2) / resampling.sums(np.ones(len(owners))))
    assert high - low == pytest.approx(2 * 1.96 * 0.5 / authors**0.5, rel=0.15)
