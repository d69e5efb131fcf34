"""Burrows's Delta and cosine Delta between groups."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.errors import InputError
from sociolect.distance.groups import Counts
from sociolect.distance.settings import Setting
from sociolect.features.selection import largest
from sociolect.learn.delta import DELTAS, standardiser
from sociolect.ngrams.sparse import Sparse


@dataclass(frozen=True)
class Delta:
    """Each group counts as one text, whatever its size, in choosing the words and in standardising them."""

    counts: Counts
    setting: Setting
    ceiling = np.inf

    def __post_init__(self) -> None:
        if len(self.counts) < 3:
            raise InputError(
                "Delta measures a difference against the spread among all groups, so it needs at least "
                "three. Add groups, or use the distance 'cng'."
            )

    @property
    def cost(self) -> float:
        return float(len(self.counts) ** 2 * self._frequent.sum() / 8 + self._blocks.nnz)

    def matrix(self, draws: Array | None = None) -> Array:
        points = self._points(draws)
        upper = np.triu(DELTAS[self.setting.method].between(points, points), 1).astype(np.float64)
        both: Array = upper + upper.T
        return both

    def parts(self, a: int, b: int) -> Array:
        points, parts = self._points(None), np.zeros(len(self._frequent))
        parts[self._frequent] = np.abs(points[a] - points[b]) ** DELTAS[self.setting.method].power
        return parts

    def _points(self, draws: Array | None) -> Array:
        counts = self.counts
        shares = counts.sums(self._blocks, draws).toarray() / counts.sums(counts.sizes, draws)[:, None]
        mean, scale = standardiser(Sparse.of(shares))
        return DELTAS[self.setting.method].place((shares - mean) * scale)

    @cached_property
    def _frequent(self) -> Array:
        summed = (1 / self.counts.sums(self.counts.sizes)) @ self.counts.totals.to_scipy()
        return largest(summed, self.setting.top or len(summed))

    @cached_property
    def _blocks(self) -> Any:
        return self.counts.blocks.columns(self._frequent).to_scipy()
