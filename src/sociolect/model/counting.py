"""Each view of a dataset, counted once, and the training side of any split of it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from sociolect.base.arrays import Array, offsets_of, owners_of, ranges, run_sums
from sociolect.base.workers import workers
from sociolect.features.posts import Posts
from sociolect.features.tallies import Side
from sociolect.features.views import QUOTED, measures, symbols
from sociolect.features.weighting import every_entry
from sociolect.model.dataset import Dataset
from sociolect.model.merged_counts import count_on, shards_of
from sociolect.model.recipe import View
from sociolect.model.scoring import Reader
from sociolect.ngrams.sparse import Sparse
from sociolect.ngrams.vocabulary import Vocabulary
from sociolect.text.scan import Scanned
from sociolect.text.streams import Stream, Terms


@dataclass(frozen=True)
class Counted:
    """One view of all rows. Its vocabulary is only a superset: each training side cuts it again."""

    reader: Reader
    counts: Sparse
    shared: Stream | None = None  # the posts that several authors have, for taking them out again


def counted(data: Dataset, posts: Posts, view: View) -> Counted:
    """``view`` of ``posts``, which are those of ``data`` under a recipe's text settings."""
    if data.authors is not None:
        view = replace(view, min_df=max(view.min_df, 2))  # nothing that one author alone wrote is stored
    return posts.once((Counted, view, posts.settings, data.attribution), lambda: _count(data, posts, view))


def forget_scans(posts: Posts) -> None:
    """Free the scanned text, which is several times the size of the input."""
    for key in [key for key, value in list(posts.memo.items()) if isinstance(value, Scanned)]:
        posts.memo.pop(key, None)


def scans_apart(view: View) -> bool:
    """Whether the view reads the texts in a way of its own. Such views are best counted last."""
    return view.stream == "cased-chars" or view.stream in QUOTED


def _count(data: Dataset, posts: Posts, view: View) -> Counted:
    if scans_apart(view):
        forget_scans(posts)
    if view.measure:
        made = measures(posts, view.measure)
        return Counted(Reader(view, names=made.names), every_entry(made.values))
    if (elsewhere := workers.get()) and len(shards := shards_of(posts, data.owners)) > 1:
        vocabulary, counts = count_on(elsewhere, posts, data.owners, shards, view)
        copies = _shared(data) if data.unit == "author" else np.zeros(0, np.int64)
        read = symbols(posts.pick(copies, np.arange(len(copies) + 1)), view.stream)
        shared = None if data.unit == "text" or read.per_row else vocabulary.stream(read.source)
        return Counted(Reader(view, vocabulary), counts, shared)
    read = symbols(posts, view.stream)
    vocabulary, counts = Vocabulary.learn(
        read.source,
        (view.ngrams[0], view.ngrams[1]),
        min_df=view.min_df,
        min_count=view.min_count,
        rows=None if read.per_row else posts.rows,
        groups=data.owners,
    )
    if data.unit == "text" or read.per_row:
        return Counted(Reader(view, vocabulary), counts)
    return Counted(Reader(view, vocabulary), counts, vocabulary.stream(_some(read.source, _shared(data))))


def _shared(data: Dataset) -> Array:
    """The texts that occur more than once."""
    return np.flatnonzero(np.bincount(data.keys)[data.keys] > 1)


def _some(source: Stream | Terms, texts: Array) -> Stream | Terms:
    sizes = np.diff(source.offsets)[texts]
    picked = ranges(source.offsets[texts], sizes)
    if isinstance(source, Stream):
        return Stream(source.symbols[picked], offsets_of(sizes))
    return Terms(source.chars, source.starts[picked], source.lengths[picked], offsets_of(sizes))


@dataclass(frozen=True)
class Training:
    """The training side of a split, without whatever also stands on the held-out side."""

    rows: Array
    sides: dict[str, Side]
    dropped: int  # texts


def training_side(data: Dataset, views: Mapping[str, Counted], rows: Array, held: Array) -> Training:
    """``rows``, less every text that also occurs in the rows ``held``."""
    bounds, sizes = data.posts.rows, np.diff(data.posts.rows)
    taken = np.zeros(len(data.keys), bool)
    taken[data.keys[ranges(bounds[held], sizes[held])]] = True
    copies = taken[data.keys] & np.isin(owners_of(bounds), rows)
    lost = run_sums(copies, bounds)
    rows = rows[lost[rows] < sizes[rows]]
    sides = {}
    for name, view in views.items():
        minus = None
        if view.shared is not None and view.reader.vocabulary is not None and lost[rows].any():
            posts = _some(view.shared, np.flatnonzero(copies[_shared(data)]))
            minus = view.reader.vocabulary.count(posts, offsets_of(lost))
        sides[name] = Side(view.counts, rows, data.owners[rows], minus)
    return Training(rows, sides, int(lost.sum()))
