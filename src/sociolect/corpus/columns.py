"""Column names as people type them, and frames whose columns differ."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence

import polars as pl

from sociolect.base.errors import InputError, listed

LABELS = pl.List(pl.String)
TIME = pl.Datetime("us", "UTC")


def folded(name: str) -> str:
    """A name without what people vary.

    >>> folded(" Native  Language") == folded("native_language")
    True
    """
    return "_".join(unicodedata.normalize("NFC", name).casefold().replace("-", " ").split())


def find(names: Iterable[str], wanted: str) -> str | None:
    """The column that ``wanted`` means, if any."""
    names = list(names)
    if wanted in names:
        return wanted
    close = [name for name in names if folded(name) == folded(wanted)]
    if len(close) > 1:
        raise InputError(f"The columns {listed(map(repr, close))} could all be {wanted!r}. Name one exactly.")
    return close[0] if close else None


def respelled(names: Sequence[str], earlier: Sequence[str]) -> dict[str, str]:
    """New names for the columns that an earlier file spelled another way.

    >>> respelled(["Label", "age"], ["label"])
    {'Label': 'label'}
    """
    spelled = {name: find(earlier, name) or name for name in names if name not in earlier}
    return {old: new for old, new in spelled.items() if new not in names}


def restored(frame: pl.DataFrame, own_names: Mapping[str, str]) -> pl.DataFrame:
    """``frame`` with the user's names in place of ours, where they are free."""
    names = {ours: own for ours, own in own_names.items() if ours in frame}
    while taken := [ours for ours, own in names.items() if own in frame and own not in names]:
        del names[taken[0]]
    return frame.rename(names)


def no_column(place: str, name: str, names: Iterable[str], flag: str) -> InputError:
    return InputError(
        f"{place} has no column {name!r}. Its columns are {listed(names, most=30)}. Pass one with {flag}."
    )


def aside(name: str, taken: Iterable[str]) -> str:
    """Where a user's column goes when its name is needed.

    >>> aside("note", ["note", "input_note"])
    'input_input_note'
    """
    taken = set(taken)
    while name in taken:
        name = f"input_{name}"
    return name


def united(schemas: Iterable[Mapping[str, pl.DataType]]) -> dict[str, pl.DataType]:
    """Every column once. Where types clash, lists win, then strings."""
    union: dict[str, pl.DataType] = {}
    for schema in schemas:
        for name, kind in schema.items():
            if union.setdefault(name, kind) != kind:
                union[name] = LABELS if LABELS in (kind, union[name]) else pl.String()
    return union


def conformed(frame: pl.DataFrame, schema: Mapping[str, pl.DataType]) -> pl.DataFrame:
    """``frame`` with exactly the columns of ``schema``."""
    if list(frame.schema.items()) == list(schema.items()):
        return frame
    return pl.DataFrame(
        _as(frame[name], kind) if name in frame else pl.Series(name, dtype=kind).clear(frame.height)
        for name, kind in schema.items()
    )


def stacked(frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """One frame from several whose columns may differ."""
    schema = united(frame.schema for frame in frames)
    return pl.concat([conformed(frame, schema) for frame in frames])


def as_text(column: pl.Series) -> pl.Series:
    """Any column as strings: lists and records as JSON, times in ISO 8601."""
    kind, value = column.dtype, pl.first()
    if kind.is_nested():
        encoded = pl.struct(v=value).struct.json_encode().str.strip_prefix('{"v":').str.strip_suffix("}")
        return column.to_frame().select(pl.when(value.is_not_null()).then(encoded).alias(column.name))[:, 0]
    if isinstance(kind, pl.Datetime):
        return column.dt.to_string("%Y-%m-%dT%H:%M:%S%.f" + ("%:z" if kind.time_zone else ""))
    if kind == pl.Duration:
        return column.dt.to_string()
    if kind == pl.Binary:
        return column.bin.encode("base64")
    return (column.fill_nan(None) if kind.is_float() else column).cast(pl.String)


def _as(column: pl.Series, kind: pl.DataType) -> pl.Series:
    if column.dtype == kind:
        return column
    if column.dtype == pl.Null:
        return column.cast(kind)
    if kind == LABELS:
        one = pl.first()
        return as_text(column).to_frame().select(pl.when(one.is_not_null()).then(pl.concat_list(one)))[:, 0]
    return as_text(column)


def frame_bytes(frame: pl.DataFrame) -> int:
    """About the memory that a frame takes. Polars leaves out the 16 bytes that locate each string."""
    return int(frame.estimated_size()) + 16 * frame.height * frame.width
