"""One question's answers, coded and described."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from sociolect.base.arrays import Array
from sociolect.base.errors import InputError
from sociolect.stats.shares import shares
from sociolect.topics.codebook import Scheme
from sociolect.topics.coder import NONE, Coding
from sociolect.topics.coherence import Coherence, coherences
from sociolect.topics.groups import Coded, People
from sociolect.topics.methods import METHODS
from sociolect.topics.mixture import Mixture, find_types
from sociolect.topics.naming import Phrases
from sociolect.topics.pieces import Answers, Pieces
from sociolect.topics.settings import Settings
from sociolect.topics.survey import Survey
from sociolect.topics.sweep import Trial, learn
from sociolect.topics.words import content, shared_words

NO_TOPIC = "no topic fits"
_EXAMPLES = 3
_CANDIDATES = 40


@dataclass(frozen=True)
class Topic:
    """``share`` is that of the respondents with an answer, weighted; ``low`` and ``high`` bound it."""

    name: str
    phrases: list[str]
    examples: list[str]
    answers: int
    share: float
    low: float
    high: float
    coherence: Coherence


@dataclass(frozen=True)
class Question:
    topics: list[Topic]
    coded: Coded
    main: Array  # each row's main topic, or NONE
    notes: list[str | None]  # why a row has no topic
    respondents: int  # with an answer
    scheme: Scheme
    trials: list[Trial]
    types: Mixture | None
    type_of: Array  # each row's type of respondent, or NONE
    graph: pl.DataFrame | None

    @property
    def name(self) -> str:
        return self.coded.question

    @property
    def uncoded(self) -> dict[str, int]:
        """How many rows have no topic, by reason."""
        return dict(Counter(filter(None, self.notes)).most_common())


@dataclass(frozen=True)
class Study:
    """What all the questions of a survey share. The arrays have a value for each row."""

    survey: Survey
    respondents: Array
    weights: Array
    settings: Settings
    reference: Sequence[Sequence[str]] | None  # the words of the texts that coherence is measured on

    def question(self, name: str, rows: Array, scheme: Scheme | None) -> Question:
        """Code these rows with ``scheme``, or with topics learned from them."""
        answers, answer_of = self.survey.part(rows)
        pieces = METHODS[self.settings.method].read(answers, self.settings)
        phrases = Phrases.of(pieces, self.survey.languages.used)
        documents = self.reference or [answers.words[at] for at in answer_of[answer_of != NONE]]
        trials: list[Trial] = []
        if scheme is None:
            scheme, trials = learn(pieces, phrases, documents, self.settings)
        coding = self._coding(scheme, pieces, len(answers.texts))

        answered = answer_of != NONE
        words = shared_words(list(map(content, answers.words)), answers.counts)[1]
        coded = Coded(
            name,
            scheme.names,
            rows,
            answered,
            coding.mentions[answer_of] & answered[:, None],
            words[answer_of],
        )
        main = np.where(answered, coding.main[answer_of], NONE)
        notes = [
            self.survey.notes[row] or (NO_TOPIC if topic == NONE else None)
            for row, topic in zip(rows, main, strict=True)
        ]
        people = People.of(coded, self.respondents, self.weights)
        if not len(people.weights):
            raise InputError(
                f"Everyone who answered {name or 'the question'} has the weight 0. Check --weight."
            )

        found = shares(people.mentions, people.weights)
        top_phrases, top_words = phrases.top(coding.pieces, len(scheme.names))
        written = dict(zip(answer_of[::-1].tolist(), rows[::-1].tolist(), strict=True))
        examples = [[self.survey.texts[written[at]] for at in own] for own in _typical(coding, answers)]
        columns = (coded.mentions.sum(axis=0), found.share, found.low, found.high)
        figures = zip(*(column.tolist() for column in columns), coherences(top_words, documents), strict=True)
        described = zip(scheme.names, top_phrases, examples, strict=True)
        topics = [Topic(*texts, *numbers) for texts, numbers in zip(described, figures, strict=True)]
        types, type_of = self._types(people, rows)
        return Question(
            topics, coded, main, notes, len(people.weights), scheme, trials, types, type_of, pieces.graph
        )

    def _coding(self, scheme: Scheme, pieces: Pieces, answers: int) -> Coding:
        learned, given = len(scheme.coder.centre), pieces.vectors.shape[1]
        if learned != given:
            raise InputError(
                f"The codebook was made with vectors of {learned} numbers, and these have {given}. "
                "Use the encoder or vectors of the first wave."
            )
        return scheme.coder.code(pieces, answers, self.settings.always_label).merged(scheme.targets)

    def _types(self, people: People, rows: Array) -> tuple[Mixture | None, Array]:
        types = find_types(people.mentions, people.weights, self.settings.seed)
        type_of = np.full(self.respondents.max() + 1, NONE)
        if types:
            type_of[self.respondents[people.first_rows]] = types.log_joint(people.mentions).argmax(axis=1)
        return types, type_of[self.respondents[rows]]


def _typical(coding: Coding, answers: Answers) -> list[list[int]]:
    """For each topic, answers that fit it closely and do not repeat each other."""
    # Answers about nothing else come first.
    fit = np.where(coding.mentions, coding.scores - (coding.mentions.sum(axis=1, keepdims=True) > 1), -np.inf)
    typical = []
    for scores in fit.T:
        best = [
            at for at in np.argsort(-scores, kind="stable")[:_CANDIDATES].tolist() if np.isfinite(scores[at])
        ]
        words = {at: set(content(answers.words[at])) for at in best}
        varied: list[int] = []
        for at in best:
            if all(2 * len(words[at] & words[other]) < len(words[at] | words[other]) for other in varied):
                varied.append(at)
        typical.append(list(dict.fromkeys(varied + best))[:_EXAMPLES])
    return typical
