"""Keep the k best features, judged on the training side."""

from collections.abc import Callable

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.errors import InputError, choose

_BLOCK_CELLS = 1 << 18


def _frequency(observed: Array, shares: Array) -> Array:
    totals: Array = observed.sum(axis=1)
    return totals


def _chi2(observed: Array, shares: Array) -> Array:
    expected = observed.sum(axis=1, keepdims=True) * shares
    cells = np.divide((observed - expected) ** 2, expected, out=np.zeros_like(expected), where=expected > 0)
    statistic: Array = cells.sum(axis=1)
    return statistic


SELECTIONS: dict[str, Callable[[Array, Array], Array]] = {"frequency": _frequency, "chi2": _chi2}


def select(method: str, k: int, class_counts: Array, class_sizes: Array) -> Array:
    """A mask of the ``k`` best features, from their (features, classes) sums and the documents per class.

    >>> select("chi2", 1, np.array([[5, 5], [3, 0]]), np.array([4, 4])).tolist()
    [False, True]
    """
    score = choose(SELECTIONS, method, "way to select features")
    if k < 1:
        raise InputError(f"The number of features to keep must be at least 1, not {k}.")
    shares, step = class_sizes / class_sizes.sum(), max(_BLOCK_CELLS // len(class_sizes), 1)
    scores = np.empty(len(class_counts))
    for start in range(0, len(scores), step):
        scores[start : start + step] = score(class_counts[start : start + step].astype(np.float64), shares)
    return largest(scores, k)


def largest(scores: Array, k: int) -> Array:
    """A mask of the ``k`` largest scores; of equal ones, the first.

    >>> largest(np.array([1, 3, 1, 1]), 2).tolist()
    [True, True, False, False]
    """
    if k >= len(scores):
        return np.ones(len(scores), bool)
    bar = np.partition(scores, -k)[-k]
    keep: Array = scores > bar
    keep[np.flatnonzero(scores == bar)[: k - keep.sum()]] = True
    return keep
