"""Distances between lists of the most frequent n-grams: CNG and rank order.

A profile holds the n-grams that a group has used often enough to trust, and a pair is compared at the
length of its shorter profile. So a small group is neither far from all others nor a drag on their pairs.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.kernel import bare_kernel, vector_kernel
from sociolect.base.threads import in_threads, thread_count
from sociolect.distance.groups import Counts
from sociolect.distance.settings import Setting
from sociolect.features.global_weights import cng_terms

SHORTEST_PROFILE = 300  # a profile of a few letters would look like everyone's
_ABSENT = 2.0**30


@bare_kernel
def _rank(
    totals: tuple[Array, Array, Array],
    limits: tuple[int, int, int],
    slots: Array,
    out: tuple[Array, Array, Array],
) -> None:
    """Counting sort of each row, largest first; equal counts keep their order.

    ``limits`` is (shortest, top, min_count) and ``slots`` has room for the largest count. ``out`` gets the
    columns and relative frequencies, laid out as ``totals``, and per group (length wanted, n-grams at hand).
    """
    indptr, indices, counts = totals
    columns, frequencies, lengths = out
    for group in range(len(indptr) - 1):
        start, end = np.uint64(indptr[group]), np.uint64(indptr[group + 1])
        largest = total = trusted = 0
        for i in range(start, end):
            largest, total = max(largest, counts[i]), total + counts[i]
            trusted += counts[i] >= limits[2]
        for count in range(largest + 1):
            slots[count] = 0
        for i in range(start, end):
            slots[np.uint64(counts[i])] += 1
        lengths[group, 0] = min(max(trusted, limits[0]), limits[1])
        lengths[group, 1] = indptr[group + 1] - indptr[group] - slots[0]
        place = indptr[group]
        for count in range(largest, -1, -1):
            slots[count], place = place, place + slots[count]
        for i in range(start, end):
            at = np.uint64(slots[np.uint64(counts[i])])
            columns[at], frequencies[at] = indices[i], counts[i] / total
            slots[np.uint64(counts[i])] += 1


@vector_kernel
def _compare(
    indptr: Array, ranked: tuple[Array, Array, Array], by_rank: bool, rows: Array, table: Array, out: Array
) -> None:
    """``out[a, b]`` for each a of ``rows`` and b below it. ``table`` (columns, 2) stays at ``_ABSENT``.

    Both distances are 1 less a credit for each shared n-gram, so only one of the two profiles is walked.
    """
    columns, frequencies, lengths = ranked
    for a in rows:
        own = columns[indptr[a] : indptr[a] + min(lengths[a, 0], lengths[a, 1])]
        for rank in range(len(own)):
            table[own[rank], 0], table[own[rank], 1] = rank, frequencies[indptr[a] + rank]
        for b in range(a):
            cut = min(lengths[a, 0], lengths[b, 0])
            other = columns[indptr[b] : indptr[b] + min(cut, lengths[b, 1])]
            theirs, limit, credit = frequencies[indptr[b] :], np.float32(cut), 0.0
            for rank in range(len(other)):
                place, f, g = table[other[rank], 0], table[other[rank], 1], theirs[rank]
                # An eighth of the CNG term, spelled out so that it stays in single precision.
                gap = (f - g) / (f + g)
                loss = abs(place - np.float32(rank)) / limit if by_rank else np.float32(0.5) * gap * gap
                credit += np.float32(place < limit) * (np.float32(1) - loss)
            out[a, b] = out[b, a] = 1 - 2 * credit / (min(cut, len(own)) + len(other))
        for column in own:
            table[column, 0] = _ABSENT


@dataclass(frozen=True)
class Profiles:
    """Either distance over its largest possible value: 0 for equal profiles, 1 for no shared n-gram."""

    counts: Counts
    setting: Setting
    ceiling = 1.0

    @property
    def cost(self) -> float:
        lengths = np.sort(self._whole[2].min(axis=1))[::-1]
        return float(lengths @ np.arange(len(lengths)) + len(self.counts.blocks.data))

    def matrix(self, draws: Array | None = None) -> Array:
        ranked, size = self._whole if draws is None else self._ranked(draws), len(self.counts)
        out, jobs = np.zeros((size, size)), thread_count()

        def work(first: int) -> None:
            table = np.full((self.counts.blocks.width, 2), _ABSENT, np.float32)
            rows = np.arange(first, size, jobs)
            _compare(self.counts.totals.indptr, ranked, self.setting.method == "rank", rows, table, out)

        in_threads(work, range(jobs))
        return out

    def parts(self, a: int, b: int) -> Array:
        columns, frequencies, lengths = self._whole
        cut = lengths[[a, b], 0].min()
        ranks, shares = np.zeros((2, 2, self.counts.blocks.width))
        for side, group in enumerate((a, b)):
            entries = self.counts.totals.indptr[group] + np.arange(min(cut, lengths[group, 1]))
            ranks[side, columns[entries]] = np.arange(len(entries))
            shares[side, columns[entries]] = frequencies[entries]
        held = shares > 0
        parts, both = np.where(held[0] | held[1], 1.0, 0.0), held[0] & held[1]
        by_rank = 2 * np.abs(ranks[0, both] - ranks[1, both]) / cut
        parts[both] = by_rank if self.setting.method == "rank" else cng_terms(*shares[:, both]) / 4
        scaled: Array = parts / held.sum()
        return scaled

    @cached_property
    def _whole(self) -> tuple[Array, Array, Array]:
        return self._ranked(self.counts.everything)

    def _ranked(self, draws: Array) -> tuple[Array, Array, Array]:
        totals = self.counts.resampled(draws)
        size = len(totals[1])
        out = np.empty(size, np.uint32), np.empty(size, np.float32), np.empty((len(self.counts), 2), np.int64)
        limits = SHORTEST_PROFILE, int(self.setting.top or size), int(self.setting.min_count or 1)
        _rank(totals, limits, np.empty(totals[2].max() + 1, np.int64), out)
        return out
