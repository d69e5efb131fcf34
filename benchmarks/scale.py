"""Time and memory of the streaming commands as their input grows, and of one worker against two.

python benchmarks/scale.py DATA predict|stream|workers|fitting [--keep FOLDER]
"""

import os
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl
from common import apart, command, corpus, parser

SHARD_MB = 50
STREAMING = {
    "predict": ["predict", "MODEL"],
    "rank": ["rank", "MODEL", "--label", "Dutch"],
    "corpus": ["corpus", "--drop", "deleted,duplicates", "--language", "en", "--join"],
    "profile": ["profile"],
    "bots": ["bots"],
}


def write_sentences(data, megabytes, paths):
    """The test sentences of dslcc2, drawn at random, each with an id."""
    texts, random, start = corpus(data, "dslcc2", "test")["text"], np.random.default_rng(0), 0
    for path in paths:
        with path.open("wb") as file:
            while file.tell() < megabytes * 1e6:
                rows = {
                    "id": np.arange(start, start + 2000),
                    "text": texts[random.integers(len(texts), size=2000)],
                }
                file.write(pl.DataFrame(rows).write_ndjson().encode())
                start += 2000


def write_posts(data, megabytes, paths):
    """The posts of reddit-l2 in a time-ordered dump: about 100 of each author, spread over all of it."""
    texts, random, start = corpus(data, "reddit-l2", "all")["text"], np.random.default_rng(0), 0
    authors = int(len(paths) * megabytes * 1e6 / (texts.str.len_bytes().mean() + 70) / 100)
    for path in paths:
        with path.open("wb") as file:
            while file.tell() < megabytes * 1e6:
                number = pl.int_range(start, start + 2000)
                rows = (
                    texts[random.integers(len(texts), size=2000)]
                    .to_frame()
                    .select(
                        text=pl.format("{} {}", "text", number),
                        author=pl.format("user{}", pl.Series(random.integers(authors, size=2000))),
                        time=1_600_000_000 + number,
                    )
                )
                file.write(rows.write_ndjson().encode())
                start += 2000


def text_megabytes(paths):
    return pl.scan_ndjson(paths).select(pl.col("text").str.len_bytes().sum()).collect().item() / 1e6


def inputs(given, write, megabytes, count=1):
    paths = [
        given.keep / f"{write.__name__}-{megabytes}-{count}-{number:03}.jsonl" for number in range(count)
    ]
    if not paths[-1].exists():
        apart(write, given.data, megabytes, paths)
    return paths


def model(given, name, part, target):
    if not (path := given.keep / f"{name}.sociolect").exists():
        command("train", given.data / name / f"{part}.jsonl.gz", "--target", target, "-o", path, "--quiet")
    return path


def streaming(given, name):
    authors = model(given, "reddit-l2", "all", "l1")
    return [authors if word == "MODEL" else word for word in STREAMING[name]]


@contextmanager
def workers(count):
    """A client of a cluster on loopback whose workers have one thread each, Polars' included."""
    from distributed import LocalCluster

    quiet = {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}, "silence_logs": 50}
    environment = dict(os.environ)
    with LocalCluster(
        n_workers=count, threads_per_worker=1, host="127.0.0.1", env={"POLARS_MAX_THREADS": "1"}, **quiet
    ) as cluster:
        os.environ.clear()  # Dask sets its workers' variables here, and the command must not inherit them
        os.environ.update(environment)
        with cluster.get_client() as client:
            yield client


def predict(given, output):
    texts = model(given, given.model, "train", "label")
    for megabytes in given.sizes or [100, 1000]:
        paths = inputs(given, write_sentences, megabytes)
        seconds, peak = command("predict", texts, *paths, "-o", output.with_suffix(".jsonl"), "--quiet")
        rate = apart(text_megabytes, paths) / seconds
        print(
            f"{megabytes:5} MB: {seconds:6.1f} s, {rate:5.1f} MB of text a second, {peak:.2f} GB", flush=True
        )


def stream(given, output):
    for megabytes in given.sizes or [250, 1000]:
        paths = inputs(given, write_posts, megabytes)
        for name in given.commands or STREAMING:
            seconds, peak = command(*streaming(given, name), *paths, "-o", output, "--quiet")
            print(f"{name:8} {megabytes:5} MB: {seconds:6.1f} s, {peak:.2f} GB", flush=True)


def processor_seconds(client):
    """Of the commands that have ended, and of the workers."""
    return np.array([sum(os.times()[2:4]), sum(client.run(time.process_time).values())])


def on_workers(jobs, counts):
    """Each job once on a fresh cluster, after a small job of its kind has loaded the libraries."""
    alone = {}
    for count in counts:
        with workers(count) as client:
            for name, (small, large) in jobs.items():
                where = ["--scheduler", client.scheduler.address, "--quiet"]
                command(*small, *where)
                before = processor_seconds(client)
                seconds = command(*large, *where)[0]
                own, theirs = processor_seconds(client) - before
                gain = alone.setdefault(name, seconds) / seconds
                print(f"{name:10} on {count}: {seconds:6.1f} s, {gain:.2f} times as fast;", end=" ")
                print(f"processor time {own:.1f} s on the client, {theirs:.1f} s on the workers", flush=True)


def shards(given, output):
    jobs, count = {}, (given.sizes or [1000])[0] // SHARD_MB
    for name in given.commands or ["sentences"]:
        if name == "sentences":
            write, start = write_sentences, ["predict", model(given, given.model, "train", "label")]
        else:
            write, start = write_posts, streaming(given, name)
        sizes = inputs(given, write, 1, 4), inputs(given, write, SHARD_MB, count)
        jobs[name] = [[*start, *paths, "-o", output.with_suffix(".jsonl")] for paths in sizes]
    on_workers(jobs, given.workers)


def fitting(given, output):
    small = [given.data / "gdi2019" / "dev.jsonl.gz", "--target", "label"]
    large = [*sorted((given.data / "dslcc2").glob("*.jsonl.gz")), "--target", "label"]
    jobs = {"train": ["train", "-o", output], "evaluate": ["evaluate", "--folds", 4]}
    jobs = {name: jobs[name] for name in given.commands or jobs}
    for name, start in jobs.items():
        print(f"{name:14} no cluster {command(*start, *large, '--quiet')[0]:6.1f} s", flush=True)
    on_workers({name: ([*start, *small], [*start, *large]) for name, start in jobs.items()}, given.workers)


def main():
    runs = {"predict": predict, "stream": stream, "workers": shards, "fitting": fitting}
    arguments = parser(__doc__)
    arguments.add_argument("run", choices=runs)
    arguments.add_argument("--sizes", type=int, nargs="+", metavar="MB")
    arguments.add_argument("--commands", nargs="+", choices=["sentences", *STREAMING, "train", "evaluate"])
    arguments.add_argument("--workers", type=int, nargs="+", default=[1, 2])
    arguments.add_argument("--model", default="dslcc2", choices=["dslcc2", "gdi2019"])
    arguments.add_argument("--keep", type=Path, help="folder in which to keep inputs and models between runs")
    given = arguments.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        given.keep = given.keep or Path(folder)
        runs[given.run](given, Path(folder) / "out.parquet")


if __name__ == "__main__":
    main()
