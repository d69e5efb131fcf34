"""Tell texts of no known class, having practised with each training class left out in turn.

A class is left out by striking its column from the held-out scores, which needs no further fit. That is exact
for learners that model each class alone, and close for the others.
"""

from dataclasses import dataclass

import numpy as np

from sociolect.base.arrays import Array
from sociolect.learn.blend import Calibration

UNSEEN_SHARE = 0.2  # of the texts, as the threshold assumes
_REJECTED_OF_TWO = 0.05


@dataclass(frozen=True)
class Novelty:
    """A row is of no known class if its cues, times ``weights``, pass ``bar``."""

    weights: Array
    bar: float

    @classmethod
    def fit(
        cls, scores: Array, truth: Array, amounts: Array, whole: Array, calibration: Calibration
    ) -> Novelty:
        """From held-out rows and excerpts; the bar is set on the ``whole`` rows."""
        (size, classes), logits = scores.shape, calibration.logits(scores, amounts)
        if classes == 2:  # with one of two left out there is no choice to be unsure of
            weights = -np.eye(6)[0]
            return cls(
                weights,
                float(np.quantile(_cues(scores, logits, amounts)[whole] @ weights, 1 - _REJECTED_OF_TWO)),
            )
        other = (truth + 1 + np.arange(size) % (classes - 1)) % classes
        known, unseen = (_without(scores, logits, struck) for struck in (other, truth))
        cues = np.stack([_cues(*known, amounts), _cues(*unseen, amounts)])
        weights = _logistic(cues)
        right = (known[1].argmax(axis=1) == truth)[whole]
        strangeness = cues[:, whole] @ weights
        return cls(weights, _best_bar(strangeness[0], strangeness[1], right))

    def rejects(self, scores: Array, logits: Array, amounts: Array) -> Array:
        rejected: Array = _cues(scores, logits, amounts) @ self.weights > self.bar
        return rejected


def _without(scores: Array, logits: Array, struck: Array) -> tuple[Array, Array]:
    gone = np.arange(scores.shape[1]) == struck[:, None]
    return np.where(gone, -np.inf, scores), np.where(gone, -np.inf, logits)


def _cues(scores: Array, logits: Array, amounts: Array) -> Array:
    """How far the best class leads, and how well it fits for the amount of text."""
    odds = np.exp(logits - logits.max(axis=1, keepdims=True)).sum(axis=1) - 1
    best, root = scores.max(axis=1), np.sqrt(amounts + 1.0)
    return np.column_stack([-np.log(odds + 1e-6), best, best / root, root, np.log(root), np.ones(len(root))])


def _logistic(cues: Array) -> Array:
    """Weights that tell ``cues[1]`` from ``cues[0]``, by Newton's method."""
    rows = np.vstack(list(cues))
    scale = np.sqrt((rows**2).mean(axis=0)) + 1e-9
    rows, unseen, weights = rows / scale, np.repeat([0, 1], cues.shape[1]), np.zeros(len(scale))
    for _ in range(12):
        chance = (1 + np.tanh(rows @ weights / 2)) / 2
        curve = rows.T @ (rows * (chance * (1 - chance))[:, None]) + 0.01 * np.eye(len(scale))
        weights -= np.linalg.solve(curve, rows.T @ (chance - unseen) + 0.01 * weights)
    scaled: Array = weights / scale
    return scaled


def _best_bar(known: Array, unseen: Array, right: Array) -> float:
    """The bar with the best F1 over the known classes and the unseen one."""
    bars = np.quantile(known, np.linspace(0.5, 1, 101))[:, None]
    lost, caught = (
        (known > bars).mean(axis=1) * (1 - UNSEEN_SHARE),
        (unseen > bars).mean(axis=1) * UNSEEN_SHARE,
    )
    hits = ((known <= bars) & right).mean(axis=1) * (1 - UNSEEN_SHARE)
    known_f1 = 2 * hits / (2 - UNSEEN_SHARE - lost - caught)
    unseen_f1 = 2 * caught / (UNSEEN_SHARE + lost + caught)
    return float(bars[np.argmax((1 - UNSEEN_SHARE) * known_f1 + UNSEEN_SHARE * unseen_f1), 0])
