"""Burrows's Delta (2002) and cosine Delta (Smith and Aldridge 2011)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.kernel import vector_kernel
from sociolect.base.threads import in_threads

_JOB_ROWS = 64


def standardiser(shares: Array) -> tuple[Array, Array]:
    """Each column's mean and the reciprocal of its standard deviation; 0 for a column that does not vary."""
    mean, spread = shares.mean(axis=0, dtype=np.float64), shares.std(axis=0, ddof=1, dtype=np.float64)
    return mean, np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-6 * np.abs(mean))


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
