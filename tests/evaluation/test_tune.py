import json

import numpy as np
import pytest
from villages import villages

from sociolect.evaluation.sample import Sample
from sociolect.evaluation.splitting import plans
from sociolect.evaluation.tune import divided
from sociolect.model.recipe import Recipe

pytest.importorskip("optuna", reason='Install it with: pip install ".[tune]"')
POSTS = villages(10, 4, noise=0.5)
TUNE = ["tune", "posts.csv", "--target", "village", "--per", "text", "-o", "best.toml"]


def test_the_recipe_is_no_worse_than_auto_and_trains(cli):
    POSTS.write_csv("posts.csv")
    found = json.loads(cli(*TUNE, "--budget", 1000, "--trials", 8, "--json", "--report", "tune.html").out)
    assert (
        found["search_score"]
        == max(trial["score"] for trial in found["trials"])
        >= found["auto_search_score"]
    )
    assert len(found["trials"]) == 10
    assert found["interval"][0] <= found["estimate"] <= found["interval"][1]
    assert "did not see" in Recipe.of("best.toml").description
    assert cli("train", "posts.csv", "--target", "village", "--recipe", "best.toml", "-o", "m").status == 0


def test_with_no_time_to_search_it_writes_auto_and_says_so(cli):
    POSTS.write_csv("posts.csv")
    assert "no time to search" in cli(*TUNE, "--budget", 0.001).out
    assert Recipe.of("best.toml").members == Recipe.of("auto").members


@pytest.mark.parametrize(
    "how",
    [
        {},
        {"groups": POSTS["forum"]},
        {"groups": ["a", "b", "c", "d"] * 30},
        {"test": POSTS["fold"] == "0", "folds": 0},
    ],
    ids=["folds", "two groups", "four groups", "dev"],
)
def test_the_search_never_meets_the_authors_of_the_estimate(how):
    (plan,) = plans(Sample.of(POSTS["text"], POSTS["village"], POSTS["author"], per="text", **how), 0)
    guiding, unseen = divided(plan.rows.targets[0], plan.splits, 0)
    met = np.concatenate([rows for split in guiding for rows in (split.train, split.test)])
    hidden = np.concatenate([split.test for split in unseen])
    assert len(hidden) and not set(POSTS["author"].gather(met)) & set(POSTS["author"].gather(hidden))
