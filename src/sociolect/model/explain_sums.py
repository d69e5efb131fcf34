"""The linear part of a score, shared out exactly among features, and from them among words."""

from dataclasses import dataclass, field, replace

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.kernel import bare_kernel
from sociolect.features.posts import Posts
from sociolect.model.classifier import Classifier
from sociolect.model.explain_places import Placed, counts_of, place
from sociolect.model.scoring import Sum, Term
from sociolect.ngrams.table import Table

_BLOCK_WEIGHTS = 1 << 22


@dataclass
class Shares:
    """What each word and each feature adds to the scores of some rows."""

    words: dict[bool, Array] = field(
        default_factory=dict
    )  # by whether quoted: one value for each of ``Words``
    entries: dict[str, Array] = field(default_factory=dict)  # by view: one value for each entry of its counts

    def add_words(self, quoted: bool, values: Array) -> None:
        self.words[quoted] = self.words.get(quoted, 0) + values

    def add_entries(self, view: str, values: Array) -> None:
        self.entries[view] = self.entries.get(view, 0) + values


@dataclass(frozen=True)
class Toward:
    """One score of a classifier: its class scores times ``direction``, which sums to 0."""

    classifier: Classifier
    direction: Array
    columns: tuple[Array, ...] = ()  # for each term, the weight of every column

    @property
    def terms(self) -> tuple[Term, ...]:
        scoring = self.classifier.scoring
        return scoring.terms if isinstance(scoring, Sum) else ()

    @property
    def exact(self) -> bool:
        """Whether the terms and the bias are the whole score."""
        return isinstance(self.classifier.scoring, Sum) and not self.classifier.scoring.others

    @property
    def bias(self) -> float:
        scoring = self.classifier.scoring
        return float(scoring.bias @ self.direction) if isinstance(scoring, Sum) else 0.0

    def for_many(self) -> Toward:
        """The same, with the weights worked out ahead, so that a row costs no more with more classes."""
        every = (weights_toward(t.table, np.arange(len(t.table)), self.direction) for t in self.terms)
        return replace(self, columns=tuple(weights.astype(np.float32) for weights in every))

    def shares(self, posts: Posts) -> Shares:
        """``posts`` must be traced, and carry the recipe's text settings."""
        shares, readers = Shares(), self.classifier.readers
        for number, term in enumerate(self.terms):
            features = term.weighting.apply(counts_of(posts, readers[term.view]))
            if self.columns:
                weights = self.columns[number].take(features.indices)
            else:
                weights = weights_toward(term.table, features.indices, self.direction)
            shares.add_entries(term.view, features.data * weights)
        for view, values in shares.entries.items():
            if (placed := place(posts, readers[view])) is not None:
                counts = counts_of(posts, readers[view])
                each = counts.with_data((values / counts.data).astype(np.float32))
                shares.add_words(placed.quoted, _among_words(placed, posts.rows, each.arrays))
        return shares


def weights_toward(table: Table, columns: Array, direction: Array) -> Array:
    """The weights of some columns in a direction among the classes, or in each column of ``direction``."""
    step = _BLOCK_WEIGHTS // len(direction)
    blocks = range(0, max(len(columns), 1), step)
    return np.concatenate([table.rows(columns[start : start + step]) @ direction for start in blocks])


def _among_words(placed: Placed, rows: Array, each: tuple[Array, Array, Array]) -> Array:
    tree, out = placed.vocabulary, np.zeros(len(placed.words))
    _spread(
        (placed.states, placed.solid, placed.homes, placed.stream.offsets[rows]),
        (tree.parent, tree.depth, tree.nodes),
        each,
        np.zeros(len(tree.parent), np.float32),
        out,
    )
    return out


@bare_kernel
def _spread(
    text: tuple[Array, Array, Array, Array],
    tree: tuple[Array, Array, Array],
    each: tuple[Array, Array, Array],
    worth: Array,
    out: Array,
) -> None:
    """Share each occurrence of an n-gram evenly among its solid symbols, and add those to their words.

    ``each`` holds what one occurrence is worth in each row; ``worth`` is scratch, one per node. The n-grams
    that start at a position are a node and its ancestors, so a symbol gets the shares of all that reach it.
    """
    states, solid, homes, offsets = text
    parent, depth, nodes = tree
    for row in range(len(offsets) - 1):
        for entry in range(each[0][row], each[0][row + 1]):
            worth[nodes[each[1][entry]]] = each[2][entry]
        for position in range(offsets[row], offsets[row + 1]):
            node = states[position]
            end, symbols, carried = position + depth[node], 0, 0.0
            for at in range(position, end):
                symbols += solid[at]
            for at in range(end - 1, position - 1, -1):
                if symbols == 0:
                    out[homes[position]] += worth[node]
                else:
                    carried += worth[node] / symbols
                    out[homes[at]] += carried * solid[at]
                    symbols -= solid[at]
                node = parent[node]
