"""The style views: their speed, the disputed Federalist essays, and the papers' recipes.

python benchmarks/style.py DATA speed|federalist|twitter|reddit|gender [--recipe NAME]...
"""

import re
from functools import partial

import numpy as np
import polars as pl
from common import corpus, parser, timed

import sociolect
from sociolect.features.posts import Posts
from sociolect.features.views import measures, symbols
from sociolect.ngrams.vocabulary import Vocabulary
from sociolect.text.english import FUNCTION_WORDS

PAPERS = ["hamotskyi", "hamotskyi-no-words", "winkens-similarity", "winkens-tfidf", "van-den-boom"]


def features(texts, dense=(), streams=()):
    posts = Posts.of(texts)
    for name in dense:
        measures(posts, name)
    for name in streams:
        Vocabulary.learn(symbols(posts, name).source, (1, 2), min_df=2)


def peer(texts):
    from sklearn.feature_extraction.text import CountVectorizer

    def function_words(text):
        return [word for word in re.findall(r"[\w']+", text) if word in FUNCTION_WORDS]

    CountVectorizer(tokenizer=function_words, token_pattern=None, ngram_range=(1, 2), min_df=2).fit_transform(
        texts
    )


def speed(data, _):
    texts = corpus(data, "reddit-l2", "all")["text"].to_list()
    plain = ["style", "articles", "readability", "word-diversity"], ["function-words", "shapes"]
    features(texts[:2000], *plain)  # loads the kernels; the spelling dictionary's loading is timed
    jobs = {
        "everything without tags": partial(
            features, dense=[*plain[0], "spelling"], streams=[*plain[1], "misspellings", "stems"]
        ),
        "without spelling and stems": partial(features, dense=plain[0], streams=plain[1]),
        "the style measures": partial(features, dense=["style"]),
        "function-word 1-2-grams": partial(features, streams=["function-words"]),
        "the same with CountVectorizer": peer,
    }
    megabytes = sum(len(text.encode()) for text in texts) / 1e6
    for name, job in jobs.items():
        seconds, _ = timed(partial(job, texts))
        print(f"{name:32} {megabytes:.1f} MB {seconds:6.2f} s {megabytes / seconds:6.1f} MB/s", flush=True)


def federalist(data, recipes):
    essays = corpus(data, "federalist", "all").drop_nulls("author")
    known, disputed = essays.filter(pl.col("status") != "disputed"), essays.filter(status="disputed")
    for recipe in recipes or ["style", "auto"]:
        for seed in range(3):
            model = sociolect.Profiler(recipe, seed=seed).fit(known["text"], known["author"])
            madison = np.asarray(model.predict(disputed["text"])) == "Madison"
            others = disputed["number"].filter(~madison).to_list()
            print(f"{recipe:8} seed {seed}: {madison.sum()} of {len(madison)} to Madison; not {others}")


def answers(recipe, train, test, target, per):
    """The true and the predicted label of each text or author of ``test``."""
    model = sociolect.Profiler(recipe, per=per)
    model.fit(train["text"], train[target], authors=train.get_column("author", default=None))
    predicted = model.predict(test["text"], authors=test["author"] if per == "author" else None)
    truth = test.unique("author", keep="first", maintain_order=True) if per == "author" else test
    return truth[target].to_list(), [label or "" for label in predicted]


def report(recipe, parts):
    from sklearn.metrics import accuracy_score, f1_score

    truth, predicted = (np.concatenate(side) for side in zip(*parts, strict=True))
    f1 = f1_score(truth, predicted, labels=np.unique(truth), average="macro")
    print(f"{recipe:20} accuracy {accuracy_score(truth, predicted):.2%}  macro F1 {f1:.2%}", flush=True)


def folds(name, per, data, recipes):
    posts = corpus(data, name, "all")
    for recipe in recipes or ["style", *PAPERS]:
        tests = [pl.col("fold") == fold for fold in posts["fold"].unique().sort()]
        report(recipe, [answers(recipe, posts.filter(~own), posts.filter(own), "l1", per) for own in tests])


def gender(data, recipes):
    train, test = (
        corpus(data, "pan19-en", *parts).filter(kind="human") for parts in (["train", "dev"], ["test"])
    )
    for recipe in recipes or ["kosmajac-gender", "style"]:
        report(recipe, [answers(recipe, train, test, "gender", "author")])


if __name__ == "__main__":
    parts = {
        "speed": speed,
        "federalist": federalist,
        "twitter": partial(folds, "winkens-twitter", "text"),
        "reddit": partial(folds, "reddit-l2", "author"),
        "gender": gender,
    }
    arguments = parser(__doc__)
    arguments.add_argument("part", choices=parts)
    arguments.add_argument("--recipe", action="append")
    given = arguments.parse_args()
    parts[given.part](given.data, given.recipe)
