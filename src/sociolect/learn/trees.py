"""Forests and boosted trees: grown by scikit-learn, kept and walked as plain arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sociolect.base.arrays import Array, offsets_of
from sociolect.base.errors import InputError
from sociolect.base.kernel import bare_kernel
from sociolect.base.threads import in_threads, thread_count
from sociolect.learn.borrowed import among_all, borrow, is_trivial, picked, training_rows
from sociolect.learn.learners import Linear, Problem, Scorer, positive
from sociolect.ngrams.sparse import Sparse

_BLOCK_CELLS = 1 << 17


@bare_kernel
def _walk(
    rows: Array, roots: Array, nodes: Array, thresholds: Array, leaves: tuple[Array, Array], sums: Array
) -> None:
    """Add each tree's leaf to ``sums``. One tree serves all ``rows`` while it is in the cache."""
    labels, values = leaves
    for root in roots:
        for row in range(len(rows)):
            node = root
            while nodes[node, 0] >= 0:
                node = nodes[node, 1 + (rows[row, nodes[node, 0]] > thresholds[node])]
            for entry in range(nodes[node, 1], nodes[node, 2]):
                sums[row, labels[entry]] += values[entry]


@dataclass(frozen=True)
class Trees:
    """Trees end to end. A leaf lists only the classes that it adds to, so many classes cost no room."""

    columns: Array  # uint32, sorted: those that some split reads
    roots: Array  # int32
    nodes: (
        Array  # int32 (nodes, 3): place in ``columns``, left, right; for a leaf -1 and its range of entries
    )
    thresholds: Array  # float32 per node: go left at or below it
    labels: Array  # uint32 per entry, among the classes present
    values: Array  # float32 per entry
    base: Array  # float64 per class present: added to the sum of the leaves
    present: Array  # bool per class
    votes: bool  # whether the sums are probabilities; else they are scores already

    def scores(self, features: Sparse) -> Array:
        features, sums = picked(features, self.columns), np.tile(self.base, (len(features), 1))
        step = max(_BLOCK_CELLS // max(len(self.columns), 1), 1)

        def work(start: int) -> None:
            rows = features.span(start, min(start + step, len(features))).to_dense()
            leaves = self.labels, self.values
            _walk(rows, self.roots, self.nodes, self.thresholds, leaves, sums[start : start + step])

        in_threads(work, range(0, len(features), step))
        return among_all(np.log(sums) if self.votes else sums, self.present)


def _joined(trees: Sequence[Any], adds: Callable[[int, Any], Array], columns: Array, present: Array) -> Trees:
    """``adds(k, tree)`` is (nodes, classes present): what each node of the k-th tree would add as a leaf."""
    roots = offsets_of(np.array([tree.node_count for tree in trees]))[:-1]
    parts, leaves, entries = [], [], 0
    for k, (tree, root) in enumerate(zip(trees, roots, strict=True)):
        is_leaf = tree.children_left < 0
        own = Sparse.of(adds(k, tree)[is_leaf])
        part = np.column_stack([tree.feature, tree.children_left + root, tree.children_right + root])
        part[is_leaf] = np.column_stack([np.full(len(own), -1), own.indptr[:-1], own.indptr[1:]])
        part[is_leaf, 1:] += entries
        entries += len(own.data)
        parts.append(part)
        leaves.append(own)
    nodes, stacked = np.concatenate(parts).astype(np.int32), Sparse.stacked(leaves)
    splits = nodes[:, 0] >= 0
    read, nodes[splits, 0] = np.unique(nodes[splits, 0], return_inverse=True)
    # Features are float32, so rounding a threshold down changes no comparison.
    exact = np.concatenate([tree.threshold for tree in trees])
    near = exact.astype(np.float32)
    thresholds = np.where(near > exact, np.nextafter(near, np.float32(-np.inf)), near)
    return Trees(
        columns[read],
        roots.astype(np.int32),
        nodes,
        thresholds,
        stacked.indices,
        stacked.data,
        np.zeros(present.sum()),
        present,
        votes=False,
    )


def _of_forest(forest: Any, columns: Array, present: Array) -> Trees:
    trees = [estimator.tree_ for estimator in forest.estimators_]
    joined = _joined(trees, lambda _, tree: tree.value[:, 0] / len(trees), columns, present)
    # One more vote, shared by all classes, keeps every logarithm finite.
    return replace(joined, base=joined.base + 1 / (len(trees) * present.sum()), votes=True)


def _of_boosting(boosted: Any, columns: Array, present: Array) -> Trees:
    classes = int(present.sum())
    shares = np.array([[-0.5, 0.5]]) if classes == 2 else np.eye(classes)
    trees = [estimator.tree_ for estimator in boosted.estimators_.ravel()]
    joined = _joined(
        trees,
        lambda k, tree: boosted.learning_rate * tree.value[:, 0] * shares[k % len(shares)],
        columns,
        present,
    )
    return replace(joined, base=np.log(boosted.init_.class_prior_))


def _forest(kind: str, problem: Problem, trees: int, depth: int, leaf: int, features: float) -> Any:
    from sklearn import ensemble

    positive(trees=trees, leaf=leaf)
    if depth < 0 or not 0 <= features <= 1:
        raise InputError(f"depth must be 0 or more and features from 0 to 1, not {depth} and {features}.")
    return getattr(ensemble, kind)(
        trees,
        max_depth=depth or None,
        min_samples_leaf=leaf,
        max_features=float(features) or "sqrt",
        n_jobs=thread_count(),
        random_state=problem.seed,
    )


def random_forest(
    problem: Problem, *, trees: int = 100, depth: int = 0, leaf: int = 1, features: float = 0.0
) -> Linear | Scorer:
    """A ``depth`` of 0 is no limit. ``features`` is the share that a split tries; 0 is the square root."""
    return borrow(
        problem, _forest("RandomForestClassifier", problem, trees, depth, leaf, features), _of_forest
    )


def extra_trees(
    problem: Problem, *, trees: int = 100, depth: int = 0, leaf: int = 1, features: float = 0.0
) -> Linear | Scorer:
    """As ``random_forest``, with random thresholds and no resampling."""
    return borrow(problem, _forest("ExtraTreesClassifier", problem, trees, depth, leaf, features), _of_forest)


def gradient_boosting(
    problem: Problem,
    *,
    trees: int = 100,
    depth: int = 3,
    leaf: int = 1,
    rate: float = 0.1,
    subsample: float = 1.0,
    features: float = 1.0,
) -> Linear | Scorer:
    """``trees`` rounds of one tree per class, each on a ``subsample`` of the rows."""
    from sklearn.ensemble import GradientBoostingClassifier

    positive(trees=trees, depth=depth, leaf=leaf, rate=rate, subsample=subsample)
    if subsample > 1 or not 0 <= features <= 1:
        raise InputError(f"subsample and features are shares up to 1, not {subsample} and {features}.")
    boosted = GradientBoostingClassifier(
        n_estimators=trees,
        max_depth=depth,
        min_samples_leaf=leaf,
        learning_rate=rate,
        subsample=subsample,
        max_features=float(features) or "sqrt",
        random_state=problem.seed,
    )
    return borrow(problem, boosted, _of_boosting)


def forest_importance(problem: Problem) -> Array:
    """For each column, its share of the impurity that a forest of extra trees removes."""
    importance = np.zeros(problem.width)
    if not is_trivial(problem):
        forest = _forest("ExtraTreesClassifier", problem, trees=100, depth=0, leaf=1, features=0.0)
        importance[problem.used] = forest.fit(*training_rows(problem)).feature_importances_
    return importance
