"""Bots on pan19-en: the score without labels, planted groups, and the recipes."""

import numpy as np
import polars as pl
from common import corpus, parser
from sklearn.metrics import roc_auc_score

import sociolect

BASE_RATE, GROUPS, MEMBERS, REAL_ACCOUNTS, TRIALS = 0.05, 5, 20, 2000, 2


def unlabelled(posts):
    table = sociolect.find_bots(posts).table()
    is_bot = (table["kind"] == "bot").to_numpy()
    print(f"AUC of the score: {roc_auc_score(is_bot, table['score']):.4f}")
    print(f"AUC of Shannon's H alone: {roc_auc_score(is_bot, -table['shannon_h']):.4f}")
    for loose in (False, True):
        people = sociolect.find_bots(posts.filter(kind="human"), loose=loose).table()
        print(f"People grouped{', loose' * loose}: {people['group'].count()} of {people.height}")


def planted(posts, pool_size, repeats, random):
    """Real accounts, and groups of further real people with half their posts swapped for shared ones."""
    accounts = posts.group_by("author", maintain_order=True).agg("text", pl.col("kind").first())
    accounts = accounts[random.permutation(accounts.height)]
    timelines = dict(accounts[:REAL_ACCOUNTS]["author", "text"].iter_rows())
    spare = accounts[REAL_ACCOUNTS:].filter(kind="human")["text"].to_list()
    sources = [text for texts in spare[GROUPS * MEMBERS :] for text in texts]
    words = " ".join(sources).split()
    for group in range(GROUPS):
        pool = [sources[at] for at in random.choice(len(sources), pool_size, replace=False)]
        for member, texts in enumerate(spare[group * MEMBERS : (group + 1) * MEMBERS]):
            places = random.choice(len(texts), len(texts) // 2, replace=False)
            for place, pick in zip(places, random.choice(pool_size, len(places), repeats), strict=True):
                edited = (
                    words[random.integers(len(words))] if random.random() < 0.1 else word
                    for word in pool[pick].split()
                )
                texts[place] = " ".join(edited)
            timelines[f"planted-{group}-{member}"] = texts
    return pl.DataFrame({"author": list(timelines), "text": list(timelines.values())}).explode("text")


def recovered(found):
    """For each planted group and the found group that holds most of it: hits, and that group's size."""
    for number in range(GROUPS):
        matches = [
            (sum(author.startswith(f"planted-{number}-") for author in group.authors), len(group.authors))
            for group in found.groups
        ]
        best = max(matches, default=(0, 0))
        yield best if best[0] else (0, 0)


def groups(posts):
    for pool_size, repeats in ((50, False), (100, False), (50, True)):
        random = np.random.default_rng(0)
        trials = [planted(posts, pool_size, repeats, random) for _ in range(TRIALS)]
        for loose in (False, True):
            pairs = [pair for trial in trials for pair in recovered(sociolect.find_bots(trial, loose=loose))]
            hits, found = np.sum(pairs, axis=0)
            print(
                f"Pool of {pool_size}{', drawn with repeats' * repeats}{', loose' * loose}: "
                f"precision {hits / max(found, 1):.3f}, recall {hits / (len(pairs) * MEMBERS):.3f}"
            )


def labelled(train, test, recipe):
    model = sociolect.Profiler(recipe).fit(train["text"], train["kind"], authors=train["author"])
    truth = test.unique("author", keep="first", maintain_order=True)["kind"].to_numpy()
    predicted = model.predict(test["text"], authors=test["author"])
    odds = model.predict_proba(test["text"], authors=test["author"])[:, list(model.classes_).index("bot")]
    print(
        f"{recipe}: accuracy {np.mean(predicted == truth):.2%}, own estimate {model.card_['accuracy']:.2%}, "
        f"AUC {roc_auc_score(truth == 'bot', odds):.4f}"
    )
    # Training is half bots, so at the base rate a bot is the likelier only above 1 - BASE_RATE.
    for name, flagged in (("as predicted", predicted == "bot"), ("if told the rate", odds > 1 - BASE_RATE)):
        recall, alarms = flagged[truth == "bot"].mean(), flagged[truth != "bot"].mean()
        precision = BASE_RATE * recall / (BASE_RATE * recall + (1 - BASE_RATE) * alarms)
        print(f"  at {BASE_RATE:.0%} bots, {name}: precision {precision:.1%}, recall {recall:.1%}")


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--only", choices=["score", "groups", "recipes"])
    arguments.add_argument("--recipes", nargs="+", default=["bots", "kosmajac-bots", "kosmajac-bots-ngrams"])
    arguments.add_argument("--dev", action="store_true", help="leave the test file unread")
    given = arguments.parse_args()
    train = corpus(given.data, "pan19-en", "train", *["dev"] * (not given.dev))
    test = corpus(given.data, "pan19-en", "dev" if given.dev else "test")
    unseen = pl.concat([train, test], how="diagonal_relaxed") if given.dev else test
    if given.only in (None, "score"):
        unlabelled(unseen)
    if given.only in (None, "groups"):
        groups(unseen)
    if given.only in (None, "recipes"):
        for recipe in given.recipes:
            labelled(train, test, recipe)


if __name__ == "__main__":
    main()
