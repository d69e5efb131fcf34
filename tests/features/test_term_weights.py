"""Tables 2.2 and 2.3 of Kosmajac (2020), written out again for one term at a time."""

import pickle
from math import log, log2

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.feature_selection import chi2
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from sociolect import InputError, NgramVectorizer, TermWeighter
from sociolect.features.global_weights import GLOBAL_WEIGHTS, TABLE_2_21, Cells, formula, global_weights
from sociolect.features.selection import select
from sociolect.features.weighting import LOCAL_WEIGHTS

# A term in a = 6 of 8 documents of a class, and in c = 3 of the 12 others. So b = 2, d = 9 and p+ = 3/4.
IG = 0.3 * log2(120 / 72) + 0.1 * log2(40 / 88) + 0.15 * log2(60 / 108) + 0.45 * log2(180 / 132)
NE = 1 + 0.75 * log2(0.75) + 0.25 * log2(0.25)
WORKED = {
    "none": 1,
    "idf": log2(20 / 9),
    "idf_smooth": log(21 / 10) + 1,
    "idf_p": log2(20 / 9 - 1),
    "bm25": log2(11.5 / 9.5),
    "ig": IG,
    "gr": IG / (-0.4 * log2(0.4) - 0.6 * log2(0.6)),
    "mi": log2(120 / 72),
    "mi_prime": log2(1.5),
    "chi2": 20 * (54 - 6) ** 2 / (8 * 12 * 9 * 11),
    "delta": log2(72 / 24),
    "delta_sm": log2(12 * 6.5 / (8 * 3.5)),
    "delta_sm2": log2(9 * 6.5 / (2 * 3.5)),
    "delta_bm25": log2(9.5 * 6.5 / (2.5 * 3.5)),
    "rf": 2,
    "ne": NE,
    "re": 0.5 + 0.5 * NE,
    "re:0.2": 0.2 + 0.8 * NE,
    "euclid": (0.75 - 0.25) ** 2,
    "cng": 1,
}
# The counts 1 and 3 of a document of length 4, where the mean length is 5.
WORKED_LOCAL = {
    "tf": [1, 3],
    "binary": [1, 1],
    "augmented": [0.5 + 0.5 / 3, 1],
    "sublinear": [log(2), log(4)],
    "bm25": [2.2 * tf / (tf + 1.2 * (0.05 + 0.95 * 4 / 5)) for tf in (1, 3)],
    "log": [1, 1 + log(3)],
}


def counts_and_labels(rows=60, columns=30, classes=3):
    random = np.random.default_rng(0)
    labels = np.arange(rows) % classes
    return random.poisson(0.02 + random.gamma(0.7, size=(classes, columns))[labels]), labels


def test_every_weight_has_a_worked_value():
    assert set(WORKED) == {*GLOBAL_WEIGHTS, "re:0.2"} and set(WORKED_LOCAL) == set(LOCAL_WEIGHTS)
    assert len(set(map(formula, TABLE_2_21))) == 18


@pytest.mark.parametrize(("name", "expected"), WORKED.items())
def test_global_weight_of_a_worked_term(name, expected):
    counts = np.array([[5]] * 6 + [[0]] * 2 + [[1]] * 3 + [[0]] * 9)
    weight = TermWeighter(name).fit(counts, ["in"] * 8 + ["out"] * 12).weights_[0]
    assert weight == pytest.approx(expected * (2 if name in ("euclid", "cng") else 1), rel=1e-6)


@pytest.mark.parametrize(("name", "expected"), WORKED_LOCAL.items())
def test_local_weight_of_a_worked_document(name, expected):
    weighter = TermWeighter("none", local=name, norm=None).fit([[1, 3, 0], [2, 0, 4]])
    weighted = weighter.transform([[0, 0, 0], [1, 3, 0], [0, 0, 0]]).toarray()
    np.testing.assert_allclose(weighted, [[0, 0, 0], [*expected, 0], [0, 0, 0]], rtol=1e-6)


@pytest.mark.parametrize("name", GLOBAL_WEIGHTS)
def test_classes_are_each_set_against_the_rest(name):
    counts, labels = counts_and_labels()
    counts = counts[:, counts.any(axis=0)]
    combine, expected = sum if name in ("euclid", "cng") else max, []
    for held in (counts > 0).T.astype(float):
        cells = [Cells(held[labels == k].sum(), held.sum(), np.sum(labels == k), 60) for k in range(3)]
        expected.append(abs(combine(map(formula(name), cells))))
    np.testing.assert_allclose(
        TermWeighter(name).fit(counts, labels).weights_, expected, rtol=1e-5, atol=1e-7
    )


@pytest.mark.parametrize("name", GLOBAL_WEIGHTS)
def test_empty_cells_give_finite_weights(name):
    every_table = np.array([[a, c, 0] for a in range(3) for c in range(4)])
    weights = global_weights(name, every_table, np.array([2, 3, 0]))
    assert np.isfinite(weights).all() and weights.min() >= 0 and weights.max() > 0


@pytest.mark.parametrize(("local", "sublinear"), [("tf", False), ("log", True)])
def test_defaults_match_scikit_learn(local, sublinear):
    counts, _ = counts_and_labels()
    expected = TfidfTransformer(sublinear_tf=sublinear).fit_transform(counts).toarray()
    np.testing.assert_allclose(TermWeighter(local=local).fit_transform(counts).toarray(), expected, atol=1e-6)


@pytest.mark.parametrize("scheme", ["idf", "cng"])
def test_keeps_the_estimator_contract(scheme):
    results = check_estimator(TermWeighter(scheme), on_fail=None, on_skip=None)
    assert [result["check_name"] for result in results if result["status"] == "failed"] == []


def test_pipeline_search_clone_and_pickle():
    texts = [f"{word} nummer {n}" for n in range(6) for word in ("chuchi chind", "kueche kind")]
    pipeline = make_pipeline(NgramVectorizer("char", (1, 3)), TermWeighter("cng"), MultinomialNB())
    search = GridSearchCV(clone(pipeline), {"termweighter__scheme": ["mi", "re:0.2"]}, cv=2)
    best = pickle.loads(pickle.dumps(search.fit(texts, ["ch", "de"] * 6).best_estimator_))
    assert best.predict(["chind", "kueche"]).tolist() == ["ch", "de"]
    assert best[:2].get_feature_names_out().tolist() == best[0].get_feature_names_out().tolist()


def test_stored_zeros_and_repeated_entries_count_as_their_sums():
    untidy = csr_matrix((np.float32([1, 0, 2, 4, 1]), [1, 0, 1, 0, 1], [0, 3, 5]), (2, 2))
    weighter = TermWeighter(local="log")
    expected = weighter.fit_transform([[0, 3], [4, 1]]).toarray()
    np.testing.assert_array_equal(weighter.fit_transform(untidy).toarray(), expected)
    assert untidy.data.tolist() == [1, 0, 2, 4, 1]


def test_the_input_is_left_alone():
    counts = csr_matrix(np.float32([[1, 2], [0, 3]]))
    TermWeighter().fit_transform(counts)
    assert counts.data.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("weighter", "labels", "message"),
    [
        (TermWeighter("tfidf"), None, "no global weight 'tfidf'"),
        (TermWeighter("re:7"), None, "from 0 to 1"),
        (TermWeighter(local="sqrt"), None, "no local weight"),
        (TermWeighter(norm="l1"), None, "no norm"),
        (TermWeighter("mi"), None, "label for each row"),
        (TermWeighter("mi"), ["a", "a"], "one class"),
        (TermWeighter("mi"), ["a", None], "Row 1"),
        (TermWeighter("mi"), ["a"], "1 labels"),
    ],
)
def test_bad_settings_and_labels(weighter, labels, message):
    with pytest.raises(InputError, match=message):
        weighter.fit([[1, 0], [1, 2]], labels)


def test_selection_matches_scikit_learn():
    counts, labels = counts_and_labels(rows=61)
    sums, sizes = np.array([counts[labels == k].sum(axis=0) for k in range(3)]).T, np.bincount(labels)
    assert set(np.flatnonzero(select("chi2", 7, sums, sizes))) == set(
        np.argsort(-chi2(counts, labels)[0])[:7]
    )
    frequent = select("frequency", 7, sums, sizes)
    assert frequent.sum() == 7 and counts.sum(axis=0)[frequent].min() >= counts.sum(axis=0)[~frequent].max()
