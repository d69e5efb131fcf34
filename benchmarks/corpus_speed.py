"""Speed and memory of reading, and of `sociolect corpus` on a made-up Reddit dump.

The dump has the real texts of reddit-l2, Reddit's fields, and authors spread over the whole file.
"""

import json
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from common import command, corpus, parser, timed

from sociolect.corpus.opening import compressor
from sociolect.corpus.source import Source

# Comments of 2015 have about 20 fields, and those since 2019 about 45.
EARLY = {"archived": False, "author_flair_css_class": None, "controversiality": 0, "distinguished": None}
EARLY |= {"downs": 0, "edited": False, "gilded": 0, "retrieved_on": 1425124282, "score_hidden": False}
LATE = EARLY | {"all_awardings": [], "gildings": {}, "author_flair_richtext": [], "treatment_tags": []}
LATE |= dict.fromkeys(["author_flair_background_color", "author_flair_template_id", "top_awarded_type"])
LATE |= dict.fromkeys(["author_flair_text_color", "collapsed_reason", "comment_type", "removal_reason"])
LATE |= dict.fromkeys(["author_patreon_flair", "author_premium", "can_gild", "can_mod_post", "locked"], False)
LATE |= dict.fromkeys(["collapsed", "is_submitter", "no_follow", "send_replies", "stickied"], False)
LATE |= {"author_flair_type": "text", "subreddit_type": "public", "total_awards_received": 0}
CLEAN = ["--drop", "deleted,reposts,templates,duplicates", "--min-chars", 20]
RUNS = {
    "clean": CLEAN,
    "near": [*CLEAN, "--drop", "near-duplicates"],
    "language": [*CLEAN, "--language", "en"],
    "authors": [*CLEAN, "--max-posts", 500, "--min-author-chars", 2000, "--join", "--test-share", 0.2],
}
RUNS["all"] = [*RUNS["authors"], "--drop", "near-duplicates"]


def write_dump(posts, path, count, fields):
    random, zstd = np.random.default_rng(0), compressor("zstd")
    options = {zstd.CompressionParameter.compression_level: 1, zstd.CompressionParameter.window_log: 27}
    with zstd.open(path, "wb", options=options) as dump:
        for start in range(0, count, 100_000):
            size = min(100_000, count - start)
            number = pl.int_range(start, start + size)
            some = posts[random.integers(len(posts), size=size)].select(
                body=pl.format("{} {}", "text", number),  # so that posts are no exact duplicates
                author=pl.format("user{}", pl.Series((random.random(size) ** 3 * count / 5).astype(int))),
                author_flair_text=pl.when(number % 4 == 0).then("l1"),
                subreddit="community",
                subreddit_id=pl.format("t5_{}", pl.col("community").hash() % 10**6),
                created_utc=1_420_070_400 + number // 20,
                id=pl.format("c{}", number),
                link_id=pl.format("t3_{}", number.hash() % 10**7),
                parent_id=pl.format("t1_{}", number.hash(1) % 10**7),
                permalink=pl.format("/r/{}/comments/{}/a_title_of_some_words/", "community", number),
                score=number.hash(2) % 50,
            )
            dump.write(some.write_ndjson().replace("}\n", f",{json.dumps(fields)[1:]}\n").encode())


def reading(posts, folder):
    table = pl.concat([posts] * 8)
    megabytes = table["text"].str.len_bytes().sum() / 1e6
    for kind, write in (
        ("jsonl", table.write_ndjson),
        ("csv", table.write_csv),
        ("parquet", table.write_parquet),
    ):
        if not (path := folder / f"table.{kind}").exists():
            write(path)
        seconds, _ = timed(lambda path=path: sum(frame.height for frame in Source.of(path).batches()))
        print(f"read {kind:8} {megabytes / seconds:8.0f} MB of text a second")


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--posts", type=int, default=500_000)
    arguments.add_argument("--early", action="store_true", help="use the shorter records of 2015")
    arguments.add_argument("--runs", nargs="*", default=["read", *RUNS], choices=["read", *RUNS])
    arguments.add_argument("--keep", type=Path, help="folder in which to keep the inputs between runs")
    given = arguments.parse_args()
    posts = corpus(given.data, "reddit-l2", "all")
    with tempfile.TemporaryDirectory() as scratch:
        folder = given.keep or Path(scratch)
        dump = folder / f"RC_{given.posts}_{'early' if given.early else 'late'}.zst"
        if not dump.exists():
            write_dump(posts, dump, given.posts, EARLY if given.early else LATE)
        for name in given.runs:
            if name == "read":
                reading(posts, folder)
                continue
            seconds, peak = command("corpus", dump, "-o", Path(scratch, "out.parquet"), *RUNS[name])
            print(f"{name:13} {given.posts / seconds:8,.0f} posts a second {peak:6.2f} GB", flush=True)


if __name__ == "__main__":
    main()
