"""Scores of predictions. Classes are codes from 0; a prediction of -1 is no label, and counts as wrong."""

import numpy as np

from sociolect.base.arrays import Array

CALIBRATION_BINS = 10


def confusion(truth: Array, predicted: Array, classes: int, weights: Array | None = None) -> Array:
    """(classes, classes + 1): true classes by predicted ones. The last column is for no label.

    >>> confusion(np.array([0, 0, 1]), np.array([0, -1, 0]), 2).tolist()
    [[1, 0, 1], [1, 0, 0]]
    """
    cells = truth * (classes + 1) + predicted % (classes + 1)
    return np.bincount(cells, weights, classes * (classes + 1)).reshape(classes, classes + 1)


def accuracy(table: Array) -> float:
    return float(np.trace(table) / max(table.sum(), 1e-12))


def label_counts(table: Array, members: Array | None = None) -> tuple[Array, Array, Array]:
    """For each label: the rows that rightly got it, that have it, and that got it.

    Where a class is a set of labels, ``members`` (classes, labels) marks the labels of each.
    """
    if members is None:
        return table.diagonal(), table.sum(axis=1), table[:, :-1].sum(axis=0)
    given = table[:, :-1] @ members
    return (given * members).sum(axis=0), table.sum(axis=1) @ members, given.sum(axis=0)


def macro_f1(table: Array, members: Array | None = None) -> float:
    """The mean F1 of the labels that are true or predicted at least once, as in scikit-learn."""
    right, true, given = label_counts(table, members)
    seen = true + given > 0
    return float((2 * right[seen] / (true + given)[seen]).mean()) if seen.any() else 0.0


def log_loss(true_probabilities: Array) -> float:
    """From the probability that each row gave its true class."""
    return float(-np.log(np.clip(true_probabilities, 1e-15, 1)).mean())


def bins_of(confidence: Array) -> Array:
    bins: Array = np.minimum((confidence * CALIBRATION_BINS).astype(np.int64), CALIBRATION_BINS - 1)
    return bins


def reliability(confidence: Array, right: Array, weights: Array | None = None) -> tuple[Array, Array, Array]:
    """For each bin of equal width that holds a row: its rows, their mean confidence and their accuracy."""
    bins = bins_of(confidence)
    scale = 1 if weights is None else weights
    sizes, sure, hits = (np.bincount(bins, w) for w in (weights, confidence * scale, right * scale))
    return sizes[sizes > 0], sure[sizes > 0] / sizes[sizes > 0], hits[sizes > 0] / sizes[sizes > 0]


def calibration_error(confidence: Array, right: Array, weights: Array | None = None) -> float:
    """The expected gap between the probability of the predicted label and how often that label is right."""
    sizes, sure, hits = reliability(confidence, right, weights)
    return float(sizes @ np.abs(sure - hits) / max(sizes.sum(), 1e-12))
