"""Counts into features: a local weight, times a global weight, times a norm (Kosmajac 2020, eq. 2.9)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.errors import choose
from sociolect.base.kernel import vector_kernel
from sociolect.features.tallies import Side
from sociolect.ngrams.sparse import Arrays, Sparse

AUGMENTED_K, BM25_K1, BM25_B = 0.5, 1.2, 0.95
_MOST_DEVIATIONS = 5.0


def _augmented(counts: Sparse, _: float) -> Array:
    most = _per_entry(np.maximum, counts)
    weights: Array = AUGMENTED_K + (1 - AUGMENTED_K) * counts.data / most
    return weights


def _bm25(counts: Sparse, mean_length: float) -> Array:
    tf, length = counts.data, _per_entry(np.add, counts)
    weights: Array = (BM25_K1 + 1) * tf / (tf + BM25_K1 * (1 - BM25_B + BM25_B * length / mean_length))
    return weights


def _per_entry(combine: np.ufunc, counts: Sparse) -> Array:
    """For each entry, its whole row combined."""
    sizes = np.diff(counts.indptr)
    return np.repeat(combine.reduceat(counts.data, counts.indptr[:-1][sizes > 0]), sizes[sizes > 0])


# The five of Table 2.2, then scikit-learn's form of sublinear counts. Each takes the mean row length too.
LOCAL_WEIGHTS: dict[str, Callable[[Sparse, float], Array]] = {
    "tf": lambda counts, _: counts.data,
    "binary": lambda counts, _: np.ones_like(counts.data),
    "augmented": _augmented,
    "sublinear": lambda counts, _: np.log1p(counts.data),
    "bm25": _bm25,
    "log": lambda counts, _: np.log(counts.data) + 1,
}
# "root" divides by the square root of the row's local weights, summed: evidence then grows with length as a
# standard score does, and members with different global weights still merge into one table.
NORMS = {"none": 0, "l2": 1, "root": 2}


@vector_kernel
def _weigh(matrix: Arrays, weights: Array, norm: int, out: Array, totals: Array) -> None:
    """Multiply each entry by its column's weight, then scale each row; ``totals`` gets the row sums."""
    indptr, indices, data = matrix
    for row in range(len(indptr) - 1):
        start, end = indptr[row], indptr[row + 1]
        columns, values, weighted = indices[start:end], data[start:end], out[start:end]
        total = squares = used = np.float32(0)
        for k in range(len(columns)):
            value = values[k] * weights[columns[k]]
            weighted[k] = value
            total += value
            squares += value * value
            used += values[k] * np.float32(value != 0)
        size = squares if norm == 1 else used if norm == 2 else np.float32(0)
        if size > 0:
            scale = np.float32(1 / sqrt(size))
            total *= scale
            for k in range(len(columns)):
                weighted[k] *= scale
        totals[row] = total


@vector_kernel
def _append(matrix: Arrays, first_column: int, cursors: Array, indices: Array, data: Array) -> None:
    """Copy each row to where its cursor points, with its columns shifted."""
    for row in range(len(cursors)):
        start, end = matrix[0][row], matrix[0][row + 1]
        columns, values = matrix[1][start:end], matrix[2][start:end]
        new_columns, new_values = indices[cursors[row] :], data[cursors[row] :]
        for k in range(len(columns)):
            new_columns[k] = columns[k] + first_column
        for k in range(len(columns)):
            new_values[k] = values[k]
        cursors[row] += len(columns)


@dataclass(frozen=True)
class Weighting:
    """How one view's counts or measures become features, as fitted on a training side."""

    local: str
    weights: Array  # float32 per column; 0 leaves the column out
    norm: str
    mean_length: float = 1.0
    moments: Array | None = None  # for measures, (2, columns): mean and 1 / standard deviation

    @classmethod
    def fit(
        cls,
        side: Side,
        labels: Array,
        classes: int,
        local: str,
        scheme: str,
        norm: str,
        keep: Array | None = None,
    ) -> Weighting:
        """The weighting of n-gram counts. ``scheme`` is a global weight; ``keep`` marks the used columns."""
        from sociolect.features.global_weights import UNSUPERVISED, global_weights

        choose(LOCAL_WEIGHTS, local, "local weight")
        choose(NORMS, norm, "norm")
        df, _, totals = side.tallies
        if scheme in UNSUPERVISED:
            weights = global_weights(scheme, df[:, None].astype(np.float32), np.array([len(side.rows)]))
        else:
            weights = global_weights(
                scheme, side.class_df(labels, classes), np.bincount(labels, minlength=classes)
            )
        keep = df > 0 if keep is None else keep
        mean_length = float(totals[keep].sum()) / max(len(side.rows), 1) or 1.0
        if norm == "root" and (squares := (totals * weights**2)[keep].sum()) > 0:
            weights = weights * sqrt(totals[keep].sum() / squares)  # so that a row's length is near 1
            weights[weights == 0] = 1e-12  # it still counts towards the length
        return cls(local, np.where(keep, weights, 0).astype(np.float32), norm, mean_length)

    @classmethod
    def of_measures(cls, values: Array, weight: float = 1.0) -> Weighting:
        """Standard scores of dense measures; a missing measure counts as average."""
        known = np.isfinite(values)
        sizes = np.maximum(known.sum(axis=0), 1)
        mean = np.where(known, values, 0).sum(axis=0, dtype=np.float64) / sizes
        spread = np.sqrt((np.where(known, values - mean, 0) ** 2).sum(axis=0) / sizes)
        moments = np.stack([mean, (spread > 1e-9) / np.maximum(spread, 1e-9)]).astype(np.float32)
        return cls("tf", np.full(values.shape[1], weight, np.float32), "none", moments=moments)

    def weigh(self, counts: Sparse) -> tuple[Sparse, Array]:
        """The features of ``counts``, entry for entry, and the sum of each row."""
        if self.moments is None:
            local = LOCAL_WEIGHTS[self.local](counts, self.mean_length)
        else:
            scores = (counts.data - self.moments[0, counts.indices]) * self.moments[1, counts.indices]
            local = np.clip(np.nan_to_num(scores), -_MOST_DEVIATIONS, _MOST_DEVIATIONS)
        out, totals = np.empty(len(local), np.float32), np.empty(len(counts), np.float32)
        _weigh((counts.indptr, counts.indices, local), self.weights, NORMS[self.norm], out, totals)
        return counts.with_data(out), totals

    def apply(self, counts: Sparse) -> Sparse:
        return self.weigh(counts)[0]

    def same_as(self, other: Weighting) -> bool:
        """Whether both give the same features."""
        alike = (self.local, self.norm, self.mean_length) == (other.local, other.norm, other.mean_length)
        return alike and np.array_equal(self.weights, other.weights) and self.moments is other.moments


def every_entry(values: Array) -> Sparse:
    """Dense measures in the form of counts, with zeros and NaN stored too."""
    rows, width = values.shape
    columns = np.tile(np.arange(width, dtype=np.uint32), rows)
    return Sparse(np.arange(rows + 1) * width, columns, values.astype(np.float32).ravel(), width)


def side_by_side(parts: Sequence[Sparse]) -> Sparse:
    """The same rows of several views, as one matrix."""
    if len(parts) == 1:
        return parts[0]
    indptr = np.sum([part.indptr for part in parts], axis=0)
    indices, data = np.empty(indptr[-1], np.uint32), np.empty(indptr[-1], np.float32)
    cursors, width = indptr[:-1].copy(), 0
    for part in parts:
        _append(part.arrays, width, cursors, indices, data)
        width += part.width
    return Sparse(indptr, indices, data, width)
