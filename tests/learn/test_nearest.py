"""The CNG and Delta learners, beside their definitions."""

from dataclasses import replace

import numpy as np
import pytest
from problems import dense, measure_problem, ngram_problem
from scipy.spatial.distance import cdist

from sociolect import InputError, Profiler, load
from sociolect.learn.learners import learner
from sociolect.ngrams.sparse import Sparse

RAW = ("tf", "none", "none")
NAMES = ["cng", "delta", "cosine-delta"]


def profile(counts, length):
    kept = [column for column in np.argsort(-counts, kind="stable")[:length] if counts[column]]
    return {column: counts[column] / counts.sum() for column in kept}


def cng(one, other):
    pairs = [(one.get(ngram, 0), other.get(ngram, 0)) for ngram in {*one, *other}]
    return sum((2 * (f - g) / (f + g)) ** 2 for f, g in pairs)


@pytest.mark.parametrize("length", [20, 150, 10**6])
def test_cng_scores_follow_the_distance(length):
    problem = replace(ngram_problem(rows=40, weighting=RAW), weights=np.ones(40))
    counts = dense(problem)
    sums = [counts[problem.labels == k].sum(axis=0) for k in range(3)]
    cut = min(length, *map(np.count_nonzero, sums))
    texts, classes = ([profile(row, cut) for row in rows] for rows in (counts, sums))
    expected = [[(4 * (cut + len(t)) - cng(t, c)) / len(t) ** 0.5 for c in classes] for t in texts]
    scores = learner("cng", {"length": length})(problem).scores(problem.matrix())
    np.testing.assert_allclose(scores, expected, rtol=1e-5)


@pytest.mark.parametrize(
    ("name", "metric", "scale"), [("delta", "cityblock", 12), ("cosine-delta", "cosine", 1)]
)
def test_deltas_follow_the_definition(name, metric, scale):
    problem = ngram_problem(weighting=RAW)
    shares = dense(problem) / dense(problem).sum(axis=1, keepdims=True)
    shares = shares[:, np.argsort(-shares.sum(axis=0))[:12]]
    z = (shares - shares.mean(axis=0)) / shares.std(axis=0, ddof=1)
    centres = [np.average(z, 0, problem.weights * (problem.labels == k)) for k in range(3)]
    fitted, expected = learner(name, {"top": 12})(problem), cdist(z, centres, metric) / scale
    np.testing.assert_allclose(fitted.deltas(problem.matrix()), expected, atol=1e-4)
    assert (fitted.scores(problem.matrix()).argmax(axis=1) == expected.argmin(axis=1)).all()


@pytest.mark.parametrize("name", NAMES)
def test_an_absent_class_never_wins_and_an_empty_row_is_finite(name):
    problem = replace(ngram_problem(weighting=RAW), classes=4)
    scores = learner(name, {})(problem).scores(
        Sparse.of(np.vstack([dense(problem), np.zeros(problem.width)]))
    )
    assert np.isfinite(scores).all() and (scores.argmax(axis=1) < 3).all()
    assert np.mean(scores[:-1].argmax(axis=1) == problem.labels) > 0.7


@pytest.mark.parametrize("name", NAMES)
def test_measures_and_empty_profiles_are_refused(name):
    with pytest.raises(InputError, match="not measures"):
        learner(name, {})(measure_problem())
    with pytest.raises(InputError, match="above 0"):
        learner(name, {"length" if name == "cng" else "top": 0})(ngram_problem())


@pytest.mark.parametrize("recipe", ["kosmajac-lid", "kosmajac-cng", "burrows-delta", "cosine-delta"])
def test_recipes_train_save_and_predict(recipe, tmp_path):
    random = np.random.default_rng(0)
    words = {"ch": "ich ha nöd gseh chind huus", "de": "ich habe nicht gesehen kind haus"}
    labels = list(words) * 15
    texts = [" ".join(random.choice(words[label].split(), 8)) for label in labels]
    Profiler(recipe=recipe).fit(texts, labels).save(tmp_path / "m.sociolect")
    assert list(load(tmp_path / "m.sociolect").predict(list(words.values()))) == list(words)
