"""Phrases that describe a topic: frequent in it, and rare outside it."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.errors import InputError
from sociolect.ngrams.vocabulary import Vocabulary
from sociolect.text.function_words import function_words
from sociolect.text.streams import Terms
from sociolect.topics.pieces import Pieces, sums_by
from sociolect.topics.words import STOP_WORDS

_TOP = 10
_PER_EXTRA_WORD = 1.6  # "social distancing" says more than "distancing", so it may be rarer
_FEW_PIECES = 200
_UNSPACED = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]"
_GAP = re.compile(f"(?<={_UNSPACED}) (?={_UNSPACED})")


@dataclass(frozen=True)
class Phrases:
    """Phrases of one to three words, and which pieces have them."""

    names: list[str]
    marks: Any  # sparse (pieces, phrases)
    counts: Array  # of each piece

    @classmethod
    def of(cls, pieces: Pieces, languages: list[str]) -> Phrases:
        # A second copy of each repeated piece lets its phrases pass as shared.
        repeated = [pieces.words[row] for row in np.flatnonzero(pieces.counts > 1)]
        least = 2 if len(pieces) > _FEW_PIECES else 1
        vocabulary, found = Vocabulary.learn(Terms.of(pieces.words + repeated), (1, 3), min_df=least)
        names = vocabulary.names()
        stop_words = STOP_WORDS.union(*map(_stop_words, set(languages) - {"en", "fr"}))
        ends = ((name.partition(" ")[0], name.rpartition(" ")[2]) for name in names)
        usable = np.flatnonzero([stop_words.isdisjoint(pair) for pair in ends])
        marks = found.to_scipy()[: len(pieces)][:, usable].sign()
        return cls([names[column] for column in usable], marks, pieces.counts)

    def top(self, topic_of: Array, topics: int) -> tuple[list[list[str]], list[list[str]]]:
        """Each topic's best phrases, without repeats of a word, and its best single words."""
        uses = sums_by(topic_of + 1, topics + 1, self.counts) @ self.marks
        extra = np.array([name.count(" ") for name in self.names])
        merit = _PER_EXTRA_WORD**extra / (np.asarray(uses.sum(axis=0)).ravel() + 1)
        phrases, words = [], []
        for row in uses[1:].sorted_indices():
            ranked = row.indices[np.argsort(-(row.data**2) * merit[row.indices], kind="stable")]
            phrases.append(_varied([self.names[column] for column in ranked[: 10 * _TOP]]))
            words.append([self.names[column] for column in ranked[extra[ranked] == 0][:_TOP]])
        return phrases, words


def distinct_names(phrases: list[list[str]]) -> list[str]:
    """For each topic, its best phrase that no earlier topic took.

    >>> distinct_names([["work", "job"], ["work", "pay"], []])
    ['work', 'pay', 'topic 3']
    """
    names: list[str] = []
    for number, options in enumerate(phrases, 1):
        names.append(next((phrase for phrase in options if phrase not in names), f"topic {number}"))
    return names


def _stop_words(language: str) -> frozenset[str]:
    try:
        return function_words(language)
    except InputError:  # there is no list for it
        return frozenset()


def _varied(ranked: list[str]) -> list[str]:
    """The phrases that bring a word that no better one has, or that spell out a better single word."""
    kept: list[str] = []
    used: set[str] = set()
    for phrase in ranked:
        stems = {word.removesuffix("s") for word in phrase.split() if word not in STOP_WORDS}
        if stems - used:
            kept.append(_GAP.sub("", phrase))
            used |= stems
    return kept[:_TOP]
