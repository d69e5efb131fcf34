"""What the readers of platforms share: records in, one table of posts out."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from sociolect.corpus.columns import LABELS, TIME, aside, conformed
from sociolect.corpus.formats.detect import is_document
from sociolect.corpus.formats.jsonl import frame_of
from sociolect.corpus.formats.platforms import items_of
from sociolect.corpus.formats.records import (
    Numbered,
    Record,
    item_records,
    line_records,
    mended,
    whole_document,
)
from sociolect.corpus.opening import Input
from sociolect.corpus.times import parse_times

# A post's fields with the record that it came from, or the name of what the record is instead.
Found = tuple[dict[str, Any], Record] | str

_EVERY_POST = ("text", "author", "id", "time", "repost", "reply")
_KINDS: dict[str, Any] = {"time": TIME, "repost": pl.Boolean, "reply": pl.Boolean, "latitude": pl.Float64}
_KINDS |= {"longitude": pl.Float64, "hashtags": LABELS, "links": LABELS}
_MISSHAPEN = (AttributeError, LookupError, TypeError, ValueError, ArithmeticError)


@dataclass(frozen=True)
class Platform:
    post: str  # what a message calls one of its records
    convert: Callable[[Record], Iterable[Found]]
    columns: tuple[str, ...]  # beside those of every post
    own_keys: Callable[[str], object]  # the platform's keys; any other was added by the user


def read_export(file: Input, platform: Platform, items: list[Any] | None = None) -> Iterator[pl.DataFrame]:
    """The posts of a file of JSON lines, of a JSON document, or of ``items`` taken from one."""
    if items is None and is_document(file):
        items = items_of(whole_document(file))
    batches: Iterator[Numbered]
    if items is None:
        unit, batches = "line", (line_records(file, line, block) for line, block in file.blocks())
    else:
        unit, batches = "item", item_records(file, items)
    added: dict[str, pl.DataType] | None = None
    for batch in batches:
        found = [post for at, record in batch for post in _posts(file, platform, f"{unit} {at}", record)]
        if not found:
            continue
        posts = _frame([post for post, _ in found], (*_EVERY_POST, *platform.columns))
        records = [record for _, record in found]
        keys = added_keys(file, records, platform.own_keys, posts.columns)
        # The first posts set the columns, since a stream cannot add one later.
        for key in set(keys) - set(keys if added is None else added):
            late = f"values of a field that starts late (--field {key} reads them)"
            file.tally.passed[late] += sum(key in record for record in records)
        extra = frame_of([{key: field_of(record, key) for key in added or keys} for record in records])
        added = dict(extra.schema) if added is None else added
        yield beside(posts, conformed(extra, added)) if added else posts


def added_keys(
    file: Input, records: Iterable[Record], own_keys: Callable[[str], object], taken: Iterable[str]
) -> list[str]:
    """The fields that the user asked for, and the plain ones that are not the platform's."""
    unknown = dict.fromkeys(key for record in records for key, value in record.items() if _plain(value))
    asked = [name for name in file.fields if name not in taken]
    return list(dict.fromkeys([*asked, *(key for key in unknown if not own_keys(key))]))


def beside(posts: pl.DataFrame, extra: pl.DataFrame) -> pl.DataFrame:
    """``posts`` with the user's columns."""
    taken = [*posts.columns, *extra.columns]
    return posts.hstack([c.alias(aside(c.name, taken)) if c.name in posts else c for c in extra])


def field_of(record: Any, path: str) -> Any:
    """The value of a key, or of keys joined by dots.

    >>> field_of({"user": {"location": "Pune"}}, "user.location"), field_of({}, "user.location")
    ('Pune', None)
    """
    if path in record:
        return record[path]
    for key in path.split("."):
        record = record.get(key) if isinstance(record, dict) else None
    return record


def string(value: Any) -> str | None:
    """An id or a name, which some tools save as a number."""
    if isinstance(value, dict | list):
        raise TypeError
    return None if value is None else mended(str(value))


def _plain(value: Any) -> bool:
    inner = value if isinstance(value, list) else [value]
    return bool(inner) and not any(item is None or isinstance(item, dict | list) for item in inner)


def _posts(file: Input, platform: Platform, place: str, page: Record) -> list[tuple[Record, Record]]:
    try:
        found = [each for record in items_of(page) for each in platform.convert(record)]
        posts = [(_checked(each[0]), each[1]) for each in found if not isinstance(each, str)]
    except _MISSHAPEN:
        file.tally.bad(f"{file.name}, {place}", f"is not {platform.post}")
        return []
    file.tally.passed.update(each for each in found if isinstance(each, str))
    return posts


def _checked(post: Mapping[str, Any]) -> Record:
    checked = {}
    for name, value in post.items():
        kind = _KINDS.get(name)
        if value is None or kind is pl.Boolean:
            checked[name] = value
        elif kind is LABELS:
            checked[name] = [string(item) for item in value]
        else:
            checked[name] = float(value) if kind is pl.Float64 else string(value)
    return checked


def _frame(posts: list[Record], names: tuple[str, ...]) -> pl.DataFrame:
    def column(name: str) -> pl.Series:
        values = [post.get(name) for post in posts]
        if name == "time":
            return parse_times(pl.Series(name, values, pl.String))
        return pl.Series(name, values, _KINDS.get(name, pl.String))

    return pl.DataFrame(map(column, names)).with_columns(pl.col("repost", "reply").fill_null(False))
