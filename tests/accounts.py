"""Made-up accounts for the tests of behaviour: people who vary, and programs that do not."""

import random

import polars as pl

START = 1_600_000_000
WORDS = [
    a + b + c
    for a in "bdfgklmnprst"
    for b in ("a", "e", "io", "ou", "u")
    for c in ("l", "m", "nd", "rk", "st")
]


def sentence(chance, fewest=3, most=20):
    return " ".join(chance.choices(WORDS, k=chance.randint(fewest, most)))


def person(seed, posts=40):
    chance = random.Random(f"account {seed}")
    return [
        chance.choice(["", "", f"RT @u{chance.randrange(9999)}: ", f"@u{chance.randrange(9999)} "])
        + sentence(chance)
        + chance.choice(["", "", "!", f" #{chance.choice(WORDS)}", f" https://example.org/{chance.random()}"])
        for _ in range(posts)
    ]


def program(seed, posts=40):
    chance = random.Random(f"account {seed}")
    slogan = sentence(chance, 6, 6)
    return [f"{slogan}: {sentence(chance, 2, 2)} https://example.org/{chance.random()}" for _ in range(posts)]


def frame_of(accounts):
    """The posts of {author: texts} as a dump in time order. Accounts post at odd times, not at night."""
    chance = random.Random(0)
    rows = [
        (text, author, START // 86_400 * 86_400 + 86_400 * day + chance.randrange(1, 50_000))
        for author, texts in accounts.items()
        for day, text in enumerate(texts)
    ]
    frame = pl.DataFrame(rows, ["text", "author", "time"], orient="row")
    return frame.sort("time", maintain_order=True).with_columns(pl.from_epoch("time"))
