"""A sparse matrix in plain arrays, so that predicting never has to import SciPy."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sociolect.base.arrays import Array, offsets_of, owners_of, ranges, run_sums


@dataclass(frozen=True)
class Sparse:
    """Compressed rows. Offsets have 64 bits; columns within a row are distinct but in no order."""

    indptr: Array  # int64, rows + 1
    indices: Array  # uint32
    data: Array  # float32
    width: int

    @classmethod
    def of(cls, matrix: Any) -> "Sparse":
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
    def stacked(cls, parts: Sequence["Sparse"]) -> "Sparse":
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
    def arrays(self) -> tuple[Array, Array, Array]:
        """The matrix as a kernel takes it."""
        return self.indptr, self.indices, self.data

    def take(self, rows: Array) -> "Sparse":
        """A copy of some rows."""
        lengths = self.indptr[rows + 1] - self.indptr[rows]
        entries = ranges(self.indptr[rows], lengths)
        return Sparse(offsets_of(lengths), self.indices[entries], self.data[entries], self.width)

    def columns(self, keep: Array) -> "Sparse":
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
