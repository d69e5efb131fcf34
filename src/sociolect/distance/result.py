"""The distances between groups, and what can be read from them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.errors import InputError, listed
from sociolect.base.result import Result
from sociolect.distance import tree
from sociolect.distance.checks import GoldPair, agreement
from sociolect.distance.groups import Counts
from sociolect.distance.settings import Setting
from sociolect.text.chars import readable

if TYPE_CHECKING:
    import polars as pl


class Measure(Protocol):
    """A method of measuring, bound to the counts of some groups."""

    @property
    def counts(self) -> Counts: ...

    @property
    def ceiling(self) -> float:
        """The distance of two groups that have nothing in common."""

    @property
    def cost(self) -> float:
        """Roughly how many steps one resampled matrix takes."""

    def matrix(self, draws: Array | None = None) -> Array:
        """All distances, in the data or in a resample of it."""

    def parts(self, a: int, b: int) -> Array:
        """What each n-gram adds to one distance."""


@dataclass(frozen=True)
class Neighbour:
    name: str
    distance: float


@dataclass(frozen=True)
class Driver:
    """An n-gram that sets two groups apart, with its uses per million n-grams in each."""

    ngram: str
    favours: str
    rate_a: float
    rate_b: float
    share: float  # of all that the n-grams add to the distance


@dataclass(frozen=True)
class Stability:
    """How alike several settings rank the neighbours of each group. The first is the one reported."""

    settings: tuple[Setting, ...]
    spearman: Array  # (settings, settings)
    same_nearest: tuple[float, ...]  # the share of groups that keep their nearest neighbour
    agreement: tuple[float | None, ...]  # with the gold pairs


@dataclass(frozen=True, eq=False)
class Distances(Result):
    """``matrix[i, j]`` is the distance between ``names[i]`` and ``names[j]``."""

    view = "distance"

    names: tuple[str, ...]
    matrix: Array = field(repr=False)
    setting: Setting
    texts: Array = field(repr=False)  # per group
    characters: Array = field(repr=False)
    linkage: Array = field(repr=False)  # SciPy's format
    resamples: int
    support: Array | None = field(repr=False)  # per merge, the share of resamples that have its branch
    nearest_support: Array | None = field(repr=False)  # per group, the share with the same nearest neighbour
    pairs: tuple[tuple[str, str], ...]  # those whose n-grams a summary shows
    gold: tuple[GoldPair, ...] = field(repr=False)
    stability: Stability | None = field(repr=False)
    warnings: tuple[str, ...]
    measure: Measure = field(repr=False)

    @property
    def newick(self) -> str:
        """The tree in Newick format, with bootstrap support in percent."""
        return tree.newick(self.names, self.linkage, self.support)

    @property
    def agreement(self) -> float | None:
        """The share of gold pairs that hold."""
        return agreement(self.gold)

    def between(self, a: str, b: str) -> float:
        """The distance between two groups."""
        return float(self.matrix[position(self.names, a), position(self.names, b)])

    def nearest(self, name: str, count: int = 3) -> list[Neighbour]:
        """A group's neighbours, nearest first. A group that shares no n-gram with it is none."""
        own = position(self.names, name)
        row = self.matrix[own]
        order = np.argsort(row, kind="stable")
        order = order[(order != own) & (row[order] < self.measure.ceiling)]
        return [Neighbour(self.names[other], float(row[other])) for other in order[:count]]

    def drivers(self, a: str, b: str, count: int = 10) -> list[Driver]:
        """The ``count`` n-grams on either side that add most to a distance; of equals, the more frequent.

        Of overlapping n-grams that are about equally frequent, and so parts of one form, the first is listed.
        """
        sides, counts = (position(self.names, a), position(self.names, b)), self.measure.counts
        parts = self.measure.parts(*sides).clip(0)
        used = [counts.of_group(side) for side in sides]
        rate_a, rate_b = (1e6 * uses / uses.sum() for uses in used)
        columns, drivers, whole = np.flatnonzero(parts), [], parts.sum()
        columns = columns[np.lexsort((-np.abs(rate_a - rate_b)[columns], -parts[columns]))]
        for name, leads in ((a, rate_a > rate_b), (b, rate_b > rate_a)):
            best, gaps = columns[leads[columns]][: 10 * count], np.abs(rate_a - rate_b)
            kept: dict[str, int] = {}
            for ngram, at in zip(counts.vocabulary.names(best), best, strict=True):
                alike = (other for other, there in kept.items() if 0.67 < gaps[at] / gaps[there] < 1.5)
                if self.setting.unit != "chars" or not any(_overlap(ngram, other) for other in alike):
                    kept[ngram] = at
            drivers += [
                Driver(readable(ngram), name, float(rate_a[at]), float(rate_b[at]), float(parts[at] / whole))
                for ngram, at in list(kept.items())[:count]
            ]
        return drivers

    def table(self) -> "pl.DataFrame":  # noqa: UP037  (imported late, and inspect.signature would evaluate it)
        """The columns ``a``, ``b`` and ``distance``: each group with every other, nearest first."""
        import polars as pl

        order = np.argsort(self.matrix, axis=1, kind="stable")
        a, place = np.nonzero(order != np.arange(len(order))[:, None])
        b, names = order[a, place], pl.Series(self.names, dtype=pl.String)
        return pl.DataFrame({"a": names.gather(a), "b": names.gather(b), "distance": self.matrix[a, b]})


def _overlap(one: str, other: str) -> bool:
    """Whether one n-gram holds the other, or is the other moved by a character.

    >>> _overlap("sedm", "edmi"), _overlap("evr", " evr"), _overlap("sedm", "tjed")
    (True, True, False)
    """
    short, long = sorted((one, other), key=len)
    return short in long or (len(short) > 2 and (long.startswith(short[1:]) or long.endswith(short[:-1])))


def position(names: Sequence[str], name: object) -> int:
    """Where a group stands, or an error that lists the groups."""
    if str(name) not in names:
        raise InputError(f"There is no group {name!r}. Choose from: {listed(names)}.")
    return names.index(str(name))
