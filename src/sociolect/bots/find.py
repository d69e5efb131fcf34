"""Rank accounts by how automated they look, and group those that are alike. No labels and no model."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace

import numpy as np
import polars as pl

from sociolect.base.columns import Column, as_list, as_names, as_texts
from sociolect.base.errors import InputError
from sociolect.base.progress import note, task
from sociolect.bots.batch import MOST_POSTS, Batch, measure_batch
from sociolect.bots.groups import describe, group_numbers
from sociolect.bots.result import Bots
from sociolect.bots.signals import scored
from sociolect.corpus.columns import as_text
from sociolect.corpus.fields import post_fields
from sociolect.corpus.flow import Flow
from sociolect.corpus.spill import POSITION, Spool
from sociolect.features.behaviour import MIN_POSTS
from sociolect.features.families import LOOSE, close_groups, linked
from sociolect.features.sketches import BINS, Sketch

_SLICE_POSTS = 50_000
_MANY_ACCOUNTS, _MONOTONOUS = 20, 0.7


def find_bots(
    texts: Column | pl.DataFrame,
    authors: Column | None = None,
    *,
    times: Column | None = None,
    reposts: Column | None = None,
    replies: Column | None = None,
    loose: bool = False,
) -> Bots:
    """Score each account for automation, and find groups of accounts that post or behave alike.

    Pass a frame from ``sociolect.read``, or one column each. ``times`` are datetimes, date strings or seconds
    since 1970; without them, posts count in the order given. ``reposts`` and ``replies`` are flags; without
    them, the texts tell. The score ranks accounts and is not a probability. ``loose`` also groups accounts
    that share only a little. ``.table()`` of the result has a row per account, and ``.groups`` the groups.

    >>> found = find_bots([f"It is {hour} o'clock now" for hour in range(24)], ["clock"] * 24)
    >>> found.table()["reasons"][0].split("; ")[0]
    '100% of posts follow a pattern'
    """
    fields = {"time": times, "repost": reposts, "reply": replies}
    if authors is not None:
        frame = _frame_of(
            texts, authors, {name: given for name, given in fields.items() if given is not None}
        )
    elif isinstance(texts, pl.DataFrame) and {"text", "author"} <= set(texts.columns):
        if any(given is not None for given in fields.values()):
            raise InputError("With a frame, put times and flags in its columns time, repost and reply.")
        frame = texts.with_columns(as_text(texts["text"]), as_text(texts["author"]).replace("", None))
    else:
        raise InputError("Pass texts and their authors, or a Polars frame with the columns text and author.")
    return bots_in(frame.iter_slices(_SLICE_POSTS), loose=loose)


def bots_in(frames: Iterable[pl.DataFrame], *, loose: bool = False) -> Bots:
    """``find_bots`` for a stream of frames. Memory grows with the accounts, not with their posts."""

    def batches() -> Iterator[Batch]:
        with task("Measuring accounts") as advance:
            for batch in Flow.of(frames).by_author().map(measure_batch):
                yield batch
                advance(batch.accounts.height)

    return combine(batches(), loose=loose)


def combine(batches: Iterable[Batch], *, loose: bool = False) -> Bots:
    """The result for all accounts. It does not depend on how they were cut into batches."""
    with closing(Spool()) as examples:
        whole = _joined(batches, examples)
        ranks = whole.accounts[POSITION].to_numpy()
        order = np.argsort(ranks)
        wide = numbers = group_numbers(linked(whole.sketches, LOOSE, order), ranks)
        if not loose:
            numbers = group_numbers(close_groups(whole.sketches, wide, order[wide[order] > 0]), ranks)
        accounts = _ranked(whole.accounts.with_columns(row=np.arange(len(ranks)), group=numbers))
        groups = describe(accounts, whole.sketches, examples)
    if whole.duplicates:
        note(f"Counted once, since author, time and text are the same: {whole.duplicates:,} repeated rows.")
    return Bots(
        accounts.drop("row", "measured", POSITION),
        whole.constants[accounts["row"]].drop(POSITION),
        groups,
        loose,
        loosely_alike=int(np.count_nonzero((wide > 0) & (numbers == 0))),
        warnings=tuple(_warnings(accounts, whole.authorless)),
    )


def _frame_of(texts: Column, authors: Column, fields: dict[str, Column]) -> pl.DataFrame:
    # A post cut inside an emoji holds half a surrogate pair, which Polars refuses.
    strings = [text if text.isascii() else text.encode(errors="replace").decode() for text in as_texts(texts)]
    columns = {"text": strings, "author": as_names(authors, "authors", len(strings))}
    for name, given in fields.items():
        plural = {"time": "times", "repost": "reposts", "reply": "replies"}[name]
        if isinstance(given, np.ndarray) and given.dtype.kind == "M":
            given = given.astype("datetime64[us]")
        values = [None if value is None else str(value) for value in as_list(given, plural, len(strings))]
        typed = getattr(post_fields(pl.DataFrame({name: pl.Series(values, dtype=pl.String)})), name)
        if typed is None and any(values):
            wanted = "datetimes, dates as text or seconds since 1970" if name == "time" else "True or False"
            raise InputError(f"Cannot read {plural} such as {next(filter(None, values))!r}. Pass {wanted}.")
        if typed is not None:
            columns[name] = typed
    return pl.DataFrame(columns, schema_overrides={"text": pl.String, "author": pl.String})


def _joined(batches: Iterable[Batch], examples: Spool) -> Batch:
    """All batches as one, but for their examples, which go to ``examples``."""
    parts, rows = [], 0
    for batch in batches:
        examples.add(batch.examples.with_columns(pl.col("row") + rows))
        parts.append(replace(batch, examples=pl.DataFrame(), sketches=dict(batch.sketches)))
        rows += batch.accounts.height
    if not rows:
        raise InputError("No post has an author. Name the column of accounts with --author.")
    shared = [name for name in parts[0].constants.columns if all(name in part.constants for part in parts)]
    return Batch(
        pl.concat(part.accounts for part in parts),
        pl.concat([part.constants[shared] for part in parts], how="vertical_relaxed"),
        {kind: Sketch.joined([part.sketches.pop(kind) for part in parts]) for kind in BINS},
        pl.DataFrame(),
        sum(part.authorless for part in parts),
        sum(part.duplicates for part in parts),
    )


def _ranked(accounts: pl.DataFrame) -> pl.DataFrame:
    measured, posts = accounts.filter("measured"), pl.col("posts")
    return (
        pl.concat([measured.hstack(scored(measured)), accounts.filter(~pl.col("measured"))], how="diagonal")
        .with_columns(
            pl.col("group").replace(0, None),
            note=pl.when(~pl.col("measured"))
            .then(pl.lit(f"no score: fewer than {MIN_POSTS} posts"))
            .when(posts > MOST_POSTS)
            .then(pl.lit(f"measured on the latest {MOST_POSTS:,} posts")),
        )
        .sort("score", POSITION, descending=[True, False], nulls_last=True)
    )


def _warnings(accounts: pl.DataFrame, authorless: int) -> Iterator[str]:
    if authorless:
        yield f"Posts with no author were left out: {authorless:,}."
    patterns = accounts["repeated_patterns"].drop_nulls().to_numpy()
    if len(patterns) >= _MANY_ACCOUNTS and np.percentile(patterns, 25) > _MONOTONOUS:
        yield (
            "Most of these accounts keep to one kind of post, as people do on a forum or in a filtered "
            "collection. That raises every score, so compare accounts only with each other."
        )
