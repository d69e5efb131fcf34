import json

import numpy as np
import polars as pl
import pytest
from villages import villages

import sociolect
from sociolect.evaluation.sample import Sample
from sociolect.evaluation.splitting import plans
from sociolect.evaluation.variants import parse_vary, variants
from sociolect.model.recipe import Recipe
from sociolect.ngrams.vocabulary import Vocabulary
from sociolect.stats.corrections import holm

TRAIN, TEST = villages(noise=0.5), villages(4, seed=1, prefix="t", noise=0.5)
BY_AUTHOR = {"authors": TRAIN["author"], "per": "text", "folds": 3}


def test_shared_work_gives_the_scores_of_separate_runs(monkeypatch):
    vary, counted, learn = {"global": ["none", "mi"], "learner": ["nb", "svm"]}, [], Vocabulary.learn
    monkeypatch.setattr(Vocabulary, "learn", lambda *given, **how: counted.append(1) or learn(*given, **how))
    result = sociolect.compare(
        TRAIN["text"], TRAIN["village"], recipes=["kosmajac-lid"], vary=vary, **BY_AUTHOR
    )
    assert len(counted) == 2
    systems = variants({"lid": Recipe.of("kosmajac-lid")}, parse_vary(vary))
    for entry, system in zip(result.entries, systems, strict=True):
        alone = sociolect.evaluate(TRAIN["text"], TRAIN["village"], recipe=system.recipe, **BY_AUTHOR)
        assert entry.folds.score == pytest.approx(alone.macro_f1)
        assert entry.folds.fold_scores == pytest.approx(alone.targets[0].fold_scores)
    first, second = "global=none learner=nb", "global=none learner=svm"
    assert [entry.baseline for entry in result.entries] == [None, first, first, second]


def test_tests_are_corrected_and_only_real_gaps_pass():
    true = np.array(["a", "b"] * 100)
    given = {
        name: np.where(np.arange(200) < wrong, "c", true)
        for name, wrong in {"x": 40, "y": 34, "z": 0, "w": 90}.items()
    }
    result = sociolect.compare([""] * 200, true, predictions=given, metric="accuracy")
    tested = [entry.test for entry in result.entries[1:]]
    assert [own.verdict for own in tested] == ["better", "better", "worse"]
    assert [own.mcnemar_adjusted for own in tested] == pytest.approx(holm([2**-5, 2**-39, 2**-49]))
    assert tested[1].difference_interval[0] < tested[1].difference == pytest.approx(0.2)
    again = sociolect.compare(
        [""] * 200, true, predictions={"x": given["x"], "y": given["y"], "same": given["y"]}
    )
    assert [entry.test.verdict for entry in again.entries] == [None, None, None]


def test_the_papers_tables_take_one_command():
    assert len(variants({"": Recipe.of("kosmajac-lid")}, parse_vary(["global=thesis", "learner"]))) == 54
    systems = variants({"": Recipe.of("sanchez-perez")}, parse_vary(["features", "mask-names"]))
    sets = [system.settings["features"] for system in systems[::2]]
    assert sets[:3] == ["words:1", "words:2", "chars:3"]
    assert sets[8:11] == ["words:1-2", "words:1-2+chars:3", "words:1-2+chars:3-4"]
    assert (len(sets), [system.recipe.text.mask_names for system in systems[:2]]) == (15, [False, True])


def test_feature_counts_are_those_of_the_training_side():
    posts, recipe = pl.concat([TRAIN, TEST]), Recipe.of("sanchez-perez")
    marks = np.arange(len(posts)) >= len(TRAIN)
    result = sociolect.compare(
        posts["text"],
        posts["village"],
        recipes=[recipe],
        vary=["features=words:1,words:2,words:1-2"],
        test=marks,
        folds=0,
    )
    words, pairs, both = (entry.features for entry in result.entries)
    assert words == (TRAIN["text"].str.split(" ").explode().value_counts()["count"] >= 5).sum()
    assert both == words + pairs


def test_authors_of_the_test_file_are_not_trained_on():
    test = np.arange(len(TRAIN)) % 6 == 0
    (plan,) = plans(
        Sample.of(TRAIN["text"], TRAIN["village"], TRAIN["author"], folds=0, test=test, per="text"), 0
    )
    assert sorted(np.concatenate([split.test for split in plan.splits])) == list(np.flatnonzero(test))
    for split in plan.splits:
        assert not set(TRAIN["author"].gather(split.train)) & set(TRAIN["author"].gather(split.test))
    assert "both sides of a split: 24" in next(plan.warnings())


def test_every_kind_of_output(cli, tmp_path):
    TRAIN.write_csv("train.csv")
    TEST.write_csv("test.csv")
    TEST.select(prediction="village").write_csv("gold_run.csv")
    how = [
        "compare",
        "train.csv",
        "--target",
        "village",
        "--test",
        "test.csv",
        "--folds",
        2,
        "--recipe",
        "kosmajac-lid",
    ]
    found = json.loads(
        cli(*how, "--predictions", "gold_run.csv", "--json", "-o", "all.csv", "--report", "c.html").out
    )
    ours, theirs = found["systems"]
    assert (theirs["test"]["score"], theirs["folds"], theirs["baseline"]) == (1, None, "kosmajac-lid")
    assert len(ours["folds"]["fold_scores"]) == 2
    assert pl.read_csv("all.csv")["on"].to_list() == ["folds", "test", "test"]
    assert "Differences for village" in (tmp_path / "c.html").read_text("utf-8")
    grid = [*how, "--vary", "global=none,idf_p", "--vary", "alpha=0.1,1"]
    assert cli(*grid, "--markdown", "-o", "t.tex").out.startswith("| global | alpha=0.1 | alpha=1 |")
    latex = (tmp_path / "t.tex").read_text("utf-8")
    assert "idf\\_p & " in latex and latex.isascii()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--vary", "global=nope"], "no global weight 'nope'"),
        (["--vary", "c"], "Give the values"),
        (["--vary", "depth=1,2"], "no setting 'depth'"),
        (["--vary", "chars.ngrams=x,y"], "no range"),
        (["--vary", "c=1"], "at least 2 systems"),
        (["--recipe", "auto", "--vary", "learner"], "one learner"),
        (["--metric", "auc"], "no metric"),
        (["-o", "posts.csv"], "also an input"),
    ],
)
def test_bad_usage_gets_a_message(cli, arguments, message):
    TRAIN.write_csv("posts.csv")
    done = cli("compare", "posts.csv", "--target", "village", *arguments)
    assert (done.status, done.out) == (2, "")
    assert message in done.err
