from dataclasses import astuple
from itertools import combinations
from math import log

import numpy as np
import pytest
from sklearn.metrics import silhouette_score
from surveys import same_partition

from sociolect.text.encode import unit_rows
from sociolect.topics.clustering import joined_k_means, means_of, nearest, silhouette, ward, whitening
from sociolect.topics.coherence import coherences


def test_coherence_follows_the_formulas():
    random = np.random.default_rng(0)
    documents = [random.choice(list("abcde"), 3, p=[0.4, 0.3, 0.15, 0.1, 0.05]).tolist() for _ in range(200)]

    def chance(*words):
        return np.mean([set(words) <= set(document) for document in documents])

    pairs = [(chance(a), chance(b), chance(a, b)) for a, b in combinations("abcd", 2)]
    slow = [(log(ab / a), log(ab / a / b), log(ab / a / b) / -log(ab)) for a, b, ab in pairs]
    assert astuple(coherences([list("dbzca")], documents)[0]) == pytest.approx(np.mean(slow, axis=0))


def test_silhouette_and_neighbours_match_the_slow_way():
    random = np.random.default_rng(1)
    points, labels = unit_rows(random.normal(size=(300, 5))), random.integers(4, size=300)
    assert silhouette(points, labels) == pytest.approx(
        silhouette_score(points, labels, metric="cosine"), abs=1e-5
    )
    cosines = points @ points.T
    assert np.array_equal(nearest(cosines.__getitem__, 300, 4), np.argsort(-cosines)[:, :4])


def test_ward_joins_as_scipy_does_and_counts_a_size_as_so_many_points():
    from scipy.cluster.hierarchy import fcluster, linkage

    random = np.random.default_rng(0)
    means, sizes = random.normal(size=(30, 3)), random.integers(1, 5, 30)
    points = np.repeat(means, sizes, axis=0)
    slow = fcluster(linkage(points, "ward"), 6, "maxclust")
    expected = sorted(points[slow == label].mean(axis=0).tolist() for label in range(1, 7))
    assert np.allclose(sorted(ward(means, sizes, 6).tolist()), expected)


def test_many_clusters_are_all_found_from_one_start():
    themes = np.arange(1200) % 30
    points = unit_rows(np.eye(30)[themes] + np.random.default_rng(0).normal(0, 0.1, (1200, 30)))
    assert same_partition(joined_k_means(points, np.ones(1200), 30, 0), themes)


def test_whitening_evens_out_the_spread_within_clusters():
    labels, random = np.arange(400) % 2, np.random.default_rng(0)
    points = random.normal(size=(400, 3)) @ random.normal(size=(3, 3)) + 9 * labels[:, None]
    residuals = points - means_of(points, labels, np.ones(400))[labels]
    assert np.allclose(np.cov((residuals @ whitening(residuals, 0)).T, bias=True), np.eye(3), atol=1e-4)
