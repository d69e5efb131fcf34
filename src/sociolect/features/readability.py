"""Reading ease for English (Flesch) and Spanish (Fernández Huerta), as in Kosmajac 2020, 3.5."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from sociolect.base.arrays import Array, run_sums
from sociolect.features.posts import Posts
from sociolect.features.style import COUNTS, ratio, style_counts
from sociolect.features.views import Measures
from sociolect.text.scanner import WORD

_CONSONANT = "[bcdfghjklmnpqrstvwxz]"
# An e that is not spoken: "make", "makes", "played", "lately"; but not "table", "boxes", "wanted".
_SILENT_E = (
    r"[aeiouy](?:[^aeiouy]*[^aeiouylr]|ll?|rr?|[rw]l)e$"
    r"|[aeiouy](?:[^aeiouy]*[^aeiouylrsxzcgh]|ll?|rr?|[rw]l|th)es$"
    r"|[aeiouy](?:[^aeiouy]*[^aeiouylrtd]|ll?|rr?|[rw]l)ed$"
    rf"|[aeiouy]{_CONSONANT}e(?:ly|ments?|ful|less|ness|thing|times?)$|[aeiouyn][gq]ue[sd]?$"
)
# A syllable that vowel groups miss: "radio", "actual", "playing", "player", "racism", "didn't".
_HIDDEN = (
    r"[^ctsgxln]i[ao]|[^qg]ua|[aeiouy]ing|[aeiou]y[aou]|[aeiou]yer|[^aeiou]ie(?:r|t|st$)|sms?$|[dsv]n't$"
)


def _english(word: pl.Expr) -> pl.Expr:
    word = word.str.replace_all("’", "'", literal=True).str.replace("'(?:s|re|ve|ll|d)$", "")
    groups = word.str.count_matches("[aeiouyàáâäèéêëíïóôöúü]+")
    return groups + word.str.count_matches(_HIDDEN) - word.str.contains(_SILENT_E)


def _spanish(word: pl.Expr) -> pl.Expr:
    """Each strong or stressed vowel, with the weak ones beside it; or a run of weak vowels alone."""
    return word.str.count_matches("[iuü]*[aeoáéóíú](?:[iuü]+|y$)?|[iuü]+y?")


@dataclass(frozen=True)
class Formula:
    """Ease is ``base`` less so much for each word of the mean sentence and each syllable of the mean word."""

    name: str
    base: float
    per_word: float
    per_syllable: float
    count: Callable[[pl.Expr], pl.Expr]

    def syllables(self, words: pl.Series) -> Array:
        """By rules of spelling, for words in lower case; at least 1.

        >>> FORMULAS["es"].syllables(pl.Series(["ciudad", "país", "poeta", "buey"])).tolist()
        [2, 2, 3, 1]
        """
        return words.to_frame().select(self.count(pl.first()).clip(1)).to_series().to_numpy()

    def ease(self, syllables: Array, counts: Array) -> Array:
        """For each row, from its syllables and its ``style_counts``."""
        words, sentences = (counts[:, COUNTS.index(name)] for name in ("words", "sentences"))
        return (
            self.base - self.per_word * ratio(words, sentences) - self.per_syllable * ratio(syllables, words)
        )


FORMULAS = {
    "en": Formula("flesch", 206.835, 1.015, 84.6, _english),
    "es": Formula("fernandez_huerta", 206.84, 1.02, 60.0, _spanish),
}


def readability(posts: Posts) -> Measures:
    """Both scores, whatever the language: a learner can use either. Higher is easier.

    >>> round(float(readability(Posts.of(["The cat sat on the mat."])).values[0, 0]), 1)
    116.1
    """
    scanned, (words, numbers) = posts.with_content().scanned(), posts.with_content().distinct_tokens()
    rows, column = scanned.tokens.offsets[posts.rows], pl.Series(words, dtype=pl.String)
    scores = [
        formula.ease(
            run_sums(formula.syllables(column)[numbers] * (scanned.kinds == WORD), rows), style_counts(posts)
        )
        for formula in FORMULAS.values()
    ]
    return Measures(tuple(formula.name for formula in FORMULAS.values()), np.column_stack(scores))
