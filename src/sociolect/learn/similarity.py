"""Similarity of a text's set of n-grams to each class's most frequent n-grams (Winkens 2020, 3.2.2)."""

from dataclasses import dataclass, replace

import numpy as np

from sociolect.base.arrays import Array, offsets_of, owners_of, run_sums
from sociolect.base.errors import InputError
from sociolect.base.kernel import bare_kernel
from sociolect.learn.learners import Problem, positive
from sociolect.learn.nearest_profile import need_counts, with_absent
from sociolect.ngrams.sparse import Arrays, Sparse

_SCALE_ROWS = 2000


@bare_kernel
def _shared(texts: Arrays, starts: Array, classes: Array, out: Array) -> None:
    """Count into ``out`` (texts, classes) the n-grams that a text and a profile both hold."""
    indptr, indices, data = texts
    for row in range(len(indptr) - 1):
        for entry in range(indptr[row], indptr[row + 1]):
            if data[entry] != 0:
                for k in range(starts[indices[entry]], starts[indices[entry] + 1]):
                    out[row, classes[k]] += 1


@dataclass(frozen=True)
class Similarity:
    """N-gram f is in the profiles of ``classes[starts[f]:starts[f + 1]]``."""

    starts: Array
    classes: Array
    sizes: Array  # of each class's profile
    warp: float
    scale: float = 1.0

    def similarities(self, features: Sparse) -> Array:
        """(rows, classes): the thesis's equation 2, which at a warp of 1 is the Jaccard index."""
        shared = np.zeros((len(features), len(self.sizes)))
        _shared(features.arrays, self.starts, self.classes, shared)
        union = run_sums(features.data != 0, features.indptr)[:, None] + self.sizes - shared
        similarities: Array = np.where(union > 0, 1 - (union - shared) / union.clip(1) ** self.warp, 0)
        return similarities

    def scores(self, features: Sparse) -> Array:
        """Similarities about each row's mean, scaled: as they are, they differ too little for a softmax."""
        similarities, present = self.similarities(features), (self.sizes > 0) | (not self.sizes.any())
        centred = similarities - similarities[:, present].mean(axis=1, keepdims=True)
        return with_absent(centred * self.scale, present)


def similarity(problem: Problem, *, length: int = 1000, warp: float = 1.0) -> Similarity:
    """Profiles of each class's ``length`` heaviest n-grams. Of equals, the first columns stay."""
    positive(length=length)
    if not warp >= 1:
        raise InputError(f"The setting warp must be at least 1, not {warp}.")
    need_counts(problem, "similarity")
    sums = problem.class_sums()
    owners = owners_of(sums.indptr)
    order = np.lexsort((sums.indices, -sums.data, owners))
    kept = order[np.arange(len(order)) - sums.indptr[owners] < length]
    kept = kept[np.argsort(sums.indices[kept], kind="stable")]
    starts = offsets_of(np.bincount(sums.indices[kept], minlength=problem.width))
    fitted = Similarity(starts, owners[kept], np.diff(sums.indptr).clip(max=length), float(warp))
    sample = problem.matrix(np.arange(0, len(problem), len(problem) // _SCALE_ROWS + 1))
    spread = float(fitted.scores(sample)[:, fitted.sizes > 0].std()) if len(kept) else 0
    return replace(fitted, scale=1 / spread) if spread > 0 else fitted
