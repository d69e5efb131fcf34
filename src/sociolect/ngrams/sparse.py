"""A sparse matrix in plain arrays, so that predicting never has to import SciPy."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sociolect.base.arrays import Array, offsets_of, owners_of, run_sums
from sociolect.base.kernel import bare_kernel

type Arrays = tuple[Array, Array, Array]


@bare_kernel
def _take(matrix: Arrays, rows: Array, minus: Arrays, scratch: Array, out: Arrays) -> None:
    """Copy rows. Unless ``scratch`` (a 0 per column) is empty, subtract ``minus`` and drop what is 0."""
    indptr, indices, data = matrix
    filled = 0
    for i in range(len(rows)):
        row = rows[i]
        columns, values = indices[indptr[row] : indptr[row + 1]], data[indptr[row] : indptr[row + 1]]
        new_columns, new_values, kept = out[1][filled:], out[2][filled:], len(columns)
        if len(scratch) and minus[0][row + 1] > minus[0][row]:
            for entry in range(minus[0][row], minus[0][row + 1]):
                scratch[minus[1][entry]] = minus[2][entry]
            kept = 0
            for k in range(len(columns)):
                new_columns[kept], new_values[kept] = columns[k], values[k] - scratch[columns[k]]
                kept += new_values[kept] != 0
            for entry in range(minus[0][row], minus[0][row + 1]):
                scratch[minus[1][entry]] = 0
        else:
            for k in range(len(columns)):
                new_columns[k] = columns[k]
            for k in range(len(columns)):
                new_values[k] = values[k]
        filled += kept
        out[0][i + 1] = filled


@dataclass(frozen=True)
class Sparse:
    """Compressed rows. Offsets have 64 bits; columns within a row are distinct but in no order."""

    indptr: Array  # int64, rows + 1
    indices: Array  # uint32
    data: Array  # float32
    width: int

    @classmethod
    def of(cls, matrix: Any) -> Sparse:
        """From a dense array or a SciPy matrix."""
        if isinstance(matrix, np.ndarray):
            rows, columns = np.nonzero(matrix)
            indptr = offsets_of(np.bincount(rows, minlength=len(matrix)))
            return cls(
                indptr, columns.astype(np.uint32), matrix[rows, columns].astype(np.float32), matrix.shape[1]
            )
        matrix = matrix.tocsr()
        indptr, indices = matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32)
        return cls(indptr, indices, matrix.data.astype(np.float32), matrix.shape[1])

    @classmethod
    def stacked(cls, parts: Sequence[Sparse]) -> Sparse:
        """The rows of each part, one part after the other."""
        return cls(
            offsets_of(np.concatenate([np.diff(part.indptr) for part in parts])),
            np.concatenate([part.indices for part in parts]),
            np.concatenate([part.data for part in parts]),
            parts[0].width,
        )

    def __len__(self) -> int:
        return len(self.indptr) - 1

    @property
    def arrays(self) -> Arrays:
        """The matrix as a kernel takes it."""
        return self.indptr, self.indices, self.data

    def with_data(self, data: Array) -> Sparse:
        """The same entries with other values."""
        return Sparse(self.indptr, self.indices, data, self.width)

    def span(self, start: int, end: int) -> Sparse:
        """Consecutive rows, sharing this matrix's memory."""
        entries = slice(self.indptr[start], self.indptr[end])
        return Sparse(
            self.indptr[start : end + 1] - entries.start,
            self.indices[entries],
            self.data[entries],
            self.width,
        )

    def take(self, rows: Array, minus: Sparse | None = None) -> Sparse:
        """A copy of some rows, less the same rows of ``minus``, whose entries must be among this one's."""
        rows, room = rows.astype(np.int64), int((self.indptr[rows + 1] - self.indptr[rows]).sum())
        out = Sparse(
            np.zeros(len(rows) + 1, np.int64),
            np.empty(room, np.uint32),
            np.empty(room, np.float32),
            self.width,
        )
        scratch = np.zeros(0 if minus is None else self.width, np.float32)
        _take(self.arrays, rows, (self if minus is None else minus).arrays, scratch, out.arrays)
        return out.span(0, len(rows))

    def columns(self, keep: Array) -> Sparse:
        """Only the columns for which ``keep`` is true, numbered anew."""
        entries = keep[self.indices]
        number = (np.cumsum(keep) - 1).astype(np.uint32)
        indptr = offsets_of(run_sums(entries, self.indptr))
        return Sparse(indptr, number[self.indices[entries]], self.data[entries], int(keep.sum()))

    def to_dense(self) -> Array:
        dense = np.zeros((len(self), self.width), np.float32)
        dense[owners_of(self.indptr), self.indices] = self.data
        return dense

    def to_scipy(self) -> Any:
        """A ``csr_matrix`` that shares this one's values."""
        from scipy.sparse import csr_matrix

        small = max(len(self.data), self.width) < 2**31
        indices = self.indices.view(np.int32) if small else self.indices.astype(np.int64)
        return csr_matrix((self.data, indices, self.indptr.astype(indices.dtype)), (len(self), self.width))
