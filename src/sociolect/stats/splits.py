"""Folds that keep groups whole and classes even."""

import numpy as np

from sociolect.base.arrays import Array


def group_folds(labels: Array, groups: Array, folds: int, seed: int = 0) -> Array:
    """The fold of each row. Rows of a group share one, and each class's groups are dealt out in turn.

    With fewer groups than ``folds`` there are fewer folds.

    >>> folds = group_folds(np.array([0, 0, 0, 1, 1]), np.array([7, 7, 8, 9, 5]), 2)
    >>> bool(folds[0] == folds[1] != folds[2] and folds[3] != folds[4])
    True
    """
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    # A group of several classes is dealt with its rarest, which has the fewest other groups to draw on.
    rarity = np.argsort(np.argsort(np.bincount(labels), kind="stable"))
    rarest = np.full(len(sizes), len(rarity))
    np.minimum.at(rarest, group, rarity[labels])
    order = np.lexsort((np.random.default_rng(seed).random(len(sizes)), -np.log2(sizes).round(), rarest))
    dealt = np.empty(len(sizes), np.int64)
    dealt[order] = np.arange(len(sizes)) % folds
    return dealt[group]


def linked(first: Array, second: Array) -> Array:
    """Groups that keep together whatever either grouping keeps together.

    >>> linked(np.array([0, 0, 1, 2]), np.array([0, 1, 1, 2])).tolist()
    [0, 0, 0, 1]
    """
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    ours, theirs = (np.unique(codes, return_inverse=True)[1] for codes in (first, second))
    size = ours.max() + theirs.max() + 2
    links = coo_matrix((np.ones(len(ours), bool), (ours, theirs + ours.max() + 1)), (size, size))
    groups: Array = connected_components(links, directed=False)[1][ours].astype(np.int64)
    return groups
