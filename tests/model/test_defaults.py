"""The nine defaults that keep a result true."""

import socket
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from writers import Town

import sociolect
from sociolect import Profiler
from sociolect.model.counting import training_side
from sociolect.model.dataset import datasets
from sociolect.model.evidence import Gate
from sociolect.model.folds import readers_of, side_of
from sociolect.model.members import fit_members, prepare
from sociolect.model.recipe import Recipe

TOWN = Town()


@pytest.fixture(scope="module")
def model():
    posts = TOWN.posts()
    return Profiler(per="text").fit(posts["text"], posts["label"], authors=posts["author"])


def test_1_splits_are_by_author():
    posts = Town(marked=0, personal=0.4).posts()  # only the writer can be learned, never the class
    by_author = Profiler(per="text").fit(posts["text"], posts["label"], authors=posts["author"])
    by_row = Profiler().fit(posts["text"], posts["label"])
    assert by_author.card_["accuracy"] < 0.55 < 0.9 < by_row.card_["accuracy"]


def test_1_groups_and_dev_rows_govern_the_estimate():
    posts = Town(marked=0, personal=0.4).posts()
    grouped = Profiler().fit(posts["text"], posts["label"], groups=posts["author"]).card_
    dev = posts["author"].str.contains("-[01]$")
    held = Profiler().fit(posts["text"], posts["label"], dev=dev).card_
    assert max(grouped["accuracy"], held["accuracy"]) < 0.6
    assert "group" in grouped["split"] and "dev" in held["split"] and held["held_out_rows"] == dev.sum()


def test_1_a_held_out_text_leaves_the_training_side_without_linking_authors():
    posts = Town(marked=0).posts(each=4)
    copied = posts.with_columns(text=pl.col("text").first().over("label"))
    both = pl.concat([posts.gather_every(4), copied])
    card = Profiler(per="text").fit(both["text"], both["label"], authors=both["author"]).card_
    assert card["dropped_copies"] > 0 and card["accuracy"] < 0.6 and card["held_out_rows"] == both.height


def test_1_a_shared_post_is_taken_out_of_an_authors_counts():
    texts = ["ka ti", "same old joke", "ka ti lo", "SAME old  joke", "lo ka", "ti lo"]
    (data,) = datasets(texts, {"y": list("aabbbb")}, authors=list("ppqqrr"))
    recipe = {"views": {"w": {"stream": "words"}}, "members": [{"learner": "nb", "views": ["w"]}]}
    views = prepare(data, Recipe.of(recipe)).views
    side = training_side(data, views, np.array([0, 2]), np.array([1]))
    counts = side.sides["w"].take(np.array([0])).to_dense()[0]
    assert [name for name, n in zip(views["w"].reader.vocabulary.names(), counts, strict=True) if n] == [
        "ka",
        "ti",
    ]
    assert side.dropped == 1


@pytest.mark.parametrize("recipe", ["svm", "auto"])
def test_1_held_out_rows_shape_neither_vocabulary_nor_weights(recipe):
    posts, probe = TOWN.posts(authors=4), TOWN.posts(authors=1, seed=5)["text"].to_list()
    held = np.flatnonzero(posts["author"].str.ends_with("0"))
    scores = []
    for frame, out in ((posts, held), (posts.filter(~posts["author"].str.ends_with("0")), held[:0])):
        (data,) = datasets(frame["text"], {"y": frame["label"]}, authors=frame["author"], per="text")
        prepared = prepare(data, Recipe.of(recipe).with_text(language="en"))
        side = side_of(prepared, Gate.of(prepared.posts, readers_of(prepared)), data.rows, out)
        new = type(prepared.posts).of(probe, settings=prepared.posts.settings)
        counts = {name: reader.count(new) for name, reader in readers_of(prepared).items()}
        scores.append([fitted.sum.scores(counts) for fitted in fit_members(prepared, side, 0)])
    np.testing.assert_allclose(*scores, rtol=1e-3, atol=1e-3)


def test_2_an_estimate_says_how_it_was_made(model):
    posts = TOWN.posts()
    assert "split by author" in model.card_["split"]
    by_row = Profiler().fit(posts["text"], posts["label"]).card_["split"]
    assert "split by row: new writers may score much lower" in by_row


@pytest.mark.parametrize("leak", ["#{}", "@{}", "https://{}.org/a", "https : //{}.org/a", "me@{}.org"])
def test_3_addresses_are_masked(leak):
    posts = Town(marked=0).posts()
    texts = [f"{text} {leak.format(label)}" for text, label in posts.select("text", "label").rows()]
    assert Profiler("svm").fit(texts, posts["label"]).card_["accuracy"] < 0.5
    kept = Profiler("svm", keep=["hashtags", "mentions", "urls", "emails"]).fit(texts, posts["label"])
    assert kept.card_["accuracy"] > 0.9


def test_3_spacing_around_punctuation_changes_nothing(model):
    a, b, c = TOWN.markers["north"][0], *TOWN.common[:2]
    np.testing.assert_array_equal(*model.predict_proba([f"{a}, {b} ({c})!", f"{a} , {b} ( {c} ) !"]))


def test_4_attribution_never_reads_quoted_text():
    random, posts = np.random.default_rng(3), Town(marked=0).posts(authors=1, each=40)
    quoting = [
        f"> {TOWN.text(label, random)}\n{text}" for text, label in posts.select("text", "label").rows()
    ]
    assert Profiler().fit(quoting, posts["author"], authors=posts["author"]).card_["accuracy"] < 0.55


def test_4_a_repost_is_no_evidence_about_a_text(model):
    text = " ".join(TOWN.markers["north"])
    assert model.predict([text, f"RT @someone: {text}", text], reposts=[False, False, True]).tolist() == [
        "north",
        None,
        None,
    ]


def test_5_probabilities_suit_the_amount_of_text():
    town = Town(marked=0.06)
    posts, new = town.posts(authors=25, each=25), town.posts(authors=20, each=25, seed=2)
    model = Profiler().fit(posts["text"], posts["label"], authors=posts["author"])
    assert model.predict_proba(new["text"], authors=new["author"]).max(axis=1).mean() > 0.85
    sure, right = (
        model.predict_proba(new["text"]).max(axis=1),
        model.predict(new["text"]) == new["label"].to_numpy(),
    )
    assert right.mean() < 0.7 and abs(sure.mean() - right.mean()) < 0.08


def test_6_no_evidence_gives_no_label():
    posts = TOWN.posts(authors=[12, 4, 4])
    model = Profiler().fit(posts["text"], posts["label"])
    empty = ["", None, "https://example.org", "😀😀", "привет мир", "xqzjw vvhx qqfyw zzxcj"]
    assert model.predict(empty).tolist() == [None] * 6
    np.testing.assert_allclose(model.predict_proba(empty), [[0.6, 0.2, 0.2]] * 6)
    assert model.score(empty, ["north"] * 6) == 0
    assert model.predict(empty, always_label=True).tolist() == ["north"] * 6


@pytest.mark.parametrize(
    "recipe",
    [
        "auto",
        "svm",
        {"views": {"w": {"stream": "words", "min_df": 1}}, "members": [{"learner": "nb", "views": ["w"]}]},
    ],
)
def test_7_a_model_holds_no_author_and_nothing_that_one_author_alone_wrote(recipe, tmp_path):
    posts = TOWN.posts().with_columns(
        text=pl.when(pl.col("author") == "writer-n1-0").then(pl.col("text") + " zyxwv").otherwise("text")
    )
    model = Profiler(recipe, per="text").fit(posts["text"], posts["label"], authors=posts["author"])
    model.save(tmp_path / "model")
    saved = (tmp_path / "model").read_bytes()
    for secret in ("zyxwv", "writer-n1", posts["text"][20]):
        assert secret.encode() not in saved and secret.encode("utf-32-le") not in saved
    for reader in model.model_.classifier().readers.values():
        assert not any("zy" in name for name in reader.vocabulary.names())
    assert model.card_["min_df_counts"] == "authors"


def test_7_without_authors_copies_count_once():
    posts = TOWN.posts()
    model = Profiler("svm").fit([*posts["text"], *["zyxwv ka"] * 5], [*posts["label"], *["north"] * 5])
    assert "zyxwv" not in model.model_.classifier().readers["words"].vocabulary.names()
    assert model.card_["min_df_counts"] == "distinct texts"


@pytest.mark.parametrize("each", [1, 25])
def test_8_the_model_is_the_same_at_any_thread_count(each, tmp_path):
    posts = TOWN.posts(authors=200 // each + 4, each=each)
    for threads in (1, 3):
        model = Profiler(threads=threads).fit(posts["text"], posts["label"], authors=posts["author"])
        model.save(tmp_path / str(threads))
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()


def test_9_no_text_leaves_the_machine_and_no_model_ships(cli, monkeypatch):
    monkeypatch.setattr(socket, "socket", lambda *_, **__: pytest.fail("a socket was opened"))
    TOWN.posts().write_csv("posts.csv")
    assert cli("train", "posts.csv", "--target", "label", "-o", "model").status == 0
    assert cli("predict", "model", "posts.csv").status == 0
    assert not list(Path(sociolect.__file__).parent.rglob("*.sociolect"))
