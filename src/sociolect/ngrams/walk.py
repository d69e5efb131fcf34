"""Look n-grams up in new text, and turn the matches into counts."""

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.kernel import bare_kernel

BLOCK = 512  # positions that advance together; their scratch stays in the first-level cache


@bare_kernel
def _slot(node: int, symbol: int, mask: int) -> int:
    return (node * 0x2545F4914F6CDD1D + symbol * 0x1B03738712FAD5C9) >> 32 & mask


@bare_kernel
def fill_table(parent: Array, last: Array, table: Array) -> None:
    """Open addressing: each row of ``table`` (2^m, 4) is (parent, last symbol, node, has children)."""
    mask = len(table) - 1
    for node in range(1, len(parent)):
        slot = _slot(parent[node], last[node], mask)
        while table[slot, 2]:
            slot = (slot + 1) & mask
        table[slot, 0], table[slot, 1], table[slot, 2] = parent[node], last[node], node
        table[slot, 3] = node + 1 < len(parent) and parent[node + 1] == node


@bare_kernel
def fill_tails(parent: Array, last: Array, table: Array, tails: Array) -> None:
    """For each n-gram, the one without its first symbol. A parent comes before its children."""
    mask = len(table) - 1
    for node in range(1, len(parent)):
        if parent[node]:
            stem = tails[parent[node]]
            slot = _slot(stem, last[node], mask)
            while table[slot, 2] and (table[slot, 0] != stem or table[slot, 1] != last[node]):
                slot = (slot + 1) & mask
            tails[node] = table[slot, 2]


@bare_kernel
def match(symbols: Array, table: Array, pending: Array, states: Array) -> None:
    """The longest known n-gram that starts at each position; ``symbols`` ends with 0.

    A block of positions takes one probe each per round, with no branch, so that the cache misses overlap.
    A row of ``pending`` (BLOCK, 4) is (position, next symbol's position, node so far, slot to probe).
    """
    mask = len(table) - 1
    for base in range(0, len(symbols), BLOCK):
        ahead, found = symbols[base:], states[base:]
        waiting = min(BLOCK, len(ahead))
        for i in range(waiting):
            pending[i, 0], pending[i, 1], pending[i, 2], pending[i, 3] = i, i, 0, _slot(0, ahead[i], mask)
        while waiting:
            kept = np.uint64(0)
            for i in range(waiting):
                position, at, node, slot = pending[i, 0], pending[i, 1], pending[i, 2], pending[i, 3]
                entry = table[slot, 2]
                hit = (table[slot, 0] == node) & (table[slot, 1] == ahead[at]) & (entry != 0)
                goes_on = (hit & (table[slot, 3] != 0)) | ((not hit) & (entry != 0))
                chosen = -np.int64(hit)
                node ^= (node ^ entry) & chosen
                at += hit
                found[position] = node
                fresh = _slot(node, ahead[np.uint32(at)], mask)
                pending[kept, 0], pending[kept, 1], pending[kept, 2] = position, at, node
                pending[kept, 3] = (fresh & chosen) | ((slot + 1) & mask & ~chosen)
                kept += np.uint64(goes_on)
            waiting = np.int64(kept)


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
        for node in states[offsets[row] : offsets[row + 1]]:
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
