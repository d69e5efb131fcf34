"""Inner products between all training rows. With few long rows they are far smaller than the rows."""

from collections.abc import Iterator

import numpy as np

from sociolect.base.arrays import Array, offsets_of
from sociolect.base.kernel import vector_kernel
from sociolect.learn.learners import Problem
from sociolect.ngrams.lanes import LANES, load, multiply_add, splat, store
from sociolect.ngrams.sparse import Arrays
from sociolect.ngrams.table import DENSE_WEIGHTS

MOST_ROWS = 8000  # a Gram matrix of 256 MB
_DENSE_SHARE = 1 / 14  # a column in more of the rows than this is cheaper in a dense matrix product
_DENSE_CELLS = 1 << 26


def suits(problem: Problem) -> bool:
    """Whether the Gram matrix is the cheaper way to the same solution."""
    return len(problem) <= MOST_ROWS and problem.sizes.mean() > len(problem) / 3


@vector_kernel
def _add_rows(chunk: Arrays, first: int, places: Array, dense: Array, seen: Arrays, gram: Array) -> None:
    """Put a frequent column's entry in ``dense``; multiply a rare one's with that column's earlier entries.

    ``places`` (features, 2) is (-1 - dense column, 0), or the range of ``seen`` (_, rows, values) filled so far.
    Only the lower triangle of ``gram`` is written.
    """
    indptr, indices, data = chunk
    _, rows, values = seen
    for i in range(len(indptr) - 1):
        products, own = gram[first + i], dense[first + i]
        for entry in range(np.uint64(indptr[i]), np.uint64(indptr[i + 1])):
            column, value = indices[entry], data[entry]
            start, end = places[column, 0], places[column, 1]
            if start < 0:
                own[np.uint64(-1 - start)] = value
            elif value != 0:
                rows[np.uint64(end)], values[np.uint64(end)] = first + i, value
                places[column, 1] = end + 1
                for k in range(np.uint64(start), np.uint64(end + 1)):
                    products[rows[k]] += value * values[k]


@vector_kernel
def _spread(chunk: Arrays, duals: Array, weights: Array) -> None:
    """``weights`` (features, width) += chunk.T @ ``duals`` (rows, width); width is a multiple of LANES."""
    indptr, indices, data = chunk
    width = duals.shape[1]
    for row in range(len(indptr) - 1):
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            value, at = splat(data[entry]), indices[entry] * width
            for lane in range(0, width, LANES):
                store(
                    weights,
                    at + lane,
                    multiply_add(value, load(duals, row * width + lane), load(weights, at + lane)),
                )


def frequencies(problem: Problem) -> Array:
    """In how many rows each column occurs; 0 for one that is left out."""
    df: Array = np.concatenate([side.tallies[0] for side in problem.sides]).astype(np.int64) * problem.used
    return df


def gram_matrix(problem: Problem) -> Array:
    """(rows, rows), float32, and the caller's to overwrite."""
    n = len(problem)
    df = frequencies(problem)
    frequent = np.flatnonzero(df > max(n * _DENSE_SHARE, 4))
    frequent = frequent[np.argsort(-df[frequent], kind="stable")[: _DENSE_CELLS // n]]
    df[frequent] = 0
    starts = offsets_of(df)
    places = np.column_stack([starts[:-1], starts[:-1]])
    places[frequent, 0] = -1 - np.arange(len(frequent))
    dense, gram = np.zeros((n, len(frequent)), np.float32), np.zeros((n, n), np.float32)
    seen = starts, np.empty(starts[-1], np.uint16), np.empty(starts[-1], np.float32)
    for rows, chunk in problem.chunks():
        _add_rows(chunk.arrays, int(rows[0]), places, dense, seen, gram)
    del seen
    diagonal = gram.diagonal().copy()
    whole: Array = dense @ dense.T
    whole += gram
    whole += gram.T
    whole[np.diag_indices(n)] -= diagonal
    return whole


def primal_blocks(problem: Problem, duals: Array) -> Iterator[Array]:
    """The weights ``features.T @ duals``, a block of classes at a time. No training row is kept."""
    step = max(DENSE_WEIGHTS // 2 // max(problem.width, 1) // LANES, 1) * LANES
    for first in range(0, duals.shape[1], step):
        block = duals[:, first : first + step]
        padded = np.pad(block, ((0, 0), (0, -block.shape[1] % LANES))).astype(np.float32, order="C")
        weights = np.zeros((problem.width, padded.shape[1]), np.float32)
        for rows, chunk in problem.chunks(np.flatnonzero(block.any(axis=1))):
            _spread(chunk.arrays, padded[rows], weights)
        yield weights[:, : block.shape[1]]
