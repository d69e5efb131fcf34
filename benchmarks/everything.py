"""Time each command, and the Python names that no command wraps, on made-up texts of many shapes.

A cell is seconds and peak gigabytes of a whole process; for a Python name, seconds of the call alone.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from common import apart, command, timed

import sociolect

SCRIPTS = {"Latin": (0x61, 26), "Chinese": (0x4E00, 3000), "Arabic": (0x627, 20), "Hindi": (0x915, 37)}
SHAPES = {
    "300 texts": {"texts": 300},
    "10,000": {},
    "100,000": {"texts": 100_000},
    "Chinese": {"script": "Chinese"},
    "Arabic": {"script": "Arabic"},
    "Hindi": {"script": "Hindi"},
    "one of 5 MB": {"texts": 300, "first": 800_000},
    "a million words": {"texts": 1_000_000, "words": 1},
    "500 classes": {"texts": 50_000, "classes": 500},
}
LABEL = ("--target", "label", "--per", "text")
COMMANDS = {
    "train": lambda data, model: ("train", data, *LABEL, "-o", model),
    "predict": lambda data, model: ("predict", model, data),
    "evaluate --model": lambda data, model: ("evaluate", data, "--model", model),
    "explain": lambda data, model: ("explain", model),
    "rank": lambda data, model: ("rank", model, data, "--label", "c0"),
    "evaluate": lambda data, model: ("evaluate", data, *LABEL, "--folds", 3),
    "compare": lambda data, model: (
        "compare",
        data,
        *LABEL,
        "--folds",
        3,
        "--recipe=svm",
        "--recipe=kosmajac-lid",
    ),
    "corpus": lambda data, model: ("corpus", data, "--drop", "duplicates", "-o", f"{data}.parquet"),
    "profile": lambda data, model: ("profile", data),
    "distance": lambda data, model: ("distance", data, "--by", "label"),
    "bots": lambda data, model: ("bots", data),
}


def made_up(texts=10_000, words=20, classes=5, script="Latin", first=0):
    """Words follow Zipf's law, and each class prefers some. ``first`` is the words of the first text."""
    random, (start, letters) = np.random.default_rng(0), SCRIPTS[script]
    spaced, shares = script != "Chinese", 1 / np.arange(2, letters + 2)
    sizes = random.integers(2, 9, 200_000) if spaced else random.integers(1, 4, 200_000)
    points = random.choice(letters, (len(sizes), 8), p=shares / shares.sum()) + start
    lexicon = (points * (np.arange(8) < sizes[:, None])).astype(np.uint32).view("<U8")[:, 0]
    authors = random.integers(max(texts // 25, 4 * classes), size=texts)
    owners = np.repeat(np.arange(texts), [first or words, *[words] * (texts - 1)])
    ranks = np.exp(random.uniform(0, np.log(len(lexicon)), len(owners))).astype(int)
    ranks += (random.random(len(owners)) < 0.2) * (authors % classes)[owners] * 37
    posts = pl.DataFrame({"owner": owners, "text": lexicon[ranks % len(lexicon)]})
    posts = posts.group_by("owner", maintain_order=True).agg(pl.col("text").str.join(" " * spaced))
    return posts.select(
        "text",
        author=pl.format("a{}", pl.Series(authors)),
        label=pl.format("c{}", pl.Series(authors % classes)),
    )


def write(shape, path):
    made_up(**SHAPES[shape]).write_ndjson(path)


def in_python(data, model):
    seconds = {}
    seconds["`read`"], posts = timed(lambda: sociolect.read(data))
    vectorizer = sociolect.NgramVectorizer(analyzer="char", ngram_range=(1, 5), min_df=2)
    seconds["`NgramVectorizer`"], counts = timed(lambda: vectorizer.fit_transform(posts["text"]))
    seconds["`TermWeighter`"], _ = timed(
        lambda: sociolect.TermWeighter("mi").fit_transform(counts, posts["label"])
    )
    seconds["`load`"], loaded = timed(lambda: sociolect.load(model))
    text = posts["text"][0]
    loaded.predict([text])
    seconds["`predict`, a batch"], _ = timed(lambda: loaded.predict(posts["text"]))
    repeats = 1000 if len(text) < 1000 else 1
    seconds["`predict`, one text, ms"] = (
        1000 * timed(lambda: [loaded.predict([text]) for _ in range(repeats)], 3)[0] / repeats
    )
    seconds["`explain`, one text, ms"] = (
        1000 * timed(lambda: loaded.explain(text), 3 if repeats > 1 else 1)[0]
    )
    return {name: f"{value:.2f}" for name, value in seconds.items()}


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--shape", action="append", choices=SHAPES)
    arguments.add_argument("--command", action="append", choices=COMMANDS, help="besides train")
    given, columns = arguments.parse_args(), {}
    for shape in given.shape or SHAPES:
        with tempfile.TemporaryDirectory() as folder:
            data, model = Path(folder) / "posts.jsonl", Path(folder) / "model.sociolect"
            apart(write, shape, data)
            cells = columns[shape] = {}
            for name in ["train", *(given.command or list(COMMANDS)[1:])]:
                seconds, peak = command(*COMMANDS[name](data, model), "--quiet")
                cells[f"`{name}`"] = f"{seconds:.1f} ({peak:.1f})"
                print(f"{shape}, {name}: {seconds:.1f} s, {peak:.1f} GB", file=sys.stderr, flush=True)
            cells |= apart(in_python, data, model)
    print("| | " + " | ".join(columns) + " |\n" + "|---" * (len(columns) + 1) + "|")
    for name in next(iter(columns.values())):
        print(f"| {name} | " + " | ".join(column[name] for column in columns.values()) + " |")


if __name__ == "__main__":
    main()
