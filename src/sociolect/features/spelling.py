"""Spelling as a view of posts: how far words are from their corrections, and the misspellings themselves."""

import numpy as np

from sociolect.base.arrays import Array, run_sums
from sociolect.base.errors import InputError
from sociolect.features.posts import Posts
from sociolect.features.streams import of_terms
from sociolect.features.style import ratio
from sociolect.features.views import Measures, Symbols
from sociolect.text import scanner
from sociolect.text.spelling import UNKNOWN, spelling_deltas


def _deltas(posts: Posts) -> Array:
    """``spelling_deltas`` for each token. Only lower-case words are checked: the others are mostly names."""

    language = posts.settled().language
    if language.split("+")[0] != "en":
        raise InputError(
            f"Spelling is checked in English only, but the texts' language is {language!r}. Leave the "
            'spelling views out of the recipe or, if the texts are English, set language = "en" under [text].'
        )

    def check() -> Array:
        scanned, (words, numbers) = posts.with_content().scanned(), posts.with_content().distinct_tokens()
        checked = (scanned.kinds == scanner.WORD) & (scanned.cases == scanner.LOWER)
        asked = np.flatnonzero(np.bincount(numbers[checked], minlength=len(words)))
        deltas = np.zeros(len(words), np.int8)
        deltas[asked] = spelling_deltas([words[k] for k in asked.tolist()])
        per_token: Array = deltas[numbers] * checked
        return per_token

    return posts.once(("spelling", posts.settings), check)


def misspellings(posts: Posts) -> Symbols:
    """The words that are in no dictionary but near a word that is."""
    scanned = posts.scanned()
    return of_terms(scanned, scanned.tokens.where(_deltas(posts) > 0))


def spelling(posts: Posts) -> Measures:
    """Per word: edits to the corrections (Winkens 2020, 3.1.3), misspellings, and words far from any."""
    scanned, deltas = posts.scanned(), _deltas(posts)
    rows, is_word = scanned.tokens.offsets[posts.rows], posts.with_content().scanned().kinds == scanner.WORD
    sums = np.column_stack([run_sums(some, rows) for some in (deltas.clip(0), deltas > 0, deltas == UNKNOWN)])
    names = "spelling_delta", "misspelled_words", "unknown_words"
    return Measures(names, ratio(sums, run_sums(is_word, rows)[:, None]))
