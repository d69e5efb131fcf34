"""Keep one language: post by post, and again for all that an author wrote."""

import polars as pl

from sociolect.corpus.steps.funnel import WHO, Funnel


def languages_of(texts: pl.Series) -> pl.Series:
    from sociolect.text.language import identify_languages

    return pl.Series("language", identify_languages(texts), pl.String)


def posts_in(frame: pl.DataFrame, language: str, funnel: Funnel) -> pl.DataFrame:
    return funnel.keep("language", f"not in {language}", frame, languages_of(frame["text"]) == language)


def authors_in(frame: pl.DataFrame, language: str, funnel: Funnel) -> pl.DataFrame:
    """Short posts slip through one by one, and show their language together. ``frame`` has whole authors."""
    several = frame.filter(pl.col(WHO).is_duplicated(), pl.col(WHO).is_not_null())
    joined = several.group_by(WHO).agg(pl.col("text").str.slice(0, 300).head(100).str.join(" "))
    foreign = joined[WHO].filter(languages_of(joined["text"]).ne_missing(language))
    kept = ~frame[WHO].is_in(foreign.implode()).fill_null(False)
    return funnel.keep(
        "author's language", f"together, the author's posts are not in {language}", frame, kept
    )
