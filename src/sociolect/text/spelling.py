"""English spelling suggestions from symspellpy, once per distinct word."""

from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import Any

import numpy as np

from sociolect.base.arrays import Array

KNOWN, UNKNOWN = 0, -1
_MOST_EDITS, _SHORTEST, _LONGEST = 2, 3, 30
# A rarer word is seldom what the writer meant, and the index takes a second for each 30,000.
_SUGGESTED, _HALVES = 40_000, 3_000
_REMEMBERED = 1 << 20


class _Dictionary:
    def __init__(self) -> None:
        shares: dict[str, float] = {}
        for counts in _word_lists():
            total = sum(counts.values())
            shares |= {word: max(count / total, shares.get(word, 0)) for word, count in counts.items()}
        self.shares = shares
        self.commonest = sorted(shares, key=shares.__getitem__, reverse=True)[:_SUGGESTED]
        self.halves = frozenset(word for word in self.commonest[:_HALVES] if len(word) > 1) | {"a"}
        self.edits = lru_cache(_REMEMBERED)(self._edits)

    @cached_property
    def _index(self) -> Any:
        from symspellpy import SymSpell
        from symspellpy.editdistance import DistanceAlgorithm, EditDistance

        index = SymSpell(_MOST_EDITS, distance_comparer=EditDistance(DistanceAlgorithm.DAMERAU_OSA_FAST))
        for place, word in enumerate(self.commonest):
            index.create_dictionary_entry(word, _SUGGESTED - place)
        return index

    def _edits(self, word: str) -> int:
        from symspellpy import Verbosity

        word = word.replace("’", "'")
        # The dictionaries lack most possessives and compounds, so each part is judged alone.
        parts = word.removesuffix("'s").replace("'", "-").split("-")
        if word in self.shares or all(len(part) < _SHORTEST or part in self.shares for part in parts):
            return KNOWN
        if len(word) > _LONGEST or not "".join(parts).isalpha():
            return UNKNOWN
        if any(word[:cut] in self.halves and word[cut:] in self.halves for cut in range(1, len(word))):
            return 1  # a missing space: "eachother"
        # Two edits turn any short word into some other.
        found = self._index.lookup(word, Verbosity.TOP, 1 if len(word) <= 4 else _MOST_EDITS)
        return int(found[0].distance) if found else UNKNOWN


def _word_lists() -> list[dict[str, int]]:
    """American English from pyspellchecker, and British from symspellpy: each lacks the other's spellings."""
    from spellchecker import SpellChecker

    lines = (files("symspellpy") / "frequency_dictionary_en_82_765.txt").read_text("utf-8-sig").splitlines()
    british = {word: int(count) for word, count in map(str.split, lines)}
    return [SpellChecker("en").word_frequency.dictionary, british]


_dictionary = cache(_Dictionary)


def spelling_deltas(words: Sequence[str]) -> Array:
    """For each lower-case word, the edits to its correction; ``KNOWN``; or ``UNKNOWN`` if none is near.

    An edit adds, drops or changes a letter, or swaps two neighbours.
    """
    dictionary = _dictionary()
    known, edits = dictionary.shares, dictionary.edits
    return np.array([KNOWN if word in known else edits(word) for word in words], np.int8)
