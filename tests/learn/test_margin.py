from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import dense, measure_problem, ngram_problem, scores
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import LinearSVC

from sociolect.base.errors import InputError
from sociolect.base.threads import use_threads
from sociolect.learn import gram
from sociolect.learn.learners import learner
from sociolect.learn.margin import logistic, ridge, svm


@pytest.fixture(params=["primal", "gram"], autouse=True)
def path(request, monkeypatch):
    monkeypatch.setattr(gram, "suits", lambda problem: request.param == "gram")


def margins(fitted, problem):
    found = scores(fitted, problem.matrix())
    return found[:, 1:] - found[:, :1] if problem.classes == 2 else found


def against_the_rest(problem, predict):
    """``predict(features, signs)`` for each class, or for the second of two."""
    labels = range(problem.classes)[problem.classes == 2 :]
    return np.column_stack([predict(dense(problem), np.where(problem.labels == k, 1, -1)) for k in labels])


def their_svm(x, y, weights, c=1.0):
    return LinearSVC(C=c, tol=1e-8).fit(x, y, weights).decision_function(x)


def their_logistic(x, y, weights, c=1.0):
    x = np.column_stack([x, np.ones(len(x))])  # a penalised intercept
    model = LogisticRegression(alpha=1 / c, fit_intercept=False, tol=1e-8, max_iter=1000)
    return model.fit(x, y, weights).decision_function(x)


@pytest.mark.parametrize("classes", [2, 3, 11])
@pytest.mark.parametrize("c", [0.1, 10.0])
@pytest.mark.parametrize(("ours", "theirs"), [(svm, their_svm), (logistic, their_logistic)])
def test_margins_match_scikit_learn(ours, theirs, c, classes):
    problem = ngram_problem(classes=classes)
    expected = against_the_rest(problem, lambda x, y: theirs(x, y, problem.weights, c))
    assert_allclose(margins(ours(problem, c=c, tolerance=1e-4), problem), expected, atol=5e-3)
    assert np.abs(margins(ours(problem, c=c), problem) - expected).mean() < 0.05


@pytest.mark.parametrize("classes", [2, 11])
@pytest.mark.parametrize("make", [ngram_problem, measure_problem])
def test_ridge_matches_scikit_learn(make, classes):
    problem = make(classes=classes)
    expected = against_the_rest(
        problem, lambda x, y: Ridge(2.0).fit(x, (y - y.mean()) / y.std(), problem.weights).predict(x)
    )
    assert_allclose(margins(ridge(problem, alpha=2.0, tolerance=1e-4), problem), expected, atol=5e-3)


@pytest.mark.parametrize(("ours", "theirs"), [(svm, their_svm), (logistic, their_logistic)])
def test_many_rows_of_few_measures_converge(ours, theirs):
    problem = measure_problem(rows=900, width=20)
    expected = against_the_rest(problem, lambda x, y: theirs(x, y, problem.weights))
    assert np.abs(margins(ours(problem), problem) - expected).mean() < 0.05


@pytest.mark.parametrize("fit", [svm, logistic, ridge])
def test_a_class_with_no_rows_is_never_chosen(fit):
    problem = replace(ngram_problem(), classes=4)
    found = scores(fit(problem), problem.matrix())
    assert np.isfinite(found).all()
    assert (found.argmax(axis=1) < 3).all()
    assert found[:, 3].mean() < found[:, :3].mean()


@pytest.mark.parametrize("fit", [svm, logistic, ridge])
def test_rows_of_no_weight_are_ignored(fit):
    problem = ngram_problem()
    problem.weights[:20] = 0
    shuffled = replace(problem, labels=np.concatenate([problem.labels[19::-1], problem.labels[20:]]))
    assert_allclose(margins(fit(shuffled), problem), margins(fit(problem), problem), atol=1e-5)


@pytest.mark.parametrize("fit", [svm, logistic, ridge])
def test_thread_count_changes_nothing(fit):
    problem, tables = ngram_problem(classes=20), []
    for threads in (1, 3):
        with use_threads(threads):
            tables.append(fit(problem).table.weights)
    assert_array_equal(*tables)


def test_gram_matrix_holds_every_inner_product():
    problem = ngram_problem()
    assert_allclose(gram.gram_matrix(problem), dense(problem) @ dense(problem).T, atol=1e-5)


@pytest.mark.parametrize("settings", [{"c": 0}, {"c": "high"}, {"depth": 2}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError, match="setting"):
        learner("svm", settings)(ngram_problem())
