"""Spelling repair of rare words, before they are tagged."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

_WORD = re.compile(r"(?<![\w'])[^\W\d_]{4,24}(?![\w'])|(?<=\b[dl]')[^\W\d_]{4,24}\b")
_RARE = 5  # Kosmajac 2020, section 4.4


def repaired(texts: Sequence[str], language: str) -> list[str]:
    """Lower-case texts in which each rare word that no dictionary has is replaced by one a single slip away.

    The survey's own words come first, so that its jargon is mended too.

    >>> repaired(["regular exersise", "exercise", "helthy food"], "en")
    ['regular exercise', 'exercise', 'healthy food']
    """
    checker = _checker(language)
    counts = Counter(word for text in texts for word in _WORD.findall(text))

    def right(word: str) -> bool:
        return counts[word] >= _RARE or word in checker

    def best(word: str) -> str:
        near = [other for other in checker.edit_distance_1(word) if right(other)]
        return str(max(near, key=lambda other: (counts[other], checker[other], other), default=word))

    mended = {word: best(word) for word in counts if not right(word)}
    return [_WORD.sub(lambda word: mended.get(word[0], word[0]), text) for text in texts]


@cache
def _checker(language: str) -> Any:
    from spellchecker import SpellChecker

    return SpellChecker(language if language in SpellChecker.languages() else None, distance=1)
