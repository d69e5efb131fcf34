"""Typed facts about posts, from a platform's export or from the user's own columns.

A table's column counts only if its values fit: a survey's ``time`` in seconds is no time of posting, and a
``reply`` that holds an answer is no flag. The frame itself is never changed.
"""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from sociolect.base.errors import InputError
from sociolect.corpus.columns import folded
from sociolect.corpus.times import parse_times

_NAMES = {
    "time": "time created_at createdat created_utc timestamp datetime date_time posted_at created date",
    "repost": "repost is_repost is_retweet isretweet retweet",
    "reply": "reply is_reply isreply",
    "community": "community subreddit",
    "latitude": "latitude lat",
    "longitude": "longitude long lon lng",
}
_FLAGS = dict.fromkeys(["true", "t", "yes", "y", "1", "1.0"], True)
_FLAGS |= dict.fromkeys(["false", "f", "no", "n", "0", "0.0"], False)
_MISSING = ["", "na", "n/a", "nan", "nat", "null", "none", "-"]


@dataclass(frozen=True)
class PostFields:
    """Each field is None where the frame does not have it, and is worked out only when asked for."""

    frame: pl.DataFrame

    @cached_property
    def time(self) -> pl.Series | None:
        """Datetime in UTC, with nulls."""
        for column in self._candidates("time"):
            times = parse_times(column)
            unread = column.filter(times.is_null() & _is_given(column))
            if times.count() > len(unread):
                return _all_read(times, unread, "a time. Write it as YYYY-MM-DD HH:MM:SS")
        return None

    @cached_property
    def repost(self) -> pl.Series | None:
        """Boolean, without nulls. A text that starts with "RT @" is a repost too, but is not marked here."""
        return self._flag("repost")

    @cached_property
    def reply(self) -> pl.Series | None:
        """Boolean, without nulls."""
        return self._flag("reply")

    @cached_property
    def community(self) -> pl.Series | None:
        return next(iter(self._candidates("community")), None)

    @cached_property
    def latitude(self) -> pl.Series | None:
        return self._degrees("latitude", 90)

    @cached_property
    def longitude(self) -> pl.Series | None:
        return self._degrees("longitude", 180)

    def _candidates(self, field: str) -> list[pl.Series]:
        columns = {folded(column.name): column for column in self.frame if not column.dtype.is_nested()}
        return [columns[name] for name in _NAMES[field].split() if name in columns]

    def _flag(self, field: str) -> pl.Series | None:
        for column in self._candidates(field):
            if column.dtype == pl.Boolean:
                return column.fill_null(False)
            flags = _lowered(column).replace_strict(_FLAGS, default=None, return_dtype=pl.Boolean)
            if flags.count() == _is_given(column).sum() > 0:
                return flags.fill_null(False)
        return None

    def _degrees(self, field: str, most: int) -> pl.Series | None:
        for column in self._candidates(field):
            spelled = _lowered(column).str.replace_many([",", "\u2212"], [".", "-"])
            degrees = spelled.cast(pl.Float64, strict=False).fill_nan(None)
            unread = column.filter((degrees.abs() > most).fill_null(True) & _is_given(column))
            return _all_read(degrees, unread, f"a {field}. Write decimal degrees from -{most} to {most}")
        return None


def post_fields(frame: pl.DataFrame) -> PostFields:
    """The time, repost, reply, community, latitude and longitude of each row.

    >>> fields = post_fields(pl.DataFrame({"Is_Retweet": ["TRUE", "no"], "time": ["41", "7"]}))
    >>> fields.repost.to_list(), fields.time
    ([True, False], None)
    """
    return PostFields(frame)


def _lowered(column: pl.Series) -> pl.Series:
    return column.cast(pl.String).str.strip_chars().str.to_lowercase()


def _is_given(column: pl.Series) -> pl.Series:
    if column.dtype.is_temporal():
        return column.is_not_null()
    return ~_lowered(column).fill_null("").is_in(_MISSING)


def _all_read(values: pl.Series, unread: pl.Series, what: str) -> pl.Series:
    if len(unread):
        raise InputError(f"The column {unread.name!r} holds {unread[0]!r}, which is not {what}.")
    return values
