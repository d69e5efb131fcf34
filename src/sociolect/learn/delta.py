"""Burrows's Delta (2002) and cosine Delta (Smith and Aldridge 2011)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.kernel import vector_kernel
from sociolect.base.threads import in_threads
from sociolect.features.selection import largest
from sociolect.features.tallies import add_rows
from sociolect.learn.learners import Problem, positive
from sociolect.learn.nearest_profile import need_counts, relative, with_absent
from sociolect.ngrams.sparse import Sparse

_JOB_ROWS = 64
_DENSE_ROWS = 1024


def standardiser(shares: Sparse) -> tuple[Array, Array]:
    """Each column's mean and the reciprocal of its standard deviation; 0 for a column that does not vary."""
    columns, width = shares.indices, shares.width
    mean = np.bincount(columns, shares.data, width) / len(shares)
    zeros = len(shares) - np.bincount(columns, minlength=width)
    squares = np.bincount(columns, (shares.data - mean[columns]) ** 2, width) + zeros * mean**2
    spread = np.sqrt(squares / max(len(shares) - 1, 1))
    return mean, np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-6 * mean)


@vector_kernel
def _gaps(rows: Array, others: Array, squared: bool, out: Array) -> None:
    """``out[i, j]``: the summed absolute or squared differences of ``rows[i]`` and ``others[j]``."""
    for j in range(len(others)):
        for i in range(len(rows)):
            total = np.float32(0)
            for k in range(rows.shape[1]):
                gap = abs(rows[i, k] - others[j, k])
                total += gap * gap if squared else gap
            out[i, j] = total


@dataclass(frozen=True)
class Geometry:
    """A Delta is the sum of differences, each to a ``power``, between z-scores divided by a ``length``."""

    length: Callable[[Array], Array | int]
    power: int

    def place(self, z: Array) -> Array:
        """Rows of z-scores as the points that ``between`` takes."""
        return np.ascontiguousarray(z / np.maximum(self.length(z), 1e-30), np.float32)

    def between(self, rows: Array, others: Array) -> Array:
        """(rows, others): the Delta of each two points."""
        out = np.empty((len(rows), len(others)), np.float32)
        spans = (slice(start, start + _JOB_ROWS) for start in range(0, len(rows), _JOB_ROWS))
        in_threads(lambda span: _gaps(rows[span], others, self.power == 2, out[span]), spans)
        return out


DELTAS = {
    "delta": Geometry(lambda z: z.shape[1], 1),
    # For vectors of length 1, half the squared distance is 1 less the cosine.
    "cosine-delta": Geometry(lambda z: np.sqrt(2) * np.linalg.norm(z, axis=1, keepdims=True), 2),
}


@dataclass(frozen=True)
class NearestCentre:
    """Scores are Deltas to each class's mean, negated and widened so that a softmax can tell them apart."""

    method: str
    frequent: Array  # bool per column
    moments: Array  # (2, frequent columns): mean and 1 / standard deviation
    centres: Array  # (classes, frequent columns)
    present: Array  # bool per class

    def deltas(self, features: Sparse) -> Array:
        """(rows, classes)"""
        shares, geometry = relative(features).columns(self.frequent), DELTAS[self.method]
        out = np.empty((len(shares), len(self.centres)), np.float32)
        for start in range(0, len(shares), _DENSE_ROWS):
            dense = shares.span(start, min(start + _DENSE_ROWS, len(shares))).to_dense()
            points = geometry.place((dense - self.moments[0]) * self.moments[1])
            out[start : start + _DENSE_ROWS] = geometry.between(points, self.centres)
        return out

    def scores(self, features: Sparse) -> Array:
        return with_absent(-self.deltas(features) * self.centres.shape[1] ** 0.5, self.present)


def delta(problem: Problem, *, top: int = 300) -> NearestCentre:
    """The mean absolute difference in z-scores of the ``top`` most frequent n-grams."""
    return _fitted(problem, "delta", top)


def cosine_delta(problem: Problem, *, top: int = 1000) -> NearestCentre:
    """The angle between the z-scores of the ``top`` most frequent n-grams."""
    return _fitted(problem, "cosine-delta", top)


def _fitted(problem: Problem, method: str, top: int) -> NearestCentre:
    positive(top=top)
    need_counts(problem, method)
    summed = np.zeros(problem.width, np.float32)
    for rows, chunk in problem.chunks():
        add_rows(relative(chunk), np.ones(len(rows)), summed)
    frequent = largest(summed, top) & (summed > 0)
    shares = Sparse.stacked([relative(chunk).columns(frequent) for _, chunk in problem.chunks()])
    mean, scale = standardiser(shares)
    sizes = np.bincount(problem.labels, problem.weights, problem.classes)
    centres = np.zeros((problem.classes, shares.width), np.float32)
    for label in np.flatnonzero(sizes):
        rows = np.flatnonzero(problem.labels == label)
        add_rows(shares.take(rows), problem.weights[rows] / sizes[label], centres[label])
    points = DELTAS[method].place((centres - mean) * scale)
    return NearestCentre(method, frequent, np.stack([mean, scale]).astype(np.float32), points, sizes > 0)
