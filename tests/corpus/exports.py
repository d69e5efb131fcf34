"""Made-up records in each platform's own shape."""

ISO = "2019-04-13T10:00:00.000Z"
EVERYONE, FOLLOWERS = "https://www.w3.org/ns/activitystreams#Public", "https://m.example/users/ann/followers"


def tweet(text, user, **more):
    return {
        "created_at": "Sat Apr 13 10:00:00 +0000 2019",
        "id_str": "1050118621198921728",
        "text": text,
        "source": '<a href="https://x.example">Web</a>',
        "user": {"id_str": str(user), "screen_name": f"user{user}", "location": "Delft"},
        **dict.fromkeys(["in_reply_to_status_id_str", "geo", "coordinates", "place"]),
        "retweet_count": 0,
        "lang": "en",
    } | more


def comment(body, author, subreddit="europe", **more):
    return {
        "author": author,
        "author_flair_text": None,
        "body": body,
        "created_utc": 1555149600,
        "id": "c1",
        "parent_id": "t3_a",
        "subreddit": subreddit,
        "score": 1,
        "gildings": {},
    } | more


def _activity(kind, target, to, cc=()):
    actor = "https://m.example/users/ann"
    return {"type": kind, "actor": actor, "published": ISO, "to": [to], "cc": list(cc), "object": target}


def _event(did, kind, operation="create", **more):
    commit = {"operation": operation, "collection": f"app.bsky.feed.{kind}", "rkey": "1"} | more
    return {"did": f"did:plc:{did}", "time_us": 1, "kind": "commit", "commit": commit}


def _link(start, end, uri):
    return {"index": {"byteStart": start, "byteEnd": end}, "features": [{"uri": uri}]}


TWEETS = [
    {"limit": {"track": 3}},
    tweet(
        "Fish &amp; …",
        1234567890123456789,
        extended_tweet={"full_text": "Fish &amp; chips #yum", "entities": {"hashtags": [{"text": "yum"}]}},
        geo={"coordinates": [52.0, 4.0]},
        stance="for",
    ),
    tweet("RT @bob: All…", 2, retweeted_status={"full_text": "All of it", "user": {"screen_name": "bob"}}),
    {"delete": {"status": {"id_str": "1"}}},
    tweet(
        "@ann half \ud83d",
        3,
        in_reply_to_status_id_str="1",
        place={"bounding_box": {"coordinates": [[[70, 10], [70, 12], [74, 12], [74, 10]]]}},
    ),
]
_V2 = {"author_id": "7", "created_at": ISO, "edit_history_tweet_ids": ["1"]}
PAGE = {
    "data": [
        _V2
        | {"id": "1", "text": "A long…", "note_tweet": {"text": "A long &amp; whole note"}}
        | {"referenced_tweets": [{"type": "replied_to", "id": "9"}], "geo": {"place_id": "p"}},
        _V2 | {"id": "2", "text": "RT @bob: A…", "referenced_tweets": [{"type": "retweeted", "id": "9"}]},
    ],
    "includes": {
        "users": [{"id": "7", "username": "ann"}, {"id": "8", "username": "bob"}],
        "tweets": [{"id": "9", "author_id": "8", "text": "All"}],
        "places": [{"id": "p", "geo": {"bbox": [4, 50, 6, 52]}}],
    },
}
_SUBMISSION = {"subreddit": "europe", "created_utc": 1555149600.0}
REDDIT = [
    comment(
        "&gt; quoted\n\nMine &amp; more",
        "ann",
        parent_id="t1_a",
        author_flair_text="Netherlands",
        stance="for",
    ),
    comment("[removed]", "[deleted]", created_utc="1555149600"),
    _SUBMISSION | {"author": "007", "title": "Title", "selftext": "Body"},
    _SUBMISSION
    | {"author": "bob", "title": "Only a title", "selftext": "[deleted]", "crosspost_parent": "t3_b"},
]
_HTML = (
    '<p><span><a href="x">@<span>bob</span></a></span> see <a href="x"><span class="invisible">'
    'https://</span><span>a.example/lo</span><span class="invisible">ng</span></a></p><p>1 &lt; 2</p>'
)
OUTBOX = {
    "type": "OrderedCollection",
    "orderedItems": [
        _activity("Create", {"content": _HTML, "inReplyTo": "x"}, EVERYONE),
        _activity("Announce", "https://m.example/1", FOLLOWERS, [EVERYONE]),
        _activity("Create", {"content": "<p>For friends</p>"}, FOLLOWERS),
        _activity("Create", {"content": "<p>For Bob</p>"}, "https://m.example/users/bob"),
    ],
}
_STATUS = {"id": "1", "created_at": ISO, "account": {"acct": "ann"}, "content": _HTML, "in_reply_to_id": "2"}
MASTODON = [
    _STATUS,
    _STATUS
    | {"account": {"acct": "bob@m.example"}, "content": "", "reblog": _STATUS, "in_reply_to_id": None},
]
_RECORD = {
    "$type": "app.bsky.feed.post",
    "text": "Café a.example/lo... and this",
    "createdAt": ISO,
    "reply": {"parent": {}},
    "facets": [_link(6, 21, "https://a.example/long/way"), _link(26, 30, "https://b.example")],
}
_URI = "at://did:plc:ann/app.bsky.feed.post/1"
_VIEW = {"uri": _URI, "author": {"did": "did:plc:ann", "handle": "ann.example"}, "record": _RECORD}
_REASON = {"$type": "app.bsky.feed.defs#reasonRepost", "by": {"did": "did:plc:dee"}, "indexedAt": ISO}
BLUESKY = [
    {"did": "did:plc:ann", "time_us": 1, "kind": "identity"},
    _event("ann", "post", record=_RECORD),
    _event("ann", "post", "delete"),
    _event("ann", "like", record={"$type": "app.bsky.feed.like"}),
    {"$type": "message", "payload": {"did": "did:plc:bob", "operation": "create", "record": _RECORD}},
    _event(
        "cy", "repost", record={"$type": "app.bsky.feed.repost", "subject": {"uri": _URI}, "createdAt": ISO}
    ),
    {"feed": [{"post": _VIEW}, {"post": _VIEW, "reason": _REASON}]},
    _RECORD,
]
PAN = """<author lang="en" gender="xx"><documents>
<document><![CDATA[1 < 2\t]]></document>
<document>a &amp; b</document>
</documents></author>"""
