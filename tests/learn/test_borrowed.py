"""The learners that scikit-learn fits: borrowed.py, trees.py and dense.py."""

import pickle
import subprocess
import sys
from dataclasses import astuple, replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import measure_problem, ngram_problem, scores
from scipy.special import softmax
from sklearn.ensemble import ExtraTreesClassifier, GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import SGDClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import LinearSVC

from sociolect.base.errors import InputError
from sociolect.base.threads import use_threads
from sociolect.learn.learners import Linear, learner
from sociolect.learn.trees import forest_importance

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

TWINS = {
    "random-forest": ({"trees": 5, "leaf": 2}, RandomForestClassifier(5, min_samples_leaf=2, random_state=0)),
    "extra-trees": ({"trees": 5, "depth": 4}, ExtraTreesClassifier(5, max_depth=4, random_state=0)),
    "gradient-boosting": ({"trees": 5}, GradientBoostingClassifier(n_estimators=5, random_state=0)),
    "gaussian-nb": ({"smoothing": 0.01}, GaussianNB(var_smoothing=0.01)),
    "mlp": ({"layers": [9, 5], "epochs": 20}, MLPClassifier((9, 5), max_iter=20, random_state=0)),
    "l1-svm": ({}, LinearSVC(penalty="l1", dual=False, tol=1e-3, random_state=0)),
    "sgd": ({"loss": "log", "alpha": 0.01}, SGDClassifier("log_loss", alpha=0.01, random_state=0)),
}
SETTINGS = {name: twin[0] for name, twin in TWINS.items()} | {"knn": {}}


def fit(name, problem):
    return learner(name, SETTINGS[name])(problem)


@pytest.mark.parametrize("name", TWINS)
@pytest.mark.parametrize(
    ("make", "classes"), [(measure_problem, 2), (measure_problem, 4), (ngram_problem, 3)]
)
def test_scores_are_scikit_learns(name, make, classes):
    problem = make(classes=classes)
    problem.weightings[0].weights[1::3] = 0
    everything = problem.matrix()
    unseen = everything.with_data(np.random.default_rng(1).permutation(everything.data))
    train, test = everything.columns(problem.used), unseen.to_dense()[:, problem.used]
    sparse = make is ngram_problem and name != "gaussian-nb"
    theirs = TWINS[name][1].fit(
        train.to_scipy() if sparse else train.to_dense(), problem.labels, sample_weight=problem.weights
    )
    ours = scores(fit(name, problem), unseen)
    if name in ("l1-svm", "sgd"):
        assert_allclose(
            ours[:, 1] - ours[:, 0] if classes == 2 else ours, theirs.decision_function(test), atol=1e-4
        )
    else:
        votes = 5 if name in ("random-forest", "extra-trees") else np.inf
        expected = (theirs.predict_proba(test) + 1 / votes / classes) / (1 + 1 / votes)
        assert_allclose(softmax(ours, axis=1), expected, atol=1e-4)


def test_neighbours_are_scikit_learns():
    problem, unseen = replace(measure_problem(), weights=np.ones(150)), measure_problem(seed=1).matrix()
    theirs = KNeighborsClassifier().fit(problem.matrix().to_dense(), problem.labels)
    assert_allclose(
        np.exp(fit("knn", problem).scores(unseen)) - 1 / 15,
        theirs.predict_proba(unseen.to_dense()),
        atol=1e-9,
    )


def test_neighbours_never_store_ngrams():
    with pytest.raises(InputError, match="measures only"):
        fit("knn", ngram_problem())


@pytest.mark.parametrize("name", SETTINGS)
@pytest.mark.parametrize("seen", [[1], [0, 2], [0, 1, 3]])
def test_classes_with_no_rows_are_never_chosen(name, seen):
    problem = measure_problem(classes=len(seen))
    problem = replace(problem, labels=np.array(seen)[problem.labels], classes=4)
    fitted = fit(name, problem)
    found = scores(fitted, problem.matrix())
    assert np.isfinite(found).all()
    assert set(found.argmax(axis=1)) <= set(seen)
    assert scores(fitted, problem.matrix().span(0, 0)).shape == (0, 4)


def test_thread_count_changes_no_forest():
    forests = []
    for threads in (1, 3):
        with use_threads(threads):
            forests.append(astuple(fit("random-forest", ngram_problem())))
    for ours, theirs in zip(*forests, strict=True):
        assert_array_equal(ours, theirs)


def test_scoring_needs_only_arrays():
    problem = measure_problem()
    scorers = [fitted for name in SETTINGS if not isinstance(fitted := fit(name, problem), Linear)]
    assert all(isinstance(value, np.ndarray | int) for scorer in scorers for value in vars(scorer).values())
    program = (
        "import pickle, sys; scorers, rows = pickle.load(sys.stdin.buffer)\n"
        "print(len([scorer.scores(rows) for scorer in scorers]), 'sklearn' in sys.modules)"
    )
    given = pickle.dumps((scorers, problem.matrix()))
    assert subprocess.check_output([sys.executable, "-c", program], input=given).split() == [b"6", b"False"]


def test_forest_importance_finds_the_telling_column():
    problem = measure_problem()
    problem = replace(problem, labels=(problem.matrix().to_dense()[:, 4] > 0).astype(int))
    problem.weightings[0].weights[0] = 0
    importance = forest_importance(problem)
    assert (importance.argmax(), importance[0], len(importance)) == (4, 0, 6)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("mlp", {"layers": 5}),
        ("sgd", {"loss": "cubic"}),
        ("random-forest", {"features": 2}),
        ("gradient-boosting", {"subsample": 1.5}),
        ("knn", {"k": 0}),
    ],
)
def test_bad_settings_are_refused(name, settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        learner(name, settings)(measure_problem())
