"""Neighbour graphs, k-means and silhouettes over unit vectors."""

from collections.abc import Callable
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from sociolect.base.arrays import Array
from sociolect.base.threads import in_threads
from sociolect.text.encode import unit_rows
from sociolect.topics.pieces import Pieces, sums_by

_BLOCK = 256
_SIZE_DISCOUNT = 0.85  # at 1, a small cluster would join another as readily as two halves of a large one


def centred(pieces: Pieces) -> tuple[Array, Array]:
    """The mean vector, and unit vectors without it: what all answers share tells no topic from another."""
    centre = pieces.vectors.mean(axis=0) if len(pieces) > 2 else np.zeros_like(pieces.vectors[0])
    return centre, unit_rows(pieces.vectors - centre)


def nearest(similarity: Callable[[slice], Array], size: int, count: int) -> Array:
    """(size, count): the most similar rows to each row, best first, a block of rows at a time."""

    def block(start: int) -> Array:
        similar = similarity(slice(start, start + _BLOCK))
        top = np.argpartition(similar, -count, axis=1)[:, -count:]
        return np.take_along_axis(top, np.argsort(-np.take_along_axis(similar, top, 1), kind="stable"), 1)

    return np.concatenate(in_threads(block, range(0, size, _BLOCK)))


def adjacency(neighbours: Array, strengths: Array) -> Any:
    """The symmetric sparse graph in which each row is tied to its neighbours."""
    from scipy.sparse import csr_matrix

    size, count = neighbours.shape
    ties = csr_matrix((strengths.ravel(), neighbours.ravel(), np.arange(size + 1) * count), (size, size))
    return ties + ties.T


def k_means(points: Array, weights: Array, clusters: int, seed: int, starts: int = 10) -> Array:
    """The cluster of each point, numbered without gaps. There are fewer clusters where points coincide."""
    from sklearn.cluster import KMeans

    clusters = min(clusters, len(np.unique(points[:, :4].round(4), axis=0)))
    with threadpool_limits(1):  # OpenMP adds up in an order that depends on the number of threads
        found = KMeans(clusters, n_init=starts, random_state=seed % 2**32).fit_predict(
            points, sample_weight=weights
        )
    labels: Array = np.unique(found, return_inverse=True)[1]
    return labels


def joined(labels: Array, graph: Any, clusters: int) -> Array:
    """``labels`` with the two most closely tied clusters joined in turn, until ``clusters`` remain."""
    members = sums_by(labels, labels.max() + 1, np.ones(len(labels)))
    ties = (members @ graph @ members.T).toarray().astype(np.float64)
    while len(ties) > clusters:
        volumes = ties.sum(axis=1)
        # Where no ties are left, the second term joins the smallest.
        closeness = ties / np.outer(volumes, volumes) ** _SIZE_DISCOUNT + 1e-9 / np.add.outer(
            volumes, volumes
        )
        np.fill_diagonal(closeness, -1)
        kept, gone = sorted(divmod(int(closeness.argmax()), len(ties)))
        ties[kept] += ties[gone]
        ties[:, kept] += ties[:, gone]
        ties = np.delete(np.delete(ties, gone, 0), gone, 1)
        labels = np.where(labels == gone, kept, labels - (labels > gone))
    return labels


def centroids_of(points: Array, labels: Array, weights: Array) -> Array:
    """The direction of each cluster."""
    return unit_rows(sums_by(labels, labels.max() + 1, weights) @ points)


def silhouette(points: Array, labels: Array) -> float:
    """The mean cosine silhouette. A mean of cosines is one dot product, so this takes linear time."""
    labels = np.unique(labels, return_inverse=True)[1]
    rows, sizes = np.arange(len(labels)), np.bincount(labels)
    if len(sizes) < 2:
        return 0.0
    totals = sizes - points @ (sums_by(labels, len(sizes), np.ones(len(labels))) @ points).T
    own = totals[rows, labels] / np.maximum(sizes[labels] - 1, 1)
    totals[rows, labels] = np.inf
    other = (totals / sizes).min(axis=1)
    return float(np.mean((sizes[labels] > 1) * (other - own) / np.maximum(np.maximum(own, other), 1e-9)))
