"""Turn the longest n-gram at each position into counts, or straight into sums of weights."""

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.kernel import bare_kernel, vector_kernel
from sociolect.ngrams.lanes import LANES, load, multiply_add, prefetch, splat, store

_AHEAD = 24  # positions between asking for a node and reading it


@bare_kernel
def count_rows(
    states: Array, offsets: Array, links: Array, columns: Array, indptr: Array, indices: Array, data: Array
) -> None:
    """Count each position's n-gram and all its prefixes, for the rows ``states[offsets[r]:offsets[r + 1]]``.

    ``links`` (nodes, 2) is (parent, 0): the second column is scratch and is left as zeros. ``columns`` maps a
    node to its column + 1, or 0 if it is too short; if it is empty, every node counts.
    """
    filled = np.uint64(0)
    for row in range(len(offsets) - 1):
        first = end = filled
        for at in range(offsets[row], offsets[row + 1]):
            prefetch(links, 2 * states[np.uint64(min(at + _AHEAD, len(states) - 1))])
            node = states[np.uint64(at)]
            while node:
                indices[end] = node
                end += np.uint64(links[node, 1] == 0)
                links[node, 1] += 1
                node = links[node, 0]
        for entry in range(first, end):
            node = indices[entry]
            column = columns[node] if len(columns) else node
            indices[filled], data[filled] = column - 1, links[node, 1]
            links[node, 1] = 0
            filled += np.uint64(column != 0)
        indptr[row + 1] = filled


@vector_kernel
def add_prefixes(parent: Array, sums: Array) -> None:
    """Add to each row of ``sums`` (nodes, a multiple of LANES) those of its node's prefixes."""
    width = sums.shape[1]
    for node in range(1, len(parent)):
        for lane in range(0, width, LANES):
            own, above = load(sums, node * width + lane), load(sums, parent[node] * width + lane)
            store(sums, node * width + lane, multiply_add(splat(1.0), own, above))


@vector_kernel
def add_rows(states: Array, offsets: Array, sums: Array, out: Array) -> None:
    """Add to ``out[r]`` the row of ``sums`` for each of ``states[offsets[r]:offsets[r + 1]]``."""
    width = sums.shape[1]
    for row in range(len(offsets) - 1):
        for start in range(offsets[row], offsets[row + 1], 128):  # short runs lose no precision
            for lane in range(0, width, LANES):
                total = splat(0.0)
                for at in range(start, min(start + 128, offsets[row + 1])):
                    prefetch(sums, states[np.uint64(min(at + _AHEAD, len(states) - 1))] * width + lane)
                    total = multiply_add(splat(1.0), load(sums, states[np.uint64(at)] * width + lane), total)
                place = row * width + lane
                store(out, place, multiply_add(splat(1.0), total, load(out, place)))
