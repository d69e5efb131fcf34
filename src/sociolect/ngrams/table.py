"""A weight for each feature and class, and the scores that it gives to rows of counts."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.kernel import vector_kernel
from sociolect.ngrams.lanes import LANES, load, multiply_add, splat, store
from sociolect.ngrams.sparse import Sparse

# Beyond this many weights a table keeps only each class's largest, so memory stops growing with the classes.
DENSE_WEIGHTS = 1 << 26


@vector_kernel
def _dense_dot(matrix: tuple[Array, Array, Array], weights: Array, classes: int, out: Array) -> None:
    """``out`` (rows * classes + LANES) = matrix @ weights. Lanes past the last class hold leftovers."""
    indptr, indices, data = matrix
    for row in range(len(indptr) - 1):
        columns, values = indices[indptr[row] : indptr[row + 1]], data[indptr[row] : indptr[row + 1]]
        for first in range(0, classes, LANES):
            total = splat(0.0)
            for k in range(len(columns)):
                total = multiply_add(splat(values[k]), load(weights, columns[k] * classes + first), total)
            store(out, row * classes + first, total)


@vector_kernel
def _sparse_dot(matrix: tuple[Array, Array, Array], weights: tuple[Array, Array, Array], out: Array) -> None:
    indptr, indices, data = matrix
    starts, classes, values = weights
    for row in range(len(indptr) - 1):
        scores = out[row]
        for entry in range(indptr[row], indptr[row + 1]):
            value, column = data[entry], indices[entry]
            for k in range(np.uint64(starts[column]), np.uint64(starts[column + 1])):
                scores[classes[k]] += value * values[k]


@dataclass(frozen=True)
class Table:
    """The weight of feature f for class c is ``weights[f, c] + base[c]``."""

    weights: Array | Sparse  # dense: flat, feature by class, then LANES of padding; sparse: a row per feature
    base: Array  # float32, classes

    @classmethod
    def of(cls, blocks: Iterable[Array], features: int, classes: int) -> Table:
        """From (features, some classes) arrays, in class order. Only one is held at a time."""
        base = np.zeros(classes, np.float32)
        if features * classes > DENSE_WEIGHTS:
            most = DENSE_WEIGHTS // 2 // classes
            rows = [_largest(np.ascontiguousarray(weights), most) for block in blocks for weights in block.T]
            return cls.of_classes(Sparse.stacked(rows), base)
        table, done = cls(np.zeros(features * classes + LANES, np.float32), base), 0
        for block in blocks:
            table._grid[:, done : done + block.shape[1]] = block
            done += block.shape[1]
        return table

    @classmethod
    def of_classes(cls, weights: Sparse, base: Array) -> Table:
        """From one sparse row per class."""
        base = base.astype(np.float32)
        if weights.width * len(weights) > DENSE_WEIGHTS:
            return cls(Sparse.of(weights.to_scipy().T), base)
        table = cls(np.zeros(weights.width * len(weights) + LANES, np.float32), base)
        for label in range(len(weights)):
            row = slice(weights.indptr[label], weights.indptr[label + 1])
            table._grid[weights.indices[row], label] = weights.data[row]
        return table

    def __len__(self) -> int:
        return len(self.weights if isinstance(self.weights, Sparse) else self._grid)

    @property
    def _grid(self) -> Array:
        assert not isinstance(self.weights, Sparse)
        return self.weights[:-LANES].reshape(-1, len(self.base))

    def dot(self, matrix: Sparse, totals: Array) -> Array:
        """(rows, classes): ``matrix`` times the table. ``totals`` are the sums of its rows."""
        rows, classes = len(matrix), len(self.base)
        flat = np.zeros(rows * classes + LANES, np.float32)
        scores = flat[:-LANES].reshape(rows, classes)
        if isinstance(self.weights, Sparse):
            _sparse_dot(matrix.arrays, self.weights.arrays, scores)
        else:
            _dense_dot(matrix.arrays, self.weights, classes, flat)
        scores += totals[:, None] * self.base
        return scores

    def rows(self, features: Array | slice) -> Array:
        """(features, classes): a copy of the weights of some features."""
        if isinstance(self.weights, Sparse):
            own = self.weights.take(
                np.arange(len(self))[features] if isinstance(features, slice) else features
            ).to_dense()
        else:
            own = self._grid[features]
        weights: Array = own + self.base
        return weights

    def part(self, start: int, end: int) -> Table:
        """The table of the features from ``start`` to ``end``, sharing this one's memory where it can."""
        if isinstance(self.weights, Sparse):
            return Table(self.weights.span(start, end), self.base)
        return Table(self.weights[start * len(self.base) : end * len(self.base) + LANES], self.base)

    def times(self, factor: float) -> Table:
        weights, by = self.weights, np.float32(factor)
        return Table(
            weights.with_data(weights.data * by) if isinstance(weights, Sparse) else weights * by,
            self.base * by,
        )

    def plus(self, other: Table) -> Table:
        if isinstance(self.weights, Sparse) or isinstance(other.weights, Sparse):
            ours, theirs = (
                t.weights if isinstance(t.weights, Sparse) else Sparse.of(t._grid) for t in (self, other)
            )
            return Table(Sparse.of(ours.to_scipy() + theirs.to_scipy()), self.base + other.base)
        return Table(self.weights + other.weights, self.base + other.base)


def _largest(weights: Array, most: int) -> Sparse:
    """About the ``most`` largest weights: where that is many, an even sample of them sets the bar."""
    sizes, step = np.abs(weights), max(most // 8192, 1)
    sample, above = sizes[::step], most // step
    kept = np.flatnonzero(
        sizes > (np.partition(sample, -above - 1)[-above - 1] if len(sample) > above else 0)
    )
    return Sparse(
        np.array([0, len(kept)]), kept.astype(np.uint32), weights[kept].astype(np.float32), len(weights)
    )
