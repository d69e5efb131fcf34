"""Small generated dialects, and models of them that the tests of explanations share."""

import random
from functools import cache

import polars as pl

import sociolect
from sociolect.model.recipe import Recipe

MARKS = {
    "north": ["bairn", "lassie", "café", "שלום", "東京", "whilst"],
    "south": ["howdy", "fixing", "mañana", "مرحبا", "大阪", "among"],
    "west": ["hella", "stoked", "naïve", "привет", "京都", "upon"],
}
COMMON_TEXT = "the a of and we you is to it was house road water day people work good runing , . ! @ann"
ORIGINS = {"north": "old", "south": "new", "west": "new"}


@cache
def table(authors=18, posts=24, seed=0):
    """Each author has a region; a third of the posts are reposts, and those of the north have links."""
    rng, rows = random.Random(seed), []
    for author in range(authors):
        region = list(MARKS)[author % 3]
        for post in range(posts):
            words = rng.choices(COMMON_TEXT.split(), k=rng.randint(4, 12)) + rng.choices(MARKS[region], k=2)
            rng.shuffle(words)
            text = " ".join(words).capitalize() + " https://example.org/x" * (region == "north" and post % 2)
            text = f"RT @bo: {region}ern news {rng.randrange(10**6)}" if post % 3 == 0 else text
            rows.append({"text": text, "author": f"{region}{author}", "region": region})
    rng.shuffle(rows)
    return pl.DataFrame(rows).with_columns(origin=pl.col("region").replace(ORIGINS))


def recipe(*members, text=None, **blend):
    """Each member is a learner, then the streams or ``measure:NAME`` that it reads."""
    names = {name for _, *names in members for name in names}
    views = {
        name: {"measure": name[8:]} if name.startswith("measure:") else {"stream": name, "ngrams": [1, 3]}
        for name in sorted(names)
    }
    listed = [
        {"learner": learner, "views": own, "local": "log", "global": "idf_smooth", "norm": "l2"}
        | ({"settings": {"trees": 10}} if learner == "random-forest" else {})
        for learner, *own in members
    ]
    tables = {"format": 1, "description": "A test.", "views": views, "members": listed}
    return Recipe.of(tables | {"text": {"language": "en", **(text or {})}, "blend": {"folds": 2, **blend}})


def fitted(how="auto", targets=("region",), per="author"):
    data = table()
    return sociolect.Profiler(how, per=per).fit(data["text"], data.select(targets), authors=data["author"])


@cache
def model(kind="author"):
    return {
        "author": lambda: fitted(),
        "text": lambda: fitted(per="text"),
        "nested": lambda: fitted(targets=("region", "origin")),
        "masked": lambda: fitted(recipe(("ridge", "chars", "tokens"), text={"mask_content": True})),
        "forest": lambda: fitted(recipe(("random-forest", "words", "measure:behaviour"))),
        "stack": lambda: fitted(recipe(("svm", "words"), ("svm", "chars"), stacker="logistic"), per="text"),
    }[kind]()


def posts_by(author, data=None):
    return (table() if data is None else data).filter(author=author)["text"].to_list()
