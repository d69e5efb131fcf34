"""An exact vocabulary of n-grams over any stream of symbols or terms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from sociolect.base.arrays import Array, stretches
from sociolect.base.errors import InputError
from sociolect.base.threads import in_threads, thread_count
from sociolect.ngrams import walk
from sociolect.ngrams.grow import grow
from sociolect.ngrams.index import Index
from sociolect.ngrams.lanes import LANES, aligned
from sociolect.ngrams.lexicon import Lexicon
from sociolect.ngrams.sparse import Sparse
from sociolect.text.streams import Stream, Terms

LONGEST_NGRAM = 64
_JOB_SYMBOLS = 1 << 16


@dataclass(frozen=True)
class Vocabulary:
    """A tree of n-grams in sorted order. Node 0 is the root; every other is its parent plus one symbol.

    The columns of a count matrix are the nodes of at least ``shortest`` symbols.
    """

    parent: Array  # uint32, nodes
    last: Array  # uint32, nodes
    depth: Array  # uint8, nodes
    shortest: int
    lexicon: Lexicon | None = None  # for terms; without one, a symbol is a code point or a code

    @classmethod
    def learn(
        cls,
        source: Stream | Terms,
        ngrams: tuple[int, int],
        *,
        min_df: int = 1,
        min_count: int = 1,
        rows: Array | None = None,
        groups: Array | None = None,
    ) -> tuple[Vocabulary, Sparse]:
        """The n-grams that occur ``min_count`` times and in ``min_df`` groups of rows, and their counts.

        Row r joins the texts ``rows[r]:rows[r + 1]``, and belongs to ``groups[r]``, such as its author.
        By default each text is a row and each row a group.

        >>> vocabulary, counts = Vocabulary.learn(Terms.of([["a", "b", "a"], ["a", "b"]]), (1, 2), min_df=2)
        >>> vocabulary.names(), counts.to_dense().tolist()
        (['a', 'a b', 'b'], [[2.0, 1.0, 1.0], [1.0, 1.0, 1.0]])
        """
        if not 1 <= ngrams[0] <= ngrams[1] <= LONGEST_NGRAM:
            raise InputError(
                f"An n-gram range runs from low to high, within 1 to {LONGEST_NGRAM}; not {ngrams}."
            )
        min_df, min_count = max(int(min_df), 1), max(int(min_count), 1)
        lexicon, stream = (
            _numbered(source, max(min_df, min_count)) if isinstance(source, Terms) else (None, source)
        )
        stream = stream if rows is None else stream.joined(rows)
        nodes, states = grow(stream, int(ngrams[1]), min_df, min_count, groups)
        vocabulary = cls(
            nodes[:, 0].copy(), nodes[:, 1].copy(), nodes[:, 2].astype(np.uint8), ngrams[0], lexicon
        )
        return vocabulary._without_spare_terms(), vocabulary.counts_of(states, stream.offsets)

    @cached_property
    def nodes(self) -> Array:
        """The node of each column."""
        return np.flatnonzero(self.depth >= self.shortest)

    @cached_property
    def longest(self) -> int:
        return int(self.depth.max())

    def __len__(self) -> int:
        return len(self.nodes)

    def stream(self, source: Stream | Terms) -> Stream:
        """``source`` in this vocabulary's symbols."""
        if isinstance(source, Stream):
            return source
        assert self.lexicon is not None
        return self.lexicon.lookup(source)

    def match(self, stream: Stream) -> Array:
        """The node of the longest known n-gram that starts at each position."""
        states, index = np.empty(len(stream.symbols), np.uint32), self._index
        if len(states) <= _JOB_SYMBOLS:
            index.match(stream.symbols, states)
            return states
        jobs = stretches(stream.offsets, _JOB_SYMBOLS)
        spans = [slice(stream.offsets[first], stream.offsets[end]) for first, end in jobs]
        in_threads(lambda span: index.match(stream.symbols[span], states[span]), spans)
        return states

    def summed(self, blocks: Sequence[Array]) -> Array:
        """For ``add_up``: each node's weights plus its prefixes', from (columns, k) blocks side by side."""
        edges = np.cumsum([0, *(block.shape[1] for block in blocks)])
        sums = aligned(len(self.parent), edges[-1] + -edges[-1] % LANES)
        for block, (start, end) in zip(blocks, pairwise(edges), strict=True):
            sums[slice(1, None) if self.shortest == 1 else self.nodes, start:end] = block
        walk.add_prefixes(self.parent, sums)
        return sums

    def add_up(self, summed: Array, source: Stream | Terms, rows: Array | None = None) -> Array:
        """``count(source, rows)`` times the weights behind ``summed``, then columns of 0; but faster."""
        stream = self.stream(source)
        states, offsets = self.match(stream), stream.offsets if rows is None else stream.offsets[rows]
        out = np.zeros((len(offsets) - 1, summed.shape[1]), np.float32)
        if len(states) <= _JOB_SYMBOLS:
            walk.add_rows(states, offsets, summed, out)
        else:
            in_threads(
                lambda job: walk.add_rows(states, offsets[job[0] : job[1] + 1], summed, out[job[0] : job[1]]),
                stretches(offsets, _JOB_SYMBOLS),
            )
        return out

    def count(self, source: Stream | Terms, rows: Array | None = None) -> Sparse:
        """The counts of known n-grams in new texts, with ``rows`` as in ``learn``."""
        stream = self.stream(source)
        return self.counts_of(self.match(stream), stream.offsets if rows is None else stream.offsets[rows])

    def counts_of(self, states: Array, offsets: Array) -> Sparse:
        """The counts of the rows ``states[offsets[r]:offsets[r + 1]]``."""
        jobs = stretches(offsets, _JOB_SYMBOLS)
        if len(jobs) == 1:
            return self._count_job(states, offsets)
        # Pages that are never written cost nothing, so room for the worst case is cheaper than a second copy.
        room = int(np.minimum(np.diff(offsets) * self.longest, len(self)).sum())
        indptr, indices, data = (
            np.zeros(len(offsets), np.int64),
            np.empty(room, np.uint32),
            np.empty(room, np.float32),
        )

        def place(placed: tuple[int, Sparse]) -> None:
            span = slice(placed[0], placed[0] + len(placed[1].data))
            indices[span], data[span] = placed[1].indices, placed[1].data

        wave = 8 * thread_count()
        for some in (jobs[start : start + wave] for start in range(0, len(jobs), wave)):
            parts = in_threads(lambda job: self._count_job(states, offsets[job[0] : job[1] + 1]), some)
            for (first, end), part in zip(some, parts, strict=True):
                indptr[first + 1 : end + 1] = indptr[first] + part.indptr[1:]
            in_threads(place, [(indptr[first], part) for (first, _), part in zip(some, parts, strict=True)])
        return Sparse(indptr, indices[: indptr[-1]], data[: indptr[-1]], len(self))

    def _count_job(self, states: Array, offsets: Array) -> Sparse:
        room = min(int(offsets[-1] - offsets[0]) * self.longest, (len(offsets) - 1) * len(self.parent)) + 1
        indptr, indices, data = (
            np.zeros(len(offsets), np.int64),
            np.empty(room, np.uint32),
            np.empty(room, np.float32),
        )
        try:
            links = self._spare_links.pop()
        except IndexError:
            links = np.column_stack([self.parent, np.zeros_like(self.parent)])
        walk.count_rows(states, offsets, links, self._columns, indptr, indices, data)
        self._spare_links.append(links)
        return Sparse(indptr, indices[: indptr[-1]], data[: indptr[-1]], len(self))

    def symbols(self, columns: Array | None = None) -> Array:
        """(columns, longest): the symbols of each n-gram, then zeros."""
        nodes = self.nodes if columns is None else self.nodes[columns]
        spelled, rows = np.zeros((len(nodes), max(self.longest, 1)), np.uint32), np.arange(len(nodes))
        while len(nodes):
            spelled[rows, self.depth[nodes] - 1] = self.last[nodes]
            nodes = self.parent[nodes]
            rows, nodes = rows[nodes > 0], nodes[nodes > 0]
        return spelled

    def names(self, columns: Array | None = None) -> list[str]:
        """Each n-gram as text: characters run together, terms with a space between."""
        spelled = self.symbols(columns)
        if self.lexicon is None:
            names: list[str] = spelled.view(f"<U{spelled.shape[1]}")[:, 0].tolist()
            return names
        terms = ["", *self.lexicon.strings()]
        return [" ".join([terms[symbol] for symbol in row if symbol]) for row in spelled.tolist()]

    @cached_property
    def tails(self) -> Array:
        """For each node, the node without its first symbol."""
        return self._index.tails(self.parent)

    def pruned(self, keep: Array) -> tuple[Vocabulary, Array]:
        """The columns for which ``keep`` is true, with the prefixes they need; and a mask of them all."""
        needed = np.zeros(len(self.parent), bool)
        needed[0] = needed[self.nodes[keep]] = True
        for depth in range(self.longest, 1, -1):
            needed[self.parent[needed & (self.depth == depth)]] = True
        parent = (np.cumsum(needed) - 1).astype(np.uint32)[self.parent[needed]]
        smaller = replace(self, parent=parent, last=self.last[needed], depth=self.depth[needed])
        return smaller._without_spare_terms(), needed[self.nodes]

    def _without_spare_terms(self) -> Vocabulary:
        """A term that is in no kept n-gram must not be stored: it may be one writer's alone."""
        if self.lexicon is None:
            return self
        used = np.bincount(self.last, minlength=len(self.lexicon) + 1) > 0
        last = (np.cumsum(used) - 1).astype(np.uint32)[self.last]
        return replace(self, last=last, lexicon=self.lexicon.take(np.flatnonzero(used)[1:]))

    @cached_property
    def _index(self) -> Index:
        return Index.of(self.parent, self.last, self.depth)

    @cached_property
    def _columns(self) -> Array:
        counted = self.depth >= self.shortest
        return (np.cumsum(counted) * counted if self.shortest > 1 else counted[:0]).astype(np.uint32)

    @cached_property
    def _spare_links(self) -> list[Array]:
        """Scratch for ``count_rows``: one per thread that has counted, so one text allocates none."""
        return []

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Vocabulary, (self.parent, self.last, self.depth, self.shortest, self.lexicon)


def _numbered(terms: Terms, min_count: int) -> tuple[Lexicon, Stream]:
    """Terms as numbers in sorted order, so that a stored lexicon keeps no trace of any text's word order."""
    lexicon, stream = Lexicon.learn(terms)
    frequent = np.flatnonzero(np.bincount(stream.symbols, minlength=len(lexicon) + 1)[1:] >= min_count) + 1
    strings = lexicon.take(frequent).strings()
    ranked = frequent[sorted(range(len(strings)), key=strings.__getitem__)]
    number = np.zeros(len(lexicon) + 1, np.uint32)
    number[ranked] = np.arange(1, len(ranked) + 1)
    return lexicon.take(ranked), Stream(number[stream.symbols], stream.offsets)
