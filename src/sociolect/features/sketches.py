"""A small fixed-size sample of what each account posts, from which overlap can be estimated.

A sketch is one-permutation MinHash (Li, Owen and Zhang 2012): hashes fall into bins, and each bin keeps its
least. Two accounts agree in a bin about as often as their sets overlap (the Jaccard index). An entry is 24
bits of hash, then 8 bits that tell apart the posts it came from; an empty bin is EMPTY.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.kernel import bare_kernel
from sociolect.features.marks import WHOLE, WORDING, Marks, mixed

EMPTY = 0xFFFFFFFF
FEWEST_POSTS = 5  # with fewer to go on, a match could be one headline or one chain letter
EXAMPLES = 8
_PHRASE_BINS, _BINS = 256, 64
_STRETCH_BITS, _LONGEST_STRETCH = 40, 128


@dataclass(frozen=True)
class Sketches:
    """Each array has one line for each of ``rows``: those with enough posts to compare."""

    size: int  # all rows
    rows: Array
    phrases: Array  # of the account's own words
    reposts: Array
    stretches: Array  # of the fingerprint
    examples: Array  # for the first EXAMPLES bins of ``phrases``, the post of its row behind it, or -1

    @classmethod
    def joined(cls, parts: Sequence["Sketches"]) -> "Sketches":
        """The rows of each part, one part after the other."""
        starts = np.cumsum([0, *(part.size for part in parts)])
        rows = np.concatenate([part.rows + start for part, start in zip(parts, starts, strict=False)])
        names = ("phrases", "reposts", "stretches", "examples")
        return cls(int(starts[-1]), rows, *(np.concatenate([vars(p)[name] for p in parts]) for name in names))


def sketches_of(marks: Marks, offsets: Array, own: Array, reposts: Array, codes: Array, rows: Array) -> Sketches:
    """Sketches of rows of posts. Post p has the tokens ``offsets[p]:offsets[p + 1]``."""
    some = np.flatnonzero(np.diff(rows) >= FEWEST_POSTS)
    spans, singly = np.column_stack([rows[some], rows[some + 1]]), np.arange(len(codes) + 1)
    stretches = np.zeros(len(codes), np.int64)
    _stretches(codes, spans, np.empty(len(codes) + 1, np.int64), stretches)
    whole, wording = marks.keys[:, WHOLE].copy(), marks.keys[:, WORDING].copy()

    def sketch(hashes: Array, bounds: Array, used: Array, tags: Array, bins: int) -> tuple[Array, Array]:
        least, sources = np.full((len(some), bins), EMPTY, np.uint32), np.full((len(some), EXAMPLES), -1)
        _sketch(hashes, bounds, used, tags, spans, least, sources)
        return least, sources

    phrases, examples = sketch(marks.phrases, offsets, own, wording, _PHRASE_BINS)
    return Sketches(
        len(rows) - 1,
        some,
        phrases,
        sketch(whole, singly, reposts, whole, _BINS)[0],
        sketch(stretches, singly, stretches != 0, stretches, _BINS)[0],
        examples,
    )


@bare_kernel
def _sketch(
    hashes: Array, offsets: Array, used: Array, tags: Array, spans: Array, least: Array, sources: Array
) -> None:
    """Fill ``least`` (rows, 2^k bins). A row with under FEWEST_POSTS posts that have a hash stays empty."""
    bins = least.shape[1]
    for row in range(len(spans)):
        posts = 0
        for post in range(spans[row, 0], spans[row, 1]):
            if not used[post]:
                continue
            tag, any_hash = tags[post] >> 16 & 255, False
            for i in range(offsets[post], offsets[post + 1]):
                place, entry = hashes[i] >> 8 & (bins - 1), (hashes[i] >> 32 & 0xFFFFFF00) | tag
                any_hash |= hashes[i] != 0
                if hashes[i] != 0 and entry < least[row, place]:
                    least[row, place] = entry
                    if place < EXAMPLES:
                        sources[row, place] = post - spans[row, 0]
            posts += any_hash
        if posts < FEWEST_POSTS:
            for place in range(bins):
                least[row, place] = EMPTY


@bare_kernel
def _stretches(codes: Array, spans: Array, bits: Array, hashes: Array) -> None:
    """Hash, from each post on, the shortest stretch of codes that is too varied to be shared by chance.

    The same code again counts for nothing, a return to the one before for one bit, and any other for two.
    Accounts that only ever post links are thus not alike for that alone.
    """
    for row in range(len(spans)):
        first, end = spans[row, 0], spans[row, 1]
        before, bits[first] = -1, 0
        for post in range(first + 1, end):
            bits[post] = bits[post - 1]
            if codes[post] != codes[post - 1]:
                bits[post] += 1 if codes[post] == before else 2
                before = codes[post - 1]
        last = first
        for post in range(first, end):
            while last < end and bits[last] - bits[post] < _STRETCH_BITS:
                last += 1
            if last < end and last - post < _LONGEST_STRETCH:
                digest = 0
                for i in range(post, last + 1):
                    digest = digest * 31 + codes[i] + 1
                hashes[post] = mixed(mixed(digest, 0), 0)
