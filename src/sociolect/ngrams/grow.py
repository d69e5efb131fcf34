"""Find the n-grams that are frequent enough, by sorting positions one symbol at a time.

Positions that start with the same n-gram form one range. A range that is too rare is dropped with all its
extensions, so the work follows the n-grams that are kept. Nothing is hashed, and n-grams come out in order.
"""

import numpy as np

from sociolect.base.arrays import Array, offsets_of, stretches
from sociolect.base.kernel import bare_kernel, inner
from sociolect.base.threads import in_threads, thread_count
from sociolect.text.streams import Stream

_STRIDE_BITS = 5
_SMALLEST_JOB = 1 << 16


@bare_kernel
def _sort_by_symbol(symbols: Array, bounds: Array, order: Array) -> None:
    """Counting sort of all positions. ``bounds`` (symbols + 2) starts as zeros and ends as the ranges."""
    for symbol in symbols:
        bounds[symbol + 2] += 1
    for k in range(2, len(bounds)):
        bounds[k] += bounds[k - 1]
    for position in range(len(symbols)):
        k = symbols[position] + 1
        order[np.uint64(bounds[k])] = position
        bounds[k] += 1


@inner
def _shell_sort(values: Array, count: int) -> None:
    gap = count
    while gap > 1:
        gap = gap * 3 // 8 | 1 if gap > 12 else 1
        for i in range(gap, count):
            value, j = values[i], i
            while j >= gap and values[j - gap] > value:
                values[j] = values[j - gap]
                j -= gap
            values[j] = value


@bare_kernel
def _grow(
    symbols: Array,
    owners: tuple[Array, Array, Array, Array],
    limits: tuple[int, int, int],
    order: tuple[Array, Array],
    stack: Array,
    top: int,
    scratch: tuple[Array, Array, Array],
    nodes: Array,
    states: Array,
) -> int:
    """Depth-first over the ranges on ``stack`` (rows: start, end, depth, parent); returns the node count.

    A range at depth d is in ``order[d % 2]``. ``nodes`` gets (parent, last symbol, depth) from row 1 on, and
    ``states`` the longest kept n-gram at each position. ``owners`` is (row offsets, the row at every 32nd
    position, the group of each row, a stamp per group); ``limits`` is (longest, min_df, min_count).
    """
    offsets, coarse, groups, stamps = owners
    longest, min_df, min_count = limits
    keys, sizes, seen = scratch
    count = visit = 0
    while top:
        top -= 1
        start, end, depth, node = stack[top, 0], stack[top, 1], stack[top, 2], stack[top, 3]
        here, below = order[depth & 1][start:end], order[1 - (depth & 1)]
        last = symbols[np.int64(here[0]) + depth - 1]
        missing = min_df if min_df > 1 else 0
        keep = last > 0 and end - start >= max(min_df, min_count)
        if keep and missing:
            visit += 1
            for position in here:
                row = coarse[np.int64(position) >> _STRIDE_BITS]
                while offsets[row + 1] <= position:
                    row += 1
                missing -= stamps[groups[row]] != visit
                stamps[groups[row]] = visit
                if missing == 0:
                    break
        keep &= missing == 0
        if keep:
            count += 1
            nodes[count, 0], nodes[count, 1], nodes[count, 2] = node, last, depth
            node = count
        if not keep or depth == longest:
            for position in here:
                states[position] = node
            continue
        following, distinct = symbols[depth:], 0
        for i in range(len(here)):
            keys[i] = following[here[i]]
        for i in range(len(here)):
            key = keys[i]
            seen[np.uint64(distinct)] = key
            distinct += sizes[key] == 0
            sizes[key] += 1
        _shell_sort(seen, distinct)
        for k in range(distinct - 1, -1, -1):  # pushed last to first, so popped in order
            size = sizes[seen[k]]
            stack[top, 0], stack[top, 1], stack[top, 2], stack[top, 3] = end - size, end, depth + 1, node
            top += 1
            end -= size
            sizes[seen[k]] = end
        for i in range(len(here)):
            key = keys[i]
            below[np.uint64(sizes[key])] = here[i]
            sizes[key] += 1
        for k in range(distinct):
            sizes[seen[k]] = 0
    return count


@bare_kernel
def _renumber(states: Array, symbols: Array, bases: Array) -> None:
    """Each job numbered its nodes from 1; ``bases`` has the shift for each first symbol."""
    for position in range(len(states)):
        states[position] += bases[symbols[position]] * (states[position] > 0)


def grow(
    stream: Stream, longest: int, min_df: int, min_count: int, groups: Array | None
) -> tuple[Array, Array]:
    """The kept n-grams as rows (parent, last symbol, depth) after a root row, and each position's longest."""
    symbols, offsets = stream.symbols, stream.offsets
    alphabet = int(symbols.max(initial=0)) + 1
    bounds = np.zeros(alphabet + 2, np.int64)
    order = np.empty(len(symbols), np.uint32 if len(symbols) < 2**32 else np.int64)
    _sort_by_symbol(symbols, bounds, order)
    bounds = bounds[:-1]
    row_groups = np.arange(len(offsets) - 1) if groups is None else groups.astype(np.int64)
    coarse = np.searchsorted(offsets, np.arange(0, len(symbols), 1 << _STRIDE_BITS), "right") - 1
    states = np.empty(len(symbols), np.uint32)

    def work(job: tuple[int, int]) -> Array:
        edges = np.unique(bounds[job[0] : job[1] + 1]) - bounds[job[0]]
        own, firsts, widest = (
            order[bounds[job[0]] : bounds[job[1]]],
            len(edges) - 1,
            np.diff(edges).max(initial=0),
        )
        stack = np.empty((firsts + longest * min(widest, alphabet), 4), np.int64)
        stack[:firsts, 0], stack[:firsts, 1], stack[:firsts, 2:] = edges[:-1][::-1], edges[1:][::-1], (1, 0)
        scratch = np.empty(widest, np.uint32), np.zeros(alphabet, np.int64), np.empty(alphabet + 1, np.uint32)
        nodes = np.empty((len(own) * longest // max(min_df, min_count) + 1, 3), np.uint32)
        owners = offsets, coarse, row_groups, np.zeros(row_groups.max(initial=0) + 1, np.int64)
        limits = longest, min_df, min_count
        count = _grow(
            symbols, owners, limits, (np.empty_like(own), own), stack, firsts, scratch, nodes, states
        )
        return nodes[1 : count + 1].copy()

    jobs = stretches(bounds, max(_SMALLEST_JOB, len(symbols) // (8 * thread_count())))
    parts = in_threads(work, jobs)
    shifts = offsets_of(np.array([len(part) for part in parts]))[:-1].astype(np.uint32)
    for part, shift in zip(parts, shifts, strict=True):
        part[:, 0] += shift * (part[:, 0] > 0)
    _renumber(states, symbols, np.repeat(shifts, [last - first for first, last in jobs]))
    return np.concatenate([np.zeros((1, 3), np.uint32), *parts]), states
