"""Dual coordinate descent for eight one-against-the-rest problems in one pass over the rows.

Hsieh et al. 2008 for the squared hinge, and Yu, Huang and Lin 2011 for the logistic loss.
"""

from math import exp, log

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.kernel import inner, vector_kernel
from sociolect.ngrams.lanes import LANES, aligned, load, multiply_add, prefetch, splat, store
from sociolect.ngrams.sparse import Arrays, Sparse

SQUARED_HINGE, LOGISTIC, SQUARED = range(3)
MOST_EPOCHS = 1000
_CACHED_FEATURES = 1 << 17  # the weights of more must be asked for a row ahead
_NO_GRAM = np.zeros((0, 0), np.float32)
_NO_ROWS = Sparse.of(_NO_GRAM)


@inner
def _step(
    loss: int, dual: float, score: float, target: float, cost: float, square: float
) -> tuple[float, float]:
    """The best signed dual value of one row, given the others; and how far from optimal it was."""
    if loss != LOGISTIC:
        gradient = score - target + dual / (2 * cost)
        best = dual - gradient / (square + 1 / (2 * cost))
        if loss == SQUARED_HINGE and best * target <= 0:
            return 0.0, abs(gradient) * (dual != 0)
        return best, abs(gradient)
    # Solve t + square * cost * sigmoid(t) + rest = 0 for the logit t of the dual's share of its bound. By
    # symmetry take the root at or below 0, where the left side is convex and Newton's steps cannot overshoot.
    share, steep = dual * target / cost, square * cost
    rest = score * target - steep * share
    flipped = steep / 2 + rest < 0
    if flipped:
        rest = -rest - steep
    t = min(0.0, -rest)
    for _ in range(30):
        p = 1 / (1 + exp(-t))
        move = (t + steep * p + rest) / (1 + steep * p * (1 - p))
        t -= move
        if move < 0.05:
            break
    p = 1 / (1 + exp(t if flipped else -t))
    return p * cost * target, 4 * abs(p - share) * (1 + log(1 + steep))


@vector_kernel
def _epoch(
    matrix: Arrays,
    gram: Array,
    order: Array,
    loss: int,
    problems: tuple[Array, Array, Array],
    squares: Array,
    state: tuple[Array, Array, Array],
    slack: Array,
) -> float:
    """One pass over the rows in ``order``; returns the largest violation.

    ``problems`` is (targets, costs, duals), each (rows, LANES); a cost of 0 leaves a row out of that lane.
    ``state`` is (weights, bias, scratch). ``weights`` has a row per feature or, with a Gram matrix, holds
    each row's score. ``slack`` gets how far beyond the margin each row is in its tightest lane.
    """
    indptr, indices, data = matrix
    targets, costs, duals = problems
    weights, bias, lanes = state
    worst = 0.0
    last = len(order) - 1
    for place in range(len(order)):
        row, soon, later = order[place], order[min(place + 2, last)], order[min(place + 4, last)]
        for wide in problems:
            prefetch(wide, later * LANES)
        prefetch(squares, later)
        prefetch(slack, later)
        coming = indices[:0]  # the next row's columns, where their weights are worth asking for
        if not len(gram):
            if len(weights) > _CACHED_FEATURES:
                coming = indices[indptr[order[min(place + 1, last)]] :]
            prefetch(indptr, later)
            for line in range(0, 48, 16):
                prefetch(indices, indptr[soon] + line)
                prefetch(data, indptr[soon] + line)
        at = 0 if len(gram) else row
        columns, values = indices[indptr[at] : indptr[at + 1]], data[indptr[at] : indptr[at + 1]]
        total = load(weights, row * LANES) if len(gram) else splat(0.0)
        for k in range(len(columns)):
            if k < len(coming):
                prefetch(weights, coming[k] * LANES)
            total = multiply_add(splat(values[k]), load(weights, columns[k] * LANES), total)
        store(lanes, 0, total)
        moved, slack[row] = False, np.inf
        for lane in range(LANES):
            score, lanes[lane] = np.float64(lanes[lane] + bias[lane]), 0
            if costs[row, lane] > 0:
                dual, target = duals[row, lane], targets[row, lane]
                best, violation = _step(loss, dual, score, target, costs[row, lane], squares[row] + 1)
                worst = max(worst, violation)
                slack[row] = min(slack[row], score * target - 1 if best == 0 else -1)
                duals[row, lane], lanes[lane] = best, best - dual
                bias[lane] += lanes[lane]
                moved |= abs(best - dual) > 1e-9
        if moved:
            change = load(lanes, 0)
            for k in range(len(columns)):
                at = columns[k] * LANES
                store(weights, at, multiply_add(splat(values[k]), change, load(weights, at)))
            for other in range(len(gram)):
                at = other * LANES
                store(weights, at, multiply_add(splat(gram[row, other]), change, load(weights, at)))
    return worst


@vector_kernel
def _row_squares(matrix: Arrays, squares: Array) -> None:
    for row in range(len(squares)):
        total = np.float32(0)
        for entry in range(np.uint64(matrix[0][row]), np.uint64(matrix[0][row + 1])):
            total += matrix[2][entry] * matrix[2][entry]
        squares[row] = total


def row_squares(rows: Sparse | Array) -> Array:
    """The squared length of each row, from a matrix or its Gram matrix."""
    if not isinstance(rows, Sparse):
        return rows.diagonal().astype(np.float64)
    squares = np.empty(len(rows))
    _row_squares(rows.arrays, squares)
    return squares


def descend(
    rows: Sparse | Array, targets: Array, costs: Array, loss: int, tolerance: float, seed: int
) -> tuple[Array, Array]:
    """Solve up to LANES problems, one per column of ``targets`` and ``costs``, with penalised intercepts.

    Returns the weights (features, problems), or from a Gram matrix the duals (rows, problems); and the
    intercepts.
    """
    count, random = targets.shape[1], np.random.default_rng(seed)
    matrix, gram = (rows, _NO_GRAM) if isinstance(rows, Sparse) else (_NO_ROWS, rows)
    arrays = matrix.arrays if len(matrix) else (np.zeros(2, np.int64), matrix.indices, matrix.data)
    wide = np.zeros((3, len(rows), LANES))
    wide[0, :, :count], wide[1, :, :count] = targets, costs
    state = aligned(len(gram) or matrix.width), np.zeros(LANES), np.zeros(LANES, np.float32)
    squares, slack = row_squares(rows), np.zeros(len(rows))
    active = everyone = np.flatnonzero(costs.any(axis=1))
    for _ in range(MOST_EPOCHS):
        order = random.permutation(active)
        worst = _epoch(arrays, gram, order, loss, (wide[0], wide[1], wide[2]), squares, state, slack)
        if worst <= tolerance and len(active) == len(everyone):
            break
        # Rows well beyond the margin sit out until the rest have converged, and are then checked again.
        shrinks = loss == SQUARED_HINGE and worst > tolerance
        active = active[slack[active] < worst / 4] if shrinks else everyone
    return (wide[2] if len(gram) else state[0])[:, :count], state[1][:count]
