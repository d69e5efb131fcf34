"""Term weighting's scikit-learn face."""

from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix, issparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from sociolect.base.arrays import Array, stretches
from sociolect.base.columns import Column, as_list, codes_of
from sociolect.base.errors import InputError
from sociolect.base.kernel import bare_kernel
from sociolect.base.threads import in_threads, use_threads
from sociolect.features.global_weights import UNSUPERVISED, formula
from sociolect.features.tallies import CHUNK_ENTRIES, Side
from sociolect.features.weighting import Weighting
from sociolect.ngrams.sparse import Sparse


@bare_kernel
def _has_repeats(indptr: Array, indices: Array, last_row: Array) -> bool:
    """Whether some row lists a column twice. SciPy can only tell after sorting every row."""
    repeats = 0
    for row in range(1, len(indptr)):
        for column in indices[indptr[row - 1] : indptr[row]]:
            repeats += last_row[column] == row
            last_row[column] = row
    return repeats > 0


class TermWeighter(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Weigh a matrix of counts: a ``local`` weight, times the global weight ``scheme``, times a ``norm``.

    The defaults are those of ``TfidfTransformer``. Schemes that compare classes, such as "mi" and "cng", need
    labels in ``fit``. A column that is empty in the training rows gets the weight 0.

    >>> counts, labels = [[2, 1], [1, 1], [0, 1], [0, 3]], ["a", "a", "b", "b"]
    >>> weighter = TermWeighter("mi", norm="none").fit(counts, labels)
    >>> weighter.weights_.tolist(), weighter.transform([[3, 3]]).toarray().tolist()
    ([1.0, 0.0], [[3.0, 0.0]])
    """

    def __init__(
        self,
        scheme: str = "idf_smooth",
        *,
        local: str = "tf",
        norm: str | None = "l2",
        threads: int | None = None,
    ) -> None:
        self.scheme = scheme
        self.local = local
        self.norm = norm
        self.threads = threads

    def fit(self, X: Any, y: Column | None = None) -> Self:
        """Learn the global weights from counts and, for a supervised scheme, a label for each row."""
        self._fit(self._counts(X, reset=True), y)
        return self

    def transform(self, X: Any) -> Any:
        """The weighted counts, as a sparse matrix of 32-bit floats."""
        check_is_fitted(self, "weighting_")
        return self._weighed(self._counts(X, reset=False))

    def fit_transform(self, X: Any, y: Column | None = None) -> Any:
        """Learn the global weights and return the weighted counts."""
        counts = self._counts(X, reset=True)
        self._fit(counts, y)
        return self._weighed(counts)

    @property
    def weights_(self) -> Array:
        """The global weight of each column."""
        return self.weighting_.weights

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.target_tags.required = self.scheme not in UNSUPERVISED
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def _fit(self, counts: Sparse, y: Column | None) -> None:
        formula(self.scheme)
        labels = (
            np.zeros(len(counts), np.int64) if self.scheme in UNSUPERVISED else self._labels(y, len(counts))
        )
        with use_threads(self.threads):
            self.weighting_ = Weighting.fit(
                Side.of(counts), labels, int(labels.max()) + 1, self.local, self.scheme, self.norm or "none"
            )

    def _labels(self, y: Column | None, rows: int) -> Array:
        if y is None:
            raise InputError(
                f"The global weight {self.scheme!r} compares classes: it requires y to be passed, but the "
                "target y is None. Pass a label for each row, or use 'idf'."
            )
        labels = as_list(y if hasattr(y, "__iter__") else np.asarray(y), "labels", rows)
        for row, label in enumerate(labels):
            if label is None or isinstance(label, list | set):
                raise InputError(f"Row {row} has the label {label!r}. Give each row one label.")
        return codes_of(labels)[0]

    def _counts(self, X: Any, reset: bool) -> Sparse:
        checked = validate_data(
            self, X, reset=reset, accept_sparse="csr", dtype=None if issparse(X) else np.float32
        )
        counts = Sparse.of(checked)
        if counts.data.min(initial=0) < 0:
            raise InputError(
                "Negative values in data: TermWeighter weighs counts. Put it before any scaling."
            )
        if not counts.data.all() or _has_repeats(counts.indptr, counts.indices, np.zeros(counts.width, int)):
            tidy = csr_matrix(checked, dtype=np.float32, copy=True)
            tidy.sum_duplicates()
            tidy.eliminate_zeros()
            return Sparse.of(tidy)
        return counts

    def _weighed(self, counts: Sparse) -> Any:
        """``counts``, which are this object's own copy, overwritten a cache-sized piece at a time."""

        def work(job: tuple[int, int]) -> None:
            piece = counts.span(*job)
            piece.data[:] = self.weighting_.apply(piece).data

        with use_threads(self.threads):
            in_threads(work, stretches(counts.indptr, CHUNK_ENTRIES))
        return counts.to_scipy()
