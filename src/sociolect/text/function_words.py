"""Function words: a list for each of 58 languages, and how to tell which lists fit some texts."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from unicodedata import normalize

from sociolect.base.errors import choose
from sociolect.text.english import FUNCTION_WORDS

UNLISTED = "und"  # ISO 639's code for an undetermined language
_COMMONEST, _COMMONEST_LISTED = 12, 0.75
_LEAST_GAIN = 0.025
_MOST_LEARNED, _LEAST_ROWS, _LEAST_SHARE_OF_ROWS = 400, 3, 0.005


@cache
def _lists() -> dict[str, frozenset[str]]:
    import stopwordsiso

    lists = {code: stopwordsiso.stopwords(code) for code in sorted(stopwordsiso.langs())}
    return {code: _as_scanned(words) for code, words in (lists | {"en": FUNCTION_WORDS}).items()}


def listed_languages() -> frozenset[str]:
    """The codes of the languages that have a list."""
    return frozenset(_lists())


def _as_scanned(words: set[str] | frozenset[str]) -> frozenset[str]:
    folded = {normalize("NFC", word).lower().replace("ς", "σ") for word in words if word[:1].isalpha()}
    return frozenset(folded | {word.replace("'", "’") for word in folded})


@cache
def function_words(language: str) -> frozenset[str]:
    """The function words of a language, or of several joined by "+", in lower case.

    >>> sorted({"the", "la", "tree"} & function_words("en+es"))
    ['la', 'the']
    """
    lists = {**_lists(), UNLISTED: frozenset()}
    return frozenset().union(*(choose(lists, code, "language") for code in language.split("+")))


def fitting_language(counts: Counter[str]) -> str:
    """The lists that account for the commonest of these words, the main one first; else ``UNLISTED``.

    >>> fitting_language(Counter("it is what it is and so on".split()))
    'en'
    >>> fitting_language(Counter("das isch halt eifach eso gsi".split()))
    'und'
    """
    lists, left, chosen = _lists(), set(counts), []
    while True:
        uses = {code: sorted(map(counts.__getitem__, words & left)) for code, words in lists.items()}
        # One word proves nothing: a topic such as "war" is a function word in some other language.
        gains = {code: sum(some[:-1]) for code, some in uses.items()}
        best = max(gains, key=gains.__getitem__)
        if gains[best] <= _LEAST_GAIN * counts.total():
            break
        chosen.append(best)
        left -= lists[best]
    commonest = dict(counts.most_common(_COMMONEST))
    listed = sum(count for word, count in commonest.items() if word not in left)
    return "+".join(chosen) if listed > _COMMONEST_LISTED * sum(commonest.values()) else UNLISTED


def widespread_words(rows: Sequence[Sequence[str]]) -> tuple[str, ...]:
    """The stand-in for a list: the words found in most rows, until they make up half of the running text.

    >>> widespread_words([["isch", "guet"], ["isch", "nöd"], ["isch", "so"]])
    ('isch',)
    """
    uses = Counter(word for row in rows for word in row)
    spread = Counter(word for row in rows for word in set(row))
    least, room = max(_LEAST_ROWS, _LEAST_SHARE_OF_ROWS * len(rows)), uses.total() / 2
    words = []
    for word in sorted(spread, key=lambda word: (-spread[word], -uses[word], word))[:_MOST_LEARNED]:
        if spread[word] < least or room <= 0:
            break
        words.append(word)
        room -= uses[word]
    return tuple(sorted(words))
