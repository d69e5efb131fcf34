"""True labels beside predicted ones, in one numbering, whatever made the predictions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.columns import codes_of
from sociolect.model.labels import Labels, label_set


@dataclass(frozen=True)
class Cells:
    """A column in which each row has a set of labels, as strings."""

    codes: Array  # into ``sets``; -1 for none
    sets: tuple[frozenset[str], ...]

    @classmethod
    def of(cls, column: Sequence[Any], separator: str | None = None) -> Cells:
        """
        >>> Cells.of(["a+b", None, ["b", "a"], 7], "+").codes.tolist()
        [0, -1, 0, 1]
        """
        codes, cells = codes_of([tuple(c) if isinstance(c, list | set | np.ndarray) else c for c in column])
        sets = [frozenset(map(_spelled, label_set(cell, separator))) for cell in cells]
        number = {labels: code for code, labels in enumerate(dict.fromkeys(filter(None, sets)))}
        return cls(np.array([number.get(labels, -1) for labels in sets], np.int64)[codes], tuple(number))

    @classmethod
    def of_classes(cls, codes: Array, labels: Labels) -> Cells:
        return cls(codes, tuple(frozenset(map(_spelled, label_set(one))) for one in labels.classes))

    def take(self, rows: Array) -> Cells:
        return Cells(self.codes[rows], self.sets)

    @property
    def used(self) -> list[frozenset[str]]:
        return [self.sets[code] for code in np.unique(self.codes[self.codes >= 0]).tolist()]


def _spelled(label: Any) -> str:
    """A missing value turns a pandas column of whole numbers into floats, which name the same labels."""
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)


@dataclass(frozen=True)
class Outcomes:
    """One target's evaluated rows. Arrays have one value per row."""

    target: str
    labels: Labels
    truth: Array
    predicted: Array  # a class, or -1
    authors: Array  # what intervals resample; a row of its own where there is no author
    places: Array  # where the row's first text stands in the input
    covered: Array  # whether it was given a label
    confidence: Array  # the probability of the prediction; NaN where unknown
    columns: Array  # the classes that could be predicted, in the order of ``probabilities``
    probabilities: Array | None = None
    prior: Array | None = None  # the training share of each of ``columns``
    amounts: Array | None = None  # of text

    @classmethod
    def of(
        cls,
        target: str,
        truth: Cells,
        predicted: Cells,
        authors: Array,
        places: Array,
        *,
        probabilities: Array | None = None,
        confidence: Array | None = None,
        prior: Array | None = None,
        amounts: Array | None = None,
        unseen: str | None = None,
    ) -> Outcomes:
        """Rows with no true label are left out.

        ``unseen`` is what no prediction counts as, and with a ``prior`` also any label that training lacked.
        """
        covered, given = predicted.codes >= 0, predicted.sets
        if probabilities is not None:
            confidence = np.where(covered, probabilities[np.arange(len(covered)), predicted.codes], np.nan)
        if unseen is not None:
            other = frozenset([unseen])
            predicted = Cells(np.where(covered, predicted.codes, len(given)), (*given, other))
            if prior is not None:
                known = frozenset().union(*(own for own, share in zip(given, prior, strict=True) if share))
                truth = replace(truth, sets=tuple(own if own & known else other for own in truth.sets))
        sets = sorted({*truth.used, *predicted.sets}, key=sorted)
        number = {own: code for code, own in enumerate(sets)}
        true, ours = (np.array([*(number.get(own, -1) for own in c.sets), -1]) for c in (truth, predicted))
        rows = truth.codes >= 0
        return cls(
            target,
            _labels(sets),
            true[truth.codes[rows]],
            ours[predicted.codes[rows]],
            authors[rows],
            places[rows],
            covered[rows],
            np.full(rows.sum(), np.nan) if confidence is None else confidence[rows],
            ours[: len(given)],
            None if probabilities is None else probabilities[rows],
            prior,
            None if amounts is None else amounts[rows],
        )

    def __len__(self) -> int:
        return len(self.truth)

    @cached_property
    def right(self) -> Array:
        right: Array = self.truth == self.predicted
        return right

    @cached_property
    def members(self) -> Array:
        """(classes + 1, labels): which labels each class has. The last row is for no label."""
        own = np.eye(len(self.labels), dtype=bool) if self.labels.members is None else self.labels.members > 0
        return np.vstack([own, np.zeros(own.shape[1], bool)])

    @cached_property
    def known(self) -> Array:
        """Which labels the model was trained on; all of them where that is unknown."""
        if self.prior is None:
            return np.ones(len(self.labels.values), bool)
        return np.asarray(self.members[self.columns[self.prior > 0]].any(axis=0))

    @property
    def majority(self) -> int:
        """The commonest class in training or, where that is unknown, among these rows."""
        return int(
            np.bincount(self.truth).argmax() if self.prior is None else self.columns[self.prior.argmax()]
        )

    def chances(self, label: int) -> Array | None:
        """Each row's probability of having ``label``, where the predictions tell."""
        if self.probabilities is not None:
            chances: Array = self.probabilities[:, self.members[self.columns, label]].sum(axis=1)
            return np.minimum(chances, 1)
        if np.isnan(self.confidence).all():
            return None
        rest = 1 - self.confidence if len(self.labels) == 2 else 0
        return np.nan_to_num(np.where(self.members[self.predicted, label], self.confidence, rest))


def _labels(sets: list[frozenset[str]]) -> Labels:
    values = tuple(sorted(frozenset().union(*sets)))
    if len(values) == len(sets) and all(len(own) == 1 for own in sets):
        return Labels(values)
    return Labels(values, np.array([[value in own for value in values] for own in sets], np.float32))
