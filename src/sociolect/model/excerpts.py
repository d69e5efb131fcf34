"""Short pieces of held-out rows, which show how a model fares on less text than it was trained on."""

from dataclasses import replace
from unicodedata import normalize

import numpy as np

from sociolect.base.arrays import Array, offsets_of
from sociolect.features.posts import Posts
from sociolect.model.evidence import FEWEST_POSTS

_FEWEST_CHARS = 4


def excerpt_sizes(amounts: Array, count: int, by_posts: bool, random: np.random.Generator) -> Array:
    """Sizes spread evenly on a log scale, up to where whole rows take over. None if they leave no room."""
    least, most = FEWEST_POSTS if by_posts else _FEWEST_CHARS, 0.8 * np.quantile(amounts, 0.25)
    logs: Array = random.uniform(np.log(least), np.log(max(most, least)), count * (most > least))
    return np.exp(logs).astype(np.int64)


def excerpts(posts: Posts, rows: Array, sizes: Array, by_posts: bool, random: np.random.Generator) -> Posts:
    """For each of ``rows``, a stretch of about its size in characters, or in posts."""
    picked: list[int] = []
    texts: list[str] = []
    counts = []
    for row, size, (where, inside) in zip(
        rows.tolist(), sizes.tolist(), random.random((len(rows), 2)), strict=True
    ):
        first, total = int(posts.rows[row]), int(posts.rows[row + 1] - posts.rows[row])
        before, start = len(picked), int(where * (max(total - size, 0) + 1 if by_posts else total))
        for number in range(start, start + total):
            picked.append(first + number % total)
            text = normalize("NFC", posts.texts[picked[-1]]).strip()  # cuts must not depend on spelling
            texts.append(text if by_posts else _stretch(text, size, inside))
            size -= 1 if by_posts else len(text)
            if size <= 0:
                break
        counts.append(len(picked) - before)
    return replace(
        posts.pick(np.array(picked, np.int64), offsets_of(np.array(counts, np.int64))), texts=texts
    )


def _stretch(text: str, size: int, where: float) -> str:
    """About ``size`` characters, cut at spaces where the script has them."""
    if len(text) <= size:
        return text
    # Whether text is someone else's shows at the start of its line, so such a text is read from its start.
    start = 0 if text.startswith(("RT ", ">", "&")) else int(where * (len(text) - size))
    space = text.rfind(" ", max(start - 30, 0), start)
    start = space + 1 if space >= 0 else start * (start > 30)
    end = text.find(" ", start + size - 2, start + size + 30)
    return text[start : end if end > start else start + size]
