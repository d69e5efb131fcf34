from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from problems import dense, ngram_problem, scores
from sklearn.svm import LinearSVC

from sociolect.learn import crammer_singer as module
from sociolect.learn import gram
from sociolect.learn.crammer_singer import crammer_singer


@pytest.fixture(params=["gram", "weights", "weights and duals"], autouse=True)
def path(request, monkeypatch):
    monkeypatch.setattr(gram, "suits", lambda problem: request.param == "gram")
    if request.param == "weights and duals":
        monkeypatch.setattr(module, "DENSE_WEIGHTS", 800)


@pytest.mark.parametrize("classes", [2, 3, 11])
@pytest.mark.parametrize(
    ("weighting", "c"), [(("log", "idf_smooth", "l2"), 0.3), (("tf", "none", "none"), 1.0)]
)
def test_scores_match_scikit_learn(classes, weighting, c):
    problem = replace(ngram_problem(60, classes, weighting=weighting), weights=np.ones(60))
    theirs = LinearSVC(C=c, multi_class="crammer_singer", tol=1e-6).fit(dense(problem), problem.labels)
    ours = scores(crammer_singer(problem, c=c, tolerance=1e-4), problem.matrix())
    ours = ours[:, 1] - ours[:, 0] if classes == 2 else ours
    assert_allclose(ours, theirs.decision_function(dense(problem)), atol=2e-3)


def test_a_weight_counts_as_copies_of_a_row():
    problem = replace(ngram_problem(60), weights=np.arange(60) % 3)
    rows = np.repeat(np.arange(60), problem.weights)
    theirs = LinearSVC(C=0.3, multi_class="crammer_singer", tol=1e-6)
    theirs.fit(dense(problem)[rows], problem.labels[rows])
    ours = scores(crammer_singer(problem, c=0.3, tolerance=1e-4), problem.matrix())
    assert_allclose(ours, theirs.decision_function(dense(problem)), atol=2e-3)


def test_a_class_with_no_rows_is_never_chosen():
    problem = replace(ngram_problem(), classes=4)
    assert (scores(crammer_singer(problem), problem.matrix()).argmax(axis=1) < 3).all()
