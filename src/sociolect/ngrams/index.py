"""Find the longest known n-gram at each position of new text.

The first few symbols of an n-gram, its head, fit in one number, which is its exact key. So a position usually
takes one look-up, and no look-up waits for another. A longer n-gram's key is its parent and its last symbol.
"""

from dataclasses import dataclass

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.kernel import bare_kernel, inner, signed
from sociolect.ngrams.lanes import prefetch

_BLOCK = 256  # positions whose look-ups are in flight together


@inner
def _slot(key: int, table: Array) -> int:
    # Unsigned, because the compiler may assume that a signed product never overflows.
    high = np.uint64(key) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)
    return signed(high * np.uint64(len(table)) >> np.uint64(32))


@inner
def _find(key: int, table: Array) -> int:
    """The slot that holds ``key``, or the empty one where it belongs."""
    slot = _slot(key, table)
    while table[slot, 0] != 0 and table[slot, 0] != key:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@inner
def _child_key(node: int, rank: int) -> int:
    return -(node << 31 | rank)


@bare_kernel
def _fill(parent: Array, ranks: Array, depth: Array, bits: int, head: int, keys: Array, table: Array) -> None:
    """``ranks`` is of each node's last symbol. A parent comes before its children."""
    for node in range(1, len(parent)):
        packed = keys[parent[node]] | ranks[node] << bits * (min(depth[node], head) - 1)
        keys[node] = packed if depth[node] <= head else _child_key(signed(parent[node]), ranks[node])
    for node in range(1, len(parent)):
        prefetch(table, 2 * _slot(keys[min(node + 16, len(keys) - 1)], table))
        slot = _find(keys[node], table)
        table[slot, 0], table[slot, 1] = keys[node], node


@bare_kernel
def _match(
    symbols: Array, ranks: Array, bits: int, head: int, table: Array, pending: Array, states: Array
) -> None:
    """The longest known head at each position.

    Each round gives every waiting position one probe, with no branch, and asks for its next slot in advance.
    A row of ``pending`` (_BLOCK, 4) is (position, key, the mask of the key's symbols, slot).
    """
    one, whole, unknown, slots = (1 << bits) - 1, (1 << bits * head) - 1, len(ranks) - 1, len(table) - 1
    following = extent = 0
    for end in range(len(symbols), 0, -_BLOCK):
        waiting = np.uint64(0)
        for at in range(end - 1, max(end - _BLOCK, 0) - 1, -1):
            rank = ranks[np.uint64(min(symbols[np.uint64(at)], unknown))]
            known = whole & -signed(rank != 0)
            following, extent = (following << bits | rank) & known, (extent << bits | one) & known
            slot = _slot(following, table)
            prefetch(table, 2 * slot)
            pending[waiting, 0], pending[waiting, 1], pending[waiting, 2] = at, following, extent
            pending[waiting, 3] = slot
            waiting += np.uint64(1)
        while waiting:
            kept = np.uint64(0)
            for i in range(waiting):
                at, key, mask, slot = pending[i, 0], pending[i, 1], pending[i, 2], pending[i, 3]
                found = table[np.uint64(slot), 0]
                states[np.uint64(at)] = table[np.uint64(slot), 1]
                empty = -signed(found == 0)
                mask >>= bits & empty
                slot = (_slot(key & mask, table) & empty) | ((slot + 1) & slots & ~empty)
                goes_on = signed(found != key)
                prefetch(table, 2 * slot * goes_on)
                pending[kept, 0], pending[kept, 1], pending[kept, 2], pending[kept, 3] = (
                    at,
                    key & mask,
                    mask,
                    slot,
                )
                kept += np.uint64(goes_on)
            waiting = kept


@bare_kernel
def _extend(symbols: Array, ranks: Array, depth: Array, head: int, table: Array, states: Array) -> None:
    """Follow each whole head as far as it goes; ``symbols`` ends with 0."""
    for at in range(len(symbols)):
        node, length = signed(states[at]), head
        while depth[node] == length:
            states[at] = node
            rank = signed(ranks[min(symbols[at + length], len(ranks) - 1)])
            node, length = table[_find(_child_key(node, rank), table), 1], length + 1


@bare_kernel
def _fill_tails(
    parent: Array, depth: Array, bits: int, head: int, keys: Array, table: Array, tails: Array
) -> None:
    for node in range(1, len(parent)):
        key, rank = keys[node] >> bits, -keys[node] & 0x7FFFFFFF
        if depth[node] == head + 1:
            key = keys[parent[node]] >> bits | rank << bits * (head - 1)
        elif depth[node] > head:
            key = _child_key(signed(tails[parent[node]]), rank)
        tails[node] = table[_find(key, table), 1]


@dataclass(frozen=True)
class Index:
    """A hash table over a tree of n-grams."""

    depth: Array
    ranks: Array  # int32: each known symbol's number from 1; the last entry is 0, for all larger symbols
    bits: int  # of a rank
    head: int  # how many ranks fit in a key
    deep: bool  # whether some n-gram is longer than that
    keys: Array  # int64 per node
    table: Array  # int64 (2^m, 2): key, node; zeros where empty

    @classmethod
    def of(cls, parent: Array, last: Array, depth: Array) -> Index:
        known = np.zeros(int(last.max()) + 2, bool)
        known[last[1:]] = True
        ranks = known.cumsum(dtype=np.int32) * known
        bits, longest = max(int(known.sum()).bit_length(), 1), max(int(depth.max()), 1)
        head, keys = min(longest, 62 // bits), np.zeros(len(parent), np.int64)
        table = np.zeros((2 << len(parent).bit_length(), 2), np.int64)
        _fill(parent, ranks[last].astype(np.int64), depth, bits, head, keys, table)
        return cls(depth, ranks, bits, head, longest > head, keys, table)

    def match(self, symbols: Array, states: Array) -> None:
        """Write the node at each position of whole texts to ``states``."""
        pending = np.empty((_BLOCK, 4), np.int64)
        _match(symbols, self.ranks, self.bits, self.head, self.table, pending, states)
        if self.deep:
            _extend(symbols, self.ranks, self.depth, self.head, self.table, states)

    def tails(self, parent: Array) -> Array:
        """For each node, the node without its first symbol, or the root if that is not in the tree."""
        tails = np.zeros_like(parent)
        _fill_tails(parent, self.depth, self.bits, self.head, self.keys, self.table, tails)
        return tails
