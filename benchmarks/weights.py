"""The cost of weighting a matrix, beside that of counting it.

python benchmarks/weights.py DATA
"""

from common import corpus, parser, timed
from sklearn.feature_extraction.text import TfidfTransformer

from sociolect import NgramVectorizer, TermWeighter
from sociolect.features.global_weights import GLOBAL_WEIGHTS
from sociolect.features.weighting import LOCAL_WEIGHTS


def measure(name, posts):
    texts, labels = posts["text"].to_list(), posts["label"].to_list()
    counting, counts = timed(lambda: NgramVectorizer("char", (1, 5), min_df=2).fit_transform(texts), 2)

    def weighing(weighter):
        return timed(lambda: weighter.fit_transform(counts, labels), 2)[0]

    print(f"{name}: {counts.shape}, {counts.nnz:,} cells, {len(set(labels))} classes; count {counting:.3f} s")
    print("  global:", *(f"{scheme} {weighing(TermWeighter(scheme)):.3f}" for scheme in GLOBAL_WEIGHTS))
    print("  local:", *(f"{local} {weighing(TermWeighter(local=local)):.3f}" for local in LOCAL_WEIGHTS))
    print(f"  TfidfTransformer: {weighing(TfidfTransformer()):.3f}", flush=True)


if __name__ == "__main__":
    data = parser(__doc__).parse_args().data
    measure("gdi2019", corpus(data, "gdi2019", "train", "dev"))
    measure("dslcc2", corpus(data, "dslcc2", "train"))
    measure("c50", corpus(data, "c50", "train").rename({"author": "label"}))
