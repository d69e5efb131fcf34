"""Conditions on rows, as ``--where`` spells them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from unicodedata import normalize

import polars as pl

from sociolect.base.errors import InputError
from sociolect.corpus.columns import LABELS, as_text


@dataclass(frozen=True)
class Condition:
    """A column has one of the values, or with ``negated`` none of them. The empty value means missing."""

    column: str
    values: tuple[str, ...]
    negated: bool = False

    def holds(self, column: pl.Series) -> pl.Series:
        values = [normalize("NFC", value) for value in self.values]
        if column.dtype == LABELS:
            found = column.list.eval(pl.element().is_in(values)).list.any().fill_null("" in self.values)
        else:
            found = as_text(column).fill_null("").is_in(values)
        return ~found if self.negated else found


def conditions(where: Sequence[str] | Mapping[str, Any] | None) -> tuple[Condition, ...]:
    """One condition for each column; its values are alternatives.

    >>> conditions(["lang=en", "lang = de"])
    (Condition(column='lang', values=('en', 'de'), negated=False),)
    """
    if isinstance(where, Mapping):
        return tuple(
            Condition(name, tuple(map(_spelled, value if isinstance(value, list | tuple | set) else [value])))
            for name, value in where.items()
        )
    values: dict[tuple[str, bool], list[str]] = {}
    for clause in [where] if isinstance(where, str) else where or ():
        name, equals, value = clause.partition("=")
        if not equals or not name.strip("! "):
            raise InputError(f"--where {clause} is not a condition. Write COL=VALUE or COL!=VALUE.")
        values.setdefault((name.removesuffix("!").strip(), name.endswith("!")), []).append(value.strip())
    return tuple(Condition(name, tuple(given), negated) for (name, negated), given in values.items())


def _spelled(value: Any) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
