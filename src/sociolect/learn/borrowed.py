"""Fit with scikit-learn, then keep only arrays, so that loading and scoring need neither it nor pickle."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from math import log
from threading import Lock
from typing import Any

import numpy as np

from sociolect.base.arrays import Array, offsets_of, run_sums
from sociolect.base.errors import InputError, choose
from sociolect.learn.learners import Linear, Problem, Scorer, positive
from sociolect.ngrams.sparse import Sparse
from sociolect.ngrams.table import Table

ABSENT = log(1e-9)  # the score of a class with no training row
_MOST_DENSE_CELLS = 1 << 28
_SGD_LOSSES = {"hinge": "hinge", "log": "log_loss", "modified-huber": "modified_huber"}
_ONE_AT_A_TIME = Lock()


def picked(features: Sparse, columns: Array) -> Sparse:
    """Only these columns, which are sorted, numbered anew. The cost does not grow with the width."""
    if len(columns) == features.width:
        return features
    places = np.searchsorted(columns, features.indices).astype(np.uint32)
    kept = np.append(columns, features.width)[places] == features.indices
    indptr = offsets_of(run_sums(kept, features.indptr))
    return Sparse(indptr, places[kept], features.data[kept], len(columns))


def among_all(scores: Array, present: Array) -> Array:
    """A column for every class, from the scores of those that ``present`` marks."""
    whole = np.repeat(scores.min(axis=1, keepdims=True) + ABSENT, len(present), axis=1)
    whole[:, present] = scores
    return whole


def present_classes(problem: Problem) -> Array:
    """Which classes have a training row of some weight."""
    present: Array = np.bincount(problem.labels, problem.weights, problem.classes) > 0
    return present


def training_rows(problem: Problem, dense: bool = False) -> tuple[Any, Array, Array]:
    """The used columns of the rows that have weight, as scikit-learn takes them; their labels and weights."""
    rows = np.flatnonzero(problem.weights > 0)
    features = problem.matrix(rows).columns(problem.used)
    cells = len(rows) * features.width
    if dense and cells > _MOST_DENSE_CELLS:
        raise InputError(
            f"{len(rows):,} rows of {features.width:,} features are too many for a dense learner. "
            "Keep fewer with select and top, or use a linear learner."
        )
    matrix = features.to_dense() if dense or 2 * len(features.data) >= cells else features.to_scipy()
    return matrix, problem.labels[rows], problem.weights[rows]


def is_trivial(problem: Problem) -> bool:
    """Whether there is one class or no feature, as may happen in an inner fold."""
    return bool(present_classes(problem).sum() < 2 or not problem.used.any())


def prior(problem: Problem) -> Linear:
    """The answer to a trivial problem."""
    sizes = np.bincount(problem.labels, problem.weights, problem.classes) + 1e-9
    return Linear(Table.of([], problem.width, problem.classes), np.log(sizes / sizes.sum()))


@contextmanager
def _iterating() -> Iterator[None]:
    """Warning filters, BLAS threads and liblinear's random numbers all belong to the whole process."""
    from sklearn.exceptions import ConvergenceWarning
    from threadpoolctl import threadpool_limits

    with _ONE_AT_A_TIME, warnings.catch_warnings(), threadpool_limits(1):
        warnings.simplefilter("ignore", ConvergenceWarning)
        yield


def borrow(
    problem: Problem,
    estimator: Any,
    keep: Callable[[Any, Array, Array], Linear | Scorer],
    *,
    dense: bool = False,
    iterates: bool = False,
) -> Linear | Scorer:
    """Fit ``estimator``, then ``keep(estimator, its columns, which classes it saw)``."""
    if is_trivial(problem):
        return prior(problem)
    features, labels, weights = training_rows(problem, dense)
    with _iterating() if iterates else nullcontext():
        estimator.fit(features, labels, sample_weight=weights)
    return keep(estimator, np.flatnonzero(problem.used).astype(np.uint32), present_classes(problem))


def _linear(problem: Problem, estimator: Any) -> Linear | Scorer:
    def keep(fitted: Any, columns: Array, present: Array) -> Linear:
        halves = np.array([-0.5, 0.5]) if present.sum() == 2 else np.ones(1)
        own = iter(fitted.coef_ * halves[:, None])

        def weights(seen: bool) -> Array:
            column = np.zeros((problem.width, 1), np.float32)
            column[columns, 0] = next(own) if seen else 0
            return column

        bias = among_all((fitted.intercept_ * halves)[None], present)[0]
        return Linear(Table.of(map(weights, present), problem.width, problem.classes), bias)

    return borrow(problem, estimator, keep, iterates=True)


def l1_svm(problem: Problem, *, c: float = 1.0) -> Linear | Scorer:
    """A linear SVM whose L1 penalty leaves most weights at 0."""
    from sklearn.svm import LinearSVC

    positive(c=c)
    return _linear(problem, LinearSVC(penalty="l1", dual=False, C=c, tol=1e-3, random_state=problem.seed))


def sgd(problem: Problem, *, loss: str = "hinge", alpha: float = 1e-4, epochs: int = 1000) -> Linear | Scorer:
    """A linear model by stochastic gradient descent. It stops early once the loss stops falling."""
    from sklearn.linear_model import SGDClassifier

    positive(alpha=alpha, epochs=epochs)
    name = choose(_SGD_LOSSES, loss, "loss")
    return _linear(problem, SGDClassifier(name, alpha=alpha, max_iter=epochs, random_state=problem.seed))
