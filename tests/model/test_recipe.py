import tomllib
from dataclasses import replace

import pytest

from sociolect import InputError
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
