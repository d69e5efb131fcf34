"""The default method: sentence vectors, smoothed over their neighbours, clustered and refined."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from sociolect.base.arrays import Array
from sociolect.text.encode import encode, unit_rows
from sociolect.topics.clustering import adjacency, centred, centroids_of, joined, k_means, nearest, silhouette
from sociolect.topics.coder import Coder
from sociolect.topics.pieces import Answers, Pieces, clauses, sums_by, whole
from sociolect.topics.settings import Settings
from sociolect.topics.words import shared_words

_COMPONENTS = 48
_KEYWORDS, _ENOUGH_FOR_KEYWORDS = 0.7, 4000  # in fewer passages, where a word is used is mostly chance
_SHARED_WORDS = 0.7  # what the TF-IDF cosine adds to the cosine of two vectors
_MOST_NEIGHBOURS = 50
_SMOOTHING_STEPS = 4
_CORE = 0.8
_WORDS_PER_TOPIC = 30
_MENTION = 0.4
_FLOOR = 0.2


def read(answers: Answers, settings: Settings) -> Pieces:
    """Clauses with their vectors; or whole answers, where the user brought a vector for each."""
    if answers.vectors is not None:
        return whole(answers, unit_rows(answers.vectors))
    texts, pieces = clauses(answers)
    return replace(pieces, vectors=encode(texts, settings.encoder))


def learner(sample: Pieces, settings: Settings) -> Callable[[int], Coder]:
    """Build the neighbour graph once, and return what fits any number of topics on it."""
    centre, points = centred(sample)
    reduced = unit_rows(points @ np.linalg.eigh(points.T @ points)[1][:, ::-1][:, :_COMPONENTS])
    terms, marks = shared_words(sample.terms, sample.counts)
    trust = _KEYWORDS * min(1, len(sample) / _ENOUGH_FOR_KEYWORDS)
    reduced = unit_rows(reduced + trust * _keyword_vectors(reduced, marks))
    tf_idf = _tf_idf(marks)
    transposed = tf_idf.T.tocsr() * np.float32(_SHARED_WORDS)
    most = int(np.clip(np.sqrt(len(sample)) / 2, 1, _MOST_NEIGHBOURS))
    neighbours = nearest(
        lambda rows: reduced[rows] @ reduced.T + (tf_idf[rows] @ transposed).toarray(), len(sample), most
    )

    def trained(labels: Array, closeness: Array) -> Coder:
        core = sample.counts * _in_core(closeness, labels)
        words = _marking_words(sums_by(labels, labels.max() + 1, core) @ marks, core, labels)
        return Coder(centre, centroids_of(points, labels, core), terms, words, _MENTION, _FLOOR)

    def fit(topics: int) -> Coder:
        # A neighbourhood as large as a topic would blur it into the next.
        near = neighbours[:, : max(1, len(sample) // (3 * topics))]
        graph = adjacency(near, np.ones(near.shape, np.float32))
        smooth = unit_rows(_smoothed(reduced, graph, _SMOOTHING_STEPS))
        even = k_means(smooth, sample.counts, topics, settings.seed)
        # K-means cuts a large topic in two. Joining finer clusters does not, but may join distinct ones.
        uneven = joined(k_means(smooth, sample.counts, 2 * topics, settings.seed, starts=2), graph, topics)
        coders = [
            trained(even, smooth @ centroids_of(smooth, even, sample.counts).T),
            trained(uneven, _smoothed(np.eye(uneven.max() + 1, dtype=np.float32)[uneven], graph, 2)),
        ]
        return max(coders, key=lambda coder: silhouette(points, coder.score(sample).argmax(axis=1)))

    return fit


def _keyword_vectors(points: Array, marks: Any) -> Array:
    """Each piece as the mean of where its words are used, counting most the words whose users agree.

    This is how the survey's own jargon, which the encoder may not know, comes to have a meaning.
    """
    users = marks.getnnz(axis=0)
    sums = marks.T @ points
    mean_cosine = ((sums**2).sum(axis=1) - users) / np.maximum(users * (users - 1), 1)
    agreement = np.maximum(mean_cosine, 0) * users / (users + 5)
    return unit_rows(marks @ (unit_rows(sums) * agreement[:, None] ** 2))


def _tf_idf(marks: Any) -> Any:
    rarity = 1 + np.log((1 + marks.shape[0]) / (1 + marks.getnnz(axis=0)))
    lengths = np.sqrt(np.maximum(marks @ rarity**2, 1e-9))
    return marks.multiply(rarity).multiply(1 / lengths[:, None]).tocsr().astype(np.float32)


def _smoothed(points: Array, graph: Any, steps: int) -> Array:
    """Each point moved to the mean of its neighbours, several times: wording fades and the subject stays."""
    degrees = np.asarray(graph.sum(axis=1))
    for _ in range(steps):
        points = graph @ points / degrees
    return points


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
