"""How well scores put the rows that have a label before those that do not."""

from dataclasses import dataclass

import numpy as np

from sociolect.base.arrays import Array
from sociolect.stats.base_rate import at_base_rate


@dataclass(frozen=True)
class Curve:
    """What is flagged at each threshold, from the highest down. Rows with one score are flagged together."""

    thresholds: Array
    hits: Array
    false_alarms: Array

    @classmethod
    def of(cls, scores: Array, has: Array, weights: Array | None = None) -> Curve:
        order = np.argsort(-scores, kind="stable")
        ends = np.append(np.flatnonzero(np.diff(scores[order])), len(scores) - 1)
        scale = np.ones(len(scores)) if weights is None else weights
        return cls(scores[order][ends], *(np.cumsum((scale * side)[order])[ends] for side in (has, ~has)))

    @property
    def rate(self) -> float:
        """The share of rows that have the label."""
        return float(self.hits[-1] / (self.hits[-1] + self.false_alarms[-1]))

    @property
    def recall(self) -> Array:
        recall: Array = self.hits / max(self.hits[-1], 1e-12)
        return recall

    def precision(self, base_rate: float | None = None) -> Array:
        """In these rows, or in a population where the share ``base_rate`` has the label."""
        precision: Array = self.hits / np.maximum(self.hits + self.false_alarms, 1e-12)
        return precision if base_rate is None else at_base_rate(precision, self.rate, base_rate)

    def average_precision(self, base_rate: float | None = None) -> float:
        """As scikit-learn's; NaN if no row has the label.

        >>> round(Curve.of(np.array([0.9, 0.8, 0.7]), np.array([True, False, True])).average_precision(), 3)
        0.833
        """
        if not self.hits[-1]:
            return np.nan
        return float((np.diff(self.recall, prepend=0) * self.precision(base_rate)).sum())

    def precision_at(self, k: int) -> float:
        """Among the first ``k`` rows, on average over the orders of tied ones."""
        flagged = np.append(0, self.hits + self.false_alarms)
        return float(np.interp(k, flagged, np.append(0, self.hits)) / k)
