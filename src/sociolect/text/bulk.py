"""Costly string work on a column, spent only on the texts that it could change."""

from collections.abc import Callable

import polars as pl


def where_found(texts: pl.Series, sign: str, change: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """``texts`` with ``change`` applied to those in which the pattern ``sign`` is found."""
    rows = texts.str.contains(sign).arg_true()
    return texts.clone().scatter(rows, change(texts.gather(rows))) if len(rows) else texts


def composed(texts: pl.Series) -> pl.Series:
    """Texts in Unicode's composed form.

    >>> composed(pl.Series(["e\\u0301", "e"])).to_list()
    ['é', 'e']
    """
    return where_found(texts, r"[\u0300-\u1fff\u20d0-\ufb4f]", lambda some: some.str.normalize("NFC"))
