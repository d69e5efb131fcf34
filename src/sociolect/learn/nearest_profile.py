"""The CNG classifier (Keselj et al. 2003): the class whose profile of frequent n-grams is nearest."""

from dataclasses import dataclass

import numpy as np

from sociolect.base.arrays import Array, offsets_of, owners_of, run_sums
from sociolect.base.errors import InputError
from sociolect.base.kernel import bare_kernel
from sociolect.features.global_weights import cng_terms
from sociolect.learn.learners import Problem, positive
from sociolect.ngrams.sparse import Arrays, Sparse

_cng_term = bare_kernel(cng_terms)


def need_counts(problem: Problem, name: str) -> None:
    """Refuse views of measures, which have no relative frequency."""
    if any(vocabulary is None for vocabulary in problem.vocabularies):
        raise InputError(f"The learner {name!r} reads n-grams, not measures. Use 'knn' for measures.")


def relative(features: Sparse) -> Sparse:
    """Each row over its sum."""
    totals = np.maximum(run_sums(features.data, features.indptr), 1e-30).astype(np.float32)
    return features.with_data(features.data / np.repeat(totals, np.diff(features.indptr)))


def with_absent(scores: Array, present: Array) -> Array:
    """``scores``, with each class that had no training row below all others."""
    return np.where(present, scores, scores[:, present].min(axis=1, keepdims=True) - 1).astype(np.float32)


def _profiles(features: Sparse, length: int) -> Sparse:
    """Relative frequencies, 0 beyond the ``length`` largest of each row. Of equals, the first stay."""
    shares = relative(features)
    for row in np.flatnonzero(np.diff(shares.indptr) > length).tolist():
        own = shares.span(row, row + 1)
        own.data[np.lexsort((own.indices, -own.data))[length:]] = 0
    return shares


@bare_kernel
def _credit(texts: Arrays, holders: Arrays, out: Array) -> None:
    """Add to ``out`` (texts, classes) what each shared n-gram takes off the distance of disjoint profiles."""
    indptr, indices, data = texts
    starts, classes, frequencies = holders
    for row in range(len(indptr) - 1):
        for entry in range(indptr[row], indptr[row + 1]):
            if data[entry] > 0:
                for k in range(starts[indices[entry]], starts[indices[entry] + 1]):
                    out[row, classes[k]] += 8 - _cng_term(data[entry], frequencies[k])


@dataclass(frozen=True)
class NearestProfile:
    """N-gram f is in the profiles of ``classes[starts[f]:starts[f + 1]]``, which all have one ``length``."""

    starts: Array
    classes: Array
    frequencies: Array
    length: int
    present: Array  # bool per class

    def scores(self, features: Sparse) -> Array:
        """The CNG distance, negated, over the root of the text's profile size, up to a term of the text."""
        texts = _profiles(features, self.length)
        credit = np.zeros((len(texts), len(self.present)))
        _credit(texts.arrays, (self.starts, self.classes, self.frequencies), credit)
        sizes = run_sums(texts.data > 0, texts.indptr).clip(1)
        return with_absent(credit / np.sqrt(sizes)[:, None], self.present)


def cng(problem: Problem, *, length: int = 20_000) -> NearestProfile:
    """Profiles of at most ``length`` n-grams. All are cut to the shortest, or that one would be nearest."""
    positive(length=length)
    need_counts(problem, "cng")
    sums = problem.class_sums()
    sizes = np.diff(sums.indptr)
    length = int(sizes[sizes > 0].min(initial=length))
    profiles = _profiles(sums, length)
    kept = np.flatnonzero(profiles.data)
    kept = kept[np.argsort(profiles.indices[kept], kind="stable")]
    starts = offsets_of(np.bincount(profiles.indices[kept], minlength=problem.width))
    present = (sizes > 0) | (not sizes.any())
    return NearestProfile(starts, owners_of(sums.indptr)[kept], profiles.data[kept], length, present)
