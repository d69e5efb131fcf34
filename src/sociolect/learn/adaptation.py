"""Adapt to an unlabelled batch by self-training naive Bayes, from the surest texts to the least sure.

A text is always scored without its own counts, so it cannot vote for the label that it already has.
"""

from dataclasses import dataclass
from math import log

import numpy as np

from sociolect.base.arrays import Array, owners_of, run_sums
from sociolect.base.kernel import vector_kernel
from sociolect.base.threads import in_threads
from sociolect.learn.blend import softmax
from sociolect.ngrams.sparse import Arrays, Sparse

_ALPHA, _STEPS, _SETTLING = 0.4, 12, 6
_LEAST_STATIC = 0.3  # the trained model's say, however far the batch is from its training texts
_WORTHS = (1.0, 0.7, 0.5, 0.35, 0.25, 0.15, 0.1)


@vector_kernel
def _score_class(batch: Arrays, shares: Array, counts: Array, logs: Array, out: Array) -> None:
    """Add each row, times its share, to a class's ``counts``; sum each row's log counts, less its own."""
    indptr, indices, _ = batch
    for row in range(len(out)):
        if shares[row] > 0:
            for column in indices[indptr[row] : indptr[row + 1]]:
                counts[column] += shares[row]
    for column in range(len(counts)):
        logs[column] = log(counts[column])
    for row in range(len(out)):
        total = 0.0
        for column in indices[indptr[row] : indptr[row + 1]]:
            total += log(max(counts[column] - shares[row], _ALPHA)) if shares[row] > 0 else logs[column]
        out[row] = total


@dataclass(frozen=True)
class Batch:
    """The n-grams of a batch, and the training counts of the same n-grams."""

    counts: Sparse
    trained: Sparse  # a row per class
    totals: Array  # per class: all its training counts, of these n-grams or others
    features: int  # n-grams in the batch or the model

    def _trained(self, label: int) -> Array:
        row: Array = self.trained.span(label, label + 1).to_dense()[0]
        return row

    def bayes(self, shares: Array, worth: float) -> Array:
        """(rows, classes) scores, where a training count is ``worth`` so many counts in the batch."""
        sizes = np.diff(self.counts.indptr)

        def score(label: int) -> Array:
            own, out = np.ascontiguousarray(shares[:, label], np.float32), np.empty(len(sizes))
            counts = (self._trained(label) * worth + _ALPHA).astype(np.float32)
            _score_class(self.counts.arrays, own, counts, np.empty_like(counts), out)
            total = self.totals[label] * worth + _ALPHA * self.features + sizes @ own - sizes * own
            scores: Array = (out - sizes * np.log(total)) / np.sqrt(sizes + 1)
            return scores

        return np.column_stack(in_threads(score, range(len(self.totals))))

    def worth(self, classes: Array) -> float:
        """The weight of training counts that best predicts each text's common n-grams from the others."""
        fits = np.zeros(len(_WORTHS))
        for label in np.unique(classes):
            own, trained = self.counts.take(np.flatnonzero(classes == label)), self._trained(label)
            common = trained + np.bincount(own.indices, own.data, own.width) >= 10
            own, trained = own.columns(common), trained[common]
            others = np.bincount(own.indices, own.data, own.width)[own.indices] - own.data + _ALPHA
            rest = own.data.sum() - run_sums(own.data, own.indptr)[owners_of(own.indptr)] + _ALPHA * own.width
            for place, worth in enumerate(_WORTHS):
                fits[place] += own.data @ np.log(
                    (worth * trained[own.indices] + others) / (worth * trained.sum() + rest)
                )
        return _WORTHS[int(fits.argmax())]


def adapted(logits: Array, batch: Batch) -> Array:
    """New logits for the batch. The nearer it is to the training texts, the less they change."""
    first = logits.argmax(axis=1)
    worth, before = batch.worth(first), batch.bayes(np.zeros_like(logits), 1.0)
    # Naive Bayes gets the weight at which it best predicts the model's own labels, and it takes over from
    # the model only where the two mostly agree.
    rows = np.arange(len(first))
    weight = max(0.7 ** np.arange(16), key=lambda w: np.log(softmax(w * before)[rows, first] + 1e-9).sum())
    kept = max(worth**2, np.clip((0.8 - np.mean(before.argmax(axis=1) == first)) / 0.2, 0, 1))
    fixed = (_LEAST_STATIC + (1 - _LEAST_STATIC) * kept) * logits - kept * weight * before
    for step in range(1, _STEPS + _SETTLING + 1):
        done, best = min(step / _STEPS, 1), np.partition(logits, -2, axis=1)[:, -2:]
        surest = np.argsort(best[:, 0] - best[:, 1], kind="stable")[: int(done * len(first))]
        shares = np.zeros_like(logits)
        shares[surest, logits[surest].argmax(axis=1)] = 1
        logits = fixed + weight * batch.bayes(shares, worth ** (done**2))
    return logits
