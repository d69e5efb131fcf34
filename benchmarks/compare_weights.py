"""Table 2.21 of Kosmajac (2020) in one command, beside the same loop over scikit-learn pipelines.

The loop is timed on a few of its 594 fits, spread over the weights, and scaled up. Its pipelines use this
project's TermWeighter, as scikit-learn has no supervised term weights.
"""

import json
import subprocess
import sys
import time

from common import corpus, parser, timed

from sociolect import TermWeighter
from sociolect.features.global_weights import TABLE_2_21

FOLDS = 10
LEARNERS = ("nb", "logistic", "svm")


def ours(folder):
    files = folder / "gdi2019"
    arguments = [files / "train.jsonl.gz", files / "dev.jsonl.gz", "--test", files / "test.jsonl.gz"]
    arguments += ["--target", "label", "--recipe", "kosmajac-lid", "--folds", FOLDS, "--json"]
    arguments += ["--vary", "global=thesis", "--vary", "learner=" + ",".join(LEARNERS)]
    command = [sys.executable, "-m", "sociolect", "compare", *map(str, arguments)]
    seconds, printed = timed(lambda: subprocess.check_output(command))
    print(f"sociolect compare: {seconds:.1f} s")
    for system in json.loads(printed)["systems"]:
        test, folds = system["test"], system["folds"]
        print(
            f"{system['name']:36} test {100 * test['score']:.2f} "
            f"(p {test['mcnemar_p'] or 1:.3f}, {test['verdict']})"
            f"  folds {100 * folds['score']:.2f} (p {folds['wilcoxon_p'] or 1:.3f})"
        )
    return seconds


def peer(folder, weights):
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import f1_score
    from sklearn.model_selection import StratifiedKFold
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline, make_union
    from sklearn.svm import LinearSVC

    posts = corpus(folder, "gdi2019", "train", "dev")
    texts, labels = posts["text"].to_numpy(), posts["label"].to_numpy()
    folds, times = StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(texts, labels), []
    for weight, (train, test) in zip(weights, folds, strict=False):
        learners = MultinomialNB(), OneVsRestClassifier(LogisticRegression()), LinearSVC()
        for name, learner in zip(LEARNERS, learners, strict=True):
            start = time.perf_counter()
            views = (
                CountVectorizer(analyzer="char", ngram_range=(1, 4), min_df=2),
                CountVectorizer(token_pattern=r"\w+", min_df=2),
            )
            features = make_union(*(make_pipeline(view, TermWeighter(weight)) for view in views))
            predicted = make_pipeline(features, learner).fit(texts[train], labels[train]).predict(texts[test])
            times.append(time.perf_counter() - start)
            print(
                f"{weight} {name}: {times[-1]:.2f} s, "
                f"macro F1 {f1_score(labels[test], predicted, average='macro'):.4f}"
            )
    fits = len(TABLE_2_21) * len(LEARNERS) * (FOLDS + 1)
    seconds = sum(times) / len(times) * fits
    print(f"scikit-learn, one process: {len(times)} fits timed, so about {seconds:.0f} s for {fits}")
    return seconds


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--only", choices=["ours", "peer"])
    arguments.add_argument(
        "--weights", nargs="+", default=["none", "mi", "chi2"], help="that the loop is timed on"
    )
    given = arguments.parse_args()
    own = given.only != "peer" and ours(given.data)
    theirs = given.only != "ours" and peer(given.data, given.weights)
    if own and theirs:
        print(f"{theirs / own:.1f} times faster")
