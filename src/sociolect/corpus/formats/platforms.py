"""Tell a platform's export from a user's own table by the keys of its records."""

from collections.abc import Callable
from typing import Any

from sociolect.corpus.formats.records import Record

_TEXT_NAMES = ("text", "body", "full_text", "content")
_ONLY_IN_V2 = {"edit_history_tweet_ids", "conversation_id", "public_metrics", "referenced_tweets", "__twarc"}
# Where a saved answer of an API keeps its list of posts.
_LISTS = ("orderedItems", "statuses", "feed", "posts", "records")


def platform_of(records: list[Any], wanted: str) -> str | None:
    """The format of the platform that made these records, if one did."""
    if wanted in _TEXT_NAMES:
        for record in (item for page in records for item in items_of(page)[:20] if isinstance(item, dict)):
            for name, fits in _SIGNS.items():
                if fits(record):
                    return name
    return None


def items_of(value: Any) -> list[Any]:
    """The records of a list or of a page; any other value stands for itself."""
    if isinstance(value, list):
        return value
    if isinstance(value, dict):
        if value.get("kind") == "Listing" and isinstance(_at(value, "data", "children"), list):
            return [_at(child, "data") for child in value["data"]["children"]]
        for key in _LISTS:
            if isinstance(value.get(key), list) and not any(name in value for name in _TEXT_NAMES):
                return list(value[key])
    return [value]


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _is_twitter(record: Record) -> bool:
    tweet = ("text" in record or "full_text" in record) and _at(record, "user", "id_str") is not None
    return tweet or _at(record, "delete", "status") is not None or _at(record, "limit", "track") is not None


def _is_twarc(record: Record) -> bool:
    data = record.get("data", record)
    tweet = data[0] if isinstance(data, list) and data else data
    if not isinstance(tweet, dict) or not {"id", "text"} <= tweet.keys():
        return False
    if isinstance(tweet.get("author"), dict):
        return "author_id" in tweet
    paged = "includes" in record or _at(record, "meta", "result_count") is not None
    return "author" not in tweet and bool(paged or _ONLY_IN_V2 & (tweet.keys() | record.keys()))


def _is_reddit(record: Record) -> bool:
    return "subreddit" in record and "text" not in record and ("body" in record or "selftext" in record)


def _is_mastodon(record: Record) -> bool:
    activity = record.get("type") in ("Create", "Announce") and "actor" in record
    return activity or ("content" in record and _at(record, "account", "acct") is not None)


def _is_bluesky(record: Record) -> bool:
    holders = [(), ("value",), ("record",), ("post", "record"), ("payload",)]
    typed = any(
        str(_at(record, *keys, "$type")).startswith(("app.bsky.", "network.bsky.")) for keys in holders
    )
    return typed or {"did", "time_us", "kind"} <= record.keys() or _at(record, "commit", "record") is not None


_SIGNS: dict[str, Callable[[Record], bool]] = {
    "twitter": _is_twitter,
    "twarc": _is_twarc,
    "reddit": _is_reddit,
    "mastodon": _is_mastodon,
    "bluesky": _is_bluesky,
}
