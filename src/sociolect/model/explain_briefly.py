"""One line of evidence for each of many authors."""

from collections.abc import Mapping

import numpy as np

from sociolect.base.arrays import Array, owners_of
from sociolect.features.posts import Posts
from sociolect.model.explain_places import Words, counts_of, feature_names, place
from sociolect.model.explain_sums import Shares
from sociolect.model.scoring import Reader
from sociolect.text.chars import CONTENT_MASK, readable

_ITEMS = 5


def evidence_lines(
    posts: Posts, readers: Mapping[str, Reader], shares: Shares, owners: Array
) -> list[str | None]:
    """The words and measures that add most for each owner. ``owners``, one for each row, is sorted."""
    found = [_words(posts, quoted, weights, owners) for quoted, weights in shares.words.items()]
    found += [
        _entries(posts, readers[view], weights, owners)
        for view, weights in shares.entries.items()
        if place(posts, readers[view]) is None
    ]
    items: list[list[str]] = [[] for _ in range(owners[-1] + 1)]
    if found:
        names = [name for part in found for name in part[2]]
        whose, weights = (
            np.concatenate([part[0] for part in found]),
            np.concatenate([part[1] for part in found]),
        )
        best = _strongest(whose, weights)
        for owner, item in zip(whose[best].tolist(), best.tolist(), strict=True):
            items[owner].append(names[item])
    return ["; ".join(own) or None for own in items]


def _strongest(whose: Array, weights: Array) -> Array:
    """The places of each owner's largest positive weights, in order."""
    positive = np.flatnonzero(weights > 0)
    order = positive[np.lexsort((-weights[positive], whose[positive]))]
    firsts: Array = order[np.arange(len(order)) - np.searchsorted(whose[order], whose[order]) < _ITEMS]
    return firsts


def _times(name: str, uses: float) -> str:
    return name if uses == 1 else f"{name} ×{uses:.0f}"


def _words(posts: Posts, quoted: bool, weights: Array, owners: Array) -> tuple[Array, Array, list[str]]:
    words = Words.of(posts, quoted)
    lexicon, numbers = words.distinct
    if posts.settings.mask_content:  # "some content word" tells a reader nothing
        weights = weights * (words.tokens.chars[words.tokens.starts] != CONTENT_MASK)
    width, whose = len(lexicon) + 1, owners[owners_of(posts.rows)][words.texts].astype(np.int64)
    keys, pairs, uses = np.unique(whose * width + numbers, return_inverse=True, return_counts=True)
    # By totals alone, full stops and "the" would head every long history.
    strengths = np.bincount(pairs, weights) / np.sqrt(uses)
    best = _strongest(keys // width, strengths)
    spelled = zip(lexicon.take(keys[best] % width).strings(), uses[best].tolist(), strict=True)
    names = [_times(f"{'quoted ' * quoted}“{readable(word)}”", count) for word, count in spelled]
    return keys[best] // width, strengths[best], names


def _entries(posts: Posts, reader: Reader, weights: Array, owners: Array) -> tuple[Array, Array, list[str]]:
    """Where an owner has several rows, a measure is the mean over them."""
    counts = counts_of(posts, reader)
    whose = owners[owners_of(counts.indptr)].astype(np.int64)
    keys, pairs = np.unique(whose * counts.width + counts.indices, return_inverse=True)
    totals, values = np.bincount(pairs, weights), np.bincount(pairs, np.nan_to_num(counts.data))
    best = _strongest(keys // counts.width, totals)
    names = feature_names(reader, keys[best] % counts.width)
    if reader.vocabulary is None:
        means = values[best] / np.bincount(pairs, np.isfinite(counts.data))[best]
        names = [f"{name} = {mean:.3g}" for name, mean in zip(names, means.tolist(), strict=True)]
    else:
        names = [_times(f"({name})", uses) for name, uses in zip(names, values[best].tolist(), strict=True)]
    return keys[best] // counts.width, totals[best], names
