"""The default method: sentence vectors, smoothed over their neighbours, clustered and refined."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.threads import in_threads
from sociolect.text.encode import encode, unit_rows
from sociolect.topics.clustering import (
    centred,
    centroids_of,
    joined_k_means,
    k_means,
    means_of,
    silhouette,
    whitening,
)
from sociolect.topics.coder import Coder
from sociolect.topics.pieces import Answers, Pieces, clauses, sums_by, whole
from sociolect.topics.settings import Settings
from sociolect.topics.space import Space, smoothed
from sociolect.topics.words import shared_words

_SMOOTHING_STEPS, _STARTS = (0, 2, 4, 8), 6  # each degree of smoothing is clustered so many times
_CORE = 0.8
_WORDS_PER_TOPIC = 100
_MENTION = 0.4
_FLOOR = 0.2


class _Clustering(NamedTuple):
    merit: tuple[int, float]  # the topics that its coder uses, then their silhouette
    labels: Array
    core: Array  # each passage's count, or 0 outside the core of its cluster
    words: Array  # (words, topics)


def read(answers: Answers, settings: Settings) -> Pieces:
    """Clauses with their vectors; or whole answers, where the user brought a vector for each."""
    if answers.vectors is not None:
        return whole(answers, unit_rows(answers.vectors))
    texts, pieces = clauses(answers)
    return replace(pieces, vectors=encode(texts, settings.encoder))


def learner(sample: Pieces, settings: Settings) -> Callable[[int], Coder]:
    """Build the neighbour graph once, and return what fits any number of topics on it."""
    centre, points = centred(sample)
    terms, marks = shared_words(sample.terms, sample.counts)
    space = Space.of(points, marks, sample.counts, settings.seed)
    sizes = sample.sizes[:, None]

    def tried(moved: Array, seed: int, topics: int) -> _Clustering:
        # Joined starts find topics of like size. Random ones sometimes keep a very large topic whole.
        cluster = partial(k_means, starts=1) if seed % 2 else joined_k_means
        labels = cluster(moved, sample.counts, topics, seed)
        core = sample.counts * _in_core(moved @ centroids_of(moved, labels, sample.counts).T, labels)
        words = _marking_words(sums_by(labels, labels.max() + 1, core) @ marks, core, labels)
        coded = (points @ centroids_of(points, labels, core).T + marks @ words / sizes).argmax(axis=1)
        return _Clustering((len(np.unique(coded)), silhouette(space.plain, coded)), labels, core, words)

    def fit(topics: int) -> Coder:
        # A neighbourhood as large as a topic would blur it into the next.
        graph = space.graph(len(sample) // (3 * topics))
        layouts = [unit_rows(smoothed(space.sharp, graph, steps)) for steps in _SMOOTHING_STEPS]
        seeds = range(settings.seed * _STARTS, (settings.seed + 1) * _STARTS)
        found = in_threads(lambda job: tried(*job, topics), product(layouts, seeds))
        _, labels, core, words = max(found, key=lambda one: one.merit)
        return Coder(centre, _directions(points, labels, core), terms, words, _MENTION, _FLOOR)

    return fit


def _directions(points: Array, labels: Array, core: Array) -> Array:
    """Each topic's centroid, turned away from the directions in which answers vary within topics.

    All are scaled alike, so that a core scores on average as high as its cosine with the centroid.
    """
    means, inside = means_of(points, labels, core), core > 0
    scale = whitening(points[inside] - means[labels[inside]], 1 + points.shape[1] / inside.sum())
    turned = unit_rows(means @ scale @ scale.T)
    scaled: Array = turned * (np.linalg.norm(means, axis=1).sum() / max((turned * means).sum(), 1e-9))
    return scaled


def _in_core(closeness: Array, labels: Array) -> Array:
    """Whether each point is among those that its cluster holds by the widest margin."""
    rows = np.arange(len(labels))
    own = closeness[rows, labels]
    closeness[rows, labels] = -1
    margins = own - closeness.max(axis=1)
    cuts = [np.quantile(margins[labels == label], 1 - _CORE, method="lower") for label in np.unique(labels)]
    inside: Array = margins >= np.array(cuts)[labels]
    return inside


def _marking_words(uses: Any, core: Array, labels: Array) -> Array:
    """(words, topics): a weight for the words that are frequent in one core and rare in the others."""
    uses = uses.toarray().T
    strength = uses / (uses.sum(axis=1, keepdims=True) + 1) * np.sqrt(uses / np.bincount(labels, core))
    np.put_along_axis(strength, np.argsort(-strength, axis=0, kind="stable")[_WORDS_PER_TOPIC:], 0, axis=0)
    return np.asarray(strength)
