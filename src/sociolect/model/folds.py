"""Fit members on one side of a split, and score the other."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from sociolect.base.arrays import Array, offsets_of, stretches
from sociolect.model.classifier import Scored, scored
from sociolect.model.counting import Training, training_side
from sociolect.model.evidence import Extent, Gate, extent_of
from sociolect.model.excerpts import excerpt_sizes, excerpts
from sociolect.model.members import Prepared, fit_members
from sociolect.model.recipe import Recipe
from sociolect.model.scoring import Reader, Stack, Sum
from sociolect.ngrams.sparse import Sparse
from sociolect.stats.splits import group_folds

_FEWEST_GROUPS = 100
_TO_FIT_A_CLASS, _TO_SCORE_A_CLASS = 30, 5  # held-out rows
_UNEVEN = 3  # the ratio of class sizes above which even a lone learner's probabilities need a class bias
_EXCERPTS, _CHUNK_ENTRIES = 1500, 1 << 21


@dataclass(frozen=True)
class Fold:
    """What the members of one inner fold made of its held-out rows, and of excerpts of them."""

    rows: Array  # of the dataset, for each scored row
    whole: Array  # false for an excerpt
    scored: Scored
    dropped: int

    @classmethod
    def joined(cls, folds: list[Fold]) -> Fold:
        return cls(
            np.concatenate([fold.rows for fold in folds]),
            np.concatenate([fold.whole for fold in folds]),
            Scored.joined([fold.scored for fold in folds]),
            sum(fold.dropped for fold in folds),
        )


def fits_each_class(recipe: Recipe, sizes: Array) -> bool:
    """Whether calibration gives each class a bias. A lone learner of even classes needs none."""
    return len(recipe.members) > 1 or bool(sizes.max() > _UNEVEN * sizes[sizes > 0].min())


def inner_folds(prepared: Prepared, rows: Array, seed: int) -> list[Array]:
    """The held-out rows of each inner fold: the dev rows, or as many folds as give enough to go on."""
    data, blend = prepared.data, prepared.recipe.blend
    if data.dev is not None and data.dev[rows].any():
        return [rows[data.dev[rows]]]
    truth, groups = data.truth[rows], data.split_groups(blend.families)[rows]
    folds, sizes = group_folds(truth, groups, blend.folds, seed), np.bincount(truth)
    of_a_class = _TO_FIT_A_CLASS if fits_each_class(prepared.recipe, sizes) else _TO_SCORE_A_CLASS
    share = max(
        blend.enough / len(rows),
        _FEWEST_GROUPS / len(np.unique(groups)),
        of_a_class / sizes[sizes > 0].min(),
    )
    wanted = (
        blend.folds if blend.stacker else ceil(share * blend.folds) | 1
    )  # with the final fit, an even number
    return [rows[folds == fold] for fold in range(min(wanted, folds.max() + 1))]


def readers_of(prepared: Prepared) -> dict[str, Reader]:
    return {name: view.reader for name, view in prepared.views.items()}


def side_of(prepared: Prepared, gate: Gate, rows: Array, held: Array) -> Training:
    """Of ``rows``, those to learn from: not held out, not by a held-out author, and not empty."""
    data = prepared.data
    rows = np.setdiff1d(rows, held)
    if data.authors is not None:
        rows = rows[~np.isin(data.authors[rows], data.authors[held])]
    return training_side(data, prepared.views, usable(prepared, gate, rows), held)


def usable(prepared: Prepared, gate: Gate, rows: Array) -> Array:
    kept: Array = rows[(gate.notes(prepared.extent.take(rows)) == 0) & (prepared.data.weights[rows] > 0)]
    return kept


def score_rows(
    prepared: Prepared, gate: Gate, members: list[Sum | Stack], side: Training, rows: Array
) -> Scored:
    """(members, rows, classes) scores of some of the dataset's rows, from their counts."""
    sizes = sum(np.diff(view.counts.indptr)[rows] for view in prepared.views.values())
    parts = []
    for start, end in stretches(offsets_of(np.asarray(sizes)), _CHUNK_ENTRIES):
        counts = {name: view.counts.take(rows[start:end]) for name, view in prepared.views.items()}
        parts.append(_score(prepared, gate, members, side, counts, prepared.extent.take(rows[start:end])))
    return Scored.joined(parts)


def _score(
    prepared: Prepared,
    gate: Gate,
    members: list[Sum | Stack],
    side: Training,
    counts: dict[str, Sparse],
    extent: Extent,
) -> Scored:
    readers = readers_of(prepared)
    known = side.sides[gate.probe].tallies[1] >= readers[gate.probe].view.min_df if gate.probe else None
    return scored(
        np.stack([member.scores(counts) for member in members]), counts, extent, gate, readers, known
    )


def run_fold(prepared: Prepared, gate: Gate, side: Training, held: Array, share: float, seed: int) -> Fold:
    """``share`` is this fold's part of all held-out rows."""
    members: list[Sum | Stack] = [fitted.sum for fitted in fit_members(prepared, side, seed)]
    whole = score_rows(prepared, gate, members, side, held)
    random, sources = np.random.default_rng([seed, int(held[0])]), held[whole.notes == 0]
    fold = Fold(held, np.ones(len(held), bool), whole, side.dropped)
    if not len(sources):
        return fold
    count = min(ceil(_EXCERPTS * share), 10 * len(sources))
    sizes = excerpt_sizes(whole.amounts[whole.notes == 0], count, gate.behavioural, random)
    if not len(sizes):
        return fold
    rows = np.resize(random.permutation(sources), len(sizes))
    pieces = excerpts(prepared.posts, rows, sizes, gate.behavioural, random)
    counts = {name: reader.count(pieces) for name, reader in readers_of(prepared).items()}
    short = _score(prepared, gate, members, side, counts, extent_of(pieces, gate.alphabet))
    return Fold.joined([fold, Fold(rows, np.zeros(len(rows), bool), short, 0)])
