"""One vocabulary from those of several shards: the same as learning it from all their texts at once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sociolect.base.arrays import Array
from sociolect.ngrams.lexicon import Lexicon
from sociolect.ngrams.vocabulary import Vocabulary


@dataclass(frozen=True)
class Tallied:
    """Every n-gram of a shard, from length 1. No group of rows may be in two shards."""

    vocabulary: Vocabulary
    groups: Array  # for each column, in how many groups it occurs
    totals: Array  # and how often


def merged(shards: Sequence[Tallied], shortest: int, min_df: int, min_count: int) -> Vocabulary:
    """The n-grams that are frequent enough in all shards together."""
    lexicon, symbols = _common_symbols([shard.vocabulary for shard in shards])
    # For each shard's nodes, the place among the kept n-grams of the same length, or -1.
    places = [np.append(0, np.full(len(shard.vocabulary), -1)) for shard in shards]
    levels = []
    for depth in range(1, max(shard.vocabulary.longest for shard in shards) + 1):
        nodes, keys, tallies = [], [], []
        for shard, place, last in zip(shards, places, symbols, strict=True):
            own = np.flatnonzero(shard.vocabulary.depth == depth)
            own = own[place[shard.vocabulary.parent[own]] >= 0]
            nodes.append(own)
            keys.append(place[shard.vocabulary.parent[own]] << 32 | last[own])
            tallies.append(np.stack([shard.groups[own - 1], shard.totals[own - 1]]))
        distinct, which = _distinct(np.concatenate(keys))
        groups, totals = (np.bincount(which, row, len(distinct)) for row in np.hstack(tallies))
        kept = (groups >= min_df) & (totals >= min_count)
        found = np.where(kept, np.cumsum(kept) - 1, -1)[which]
        for place, own, new in zip(
            places, nodes, np.split(found, np.cumsum(list(map(len, nodes)))), strict=False
        ):
            place[own] = new
        levels.append(distinct[kept])
    whole = Vocabulary(*_tree(levels), 1, lexicon)
    return replace(whole.pruned(np.ones(len(whole), bool))[0], shortest=shortest)


def _distinct(keys: Array) -> tuple[Array, Array]:
    """As ``np.unique`` with its inverse, but by a merge sort: each shard's keys are in order already."""
    order = np.argsort(keys, kind="stable")
    first = np.diff(keys[order], prepend=-1) > 0
    which = np.empty(len(keys), np.int64)
    which[order] = np.cumsum(first) - 1
    return keys[order[first]], which


def _common_symbols(vocabularies: list[Vocabulary]) -> tuple[Lexicon | None, list[Array]]:
    """One lexicon, if the symbols are terms, and each node's last symbol in it."""
    if vocabularies[0].lexicon is None:
        return None, [vocabulary.last for vocabulary in vocabularies]
    own = [vocabulary.lexicon.strings() for vocabulary in vocabularies if vocabulary.lexicon is not None]
    numbers = {term: number for number, term in enumerate(sorted(set().union(*own)), 1)}
    tables = (np.array([0, *map(numbers.__getitem__, terms)], np.uint32) for terms in own)
    return Lexicon.of(list(numbers)), [table[v.last] for table, v in zip(tables, vocabularies, strict=True)]


def _tree(levels: list[Array]) -> tuple[Array, Array, Array]:
    """Parents, last symbols and depths in depth-first order, from each length's sorted keys."""
    sizes = [np.ones(len(keys), np.int64) for keys in levels]  # of the subtree under each node
    for at in range(len(levels) - 1, 0, -1):
        sizes[at - 1] += np.bincount(levels[at] >> 32, sizes[at], len(levels[at - 1])).astype(np.int64)
    count = 1 + sum(map(len, levels))
    parent, last, depth = np.zeros(count, np.uint32), np.zeros(count, np.uint32), np.zeros(count, np.uint8)
    nodes = np.zeros(1, np.int64)
    for length, (keys, size) in enumerate(zip(levels, sizes, strict=True), 1):
        above, before = keys >> 32, np.cumsum(size) - size
        parents = nodes[above]
        nodes = parents + 1 + before - before[np.searchsorted(above, above)]
        parent[nodes], last[nodes], depth[nodes] = parents, keys & 0xFFFFFFFF, length
    return parent, last, depth
