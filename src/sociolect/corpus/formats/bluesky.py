"""Bluesky: bare records, Jetstream events, and the feeds and record lists of the API."""

import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from sociolect.corpus.formats.exports import Found, Platform, field_of, read_export
from sociolect.corpus.formats.records import Record, mended
from sociolect.corpus.opening import Input

_POST, _REPOST = "app.bsky.feed.post", "app.bsky.feed.repost"
_OWN_KEYS = re.compile(
    r"(\$type|did|time(_us)?|kind|uri|cid|text|langs|tags|via|\w+At|\w+Count|feedContext|reqId|cursor|seq|rev"
    r"|operation|collection|rkey|author)$"
).match


def read_bluesky(file: Input) -> Iterator[pl.DataFrame]:
    return read_export(file, Platform("a Bluesky record", _convert, ("handle", "lang"), _OWN_KEYS))


def _convert(item: Record) -> Iterator[Found]:
    event = item.get("payload") or item.get("post") or item
    holder = event.get("commit") or event
    record = holder.get("record") or holder.get("value") or holder
    kind = record.get("$type") or holder.get("collection") or (_POST if "text" in record else None)
    if kind is None and "did" not in event:
        raise ValueError
    if kind not in (_POST, _REPOST) or holder.get("operation") in ("delete", "update"):
        yield "events that are not new posts"
        return
    author, uri = event.get("author") or {}, event.get("uri")
    author = {"did": author} if isinstance(author, str) else author
    did = event.get("did") or author.get("did") or (uri and uri.split("/")[2])
    post = {
        "text": _text(record) if kind == _POST else _address(record["subject"]["uri"]),
        "author": did,
        "handle": author.get("handle"),
        "id": uri or (f"at://{did}/{kind}/{holder['rkey']}" if "rkey" in holder else None),
        "time": record.get("createdAt"),
        "repost": kind == _REPOST,
        "reply": bool(record.get("reply")),
        "lang": next(iter(record.get("langs") or ()), None),
    }
    yield post | _reposted(item.get("reason") or {}), item


def _reposted(reason: Record) -> dict[str, Any]:
    """In a feed, a repost belongs to the account that made it."""
    if not reason.get("$type", "").endswith("reasonRepost"):
        return {}
    by = reason["by"]
    own = {"author": by["did"], "handle": by.get("handle"), "id": reason.get("uri")}
    return own | {"time": reason.get("indexedAt"), "repost": True, "reply": False}


def _text(record: Record) -> str:
    """The text with each link in full. Clients show ``example.org/a...``, which nothing would mask."""
    content = mended(record["text"]).encode()
    links = [
        (field_of(facet, "index.byteStart"), field_of(facet, "index.byteEnd"), feature["uri"])
        for facet in record.get("facets") or ()
        for feature in facet["features"]
        if "uri" in feature
    ]
    limit = len(content)
    for start, end, uri in sorted(links, reverse=True):
        shown = content[start:end].decode(errors="replace")
        if 0 <= start < end <= limit and "\ufffd" not in shown:  # some clients count characters, not bytes
            # Words that carry a link are the writer's, and stay.
            full = uri if "." in shown and shown.rstrip(".…") in uri else f"{shown} {uri}"
            content, limit = content[:start] + mended(full).encode() + content[end:], start
    return content.decode()


def _address(uri: str) -> str:
    _, _, did, _, key = uri.split("/")
    return f"https://bsky.app/profile/{did}/post/{key}"
