"""Nearest neighbours of 49 European varieties against Glottolog, and the time of the matrix.

    python benchmarks/distance.py DATA [--only neighbours|speed]

A branch is a subfamily of Indo-European (such as Germanic, Slavic or Romance's Italic), or any other family.
"""

import unicodedata
from collections import Counter

import numpy as np
import polars as pl
from common import command, corpus, parser, timed
from sklearn.feature_extraction.text import CountVectorizer

from sociolect import distances
from sociolect.distance.settings import METHODS

# Glottolog lists the members of a macrolanguage.
MEMBERS = {"aze": "azj", "est": "ekk", "lav": "lvs", "sqi": "als"}


def branch(lineage):
    if lineage[:1] != ["Indo-European"]:
        return lineage[0] if lineage else None
    return lineage[3] if lineage[2] == "Balto-Slavic" else lineage[2]


def neighbours(data):
    posts = corpus(data, "ntrex-europe", "all")
    lineages = {
        row["iso639_3"]: [*row["lineage"], row["name"]]
        for row in corpus(data, "glottolog", "lineages").to_dicts()
    }
    branches, scripts = {}, {}
    for (name,), own in posts.group_by("label"):
        branches[name] = branch(lineages[MEMBERS.get(name[:3], name[:3])])
        letters = filter(str.isalpha, "".join(own["text"][:50]))
        scripts[name] = Counter(unicodedata.name(letter).split()[0] for letter in letters).most_common(1)[0][
            0
        ]
    kinds = Counter((branches[name], scripts[name]) for name in branches)
    judged = sorted(name for name in branches if kinds[branches[name], scripts[name]] > 1)
    print(f"{len(judged)} of {len(branches)} varieties have a relative of the same script", dict(kinds))
    # The corpus is parallel, which users' data is not: so each variety also gets a different fifth of it.
    fifth = pl.col("line") * 5 // 1997 == pl.col("label").rank("dense") % 5
    for title, some in (("all", posts), ("different fifths", posts.filter(fifth))):
        for method in METHODS:
            found = distances(some["text"], some["label"], method=method, bootstrap=0)
            nearest = {name: found.nearest(name)[0].name for name in judged}
            missed = [f"{a}>{b}" for a, b in nearest.items() if branches[a] != branches[b]]
            print(f"{title}, {method}: {len(judged) - len(missed)} of {len(judged)}", *missed, flush=True)


def peer(posts):
    """The same distance from scikit-learn's counts, with one profile length for all."""
    joined = posts.group_by("label").agg(pl.col("text").str.join("\n"))["text"]
    counts = CountVectorizer(analyzer="char", ngram_range=(1, 4)).fit_transform(joined)
    length = min((row.data >= 5).sum() for row in counts)
    profiles = []
    for row in counts:
        top = np.argsort(-row.data)[:length]
        profiles.append((row.indices[top], row.data[top] / row.data.sum()))
    matrix = np.zeros((len(profiles), len(profiles)))
    for a, b in zip(*np.triu_indices(len(profiles), 1), strict=True):
        _, i, j = np.intersect1d(profiles[a][0], profiles[b][0], assume_unique=True, return_indices=True)
        f, g = profiles[a][1][i], profiles[b][1][j]
        matrix[a, b] = ((2 * (f - g) / (f + g)) ** 2).sum() + 8 * (length - len(i))
    return matrix


def speed(data):
    posts, file = corpus(data, "ntrex-europe", "all"), data / "ntrex-europe" / "all.jsonl.gz"
    for title, flags in (("command, with 100 resamples", []), ("command, matrix alone", ["--bootstrap", 0])):
        seconds, peak = command("distance", file, "--by", "label", "--quiet", *flags)
        print(f"{title}: {seconds:.1f} s, {peak:.2f} GB", flush=True)
    seconds, _ = timed(lambda: distances(posts["text"], posts["label"], bootstrap=0), 2)
    print(f"Python, matrix: {seconds:.1f} s; scikit-learn and NumPy: {timed(lambda: peer(posts))[0]:.1f} s")


if __name__ == "__main__":
    parts = {"neighbours": neighbours, "speed": speed}
    arguments = parser(__doc__)
    arguments.add_argument("--only", choices=parts)
    given = arguments.parse_args()
    for name in [given.only] if given.only else parts:
        parts[name](given.data)
