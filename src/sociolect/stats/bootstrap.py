"""Intervals from resampling whole authors, since one writer's texts are right or wrong together."""

from dataclasses import dataclass

import numpy as np

from sociolect.base.arrays import Array

type Interval = tuple[float, float]
RESAMPLES = 1000
_MOST_BLOCKS = 1000


@dataclass(frozen=True)
class Resampling:
    """Draws of blocks of rows. A block is one author or, where they are very many, a random set of them."""

    blocks: Array  # of each row
    draws: Array  # (1 + resamples, blocks): how often each is drawn; the first draw is the data itself

    @classmethod
    def of(cls, authors: Array, seed: int = 0, resamples: int = RESAMPLES) -> Resampling:
        random, own = np.random.default_rng(seed), np.unique(authors, return_inverse=True)[1]
        size = min(int(own.max()) + 1, _MOST_BLOCKS)
        blocks = (random.permutation(own.max() + 1) % size)[own]
        picks = random.integers(size, size=(resamples, size)) + size * np.arange(resamples)[:, None]
        draws = np.bincount(picks.ravel(), minlength=resamples * size).reshape(resamples, size)
        return cls(blocks, np.vstack([np.ones(size), draws]))

    def sums(self, values: Array) -> Array:
        """(draws,): the sum of the rows' values."""
        sums: Array = self.draws @ np.bincount(self.blocks, values, self.draws.shape[1])
        return sums

    def sums_by(self, codes: Array, size: int, values: Array | None = None) -> Array:
        """(draws, size): the sum of the values, or the number of rows, with each code other than -1."""
        cells = self.blocks * (size + 1) + codes % (size + 1)
        table = np.bincount(cells, values, self.draws.shape[1] * (size + 1)).reshape(-1, size + 1)
        sums: Array = self.draws @ table[:, :-1]
        return sums


def ratio(above: Array, below: Array) -> Array:
    """NaN where there is nothing to divide by."""
    return np.where(below > 0, above / np.where(below > 0, below, 1), np.nan)


def interval(draws: Array) -> Interval:
    """The central 95% of a figure's resampled values, widened to hold the first, which is its estimate."""
    values = draws[1:][np.isfinite(draws[1:])]
    if not len(values) or not np.isfinite(draws[0]):
        return np.nan, np.nan
    low, high = np.quantile(values, [0.025, 0.975])
    return round(float(min(low, draws[0])), 6), round(float(max(high, draws[0])), 6)


def share_interval(draws: Array, authors: int) -> Interval:
    """As ``interval``. Resamples of all right or all wrong never differ, so those get the binomial bound.

    >>> share_interval(np.ones(100), 10)
    (0.691503, 1.0)
    """
    if not authors or draws[0] not in (0, 1):
        return interval(draws)
    bound = round(0.025 ** (1 / authors), 6)
    return (bound, 1.0) if draws[0] else (0.0, round(1 - bound, 6))
