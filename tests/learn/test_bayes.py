from collections import Counter
from dataclasses import replace
from math import log

import numpy as np
import pytest
from numpy.testing import assert_allclose
from problems import dense, drawn, measure_problem, ngram_problem, scores
from scipy.special import log_softmax
from sklearn.naive_bayes import MultinomialNB

from sociolect.base.errors import InputError
from sociolect.learn.bayes import language_model, naive_bayes
from sociolect.ngrams import table

COUNTS = ("tf", "none", "none")


@pytest.fixture(params=["dense", "sparse"], autouse=True)
def storage(request, monkeypatch):
    if request.param == "sparse":
        monkeypatch.setattr(table, "DENSE_WEIGHTS", 10)


@pytest.mark.parametrize("classes", [2, 11])
@pytest.mark.parametrize("weighting", [COUNTS, ("log", "idf_smooth", "l2")])
def test_naive_bayes_matches_scikit_learn(classes, weighting):
    problem = ngram_problem(classes=classes, weighting=weighting)
    theirs = MultinomialNB(alpha=0.3).fit(dense(problem), problem.labels, problem.weights)
    ours = log_softmax(scores(naive_bayes(problem, alpha=0.3), problem.matrix()), axis=1)
    assert_allclose(ours, theirs.predict_log_proba(dense(problem)), atol=1e-3)


def test_language_model_matches_the_recursion():
    problem = ngram_problem(rows=40, weighting=COUNTS)
    stream, labels, weights = drawn(40, 3, 40)
    texts = [tuple(part[:-1].tolist()) for part in np.split(stream.symbols, stream.offsets[1:-1])]
    counts = [Counter() for _ in range(3)]
    for text, label, weight in zip(texts, labels, weights, strict=True):
        for gram in (text[i : i + n] for n in (1, 2, 3) for i in range(len(text) - n + 1)):
            counts[label][gram] += weight
    pooled = {symbol: sum(own[symbol,] for own in counts) for symbol in range(1, 13)}

    def probability(own, gram):
        shorter = probability(own, gram[1:]) if gram[1:] else pooled[gram[0]] / sum(pooled.values())
        following = [own[*gram[:-1], symbol] for symbol in pooled]
        mass = sum(min(count, 0.7) for count in following) + 2
        return (max(own[gram] - 0.7, 0) + mass * shorter) / (sum(following) + 2)

    def log_probability(own, text):
        # A text's last contexts back off for a symbol that never comes.
        closing = [[own[*text[-n:], symbol] for symbol in pooled] for n in (1, 2)]
        end = sum(log((sum(min(k, 0.7) for k in some) + 2) / (sum(some) + 2)) for some in closing)
        return end + sum(log(probability(own, text[max(i - 2, 0) : i + 1])) for i in range(len(text)))

    expected = [[log_probability(own, text) for own in counts] for text in texts]
    found = scores(language_model(problem, discount=0.7, strength=2.0), problem.matrix())
    assert_allclose(log_softmax(found, axis=1), log_softmax(expected, axis=1), atol=1e-3)


@pytest.mark.parametrize("fit", [naive_bayes, language_model])
def test_a_class_with_no_rows_is_not_chosen(fit):
    problem = replace(ngram_problem(weighting=COUNTS), classes=4)
    found = scores(fit(problem), problem.matrix())
    assert np.isfinite(found).all()
    assert (found.argmax(axis=1) < 3).all()


@pytest.mark.parametrize("fit", [naive_bayes, language_model])
def test_measures_are_refused(fit):
    with pytest.raises(InputError, match="n-grams"):
        fit(measure_problem())
