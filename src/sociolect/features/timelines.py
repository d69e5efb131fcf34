"""Each account's posts in time order, read once for its fingerprint, its measures and its sketches."""

from dataclasses import dataclass

import numpy as np

from sociolect.base.arrays import Array, offsets_of, owners_of, run_sums, stretches
from sociolect.base.threads import in_threads
from sociolect.features import marks as mark
from sociolect.features import rhythm
from sociolect.features.marks import Marks, marks_of, repeats, share
from sociolect.features.posts import Posts
from sociolect.features.sketches import BINS, Sketch, sketches_of
from sociolect.text import scanner
from sociolect.text.scan import MASKABLE, Scanned, ScanSettings, scan

# A post's code is the sum of what applies (Kosmajac 2020, 3.3). A repost is never also a reply.
HASHTAG, MENTION, LINK, REPOST, REPLY = 1, 2, 4, 8, 16
CODES = 24
CODE_NAMES = tuple(
    " + ".join([kind, *(name for bit, name in ((HASHTAG, "#"), (MENTION, "@"), (LINK, "link")) if has & bit)])
    for kind in ("post", "repost", "reply")
    for has in range(8)
)

_CODE_SHARES = {"hashtags": HASHTAG, "mentions": MENTION, "links": LINK, "reposts": REPOST, "replies": REPLY}
_POST_SHARES = {
    "emoji": scanner.EMOJI,
    "emoticons": scanner.EMOTICON,
    "numbers": scanner.NUMBER,
    "lower_case_openings": mark.OPENS_IN_LOWER_CASE,
    "closing_links": mark.ENDS_WITH_LINK,
}
_POST_MEANS = {
    "words_per_post": scanner.WORD,
    "links_per_post": scanner.URL,
    "mentions_per_post": scanner.MENTION,
    "hashtags_per_post": scanner.HASHTAG,
}
_REPEATED_KEYS = {
    "repeated_posts": mark.WORDING,
    "repeated_layouts": mark.LAYOUT,
    "repeated_openings": mark.OPENING,
    "repeated_endings": mark.ENDING,
    "repeated_hosts": mark.HOST,
}
_REPEATED_TOKENS = {
    "repeated_words": scanner.WORD,
    "repeated_links": scanner.URL,
    "repeated_mentions": scanner.MENTION,
    "repeated_hashtags": scanner.HASHTAG,
}
MEASURES = (
    *_CODE_SHARES,
    *_POST_SHARES,
    *_POST_MEANS,
    *_REPEATED_KEYS,
    *_REPEATED_TOKENS,
    "repeated_phrases",
    "repeated_patterns",
    "same_kind_as_last",
    "capitalised_words",
    "length_variation",
    *rhythm.NAMES,
)
_WHOLE = ScanSettings("all", tuple(MASKABLE))
_JOB_POSTS = 1 << 13
_PATTERN_POSTS, _PATTERN_MEMORY = 3, 8


@dataclass(frozen=True)
class Timelines:
    """Row r is the posts ``rows[r]:rows[r + 1]``, in time order and without the blank ones."""

    rows: Array
    texts: Array  # per post, its place in ``Posts.texts``
    codes: Array  # uint8 per post
    measures: Array  # (rows, MEASURES); NaN where a row has nothing to measure
    sketches: dict[str, Sketch]


def timelines(posts: Posts) -> Timelines:
    """The timeline of each row. Posts are read whole and unmasked, whatever the settings say."""
    return posts.once("timelines", lambda: _timelines(posts))


def _timelines(posts: Posts) -> Timelines:
    jobs = stretches(posts.rows, _JOB_POSTS)
    parts = in_threads(lambda job: _read(posts, posts.rows[job[0] : job[1] + 1]), jobs)
    return Timelines(
        offsets_of(np.concatenate([np.diff(part.rows) for part in parts])),
        np.concatenate([part.texts for part in parts]),
        np.concatenate([part.codes for part in parts]),
        np.concatenate([part.measures for part in parts]),
        {kind: Sketch.joined([part.sketches[kind] for part in parts]) for kind in BINS},
    )


def _read(posts: Posts, rows: Array) -> Timelines:
    texts, rows = _in_order(posts, rows)
    posts = posts.pick(texts, rows)
    scanned = scan(posts.texts, _WHOLE)
    marks = marks_of(scanned)
    codes = _codes(posts, marks.counts)
    reposts = codes & REPOST > 0
    own = ~reposts & (scanned.tallies[:, scanner.QUOTED_TOKENS] == 0)
    sketches = sketches_of(marks, scanned.tokens.offsets, own, reposts, codes, rows)
    return Timelines(rows, texts, codes, _measures(posts, scanned, marks, codes), sketches)


def _in_order(posts: Posts, rows: Array) -> tuple[Array, Array]:
    """The texts of these rows by time, and their new rows. Posts with no time keep their order, last."""
    span, texts, rows = slice(rows[0], rows[-1]), np.arange(rows[0], rows[-1]), rows - rows[0]
    kept = np.fromiter(map(str.strip, posts.texts[span]), bool, len(texts))
    if posts.reposts is not None:  # some exports give a repost no text
        kept |= posts.reposts[span]
    if posts.times is not None:
        order = np.lexsort((posts.times[span], owners_of(rows)))
        texts, kept = texts[order], kept[order]
    return texts[kept], offsets_of(run_sums(kept, rows))


def _codes(posts: Posts, counts: Array) -> Array:
    has = counts > 0
    reposts = has[:, mark.RETWEETED] if posts.reposts is None else has[:, mark.RETWEETED] | posts.reposts
    replies = has[:, mark.OPENS_WITH_MENTION] if posts.replies is None else posts.replies
    content = (
        HASHTAG * has[:, scanner.HASHTAG] + MENTION * has[:, scanner.MENTION] + LINK * has[:, scanner.URL]
    )
    codes: Array = (np.where(reposts, REPOST, REPLY * replies) + content).astype(np.uint8)
    return codes


def _measures(posts: Posts, scanned: Scanned, marks: Marks, codes: Array) -> Array:
    rows, sizes, counts = posts.rows, np.diff(posts.rows)[:, None], marks.counts
    offsets, kinds, width = scanned.tokens.offsets, scanned.kinds, marks.keys.shape[1]
    key_kinds = np.tile(np.arange(width, dtype=np.uint8), len(codes))
    totals, lengths = run_sums(counts, rows), counts[:, [mark.CHARACTERS]].astype(np.int64)
    moment = share(
        run_sums(lengths**2, rows) * sizes.astype(float), run_sums(lengths, rows).astype(float) ** 2
    )
    return np.column_stack(
        [
            share(run_sums(codes[:, None] & np.array([*_CODE_SHARES.values()], np.uint8) > 0, rows), sizes),
            share(run_sums(counts[:, [*_POST_SHARES.values()]] > 0, rows), sizes),
            share(totals[:, [*_POST_MEANS.values()]], sizes),
            repeats(marks.keys.ravel(), key_kinds, np.arange(len(codes) + 1) * width, rows, width)[
                :, [*_REPEATED_KEYS.values()]
            ],
            repeats(marks.tokens, kinds, offsets, rows, scanner.HASHTAG + 1)[:, [*_REPEATED_TOKENS.values()]],
            repeats(marks.phrases, np.zeros_like(kinds), offsets, rows, 1),
            _recurring(codes, rows, _PATTERN_POSTS, _PATTERN_MEMORY),
            _recurring(codes, rows, 1, 1),
            share(totals[:, mark.CAPITALISED], totals[:, scanner.WORD]),
            np.sqrt(np.maximum(moment - 1, 0)),
            rhythm.rhythm(np.full(len(codes), np.nan) if posts.times is None else posts.times, rows),
        ]
    )


def _recurring(codes: Array, rows: Array, length: int, memory: int) -> Array:
    """The share of each row's stretches of ``length`` codes that also occurred up to ``memory`` posts before.

    Unlike the diversity measures, this does not grow with the length of a timeline.
    """
    patterns, again = np.zeros(len(codes), np.int32), np.zeros(len(codes), bool)
    for back in range(length):
        patterns = patterns * CODES + np.roll(codes, back)
    for back in range(1, memory + 1):
        again[back:] |= patterns[back:] == patterns[:-back]
    counted = np.arange(len(codes)) - np.repeat(rows[:-1], np.diff(rows)) >= length - 1 + memory
    return share(run_sums(again & counted, rows), run_sums(counted, rows))
