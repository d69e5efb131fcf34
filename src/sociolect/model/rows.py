"""Users' columns as the rows that a model reads."""

from typing import Any

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.columns import Column, as_list, as_texts, codes_of
from sociolect.base.errors import InputError
from sociolect.base.kernel import bare_kernel
from sociolect.features.posts import Posts

BLANK = 3  # symbols in the stream of an empty text, at most


def author_codes(names: list[str | None]) -> Array:
    """A number for each author in order of appearance. A text with no author has a number of its own."""
    return codes_of([row if name is None else name for row, name in enumerate(names)])[0]


def posts_of(
    texts: Column,
    owners: Array | None = None,
    *,
    reposts: Column | None = None,
    replies: Column | None = None,
    times: Column | None = None,
) -> Posts:
    """One row for each text, or for each of ``owners``."""
    strings = as_texts(texts)
    fields = {
        name: np.array(as_list(column, name, len(strings)), bool)
        for name, column in (("reposts", reposts), ("replies", replies))
        if column is not None
    }
    if times is not None:
        fields["times"] = np.array([_seconds(time) for time in as_list(times, "times", len(strings))])
    return Posts.of(strings, owners, **fields)


def _seconds(time: Any) -> float:
    if isinstance(time, str):
        raise InputError(f"Times must be datetimes or seconds, not text such as {time!r}.")
    return np.nan if time is None else float(time.timestamp() if hasattr(time, "timestamp") else time)


@bare_kernel
def _digest(symbols: Array, offsets: Array, out: Array) -> None:
    for text in range(len(out)):
        digest = 1
        for symbol in symbols[offsets[text] : offsets[text + 1]]:
            digest = (digest ^ symbol ^ digest >> 31) * 0x2545F4914F6CDD1D
        out[text] = digest


def text_keys(posts: Posts) -> Array:
    """A number for each text, the same for texts that differ only in case, spacing or what is masked."""
    scanned = posts.scanned()
    digests = np.empty(len(posts.texts), np.int64)
    _digest(scanned.stream.symbols, scanned.stream.offsets, digests)
    keys: Array = np.unique(digests, return_inverse=True)[1]
    # A repost has no words of its own, so it is told by its whole text.
    bare = np.flatnonzero(np.diff(scanned.stream.offsets) <= BLANK)
    keys[bare] = keys.max() + 1 + codes_of([posts.texts[text] for text in bare.tolist()])[0]
    return np.unique(keys, return_inverse=True)[1]
