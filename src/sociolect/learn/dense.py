"""Nearest neighbours, Gaussian naive Bayes and a small network, kept as plain arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.errors import InputError
from sociolect.learn.borrowed import ABSENT, among_all, borrow, picked, present_classes, training_rows
from sociolect.learn.learners import Linear, Problem, Scorer, positive
from sociolect.ngrams.lanes import LANES
from sociolect.ngrams.sparse import Sparse
from sociolect.ngrams.table import DENSE_WEIGHTS, Table

_BLOCK_CELLS = 1 << 20


def _by_blocks(score: Callable[[Sparse], Array], features: Sparse, cells_per_row: int) -> Array:
    step = max(_BLOCK_CELLS // max(cells_per_row, 1), 1)
    starts = range(0, max(len(features), 1), step)
    return np.concatenate([score(features.span(start, min(start + step, len(features)))) for start in starts])


@dataclass(frozen=True)
class Neighbours:
    columns: Array  # uint32, sorted
    rows: Array  # float32 (rows, columns): the training side's measures
    labels: Array  # per row, among the classes present
    weights: Array  # per row: its vote
    present: Array  # bool per class
    k: int

    def scores(self, features: Sparse) -> Array:
        rows, classes = self.rows.astype(np.float64), int(self.present.sum())
        halves = (rows**2).sum(axis=1) / 2

        def score(block: Sparse) -> Array:
            nearest = np.argpartition(halves - block.to_dense() @ rows.T, self.k - 1, axis=1)[:, : self.k]
            votes = np.zeros((len(block), classes))
            np.add.at(votes, (np.arange(len(block))[:, None], self.labels[nearest]), self.weights[nearest])
            # One more neighbour, shared by all classes, keeps every logarithm finite.
            logs: Array = np.log(votes / votes.sum(axis=1, keepdims=True) + 1 / (self.k * classes))
            return logs

        return among_all(_by_blocks(score, picked(features, self.columns), len(rows)), self.present)


def knn(problem: Problem, *, k: int = 5) -> Scorer:
    """The weighted votes of the ``k`` nearest training rows."""
    positive(k=k)
    if any(vocabulary is not None for vocabulary in problem.vocabularies):
        raise InputError(
            "The learner 'knn' stores its training rows, and n-grams would give the texts away. "
            "Give it views of measures only."
        )
    (rows, labels, weights), present = training_rows(problem, dense=True), present_classes(problem)
    columns = np.flatnonzero(problem.used).astype(np.uint32)
    return Neighbours(columns, rows, (np.cumsum(present) - 1)[labels], weights, present, min(k, len(rows)))


@dataclass(frozen=True)
class Gaussians:
    columns: Array  # uint32, sorted
    means: Array  # (classes present, columns)
    variances: Array  # the same
    priors: Array  # per class present
    present: Array  # bool per class

    def scores(self, features: Sparse) -> Array:
        precisions = 1 / self.variances
        base = np.log(self.priors) - (np.log(self.variances) + self.means**2 * precisions).sum(axis=1) / 2

        def score(block: Sparse) -> Array:
            rows = block.to_dense().astype(np.float64)
            joint = base + rows @ (self.means * precisions).T - rows**2 @ precisions.T / 2
            # A measure that never varies in a class gives scores in the billions, which would swamp a blend.
            bounded: Array = np.maximum(joint - joint.max(axis=1, keepdims=True), ABSENT)
            return bounded

        return among_all(_by_blocks(score, picked(features, self.columns), len(self.columns)), self.present)


def gaussian_nb(problem: Problem, *, smoothing: float = 1e-9) -> Linear | Scorer:
    """``smoothing`` is the share of the largest variance that is added to every variance."""
    from sklearn.naive_bayes import GaussianNB

    def keep(fitted: Any, columns: Array, present: Array) -> Gaussians:
        variances = np.maximum(fitted.var_.astype(np.float64), 1e-12)
        return Gaussians(columns, fitted.theta_.astype(np.float64), variances, fitted.class_prior_, present)

    positive(smoothing=smoothing)
    return borrow(problem, GaussianNB(var_smoothing=smoothing), keep, dense=True)


@dataclass(frozen=True)
class Network:
    columns: Array  # uint32, sorted
    sizes: Array  # of the input, each hidden layer and the output
    weights: Array  # float32: each layer's (inputs, outputs), flat and end to end, then LANES of padding
    biases: Array  # float32: each layer's, end to end
    present: Array  # bool per class

    def scores(self, features: Sparse) -> Array:
        sizes = self.sizes.tolist()
        first = Table(self.weights[: sizes[0] * sizes[1] + LANES], self.biases[: sizes[1]])

        def score(block: Sparse) -> Array:
            values, at, bias = (
                first.dot(block, np.ones(len(block), np.float32)),
                sizes[0] * sizes[1],
                sizes[1],
            )
            for inputs, outputs in pairwise(sizes[1:]):
                weights = self.weights[at : at + inputs * outputs].reshape(inputs, outputs)
                values = np.maximum(values, 0) @ weights + self.biases[bias : bias + outputs]
                at, bias = at + inputs * outputs, bias + outputs
            return values * np.array([-0.5, 0.5]) if sizes[-1] == 1 else values

        return among_all(_by_blocks(score, picked(features, self.columns), max(sizes[1:])), self.present)


def mlp(
    problem: Problem,
    *,
    layers: Sequence[int] = (100,),
    alpha: float = 1e-4,
    rate: float = 1e-3,
    epochs: int = 200,
) -> Linear | Scorer:
    """Dense ReLU ``layers``, fitted by Adam with the L2 penalty ``alpha``."""
    from sklearn.neural_network import MLPClassifier

    def keep(fitted: Any, columns: Array, present: Array) -> Network:
        sizes = np.array([len(columns), *map(len, fitted.intercepts_)])
        weights = np.concatenate(
            [*(layer.ravel() for layer in fitted.coefs_), np.zeros(LANES)], dtype=np.float32
        )
        return Network(columns, sizes, weights, np.concatenate(fitted.intercepts_, dtype=np.float32), present)

    positive(alpha=alpha, rate=rate, epochs=epochs)
    if not (isinstance(layers, list | tuple) and layers and all(type(n) is int and n > 0 for n in layers)):
        raise InputError(f"The setting layers of 'mlp' takes a list of sizes like [100, 50], not {layers!r}.")
    if int(problem.used.sum()) * layers[0] > DENSE_WEIGHTS:
        raise InputError(
            f"The first layer of 'mlp' would join {problem.used.sum():,} features to {layers[0]} units. "
            "Keep fewer features with select and top, or make the layer smaller."
        )
    network = MLPClassifier(
        tuple(layers), alpha=alpha, learning_rate_init=rate, max_iter=epochs, random_state=problem.seed
    )
    return borrow(problem, network, keep, iterates=True)
