"""Linear SVM, logistic regression and ridge regression, each class against the rest."""

from collections.abc import Iterator

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.threads import in_waves
from sociolect.learn import gram
from sociolect.learn.descent import LOGISTIC, SQUARED, SQUARED_HINGE, descend
from sociolect.learn.learners import Linear, Problem, positive
from sociolect.ngrams.lanes import LANES
from sociolect.ngrams.table import Table

_ROWS_PER_BLOCK = 1500  # the Gram matrix of this many rows costs as much as solving one block without it


def svm(problem: Problem, *, c: float = 1.0, tolerance: float = 0.1) -> Linear:
    """Squared hinge loss, as in scikit-learn's ``LinearSVC``."""
    positive(c=c, tolerance=tolerance)
    return _descended(problem, _signs(problem), c, SQUARED_HINGE, tolerance)


def logistic(problem: Problem, *, c: float = 1.0, tolerance: float = 0.1) -> Linear:
    """As in liblinear: the intercept is penalised like any weight."""
    positive(c=c, tolerance=tolerance)
    return _descended(problem, _signs(problem), c, LOGISTIC, tolerance)


def ridge(problem: Problem, *, alpha: float = 1.0, tolerance: float = 0.1) -> Linear:
    """Least squares on each class's indicator, centred and scaled to unit variance.

    The scaling gives a rare class as much say as a common one, with no weight on any row.
    """
    positive(alpha=alpha, tolerance=tolerance)
    signs = _signs(problem)
    targets = (signs - signs.mean(axis=0)) / np.maximum(signs.std(axis=0), 1e-9)
    if not gram.suits(problem):
        return _descended(problem, targets, 1 / (2 * alpha), SQUARED, tolerance)
    from scipy.linalg import cho_factor, cho_solve

    products = gram.gram_matrix(problem)
    floor = 1e-5 * products.diagonal().max()  # keeps duplicate rows factorable in single precision
    products[np.diag_indices(len(problem))] += np.maximum(alpha / np.maximum(problem.weights, 1e-20), floor)
    factor = cho_factor(products.T, overwrite_a=True, check_finite=False)
    solved = cho_solve(
        factor, np.column_stack([targets, np.ones(len(problem))]).astype(np.float32), check_finite=False
    )
    bias = solved[:, :-1].sum(axis=0) / solved[:, -1].sum()  # the free intercept makes the duals sum to 0
    return _linear(problem, gram.primal_blocks(problem, solved[:, :-1] - solved[:, -1:] * bias), bias)


def _signs(problem: Problem) -> Array:
    """+1 or -1 for each row and class. Two classes are one problem."""
    classes = np.arange(problem.classes)[problem.classes == 2 :]
    return np.where(problem.labels[:, None] == classes, np.float32(1), np.float32(-1))


def _descended(problem: Problem, targets: Array, c: float, loss: int, tolerance: float) -> Linear:
    # Rows of unit length converge in about eight passes. With few classes, those cost less than the products.
    quick = all(how.norm == "l2" for how in problem.weightings)
    blocks = -(-targets.shape[1] // LANES)
    dual = gram.suits(problem) and not (quick and len(problem) > _ROWS_PER_BLOCK * blocks)
    rows = gram.gram_matrix(problem) if dual else problem.matrix()
    bias = np.zeros(targets.shape[1])

    def solve(first: int) -> Array:
        block = targets[:, first : first + LANES]
        costs = np.broadcast_to(c * problem.weights[:, None], block.shape)
        solution, bias[first : first + LANES] = descend(rows, block, costs, loss, tolerance, problem.seed)
        return solution

    solutions = in_waves(solve, range(0, targets.shape[1], LANES))
    return _linear(
        problem, gram.primal_blocks(problem, np.hstack(list(solutions))) if dual else solutions, bias
    )


def _linear(problem: Problem, blocks: Iterator[Array], bias: Array) -> Linear:
    """``bias`` is read only after ``blocks`` is spent."""
    if problem.classes == 2:
        halves = np.array([-0.5, 0.5], np.float32)
        return Linear(Table.of((block * halves for block in blocks), problem.width, 2), bias * halves)
    return Linear(Table.of(blocks, problem.width, problem.classes), bias)
