"""Learners that need only each class's counts: naive Bayes and an n-gram language model."""

from math import log

import numpy as np

from sociolect.base.arrays import Array, run_sums
from sociolect.base.errors import InputError
from sociolect.base.kernel import bare_kernel
from sociolect.learn.learners import Linear, Problem, positive
from sociolect.ngrams.sparse import Sparse
from sociolect.ngrams.table import Table
from sociolect.ngrams.vocabulary import Vocabulary

COUNTING = ("nb", "language-model")


def naive_bayes(problem: Problem, *, alpha: float = 1.0, prior: bool = True) -> Linear:
    """Multinomial naive Bayes, as scikit-learn's ``MultinomialNB``."""
    positive(alpha=alpha)
    if any(vocabulary is None for vocabulary in problem.vocabularies):
        raise InputError("The learner 'nb' reads n-grams, not measures. Use 'gaussian-nb' for measures.")
    sizes = np.bincount(problem.labels, problem.weights, problem.classes) + 1e-9
    bias = np.log(sizes / sizes.sum()) * prior
    return Linear(bayes_table(problem.class_sums(), int(problem.used.sum()), alpha), bias)


def bayes_table(counts: Sparse, features: int, alpha: float) -> Table:
    """Log probabilities from a row of counts per class. Only counts above 0 take room."""
    counts = counts.with_data(np.abs(counts.data))  # a global weight may be negative
    totals = run_sums(counts.data, counts.indptr)
    base = np.log(alpha / (totals + alpha * max(features, 1)))
    return Table.of_classes(counts.with_data(np.log1p(counts.data / np.float32(alpha))), base - base.mean())


@bare_kernel
def _smooth(
    nodes: Array,
    counts: Array,
    tree: tuple[Array, Array, Array],
    smoothing: tuple[float, float],
    work: Array,
    out: Array,
) -> None:
    """One class's weights, for its ``nodes`` in order of depth. ``tree`` is (parent, tail, background).

    P(w | h) = (count - discount + mass(h) * P(w | shorter h)) / (total(h) + strength). An n-gram's weight is
    what seeing it adds over backing off, plus the cost of backing off from it as a context; so the weights of
    all n-grams in a text add up to its log probability. ``work`` (all nodes, 3: total, mass, P) is zeros.
    """
    parent, tail, background = tree
    discount, strength = smoothing
    for k in range(len(nodes)):
        work[parent[nodes[k]], 0] += counts[k]
        work[parent[nodes[k]], 1] += min(counts[k], discount)
    for k in range(len(nodes)):
        node, context = nodes[k], parent[nodes[k]]
        shorter = max(work[tail[node], 2], 1e-12) if context else background[node]
        backed_off = (work[context, 1] + strength) * shorter
        own = max(counts[k] - discount, 0.0) + backed_off
        work[node, 2] = own / (work[context, 0] + strength)
        out[k] = log(own / backed_off * (work[node, 1] + strength) / (work[node, 0] + strength))
    out[len(nodes)] = log((work[0, 1] + strength) / (work[0, 0] + strength))
    for node in nodes:
        work[node, 0] = work[node, 1] = work[node, 2] = work[parent[node], 0] = work[parent[node], 1] = 0


def language_model(problem: Problem, *, discount: float = 0.9, strength: float = 1.0) -> Linear:
    """An interpolated n-gram model of each class, with absolute discounting."""
    positive(strength=strength)
    vocabulary = problem.vocabularies[0]
    if len(problem.vocabularies) > 1 or vocabulary is None or vocabulary.shortest > 1:
        raise InputError("The learner 'language-model' reads one view of n-grams, whose range starts at 1.")
    absent = np.bincount(problem.labels, problem.weights, problem.classes) == 0
    return Linear(language_table(problem.class_sums(), vocabulary, discount, strength), log(1e-9) * absent)


def language_table(counts: Sparse, vocabulary: Vocabulary, discount: float, strength: float) -> Table:
    """Log probabilities, up to a term that all classes share, from a row of counts per class."""
    pooled = np.bincount(counts.indices + 1, counts.data, len(vocabulary.parent))
    symbols = np.flatnonzero((vocabulary.depth == 1) & (pooled > 0))
    tree = vocabulary.parent, vocabulary.tails, pooled / max(pooled[symbols].sum(), 1e-9)
    work, rows = np.zeros((len(vocabulary.parent), 3)), []
    for label in range(len(counts)):
        own = counts.span(label, label + 1)
        order = np.argsort(vocabulary.depth[1:][own.indices], kind="stable")
        nodes, weights = own.indices[order] + 1, np.empty(len(order) + 1, np.float32)
        _smooth(nodes, own.data[order], tree, (float(discount), float(strength)), work, weights)
        # Every symbol backs off from the empty context, whether or not this class has it.
        shallow = int((vocabulary.depth[nodes] == 1).sum())
        first = np.full(len(symbols), weights[-1])
        first[np.searchsorted(symbols, nodes[:shallow])] += weights[:shallow]
        columns = np.concatenate([symbols.astype(np.uint32), nodes[shallow:]]) - 1
        rows.append(
            Sparse(
                np.array([0, len(columns)]), columns, np.concatenate([first, weights[shallow:-1]]), own.width
            )
        )
    return Table.of_classes(Sparse.stacked(rows), np.zeros(len(counts)))
