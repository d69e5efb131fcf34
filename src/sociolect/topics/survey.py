"""The rows of a survey, as distinct answers and as the reasons why the other rows have none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.columns import codes_of
from sociolect.base.errors import InputError
from sociolect.topics.coder import NONE
from sociolect.topics.languages import Languages
from sociolect.topics.nonanswers import why_no_answer
from sociolect.topics.pieces import Answers
from sociolect.topics.words import cleaned, words_of

OTHER_LANGUAGE = "other language"
LONGEST = 20_000  # characters read of one answer; a pasted document would outweigh the whole survey


@dataclass(frozen=True)
class Survey:
    texts: list[str]  # of each row, as written
    notes: list[str | None]  # why a row has no answer
    answer_of: Array  # each row's place in ``answers``, or NONE
    answers: Answers
    languages: Languages

    @classmethod
    def of(cls, texts: list[str], vectors: Any = None) -> Survey:
        written_of, written = codes_of(texts)
        clean_of, clean = codes_of(cleaned([text[:LONGEST] for text in written]))
        words = words_of(clean)
        reasons = [why_no_answer(raw, words[at]) for raw, at in zip(written, clean_of.tolist(), strict=True)]
        notes = [reasons[at] for at in written_of.tolist()]
        rows = np.flatnonzero([note is None for note in notes])
        text_of = clean_of[written_of[rows]]
        keys: Sequence[Any] = text_of.tolist()
        if vectors is not None:
            vectors = _checked(vectors, len(texts), rows)
            keys = list(zip(keys, map(np.ndarray.tobytes, vectors), strict=True))
        answer_of = np.full(len(texts), NONE)
        answer_of[rows] = codes_of(keys)[0]
        _, firsts, counts = np.unique(answer_of[rows], return_index=True, return_counts=True)
        own_texts, own_words = [clean[at] for at in text_of[firsts]], [words[at] for at in text_of[firsts]]
        languages = Languages.of(own_texts, own_words)
        answers = Answers(
            own_texts, own_words, counts, languages.each(), None if vectors is None else vectors[firsts]
        )
        return cls(texts, notes, answer_of, answers, languages)

    def in_english(self) -> Survey:
        """With the answers in other languages set aside."""
        aside = self.languages.foreign | (np.array(self.answers.languages) != "en")
        rows = np.append(aside, False)[self.answer_of]
        notes = [OTHER_LANGUAGE if gone else note for gone, note in zip(rows, self.notes, strict=True)]
        return replace(self, notes=notes, answer_of=np.where(rows, NONE, self.answer_of))

    def part(self, rows: Array) -> tuple[Answers, Array]:
        """The answers that these rows give, and each row's place among them, or NONE."""
        given = self.answer_of[rows] != NONE
        kept, place, counts = np.unique(self.answer_of[rows[given]], return_inverse=True, return_counts=True)
        answer_of = np.full(len(rows), NONE)
        answer_of[given] = place
        every = self.answers
        texts, languages = [every.texts[at] for at in kept], [every.languages[at] for at in kept]
        vectors = None if every.vectors is None else every.vectors[kept]
        return Answers(texts, [every.words[at] for at in kept], counts, languages, vectors), answer_of


def _checked(vectors: Any, size: int, rows: Array) -> Array:
    """The user's vectors for the rows that have an answer."""
    try:
        matrix = np.asarray(vectors, np.float32)
    except (TypeError, ValueError) as error:
        raise InputError("The vectors are not a matrix of numbers. Pass one row for each text.") from error
    if matrix.ndim != 2 or len(matrix) != size or not matrix.shape[1]:
        raise InputError(
            f"There are {size} texts, but vectors of shape {matrix.shape}. Pass one row for each."
        )
    for row in rows[~np.isfinite(matrix[rows]).all(axis=1)]:
        raise InputError(f"The vector of row {row + 1} has a missing or infinite value. Encode it again.")
    used: Array = matrix[rows]
    return used
