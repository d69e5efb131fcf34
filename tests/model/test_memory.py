from pathlib import Path

import numpy as np
import pytest
from writers import Town

import sociolect
from sociolect.features.posts import Posts
from sociolect.features.views import symbols
from sociolect.model import memory
from sociolect.model.dataset import datasets
from sociolect.model.recipe import Recipe, View
from sociolect.ngrams.vocabulary import Vocabulary

POSTS = Town(personal=0.3).posts(authors=30, each=20)


def test_a_sample_foretells_the_size_of_the_counts():
    posts, view = Posts.of(POSTS["text"].shuffle(seed=0).to_list()), View("chars", ngrams=(1, 5))
    counts = Vocabulary.learn(symbols(posts, "chars").source, (1, 5), min_df=2)[1]
    size = memory._size(posts.take(np.arange(len(posts) // 4)), view, 4)
    assert size.entries == pytest.approx(len(counts.data), rel=0.1)
    assert 0.8 * counts.width < size.features < 2 * counts.width


def test_a_tight_limit_fits_one_fold_at_a_time_and_gives_the_same_model(monkeypatch):
    monkeypatch.setattr(memory, "_in_use", lambda: 1e8)
    monkeypatch.setattr(memory, "thread_count", lambda: 2)
    targets, recipe = datasets(POSTS["text"], {"label": POSTS["label"]}), Recipe.of("auto")
    peak = memory.estimate(targets, recipe)
    assert [memory.fits_at_once(targets, recipe, peak(jobs)) for jobs in (1, 2)] == [1, 2]
    tight, free = (
        sociolect.Profiler(memory=size).fit(POSTS["text"], POSTS["label"])
        for size in (peak(1) / 1e9 + 1e-6, None)
    )
    np.testing.assert_array_equal(tight.predict_proba(POSTS["text"]), free.predict_proba(POSTS["text"]))


def test_too_little_memory_is_refused_before_counting(monkeypatch):
    monkeypatch.setattr("sociolect.model.fitting.prepare", None)
    with pytest.raises(sociolect.InputError, match=r"need about \d+\.\d GB.*0\.1 GB.*--memory.*min_df"):
        sociolect.Profiler(memory="100MB").fit(POSTS["text"], POSTS["label"])


@pytest.mark.parametrize(("size", "message"), [("50MB", "rows read so far"), ("plenty", "such as 4GB")])
def test_the_command_refuses_early(cli, size, message):
    POSTS.write_csv("posts.csv")
    outcome = cli("train", "posts.csv", "--target", "label", "-o", "model", "--memory", size)
    assert outcome.status == 2 and message in outcome.err and not Path("model").exists()
