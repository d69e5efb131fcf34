"""The stretches of answers that get a topic each: clauses, or phrases."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from sociolect.base.arrays import Array, offsets_of, owners_of
from sociolect.text.encode import unit_rows
from sociolect.topics.words import content, words_of

_SENTENCE_END = re.compile(r"(?<!\b\w)(?<!\b(?:mr|dr|st|vs))(?<!\bmrs)[.!?]+\s+|[;•。；！？।؛؟]\s*|\n")
_CLAUSE_END = re.compile(r",(?!\d)|[，、،]|\s(?:and|but|et|mais|und|aber|pero|[&/+])\s")
_LIST_ITEM_WORDS, _LONGEST_LIST_ITEM = 3, 6
_SIGNS_OF_A_SENTENCE = "i i'm i've we you he she it they is are was were had how what why je nous il elle est"
_STATING = frozenset(_SIGNS_OF_A_SENTENCE.split())


@dataclass(frozen=True)
class Answers:
    """The distinct answers to one question, cleaned."""

    texts: list[str]
    words: list[list[str]]
    counts: Array  # how many rows gave each
    languages: list[str]
    vectors: Array | None = None  # the user's own


@dataclass(frozen=True)
class Pieces:
    """Pieces in the order of their answers. An answer may have none."""

    answers: Array  # the answer that each piece is from
    passages: Array  # rising; pieces with the same number are clustered as one
    counts: Array
    words: list[list[str]]  # as written, for naming topics
    terms: list[list[str]]  # what a topic can have a weight for
    vectors: Array  # unit rows, with no columns where a method uses none
    graph: pl.DataFrame | None = None

    def __len__(self) -> int:
        return len(self.answers)

    @cached_property
    def sizes(self) -> Array:
        """How much each piece weighs within its answer."""
        sizes: Array = np.sqrt(np.fromiter(map(len, self.terms), np.float32) + np.float32(0.1))
        return sizes

    def take(self, rows: Array) -> Pieces:
        words, terms = ([lists[row] for row in rows] for lists in (self.words, self.terms))
        return Pieces(
            self.answers[rows], self.passages[rows], self.counts[rows], words, terms, self.vectors[rows]
        )

    def sample(self, most: int, seed: int) -> Pieces:
        """At most ``most`` distinct passages, each as one piece. Repeats add up in ``counts``."""
        _, firsts, passage = np.unique(self.passages, return_index=True, return_inverse=True)
        spans = list(zip(firsts.tolist(), [*firsts[1:].tolist(), len(self)], strict=True))
        words, terms = (
            [list(chain.from_iterable(lists[start:end])) for start, end in spans]
            for lists in (self.words, self.terms)
        )
        vectors = unit_rows(sums_by(passage, len(firsts), self.sizes) @ self.vectors)
        seen: dict[tuple[int, str], int] = {}
        keys = zip((hash(row.tobytes()) for row in vectors), map(" ".join, terms), strict=True)
        twin = [seen.setdefault(key, row) for row, key in enumerate(keys)]
        counts = np.bincount(twin, self.counts[firsts], len(firsts))
        rows = np.flatnonzero(counts)
        if len(rows) > most:
            draw = np.random.default_rng(seed).exponential(size=len(rows)) / counts[rows]
            rows = np.sort(rows[np.argsort(draw)[:most]])
        return Pieces(self.answers[firsts], firsts, counts, words, terms, vectors).take(rows)


def sums_by(groups: Array, size: int, weights: Array) -> Any:
    """The sparse matrix that adds up the weighted rows of each group."""
    from scipy.sparse import csr_matrix

    return csr_matrix((weights.astype(np.float32), (groups, np.arange(len(groups)))), (size, len(groups)))


def whole(answers: Answers, vectors: Array) -> Pieces:
    """Each answer as one piece."""
    rows = np.arange(len(answers.texts))
    return Pieces(rows, rows, answers.counts, answers.words, list(map(content, answers.words)), vectors)


def clauses(answers: Answers) -> tuple[list[str], Pieces]:
    """The texts of clauses, and their pieces, as yet without vectors.

    The clauses of a sentence make one passage, but each item of a list ("diet, exercise and friends") is a
    passage of its own: clustered whole, such answers would give topics that are mixtures.
    """
    sentences = [_split(_SENTENCE_END, text) for text in answers.texts]
    parts = [_split(_CLAUSE_END, sentence) for sentence in chain.from_iterable(sentences)]
    texts = list(chain.from_iterable(parts))
    words = words_of(texts)
    terms = list(map(content, words))
    sentence = _owners(parts)
    answer = _owners(sentences)[sentence]

    keep = np.fromiter(map(bool, terms), bool)
    keep |= np.bincount(answer, keep)[answer] == 0  # "all of it" has only stop words, and is an answer
    items = np.bincount(sentence, keep & np.fromiter(map(_is_list_item, words), bool))
    listing = items >= 0.6 * np.bincount(sentence, keep)
    passages = np.cumsum(listing[sentence] | (np.diff(sentence, prepend=-1) > 0))
    found = Pieces(
        answer, passages, answers.counts[answer], words, terms, np.empty((len(texts), 0), np.float32)
    )
    return [texts[row] for row in np.flatnonzero(keep)], found.take(np.flatnonzero(keep))


def _is_list_item(words: list[str]) -> bool:
    return len(words) <= (_LONGEST_LIST_ITEM if _STATING.isdisjoint(words) else _LIST_ITEM_WORDS)


def _split(boundary: re.Pattern[str], text: str) -> list[str]:
    return [part for raw in boundary.split(text) if (part := raw.strip(" .!?-*"))] or [text]


def _owners(runs: list[list[str]]) -> Array:
    return owners_of(offsets_of(np.fromiter(map(len, runs), np.int64)))
