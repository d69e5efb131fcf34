"""The native-language recipes, ``kosmajac-gender`` and ``style``, from texts to a saved model."""

import random
import sys
from collections import Counter

import numpy as np
import pytest
from pipeline import needs_pipeline

import sociolect
from sociolect.model.recipe import Recipe
from sociolect.text import tags

NOUNS = ["garden", "river", "house", "train", "letter", "market", "window", "forest"]
FRAMES = {
    "calm": "We walked to the {} and looked at the {}, which was near a {}.",
    "loud": "WOW so many {}s!!! i definately love {} without {} :)",
}
TAGGED = ["hamotskyi", "hamotskyi-no-words", "winkens-similarity", "winkens-tfidf"]


def corpus(count, seed, frames=FRAMES):
    draw, labels = random.Random(seed), list(frames) * count
    return [frames[label].format(*draw.sample(NOUNS, 3)) for label in labels], labels


def small(name):
    """The recipe with few trees and folds, which is all that differs in time."""
    table = Recipe.of(name).to_table()
    blend = table.setdefault("blend", {})
    for part in (*table["members"], blend):
        if part.get("learner", part.get("stacker")) in ("random-forest", "gradient-boosting"):
            part["settings"] = {**part.get("settings", {}), "trees": 8, "leaf": 1}
    blend["folds"] = 2
    return table


@pytest.mark.parametrize(
    "name",
    ["style", "van-den-boom", "kosmajac-gender", *(pytest.param(n, marks=needs_pipeline) for n in TAGGED)],
)
def test_a_recipe_learns_saves_and_loads(name, tmp_path):
    (texts, labels), (new, truth) = corpus(20, 0), corpus(5, 1)
    model = sociolect.Profiler(small(name)).fit(texts, labels)
    model.save(tmp_path / "model")
    loaded = sociolect.load(tmp_path / "model")
    assert list(loaded.predict([*new, ""])) == [*truth, None]
    assert np.allclose(loaded.predict_proba(new), model.predict_proba(new))


@needs_pipeline
def test_each_text_is_tagged_once_over_folds_and_recipes(monkeypatch):
    tagged, run = Counter(), tags._Pipeline._run

    def counting(self, texts, *rest):
        tagged.update(texts)
        return run(self, texts, *rest)

    monkeypatch.setattr(tags._Pipeline, "_run", counting)
    texts, labels = corpus(12, 2, {label: "Once more: " + frame for label, frame in FRAMES.items()})
    sociolect.Profiler(small("hamotskyi")).fit(texts, labels)
    sociolect.Profiler(small("winkens-tfidf"), keep=["hashtags"]).fit(texts, labels).predict(texts)
    assert len(tagged) >= len(set(texts)) and set(tagged.values()) == {1}  # calibration adds excerpts


def test_style_is_blind_to_the_topic():
    model = sociolect.Profiler("style").fit(*corpus(20, 0))
    one, other = model.predict_proba(["We walked to the garden.", "We talked to the farmer."])
    assert np.array_equal(one, other)


def test_style_works_without_spacy_in_a_language_with_no_list(monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    monkeypatch.setattr(tags, "_pipeline", tags._Pipeline)
    nouns = [a + b + "ra" for a in "bdgkl" for b in "aeiou"]
    texts = [frame.format(noun) for noun in nouns for frame in ("{} isch gsi", "gsi {} isch")]
    model = sociolect.Profiler("style").fit(texts, ["a", "b"] * len(nouns))
    assert list(model.predict(["zora isch gsi", "gsi zora isch"])) == ["a", "b"]
    with pytest.raises(sociolect.InputError, match=r'pip install "\.\[tags\]"'):
        sociolect.Profiler("hamotskyi").fit(texts, ["a", "b"] * len(nouns))
