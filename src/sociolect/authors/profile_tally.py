"""The per-batch step of ``profile``: posts into tallies that add up in any order.

A tally has one row per group: its name, its first ``POSITION``, the sums of ``VOLUME``, the style ``counts``,
and the lists ``vocabulary`` and ``languages``. A list entry has a ``key``, its ``uses`` in words, and the
most uses by any one author (``heaviest``).
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from sociolect.base.arrays import Array, offsets_of, owners_of, run_sums, stretches
from sociolect.corpus.columns import frame_bytes
from sociolect.corpus.spill import FRAME_BYTES, POSITION, numbered
from sociolect.features.style import COUNTS, count_habits
from sociolect.ngrams.lexicon import Lexicon
from sociolect.ngrams.vocabulary import Vocabulary
from sociolect.text import scanner
from sociolect.text.chars import CONTENT_MASK, URL_MASK
from sociolect.text.language import identify_languages
from sociolect.text.scan import Scanned, scan

VOLUME = ("authors", "posts", "reposts", "characters")
_LISTS = ("vocabulary", "languages")
_ENTRIES = pl.List(pl.Struct({"key": pl.String, "uses": pl.Int64, "heaviest": pl.Int64}))
_MASKS = f"[{chr(URL_MASK)}-{chr(CONTENT_MASK)}]"
_SLICE_BYTES = 4 << 20
_FEW_GROUPS = 1000
MOST_WORDS = 2_000_000


def tally(posts: pl.DataFrame) -> pl.DataFrame:
    """The tally of a frame with the columns ``text`` and ``group``, and maybe ``repost`` and ``POSITION``.

    A column ``author`` says who wrote within the groups. Then no author may be split between two frames.
    """
    posts = next(numbered([posts])).with_columns(pl.col("text").fill_null(""))
    author = pl.col("author") if "author" in posts else pl.lit(None, pl.String)
    posts = posts.with_columns(author=author).sort("group", "author", maintain_order=True)
    posts = posts.with_columns(unit=pl.struct("group", "author").rle_id())
    sizes = offsets_of(posts["text"].str.len_bytes().to_numpy() + 1)
    units = merged([_tally_slice(posts[first:end]) for first, end in stretches(sizes, _SLICE_BYTES)])
    names = posts.filter(pl.col("unit").is_first_distinct())[units["group"]]
    known, entry = names["author"].is_not_null(), pl.element().struct
    units = units.with_columns(group=names["group"], authors=known.cast(pl.Int64))
    if known.any():
        whole = pl.col("vocabulary").list.eval(entry.with_fields(heaviest=pl.field("uses")))
        units = units.with_columns(pl.when(known).then(whole).otherwise("vocabulary"))
    return merged([units])


def _tally_slice(posts: pl.DataFrame) -> pl.DataFrame:
    """A tally whose groups are the runs of ``unit``."""
    flags = posts["repost"].to_numpy() if "repost" in posts else np.zeros(posts.height, bool)
    scanned = scan(posts["text"].to_list(), reposts=flags)
    rows = offsets_of(posts["unit"].rle().struct.field("len").to_numpy())
    quoted = (scanned.tallies[:, scanner.QUOTED_TOKENS] > 0) & (np.diff(scanned.tokens.offsets) == 0)
    counts = count_habits(scanned, np.zeros(len(scanned.kinds), np.uint32), rows)
    words = scanned.tokens.where(scanned.kinds == scanner.WORD)
    lexicon, stream = Lexicon.learn(words)
    vocabulary, uses = Vocabulary.learn(stream, (1, 1), rows=rows)
    keys = pl.Series(lexicon.strings(), dtype=pl.String).gather(vocabulary.last[vocabulary.nodes] - 1)
    used = pl.DataFrame({"row": owners_of(uses.indptr), "key": keys.gather(uses.indices), "uses": uses.data})
    lengths = posts["text"].str.strip_chars().str.normalize("NFC").str.len_chars()
    return posts[rows[:-1]].select(
        pl.col("unit").alias("group"),
        POSITION,
        authors=pl.lit(0, pl.Int64),
        posts=np.diff(rows),
        reposts=run_sums(flags | quoted, rows),
        characters=run_sums(lengths.to_numpy(), rows),
        counts=pl.Series(counts, dtype=pl.Array(pl.Int64, len(COUNTS))),
        vocabulary=_lists(used.with_columns(heaviest=0), len(rows) - 1),
        languages=_lists(_languages(scanned, np.diff(words.offsets), rows), len(rows) - 1),
    )


def _languages(scanned: Scanned, words: Array, rows: Array) -> pl.DataFrame:
    """How many of each row's words are in posts of each language."""
    texts = pl.Series(scanned.texts(), dtype=pl.String).str.replace_all(_MASKS, "")
    codes = pl.Series(identify_languages(texts), dtype=pl.String)
    posts = pl.DataFrame({"row": owners_of(rows), "key": codes, "uses": words, "heaviest": words * 0})
    return _summed(posts.drop_nulls().filter(pl.col("uses") > 0))


def entries(tallies: pl.DataFrame, column: str) -> pl.DataFrame:
    """One of the lists as a long table, in the order of ``row``, the number of the tally's row."""
    long = tallies.select(column).with_row_index("row").explode(column).drop_nulls(column)
    return long.unnest(column)


def _summed(long: pl.DataFrame) -> pl.DataFrame:
    return long.group_by("row", "key").agg(pl.col("uses").sum(), pl.col("heaviest").max())


def _lists(long: pl.DataFrame, rows: int) -> pl.Series:
    """The reverse of ``entries``."""
    lists = long.group_by("row").agg(entries=pl.struct("key", "uses", "heaviest")).cast({"row": pl.Int64})
    every = pl.DataFrame({"row": np.arange(rows)}).join(lists, "row", "left", maintain_order="left")
    return every["entries"].cast(_ENTRIES)


def merged(tallies: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """The sum of some tallies, with one row for each group."""
    every = pl.concat(tallies)
    repeated = every["group"].is_duplicated()
    if not repeated.any():
        return every
    parts = every.filter(repeated).sort("group")
    sums = parts.group_by("group", maintain_order=True).agg(pl.col(POSITION).min(), pl.col(VOLUME).sum())
    rows = parts["group"].rle_id()
    counts = run_sums(parts["counts"].to_numpy(), offsets_of(np.bincount(rows.to_numpy())))
    sums = sums.with_columns(counts=pl.Series(counts, dtype=parts["counts"].dtype))
    for column in _LISTS:
        long = entries(parts, column)
        long = _summed(long.with_columns(row=rows.gather(long["row"])))
        sums = sums.with_columns(_lists(long, sums.height).alias(column))
    return pl.concat([every.filter(~repeated), sums])


def combined(tallies: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """The same sum in fewer rows, so that a few huge groups take the room of their vocabularies alone."""
    held: list[pl.DataFrame] = []
    for part in tallies:
        held.append(part)
        if sum(map(frame_bytes, held)) > FRAME_BYTES:
            groups = pl.concat(part["group"] for part in held)
            # Among many small groups, as in a dump by time, merging costs much and saves little.
            held = [merged(held)] if groups.n_unique() <= _FEW_GROUPS else held
            if sum(map(frame_bytes, held)) > FRAME_BYTES // 2:
                yield pl.concat(held)
                held = []
    if held:
        yield pl.concat(held)


@dataclass(frozen=True)
class Totals:
    """How often each word occurs in all groups together. Past ``MOST_WORDS``, the rarest are forgotten."""

    uses: pl.DataFrame  # key, total
    words: int

    @classmethod
    def of(cls, tallies: pl.DataFrame) -> Totals:
        uses = entries(tallies, "vocabulary").group_by("key").agg(total=pl.col("uses").sum())
        return cls(uses, int(uses["total"].sum()))

    @classmethod
    def summed(cls, parts: Sequence[Totals]) -> Totals:
        uses = pl.concat(part.uses for part in parts).group_by("key").sum()
        if uses.height > MOST_WORDS:
            uses = uses.top_k(MOST_WORDS, by=["total", "key"])
        return cls(uses, sum(part.words for part in parts))
