"""Small seeded training problems for the tests of learners."""

import numpy as np

from sociolect.features.tallies import Side
from sociolect.features.weighting import Weighting, every_entry
from sociolect.learn.learners import Linear, Problem
from sociolect.ngrams.vocabulary import Vocabulary
from sociolect.text.streams import Stream


def drawn(rows, classes, length, seed=0):
    """Texts over 12 symbols in which each class has its own tastes, their labels, and uneven weights."""
    random = np.random.default_rng(seed)
    tastes = random.dirichlet(np.full(12, 6.0), classes)
    labels = np.concatenate([np.arange(classes), random.integers(0, classes, rows - classes)])
    texts = [1 + random.choice(12, random.integers(length // 2, length), p=tastes[k]) for k in labels]
    stream = Stream.of(np.concatenate(texts), np.cumsum([0, *map(len, texts)]))
    balance = rows / classes / np.bincount(labels)
    return stream, labels, balance[labels] * random.uniform(0.3, 2, rows)


def ngram_problem(rows=120, classes=3, length=40, weighting=("log", "idf_smooth", "l2"), seed=0):
    stream, labels, weights = drawn(rows, classes, length, seed)
    vocabulary, counts = Vocabulary.learn(stream, (1, 3))
    side = Side.of(counts)
    how = Weighting.fit(side, labels, classes, *weighting)
    return Problem((side,), (how,), (vocabulary,), labels, classes, weights)


def measure_problem(rows=150, classes=3, width=6, seed=0):
    random = np.random.default_rng(seed)
    labels = np.arange(rows) % classes
    values = random.normal(size=(rows, width)) + random.normal(size=(classes, width))[labels]
    side, how = Side.of(every_entry(values)), Weighting.of_measures(values)
    return Problem((side,), (how,), (None,), labels, classes, random.uniform(0.3, 2, rows))


def dense(problem):
    return problem.matrix().to_dense().astype(np.float64)


def scores(fitted, features):
    if isinstance(fitted, Linear):
        return fitted.table.dot(features, features.to_dense().sum(axis=1)) + fitted.bias
    return fitted.scores(features)
