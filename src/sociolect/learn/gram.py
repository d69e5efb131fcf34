"""Inner products between all training rows. With few long rows they are far smaller than the rows."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from sociolect.base.arrays import Array, offsets_of
from sociolect.base.kernel import bare_kernel, signed, vector_kernel
from sociolect.base.threads import in_threads, in_waves, thread_count
from sociolect.learn.learners import Problem
from sociolect.ngrams.lanes import LANES, aligned, load, multiply_add, prefetch, splat, store
from sociolect.ngrams.sparse import Arrays
from sociolect.ngrams.table import DENSE_WEIGHTS

MOST_ROWS = 8000  # a Gram matrix of 256 MB
_DENSE_SHARE = 1 / 7  # a column in more of the rows than this is cheaper in a dense matrix product
DENSE_CELLS = 1 << 25
_BAND = 512  # rows of the dense product in one job; fixed, so that threads change no sum
_AHEAD = 12  # entries between asking for memory and reading it


def suits(problem: Problem) -> bool:
    """Whether the Gram matrix is the cheaper way to the same solution."""
    return suits_sizes(len(problem), problem.sizes.mean())


def suits_sizes(rows: int, entries_per_row: float) -> bool:
    return rows <= MOST_ROWS and entries_per_row > rows / 3


@bare_kernel
def _file(
    chunk: Arrays, first: int, places: Array, dense: Array, seen: tuple[Array, Array], spans: Array
) -> None:
    """Put a frequent column's entry in ``dense``, and append a rare one's to its column in ``seen``.

    ``places`` (features, 2) is (-1 - dense column, 0), or its range so far in ``seen`` (rows, values).
    ``spans`` (entries, 2) starts as zeros; a rare entry gets its column's range, up to and with itself.
    """
    indptr, indices, data = chunk
    rows, values = seen
    for i in range(len(indptr) - 1):
        for entry in range(indptr[i], indptr[i + 1]):
            prefetch(places, 2 * indices[min(entry + 2 * _AHEAD, len(indices) - 1)])
            soon = places[indices[min(entry + _AHEAD, len(indices) - 1)], 1]
            prefetch(rows, soon)
            prefetch(values, soon)
            column, value = indices[entry], data[entry]
            start, end = places[column, 0], places[column, 1]
            if start < 0:
                dense[first + i, -1 - start] = value
            elif value != 0:
                rows[end], values[end] = first + i, value
                spans[entry, 0] = start
                spans[entry, 1] = places[column, 1] = end + 1


@vector_kernel
def _multiply(chunk: Arrays, first: int, seen: tuple[Array, Array], spans: Array, gram: Array) -> None:
    """Multiply each rare entry with its column's earlier ones. Only the lower triangle is written."""
    indptr, _, data = chunk
    rows, values = seen
    for i in range(len(indptr) - 1):
        products = gram[first + i]
        for entry in range(indptr[i], indptr[i + 1]):
            soon, value = spans[min(entry + _AHEAD, len(spans) - 1), 0], data[entry]
            for line in range(2):
                prefetch(rows, soon + 32 * line)
                prefetch(values, soon + 16 * line)
            for k in range(np.uint64(spans[entry, 0]), np.uint64(spans[entry, 1])):
                products[rows[k]] += value * values[k]


@vector_kernel
def _spread(chunk: Arrays, duals: Array, weights: Array) -> None:
    """``weights`` (features, width) += chunk.T @ ``duals`` (rows, width); width is a multiple of LANES."""
    indptr, indices, data = chunk
    width = duals.shape[1]
    for row in range(len(indptr) - 1):
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            value, at = splat(data[entry]), indices[entry] * width
            soon = indices[min(signed(entry) + _AHEAD, len(indices) - 1)] * width
            for lane in range(0, width, LANES):
                prefetch(weights, soon + lane)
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
    frequent = frequent[np.argsort(-df[frequent], kind="stable")[: DENSE_CELLS // n]]
    df[frequent] = 0
    starts = offsets_of(df)
    places = np.column_stack([starts[:-1], starts[:-1]])
    places[frequent, 0] = -1 - np.arange(len(frequent))
    dense, gram = np.zeros((n, len(frequent)), np.float32), np.zeros((n, n), np.float32)
    seen = np.empty(starts[-1], np.uint16), np.empty(starts[-1], np.float32)
    chunks = problem.chunks()
    while wave := list(islice(chunks, 4 * thread_count())):
        jobs = [(c.arrays, int(rows[0]), seen, np.zeros((len(c.data), 2), np.int64)) for rows, c in wave]
        for chunk, first, _, spans in jobs:
            _file(chunk, first, places, dense, seen, spans)
        in_threads(lambda job: _multiply(*job, gram), jobs)

    def complete(start: int) -> None:
        band = slice(start, start + _BAND)
        gram[band, :start] += dense[band] @ dense[:start].T
        gram[:start, band] = gram[band, :start].T
        gram[band, band] += np.tril(gram[band, band], -1).T + dense[band] @ dense[band].T

    in_threads(complete, range(0, n, _BAND)[::-1])
    return gram


def primal_blocks(problem: Problem, duals: Array) -> Iterator[Array]:
    """The weights ``features.T @ duals``, a block of classes at a time. No training row is kept."""
    most = DENSE_WEIGHTS // 2 // max(problem.width, 1) // LANES
    step = max(min(most, -(-duals.shape[1] // LANES // thread_count())), 1) * LANES

    def of_block(first: int) -> Array:
        block = duals[:, first : first + step]
        padded = np.pad(block, ((0, 0), (0, -block.shape[1] % LANES))).astype(np.float32, order="C")
        weights = aligned(problem.width, padded.shape[1])
        for rows, chunk in problem.chunks(np.flatnonzero(block.any(axis=1))):
            _spread(chunk.arrays, padded[rows], weights)
        return weights[:, : block.shape[1]]

    return in_waves(of_block, range(0, duals.shape[1], step))
