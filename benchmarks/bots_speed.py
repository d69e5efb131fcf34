"""Time and memory of `bots` on a time-ordered dump of real tweets, dealt at random to made-up accounts."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from common import command, corpus, parser, timed

from sociolect.features.behaviour import behaviour, fingerprint_diversity
from sociolect.features.posts import Posts

POSTS, CHUNK = 100, 250_000


def write_dump(texts, accounts, folder):
    """Each account's posts are spread over all the files."""
    random = np.random.default_rng(0)
    authors = random.permutation(np.arange(accounts * POSTS) % accounts)
    for start in range(0, len(authors), CHUNK):
        some = authors[start : start + CHUNK]
        seconds = 1_600_000_000 + start + np.arange(len(some))
        pl.DataFrame({"text": texts[random.integers(len(texts), size=len(some))]}).with_columns(
            author=pl.Series(some).cast(pl.String), time=pl.from_epoch(pl.Series(seconds))
        ).write_parquet(folder / f"{start:010}.parquet")


def measures_seconds(texts, accounts):
    """Fingerprints, diversity and behaviour measures of posts that are in memory and grouped by account."""
    random, total = np.random.default_rng(0), 0
    for _ in range(accounts * POSTS // CHUNK):
        strings = texts[random.integers(len(texts), size=CHUNK)].to_list()
        times = 1.6e9 + random.exponential(3600, CHUNK).cumsum()
        posts = Posts(strings, np.arange(0, CHUNK + 1, POSTS), times=times)
        total += timed(lambda posts=posts: (fingerprint_diversity(posts), behaviour(posts)))[0]
    return total


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--accounts", type=int, nargs="+", default=[10_000, 100_000])
    arguments.add_argument("--only", choices=["measures", "command"])
    given = arguments.parse_args()
    texts = corpus(given.data, "pan19-en", "train", "dev")["text"].fill_null("")
    fingerprint_diversity(Posts(texts[:POSTS].to_list(), np.array([0, POSTS])))
    for accounts in given.accounts:
        print(f"{accounts:,} accounts, {accounts * POSTS:,} posts")
        if given.only != "command":
            print(f"  fingerprints and measures: {measures_seconds(texts, accounts):.1f} s")
        if given.only != "measures":
            with tempfile.TemporaryDirectory() as scratch:
                folder = Path(scratch)
                write_dump(texts, accounts, folder)
                seconds, peak = command("bots", *sorted(folder.iterdir()), "-o", folder / "out.csv")
            print(f"  sociolect bots: {seconds:.1f} s, {peak:.2f} GB")


if __name__ == "__main__":
    main()
