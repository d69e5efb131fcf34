"""Where the default method clusters: sentence vectors fitted to one survey, and their neighbour graph."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sociolect.base.arrays import Array
from sociolect.text.encode import unit_rows
from sociolect.topics.clustering import adjacency, k_means, means_of, nearest, whitening

_COMPONENTS, _WIDE_COMPONENTS = 48, 128
_KEYWORDS, _ENOUGH_FOR_KEYWORDS = 0.7, 4000  # in fewer passages, where a word is used is mostly chance
_SHARED_WORDS = 0.7  # what the TF-IDF cosine adds to the cosine of two vectors
_MOST_NEIGHBOURS = 50
_SHARPENINGS, _ENOUGH_TO_SHARPEN, _SHRINKAGE, _SMOOTHING_STEPS = 2, 1000, 0.5, 4


@dataclass(frozen=True)
class Space:
    plain: Array  # unit rows that no clustering has shaped, and so can judge one
    sharp: Array  # unit rows in which what varies within small clusters counts for less
    neighbours: Array  # (passages, some) among ``sharp``, nearest first

    @classmethod
    def of(cls, points: Array, marks: Any, counts: Array, seed: int) -> Space:
        """From centred unit vectors, and the sparse table of which passage has which word."""
        wide = points @ np.linalg.eigh(points.T @ points)[1][:, ::-1][:, :_WIDE_COMPONENTS]
        tf_idf, most = _tf_idf(marks), int(np.clip(np.sqrt(len(points)) / 2, 1, _MOST_NEIGHBOURS))
        plain = _with_keywords(wide[:, :_COMPONENTS], marks)
        space = cls(plain, plain, _neighbours(plain, tf_idf, most))
        for _ in range(_SHARPENINGS * (len(points) >= _ENOUGH_TO_SHARPEN)):
            smooth = unit_rows(smoothed(space.sharp, space.graph(most), _SMOOTHING_STEPS))
            sharp = _with_keywords(_discriminants(wide, k_means(smooth, counts, most, seed, starts=1)), marks)
            space = cls(plain, sharp, _neighbours(sharp, tf_idf, most))
        return space

    def graph(self, most: int) -> Any:
        """Each passage tied to at most this many of its neighbours."""
        near = self.neighbours[:, : max(1, most)]
        return adjacency(near, np.ones(near.shape, np.float32))


def smoothed(points: Array, graph: Any, steps: int) -> Array:
    """Each point moved to the mean of its neighbours, several times: wording fades and the subject stays."""
    degrees = np.asarray(graph.sum(axis=1))
    for _ in range(steps):
        points = graph @ points / degrees
    return points


def _discriminants(points: Array, labels: Array) -> Array:
    """``points`` along Fisher's directions: those in which clusters differ most for their own spread."""
    means = means_of(points, labels, np.ones(len(labels)))
    scale = whitening(points - means[labels], _SHRINKAGE)
    projected: Array = points @ (scale @ np.linalg.svd(means @ scale, full_matrices=False)[2].T)
    return projected


def _neighbours(points: Array, tf_idf: Any, count: int) -> Array:
    transposed = tf_idf.T.tocsr() * np.float32(_SHARED_WORDS)
    return nearest(
        lambda rows: points[rows] @ points.T + (tf_idf[rows] @ transposed).toarray(), len(points), count
    )


def _with_keywords(points: Array, marks: Any) -> Array:
    """Each passage drawn to where its words are used, most by the words whose users agree.

    This is how the survey's own jargon, which the encoder may not know, comes to have a meaning.
    """
    points, users = unit_rows(points), marks.getnnz(axis=0)
    sums = marks.T @ points
    mean_cosine = ((sums**2).sum(axis=1) - users) / np.maximum(users * (users - 1), 1)
    agreement = np.maximum(mean_cosine, 0) * users / (users + 5)
    trust = _KEYWORDS * min(1, len(points) / _ENOUGH_FOR_KEYWORDS)
    return unit_rows(points + trust * unit_rows(marks @ (unit_rows(sums) * agreement[:, None] ** 2)))


def _tf_idf(marks: Any) -> Any:
    rarity = 1 + np.log((1 + marks.shape[0]) / (1 + marks.getnnz(axis=0)))
    lengths = np.sqrt(np.maximum(marks @ rarity**2, 1e-9))
    return marks.multiply(rarity).multiply(1 / lengths[:, None]).tocsr().astype(np.float32)
