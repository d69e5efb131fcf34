import numpy as np
import pytest
from numpy.testing import assert_allclose

from sociolect import Profiler, load
from sociolect.features.posts import Posts
from sociolect.model.classifier import scored
from sociolect.model.evidence import extent_of

RECIPE = """
format = 1
description = "Two norms on one view, and a view that may need its counts."
views.chars = {{ stream = "chars", ngrams = [2, 4] }}
views.words = {{ stream = "words", ngrams = [1, 2] }}
members = [
    {{ learner = "svm", views = ["chars", "words"], global = "idf_smooth", norm = "root" }},
    {{ learner = "nb", views = ["chars"], norm = "none" }},
    {{ learner = "svm", views = ["words"], local = "{local}", norm = "root" }},
]
"""


@pytest.mark.parametrize("local", ["tf", "log"])
def test_scores_are_those_of_the_counts(local, tmp_path):
    random = np.random.default_rng(0)
    tastes = random.dirichlet(np.full(6, 4.0), 3)
    texts = ["".join(random.choice(list("abcde "), 40, p=tastes[k % 3])) for k in range(120)]
    (tmp_path / "recipe.toml").write_text(RECIPE.format(local=local))
    Profiler(tmp_path / "recipe.toml").fit(texts[:90], np.arange(90) % 3).save(tmp_path / "model")
    classifier = load(tmp_path / "model").model_.classifier()
    posts = Posts.of([*texts[90:], "", "zz"], np.arange(32) // 2)
    counts = {name: reader.count(posts) for name, reader in classifier.readers.items()}
    extent = extent_of(posts, classifier.gate.alphabet)
    slow = scored(classifier.scoring.scores(counts), counts, extent, classifier.gate, classifier.readers)
    fast = classifier.score(posts)
    assert "chars" in classifier._shortcuts[0]
    assert_allclose(fast.scores, slow.scores, atol=1e-4)
    assert_allclose(fast.shares, slow.shares, atol=1e-6)
