"""Lists, arrays, and pandas or Polars columns as plain lists, read by position."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.errors import InputError

type Column = Iterable[Any]


def as_list(column: Column, name: str, length: int | None = None) -> list[Any]:
    """The values of a column, with None for each kind of missing value."""
    values = _values(column, name, length)
    if set(map(type, values)) <= {str, int, bool, type(None)}:
        return values
    return [None if _missing(value) else value for value in values]


def as_texts(column: Column) -> list[str]:
    """Texts as strings; a missing text is empty.

    >>> as_texts(["nan", float("nan"), None, 7])
    ['nan', '', '', '7']
    """
    values = _values(column, "texts", None)
    if set(map(type, values)) <= {str}:
        return values
    for row, value in enumerate(values):
        if isinstance(value, bytes | list | tuple | dict):
            raise InputError(f"Text {row} is of type {type(value).__name__}. Pass one string per text.")
    return ["" if _missing(value) else str(value) for value in values]


def as_names(column: Column, name: str, length: int | None = None) -> list[str | None]:
    """Labels or ids as strings; only an empty or missing value is None."""
    return [None if value is None or value == "" else str(value) for value in as_list(column, name, length)]


def codes_of(values: Sequence[Any]) -> tuple[Array, list[Any]]:
    """A number for each value, in order of first appearance, and the distinct values.

    >>> codes, names = codes_of(["b", "a", "b"])
    >>> codes.tolist(), names
    ([0, 1, 0], ['b', 'a'])
    """
    index = {value: code for code, value in enumerate(dict.fromkeys(values))}
    return np.fromiter(map(index.__getitem__, values), np.int64, len(values)), list(index)


def _values(column: Any, name: str, length: int | None) -> list[Any]:
    if type(column) is not list:
        if isinstance(column, str | bytes) or not isinstance(column, Iterable):
            raise InputError(f"{name} must be a column of values, not one value. Put it in a list.")
        shape = getattr(column, "shape", ())
        if len(shape) > 1:
            if shape[1:] != (1,):
                raise InputError(f"{name} must be one column, but has the shape {shape}.")
            column = np.asarray(column)[:, 0]
        convert = getattr(column, "to_list", None) or getattr(column, "tolist", None)
        column = convert() if convert else list(column)
    if length is not None and len(column) != length:
        raise InputError(f"There are {length} texts but {len(column)} {name}. Pass one for each text.")
    values: list[Any] = column
    return values


def _missing(value: Any) -> bool:
    if isinstance(value, float | np.floating):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")
