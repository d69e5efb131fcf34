"""Near-duplicate texts, by MinHash and banding: no text is compared with more than a few others.

Two texts are near duplicates when they share most of their runs of five characters, leaving aside case,
punctuation, links, mentions and the values of numbers.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from sociolect.base.arrays import Array, stretches
from sociolect.base.kernel import kernel
from sociolect.base.threads import in_threads
from sociolect.text.bulk import composed
from sociolect.text.chars import code_points

SIMILARITY = 0.7
HASHES = 64
_SHINGLE = 5
_JOB_CHARACTERS = 1 << 18
_MULTIPLIERS = np.random.default_rng(0).integers(0, 2**32, HASHES, dtype=np.uint32) | np.uint32(1)


def near_duplicates(texts: Sequence[str | None] | pl.Series, similarity: float = SIMILARITY) -> Array:
    """For each text, the position of the first text of its cluster. A text without words stands alone.

    >>> near_duplicates(["Win 100 coins at https://a.example", "Nice day", "WIN 250 coins at www.b.example"])
    array([0, 1, 0])
    """
    return clusters(signatures(texts), similarity)


def signatures(texts: Sequence[str | None] | pl.Series) -> Array:
    """(texts, HASHES) bytes; the share that two rows have in common estimates their Jaccard similarity.

    Rows do not depend on each other, so batches can be signed apart and stacked.
    """
    points, offsets = code_points(comparable(pl.Series(texts, dtype=pl.String)).to_list())
    signed = np.zeros((len(offsets) - 1, HASHES), np.uint8)
    in_threads(
        lambda job: _sign(points, offsets[job[0] : job[1] + 1], _MULTIPLIERS, signed[job[0] : job[1]]),
        stretches(offsets, _JOB_CHARACTERS),
    )
    return signed


def comparable(texts: pl.Series) -> pl.Series:
    """Texts without what differs between copies."""
    bare = composed(texts.fill_null("").str.to_lowercase())
    bare = bare.str.replace_all(r"^rt @\w+|https? ?: ?//\S*|www\.\S+|@\w[\w.@]*", " ")
    bare = bare.str.replace_all(r"\p{N}+", "0").str.replace_all(r"[\p{P}\s]{2,}|[\p{P}\s--[ ]]", " ")
    return bare.str.strip_chars()


def clusters(signed: Array, similarity: float = SIMILARITY) -> Array:
    """For each signature, the position of the first one of its cluster."""
    parents = np.arange(len(signed))
    bands = signed.view(np.uint32)
    worded = np.flatnonzero(bands.any(axis=1)).view(np.uint64)
    for band in range(bands.shape[1]):
        keys = bands[worded, band].astype(np.uint64)
        keys <<= np.uint64(32)
        keys |= worded
        keys.sort()
        _link(keys, signed, int(np.ceil(similarity * HASHES)), parents)
    while not np.array_equal(above := parents[parents], parents):
        parents = above
    return parents


@kernel
def _sign(points: Array, offsets: Array, multipliers: Array, signed: Array) -> None:
    """One byte of the least value of each hash over a text's shingles. An empty text stays all zeros."""
    least = np.empty(HASHES, np.uint32)
    for text in range(len(signed)):
        start, end = offsets[text], offsets[text + 1]
        if start == end:
            continue
        least[:] = 0xFFFFFFFF
        for at in range(start, max(start + 1, end - _SHINGLE + 1)):
            mixed = np.uint64(0)
            for point in range(at, min(at + _SHINGLE, end)):
                mixed = (mixed ^ (mixed >> np.uint64(29)) ^ np.uint64(points[point])) * np.uint64(
                    0x9E3779B97F4A7C15
                )
            shingle = np.uint32(mixed >> np.uint64(32))
            for row in range(HASHES):
                least[row] = min(least[row], np.uint32(shingle * multipliers[row]))
        for row in range(HASHES):
            signed[text, row] = least[row] % 255 + 1


@kernel
def _link(keys: Array, signed: Array, needed: int, parents: Array) -> None:
    """Join each text to the first and the last one before it in its bucket, if their signatures agree.

    ``keys`` are sorted, with the bucket in the high half and the text in the low half. A root is always the
    earliest text of its cluster.
    """
    first = 0
    for at in range(1, len(keys)):
        if keys[at] >> np.uint64(32) != keys[at - 1] >> np.uint64(32):
            first = at
            continue
        for other in (first, at - 1):
            a, b = np.int64(keys[at]) & 0xFFFFFFFF, np.int64(keys[other]) & 0xFFFFFFFF
            agreed = 0
            for row in range(HASHES):
                agreed += signed[a, row] == signed[b, row]
            if agreed >= needed:
                while parents[a] != a:
                    parents[a] = parents[parents[a]]
                    a = parents[a]
                while parents[b] != b:
                    parents[b] = parents[parents[b]]
                    b = parents[b]
                parents[max(a, b)] = min(a, b)
