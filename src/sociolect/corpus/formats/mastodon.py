"""Mastodon: an account's ``outbox.json``, and statuses from the API."""

import html
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from sociolect.corpus.formats.exports import Found, Platform, read_export
from sociolect.corpus.formats.records import Record
from sociolect.corpus.opening import Input

_PUBLIC = {"https://www.w3.org/ns/activitystreams#Public", "as:Public", "Public"}
_OWN_KEYS = re.compile(
    r"(@context|id|type|actor|published|to|cc|object|ur[il]|(created|edited)_at|in_reply_to_\w+|sensitive"
    r"|spoiler_text|visibility|language|\w+_count|content|text|favourited|reblogged|muted|bookmarked|pinned"
    r"|local_only|directMessage|context\w*)$"
).match


def read_mastodon(file: Input) -> Iterator[pl.DataFrame]:
    """Private posts are read only where the user names ``visibility``."""
    if Path(file.path).is_dir():
        file = file.beside(Path(file.path) / "outbox.json")

    def convert(record: Record) -> Iterator[Found]:
        post = _status(record) if "account" in record else _activity(record)
        if post is None:
            yield "activities that are not posts"
        elif post["visibility"] in ("private", "direct") and "visibility" not in file.fields:
            yield "private posts (--field visibility reads them)"
        else:
            yield post, record

    return read_export(file, Platform("a Mastodon post", convert, ("lang", "visibility"), _OWN_KEYS))


def plain(content: str) -> str:
    """The text of a post's HTML. Spans split links and mentions, so they leave no space.

    >>> plain('<p><a href="x">@<span>ann</span></a> 1 &lt; 2<br />yes</p><p>Bye</p>')
    '@ann 1 < 2\\nyes\\n\\nBye'
    """
    content = re.sub(r"</(?:p|blockquote|pre|ul|ol|h\d)>\s*", "\n\n", content)
    content = re.sub(r"<br ?/?>|</li>", "\n", content)
    content = re.sub(r"<blockquote[^<>]*>\s*", "> ", content)
    return html.unescape(re.sub(r"<[^<>]*>", "", content)).strip()


def _status(status: Record) -> dict[str, Any]:
    boosted = status.get("reblog")
    return {
        "text": plain((boosted or status)["content"] or ""),
        "author": status["account"]["acct"],
        "id": status.get("id"),
        "time": status.get("created_at"),
        "repost": bool(boosted),
        "reply": bool(status.get("in_reply_to_id")),
        "lang": (boosted or status).get("language"),
        "visibility": status.get("visibility"),
    }


def _activity(activity: Record) -> dict[str, Any] | None:
    if activity["type"] not in ("Create", "Announce"):
        return None
    target = activity["object"]
    note = target if isinstance(target, dict) else {}
    return {
        "text": plain(note.get("content") or "") if note else target,
        "author": activity["actor"],
        "id": activity.get("id"),
        "time": activity.get("published") or note.get("published"),
        "repost": activity["type"] == "Announce",
        "reply": bool(note.get("inReplyTo")),
        "lang": next(iter(note.get("contentMap") or ()), None),
        "visibility": _visibility(activity if "to" in activity else note),
    }


def _visibility(addressed: Record) -> str | None:
    if "to" not in addressed:
        return None
    given = (addressed.get(key) or [] for key in ("to", "cc"))
    to, cc = ({each} if isinstance(each, str) else set(each) for each in given)
    if _PUBLIC & (to | cc):
        return "public" if _PUBLIC & to else "unlisted"
    return "private" if any(each.endswith("/followers") for each in to) else "direct"
