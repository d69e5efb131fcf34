"""Which languages a survey was answered in, and so which encoder may read it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.errors import InputError, listed
from sociolect.text.encode import ENGLISH, MULTILINGUAL
from sociolect.text.language import identify_languages
from sociolect.topics.words import OTHER_STOP_WORDS

# The identifier gives up to 1% of very short English answers to each of several other languages.
_LEAST_GUESSED, _FEWEST_GUESSED = 0.04, 4
_LEAST_SURE, _FEWEST_SURE = 0.01, 3
_LEAST_ENGLISH = 0.6
_FEWEST_WORDS = 3
_NOT_LATIN = re.compile("[^\0-\u036f\u1e00-\u1eff]")
_ENGLISH_ONLY = re.compile(
    r"(all|multi-qa|msmarco|paraphrase)-(minilm|mpnet|distilroberta)|(?<!multilingual-)e5-|-en\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Languages:
    used: list[str]  # the commonest first
    guesses: list[str | None]  # for each answer
    foreign: Array  # bool: the answers that are surely not English

    @classmethod
    def of(cls, texts: Sequence[str], words: Sequence[Sequence[str]]) -> Languages:
        """The languages of distinct answers."""
        guesses = identify_languages(texts)
        pairs = list(zip(guesses, words, strict=True))
        foreign = np.array([guess not in ("en", None) and _shows_it(own) for guess, own in pairs], bool)
        guessed = Counter(filter(None, guesses))
        sure = Counter(guess for guess, is_foreign in zip(guesses, foreign, strict=True) if is_foreign)
        used = [
            code
            for code, count in guessed.most_common()
            if count >= max(_FEWEST_GUESSED, _LEAST_GUESSED * len(texts))
            or sure[code] >= max(_FEWEST_SURE, _LEAST_SURE * len(texts))
        ]
        doubted = foreign.any() or guessed.total() - guessed["en"] >= _FEWEST_GUESSED
        if doubted and set(used) <= {"en"} and guessed["en"] < _LEAST_ENGLISH * guessed.total():
            used = [code for code, _ in guessed.most_common(2)]
        return cls(used or ["en"], guesses, foreign)

    @property
    def others(self) -> list[str]:
        return [code for code in self.used if code != "en"]

    def each(self) -> list[str]:
        """Each answer's language. A guess that the survey does not bear out becomes its main language."""
        return [guess if guess and guess in self.used else self.used[0] for guess in self.guesses]

    def encoder(self) -> str:
        """The default encoder for these languages."""
        if not self.others:
            return ENGLISH
        if find_spec("sentence_transformers") is None:
            raise InputError(
                f"Some answers are not in English ({listed(self.others)}), and need a multilingual encoder. "
                'In the sociolect checkout, run: pip install ".[multilingual]". '
                f"To code the English answers alone, pass --encoder {ENGLISH}."
            )
        return MULTILINGUAL


def reads_only_english(encoder: str) -> bool:
    """Whether an encoder's name or folder is that of a well-known English model.

    >>> reads_only_english(ENGLISH), reads_only_english(MULTILINGUAL)
    (True, False)
    """
    return bool(_ENGLISH_ONLY.search(encoder))


def _shows_it(words: Sequence[str]) -> bool:
    """Whether the spelling backs a guess of another language."""
    letters = "".join(words)
    if 2 * len(_NOT_LATIN.findall(letters)) > len(letters):
        return True
    return len(words) >= _FEWEST_WORDS and not (letters.isascii() and OTHER_STOP_WORDS.isdisjoint(words))
