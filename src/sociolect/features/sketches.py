"""A small fixed-size sample of what each account posts, from which overlap can be estimated.

A sketch is one-permutation MinHash (Li, Owen and Zhang 2012): hashes fall into bins, and each bin keeps its
least. Two accounts agree in a bin about as often as their sets overlap (the Jaccard index). An entry is 24
bits of hash, 7 bits that tell apart the posts it came from, and the bit RECYCLED. An empty bin is EMPTY.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.kernel import bare_kernel
from sociolect.features.marks import WHOLE, WORDING, Marks, mixed

EMPTY = 0xFFFFFFFF
RECYCLED = 1  # the account used this more than once
FEWEST_POSTS = 5  # with fewer to go on, a match could be one headline or one chain letter
# What is sketched: phrases of the account's own words, whole reposts, and stretches of its fingerprint.
BINS = {"phrases": 256, "reposts": 64, "stretches": 64}
EXAMPLES = 16
_STRETCH_BITS, _LONGEST_STRETCH = 40, 128


@dataclass(frozen=True)
class Sketch:
    """One kind of sketch, for the rows that have FEWEST_POSTS posts of that kind."""

    size: int  # all rows
    rows: Array  # those with a sketch
    entries: Array  # uint32 (rows, bins)
    sources: Array  # int32 (rows, EXAMPLES): the post of its row behind each of the first bins, or -1

    @classmethod
    def joined(cls, parts: Sequence[Sketch]) -> Sketch:
        """The rows of each part, one part after the other."""
        starts = np.cumsum([0, *(part.size for part in parts)])
        return cls(
            int(starts[-1]),
            np.concatenate([part.rows + start for part, start in zip(parts, starts, strict=False)]),
            np.concatenate([part.entries for part in parts]),
            np.concatenate([part.sources for part in parts]),
        )


def sketches_of(
    marks: Marks, offsets: Array, own: Array, reposts: Array, codes: Array, rows: Array
) -> dict[str, Sketch]:
    """Each of BINS for rows of posts. Post p has the tokens ``offsets[p]:offsets[p + 1]``."""
    some = np.flatnonzero(np.diff(rows) >= FEWEST_POSTS)
    spans, singly = np.column_stack([rows[some], rows[some + 1]]), np.arange(len(codes) + 1)
    stretches = np.zeros(len(codes), np.int64)
    _stretches(codes, spans, np.empty(len(codes) + 1, np.int64), stretches)
    whole, wording = marks.keys[:, WHOLE].copy(), marks.keys[:, WORDING].copy()
    inputs = {
        "phrases": (marks.phrases, offsets, own, wording),
        "reposts": (whole, singly, reposts, whole),
        "stretches": (stretches, singly, stretches != 0, stretches),
    }
    sketches = {}
    for kind, bins in BINS.items():
        entries = np.full((len(some), bins), EMPTY, np.uint32)
        sources, posts = np.full((len(some), EXAMPLES), -1, np.int32), np.zeros(len(some), np.int64)
        _sketch(*inputs[kind], spans, entries, sources, posts)
        kept = posts >= FEWEST_POSTS
        sketches[kind] = Sketch(len(rows) - 1, some[kept], entries[kept], sources[kept])
    return sketches


@bare_kernel
def _sketch(
    hashes: Array,
    offsets: Array,
    used: Array,
    tags: Array,
    spans: Array,
    entries: Array,
    sources: Array,
    posts: Array,
) -> None:
    """Fill ``entries`` (rows, 2^k bins), and count in ``posts`` those of each row that have a hash."""
    bins = entries.shape[1]
    for row in range(len(spans)):
        for post in range(spans[row, 0], spans[row, 1]):
            if not used[post]:
                continue
            tag, any_hash = tags[post] >> 16 & 254, False
            for i in range(offsets[post], offsets[post + 1]):
                if hashes[i] == 0:
                    continue
                place, entry, any_hash = hashes[i] >> 8 & (bins - 1), hashes[i] >> 32 & 0xFFFFFF00, True
                least = np.int64(entries[row, place])
                if entry == least & 0xFFFFFF00:
                    entries[row, place] = least | RECYCLED
                elif entry < least:
                    entries[row, place] = entry | tag
                    if place < EXAMPLES:
                        sources[row, place] = post - spans[row, 0]
            posts[row] += any_hash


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
