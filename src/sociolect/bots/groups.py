"""What the members of each group of alike accounts have in common."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from sociolect.base.arrays import Array
from sociolect.features.sketches import EMPTY, EXAMPLES, Sketch

_WORTH_NAMING = 0.1
_MOST_EXAMPLES = 3
_WORDS = {"phrases": "wording", "reposts": "reposts", "stretches": "order of posts"}


@dataclass(frozen=True)
class Group:
    """Accounts that post or behave alike."""

    number: int
    authors: tuple[str, ...]
    shared: Mapping[str, float]  # of the members' phrases, reposts and stretches, the share another has too
    examples: tuple[str, ...]  # posts that hold something shared

    @property
    def shares(self) -> str:
        """What the members have in common, in plain words.

        >>> Group(1, ("a", "b"), {"phrases": 0.42, "reposts": 0.0, "stretches": 0.9}, ()).shares
        '90% of their order of posts, 42% of their wording'
        """
        kinds = sorted(self.shared, key=lambda kind: -self.shared[kind])
        named = [kind for kind in kinds if self.shared[kind] >= _WORTH_NAMING] or kinds[:1]
        return ", ".join(f"{self.shared[kind]:.0%} of their {_WORDS[kind]}" for kind in named)


def group_numbers(families: Array, ranks: Array) -> Array:
    """1 for the rows of the largest family, 2 for the next, and 0 for a row that is alone."""
    sizes, firsts = np.bincount(families), np.full(len(families), np.iinfo(np.int64).max)
    np.minimum.at(firsts, families, ranks)
    several = np.flatnonzero(sizes > 1)
    numbers = np.zeros(len(families), np.int64)
    numbers[several[np.lexsort((firsts[several], -sizes[several]))]] = np.arange(1, len(several) + 1)
    of_rows: Array = numbers[families]
    return of_rows


def describe(
    accounts: pl.DataFrame, sketches: Mapping[str, Sketch], examples: Iterable[pl.DataFrame]
) -> tuple[Group, ...]:
    """The groups of ``accounts`` (row, author, group), with members and examples in its order."""
    members = accounts.select("row", "author", "group").drop_nulls("group")
    if members.is_empty():
        return ()
    numbers = np.zeros(accounts.height, np.int64)
    numbers[members["row"].to_numpy()] = members["group"].to_numpy()
    shares, sharers = {}, []
    for kind, sketch in sketches.items():
        shares[kind], counts = _sharing(sketch, numbers)
        sharers.append(counts.with_columns(kind=pl.lit(kind)))
    best = (
        members.join(pl.concat(sharers), on="row", maintain_order="left_right")
        .sort("sharers", descending=True, maintain_order=True)
        .unique(["group", "kind", "bin"], keep="first", maintain_order=True)
    )
    keys = ["row", "kind", "bin"]
    found = pl.concat(part.join(best, on=keys, how="semi") for part in examples)
    texts = best.join(found, on=keys, maintain_order="left").group_by("group")
    shown = dict(texts.agg(pl.col("text").unique(maintain_order=True).head(_MOST_EXAMPLES)).iter_rows())
    return tuple(
        Group(
            number,
            tuple(authors),
            {kind: float(share[number]) for kind, share in shares.items()},
            tuple(shown.get(number, ())),
        )
        for number, authors in members.group_by("group").agg("author").sort("group").iter_rows()
    )


def _sharing(sketch: Sketch, numbers: Array) -> tuple[Array, pl.DataFrame]:
    """Per group, the share of entries that two members have; and how many have each of the first ones."""
    grouped = np.flatnonzero(numbers[sketch.rows])
    rows, size = sketch.rows[grouped], numbers.max() + 1
    groups, shared, filled = numbers[rows], np.zeros(size), np.zeros(size)
    sharers = np.zeros((len(rows), sketch.entries.shape[1]), np.int32)
    for place in range(sketch.entries.shape[1]):
        entries = sketch.entries[grouped, place]
        _, which, counts = np.unique(groups << 24 | entries >> 8, return_inverse=True, return_counts=True)
        sharers[:, place] = counts[which] * (entries != EMPTY)
        shared += np.bincount(groups, sharers[:, place] > 1, size)
        filled += np.bincount(groups, sharers[:, place] > 0, size)
    at, bins = np.nonzero(sharers[:, :EXAMPLES] > 1)
    return shared / np.maximum(filled, 1), pl.DataFrame(
        {"row": rows[at], "bin": bins, "sharers": sharers[at, bins]}
    )
