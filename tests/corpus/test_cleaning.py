import random

import polars as pl
import pytest

from sociolect.corpus.duplicates import comparable, near_duplicates
from sociolect.corpus.plan import CLEANING
from sociolect.corpus.steps import cleaning
from sociolect.corpus.steps.funnel import WHO, Funnel

REWRITTEN = {
    "a &amp; b &amp;lt;3 &#233;&#xE9; &euro;": "a & b <3 éé €",
    "& gt ; Yet , thousands\\\\n\\\\nAnd a good number": "And a good number",
    "G\\u00fclen \\ud83d\\ude00 ca\\\\'t": "Gülen 😀 ca't",
    "&gt; theirs\n&gt;&gt; too\n\nmine": "mine",
    "> only theirs": None,
    "[quote=ann]theirs[/quote] [b]mine[/b]": "mine",
    "# Title\n***a*** **b** *c* ~~d~~ `e` >!f!< ^(g) h\\_i": "Title\na b c d e f g h_i",
    "[a (b)](https://w.example/A_(b))": "a (b) https://w.example/A_(b)",
    "[ c ] ( https : //d.example )": "c https : //d.example",
    "try\n```\nx = 1\n```\nthen<br><i>this</i>": "try\nthen\nthis",
    "@a @b @c @d hi @e": "@a @b hi @e",
}
KEPT = [
    "AT&T; you & not ;) ?a=1&copy=2",
    ">.< oops\n>:( no\n1 > 0",
    "2 * 3 * 4, f*** it, snake_case_name, #tag",
    "a <b and c> d <3 [sic] (really)",
    "C:\\new\\users",
    "@a @b hi  ",
]


def test_cleaning_rewrites_only_what_it_should():
    frame = pl.DataFrame({"text": [*REWRITTEN, *KEPT, None]})
    assert cleaning.clean(frame, CLEANING, Funnel())["text"].to_list() == [*REWRITTEN.values(), *KEPT, None]


@pytest.mark.parametrize(
    ("how", "dropped", "kept"),
    [
        ((["deleted"], [], 0), [None, " ", "[removed]"], ["[deleted] was here"]),
        ((["reposts"], [], 0), ["RT @a: hi"], ["START @a", None]),
        (
            (["templates"], [], 0),
            ["Just posted a photo", "I'm at Café https://t.co/x"],
            ["I'm at a loss", None],
        ),
        (([], ["Get (it)"], 0), ["now GET (IT)!"], ["get it", "Just posted a photo"]),
        (([], [], 5), ["@ann #tag four https://a.example", "cafe\u0301", None], ["@ann fives"]),
    ],
)
def test_dropping(how, dropped, kept):
    frame = pl.DataFrame({"text": dropped + kept}).with_columns(pl.lit(1, pl.UInt64).alias(WHO))
    assert cleaning.drop(frame, *how, Funnel())["text"].to_list() == kept


def test_near_duplicates_agree_with_exact_jaccard_similarity():
    chance = random.Random(0)
    words = ["".join(chance.choices("abcdefghij", k=5)) for _ in range(300)]
    originals = [chance.choices(words, k=25) for _ in range(40)]
    copies = [each[:kept] + chance.choices(words, k=25 - kept) for each in originals for kept in (24, 10)]
    texts = pl.Series([" ".join(each) for each in originals + copies])
    shingles = [{text[at : at + 5] for at in range(len(text) - 4)} for text in comparable(texts)]
    expected = [next(at for at, b in enumerate(shingles) if len(a & b) > 0.7 * len(a | b)) for a in shingles]
    assert near_duplicates(texts).tolist() == expected
    assert len(set(expected)) == 80


def test_texts_without_words_are_no_duplicates():
    assert near_duplicates(["", None, "https://a.example", "https://b.example"]).tolist() == [0, 1, 2, 3]
