"""Rewrite posts, and drop those that one look at the post condemns."""

import html
import html.entities
from collections.abc import Callable, Sequence

import polars as pl

from sociolect.corpus.fields import post_fields
from sociolect.corpus.formats.reddit import DELETED
from sociolect.corpus.steps.funnel import Funnel
from sociolect.text.bulk import composed, where_found

# Only common names are read with spaces: "this & not ;)" holds no entity.
_ENTITY = (
    r"&(?:amp;)*(?:[a-zA-Z][a-zA-Z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});"
    r"|& ?(?:amp ?; ?)*(?:gt|lt|amp|quot|apos|nbsp|# ?[0-9]{2,6}|# ?x[0-9a-fA-F]{2,5}) ?;"
    r"|(?:\\+u[0-9a-fA-F]{4})+|(?:\\+n){2,}|\\+ ?'"
)
_QUOTED = (
    r"(?m)^[ \t]*>(?:[^!._:<\n].*|[._:]+(?:[^._:<(\n].*)?)?$\n*"  # but not >.< or >:( or a spoiler's >!
    r"|(?is:<blockquote[^<>]*>.*?</blockquote>|\[quote[^\[\]]*\].*?\[/quote\])\s*"
)
_TAGS = "a|b|i|u|s|em|strong|span|div|font|img|sup|sub|code|pre|ul|ol|li|h[1-6]|blockquote"
_MARKUP = (
    (r"(?s)```.*?```\s*", ""),
    (r"(?i)<br ?/?>|</p>\s*", "\n"),
    (rf"(?i)</?(?:p|{_TAGS})(?: [a-z-]+=[^<>]*)? ?/?>|\[/?(?:b|i|u|url|img|color|size)(?:=[^\[\]]*)?\]", ""),
    (r"!?\[ ?([^\[\]\n]*?) ?\] ?\( ?((?:https?|www|/)(?:[^()\n]|\([^()\n]*\))*?) ?\)", "$1 $2"),
    (r"\*{2,3}([^\s*](?:[^*\n]*[^\s*])?)\*{2,3}|~~([^~\n]+)~~|`([^`\n]+)`|>!([^\n]+?)!<", "$1$2$3$4"),
    (r"(^|[\s(\"])\*([^\s*](?:[^*\n]*[^\s*])?)\*", "$1$2"),
    (r"(?m)^#{1,6} +|\^\(([^()\n]*)\)|\\([*_#\[\]])", "$1$2"),
)
_MENTION = r"@\w[\w.@-]*"
_NOT_WORDS = rf"(?:https? ?: ?//\S*|www\.\S+|{_MENTION}|#\w+)\s*"
# What apps and bots post in a user's name. The first four are from Hamotskyi 2019, section 3.1.5.2.
_TEMPLATES = (
    r"^just posted a (?:photo|video)",
    r"\bhas just posted\b",
    r"^want to work (?:at|in)\b",
    r"^i['’]m at [^\n]*https?://",
    r"^i (?:liked a|added a video to a) @youtube\b",
    r"^i (?:just )?(?:checked in at|earned the|posted a new (?:photo|video))\b[^\n]*https?://",
    r"\bautomatically checked by\b",
    r"\bi am a bot\b[^\n]*\bautomatically\b",
)


def without_entities(texts: pl.Series) -> pl.Series:
    """HTML entities, spaced or escaped twice, and backslash escapes that were saved as text.

    >>> without_entities(pl.Series(["& gt ; caf&eacute; &amp;lt;3 ?a=1&copy=2"])).to_list()
    ['> café <3 ?a=1&copy=2']
    """
    found = texts.str.extract_all(_ENTITY).explode(empty_as_null=True).drop_nulls().unique()
    spelled = sorted(found, key=len, reverse=True)
    return texts.str.replace_many(spelled, list(map(_decoded, spelled)), leftmost=True) if spelled else texts


def _decoded(entity: str) -> str:
    if entity[0] == "\\":
        parts = [part for part in entity.split("\\") if part]
        if parts[0][0] != "u":
            return "\n" * len(parts) if parts[0] == "n" else entity.lstrip("\\")
        return bytes.fromhex("".join(part[1:] for part in parts)).decode("utf-16-be", "replace")
    bare = entity.replace(" ", "").rstrip(";").split(";")[-1].lstrip("&")
    if bare[0] != "#" and f"{bare};" not in html.entities.html5:
        return entity
    return html.unescape(f"&{bare};").replace("\u200b", "").replace("\xa0", " ")


def without_quotes(texts: pl.Series) -> pl.Series:
    """Without the lines and blocks that quote someone else."""
    return texts.str.replace_all(_QUOTED, "")


def without_markup(texts: pl.Series) -> pl.Series:
    """Markdown, HTML and BBCode as plain text. A link keeps its words and its address; code blocks go.

    >>> without_markup(pl.Series(["**Read** [this](https://a.example), 2 * 3 * 4"])).to_list()
    ['Read this https://a.example, 2 * 3 * 4']
    """
    for pattern, replacement in _MARKUP:
        texts = texts.str.replace_all(pattern, replacement)
    return texts


def with_two_mentions(texts: pl.Series) -> pl.Series:
    """At most two mentions at the start: enough to show that several people are addressed."""
    return texts.str.replace(rf"^(\s*{_MENTION}\s+{_MENTION})(?:\s+{_MENTION})+", "$1")


# Each with a cheap test for the few posts that it could change.
CLEANERS: dict[str, tuple[Callable[[pl.Series], pl.Series], str]] = {
    "entities": (without_entities, r"[&\\]"),
    "quotes": (without_quotes, r"[>\[]"),
    "markup": (without_markup, r"[`<\[*~#^\\]"),
    "mentions": (with_two_mentions, r"^\s*@"),
}


def clean(frame: pl.DataFrame, names: Sequence[str], funnel: Funnel) -> pl.DataFrame:
    """``frame`` with its texts rewritten. Every row stays, and a text with nothing left is null."""
    texts = frame["text"]
    for name in (name for name in CLEANERS if name in names):
        cleaner, sign = CLEANERS[name]
        rows = texts.str.contains(sign).arg_true()
        before = texts.gather(rows)
        after = cleaner(before)
        changed = after != before
        funnel.changed[name] += int(changed.sum())
        if changed.any():
            new = after.filter(changed).str.strip_chars().replace("", None)
            texts = texts.clone().scatter(rows.filter(changed), new)
    return frame.with_columns(texts)


def are_reposts(frame: pl.DataFrame) -> pl.Series:
    marked, flags = frame["text"].str.contains(r"^\s*RT @").fill_null(False), post_fields(frame).repost
    return marked if flags is None else marked | flags


def drop(
    frame: pl.DataFrame, names: Sequence[str], phrases: Sequence[str], min_chars: int, funnel: Funnel
) -> pl.DataFrame:
    """``frame`` without the named kinds of post, those that hold one of ``phrases``, and short ones."""
    text = pl.col("text")
    if "deleted" in names:
        written = ~text.is_in(DELETED) & text.str.contains(r"\S")
        frame = funnel.keep("deleted", "deleted, removed or with no text of its own", frame, written)
    if "reposts" in names:
        frame = funnel.keep("reposts", "someone else's words", frame, ~are_reposts(frame))
    if "templates" in names or phrases:
        patterns = [*(_TEMPLATES if "templates" in names else ()), *map(pl.escape_regex, phrases)]
        # Word boundaries in ASCII keep the search on the fast path for any text.
        automatic = text.str.contains("(?i)" + "|".join(patterns).replace(r"\b", r"(?-u:\b)")).fill_null(
            False
        )
        if "templates" in names and "author" in frame:
            automatic |= pl.col("author").eq_missing("AutoModerator")
        frame = funnel.keep("templates", "posted by an app or a bot", frame, ~automatic)
    if min_chars:
        why = f"under {min_chars:,} characters without mentions, hashtags and links"
        own = where_found(frame["text"], "[@#]|http|www", lambda some: some.str.replace_all(_NOT_WORDS, ""))
        frame = funnel.keep("short", why, frame, composed(own).str.strip_chars().str.len_chars() >= min_chars)
    return frame
