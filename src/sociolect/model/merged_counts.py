"""Count a view on workers: each tallies a shard, the tallies are merged, and each counts its shard again."""

from dataclasses import replace

import numpy as np

from sociolect.base.arrays import Array, offsets_of, stretches
from sociolect.base.workers import Workers
from sociolect.features.posts import Posts
from sociolect.features.tallies import Side
from sociolect.features.views import symbols
from sociolect.model.recipe import View
from sociolect.model.scoring import Reader
from sociolect.ngrams.merge import Tallied, merged
from sociolect.ngrams.sparse import Sparse
from sociolect.ngrams.vocabulary import Vocabulary

SHARD_CHARS = 4 << 20
_MOST_SHARDS = 256


def shards_of(posts: Posts, owners: Array) -> list[Array]:
    """The rows of each shard. ``min_df`` counts owners, so none is in two shards."""
    ends = offsets_of(np.fromiter(map(len, posts.texts), np.int64, len(posts.texts)) + 1)
    sizes = offsets_of(np.bincount(owners, np.diff(ends[posts.rows])).astype(np.int64))
    rows, bounds = np.argsort(owners, kind="stable"), offsets_of(np.bincount(owners))
    cuts = stretches(sizes, max(SHARD_CHARS, int(sizes[-1]) // _MOST_SHARDS))
    return [rows[bounds[first] : bounds[end]] for first, end in cuts if bounds[first] < bounds[end]]


def count_on(
    workers: Workers, posts: Posts, owners: Array, shards: list[Array], view: View
) -> tuple[Vocabulary, Sparse]:
    """What ``Vocabulary.learn`` gives for ``view``."""
    tallied = list(workers.map(_tally, view, ((posts.take(rows), owners[rows]) for rows in shards)))
    vocabulary = merged(tallied, view.ngrams[0], view.min_df, view.min_count)
    del tallied
    counts = Sparse.stacked(
        list(workers.map(Reader.count, Reader(view, vocabulary), map(posts.take, shards)))
    )
    order = np.concatenate(shards)
    return vocabulary, counts if (np.diff(order) > 0).all() else counts.take(np.argsort(order))


def _tally(view: View, shard: tuple[Posts, Array]) -> Tallied:
    posts, owners = shard
    read = symbols(posts, view.stream)
    rows = None if read.per_row else posts.rows
    vocabulary, counts = Vocabulary.learn(read.source, (1, view.ngrams[1]), rows=rows)
    _, groups, totals = replace(Side.of(counts), owners=owners).tallies
    return Tallied(vocabulary, groups, totals)
