from dataclasses import astuple
from itertools import combinations
from math import log

import numpy as np
import pytest
from sklearn.metrics import silhouette_score

from sociolect.text.encode import unit_rows
from sociolect.topics.clustering import joined, nearest, silhouette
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


def test_the_most_closely_tied_clusters_are_joined():
    from scipy.sparse import csr_matrix

    ties = csr_matrix(np.array([[4, 1, 3, 0], [1, 4, 0, 3], [3, 0, 4, 0], [0, 3, 0, 4]], np.float32))
    assert joined(np.arange(4), ties, 2).tolist() == [0, 1, 0, 1]
