"""The outer splits: every labelled row is tested once, by a model that never met its author."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.columns import codes_of
from sociolect.base.errors import InputError, listed
from sociolect.evaluation.outcomes import Cells
from sociolect.evaluation.sample import Rows, Sample
from sociolect.model.dataset import Dataset
from sociolect.model.rows import author_codes
from sociolect.stats.splits import group_folds, linked

TEST = -2  # the fold of a test file; -1 is for rows that are only trained on
_MOST_LOST = 0.25  # the share of training rows that may go for their authors, before authors get folds too
_INNER_GROUPS = 3  # that each class needs for inner splits to go by group


@dataclass(frozen=True)
class Split:
    fold: int  # several splits may make up one fold
    train: Array
    test: Array


@dataclass(frozen=True)
class Plan:
    """Targets that share their splits."""

    rows: Rows
    splits: list[Split]
    folds: str  # how the folds were made, or nothing if there are none
    shared_authors: int  # with texts on both sides of a split, before they were kept apart

    def folds_of(self, data: Dataset) -> Array:
        """The fold of each held-out row that has a label, in the order of the splits."""
        return np.concatenate(
            [np.full((data.truth[split.test] >= 0).sum(), split.fold) for split in self.splits]
        )

    def warnings(self, unseen: str | None = None) -> Iterator[str]:
        """About authors that the splits shared, and rows whose class was missing from their training side."""
        if self.shared_authors:
            yield (
                f"Authors with texts on both sides of a split: {self.shared_authors:,}. "
                "Each was tested by a model that was trained without them."
            )
        for data in self.rows.targets if unseen is None else ():
            sides = ((data.truth[split.test], data.truth[split.train]) for split in self.splits)
            lost = np.concatenate([test[(test >= 0) & ~np.isin(test, train)] for test, train in sides])
            if names := listed((data.labels.names[code] for code in np.unique(lost)), most=6):
                yield f"Some labels were never on their training side: {names}. Rows lost: {len(lost):,}."


def plans(sample: Sample, seed: int, families: bool = False, unseen: str | None = None) -> list[Plan]:
    """One plan for the traits, and one for attribution. Rows labelled ``unseen`` are never trained on."""
    test = np.zeros(len(sample.texts), bool) if sample.test is None else sample.test
    if isinstance(sample.folds, int) and sample.folds < 2 and (sample.folds or not test.any()):
        raise InputError(f"Cross-validation needs at least 2 folds, not {sample.folds}.")
    if test.all():
        raise InputError("Every text is in the test set. Add texts to train on.")
    given = None if isinstance(sample.folds, int) else _numbered(sample.folds, test)
    groups = None if sample.groups is None else author_codes(sample.groups)
    dealt = None if groups is None or sample.folds == 0 else _dealt(sample, groups, given, test, seed)
    rows = sample.rows([cut for cut in (given, dealt, test) if cut is not None and cut.any()])
    made = []
    for attribution in dict.fromkeys(data.attribution for data in rows.targets):
        targets = [data for data in rows.targets if data.attribution == attribution]
        data = max(targets, key=lambda data: len(data.labels))
        labelled = np.any([one.truth >= 0 for one in targets], axis=0)
        pool = labelled & ~test[data.first]
        learnable = pool & np.all([~_is(one, unseen) for one in targets], axis=0)
        cuts = [cut[data.first] for cut in (given, dealt) if cut is not None]
        name = _name(data, given is not None, dealt is not None, families)
        if not cuts and isinstance(sample.folds, int) and sample.folds:
            for one in targets:
                one.check(np.flatnonzero(learnable & (one.truth >= 0)))
            cuts = [np.full(len(data), -1)]
            cuts[0][pool] = group_folds(
                data.truth[pool] + 1, data.split_groups(families)[pool], sample.folds, seed
            )
        splits = _crossed(cuts, pool, learnable) if cuts else []
        name = f"{len({split.fold for split in splits})} folds, {name}" if splits else ""
        if len(tested := np.flatnonzero(labelled & test[data.first])):
            splits.append(Split(TEST, np.flatnonzero(learnable), tested))
        elif test.any():
            raise InputError(f"No text of the test set has a label in {data.target!r}. Add the true labels.")
        apart, shared = _authors_apart(data, splits, seed)
        _check(targets, apart)
        inner = [_with_groups(one, None if groups is None else groups[data.first]) for one in targets]
        made.append(Plan(replace(rows, targets=inner), apart, name, shared))
    return made


def _is(data: Dataset, label: str | None) -> Array:
    return np.isin(data.truth, [code for code, name in enumerate(data.labels.names) if name == label])


def _numbered(folds: list[str | None], test: Array) -> Array:
    codes, names = codes_of([None, *np.where(test, None, np.array(folds, object)).tolist()])  # type: ignore[call-overload]
    if len(names) < 3 and not (len(names) == 2 and (codes[1:][~test] == 0).any()):
        raise InputError(
            "The column of folds needs at least 2 values. Name another, or give a number of folds."
        )
    return codes[1:] - 1


def _dealt(sample: Sample, groups: Array, given: Array | None, test: Array, seed: int) -> Array | None:
    """The fold of each text's group. None if the user's own folds already keep groups whole."""
    own = groups[~test]
    if (size := len(np.unique(own))) < 2:
        raise InputError(
            "The column of groups has only one value, so no group can be held out. Name another."
        )
    if given is not None and len(np.unique(np.column_stack([own, given[~test]]), axis=0)) == size:
        return None
    cells = max(
        (Cells.of(column, sample.separator) for column in sample.targets.values()), key=lambda c: len(c.sets)
    )
    dealt, folds = np.full(len(groups), -1), sample.folds if isinstance(sample.folds, int) else 5
    dealt[~test] = group_folds(cells.codes[~test] + 1, own, folds, seed)
    return dealt


def _name(data: Dataset, given: bool, dealt: bool, families: bool) -> str:
    if not (given or dealt):
        return data.split_name(families)
    name = " and ".join(["as given"] * given + ["split by group"] * dealt)
    if data.authors is not None:
        return f"{name}, with authors kept apart"
    return (
        name if dealt or data.attribution else f"{name}; with no author column, writers may be on both sides"
    )


def _crossed(cuts: list[Array], pool: Array, learnable: Array) -> list[Split]:
    """A split for each combination of values, trained on the rows that share none of them."""
    table = np.column_stack(cuts)
    return [
        Split(
            int(values[0]),
            np.flatnonzero(learnable & (table != values).all(axis=1)),
            np.flatnonzero(pool & (table == values).all(axis=1)),
        )
        for values in np.unique(table[pool & (table >= 0).all(axis=1)], axis=0)
    ]


def _authors_apart(data: Dataset, splits: list[Split], seed: int) -> tuple[list[Split], int]:
    """Held-out authors leave the training side. Where that would gut it, they are tested some at a time."""
    if (authors := data.authors) is None:
        return splits, 0
    apart, shared = [], set()
    for split in splits:
        both = np.isin(authors[split.train], authors[split.test])
        shared |= set(authors[split.train[both]].tolist())
        turns = np.zeros(len(split.test), np.int64)
        if both.sum() > _MOST_LOST * len(both):
            count = ceil(both.mean() / _MOST_LOST)
            turns = group_folds(data.truth[split.test] + 1, authors[split.test], count, seed)
        for test in (split.test[turns == turn] for turn in np.unique(turns)):
            apart.append(Split(split.fold, split.train[~np.isin(authors[split.train], authors[test])], test))
    return apart, len(shared)


def _check(targets: list[Dataset], splits: list[Split]) -> None:
    for data, split in ((data, split) for data in targets for split in splits):
        present = np.setdiff1d(data.truth[split.train], [-1])
        if len(present) < 2:
            left = f"only the class {data.labels.names[present[0]]!r}" if len(present) else "no row"
            raise InputError(
                f"With one fold and its authors held out, {left} of {data.target!r} is left to train on. "
                "Choose folds or groups so that at least 2 classes occur in several of them."
            )


def _with_groups(data: Dataset, groups: Array | None) -> Dataset:
    """Inner splits go by group too, where each class has enough groups that no author links."""
    if groups is None:
        return data
    whole = (groups if data.authors is None else linked(groups, data.authors))[data.rows]
    pairs = np.unique(np.column_stack([data.truth[data.rows], whole]), axis=0)
    enough = np.unique(pairs[:, 0], return_counts=True)[1].min() >= _INNER_GROUPS
    return replace(data, given_groups=groups) if enough else data
