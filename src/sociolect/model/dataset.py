"""Labelled rows, and how they may be split."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.columns import Column, as_list, as_names
from sociolect.base.errors import InputError, choose, listed
from sociolect.features.posts import Posts
from sociolect.model.labels import Labels, encode
from sociolect.model.rows import author_codes, posts_of, text_keys
from sociolect.stats.splits import linked

BY_ROW = "split by row: new writers may score much lower"


@dataclass(frozen=True)
class Dataset:
    """The rows of one target: texts, or authors with all their texts. Arrays have one value per row.

    Datasets made together share ``posts``, and with it every count.
    """

    target: str
    labels: Labels
    truth: Array  # the class, or -1 where the row has none
    posts: Posts
    first: Array  # where the row's first text stands in the input
    unit: str  # "text" or "author"
    reason: str  # for the unit
    weights: Array
    authors: Array | None = None  # None also where the author is the target
    attribution: bool = False
    given_groups: Array | None = None
    dev: Array | None = None  # marks the rows of a dev file

    def __len__(self) -> int:
        return len(self.truth)

    @property
    def rows(self) -> Array:
        """The rows that have a label."""
        return np.flatnonzero(self.truth >= 0)

    @property
    def keys(self) -> Array:
        """For each text, a number that it shares with the texts that read the same."""
        return self.posts.once("keys", lambda: text_keys(self.posts))

    @property
    def owners(self) -> Array:
        """What ``min_df`` counts: authors or, without them, distinct texts."""
        return self.keys if self.authors is None else self.authors

    @cached_property
    def groups(self) -> Array:
        """Rows of one group are never split."""
        if self.given_groups is None:
            return self.owners
        return self.given_groups if self.authors is None else _nested(self.given_groups, self.authors)

    def split_groups(self, families: bool) -> Array:
        """``groups``, joined where accounts are near copies if a recipe asks for ``families``."""
        if not families or self.unit != "author":
            return self.groups
        from sociolect.features.families import account_families

        joined = linked(self.groups, self.posts.once("families", lambda: account_families(self.posts)))
        # A class that is one family could not be on both sides, so its accounts are split as usual.
        lone = np.isin(self.truth, _in_one_group(self.truth[self.rows], joined[self.rows]))
        return np.where(lone, joined.max() + 1 + self.groups, joined)

    def split_name(self, families: bool = False) -> str:
        """How folds of this data are made, for an estimate to say."""
        if self.given_groups is not None:
            return "split by group"
        if self.attribution:
            return "split by text, as the author is the target"
        if self.authors is None:
            return BY_ROW
        return "split by author" + ", with near-identical accounts kept together" * (
            families and self.unit == "author"
        )

    def check(self, rows: Array) -> None:
        """Refuse training rows from which nothing can be learned and then checked."""
        names, truth = self.labels.names, self.truth[rows]
        present = np.unique(truth)
        if len(present) < 2:
            found = f"only the class {names[present[0]]!r}" if len(present) else "no label on any usable text"
            raise InputError(f"The target {self.target!r} has {found}. Training needs at least 2 classes.")
        if self.dev is not None and self.dev[rows].any():
            if len(absent := np.setdiff1d(present, truth[~self.dev[rows]])):
                raise InputError(
                    f"Only the dev rows have the classes {listed(names[c] for c in absent)}. "
                    "Give each class training rows too."
                )
            return
        if len(lone := _in_one_group(truth, self.groups[rows])):
            what = (
                "group"
                if self.given_groups is not None
                else "distinct text"
                if self.authors is None
                else "author"
            )
            hint = " If the labels name the authors, give that column as the author too." * (what == "author")
            raise InputError(
                f"These classes of {self.target!r} have only one {what}: {listed(names[c] for c in lone)}. "
                f"Each needs at least 2, to learn from one and check on another. "
                f"Add more, or leave them out.{hint}"
            )


def datasets(
    texts: Column,
    targets: Mapping[str, Column],
    *,
    authors: Column | None = None,
    groups: Column | None = None,
    dev: Column | None = None,
    weights: Column | None = None,
    per: str | None = None,
    separator: str | None = None,
    **fields: Column | None,
) -> list[Dataset]:
    """One dataset for each target, from columns with a value per text. ``fields`` go to ``posts_of``."""
    flat = posts_of(texts, None, **fields)
    size = len(flat)
    if not size:
        raise InputError("There are no texts to learn from.")
    names = None if authors is None else as_names(authors, "authors", size)
    names = names if names and any(names) else None
    owners = None if names is None else author_codes(names)
    columns = {target: as_list(column, "labels", size) for target, column in targets.items()}
    encoded = {target: encode(column, separator) for target, column in columns.items()}
    own = {target for target, column in columns.items() if names and _names_authors(column, names)}
    codes = {target: truth for target, (truth, _) in encoded.items()}
    unit, reason = _unit(per, owners, codes, own)
    is_dev = None if dev is None else np.array(as_list(dev, "dev marks", size), bool)
    grouped = None if groups is None else author_codes(as_names(groups, "groups", size))
    if owners is not None and unit == "author":
        posts = posts_of(flat.texts, owners, **fields)
        first = np.unique(owners, return_index=True)[1]
        codes = {target: _highest(truth, owners) for target, truth in codes.items()}
        if grouped is not None:
            grouped = _nested(grouped, owners)
        # An author on both sides of a dev split belongs to the dev side, or the estimate would be a leak.
        is_dev = None if is_dev is None else _highest(is_dev, owners) > 0
    else:
        posts, first = flat, np.arange(size)
    scale = np.ones(size) if weights is None else _weights(weights, size)
    return [
        Dataset(
            target,
            encoded[target][1],
            codes[target],
            posts,
            first,
            unit,
            reason,
            scale[first],
            None if owners is None or target in own else owners[first],
            target in own,
            None if grouped is None else grouped[first],
            is_dev,
        )
        for target in targets
    ]


def _in_one_group(truth: Array, groups: Array) -> Array:
    """The classes whose rows are all in one group."""
    size = groups.max() + 1
    return np.flatnonzero(np.bincount(np.unique(truth * size + groups) // size) == 1)


def _names_authors(labels: list[Any], authors: list[str | None]) -> bool:
    return all(
        label is None or str(label) == (author or "") for label, author in zip(labels, authors, strict=True)
    )


def _nested(groups: Array, authors: Array) -> Array:
    """``groups``, which must hold whole authors."""
    joined = linked(groups, authors)
    if len(np.unique(joined)) < 2 <= len(np.unique(groups)):
        raise InputError(
            "Authors link every group to every other, so no group can be held out with its authors. "
            "Keep one group of each author, or group by another column."
        )
    return joined


def _highest(values: Array, owners: Array) -> Array:
    highest = np.full(owners.max() + 1, -1)
    np.maximum.at(highest, owners, values)
    return highest


def _unit(
    per: str | None, owners: Array | None, targets: Mapping[str, Array], own: set[str]
) -> tuple[str, str]:
    if per is not None:
        choose(dict.fromkeys(["text", "author"]), per, "unit")
    if per == "text":
        return "text", "as asked"
    if owners is None:
        obstacle = "there is no author column"
    elif own:
        obstacle = "the author is the target"
    elif varied := [
        t for t, codes in targets.items() if ((codes != _highest(codes, owners)[owners]) & (codes >= 0)).any()
    ]:
        obstacle = f"{varied[0]} varies within an author"
    elif per == "author":
        return "author", "as asked"
    elif np.median(np.bincount(owners)) >= 2:
        return "author", "most authors have several texts and one label"
    else:
        return "text", "most authors have one text"
    if per == "author":
        raise InputError(f"The unit cannot be the author: {obstacle}. Use the unit 'text'.")
    return "text", obstacle


def _weights(column: Column, size: int) -> Array:
    weights = np.array(as_list(column, "weights", size), np.float64)
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError("Sample weights must be numbers of 0 or more.")
    return weights
