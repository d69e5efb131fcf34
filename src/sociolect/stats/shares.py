"""Weighted shares, their intervals, and tests of a difference between two.

``marks`` is a 0/1 matrix with one row per independent unit and one column per thing counted.
"""

from dataclasses import dataclass

import numpy as np

from sociolect.base.arrays import Array

_Z = 1.959964


@dataclass(frozen=True)
class Shares:
    """One share per column, with its 95% interval."""

    share: Array
    low: Array
    high: Array


def effective_size(weights: Array) -> float:
    """Kish's size of the unweighted sample that would be as precise.

    >>> effective_size(np.array([1.0, 3.0]))
    1.6
    """
    return float(weights.sum() ** 2 / (weights**2).sum())


def shares(marks: Array, weights: Array) -> Shares:
    """Weighted shares with Wilson intervals.

    The sample size is Kish's, or the one that the linearised variance implies if that is smaller, as it
    is when the heavy units are the marked ones.

    >>> found = shares(np.array([[1], [0], [0], [0]]), np.ones(4))
    >>> [round(float(value[0]), 3) for value in (found.share, found.low, found.high)]
    [0.25, 0.046, 0.699]
    """
    p = _mean(marks, weights)
    n = 1 / np.maximum(1 / effective_size(weights), _variance(marks, weights, p) / _spread(p))
    centre = p + _Z**2 / (2 * n)
    reach = _Z * np.sqrt(p * (1 - p) / n + (_Z / (2 * n)) ** 2)
    scale = 1 + _Z**2 / n
    return Shares(p, np.clip((centre - reach) / scale, 0, p), np.clip((centre + reach) / scale, p, 1))


def difference_p_values(marks: Array, weights: Array, inside: Array) -> Array:
    """Two-sided p-values for each column's share being the same among the ``inside`` units as among the rest.

    Fisher's exact test, so that rare things and tiny groups are safe. With unequal weights it runs on
    effective counts, and a design-based score test has to agree.
    """
    from scipy.special import ndtr

    sides = [(marks[side], weights[side]) for side in (inside, ~inside)]
    first, second = (_mean(*side) for side in sides)
    n, m = (round(effective_size(side[1])) for side in sides)
    exact = np.array([_fisher(round(a * n), n, round(b * m), m) for a, b in zip(first, second, strict=True)])
    if np.ptp(weights) == 0:
        return exact
    pooled = _mean(marks, weights)
    error = np.sqrt(sum(_variance(*side, pooled) for side in sides))
    p_values: Array = np.maximum(exact, 2 * ndtr(-np.abs(first - second) / np.maximum(error, 1e-9)))
    return p_values


def _fisher(a: int, n: int, b: int, m: int) -> float:
    """The chance of a table no likelier than ``a`` of ``n`` against ``b`` of ``m``."""
    from scipy.special import gammaln

    counts = np.arange(max(0, a + b - m), min(n, a + b) + 1)
    cells = np.array([counts, n - counts, a + b - counts, m - a - b + counts])
    log_chance = -gammaln(cells + 1).sum(axis=0)
    chance = np.exp(log_chance - log_chance.max())
    return float(chance[log_chance <= log_chance[a - counts[0]] + 1e-7].sum() / chance.sum())


def _mean(marks: Array, weights: Array) -> Array:
    mean: Array = np.clip(np.einsum("i,ij->j", weights, marks) / weights.sum(), 0, 1)
    return mean


def _variance(marks: Array, weights: Array, p: Array) -> Array:
    """The linearised variance of a weighted mean of 0s and 1s around ``p``."""
    marked = _mean(marks, weights**2)
    variance: Array = (marked * (1 - p) ** 2 + (1 - marked) * p**2) / effective_size(weights)
    return variance


def _spread(p: Array) -> Array:
    spread: Array = np.maximum(p * (1 - p), 1e-12)
    return spread
