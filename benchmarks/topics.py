"""Clustering accuracy of each method, two published findings, and false alarms with shuffled groups."""

import numpy as np
import polars as pl
from common import corpus, parser
from scipy.optimize import linear_sum_assignment

import sociolect
from sociolect.topics.groups import compare_groups
from sociolect.topics.variables import groups_of


def labelled(data):
    """The rows with one label, for each corpus."""
    return {
        "stackoverflow": corpus(data, "stackoverflow", "all"),
        "happydb-claff": corpus(data, "happydb-claff", "train").drop_nulls("category"),
    }


def accuracy(labels, clusters):
    """The percentage right under the best one-to-one matching. A row in no cluster (-1) is wrong."""
    labels, clusters = np.unique(labels, return_inverse=True)[1], np.asarray(clusters)
    counts = np.zeros((labels.max() + 1, clusters.max() + 1))
    np.add.at(counts, (labels[clusters >= 0], clusters[clusters >= 0]), 1)
    return 100 * counts[linear_sum_assignment(-counts)].sum() / len(labels)


def methods(data, names, seeds):
    for method in names:
        for name, rows in labelled(data).items():
            settings = {"topics": rows["category"].n_unique(), "method": method, "always_label": True}
            for seed in range(seeds):
                main = sociolect.find_topics(rows["text"], seed=seed, **settings).questions[0].main
                print(f"{method} {name}, seed {seed}: {accuracy(rows['category'], main):.1f}", flush=True)


def finding(rows, by, runs):
    found = sociolect.find_topics(rows["text"], by=rows[by])
    phrases = {topic.name: ", ".join(topic.phrases[:3]) for topic in found.topics}
    for row in found.groups.shares.filter("differs", pl.col("share") > pl.col("others")).iter_rows(
        named=True
    ):
        print(
            "{by} {group}: {share:.1%} against {others:.1%}, q {q:.2g}:".format(**row), phrases[row["topic"]]
        )
    print(found.groups.pairs.select("group", "other", "accuracy", "q").rows(), flush=True)
    # Topics are found without the groups, so only the comparison needs repeating.
    coded, respondents, alarms = [found.questions[0].coded], np.arange(len(rows)), 0
    group_of, labels = groups_of(by, rows[by].cast(pl.String).to_list(), respondents)
    for seed in range(runs):
        shuffled = {by: (np.random.default_rng(seed).permutation(group_of), labels)}
        compared = compare_groups(coded, shuffled, respondents, np.ones(len(rows)), seed)
        alarms += compared.shares["differs"].any() or compared.pairs["differs"].any()
    print(f"{by} shuffled: {alarms} of {runs} runs report a difference", flush=True)


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--methods", nargs="*", default=["sentences", "gtc", "lda", "btm", "wntm"])
    arguments.add_argument("--findings", nargs="*", default=["gadarian", "covid-worry"])
    arguments.add_argument("--runs", type=int, default=500, help="shuffles of the groups")
    arguments.add_argument("--seeds", type=int, default=1, help="runs of each method")
    given = arguments.parse_args()
    methods(given.data, given.methods, given.seeds)
    if "gadarian" in given.findings:
        finding(corpus(given.data, "gadarian", "all"), "treatment", given.runs)
    if "covid-worry" in given.findings:
        finding(corpus(given.data, "covid-worry", "all").filter(question="long"), "gender", given.runs)
