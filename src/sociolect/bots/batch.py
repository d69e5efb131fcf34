"""The step that reads posts. It needs only one batch of accounts, so batches can go to other machines."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from sociolect.base.arrays import Array, offsets_of
from sociolect.bots.signals import MEASURES_USED
from sociolect.corpus.fields import post_fields
from sociolect.corpus.spill import POSITION, numbered
from sociolect.features.behaviour import behaviour, fingerprint_diversity, has_enough
from sociolect.features.posts import Posts
from sociolect.features.sketches import Sketch
from sociolect.features.timelines import MEASURES, Timelines, timelines

MOST_POSTS = 5000  # of one account, the latest; more would change no measure and could fill the memory
STRIP_POSTS = 100
_EXAMPLE_BINS = {"phrases": 16, "reposts": 4}
_EXAMPLE_CHARACTERS = 280
_DAY = 86_400


@dataclass(frozen=True)
class Batch:
    """What is kept of some accounts: a few kilobytes each, however much they posted."""

    accounts: pl.DataFrame  # author, POSITION of the first post, posts, strip, measured, and the measures
    constants: pl.DataFrame  # for each account, the user's columns that never vary within one
    sketches: dict[str, Sketch]
    examples: pl.DataFrame  # row, kind, bin, text: the posts behind the first bins of the sketches
    authorless: int  # posts left out
    duplicates: int


def measure_batch(frame: pl.DataFrame) -> Batch:
    """Measure the accounts of a frame that holds every post of each, as ``corpus.spill.by_author`` gives."""
    whole = next(numbered([frame]))
    frame = whole.filter(pl.col("author").is_not_null())
    accounts, constants = _accounts(frame)
    table = _posts(frame, accounts["author"])
    distinct = _without_duplicates(table)
    posts, skipped = _latest(distinct, accounts.height)
    lines, diversity = timelines(posts), fingerprint_diversity(posts)
    habits = dict(zip(MEASURES, behaviour(posts).values.T, strict=True))
    measures = {name: habits[name] for name in MEASURES_USED}
    measures |= zip(diversity.names, diversity.values.T, strict=True)
    accounts = accounts.with_columns(
        *(pl.Series(name, values, nan_to_null=True) for name, values in measures.items()),
        posts=np.diff(lines.rows) + skipped,
        strip=_strips(lines),
        measured=has_enough(posts),
    )
    return Batch(
        accounts,
        constants,
        lines.sketches,
        _examples(posts, lines),
        authorless=whole.height - frame.height,
        duplicates=table.height - distinct.height,
    )


def _accounts(frame: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    others = [name for name in frame.columns if name not in ("text", "author", POSITION)]
    grouped = frame.group_by("author", maintain_order=True)
    varies = grouped.agg(pl.nth(frame.get_column_index(name)).n_unique() > 1 for name in others)
    constant = [name for name in others if not varies[name].any()]
    firsts = frame[["author", POSITION, *constant]].filter(frame["author"].is_first_distinct())
    # Strings are views into the buffers of the whole frame, and would keep those alive.
    firsts = pl.read_ipc(firsts.write_ipc(None).getvalue())
    return firsts[["author", POSITION]], firsts[[POSITION, *constant]]


def _posts(frame: pl.DataFrame, authors: pl.Series) -> pl.DataFrame:
    """The text, row and whichever of time, repost and reply there are."""
    fields = post_fields(frame)
    columns = {
        "text": frame["text"].fill_null(""),
        "row": frame["author"].cast(pl.Enum(authors)).to_physical().cast(pl.UInt32),
        "time": None if fields.time is None else fields.time.dt.epoch("us") / 1e6,
        "repost": fields.repost,
        "reply": fields.reply,
    }
    return pl.DataFrame({name: column for name, column in columns.items() if column is not None})


def _without_duplicates(posts: pl.DataFrame) -> pl.DataFrame:
    """Overlapping exports list a post twice, which would look like an account that repeats itself."""
    if "time" not in posts:
        return posts
    told_apart = (pl.col("time") % _DAY == 0).fill_null(True) | (pl.col("text") == "")
    return posts.filter(told_apart | pl.struct("row", "time", pl.col("text").hash()).is_first_distinct())


def _latest(table: pl.DataFrame, accounts: int) -> tuple[Posts, Array]:
    """Each account's latest MOST_POSTS posts, and how many came before those."""
    sizes = np.bincount(table["row"].to_numpy(), minlength=accounts)
    kept = np.minimum(sizes, MOST_POSTS)
    if (kept < sizes).any():
        table = table.sort("time", maintain_order=True) if "time" in table else table
        table = table.filter(pl.int_range(pl.len()).reverse().over("row") < MOST_POSTS)
    table = table if table["row"].is_sorted() else table.sort("row", maintain_order=True)
    reposts, replies, times = (
        table[name].to_numpy() if name in table else None for name in ("repost", "reply", "time")
    )
    return Posts(table["text"].to_list(), offsets_of(kept), reposts, replies, times), sizes - kept


def _strips(lines: Timelines) -> pl.Series:
    letters, ends = (lines.codes + ord("A")).tobytes().decode(), lines.rows[1:]
    starts = np.maximum(lines.rows[:-1], ends - STRIP_POSTS)
    spans = zip(starts.tolist(), ends.tolist(), strict=True)
    return pl.Series([letters[start:end] for start, end in spans], dtype=pl.String)


def _examples(posts: Posts, lines: Timelines) -> pl.DataFrame:
    parts = []
    for kind, bins in _EXAMPLE_BINS.items():
        sketch = lines.sketches[kind]
        at, places = np.nonzero(sketch.sources[:, :bins] >= 0)
        rows = sketch.rows[at]
        picked = lines.texts[lines.rows[rows] + sketch.sources[at, places]].tolist()
        texts = pl.Series([posts.texts[text][:_EXAMPLE_CHARACTERS] for text in picked], dtype=pl.String)
        parts.append(
            pl.DataFrame({"row": rows, "bin": places, "text": texts}).with_columns(kind=pl.lit(kind))
        )
    return pl.concat(parts)
