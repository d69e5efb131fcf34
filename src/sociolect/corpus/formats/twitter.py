"""Twitter and X: API v1.1, API v2 as twarc2 saves it, and an account's archive."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from sociolect.base.errors import InputError
from sociolect.corpus.formats.exports import Found, Platform, field_of, read_export
from sociolect.corpus.formats.records import Record, document
from sociolect.corpus.opening import Input

_ARCHIVED = re.compile(r"tweets?(-part\d+)?\.js")
_NOTICES = {"delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "warning", "disconnect"}
_COLUMNS = ("handle", "lang", "client", "hashtags", "links", "latitude", "longitude")
_OWN_KEYS = re.compile(
    r"(id|id_str|(full_)?text|created_at|source|lang|truncated|display_text_range|in_reply_to_\w+|contributors"
    r"|(is_quote|quoted)_status\w*|\w+_count|favorited|retweeted|possibly_sensitive\w*|filter_level|withheld\w*"
    r"|timestamp_ms|author_id|conversation_id|edit_history_tweet_ids|reply_settings|community_id|card_uri"
    r"|paid_partnership|supplemental_language)$"
).match


def read_twitter(file: Input) -> Iterator[pl.DataFrame]:
    return read_export(file, _V1)


def read_twarc(file: Input) -> Iterator[pl.DataFrame]:
    return read_export(file, replace(_V1, convert=_v2))


def read_x_archive(file: Input) -> Iterator[pl.DataFrame]:
    """One file of an archive's tweets, or all of them in its folder."""
    path = Path(file.path)
    for part in map(file.beside, archive_parts(path)) if path.is_dir() else [file]:
        user = _account(part)
        tweets = (item.get("tweet", item) if isinstance(item, dict) else item for item in _assigned(part))
        yield from read_export(part, _V1, [t | {"user": user} if isinstance(t, dict) else t for t in tweets])


def archive_parts(folder: Path) -> list[Path]:
    files = [*folder.glob("*.js"), *folder.glob("data/*.js")]
    parts = (file for file in files if _ARCHIVED.fullmatch(file.name))
    return sorted(parts, key=lambda file: (len(file.name), file.name))


def _assigned(file: Input) -> list[Any]:
    items = document(file, file.text().partition("=")[2])
    if not isinstance(items, list):
        raise InputError(f"{file.name} is not part of an X archive. Name its data/tweets.js.")
    return items


def _account(tweets: Input) -> Record:
    path = Path(tweets.path).with_name("account.js")
    items = _assigned(tweets.beside(path)) if path.is_file() else []
    account = items[0] if items and isinstance(items[0], dict) else {}
    return {
        "id_str": field_of(account, "account.accountId"),
        "screen_name": field_of(account, "account.username"),
    }


def _v1(tweet: Record) -> Iterator[Found]:
    if tweet.keys() & _NOTICES and "user" not in tweet:
        yield "notices of the stream"
        return
    user, original = tweet["user"], tweet.get("retweeted_status")
    level = (original or tweet).get("extended_tweet") or original or tweet
    text = level["full_text"] if level.get("full_text") is not None else level["text"]
    if original:  # the outer text may be cut
        text = f"RT @{field_of(original, 'user.screen_name') or 'user'}: {text}"
    entities = level.get("entities") or {}
    post = {
        **_shared(tweet, text, entities, "text"),
        "author": user.get("id_str") or user.get("id"),
        "handle": user.get("screen_name"),
        "id": tweet.get("id_str") or tweet.get("id"),
        "reply": bool(tweet.get("in_reply_to_status_id_str") or tweet.get("in_reply_to_status_id")),
    }
    point = field_of(tweet, "coordinates.coordinates") or (field_of(tweet, "geo.coordinates") or [])[::-1]
    corners = field_of(tweet, "place.bounding_box.coordinates")
    yield post | _position([point] if point else corners[0] if corners else []), tweet


def _v2(record: Record) -> Iterator[Found]:
    if "text" not in record and "data" not in record and record.keys() & {"meta", "errors"}:
        yield "pages with no post"
        return
    data = record if "text" in record else record["data"]
    includes = record.get("includes") or {}
    users, originals, places = (
        {item["id"]: item for item in includes.get(kind, ())} for kind in ("users", "tweets", "places")
    )

    def author_of(tweet: Record) -> Record:
        return dict(tweet.get("author") or users.get(tweet.get("author_id"), {}))

    for tweet in data if isinstance(data, list) else [data]:
        refers = {each["type"]: each for each in tweet.get("referenced_tweets") or ()}
        original = refers.get("retweeted", {})
        original = originals.get(original.get("id"), original)
        full = original if "text" in original else tweet
        level = full.get("note_tweet") or full
        text = level["text"]
        if full is original:
            text = f"RT @{author_of(original).get('username') or 'user'}: {text}"
        author = author_of(tweet)
        post = {
            **_shared(tweet, text, level.get("entities") or {}, "tag"),
            "author": tweet.get("author_id") or author.get("id"),
            "handle": author.get("username"),
            "id": tweet["id"],
            "reply": "replied_to" in refers,
        }
        post["repost"] |= "retweeted" in refers
        geo = tweet.get("geo") or {}
        point = field_of(geo, "coordinates.coordinates")
        box = field_of(places.get(geo.get("place_id"), geo), "geo.bbox")
        yield (
            post | _position([point] if point else [box[:2], box[2:]] if box else []),
            tweet | {"author": author},
        )


def _shared(tweet: Record, text: str, entities: Record, tag: str) -> dict[str, Any]:
    return {
        "text": text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"),
        "time": tweet.get("created_at"),
        "repost": text.startswith("RT @"),
        "lang": tweet.get("lang"),
        "client": re.sub(r"<[^<>]*>", "", tweet.get("source") or ""),
        "hashtags": [each[tag] for each in entities.get("hashtags") or ()],
        "links": [each.get("expanded_url") or each["url"] for each in entities.get("urls") or ()],
    }


def _position(points: list[list[Any]]) -> dict[str, float]:
    """The middle of the box around points given longitude first."""
    if not points:
        return {}
    across, up = ([float(point[axis]) for point in points] for axis in (0, 1))
    middle = (min(across) + max(across)) / 2
    if max(across) - min(across) > 180:  # the box lies across the date line
        middle += -180 if middle > 0 else 180
    return {"longitude": middle, "latitude": (min(up) + max(up)) / 2}


_V1 = Platform("a tweet", _v1, _COLUMNS, _OWN_KEYS)
