"""A tree of the groups by average linkage, and how often each of its branches recurs."""

import re
from collections.abc import Sequence

import numpy as np

from sociolect.base.arrays import Array


def linkage(matrix: Array, order: Array | None = None) -> Array:
    """Merges in SciPy's format. Equal distances are settled by ``order``, a permutation of the groups."""
    from scipy.cluster import hierarchy
    from scipy.spatial.distance import squareform

    order = np.arange(len(matrix)) if order is None else order
    merges: Array = hierarchy.linkage(squareform(matrix[np.ix_(order, order)], checks=False), "average")
    merges[:, :2] = np.concatenate([order, len(order) + np.arange(len(merges))])[merges[:, :2].astype(int)]
    return merges


def branches(merges: Array) -> list[int]:
    """The groups under each merge, as the bits of a number.

    >>> [bin(branch) for branch in branches(np.array([[0, 2, 1.0, 2], [1, 3, 2.0, 3]]))]
    ['0b101', '0b111']
    """
    members = [1 << leaf for leaf in range(len(merges) + 1)]
    for one, other in merges[:, :2].astype(int).tolist():
        members.append(members[one] | members[other])
    return members[len(merges) + 1 :]


def newick(names: Sequence[str], merges: Array, support: Array | None = None) -> str:
    """The tree in Newick format, with support in percent. The path between two leaves is their merge height.

    >>> newick(["a", "b b", "c"], np.array([[0, 1, 1.0, 2], [2, 3, 4.0, 3]]), np.array([0.9, 1.0]))
    "(c:2,(a:0.5,'b b':0.5)90:1.5);"
    """
    trees = dict(enumerate(map(_quoted, names)))
    heights = [0.0] * len(names) + (merges[:, 2] / 2).tolist()
    for step, children in enumerate(merges[:, :2].astype(int).tolist()):
        node = len(names) + step
        arms = ",".join(f"{trees.pop(child)}:{heights[node] - heights[child]:.6g}" for child in children)
        label = "" if support is None or step == len(merges) - 1 else f"{100 * support[step]:.0f}"
        trees[node] = f"({arms}){label}"
    return f"{trees.popitem()[1]};"


def _quoted(name: str) -> str:
    if re.fullmatch(r"[A-Za-z0-9.-]+", name):
        return name
    return "'" + re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", name).replace("'", "''") + "'"
