"""P-values adjusted for the number of tests. A NaN is no test: it stays NaN and is not counted."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from sociolect.base.arrays import Array


def benjamini_hochberg(p_values: ArrayLike) -> Array:
    """Q-values: of the tests at or under a level, that share at most is expected to be false discoveries.

    >>> benjamini_hochberg([0.01, 0.04, 0.03]).round(3).tolist()
    [0.03, 0.04, 0.04]
    """
    return _adjusted(p_values, lambda p, rank: np.minimum.accumulate((p * len(p) / rank)[::-1])[::-1])


def holm(p_values: ArrayLike) -> Array:
    """Adjusted p-values that bound the chance of even one false discovery.

    >>> holm([0.01, 0.04, 0.03]).round(3).tolist()
    [0.03, 0.06, 0.06]
    """
    return _adjusted(p_values, lambda p, rank: np.maximum.accumulate(p * (len(p) - rank + 1)))


def _adjusted(p_values: ArrayLike, adjust: Callable[[Array, Array], Array]) -> Array:
    values = np.array(p_values, np.float64)
    rising = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    values[rising] = np.minimum(adjust(values[rising], np.arange(1, len(rising) + 1)), 1)
    return values
