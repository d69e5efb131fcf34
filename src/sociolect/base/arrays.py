"""Array types and the few helpers that ragged data needs."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]


def offsets_of(lengths: Array) -> Array:
    """Where each run starts, then where the last one ends.

    >>> offsets_of(np.array([2, 0, 3])).tolist()
    [0, 2, 2, 5]
    """
    offsets = np.zeros(len(lengths) + 1, np.int64)
    lengths.cumsum(out=offsets[1:])
    return offsets


def owners_of(offsets: Array) -> Array:
    """The run that each item belongs to.

    >>> owners_of(np.array([0, 2, 2, 3])).tolist()
    [0, 0, 2]
    """
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def ranges(starts: Array, lengths: Array) -> Array:
    """Several ranges, end to end.

    >>> ranges(np.array([5, 1]), np.array([2, 3])).tolist()
    [5, 6, 1, 2, 3]
    """
    offsets = offsets_of(lengths)
    indices: Array = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
    return indices


def extend(values: Array, more: Array) -> None:
    """Append in place, to an array of which there is no view. A large one is remapped and not copied."""
    size = len(values)
    values.resize(size + len(more), refcheck=False)
    values[size:] = more


def run_sums(values: Array, offsets: Array) -> Array:
    """The sum of each run along the first axis; 0 for an empty run.

    >>> run_sums(np.array([1, 2, 3]), np.array([0, 2, 2, 3])).tolist()
    [3, 0, 3]
    """
    totals = np.zeros((len(values) + 1, *values.shape[1:]), np.result_type(values, np.int64))
    values.cumsum(axis=0, out=totals[1:])
    sums: Array = totals[offsets[1:]] - totals[offsets[:-1]]
    return sums


def stretches(offsets: Array, size: int) -> list[tuple[int, int]]:
    """Consecutive runs, grouped into jobs of about ``size`` items. Independent of the thread count.

    >>> stretches(np.array([0, 5, 10, 15, 20]), 10)
    [(0, 2), (2, 4)]
    """
    runs = len(offsets) - 1
    if offsets[-1] - offsets[0] <= size:
        return [(0, runs)]
    cuts = np.searchsorted(offsets, np.arange(offsets[0] + size, offsets[-1], size))
    return list(pairwise(sorted({0, runs, *cuts.tolist()})))
