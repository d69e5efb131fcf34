"""One row of languages, volume, style and distinctive words for each author or group, with no training."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, nullcontext
from dataclasses import dataclass
from functools import partial

import polars as pl

from sociolect.authors.profile_rows import finish
from sociolect.authors.profile_tally import Totals, combined, tally
from sociolect.base.columns import Column, as_list, as_names, as_texts
from sociolect.base.errors import InputError
from sociolect.base.progress import task, warn
from sociolect.base.result import Result
from sociolect.corpus.columns import as_text, aside
from sociolect.corpus.fields import post_fields
from sociolect.corpus.flow import Flow
from sociolect.corpus.source import Source
from sociolect.corpus.spill import POSITION, Spool, in_order
from sociolect.corpus.write import table_writer

EVERYONE = "all texts"
MOST_KEPT = 20_000


@dataclass(frozen=True, repr=False)
class Profiles(Result):
    """What ``profile`` found. ``table()`` has a row for each author or group."""

    view = "profile"

    rows: pl.DataFrame  # where the table went elsewhere, only the MOST_KEPT with the most words
    by: str
    groups: int
    posts: int
    words: int
    ungrouped: int  # posts left out for lack of a group

    def table(self) -> pl.DataFrame:
        """The rows in order of first appearance. The first column names the author or group."""
        return self.rows

    def __repr__(self) -> str:
        return f"Profiles by {self.by} of {self.posts:,} posts:\n{self.rows}"


def profile(
    texts: Column,
    by: Column | None = None,
    *,
    authors: Column | None = None,
    reposts: Column | None = None,
    words: int = 10,
) -> Profiles:
    """Describe each group of ``by``, or else each of ``authors``: languages, volume, style and vocabulary.

    With both, no single author can make a word distinctive of a group. ``reposts`` marks texts that are
    someone else's, and ``words`` is the most distinctive words to list.

    >>> table = profile(["It is so, so good!", "We agree."], authors=["ann", "bob"]).table()
    >>> table.select("author", "words", "distinct_words").rows()
    [('ann', 5, 4), ('bob', 2, 2)]
    """
    strings = [text.encode("utf-8", "replace").decode() for text in as_texts(texts)]
    posts = pl.DataFrame({"text": strings}, {"text": pl.String})
    for role, values in (("author", authors), ("group", by)):
        if values is not None:
            posts = posts.with_columns(pl.Series(role, as_names(values, f"{role}s", posts.height), pl.String))
    if reposts is not None:
        flags = pl.Series("repost", as_list(reposts, "reposts", posts.height), strict=False)
        if flags.count() and post_fields(flags.to_frame()).repost is None:
            raise InputError("reposts must hold true or false for each text.")
        posts = posts.with_columns(flags)
    column = "group" if by is not None else "author" if authors is not None else None
    name = getattr(by, "name", None)
    return profile_batches(
        [grouped(posts, column)], name if isinstance(name, str) and name else column, words
    )


def write_profiles(source: Source, by: str | None, words: int, output: str | None) -> Profiles:
    """Profile the authors of ``source`` or the groups of its column ``by``, into the table ``output``."""
    flow = source.flow()
    head = flow.head()
    column = source.column(head, by, "--by") if by else "author" if "author" in head else None
    name = column and source.restore(head.select(column)).columns[0]
    with table_writer(output) if output else nullcontext() as writer:
        posts = flow.numbered().then(partial(grouped, by=column))
        result = profile_batches(posts, name, words, writer.write if writer else lambda _: None)
    if column is None:
        warn("There is no author column, so all texts make one row. Name a column with --author or --by.")
    return result


def grouped(posts: pl.DataFrame, by: str | None) -> pl.DataFrame:
    """The columns that ``tally`` reads, from a frame of posts. With no ``by``, they are all one group."""
    group = pl.lit(EVERYONE) if by is None else as_text(posts[by])
    within = ["author"] if "author" in posts and by != "author" else []
    repost, place = post_fields(posts).repost, [POSITION] if POSITION in posts else []
    return posts.select("text", *within, *place, group=group, repost=False if repost is None else repost)


def profile_batches(
    batches: Iterable[pl.DataFrame],
    by: str | None,
    words: int = 10,
    write: Callable[[pl.DataFrame], None] | None = None,
) -> Profiles:
    """Profiles from frames of ``grouped``. Given ``write``, which gets every row, memory stays bounded."""
    if words < 0:
        raise InputError(f"The number of distinctive words cannot be {words}. Pass 0 or more.")
    flow = Flow.of(batches).numbered()
    within = "author" in flow.head()
    totals, ungrouped = list[Totals](), 0

    def tallies() -> Iterator[pl.DataFrame]:
        nonlocal ungrouped
        with task("Measuring posts") as advance:
            for made, posts, left_out in (flow.by_author() if within else flow).map(_tallied):
                ungrouped += left_out
                if made is not None:
                    yield made[0]
                    totals.append(made[1])
                    if sum(some.uses.height for some in totals[1:]) > totals[0].uses.height:
                        totals[:] = [Totals.summed(totals)]
                advance(posts)

    with closing(Spool()) as spool:
        for part in combined(tallies()):
            spool.add(part.rename({"group": "author"}))
        if not totals:
            raise InputError(
                f"No text has a value for {by!r}. Name another column."
                if ungrouped
                else "There are no texts."
            )
        last = partial(_finished, totals=Totals.summed(totals), words=words)
        rows = in_order(flow.alike(spool).by_author().then(last))
        return collected(rows, by or "group", within, ungrouped, write)


def _tallied(posts: pl.DataFrame) -> tuple[tuple[pl.DataFrame, Totals] | None, int, int]:
    """The tally and totals of the posts that have a group, the number of all posts, and of the others."""
    part = tally(posts.drop_nulls("group")) if posts["group"].count() else None
    return None if part is None else (part, Totals.of(part)), posts.height, posts["group"].null_count()


def _finished(tallies: pl.DataFrame, totals: Totals, words: int) -> pl.DataFrame:
    return finish(tallies.rename({"author": "group"}), totals, words)


def collected(
    rows: Iterable[pl.DataFrame],
    by: str,
    with_authors: bool,
    ungrouped: int,
    write: Callable[[pl.DataFrame], None] | None,
) -> Profiles:
    """The result, from frames of ``finish`` in their final order."""
    kept: list[pl.DataFrame] = []
    groups = posts = words = 0
    for frame in rows:
        frame = frame if with_authors else frame.drop("authors")
        frame = frame.rename({"group": aside(by, frame.columns[1:])})
        groups += frame.height
        posts, words = posts + int(frame["posts"].sum()), words + int(frame["words"].sum())
        kept.append(frame)
        if write:
            write(frame.drop(POSITION))
            kept = [pl.concat(kept).top_k(MOST_KEPT, by=["words", POSITION], reverse=[False, True])]
    return Profiles(pl.concat(kept).sort(POSITION).drop(POSITION), by, groups, posts, words, ungrouped)
