"""Accounts that are near copies of each other, found without comparing all pairs."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.kernel import bare_kernel
from sociolect.features.posts import Posts
from sociolect.features.sketches import EMPTY, FEWEST_POSTS, RECYCLED, Sketch
from sociolect.features.timelines import timelines


@dataclass(frozen=True)
class Likeness:
    """When two sketches are alike. Either test is enough.

    They overlap by ``overlap`` (the Jaccard index), in ``posts`` different posts. Or they overlap less, but
    in what neither account recycles: stock phrases and share-button texts are what strangers share too.
    """

    overlap: float
    posts: int = FEWEST_POSTS


# The second test: in how many posts, and what share of all matches, nothing is recycled.
_FRESH_POSTS, _FRESH_SHARE = 9, 0.65
CLOSE = {"phrases": Likeness(0.4), "reposts": Likeness(0.25, 8), "stretches": Likeness(0.15, 8)}
LOOSE = {"phrases": Likeness(0.04), "reposts": Likeness(0.1), "stretches": Likeness(0.1)}


def account_families(posts: Posts) -> Array:
    """A number for each row, from 0 in order of appearance. Near-identical accounts share one.

    One stock phrase or one viral post is never enough to join two accounts.
    """
    families: Array = np.unique(linked(timelines(posts).sketches, LOOSE), return_inverse=True)[1]
    return families


def linked(
    sketches: Mapping[str, Sketch], rules: Mapping[str, Likeness], ranks: Array | None = None
) -> Array:
    """For each row, the first row that a chain of alike pairs leads to: itself if there is none.

    A row is compared with two others for each bin: the first and the latest that have the same entry there.
    ``ranks`` gives the order in which rows count as first, where that is not the order they come in.
    """
    size = next(iter(sketches.values())).size
    parents, seen = np.arange(size), np.empty(128, np.uint8)
    for kind, rule in rules.items():
        rows, entries = sketches[kind].rows, sketches[kind].entries
        order = np.arange(len(rows)) if ranks is None else np.argsort(ranks[rows])
        table = np.empty((2 << len(rows).bit_length(), 3), np.int32)
        for start in range(0, entries.shape[1], 16):  # a cache line of bins at a time
            for column in np.ascontiguousarray(entries[order, start : start + 16].T):
                table.fill(-1)
                _link(column, order, rows, entries, (rule.overlap, rule.posts), table, seen, parents)
    while not np.array_equal(roots := parents[parents], parents):
        parents = roots
    return parents


@bare_kernel
def _root(parents: Array, row: int) -> int:
    while parents[row] != row:
        parents[row] = parents[parents[row]]
        row = parents[row]
    return row


@bare_kernel
def _alike(a: Array, b: Array, rule: tuple[float, int], seen: Array) -> bool:
    """``seen`` is scratch, with a bit for each way in which a post's tag was met."""
    same = 0
    for i in range(len(a)):
        same += ((a[i] ^ b[i]) < 256) & (a[i] != EMPTY)
    if same < FEWEST_POSTS:
        return False
    for tag in range(len(seen)):
        seen[tag] = 0
    filled = fresh = 0
    for i in range(len(a)):
        filled += a[i] != EMPTY or b[i] != EMPTY
        if a[i] ^ b[i] < 256 and a[i] != EMPTY:
            is_fresh = (a[i] | b[i]) & RECYCLED == 0
            fresh += is_fresh
            seen[a[i] >> 1 & 127] |= 1 | is_fresh << 2
            seen[b[i] >> 1 & 127] |= 2 | is_fresh << 3
    posts_a = posts_b = fresh_a = fresh_b = 0
    for tag in range(len(seen)):
        bits = np.int64(seen[tag])
        posts_a, fresh_a = posts_a + (bits & 1), fresh_a + (bits >> 2 & 1)
        posts_b, fresh_b = posts_b + (bits >> 1 & 1), fresh_b + (bits >> 3)
    if same >= rule[0] * filled and min(posts_a, posts_b) >= rule[1]:
        return True
    return min(fresh_a, fresh_b) >= _FRESH_POSTS and fresh >= _FRESH_SHARE * same


@bare_kernel
def _link(
    column: Array,
    order: Array,
    rows: Array,
    entries: Array,
    rule: tuple[float, int],
    table: Array,
    seen: Array,
    parents: Array,
) -> None:
    """``column`` is one bin of ``entries[order]``. ``table`` holds (hash, first sketch, latest sketch)."""
    for at in range(len(column)):
        if column[at] == EMPTY:
            continue
        sketch, key = order[at], np.int64(column[at] >> 8)
        slot = (key * 0x9E3779B1 >> 16) & (len(table) - 1)
        while table[slot, 0] != key and table[slot, 0] >= 0:
            slot = (slot + 1) & (len(table) - 1)
        if table[slot, 0] < 0:
            table[slot, 0], table[slot, 1] = key, sketch
        else:
            for which in range(1, 2 + (table[slot, 1] != table[slot, 2])):
                other = table[slot, which]
                mine, theirs = _root(parents, rows[sketch]), _root(parents, rows[other])
                if mine != theirs and _alike(entries[sketch], entries[other], rule, seen):
                    parents[max(mine, theirs)] = min(mine, theirs)
        table[slot, 2] = sketch
