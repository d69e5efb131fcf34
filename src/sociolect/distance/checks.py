"""Two checks of a distance matrix: against an expert's pairs, and against another matrix."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.errors import InputError, listed


@dataclass(frozen=True)
class GoldPair:
    """``b`` should be among the ``within`` nearest neighbours of ``a``, and is at ``rank``."""

    a: str
    b: str
    within: int
    rank: int

    @property
    def agrees(self) -> bool:
        return self.rank <= self.within


def gold_rows(gold: Any) -> list[tuple[str, str, int]]:
    """(a, b, within) from pairs, triples, or a frame with the columns a, b and perhaps within."""
    if hasattr(gold, "columns"):
        columns = {str(name).strip().lower(): name for name in gold.columns}
        if set(columns) - {"within", "rank"} != {"a", "b"} and not {"a", "b", "within"} <= set(columns):
            raise InputError(
                f"The gold list has the columns {listed(gold.columns)}. Give it a header with a, b and, "
                "if b need not be the very nearest neighbour of a, within."
            )
        wanted = [name for name in ("a", "b", "within", "rank") if name in columns][:3]
        gold = zip(*(gold[columns[name]].to_list() for name in wanted), strict=True)
    return [_gold_row(row, number) for number, row in enumerate(gold, 1)]


def _gold_row(row: Iterable[Any], number: int) -> tuple[str, str, int]:
    cells = [row] if isinstance(row, str) else list(row)
    within = str(cells[2] if len(cells) > 2 and cells[2] is not None else 1).strip().removesuffix(".0")
    named = len(cells) in (2, 3) and None not in cells[:2] and cells[0] != cells[1]
    if not (named and within.isdecimal() and int(within) > 0):
        raise InputError(
            f"Gold pair {number} is {listed(cells)}. Give two different groups, then perhaps a whole number."
        )
    return str(cells[0]), str(cells[1]), int(within)


def check_gold(rows: Sequence[tuple[str, str, int]], names: Sequence[str], matrix: Array) -> list[GoldPair]:
    """Where each pair stands. A group that is as near as ``b`` counts as nearer, so a tie is no success."""
    number = {name: code for code, name in enumerate(names)}
    return [
        GoldPair(a, b, within, int((matrix[number[a]] <= matrix[number[a], number[b]]).sum()) - 1)
        for a, b, within in rows
    ]


def agreement(pairs: Sequence[GoldPair]) -> float | None:
    """The share of pairs that stand where they should."""
    return sum(pair.agrees for pair in pairs) / len(pairs) if pairs else None


def spearman(matrices: Sequence[Array]) -> Array:
    """For each two matrices, the mean over groups of the rank correlation of their distances to the rest."""
    from scipy.stats import rankdata

    size = len(matrices[0])
    others = ~np.eye(size, dtype=bool)
    ranks = np.array([rankdata(matrix[others].reshape(size, -1), axis=1) - size / 2 for matrix in matrices])
    spreads = np.linalg.norm(ranks, axis=2)
    ranked = (spreads > 0).astype(float)  # a group that is equally far from all has no ranking
    ranks /= np.where(ranked, spreads, 1)[..., None]
    with np.errstate(invalid="ignore"):
        means: Array = np.einsum("agn,bgn->ab", ranks, ranks) / (ranked @ ranked.T)
    return means
