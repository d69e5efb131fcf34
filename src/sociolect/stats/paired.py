"""Exact two-sided tests of whether two systems differ on the same rows or folds."""

import numpy as np

from sociolect.base.arrays import Array


def mcnemar(first: Array, second: Array, authors: Array | None = None) -> float:
    """From whether each system got each row right.

    An author's rows are not independent, so they change sides together.
    With one row each, this is McNemar's test.

    >>> round(mcnemar(np.array([True] * 6 + [False]), np.array([False] * 7)), 5)
    0.03125
    """
    gains = first.astype(np.int64) - second
    return _sign_flips(gains if authors is None else np.bincount(authors, gains).astype(np.int64))


def wilcoxon(first: Array, second: Array) -> float:
    """The signed-rank test of paired scores. Equal pairs are left out, and tied gaps share their rank.

    >>> round(wilcoxon(np.arange(1.0, 6), np.zeros(5)), 5)
    0.0625
    """
    gaps = np.round(first - second, 12)
    gaps = gaps[gaps != 0]
    _, tie, sizes = np.unique(np.abs(gaps), return_inverse=True, return_counts=True)
    doubled_ranks = 2 * np.cumsum(sizes) - sizes + 1
    return _sign_flips(doubled_ranks[tie] * np.sign(gaps).astype(np.int64))


def _sign_flips(values: Array) -> float:
    """The chance of a sum this far from 0 if each whole number got its sign by the toss of a coin."""
    from scipy.special import gammaln

    chances = np.ones(1)  # of each sum of the sizes that got a plus
    for size, count in zip(*np.unique(np.abs(values[values != 0]), return_counts=True), strict=True):
        heads = np.arange(count + 1)
        binomial = np.exp(
            gammaln(count + 1) - gammaln(heads + 1) - gammaln(count - heads + 1) - count * np.log(2)
        )
        wider = np.zeros(len(chances) + size * count)
        for some in np.flatnonzero(binomial):
            wider[some * size : some * size + len(chances)] += binomial[some] * chances
        chances = wider
    smaller = min(values[values > 0].sum(), -values[values < 0].sum())
    return float(min(2 * chances[: smaller + 1].sum(), 1))
