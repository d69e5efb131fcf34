"""The multi-class SVM of Crammer and Singer (2001), by the sequential dual method of Keerthi et al. (2008).

All classes are solved together, but their weights are never all held at once. Few long rows are solved from
their Gram matrix. Otherwise only the commonest features have weights, and the rest act through the duals.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.kernel import vector_kernel
from sociolect.base.threads import in_waves
from sociolect.features.selection import largest
from sociolect.learn import gram
from sociolect.learn.descent import row_squares
from sociolect.learn.learners import Linear, Problem, positive
from sociolect.ngrams.lanes import LANES, load, multiply_add, splat, store
from sociolect.ngrams.sparse import Arrays, Sparse
from sociolect.ngrams.table import DENSE_WEIGHTS, Table

# The limit on passes is this over the tolerance. Copies of one text under two labels would take thousands of
# passes, in which their duals grow in opposite directions and the weights stay where they are.
_PATIENCE = 10
_FEWEST_VISITS = 8  # a call costs as much as this many rows

# (label, cost and squared length of each row; duals (rows, classes); bias; the violation of each row)
_State = tuple[Array, Array, Array, Array, Array, Array]


@vector_kernel
def _solve_row(row: int, state: _State, scores: Array, moved: Array) -> int:
    """Make one row's duals optimal, given its ``scores`` without the bias. They become the changes.

    The duals sum to 0, and none is above 0 but the row's own label's, which is at most the cost: a projection
    onto a simplex. Returns how many classes changed, and lists them in ``moved``.
    """
    labels, costs, squares, all_duals, bias, violations = state
    label, duals, square, classes = labels[row], all_duals[row], squares[row] + 1, len(bias)
    highest, lowest, top, budget = -1e300, 1e300, -1e300, square * costs[row]
    for k in range(classes):
        gradient, room = scores[k] + bias[k] + (k != label), costs[row] * (k == label) - duals[k]
        highest, lowest = max(highest, gradient), min(lowest, gradient if room > 0 else 1e300)
        scores[k] = gradient + square * room
        top = max(top, scores[k])
    violations[row] = highest - lowest
    if violations[row] < 1e-6:
        return 0
    level, before = top - budget, classes + 1
    while True:  # Newton's steps from below, to the level above which the scores add up to the budget
        total, above = 0.0, 0
        for k in range(classes):
            total += scores[k] if scores[k] > level else 0.0
            above += scores[k] > level
        if above >= before or above == 0:
            break
        level, before = (total - budget) / above, above
    count = 0
    for k in range(classes):
        best = costs[row] * (k == label) - max(scores[k] - level, 0.0) / square
        scores[k], duals[k] = best - duals[k], best
        bias[k] += scores[k]
        moved[count] = k
        count += scores[k] != 0
    return count


@vector_kernel
def _gram_epoch(
    order: Array, state: _State, own: Array, moved: Array, products: Array, scores: Array
) -> None:
    """``scores`` (classes, rows) is kept equal to ``duals.T @ products``."""
    for row in order:
        for k in range(len(own)):
            own[k] = scores[k, row]
        similar = products[row]
        for i in range(_solve_row(row, state, own, moved)):
            change, target = np.float32(own[moved[i]]), scores[moved[i]]
            for other in range(len(similar)):
                target[other] += change * similar[other]


@vector_kernel
def _sparse_epoch(
    order: Array, state: _State, own: Array, moved: Array, matrix: Arrays, parts: Arrays, vectors: Array
) -> None:
    """The weights of feature f are ``parts[f] @ vectors``.

    ``vectors`` holds each row's duals, then the weights of each common feature, then one row of scratch.
    """
    indptr, indices, data = matrix
    starts, sources, factors = parts
    rows, width, last = len(indptr) - 1, vectors.shape[1], len(vectors) - 1
    for row in order:
        for lane in range(0, width, LANES):
            total = splat(0.0)
            for entry in range(indptr[row], indptr[row + 1]):
                for part in range(starts[indices[entry]], starts[indices[entry] + 1]):
                    vector = load(vectors, sources[part] * width + lane)
                    total = multiply_add(splat(data[entry] * factors[part]), vector, total)
            store(vectors, last * width + lane, total)
        for k in range(len(own)):
            own[k] = vectors[last, k]
        count = _solve_row(row, state, own, moved)
        for i in range(count):
            vectors[row, moved[i]] = state[3][row, moved[i]]
        for entry in range(indptr[row], indptr[row + 1] if count else 0):
            part = starts[indices[entry]]
            if part < starts[indices[entry] + 1] and sources[part] >= rows:
                for i in range(count):
                    vectors[sources[part], moved[i]] += data[entry] * own[moved[i]]


def _parts(matrix: Sparse, common: Array) -> Sparse:
    """For a common feature, its own vector; for any other, its value in each row that has it."""
    from scipy.sparse import csr_matrix, hstack

    rare = matrix.with_data(np.where(common[matrix.indices], np.float32(0), matrix.data)).to_scipy().T.tocsr()
    rare.eliminate_zeros()
    columns = np.flatnonzero(common)
    own = csr_matrix(
        (np.ones(len(columns), np.float32), (columns, np.arange(len(columns)))), (len(common), len(columns))
    )
    return Sparse.of(hstack([rare, own], "csr"))


def _duals(problem: Problem, c: float, tolerance: float) -> Array:
    epoch: Callable[..., None]
    if gram.suits(problem):
        products = gram.gram_matrix(problem)
        epoch, squares = _gram_epoch, row_squares(products)
        held: tuple[Any, ...] = products, np.zeros((problem.classes, len(problem)), np.float32)
    else:
        matrix, width = problem.matrix(), problem.classes + -problem.classes % LANES
        common = largest(gram.frequencies(problem), max(DENSE_WEIGHTS // width, 1)) & problem.used
        vectors = np.zeros((len(problem) + common.sum() + 1, width), np.float32)
        epoch, squares = _sparse_epoch, row_squares(matrix)
        held = matrix.arrays, _parts(matrix, common).arrays, vectors
    duals, violations = np.zeros((len(problem), problem.classes)), np.zeros(len(problem))
    costs = c * problem.weights.astype(np.float64)
    state = problem.labels.astype(np.int64), costs, squares, duals, np.zeros(problem.classes), violations
    scratch = np.zeros(problem.classes), np.zeros(problem.classes + 1, np.int64)
    random = np.random.default_rng(problem.seed)
    everyone, visits = np.flatnonzero(costs > 0), 0
    while visits < len(everyone) * _PATIENCE / tolerance:
        # After a pass over all rows, as much work again goes to those that are furthest from optimal.
        active, due = everyone, visits + 2 * len(everyone)
        while len(active) and visits < due:
            epoch(random.permutation(active), state, *scratch, *held)
            if active is everyone and violations.max() <= tolerance:
                return duals
            visits += max(len(active), _FEWEST_VISITS)
            active = active[violations[active] > tolerance / 2]
    return duals


@vector_kernel
def _combine(matrix: Arrays, duals: Array, weights: Array) -> None:
    """``weights`` += ``duals @ matrix``, for one class."""
    indptr, indices, data = matrix
    for row in range(len(duals)):
        if duals[row]:
            for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
                weights[indices[entry]] += duals[row] * data[entry]


def _weights(matrix: Sparse, duals: Array) -> Iterator[Array]:
    """One class at a time: a row has duals for only its few rivals."""

    def of_class(label: int) -> Array:
        weights = np.zeros(matrix.width, np.float32)
        _combine(matrix.arrays, duals[:, label].astype(np.float32), weights)
        return weights[:, None]

    return in_waves(of_class, range(duals.shape[1]))


def crammer_singer(problem: Problem, *, c: float = 1.0, tolerance: float = 0.1) -> Linear:
    """As scikit-learn's ``LinearSVC`` with ``multi_class="crammer_singer"``."""
    positive(c=c, tolerance=tolerance)
    duals = _duals(problem, c, tolerance)
    weights = Table.of(_weights(problem.matrix(), duals), problem.width, problem.classes)
    return Linear(weights, duals.sum(axis=0))
