"""How values are spelled in a spreadsheet's cells, and read back."""

import polars as pl

from sociolect.corpus.columns import LABELS

_FORMULA = r"'*[=+\-@\t\r]"
_NUMBER = r"^[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?$"
_STRING = r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt])*"'
_LIST = rf"^\[(?:{_STRING}(?:, ?{_STRING})*)?\]$"


def guarded(column: pl.Series) -> pl.Series:
    """An apostrophe before anything that a spreadsheet would run.

    >>> guarded(pl.Series(["=1+1", "-5", "'=x", "it's"])).to_list()
    ["'=1+1", '-5', "''=x", "it's"]
    """
    risky = column.str.contains(f"^{_FORMULA}")
    if not risky.any():
        return column
    return ("'" + column).zip_with(risky & ~column.str.contains(_NUMBER), column).alias(column.name)


def unguarded(column: pl.Series) -> pl.Series:
    """The inverse of ``guarded``."""
    marked = column.str.contains(f"^'{_FORMULA}")
    return column.str.slice(1).zip_with(marked, column) if marked.any() else column


def with_lists(column: pl.Series) -> pl.Series:
    """A column whose every cell is a JSON list of strings, as lists."""
    if column.null_count() < len(column) and column.str.contains(_LIST).all():
        return column.str.json_decode(LABELS)
    return column


def filled_rows(frame: pl.DataFrame) -> pl.DataFrame:
    """A sheet without its empty rows."""
    return frame.filter(pl.any_horizontal(pl.all().str.contains(r"\S")))
