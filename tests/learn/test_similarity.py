from dataclasses import replace

import numpy as np
import pytest
from problems import dense, measure_problem, ngram_problem

from sociolect.base.errors import InputError
from sociolect.learn.similarity import similarity


def counted(**options):
    problem = ngram_problem(weighting=("tf", "none", "none"), **options)
    return replace(problem, weights=np.ones(len(problem)))


@pytest.mark.parametrize("warp", [1, 2.0])
@pytest.mark.parametrize("length", [40, 10_000])
def test_it_equals_the_thesis_formula_on_sets(warp, length):
    problem = counted(rows=30)
    counts, profiles = dense(problem), []
    for label in range(problem.classes):
        sums = counts[problem.labels == label].sum(axis=0)
        profiles.append(set(sorted(np.flatnonzero(sums), key=lambda column: -sums[column])[:length]))
    texts = [set(np.flatnonzero(row)) for row in counts]
    expected = [[(len(a | b) ** warp - len(a ^ b)) / len(a | b) ** warp for b in profiles] for a in texts]
    fitted = similarity(problem, length=length, warp=warp)
    assert np.allclose(fitted.similarities(problem.matrix()), expected)
    scores = fitted.scores(problem.matrix())
    assert np.array_equal(scores.argmax(axis=1), np.argmax(expected, axis=1))
    assert scores.std() == pytest.approx(1, 1e-3)


def test_a_class_with_no_rows_comes_last():
    problem = replace(counted(), classes=4)
    assert (similarity(problem).scores(problem.matrix()).argmin(axis=1) == 3).all()


def test_bad_settings_and_measures_are_refused():
    with pytest.raises(InputError, match="warp must be at least 1"):
        similarity(counted(), warp=0.5)
    with pytest.raises(InputError, match="not measures"):
        similarity(measure_problem())
