"""Views of how an account behaves: its fingerprint (Kosmajac 2020, chapter 3) and measures of its habits."""

import numpy as np

from sociolect.base.arrays import Array, offsets_of
from sociolect.features.diversity import NAMES, diversity
from sociolect.features.posts import Posts
from sociolect.features.timelines import MEASURES, timelines
from sociolect.features.views import Measures, Symbols
from sociolect.ngrams.vocabulary import Vocabulary
from sociolect.text.streams import Stream

MIN_POSTS = 20  # reposts count, blank posts do not


def fingerprint(posts: Posts) -> Symbols:
    """One letter from A to X for each post, in time order; nothing for a row with under MIN_POSTS posts.

    >>> texts = ["Hello", "RT @ann: #news", "@bo see https://example.org"] * 7
    >>> symbols = fingerprint(Posts.of(texts, np.zeros(21, int))).source.symbols
    >>> "".join(map(chr, symbols[:6]))
    'ALWALW'
    """
    lines = timelines(posts)
    sizes, enough = np.diff(lines.rows), has_enough(posts)
    letters = lines.codes[np.repeat(enough, sizes)] + ord("A")
    return Symbols(Stream.of(letters, offsets_of(sizes * enough)), per_row=True)


def has_enough(posts: Posts) -> Array:
    """Which rows have the posts that a fingerprint needs."""
    return np.diff(timelines(posts).rows) >= MIN_POSTS


def fingerprint_diversity(posts: Posts) -> Measures:
    """The five diversity measures over the fingerprint's 1- to 4-grams, all counted together."""
    return _diversity(posts, (1, 4))


def fingerprint_diversity_1_3(posts: Posts) -> Measures:
    return _diversity(posts, (1, 3))


def fingerprint_diversity_2_4(posts: Posts) -> Measures:
    return _diversity(posts, (2, 4))


def behaviour(posts: Posts) -> Measures:
    """Kinds of post, repetition and templating, variety of links and mentions, and rhythm."""
    return Measures(MEASURES, np.where(has_enough(posts)[:, None], timelines(posts).measures, np.nan))


def _diversity(posts: Posts, ngrams: tuple[int, int]) -> Measures:
    return Measures(NAMES, diversity(Vocabulary.learn(fingerprint(posts).source, ngrams)[1]))
