"""Whether two groups can be told apart by their words at all (Kosmajac 2020, section 4.6.2)."""

from typing import Any

import numpy as np

from sociolect.base.arrays import Array

FEWEST = 20
_MOST = 2000
_FOLDS = 10


def tell_apart(words: Any, first: Array, second: Array, seed: int) -> tuple[float, float]:
    """The balanced accuracy of logistic regression over 10 folds of respondents, and a p-value.

    The folds of a cross-validation share training data, so a test on their pooled scores would find
    differences that are not there. The p-value scores each fold with a model of the earlier folds alone.
    """
    from scipy.special import ndtr
    from scipy.stats import rankdata
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import normalize

    random = np.random.default_rng(seed)
    sides = [random.permutation(rows)[:_MOST] for rows in (first, second)]
    marks = words[np.concatenate(sides)]
    labels = np.repeat([False, True], [len(side) for side in sides])
    folds = np.concatenate([np.arange(len(side)) % _FOLDS for side in sides])
    marks = marks[:, marks.getnnz(axis=0) > 1]
    if not marks.shape[1]:
        return 0.5, 1.0
    marks = normalize(marks.astype(np.float64))

    def scores(train: Array, fold: int) -> Array:
        model = LogisticRegression(class_weight="balanced", tol=1e-3)
        return np.asarray(model.fit(marks[train], labels[train]).decision_function(marks[folds == fold]))

    guesses = np.zeros_like(labels)
    evidence = variance = 0.0
    for fold in range(_FOLDS):
        guesses[folds == fold] = scores(folds != fold, fold) > 0
        if fold:
            truth = labels[folds == fold]
            ranks = (rankdata(scores(folds < fold, fold)) - (len(truth) + 1) / 2) * np.sqrt(fold)
            evidence += ranks[truth].sum()
            variance += (ranks**2).sum() * truth.var(ddof=1)
    accuracy = (guesses[labels].mean() + 1 - guesses[~labels].mean()) / 2
    return float(accuracy), float(ndtr(-evidence / np.sqrt(variance))) if variance else 1.0
