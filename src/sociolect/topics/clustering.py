"""Neighbour graphs, k-means and silhouettes over unit vectors."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from sociolect.base.arrays import Array
from sociolect.base.threads import in_threads
from sociolect.text.encode import unit_rows
from sociolect.topics.pieces import Pieces, sums_by

_BLOCK = 256
_FINER = 3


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
    clusters = min(clusters, len(np.unique(points[:, :4].round(4), axis=0)))
    return _lloyd(points, weights, n_clusters=clusters, n_init=starts, random_state=seed % 2**32)


def joined_k_means(points: Array, weights: Array, clusters: int, seed: int) -> Array:
    """K-means from finer clusters joined by Ward's rule. A random start often gives two topics one centre."""
    fine = k_means(points, weights, _FINER * clusters, seed, starts=1)
    means = means_of(points, fine, weights)
    start = ward(means, np.bincount(fine, weights), clusters).astype(points.dtype)
    return _lloyd(points, weights, n_clusters=len(start), n_init=1, init=start)


def ward(means: Array, sizes: Array, clusters: int) -> Array:
    """The means that remain of joining in turn the two clusters whose union adds least squared error."""
    means, sizes = means.astype(np.float64), sizes.astype(np.float64)

    def costs_of(one: int) -> Array:
        costs = ((means - means[one]) ** 2).sum(axis=1) * sizes * sizes[one] / (sizes + sizes[one])
        costs[one] = np.inf
        return np.where(sizes > 0, costs, np.inf)

    costs = np.array([costs_of(one) for one in range(len(means))])
    for _ in range(len(means) - clusters):
        kept, gone = divmod(int(costs.argmin()), len(costs))
        means[kept] = np.average(means[[kept, gone]], 0, sizes[[kept, gone]])
        sizes[kept], sizes[gone] = sizes[kept] + sizes[gone], 0
        costs[kept] = costs[:, kept] = costs_of(kept)
        costs[gone] = costs[:, gone] = np.inf
    remaining: Array = means[sizes > 0]
    return remaining


def _lloyd(points: Array, weights: Array, **settings: Any) -> Array:
    from sklearn.cluster import KMeans

    with _pools().limit(limits=1):  # OpenMP adds up in an order that depends on the number of threads
        found = KMeans(**settings).fit_predict(points, sample_weight=weights)
    labels: Array = np.unique(found, return_inverse=True)[1]
    return labels


@cache
def _pools() -> Any:
    """The thread pools that scikit-learn has loaded. Finding them takes longer than a small k-means."""
    return ThreadpoolController()


def centroids_of(points: Array, labels: Array, weights: Array) -> Array:
    """The direction of each cluster."""
    return unit_rows(sums_by(labels, labels.max() + 1, weights) @ points)


def means_of(points: Array, labels: Array, weights: Array) -> Array:
    """The weighted mean of each cluster."""
    means: Array = sums_by(labels, labels.max() + 1, weights / np.bincount(labels, weights)[labels]) @ points
    return means


def whitening(residuals: Array, shrinkage: float) -> Array:
    """The matrix that evens out the spread of ``residuals``, after adding ``shrinkage`` times its mean."""
    variances, directions = np.linalg.eigh(residuals.T @ residuals / len(residuals))
    scale: Array = directions / np.sqrt(variances + shrinkage * max(variances.mean(), 1e-6))
    return scale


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
