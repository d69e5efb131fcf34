import json
import math
import random
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest
from browser import open_page  # noqa: F401
from polars.testing import assert_frame_equal

import sociolect
from sociolect.authors import profile as whole
from sociolect.authors import profile_rows, profile_tally
from sociolect.authors.profile import grouped, profile_batches
from sociolect.authors.profile_rows import LEAST_KEYNESS, finish
from sociolect.authors.profile_tally import Totals, tally
from sociolect.corpus import spill
from sociolect.features.posts import Posts, TextSettings
from sociolect.features.views import measures

SENTENCE = "the people think that this weather is really good and we should go there with them"
SHARED = SENTENCE.split()
OWN = {"ann": ["tulips", "Canals!"], "bob": ["engines", "OIL,"], "cat": ["violins"], "dan": ["harbour."]}
TEAMS = {"ann": "north", "bob": "north", "cat": "south", "dan": "south"}


@pytest.fixture(scope="module")
def posts():
    draw = random.Random(0)
    authors = [*OWN, *draw.choices(list(OWN), k=116)]
    texts = [" ".join(draw.choices(SHARED, k=14) + draw.choices(OWN[author], k=2)) for author in authors]
    return pl.DataFrame({"text": texts, "author": authors, "team": [TEAMS[author] for author in authors]})


def test_measures_are_those_that_the_classifiers_read(posts):
    table = sociolect.profile(posts["text"], authors=posts["author"]).table()
    assert table["author"].to_list() == list(OWN)
    assert table["posts"].to_list() == [posts["author"].to_list().count(author) for author in OWN]
    owners = np.array([list(OWN).index(author) for author in posts["author"]])
    rows = Posts.of(posts["text"].to_list(), owners, settings=TextSettings(language="en"))
    for name in ("style", "word-diversity"):
        made = measures(rows, name)
        assert np.allclose(table[list(made.names)].to_numpy(), made.values, rtol=1e-5)
    assert np.allclose(table["readability"], measures(rows, "readability").values[:, 0], rtol=1e-5)


def test_distinctive_words_equal_a_slow_log_likelihood(posts):
    uses = {author: Counter() for author in OWN}
    for text, author, _ in posts.rows():
        uses[author].update(word.strip("!,.") for word in text.lower().split())
    everyone, expected = sum(uses.values(), Counter()), []
    for own in uses.values():
        keyness, share = {}, own.total() / everyone.total()
        for word, count in own.items():
            cells = (count, share * everyone[word]), (everyone[word] - count, (1 - share) * everyone[word])
            if count > cells[0][1]:
                keyness[word] = 2 * sum(seen * math.log(seen / due) for seen, due in cells if seen)
        ranked = sorted(keyness, key=lambda word: (-keyness[word], word))
        expected.append([word for word in ranked if keyness[word] >= LEAST_KEYNESS])
    table = sociolect.profile(posts["text"], authors=posts["author"]).table()
    assert table["distinctive_words"].to_list() == expected and expected[2] == ["violins"]


def test_one_authors_pet_word_is_not_the_groups(posts):
    texts = posts["text"] + posts["team"].replace_strict({"north": " snow", "south": " sun"})
    table = sociolect.profile(texts, posts["team"], authors=posts["author"]).table()
    assert table.select("team", "authors", "distinctive_words").rows() == [
        ("north", 2, ["snow"]),
        ("south", 2, ["sun"]),
    ]
    assert "violins" in sociolect.profile(texts, posts["team"]).table()["distinctive_words"][1]


@pytest.mark.parametrize("by", ["author", "team"])
def test_a_spilled_stream_gives_the_same_rows(posts, by, monkeypatch):
    expected = profile_batches([grouped(posts, by)], by).table()
    for module, limit in ((spill, "HELD_BYTES"), (spill, "FRAME_BYTES"), (profile_tally, "FRAME_BYTES")):
        monkeypatch.setattr(module, limit, 5000)
    monkeypatch.setattr(profile_tally, "_SLICE_BYTES", 1500)
    monkeypatch.setattr(profile_rows, "_SLICE_ENTRIES", 50)
    monkeypatch.setattr(whole, "MOST_KEPT", 1)
    written = []
    result = profile_batches((grouped(part, by) for part in posts.iter_slices(25)), by, write=written.append)
    assert_frame_equal(pl.concat(written), expected)
    assert (result.groups, result.posts) == (expected.height, posts.height)
    assert result.table()["words"].to_list() == [expected["words"].max()]


def test_the_steps_run_on_shards_in_any_order(posts):
    shards = [tally(part) for part in spill.numbered(grouped(posts, "author").iter_slices(50))][::-1]
    totals = Totals.summed(list(map(Totals.of, shards)))
    rows = finish(pl.concat(shards), totals, 10).sort(spill.POSITION).drop(spill.POSITION, "authors")
    assert_frame_equal(rows, sociolect.profile(posts["text"], posts["author"].to_list()).table())


def test_languages_reposts_and_rows_with_nothing_to_read():
    spanish, english = "Hoy hace muy buen tiempo en la ciudad y vamos al parque.", "What a lovely day it is."
    rows = [
        ("007", spanish, False),
        ("007", english, False),
        ("007", "Dit is een bericht van iemand anders, niet van mij.", True),
        ("NA", "RT @bob: " + english, False),
        ("NA", None, None),
        ("fi", "Tänään on todella kaunis päivä ja menemme ulos \ud800", False),
        (None, english, False),
    ]
    authors, texts, reposts = (pd.Series(c, range(70, 0, -10), object) for c in zip(*rows, strict=True))
    result = sociolect.profile(texts, authors=authors, reposts=reposts)
    table = result.table()
    assert table.select("author", "posts", "reposts", "words", "languages").rows() == [
        ("007", 3, 1, 18, ["es", "en"]),
        ("NA", 2, 1, 0, []),
        ("fi", 1, 0, 8, ["fi"]),
    ]
    assert table["readability"].is_null().to_list() == [False, True, True]
    assert table["function_words"].is_null().to_list() == [False, True, False]
    assert result.ungrouped == 1 and "were left out: 1" in result._repr_html_()


def test_decomposed_accents_and_a_final_line_break_change_nothing():
    assert_frame_equal(*(sociolect.profile([text]).table() for text in ("Un café.", "Un cafe\u0301.\r\n")))


@pytest.mark.parametrize("texts", [[""], ["🙂", "http://a.io"], ["one"]])
def test_a_corpus_of_almost_nothing(texts):
    result = sociolect.profile(texts, authors=range(len(texts)))
    assert result.table()["distinctive_words"].to_list() == [[]] * len(texts)
    assert "under 100 words" in result._repr_html_()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"texts": []}, "no texts"),
        ({"texts": ["a"], "by": [None]}, "No text has a value"),
        ({"texts": ["a"], "by": ["x", "y"]}, "1 texts but 2 groups"),
        ({"texts": ["a"], "reposts": ["maybe"]}, "true or false"),
        ({"texts": ["a"], "words": -1}, "0 or more"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(sociolect.InputError, match=message):
        sociolect.profile(**arguments)


def test_the_command_writes_a_table_and_keeps_the_users_column(cli, posts, tmp_path):
    posts.rename({"team": "language", "author": "User"}).write_csv("posts.csv")
    done = cli("profile", "posts.csv", "--author", "user", "-o", "out.csv", "--json", "--words", 1)
    assert done.status == 0 and json.loads(done.out)["groups"] == 4
    assert pl.read_csv("out.csv")["User", "distinctive_words"].row(2) == ("cat", '["violins"]')
    done = cli("profile", "posts.csv", "--by", "language", "-o", "-")
    assert done.out.startswith("input_language,posts,") and len(done.out.splitlines()) == 3
    done = cli("profile", "posts.csv")
    assert "all texts" in done.out and "no author column" in done.err
    done = cli("profile", "posts.csv", "--by", "tema", "-o", "bad.csv")
    assert done.status == 2 and "no column 'tema'" in done.err and not (tmp_path / "bad.csv").exists()


def test_the_report_shows_style_by_group_and_keeps_names_as_text(cli, posts, tmp_path, open_page):  # noqa: F811
    name = "</style><script>alert(1)</script>"
    posts.with_columns(pl.col("author").replace("ann", name)).write_csv("posts.csv")
    assert cli("profile", "posts.csv", "--report", "report.html").status == 0
    with open_page(tmp_path / "report.html") as page:
        text = page.inner_text("body")
    assert name in text and "Style by author" in text and "violins" in text
