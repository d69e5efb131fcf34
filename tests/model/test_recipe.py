import tomllib
from dataclasses import replace

import numpy as np
import pytest
from writers import Town

import sociolect
from sociolect import InputError
from sociolect.features.posts import Posts
from sociolect.model.recipe import Recipe, built_in

GOOD = '[views.w]\nstream = "words"\n[[members]]\nlearner = "svm"\nviews = ["w"]\n'


@pytest.mark.parametrize("name", built_in())
def test_a_built_in_recipe_survives_being_written(name):
    recipe = Recipe.of(name)
    assert recipe.description and Recipe.parse(tomllib.loads(recipe.to_toml()), name) == recipe


def test_a_file_as_windows_saves_it(tmp_path):
    (tmp_path / "mine.toml").write_bytes(GOOD.replace("\n", "\r\n").encode("utf-8-sig"))
    assert Recipe.of(tmp_path / "mine.toml") == replace(Recipe.of(tomllib.loads(GOOD)), name="mine")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format = 2\n" + GOOD, "Upgrade"),
        (GOOD + 'glbal = "idf"', "'glbal'.*global"),
        (GOOD + 'global = "best"', "'best'.*idf"),
        (GOOD + 'balanced = "yes"', "balanced"),
        (GOOD + "settings = { gamma = 1 }", "no setting 'gamma'"),
        (GOOD + 'select = "chi2"', "both select and top"),
        (GOOD.replace('"words"', '"words"\nngrams = [3, 1]'), "low to high"),
        (GOOD.replace('["w"]', '["x"]'), "no view 'x'"),
        (GOOD.replace('learner = "svm"', ""), "needs learner"),
        ("members = 3", "wrong form"),
        ("[views", "not TOML"),
        ("", "no \\[\\[members"),
    ],
)
def test_a_bad_recipe_says_what_is_wrong(text, message, tmp_path):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        Recipe.of(tmp_path / "mine.toml")


@pytest.mark.parametrize("groups", [{}, {"a1": "a", "a2": "a", "b1": "b", "b2": "b"}])
def test_a_member_within_groups_chooses_only_inside_them(groups):
    random, town = np.random.default_rng(0), Town(("a", "b", "a1", "a2", "b1", "b2"), marked=0.6)
    labels = ["a1", "a2", "b1", "b2"] * 100
    texts = [f"{town.text(label[0], random, 12)} {town.text(label, random, 2)}" for label in labels]
    member = {"learner": "svm", "views": ["w"], "norm": "l2", "within_groups": True}
    tables = {"views": {"w": {"stream": "words"}}, "members": [member], "blend": {"groups": groups}}
    model = sociolect.Profiler(tables).fit(texts, labels).model_
    scores = model.classifier().score(model.reading(Posts.of(texts))).scores.reshape(-1, 2, 2)
    np.testing.assert_allclose(scores.sum(axis=2), 0, atol=1e-4)
    own = scores[np.arange(400), np.tile([0, 0, 1, 1], 100)]
    assert np.mean(own.argmax(axis=1) == np.tile([0, 1], 200)) > 0.8
