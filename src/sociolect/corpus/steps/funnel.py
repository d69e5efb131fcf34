"""How many posts and authors are left after each step."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from sociolect.base.arrays import Array

WHO = "__who"  # a column with a 64-bit hash of the author
_EXAMPLES, _EXAMPLE_CHARACTERS = 3, 200
_MOST_UNMATCHED = 2000


class Distinct:
    """A set of 64-bit numbers, at 8 bytes each."""

    def __init__(self) -> None:
        self._sorted: Array = np.empty(0, np.uint64)
        self._waiting: list[Array] = []
        self._count = 0

    def add(self, numbers: pl.Series) -> None:
        self._waiting.append(numbers.drop_nulls().to_numpy().copy())
        self._count += len(numbers)
        if self._count > max(len(self._sorted) // 2, 100_000):
            self.sorted()

    def sorted(self) -> Array:
        if self._waiting:
            merged = np.concatenate([self._sorted, *self._waiting])
            merged.sort()
            self._sorted = merged[np.append(True, merged[1:] != merged[:-1])[: len(merged)]]
            self._waiting, self._count = [], 0
        return self._sorted


def places_in(known: Array, numbers: pl.Series) -> pl.Series:
    """Where each number stands in a sorted array; null for the others.

    >>> places_in(np.array([3, 7]), pl.Series([7, 5, None])).to_list()
    [1, None, None]
    """
    wanted = numbers.fill_null(0).to_numpy()
    places = np.searchsorted(known, wanted).clip(max=len(known) - 1)
    found = pl.Series(known[places] == wanted) if len(known) else pl.Series([False] * len(wanted))
    return pl.select(pl.when(found.cast(pl.Boolean) & numbers.is_not_null()).then(pl.Series(places)))[:, 0]


@dataclass
class Step:
    why: str
    removes: bool  # False where the step reads posts or makes rows of another kind
    rows: int = 0
    authors: Distinct = field(default_factory=Distinct)
    examples: list[str] = field(default_factory=list)


@dataclass
class Funnel:
    """Steps in the order in which they first ran."""

    steps: dict[str, Step] = field(default_factory=dict)
    changed: Counter[str] = field(default_factory=Counter)  # posts that each kind of cleaning rewrote
    unmatched: Counter[tuple[str, str]] = field(default_factory=Counter)  # column and value with no label
    varying: set[str] = field(default_factory=set)  # columns that differ within a joined row

    def add(self, later: Funnel) -> None:
        """Take in what other frames went through."""
        for name, theirs in later.steps.items():
            step = self.steps.setdefault(name, Step(theirs.why, theirs.removes))
            step.rows += theirs.rows
            step.authors.add(pl.Series(theirs.authors.sorted()))
            step.examples += theirs.examples[: _EXAMPLES - len(step.examples)]
        self.changed.update(later.changed)
        self.varying |= later.varying
        self.miss(later.unmatched)

    def miss(self, values: Mapping[tuple[str, str], int]) -> None:
        """Count values that got no label. Only the commonest are kept."""
        self.unmatched.update(values)
        if len(self.unmatched) > _MOST_UNMATCHED:
            self.unmatched = Counter(dict(self.unmatched.most_common(_MOST_UNMATCHED // 2)))

    def count(self, name: str, why: str, frame: pl.DataFrame, removes: bool = False) -> pl.DataFrame:
        """Note that ``frame`` came out of a step."""
        step = self.steps.setdefault(name, Step(why, removes))
        step.rows += frame.height
        step.authors.add(frame[WHO])
        return frame

    def keep(self, name: str, why: str, frame: pl.DataFrame, kept: pl.Series | pl.Expr) -> pl.DataFrame:
        """The rows where ``kept`` is true."""
        mask = (frame.select(kept).to_series() if isinstance(kept, pl.Expr) else kept).fill_null(False)
        left = self.count(name, why, frame if mask.all() else frame.filter(mask), removes=True)
        examples = self.steps[name].examples
        if len(examples) < _EXAMPLES:
            removed = frame["text"].filter(~mask).drop_nulls().head(_EXAMPLES - len(examples))
            for text in removed:
                cut = "…" * (len(text) > _EXAMPLE_CHARACTERS)
                examples.append(" ".join(text[:_EXAMPLE_CHARACTERS].split()) + cut)
        return left
