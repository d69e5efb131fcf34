"""Copied text says nothing about style, and an impostor must not be the known author again."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sociolect.base.arrays import Array, owners_of, run_sums
from sociolect.corpus.duplicates import near_duplicates
from sociolect.features.posts import Posts
from sociolect.ngrams.vocabulary import Vocabulary
from sociolect.text.streams import Terms

_RUN, _PASSAGE = 8, 100  # words


def copied_words(source: Terms, texts: Terms) -> Array:
    """Which words of ``texts`` are copied: in runs shared with ``source`` that make up much of either."""
    vocabulary, _ = Vocabulary.learn(source, (_RUN, _RUN))
    stream = vocabulary.stream(texts)
    starts = np.delete(vocabulary.depth[vocabulary.match(stream)] == _RUN, stream.offsets[1:] - 1)
    shared = np.zeros(len(starts), bool)
    shared[np.flatnonzero(starts)[:, None] + np.arange(_RUN)] = True
    enough = np.minimum(np.diff(texts.offsets) / 2, min(len(source.starts) / 2, _PASSAGE))
    copied: Array = shared & (run_sums(shared, texts.offsets) >= enough)[owners_of(texts.offsets)]
    return copied


def without_copies(texts: Sequence[str], source: Sequence[str]) -> tuple[list[str], int]:
    """``texts`` without what they copy from ``source``, and the number of words that went."""
    scanned = Posts.of(list(texts), trace=True).scanned()
    words, kept = scanned.words, list(texts)
    copied = copied_words(Posts.of(list(source)).scanned().words, words)
    for text in np.flatnonzero(run_sums(copied, words.offsets)):
        first, end = words.offsets[text : text + 2]
        edges = first + np.flatnonzero(np.diff(copied[first:end], prepend=False, append=False))
        for start, stop in edges.reshape(-1, 2)[::-1]:
            last = words.starts[stop - 1] + words.lengths[stop - 1] - 1
            kept[text] = (
                kept[text][: scanned.origin[0, words.starts[start]]] + kept[text][scanned.origin[1, last] :]
            )
    return kept, int(copied.sum())


def originals(posts: Posts) -> Array:
    """Which texts are no near duplicate of an earlier one, in their writers' own words."""
    firsts: Array = near_duplicates(posts.scanned().texts()) == np.arange(len(posts))
    return firsts


@dataclass(frozen=True)
class Copies:
    """Where a background holds one side of a case."""

    texts: Array  # bool per text
    authors: Array  # bool per author: those with too much of it for a shared quotation

    @classmethod
    def of(cls, source: Sequence[str], background: Terms, owners: Array) -> Copies:
        words = Posts.of(list(source)).scanned().words
        copied = run_sums(copied_words(words, background), background.offsets)
        sizes = np.bincount(owners, np.diff(background.offsets))
        enough = np.minimum(np.minimum(sizes, len(words.starts)) / 5, _PASSAGE).clip(1)
        return cls(copied > 0, np.bincount(owners, copied) >= enough)
