import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from writers import Town

from sociolect import InputError, Profiler

TOWN = Town()
POSTS, NEW = TOWN.posts(), TOWN.posts(seed=2)


@pytest.fixture(scope="module")
def model():
    return Profiler().fit(POSTS["text"], POSTS["label"])


def test_learns_and_its_probabilities_agree_with_its_labels(model):
    probabilities = model.predict_proba(NEW["text"])
    assert model.score(NEW["text"], NEW["label"]) > 0.9
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert (model.classes_[probabilities.argmax(axis=1)] == model.predict(NEW["text"])).all()


def test_a_texts_answer_does_not_depend_on_its_batch(model):
    texts = NEW["text"].to_list()[:5]
    alone = np.vstack([model.predict_proba([text]) for text in texts])
    np.testing.assert_allclose(model.predict_proba(texts * 2000)[-5:], alone, atol=1e-6)
    with ThreadPoolExecutor(4) as pool:
        together = np.vstack(list(pool.map(lambda text: model.predict_proba([text]), texts * 40)))
    np.testing.assert_array_equal(together[-5:], alone)
    assert model.predict([]).shape == (0,) and model.predict_proba([]).shape == (0, 3)


def test_works_with_scikit_learn():
    texts, labels = POSTS["text"].to_list(), [len(label) * 7 + ord(label[0]) for label in POSTS["label"]]
    assert is_classifier(Profiler()) and clone(Profiler("svm", seed=3)).get_params()["seed"] == 3
    pipeline = make_pipeline(FunctionTransformer(lambda texts: [text.upper() for text in texts]), Profiler())
    search = GridSearchCV(pipeline, {"profiler__recipe": ["svm", "auto"]}, cv=2, scoring="f1_macro").fit(
        texts, labels
    )
    assert search.best_score_ > 0.85 and search.predict(texts[:1]).tolist() == labels[:1]
    assert cross_val_score(Profiler("svm"), texts, labels, cv=2, scoring="neg_log_loss").min() > -0.5
    with pytest.raises(NotFittedError):
        Profiler().predict(texts)


def test_survives_pickling_for_worker_processes(model):
    expected = model.predict_proba(NEW["text"])
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(NEW["text"]), expected)


def test_columns_are_read_by_position(model):
    frame = pd.DataFrame(POSTS.to_dict(as_series=False), index=np.arange(POSTS.height)[::-1] * 3)
    again = Profiler().fit(frame["text"], frame["label"])
    np.testing.assert_array_equal(
        again.predict_proba(NEW["text"].to_numpy()), model.predict_proba(NEW["text"])
    )


def test_the_unit_follows_the_data():
    def unit(labels, authors):
        return Profiler("svm").fit(POSTS["text"], labels, authors=authors).card_["unit"]

    assert unit(POSTS["label"], POSTS["author"]) == "author"
    assert unit(POSTS["author"], POSTS["author"]) == "text"
    assert unit(POSTS["label"], range(POSTS.height)) == "text"
    assert unit(POSTS["label"], np.arange(POSTS.height) % 7) == "text"


def test_a_model_of_authors_answers_in_order_of_appearance():
    model = Profiler().fit(POSTS["text"], POSTS["label"], authors=POSTS["author"])
    mixed = NEW.sample(fraction=1, shuffle=True, seed=0)
    expected = mixed.unique("author", maintain_order=True)["label"].to_list()
    assert model.predict(mixed["text"], authors=mixed["author"]).tolist() == expected
    assert len(model.predict(mixed["text"])) == mixed.height


@pytest.mark.parametrize(
    ("labels", "authors", "message"),
    [
        (["a"] * 6, None, "only the class 'a'"),
        (list("aaabbb"), list("pqrsss"), "only one author: b"),
        (list("aaaaab"), None, "only one distinct text: b"),
        (list("pqrstu"), list("pqrstu"), "only one distinct text: p, q, r"),
        (list("aab"), None, "6 texts but 3 labels"),
        ([None] * 6, None, "no label"),
    ],
)
def test_says_what_the_classes_need(labels, authors, message):
    with pytest.raises(InputError, match=message):
        Profiler().fit(POSTS["text"][:6], labels, authors=authors)


def test_the_smallest_possible_data_trains():
    model = Profiler().fit(["colour me", "colour you", "color me", "color you"], ["gb", "gb", "us", "us"])
    assert model.predict_proba(["colour"]).max() < 0.95


def test_a_rare_class_is_found_and_not_overstated():
    town = Town(("many", "few"), marked=0.4)
    posts, new = (town.posts(authors=[2000, 20], each=1, seed=seed) for seed in (1, 2))
    model = Profiler().fit(posts["text"], posts["label"])
    assert (model.predict(new["text"][-20:]) == "few").mean() > 0.7
    assert 0.005 < model.predict_proba(new["text"])[:, 0].mean() < 0.02


def test_sample_weights_count():
    wrong = POSTS["label"].shift(80).fill_null("west")
    both = pl.concat([POSTS, TOWN.posts(seed=9).with_columns(label=wrong)])
    for weights, least, most in (([1, 0.01], 0.85, 1), ([0.01, 1], 0, 0.15)):
        model = Profiler().fit(both["text"], both["label"], sample_weight=np.repeat(weights, POSTS.height))
        assert least <= model.score(NEW["text"], NEW["label"]) <= most


def test_only_limits_the_labels(model):
    assert set(model.predict(NEW["text"], only=["north", "west"])) == {"north", "west"}
    np.testing.assert_allclose(
        model.predict_proba(NEW["text"], only=["north", "west"])[:, [0, 2]].sum(axis=1), 1
    )
    with pytest.raises(InputError, match="no label east"):
        model.predict(NEW["text"], only=["east"])


def test_open_set_rejects_a_class_never_seen():
    town = Town(("a", "b", "c", "d", "e"), marked=0.45)
    posts, new = town.posts(authors=[8, 8, 8, 8, 0]), town.posts(seed=2)
    model = Profiler().fit(posts["text"], posts["label"])
    rejected, unseen = model.predict(new["text"], open_set=True) == None, (new["label"] == "e").to_numpy()  # noqa: E711
    assert rejected[unseen].mean() > 0.7 and rejected[~unseen].mean() < 0.1


def test_several_labels_for_a_text():
    random = np.random.default_rng(0)
    sets = [["north"], ["south"], ["north", "south"], ["west"]] * 60 + [["south", "west"]]
    texts = [" ".join(TOWN.text(label, random, 14) for label in labels) for labels in sets]
    model = Profiler().fit(texts, sets)
    assert model.predict(texts[:4]).tolist() == sets[:4]
    assert (model.predict_proba(texts[2:3]) > 0.5).tolist() == [[True, True, False]]
    joined = Profiler(separator="+").fit(texts, ["+".join(labels) for labels in sets])
    np.testing.assert_array_equal(joined.predict_proba(texts), model.predict_proba(texts))


def test_nested_targets_agree():
    town = Town(("nl", "de", "fr", "en"), marked=0.1)
    family = {"nl": "germanic", "de": "germanic", "fr": "romance", "en": "native"}
    posts = town.posts().with_columns(family=pl.col("label").replace(family), native=pl.col("label") == "en")
    model = Profiler().fit(posts["text"], posts.select("native", "family", "label"))
    new = town.posts(seed=2)["text"]
    answers, shares = model.predict(new), model.predict_proba(new)
    assert [family[label] for label in answers["label"]] == answers["family"].tolist()
    assert ((answers["label"] == "en") == answers["native"]).all()
    np.testing.assert_allclose(shares["family"][:, 0], shares["label"][:, [0, 3]].sum(axis=1))


def test_traits_share_counts_and_may_be_missing():
    mood = [None if row % 5 == 0 else ("glad", "sad")[row % 2] for row in range(POSTS.height)]
    texts = [f"{text} {('hooray', 'alas')[row % 2]}" for row, text in enumerate(POSTS["text"])]
    model = Profiler().fit(texts, {"label": POSTS["label"], "mood": mood})
    first, second = model.model_.classifiers
    assert first.readers["chars"] is second.readers["chars"]
    assert model.card_["mood"]["rows"] == POSTS.height * 4 // 5
    assert model.predict(texts[:2])["mood"].tolist() == ["glad", "sad"]
