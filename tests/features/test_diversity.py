import math
from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sociolect.features.diversity import NAMES, diversity
from sociolect.features.posts import Posts
from sociolect.features.views import measures
from sociolect.ngrams.sparse import Sparse


def by_the_book(counts):
    counts = [count for count in counts if count]
    if not counts:
        return [math.nan] * 5
    n, types, spectrum = sum(counts), len(counts), Counter(counts)
    return [
        1e4 * (-1 / n + sum(v * (m / n) ** 2 for m, v in spectrum.items())),
        -sum(m / n * math.log(m / n) for m in counts),
        1 / sum((m / n) ** 2 for m in counts),
        100 * math.log(n) / (1 - spectrum[1] / types) if spectrum[1] < types else math.nan,
        spectrum[2] / types,
    ]


def test_worked_values():
    # N = 10, V = 5, two types once, two twice, sum of squares 26
    values = diversity(Sparse.of(np.array([[4, 2, 2, 1, 1]])))[0]
    np.testing.assert_allclose(values, [1600, 1.470808, 3.846154, 383.764182, 0.4], rtol=1e-6)


@given(st.lists(st.lists(st.integers(0, 5), min_size=6, max_size=6), min_size=1, max_size=5))
def test_equals_the_formulas(rows):
    expected = [by_the_book(row) for row in rows]
    np.testing.assert_allclose(diversity(Sparse.of(np.array(rows))), expected, atol=1e-9)


def test_word_diversity_reads_only_the_authors_own_words():
    texts = ["The cat, the DOG @ann 12", "RT @bo: the the the", "a dog https://a.io/x", "", "one two"]
    made = measures(Posts.of(texts, np.array([0, 0, 0, 1, 2])), "word-diversity")
    assert made.names == NAMES
    np.testing.assert_allclose(
        made.values, [by_the_book([2, 2, 1, 1]), by_the_book([]), by_the_book([1, 1])], atol=1e-9
    )


def test_a_batch_with_no_words_has_no_measures():
    assert np.isnan(measures(Posts.of(["", "!"]), "word-diversity").values).all()
