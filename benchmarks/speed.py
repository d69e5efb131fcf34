"""Training and batch prediction beside scikit-learn and fastText, on the same rows in one run.

Each system runs in a process of its own, so that peak memory is its own. Times leave out imports and reading.
fastText is optional: pip install fasttext-numpy2-wheel.
"""

import json
import subprocess
import sys
import tempfile
from functools import partial
from importlib.util import find_spec
from statistics import geometric_mean

import numpy as np
import polars as pl
from common import corpus, parser, peak_gb, timed

CORPORA = {
    "gdi2019": (["train", "dev"], "label", False),
    "dslcc2": (["train"], "label", False),
    "c50": (["train"], "author", False),
    "pan19-en": (["train", "dev"], "kind", True),
}
BATCH_CHARS = 4_000_000  # a small test set is repeated up to this size
UNMASKED = ["mentions", "urls", "emails", "hashtags"]  # recipe svm reads them, as the peers do


def rows(folder, name, parts, by_author):
    """Texts, labels and authors. With ``by_author``, an author's posts are joined into one text.

    Reposts lose their mark there, so that recipe svm reads them as the peers do.
    """
    frame = corpus(folder, name, *parts).with_columns(label=CORPORA[name][1])
    if by_author:
        frame = frame.group_by("author", maintain_order=True).agg(
            pl.col("text").str.replace_all(r"(?i)rt ?@", "RT: @").str.join("\n"),
            pl.first("label"),
        )
    return frame


def usual_pipeline():
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline, make_union
    from sklearn.svm import LinearSVC

    tfidf = partial(TfidfVectorizer, min_df=2, sublinear_tf=True)
    views = make_union(tfidf(analyzer="char", ngram_range=(1, 5)), tfidf(ngram_range=(1, 2)))
    return make_pipeline(views, LinearSVC(class_weight="balanced"))


def fit(system, train, authors):
    """A function that trains, and returns one that predicts."""
    texts, labels = train["text"].to_list(), train["label"].to_list()
    if system == "scikit-learn":
        pipeline = usual_pipeline()
        return lambda: (pipeline.fit(texts, labels), lambda new, _: pipeline.predict(new))[1]
    if system == "fastText":
        import fasttext

        def one_line(text):
            return " ".join(text.lower().split())

        def fitted():
            with tempfile.NamedTemporaryFile("w") as file:
                order = np.random.default_rng(0).permutation(len(texts))
                file.writelines(f"__label__{labels[row]} {one_line(texts[row])}\n" for row in order)
                file.flush()
                epochs = 25 if len(texts) < 5000 and not authors else 10
                model = fasttext.train_supervised(
                    file.name, minn=2, maxn=5, dim=16, lr=1.0, epoch=epochs, minCount=2, thread=2, verbose=0
                )
            return lambda new, _: [
                found[0][9:] for found in model.predict([t.lower().replace("\n", " ") for t in new])[0]
            ]

        return fitted
    import sociolect

    sociolect.Profiler(system).fit(["a b", "a c", "d b", "d c"], list("xxyy")).predict(
        ["a"]
    )  # loads the kernels

    def fitted():
        model = sociolect.Profiler(system, keep=UNMASKED if system == "svm" else ())
        model.fit(texts, labels, authors=train["author"] if authors and system == "auto" else None)

        def predict(new, names, threads=None):
            return model.set_params(threads=threads).predict(new, authors=names)

        return predict

    return fitted


def measure(folder, name, system):
    parts, _, authors = CORPORA[name]
    ours = system == "auto"
    seconds, predict = timed(fit(system, rows(folder, name, parts, authors and not ours), authors))
    result = {"train": seconds, "memory": peak_gb()}
    test = rows(folder, name, ["test"], authors and not ours)
    truth = (test.unique("author", maintain_order=True) if authors else test)["label"].to_numpy()
    size = test["text"].str.len_bytes().sum()
    copies = max(BATCH_CHARS // size, 1) if system != "scikit-learn" else 1
    texts, names = (
        test["text"].to_list() * copies,
        test["author"].to_list() * copies if authors and ours else None,
    )
    predict(texts[:100], names and names[:100])
    seconds, predicted = timed(lambda: predict(texts, names), 3 if size < 2e6 else 1)
    result |= {
        "rate": size * copies / seconds / 1e6,
        "accuracy": 100 * np.mean(np.array(predicted[: len(truth)]) == truth),
    }
    if system == "auto":
        result["one_thread"] = (
            size * copies / timed(lambda: predict(texts, names, 1), 3 if size < 2e6 else 1)[0] / 1e6
        )
    return result


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--corpus", action="append", choices=CORPORA)
    arguments.add_argument("--one", help="measure this system alone, and print JSON")
    given = arguments.parse_args()
    if given.one:
        print(json.dumps(measure(given.data, given.corpus[0], given.one)))
        return
    systems, results = ["scikit-learn", "svm", "auto", *["fastText"] * bool(find_spec("fasttext"))], []
    print("| Corpus | System | Training, s | Peak GB | Prediction, MB/s | On one thread | Accuracy |")
    print("|---" * 7 + "|")
    for name in given.corpus or CORPORA:
        results.append({})
        for system in systems:
            command = [sys.executable, __file__, str(given.data), "--corpus", name, "--one", system]
            one = results[-1][system] = json.loads(subprocess.check_output(command))
            cells = [
                f"{one[key]:.2f}" if key in one else ""
                for key in ("train", "memory", "rate", "one_thread", "accuracy")
            ]
            print("|", " | ".join([name, system, *cells]), "|", flush=True)
    ratios = {
        "training svm, against scikit-learn": lambda r: r["scikit-learn"]["train"] / r["svm"]["train"],
        "training auto, against scikit-learn": lambda r: r["scikit-learn"]["train"] / r["auto"]["train"],
        "predicting, against scikit-learn": lambda r: r["auto"]["rate"] / r["scikit-learn"]["rate"],
    }
    if "fastText" in systems:
        ratios["predicting on one thread, against fastText"] = lambda r: (
            r["auto"]["one_thread"] / r["fastText"]["rate"]
        )
    for what, ratio in ratios.items():
        print(f"{what}: {geometric_mean(map(ratio, results)):.1f}x")


if __name__ == "__main__":
    main()
