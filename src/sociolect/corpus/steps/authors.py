"""Steps that need every post of an author in one frame, as ``spill.by_author`` gives them."""

import re
from collections.abc import Sequence

import polars as pl

from sociolect.corpus.spill import POSITION
from sociolect.corpus.steps.cleaning import are_reposts
from sociolect.corpus.steps.funnel import WHO, Funnel
from sociolect.corpus.steps.sampling import lots
from sociolect.corpus.write import attach

# Thai, Lao, Myanmar, Khmer, kana and Han have no spaces, so each of their characters counts as a word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"


def capped(frame: pl.DataFrame, most: int, seed: int, funnel: Funnel) -> pl.DataFrame:
    """A random ``most`` posts of each author, in their order."""
    ranks = frame.select(WHO, lot=lots(frame[POSITION], seed)).select(pl.col("lot").rank("ordinal").over(WHO))
    return funnel.keep("cap", f"beyond {most:,} posts of one author", frame, ranks[:, 0] <= most)


def big_enough(frame: pl.DataFrame, posts: int, characters: int, funnel: Funnel) -> pl.DataFrame:
    if posts:
        frame = funnel.keep("few posts", f"under {posts:,} posts in all", frame, pl.len().over(WHO) >= posts)
    if characters:
        enough = pl.col("text").str.len_chars().sum().over(WHO) >= characters
        frame = funnel.keep("little text", f"under {characters:,} characters in all", frame, enough)
    return frame


def joined(frame: pl.DataFrame, labels: Sequence[str], varying: set[str]) -> pl.DataFrame:
    """One row for each author and label. Columns that differ within such a row are added to ``varying``."""
    text = pl.col("text")
    # Marked as a quotation, a repost stays someone else's words inside the joined text.
    frame = frame.with_columns(
        pl.when(are_reposts(frame)).then(text.str.replace_all(r"(?m)^", "> ")).otherwise(text).alias("text")
    )
    keys = [WHO, *labels]
    others = [name for name in frame.columns if name not in (*keys, "text", POSITION)]
    groups = frame.group_by(keys, maintain_order=True)
    differs = groups.agg(pl.col(name).n_unique() > 1 for name in others if name not in varying).drop(keys)
    varying.update(column.name for column in differs if column.any())
    rows = groups.agg(
        text.str.join("\n"), *(pl.col(n).first() for n in [*others, POSITION]), __posts=pl.len()
    )
    return attach(rows.select(frame.columns), {"posts": rows["__posts"]})


def chunked(rows: pl.DataFrame, words: int) -> pl.DataFrame:
    """Joined rows cut into chunks of exactly ``words`` words. What is left over at the end goes."""
    chunk = re.compile(rf"(?:\s*+(?:[{_UNSPACED}]|[^\s{_UNSPACED}]++)){{{words}}}")

    def cut(text: str) -> list[str]:
        chunks, start = [], 0
        while found := chunk.match(text, start):
            chunks.append(found[0].lstrip())
            start = found.end()
        return chunks

    texts = pl.Series("text", list(map(cut, rows["text"].fill_null(""))), pl.List(pl.String))
    chunks = rows.drop("posts").with_columns(texts).filter(texts.list.len() > 0)
    return chunks.explode("text", empty_as_null=False)
