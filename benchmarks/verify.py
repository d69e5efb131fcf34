"""Verification of authors who are not in the background, beside plain similarity.

    python benchmarks/verify.py DATA [--only c50|reddit|mismatch|speed]

In sorted order, every other author is background, and was used to choose the settings. The rest are judged.
Cases of equal lengths are scored in one batch, where none affects another. A refused case has the ratio 1.
"""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from common import command, corpus, parser
from sklearn.pipeline import make_pipeline

from sociolect import NgramVectorizer, TermWeighter
from sociolect.authors.verification.calibration import Calibration, Errors
from sociolect.authors.verification.case import by_author
from sociolect.authors.verification.fit import FOREIGN, UNUSUAL, UNUSUAL_LOG10_RATIO
from sociolect.authors.verification.impostors import score
from sociolect.authors.verification.samples import Sample, fitted_sizes, line_up
from sociolect.features.posts import Posts, TextSettings

SETTINGS = TextSettings()
LEVELS = np.array([500, 1500, 2200, 3200, 4600, 7000, 10_000, 15_000, 25_000, 50_000])


def halves(frame):
    authors = by_author(Posts.of(frame["text"].to_list()), frame["author"].to_list(), [], SETTINGS, [])
    names = sorted(authors)
    return [{name: authors[name] for name in names[start::2]} for start in (0, 1)]


def plain(impostors, known, questioned):
    """The cosine of TF-IDF character n-grams."""

    def texts(samples):
        read = [Posts.of(list(sample.texts)).scanned(lowercase=False).texts() for sample in samples]
        return [
            " ".join(t[:n] for t, n in zip(r, s.lengths, strict=True))
            for r, s in zip(read, samples, strict=True)
        ]

    weigh = make_pipeline(NgramVectorizer("char", (1, 5), lowercase=False), TermWeighter(local="log"))
    authors = weigh.fit_transform(texts([*known, *impostors]))[: len(known)]
    return (weigh.transform(texts(questioned)) @ authors.T).toarray()


def judge(background, known, questioned, same, seed=0):
    """One row per pair, and the Cllr that the mock cases predict."""
    asked = sorted(questioned, key=lambda sample: sample.size)[len(questioned) // 2]
    lineup = line_up(background, known[0], asked, seed)
    scores, rows, columns = (
        score(lineup, known, questioned, SETTINGS, seed),
        len(lineup.probes),
        len(lineup.names),
    )
    calibration = Calibration.fit(scores.values[:rows, :columns], lineup.writers, seed)
    unusual, refused = (
        (scores.strange_rows[rows:, None] > limit["questioned"])
        | (scores.strange_columns[columns:] > limit["known"])
        for limit in (UNUSUAL, FOREIGN)
    )
    most = np.select([refused, unusual], [0, UNUSUAL_LOG10_RATIO], np.inf)
    pairs = {
        "same": same,
        "ratio": calibration.log_ratios(scores.values[rows:, columns:]).clip(-most, most),
        "refused": refused,
        "plain": plain(lineup.impostors, known, questioned),
        "foretold": np.full(same.shape, Errors.of(calibration.same, calibration.different).cllr),
    }
    return pl.DataFrame({name: values.ravel() for name, values in pairs.items()})


def show(title, batches):
    pairs = pl.concat(batches)
    same, different = pairs.filter("same"), pairs.filter(~pl.col("same"))
    ours, peer = (Errors.of(same[name].to_numpy(), different[name].to_numpy()) for name in ("ratio", "plain"))
    print(
        f"{title}: {len(same):,} + {len(different):,} pairs, AUC {ours.auc:.3f} (plain {peer.auc:.3f}), "
        f"Cllr {ours.cllr:.3f} (foretold {same['foretold'].mean():.3f}), EER {ours.equal_error_rate:.1%}, "
        f"refused {pairs['refused'].mean():.1%}, two authors over 100: {(different['ratio'] > 2).mean():.2%}",
        flush=True,
    )


def stories(background, judged, size, seed):
    story = Sample(("",), np.array([3000]))
    rng = np.random.default_rng(seed)
    judged = {name: own.take(rng.permutation(len(own.texts))) for name, own in judged.items()}
    cases = line_up(judged, Sample(("",) * (size // 3000), np.full(size // 3000, 3000)), story, seed)
    same = cases.writers[:, None] == np.arange(len(cases.names))
    return judge(background, cases.impostors, cases.probes, same, seed)


def c50(data):
    background, judged = halves(corpus(data, "c50", "train", "test"))
    for size, seeds in ((3000, 6), (9000, 3), (30_000, 2)):
        show(f"c50, {size:,} known", [stories(background, judged, size, seed) for seed in range(seeds)])


def reddit(data):
    """Up to three messages of 270 to 330 characters per author, against the rest cut down to a level."""
    background, judged = halves(corpus(data, "reddit-l2", "all"))
    rng, questioned, writers, levels = np.random.default_rng(0), [], [], {}
    for name, author in judged.items():
        asked = rng.permutation(np.flatnonzero(np.abs(author.lengths - 300) <= 30))[:3]
        rest = author.take(np.setdiff1d(np.arange(len(author.texts)), asked))
        if len(asked) and rest.size >= LEVELS[0]:
            questioned += [author.take(np.array([text])) for text in asked]
            writers += [name] * len(asked)
            levels.setdefault(LEVELS[rest.size >= LEVELS][-1], {})[name] = rest
    batches = {}
    for level, authors in sorted(levels.items()):
        size, _ = fitted_sizes(background, level, 330)
        known = [author.cut(size, rng) for author in authors.values()]
        batches[level] = judge(background, known, questioned, np.array(writers)[:, None] == list(authors))
    show(f"reddit-l2, {len(set(writers))} authors", batches.values())
    show("  under 7,000 known", [pairs for level, pairs in batches.items() if level < 7000])
    show("  7,000 or more", [pairs for level, pairs in batches.items() if level >= 7000])


def mismatch(data):
    background, _ = halves(corpus(data, "reddit-l2", "all"))
    _, judged = halves(corpus(data, "c50", "train", "test"))
    for size in (3000, 9000):
        show(f"c50 against Reddit, {size:,} known", [stories(background, judged, size, 0)])


def speed(data):
    for name, part in (("c50", "train"), ("reddit-l2", "all")):
        posts = corpus(data, name, part)
        own = posts.filter(pl.col("author") == posts["author"][0], pl.col("text").str.len_chars() > 300)
        with tempfile.TemporaryDirectory() as folder:
            files = Path(folder, "known.csv"), Path(folder, "questioned.csv")
            own[1:11].write_csv(files[0])
            own[:1].write_csv(files[1])
            seconds, peak = command(
                "verify", *files, "--background", data / name / f"{part}.jsonl.gz", "--quiet"
            )
        print(f"one case against {name} ({len(posts):,} texts): {seconds:.1f} s, {peak:.2f} GB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (c50, reddit, mismatch, speed)}
    arguments = parser(__doc__)
    arguments.add_argument("--only", choices=parts)
    given = arguments.parse_args()
    for name in [given.only] if given.only else parts:
        parts[name](given.data)
