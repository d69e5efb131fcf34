"""The largest run of Sanchez-Perez et al. 2017, on a stand-in: the 5,000 C50 stories as 232 authors.

Each writer's stories are cut, in order, into four or five authors. That keeps the paper's number of texts,
classes and features; the accuracy means little, except that it should match scikit-learn's.
"""

import time

import numpy as np
from common import apart, corpus, parser, peak_gb, timed

import sociolect
from sociolect.features.tallies import Side
from sociolect.features.weighting import Weighting, side_by_side
from sociolect.learn.crammer_singer import crammer_singer
from sociolect.learn.learners import Problem
from sociolect.model.recipe import Recipe
from sociolect.ngrams.vocabulary import Vocabulary
from sociolect.text.scan import scan
from sociolect.text.tags import find_names

AUTHORS = 232


def stand_in(folder):
    stories = corpus(folder, "c50", "train", "test").sort("author", maintain_order=True)
    writers, places = np.divmod(np.arange(len(stories)), 100)
    pieces = np.where(writers < AUTHORS - 4 * 50, 5, 4)
    return stories["text"].to_list(), np.unique(writers * 5 + places * pieces // 100, return_inverse=True)[1]


def split(texts, labels):
    """The training problem of nine tenths of the texts; the features and labels of the rest."""
    scanned, held_out = scan(texts), np.arange(len(texts)) % 10 == 0
    rows, views, tests, classes = np.flatnonzero(~held_out), [], [], int(labels.max()) + 1
    for source, ngrams in ((scanned.stream, (3, 8)), (scanned.words, (1, 2))):
        vocabulary, counts = Vocabulary.learn(source, ngrams, min_count=5)
        side = Side(counts, rows, rows)
        how = Weighting.fit(side, labels[rows], classes, "tf", "none", "none", side.tallies[2] >= 5)
        views.append((side, how, vocabulary))
        tests.append(how.apply(counts.take(np.flatnonzero(held_out))))
    problem = Problem(*zip(*views, strict=True), labels[rows], classes, np.ones(len(rows)))
    return problem, side_by_side(tests), labels[held_out]


def ours(problem, test, truth):
    seconds, fitted = timed(lambda: crammer_singer(problem))
    return seconds, (
        (fitted.table.dot(test, np.zeros(len(test))) + fitted.bias).argmax(axis=1) == truth
    ).mean()


def scikit_learn(problem, test, truth):
    from sklearn.svm import LinearSVC

    train = problem.matrix().columns(problem.used).to_scipy()
    train.sort_indices()
    peer = LinearSVC(
        multi_class="crammer_singer", tol=0.1, random_state=0
    )  # liblinear's own tolerance, as ours
    seconds, _ = timed(lambda: peer.fit(train, problem.labels))
    return seconds, peer.score(test.columns(problem.used).to_scipy(), truth)


def ten_folds(texts, labels):
    """Names are found first; the process remembers them."""
    print(f"finding names: {timed(lambda: find_names(texts))[0]:.0f} s", flush=True)
    recipe = Recipe.of("sanchez-perez").with_text(mask_names=True)
    seconds, _ = timed(lambda: sociolect.evaluate(texts, {"author": labels}, recipe=recipe, folds=10))
    print(f"10 folds: {seconds:.0f} s, {peak_gb():.1f} GB", flush=True)


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--only", choices=["sociolect", "scikit-learn", "folds"])
    arguments.add_argument("--every", type=int, default=1, help="keep one author in this many")
    given = arguments.parse_args()
    texts, labels = stand_in(given.data)
    kept = np.flatnonzero(labels % given.every == 0)
    texts, labels = [texts[k] for k in kept], labels[kept] // given.every
    if given.only in (None, "folds"):
        apart(ten_folds, texts, labels)  # or its peak memory would count for the fits below
    for name, fit in (("sociolect", ours), ("scikit-learn", scikit_learn)):
        if given.only in (None, name):
            problem, test, truth = split(texts, labels)
            start = time.process_time()
            seconds, accuracy = fit(problem, test, truth)
            cpu = time.process_time() - start
            print(
                f"{name}: {problem.used.sum():,} features, {seconds:.1f} s, {cpu:.1f} "
                f"CPU s, accuracy {accuracy:.1%}, {peak_gb():.1f} GB"
            )


if __name__ == "__main__":
    main()
