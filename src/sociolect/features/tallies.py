"""What the training side of a split holds: the only source of vocabulary cuts and weights."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sociolect.base.arrays import Array, offsets_of, stretches
from sociolect.base.kernel import bare_kernel
from sociolect.ngrams.sparse import Arrays, Sparse

CHUNK_ENTRIES = 1 << 19


@bare_kernel
def _tally(counts: Arrays, owners: Array, tallies: Array) -> None:
    """``tallies`` (features, 4): rows, owners, total count, last owner + 1. An owner's rows are adjacent."""
    indptr, indices, data = counts
    for row in range(len(indptr) - 1):
        owner = owners[row] + 1
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            column = indices[entry]
            tallies[column, 0] += 1
            tallies[column, 1] += tallies[column, 3] != owner
            tallies[column, 2] += np.uint32(data[entry])
            tallies[column, 3] = owner


@bare_kernel
def _add_rows(matrix: Arrays, weights: Array, sums: Array) -> None:
    indptr, indices, data = matrix
    for row in range(len(indptr) - 1):
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            sums[indices[entry]] += weights[row] * data[entry]


def add_rows(matrix: Sparse, weights: Array, sums: Array) -> None:
    """Add each row of ``matrix``, times its weight, to the float32 vector ``sums``."""
    _add_rows(matrix.arrays, weights.astype(np.float32), sums)


@dataclass(frozen=True)
class Side:
    """Some rows of a count matrix, read a chunk at a time and never copied whole."""

    counts: Sparse
    rows: Array
    owners: Array  # for each of ``rows``, the author or distinct text that ``min_df`` counts
    minus: Sparse | None = None  # counts of posts that also occur on the held-out side

    @classmethod
    def of(cls, counts: Sparse) -> Side:
        """All rows, each its own owner."""
        return cls(counts, np.arange(len(counts)), np.arange(len(counts)))

    @cached_property
    def sizes(self) -> Array:
        """At most how many entries each row has."""
        sizes: Array = self.counts.indptr[self.rows + 1] - self.counts.indptr[self.rows]
        return sizes

    def take(self, positions: Array) -> Sparse:
        """The rows at these positions of ``rows``."""
        return self.counts.take(self.rows[positions], self.minus)

    def chunks(self, positions: Array) -> Iterator[tuple[Array, Sparse]]:
        for start, end in stretches(offsets_of(self.sizes[positions]), CHUNK_ENTRIES):
            yield positions[start:end], self.take(positions[start:end])

    @cached_property
    def tallies(self) -> Array:
        """(3, features): in how many rows and owners each occurs, and how often in all."""
        tallies = np.zeros((self.counts.width, 4), np.uint32)
        for positions, chunk in self.chunks(np.argsort(self.owners, kind="stable")):
            _tally(chunk.arrays, self.owners[positions].astype(np.uint32), tallies)
        return tallies[:, :3].T.copy()

    def class_df(self, labels: Array, classes: int) -> Array:
        """(features, classes): in how many rows of each class a feature occurs."""
        frequencies = np.zeros((classes, self.counts.width), np.float32)
        for label in range(classes):
            for positions, chunk in self.chunks(np.flatnonzero(labels == label)):
                add_rows(
                    chunk.with_data(np.ones_like(chunk.data)), np.ones(len(positions)), frequencies[label]
                )
        return frequencies.T
