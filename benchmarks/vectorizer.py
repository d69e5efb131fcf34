"""NgramVectorizer against CountVectorizer: fit_transform of character 1-6-grams with min_df 2."""

from statistics import geometric_mean

from common import corpus, parser, timed
from sklearn.feature_extraction.text import CountVectorizer

from sociolect import NgramVectorizer

SETTINGS = {"analyzer": "char", "ngram_range": (1, 6), "min_df": 2}


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--corpora", nargs="+", default=["gdi2019", "dslcc2", "c50", "pan19-en"])
    arguments.add_argument(
        "--chars", type=float, default=4e6, help="sample every k-th text down to this size"
    )
    arguments.add_argument("--alone", action="store_true", help="skip scikit-learn")
    given, ratios = arguments.parse_args(), []
    for name in given.corpora:
        column = corpus(given.data, name, "train")["text"]
        step = int(column.str.len_chars().sum() // given.chars) + 1
        texts = column.gather_every(step).str.normalize("NFC").to_list()
        NgramVectorizer(**SETTINGS).fit(texts[:50])  # loads the kernels
        ours, counts = timed(lambda texts=texts: NgramVectorizer(**SETTINGS).fit_transform(texts), 3)
        line = f"{name} (1 text in {step}): {sum(map(len, texts)):,} characters, "
        line += f"{counts.shape[1]:,} n-grams, {ours:.3f} s"
        if not given.alone:
            theirs, expected = timed(lambda texts=texts: CountVectorizer(**SETTINGS).fit_transform(texts))
            if (counts != expected).nnz:
                raise SystemExit(f"The counts of {name} differ.")
            ratios.append(theirs / ours)
            line += f" against {theirs:.1f} s: {ratios[-1]:.1f}x"
        print(line, flush=True)
    if ratios:
        print(f"geometric mean: {geometric_mean(ratios):.1f}x")


if __name__ == "__main__":
    main()
