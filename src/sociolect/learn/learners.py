"""What a learner is given, what it returns, and the table of all learners.

A learner is a function ``(problem, *, settings...) -> Linear | Scorer``. Its keyword arguments are the
settings that a recipe may give it. Scores are (rows, classes), higher for the likelier class, on a scale
where a softmax makes sense (margins or log probabilities). A class may have no training row in an inner fold.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from typing import Any, Protocol

import numpy as np

from sociolect.base.arrays import Array, offsets_of, stretches
from sociolect.base.errors import InputError, choose, listed
from sociolect.features.tallies import CHUNK_ENTRIES, Side, add_rows
from sociolect.features.weighting import Weighting, side_by_side
from sociolect.ngrams.sparse import Sparse
from sociolect.ngrams.table import Table
from sociolect.ngrams.vocabulary import Vocabulary

# Each entry is "module.function" within this package, imported on first use.
LEARNERS = {
    "svm": "margin.svm",
    "logistic": "margin.logistic",
    "ridge": "margin.ridge",
    "nb": "bayes.naive_bayes",
    "language-model": "bayes.language_model",
    "crammer-singer": "crammer_singer.crammer_singer",
    "cng": "nearest_profile.cng",
    "delta": "delta.delta",
    "cosine-delta": "delta.cosine_delta",
    "similarity": "similarity.similarity",
    "random-forest": "trees.random_forest",
    "extra-trees": "trees.extra_trees",
    "gradient-boosting": "trees.gradient_boosting",
    "knn": "dense.knn",
    "gaussian-nb": "dense.gaussian_nb",
    "mlp": "dense.mlp",
    "l1-svm": "borrowed.l1_svm",
    "sgd": "borrowed.sgd",
}


@dataclass(frozen=True)
class Problem:
    """One member's training side. Its columns are those of each view in turn; a left-out column is all 0."""

    sides: tuple[Side, ...]  # the raw counts or measures of each view
    weightings: tuple[Weighting, ...]
    vocabularies: tuple[Vocabulary | None, ...]  # None for a view of measures
    labels: Array  # the class of each row
    classes: int
    weights: Array  # of each row: sample weight times class weight
    seed: int = 0
    memo: dict[str, Any] = field(default_factory=dict, repr=False)  # shared by members with the same features

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def bounds(self) -> Array:
        """Where each view's columns start, then the width."""
        return offsets_of(np.array([side.counts.width for side in self.sides]))

    @property
    def width(self) -> int:
        return int(self.bounds[-1])

    @cached_property
    def sizes(self) -> Array:
        """At most how many entries each row has."""
        sizes: Array = np.sum([side.sizes for side in self.sides], axis=0)
        return sizes

    @property
    def used(self) -> Array:
        """Which columns passed the cuts on this training side."""
        return np.concatenate([weighting.weights != 0 for weighting in self.weightings])

    def chunks(self, rows: Array | None = None) -> Iterator[tuple[Array, Sparse]]:
        """The weighted features of some or all rows, in cache-sized pieces, with the rows of each piece."""
        rows = np.arange(len(self)) if rows is None else rows
        for start, end in stretches(offsets_of(self.sizes[rows]), CHUNK_ENTRIES):
            views = zip(self.sides, self.weightings, strict=True)
            yield (
                rows[start:end],
                side_by_side([how.apply(side.take(rows[start:end])) for side, how in views]),
            )

    def matrix(self, rows: Array | None = None) -> Sparse:
        """The weighted features of some or all rows. Entries of left-out columns are stored as 0."""
        sizes = self.sizes if rows is None else self.sizes[rows]
        indptr, done = np.zeros(len(sizes) + 1, np.int64), 0
        indices, data = np.empty(sizes.sum(), np.uint32), np.empty(sizes.sum(), np.float32)
        for _, chunk in self.chunks(rows):
            entries = slice(indptr[done], indptr[done] + len(chunk.data))
            indices[entries], data[entries] = chunk.indices, chunk.data
            indptr[done : done + len(chunk) + 1] = entries.start + chunk.indptr
            done += len(chunk)
        return Sparse(indptr, indices[: indptr[-1]], data[: indptr[-1]], self.width)

    def class_sums(self) -> Sparse:
        """(classes, width): the features of each class's rows, weighted and summed."""
        if "class_sums" not in self.memo:
            parts = []
            for label in range(self.classes):
                sums = np.zeros(self.width, np.float32)
                for rows, chunk in self.chunks(np.flatnonzero(self.labels == label)):
                    add_rows(chunk, self.weights[rows], sums)
                columns = np.flatnonzero(sums != 0)
                parts.append(
                    Sparse(np.array([0, len(columns)]), columns.astype(np.uint32), sums[columns], self.width)
                )
            self.memo["class_sums"] = Sparse.stacked(parts)
        sums_by_class: Sparse = self.memo["class_sums"]
        return sums_by_class


@dataclass(frozen=True)
class Linear:
    """Scores are features times ``table``, plus ``bias``. Such members merge, and are explained exactly."""

    table: Table
    bias: Array


class Scorer(Protocol):
    """Any other fitted learner: a frozen dataclass of arrays and plain values, in ``stored.KINDS``."""

    def scores(self, features: Sparse) -> Array:
        """(rows, classes) for weighted features with the problem's columns."""


def _function(name: str) -> Any:
    module, attribute = choose(LEARNERS, name, "learner").split(".")
    return getattr(import_module(f"{__package__}.{module}"), attribute)


def settings_of(name: str) -> dict[str, inspect.Parameter]:
    """The settings that the named learner takes."""
    return dict(list(inspect.signature(_function(name)).parameters.items())[1:])


def learner(name: str, settings: Mapping[str, Any]) -> Callable[[Problem], Linear | Scorer]:
    """The named learner with its settings checked and bound."""
    function, known = _function(name), settings_of(name)
    for key, value in settings.items():
        if key not in known:
            raise InputError(
                f"The learner {name!r} has no setting {key!r}. It has: {listed(known) or 'none'}."
            )
        default = known[key].default
        if isinstance(default, int | float | str) and not (
            type(value) is type(default) or (type(value) is int and type(default) is float)
        ):
            raise InputError(f"The setting {key} of {name!r} takes a value like {default!r}, not {value!r}.")
    return lambda problem: function(problem, **settings)


def positive(**settings: float) -> None:
    """Refuse settings that must be above zero and are not."""
    for name, value in settings.items():
        if not value > 0:
            raise InputError(f"The setting {name} must be above 0, not {value}.")
