"""Reddit comments and submissions. Dumps are large, so only the fields that we keep are parsed."""

import re
from collections.abc import Iterator

import polars as pl

from sociolect.corpus.formats.detect import is_document
from sociolect.corpus.formats.exports import added_keys, beside, field_of
from sociolect.corpus.formats.jsonl import quick_frame, spelled
from sociolect.corpus.formats.platforms import items_of
from sociolect.corpus.formats.records import (
    Numbered,
    Record,
    first_records,
    item_records,
    line_records,
    whole_document,
)
from sociolect.corpus.opening import Input
from sociolect.corpus.times import parse_times

DELETED = ["[deleted]", "[removed]", "[ Removed by Reddit ]"]
_READ = "body title selftext author id created_utc crosspost_parent parent_id subreddit author_flair_text"
_COLUMNS = ("text", "author", "id", "time", "repost", "reply", "community", "flair")
# Reddit has had some 150 keys over the years. Those that this misses are kept as the user's.
_OWN_KEYS = re.compile(
    r"(author|subreddit|link|parent|body|selftext|created|retrieved|updated|approved|banned|mod|num|is|can|no"
    r"|send|collapsed|remov(al|ed)|comment|thumbnail|media|secure|url|over|allow|suggested|crosspost|total|top"
    r"|score|upvote|view|post|user|report|contest|brand|whitelist|hide|associated|unrepliable|from|content"
    r"|discussion|event|treatment|profile|rte|previous|call|ad)_\w+$"
    r"|(author|subreddit|body|title|selftext|id|name|created|edited|gilded|ups|downs|likes|saved|stickied|locked"
    r"|archived|collapsed|controversiality|distinguished|permalink|url|domain|thumbnail|hidden|spoiler|pinned"
    r"|quarantine|clicked|visited|replies|editable|depth|p?wls|promoted|nest_level|score)$"
).match


def read_reddit(file: Input) -> Iterator[pl.DataFrame]:
    items = items_of(whole_document(file)) if is_document(file) else None
    first = first_records(file.head, 1000) if items is None else [i for i in items if isinstance(i, dict)]
    added = added_keys(file, first, _OWN_KEYS, _COLUMNS)
    names = list(dict.fromkeys([*_READ.split(), *added]))
    if items is None:
        frames = (_block(file, line, block, names) for line, block in file.blocks())
    else:
        frames = (_slowly(file, "item", records, names) for records in item_records(file, items))
    for frame in frames:
        yield beside(_posts(frame), frame.select(added))


def _block(file: Input, line: int, block: bytes, names: list[str]) -> pl.DataFrame:
    frame = None if any("." in name for name in names) else quick_frame(block, names)
    if frame is None or (frame["body"].is_null() & frame["title"].is_null()).any():
        return _slowly(file, "line", line_records(file, line, block), names)
    return frame


def _slowly(file: Input, unit: str, records: Numbered, names: list[str]) -> pl.DataFrame:
    posts: list[Record] = []
    for number, record in records:
        if record.keys() & {"body", "title", "selftext"}:
            posts.append(record)
        else:
            file.tally.bad(f"{file.name}, {unit} {number}", "is not a Reddit comment or submission")
    return pl.DataFrame(pl.Series(n, [spelled(field_of(p, n)) for p in posts], pl.String) for n in names)


def _posts(raw: pl.DataFrame) -> pl.DataFrame:
    def present(name: str) -> pl.Expr:
        return pl.when(~pl.col(name).is_in([*DELETED, ""])).then(name)

    submission = pl.concat_str(present("title"), present("selftext"), separator="\n\n", ignore_nulls=True)
    text = pl.when(pl.col("body").is_null()).then(submission).otherwise(present("body"))
    return raw.select(
        text=text.str.replace_many(["&lt;", "&gt;", "&amp;"], ["<", ">", "&"]),
        author=present("author"),
        id="id",
        time=parse_times(raw["created_utc"]),
        repost=pl.col("crosspost_parent").is_not_null(),
        reply=pl.col("parent_id").str.starts_with("t1_").fill_null(False),
        community="subreddit",
        flair="author_flair_text",
    )
