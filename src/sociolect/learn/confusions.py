"""Groups of classes that are mistaken for each other, found on a training side alone."""

import numpy as np

from sociolect.base.arrays import Array
from sociolect.features.tallies import Side
from sociolect.features.weighting import Weighting
from sociolect.learn.bayes import bayes_table
from sociolect.learn.learners import Problem
from sociolect.stats.metrics import confusion
from sociolect.stats.splits import group_folds, linked

_CONFUSED = 0.03  # of two classes' rows, the share that they must exchange


def confused_groups(side: Side, labels: Array, classes: int, seed: int) -> Array:
    """The group of each class, from the mistakes that naive Bayes on half of the rows makes on the rest."""
    half = group_folds(labels, side.owners, 2, seed) == 0
    if half.all():
        return np.arange(classes)
    known = Side(side.counts, side.rows[half], side.owners[half], side.minus)
    how = Weighting("tf", (known.tallies[0] > 1).astype(np.float32), "none")
    problem = Problem((known,), (how,), (None,), labels[half], classes, np.ones(len(known.rows)))
    table = bayes_table(problem.class_sums(), int(problem.used.sum()), 0.1)
    mistakes = np.zeros((classes, classes))
    for rows, some in side.chunks(np.flatnonzero(~half)):
        mistakes += confusion(labels[rows], table.dot(*how.weigh(some)).argmax(axis=1), classes)[:, :-1]
    sizes = mistakes.sum(axis=1)
    close = mistakes + mistakes.T > _CONFUSED * (sizes + sizes[:, None])
    ours, theirs = np.nonzero(close | np.eye(classes, dtype=bool))
    groups: Array = linked(ours, theirs)[ours == theirs]
    return groups
