"""The word-count models: LDA, biterms (Yan et al. 2013) and the word network (Zuo et al. 2016).

Each gives the chance of a topic for each word, and an answer's score is the sum over its words.
"""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.errors import InputError
from sociolect.base.extras import require
from sociolect.topics.coder import Coder
from sociolect.topics.pieces import Answers, Pieces, clauses
from sociolect.topics.settings import Settings
from sociolect.topics.words import presence, shared_words

type Documents = list[list[str]]
type Model = Callable[[Documents, list[str], int, int], Array]

_ALPHA, _BETA = 0.05, 0.01  # Kosmajac 2020, Table 4.2
_SWEEPS = 300
_WINDOW = 10
_MOST_DOCUMENTS = 50_000
_LEAST_CHANCE = 0.05  # smaller ones change few answers and would fill a codebook
_MENTION = 0.7


def read(answers: Answers, settings: Settings) -> Pieces:
    """Clauses, with the whole answer as the passage."""
    pieces = clauses(answers)[1]
    return replace(pieces, passages=pieces.answers)


def learner(model: Model, sample: Pieces, settings: Settings) -> Callable[[int], Coder]:
    """What fits ``model`` with any number of topics."""
    known = set(shared_words(sample.terms, sample.counts)[0])
    repeats = np.ceil(sample.counts * min(1, _MOST_DOCUMENTS / sample.counts.sum())).astype(np.int64)
    kept = [[word for word in words if word in known] for words in sample.terms]
    documents = [kept[row] for row in np.repeat(np.arange(len(kept)), repeats) if kept[row]]
    if not documents:
        raise InputError("No word occurs in two answers, which this method needs. Use the default method.")
    vocabulary = sorted(known)

    def fit(topics: int) -> Coder:
        joint = model(
            documents, vocabulary, topics, settings.seed % (2**31 - 1) + 1
        )  # bitermplus takes 0 for no seed
        chances = joint / np.maximum(joint.sum(axis=1, keepdims=True), 1e-30)
        chances[chances < np.minimum(_LEAST_CHANCE, chances.max(axis=1, keepdims=True))] = 0
        return Coder(np.empty(0), np.empty((topics, 0)), vocabulary, chances, _MENTION, 0.0)

    return fit


def lda(documents: Documents, vocabulary: list[str], topics: int, seed: int) -> Array:
    """(words, topics): how often each word was drawn from each topic."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # its compiled types warn on import
        tomotopy = require("tomotopy", "topics")
    model = tomotopy.LDAModel(k=topics, alpha=_ALPHA, eta=_BETA, seed=seed)
    model.optim_interval = 0
    for words in documents:
        model.add_doc(words)
    model.train(_SWEEPS, workers=1)  # with more workers the seed would not fix the result
    chances = np.array([model.get_topic_word_dist(topic) for topic in range(topics)]).T
    drawn = dict(zip(model.used_vocabs, chances * model.get_count_by_topics(), strict=True))
    return np.array([drawn[word] for word in vocabulary])


def wntm(documents: Documents, vocabulary: list[str], topics: int, seed: int) -> Array:
    """LDA over one pseudo-document per word: the word and its neighbours in all answers."""
    neighbours = defaultdict(list, {word: [word] for word in vocabulary})
    for first, second in _pairs(documents):
        neighbours[first].append(second)
        neighbours[second].append(first)
    return lda(list(neighbours.values()), vocabulary, topics, seed)


def btm(documents: Documents, vocabulary: list[str], topics: int, seed: int) -> Array:
    """(words, topics): the joint chance of word and topic, from pairs of words."""
    number = {word: index for index, word in enumerate(vocabulary)}
    biterms = [sorted((number[first], number[second])) for first, second in _pairs(documents)]
    model = require("bitermplus", "topics").BTM(
        presence(documents, vocabulary), np.array(vocabulary), topics, alpha=_ALPHA, beta=_BETA, seed=seed
    )
    model.fit([biterms], iterations=_SWEEPS, verbose=False)
    return np.asarray(model.matrix_topics_words_.T * model.theta_)


def _pairs(documents: Documents) -> Iterator[tuple[str, str]]:
    """Words within a window of each other. A one-word answer pairs with itself, or it would be lost."""
    for words in documents:
        if len(words) == 1:
            yield words[0], words[0]
        for place, first in enumerate(words):
            for second in words[place + 1 : place + _WINDOW]:
                yield first, second
