"""The plain streams: characters, words and tokens."""

import numpy as np

from sociolect.features.posts import Posts
from sociolect.features.views import Symbols
from sociolect.text.scan import Scanned
from sociolect.text.streams import Terms


def of_chars(scanned: Scanned) -> Symbols:
    return Symbols(scanned.stream, scanned.origin if scanned.origin.size else None)


def of_terms(scanned: Scanned, terms: Terms) -> Symbols:
    """``terms``, which are slices of ``scanned``, with the place that each came from."""
    if not scanned.origin.size:
        return Symbols(terms)
    first, last = scanned.origin[0, terms.starts], scanned.origin[1, terms.starts + terms.lengths - 1]
    return Symbols(terms, np.stack([first, last]))


def chars(posts: Posts) -> Symbols:
    return of_chars(posts.scanned())


def cased_chars(posts: Posts) -> Symbols:
    return of_chars(posts.scanned(lowercase=False))


def words(posts: Posts) -> Symbols:
    """Words, numbers and masks."""
    return of_terms(posts.scanned(), posts.scanned().words)


def tokens(posts: Posts) -> Symbols:
    """Words, and also punctuation, emoji and emoticons."""
    return of_terms(posts.scanned(), posts.scanned().tokens)


def quoted_chars(posts: Posts) -> Symbols:
    return of_chars(posts.scanned("quoted"))


def quoted_tokens(posts: Posts) -> Symbols:
    return of_terms(posts.scanned("quoted"), posts.scanned("quoted").tokens)
