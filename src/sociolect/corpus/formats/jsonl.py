"""Tables in JSON Lines or JSON. Values become strings, and lists of values become lists of strings."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl

from sociolect.base.errors import InputError
from sociolect.corpus.columns import LABELS
from sociolect.corpus.formats.records import (
    Record,
    first_records,
    is_sound,
    item_records,
    line_records,
    mended,
    whole_document,
)
from sociolect.corpus.opening import MAX_NESTING, Input, as_one_string

_EXACT = (pl.String, pl.Null, pl.Int64, pl.Boolean)


def read_jsonl(file: Input) -> Iterator[pl.DataFrame]:
    names: list[str] = []
    for line, block in file.blocks():
        frame = None
        if names and _is_flat(block, names):
            if file.glance:
                continue
            frame = _parsed(block, names)
        if frame is None:
            frame = quick_frame(block)
        if frame is None:
            frame = frame_of([record for _, record in line_records(file, line, block)])
        names += [c.name for c in frame if c.dtype == pl.String and c.name not in names]
        yield frame


def _is_flat(block: bytes, names: list[str]) -> bool:
    """Whether each line is an object of plain values under these keys, so that no type needs inferring."""
    keys = "|".join(name for name in names[:200] if re.fullmatch(r"[\w -]{1,60}", name))
    pair = rf' *"(?:{keys})" *: *(?:"(?:[^"\\\n]|\\.)*"|[-+.0-9a-zA-Z]+) *'
    return bool(
        keys and as_one_string(block).str.contains(rf"\A(?:(?:\{{{pair}(?:,{pair})*\}})?\r?\n)*\z")[0]
    )


def read_json(file: Input) -> Iterator[pl.DataFrame]:
    for records in item_records(file, _rows_of(file, whole_document(file))):
        yield frame_of([record for _, record in records])


def _rows_of(file: Input, value: Any) -> list[Any]:
    """The rows of a document: a list, an object around one list, or an object of columns."""
    if isinstance(value, list):
        return [{"text": item} if isinstance(item, str) else item for item in value]
    if not isinstance(value, dict):
        raise InputError(f"{file.name} holds one value. Save it as a list of objects, one for each text.")
    parts = list(value.values())
    tables = [part for part in parts if isinstance(part, list) and part and isinstance(part[0], dict)]
    if len(tables) == 1 and not isinstance(value.get(file.wanted), str):
        return tables[0]
    if parts and all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts):
        if file.wanted in parts[0]:
            return [{"key": key, **row} for key, row in value.items()]
        return [{name: column[key] for name, column in value.items()} for key in parts[0]]
    if parts and all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    return [value]


def quick_frame(block: bytes, names: list[str] | None = None) -> pl.DataFrame | None:
    """A block as Polars parses it, or None where that would fail or change a value."""
    codes = np.frombuffer(block, np.uint8)
    ends = np.append(-1, np.flatnonzero(codes == ord("\n")))
    brackets = np.searchsorted(np.flatnonzero(codes | 32 == ord("{")), ends)  # which also finds [
    for line in np.flatnonzero(np.diff(brackets) > MAX_NESTING):  # Polars has no limit on nesting
        if not is_sound(block[ends[line] + 1 : ends[line + 1]].decode()):
            return None
    return _parsed(block, names)


def _parsed(block: bytes, names: list[str] | None) -> pl.DataFrame | None:
    with suppress(pl.exceptions.PolarsError):
        frame = pl.read_ndjson(block, schema=dict.fromkeys(names, pl.String)) if names else _inferred(block)
        # Polars turns half an emoji into a zero.
        if not any(c.str.contains("\0", literal=True).any() for c in frame if c.dtype == pl.String):
            return frame
    return None


def _inferred(block: bytes) -> pl.DataFrame:
    frame = pl.read_ndjson(block, infer_schema_length=None)
    first = [name for record in first_records(block[: 1 << 20], 1) for name in record if name in frame]
    frame = frame[list(dict.fromkeys([*first, *frame.columns]))]  # Polars shuffles the keys of a wide record
    kinds = frame.schema.items()
    lists = {name for name, kind in kinds if isinstance(kind, pl.List) and not kind.inner.is_nested()}
    schema = pl.Schema({name: LABELS if name in lists else pl.String for name in frame.columns})
    if all((kind.inner if isinstance(kind, pl.List) else kind) in _EXACT for _, kind in kinds):
        return pl.DataFrame(column.cast(schema[column.name]) for column in frame)
    return pl.read_ndjson(block, schema=schema)  # as floats, long ids would lose digits


def frame_of(records: list[Record]) -> pl.DataFrame:
    """Parsed records as a frame."""
    columns = []
    for name in dict.fromkeys(name for record in records for name in record):
        values = [record.get(name) for record in records]
        lists = [value for value in values if isinstance(value, list)]
        if lists and not any(isinstance(item, list | dict) for value in lists for item in value):
            wrapped = (value if value is None or isinstance(value, list) else [value] for value in values)
            columns.append(pl.Series(mended(name), [v and list(map(spelled, v)) for v in wrapped], LABELS))
        else:
            columns.append(pl.Series(mended(name), list(map(spelled, values)), pl.String))
    return pl.DataFrame({column.name: column for column in columns})


def spelled(value: Any) -> str | None:
    """A JSON value as a string.

    >>> [spelled(value) for value in (7, 2.0, True, None, {"a": 1})]
    ['7', '2', 'true', None, '{"a": 1}']
    """
    if value is None:
        return None
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return mended(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
