"""50,000 answers end to end beside BERTopic, and BERTopic's accuracy. It needs: pip install bertopic"""

import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from common import command, corpus, parser, peak_gb

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def answers(data):
    parts = [
        corpus(data, "stackoverflow", "all"),
        corpus(data, "happydb-claff", "train", "test"),
        corpus(data, "covid-worry", "all").filter(question="short"),
    ]
    return pl.concat([part.select("text") for part in parts]).drop_nulls().head(50_000)


def ours(data, _):
    with tempfile.TemporaryDirectory() as folder:
        answers(data).write_parquet(table := Path(folder) / "answers.parquet")
        seconds, gb = command("topics", table, "--topics", 20, "-o", Path(folder) / "coded.csv")
    print(f"sociolect {seconds:.1f} s, {gb:.2f} GB")


def peer_encode(data, saved):
    texts, start = answers(data)["text"].to_list(), time.perf_counter()
    from sentence_transformers import SentenceTransformer

    np.save(saved, SentenceTransformer(ENCODER).encode(texts))
    print(f"BERTopic, encoding: {time.perf_counter() - start:.1f} s")


def peer_fit(data, saved):
    import sentence_transformers  # noqa: F401  (the encoding step has paid for this import)

    texts, start = answers(data)["text"].to_list(), time.perf_counter()
    from bertopic import BERTopic

    print(f"BERTopic, import: {time.perf_counter() - start:.1f} s", flush=True)
    BERTopic(nr_topics=21).fit_transform(texts, np.load(saved))  # one topic is for outliers
    print(f"BERTopic, import and fit: {time.perf_counter() - start:.1f} s, {peak_gb():.2f} GB")


def peer_accuracy(data, saved):
    """On the vectors that were saved, with BERTopic's usual UMAP step run once for both clusterings."""
    from bertopic import BERTopic
    from bertopic.dimensionality import BaseDimensionalityReduction
    from sklearn.cluster import KMeans
    from topics import accuracy, labelled
    from umap import UMAP

    known = dict(zip(answers(data)["text"], np.load(saved), strict=True))
    for name, rows in labelled(data).items():
        texts, topics = rows["text"].to_list(), rows["category"].n_unique()
        vectors = np.array([known[text] for text in texts])
        reduced = BaseDimensionalityReduction()
        points = UMAP(n_components=5, min_dist=0.0, metric="cosine", random_state=0).fit_transform(vectors)
        reduced.transform = lambda _, points=points: points
        model = BERTopic(umap_model=reduced, nr_topics=topics + 1)
        found = model.fit_transform(texts, vectors)[0]
        found = model.reduce_outliers(texts, found, strategy="embeddings", embeddings=vectors)
        print(f"BERTopic {name} {accuracy(rows['category'], found):.1f}", flush=True)
        model = BERTopic(umap_model=reduced, hdbscan_model=KMeans(topics, n_init=10, random_state=0))
        found = model.fit_transform(texts, vectors)[0]
        print(f"BERTopic with k-means {name} {accuracy(rows['category'], found):.1f}", flush=True)


if __name__ == "__main__":
    steps = {step.__name__: step for step in (ours, peer_encode, peer_accuracy, peer_fit)}
    arguments = parser(__doc__)
    arguments.add_argument("--steps", nargs="*", choices=steps, default=list(steps))
    arguments.add_argument(
        "--vectors", default="bertopic-vectors.npy", help="where the peer's vectors are kept"
    )
    given = arguments.parse_args()
    for name in given.steps:
        steps[name](given.data, given.vectors)
