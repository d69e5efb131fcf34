import json

import numpy as np
import polars as pl
import pytest
from sklearn import metrics
from villages import villages

import sociolect
from sociolect import InputError
from sociolect.evaluation.sample import Sample
from sociolect.evaluation.splitting import plans

WORDS = {"views": {"words": {"stream": "words"}}, "members": [{"learner": "nb", "views": ["words"]}]}
TRAIN, TEST = villages(noise=0.5), villages(4, seed=1, prefix="t", noise=0.5)


@pytest.fixture(scope="module")
def model():
    return sociolect.Profiler(WORDS, per="text").fit(TRAIN["text"], TRAIN["village"], authors=TRAIN["author"])


def cross_validate(posts=TRAIN, target="village", **how):
    how = {"recipe": WORDS, "authors": posts["author"], "folds": 3, **how}
    return sociolect.evaluate(posts["text"], posts[target], **how)


def test_figures_of_a_model_match_scikit_learn(model):
    result = sociolect.evaluate(
        TEST["text"], TEST["village"], model=model, authors=TEST["author"], label="hill"
    )
    true, ours, chances = (
        TEST["village"].to_numpy(),
        model.predict(TEST["text"]),
        model.predict_proba(TEST["text"]),
    )
    assert 0.5 < result.accuracy < 1
    assert result.accuracy == pytest.approx(metrics.accuracy_score(true, ours))
    assert result.macro_f1 == pytest.approx(metrics.f1_score(true, ours, average="macro"))
    assert result.log_loss == pytest.approx(metrics.log_loss(true, chances), abs=1e-5)
    assert (result.confusion[:, :-1] == metrics.confusion_matrix(true, ours)).all()
    assert [own.precision for own in result.per_label.values()] == pytest.approx(
        metrics.precision_score(true, ours, average=None)
    )
    assert result.detection.average_precision == pytest.approx(
        metrics.average_precision_score(true == "hill", chances[:, 0])
    )
    for name, (low, high) in result.intervals.items():
        assert low - 1e-6 <= getattr(result["village"], name) <= high + 1e-6


def test_no_label_and_unseen_labels_count_as_wrong(model):
    texts, labels = (
        ["aye bairn kirk", "", "", "nowt owt mardy", "aye"],
        ["hill", "hill", "fen", "marsh", None],
    )
    result = sociolect.evaluate(texts, labels, model=model)
    assert (result.accuracy, result.coverage) == (0.25, 0.5)
    assert "never saw the labels fen, marsh" in result.warnings[0]
    assert result.log_loss < 1
    merged = sociolect.evaluate(texts, labels, model=model, unseen="other")
    assert (merged.accuracy, merged.coverage, merged.per_label["other"].support) == (0.5, 0.5, 2)
    with pytest.raises(InputError, match="none in common"):
        sociolect.evaluate(texts, list("abcde"), model=model)


def test_only_limits_the_labels(model):
    result = sociolect.evaluate(TEST["text"], TEST["village"], model=model, only=["hill", "moor"])
    assert result.confusion[:, 2].sum() == 0
    assert cross_validate(only=["hill", "moor"]).confusion[:, 2].sum() == 0


def test_several_labels_a_text_are_scored_label_by_label():
    true, given = ["a+b", "a", "b", "c+a", "c"], [["a"], ["a"], ["a", "b"], ["a", "c"], None]
    result = sociolect.evaluate(list("vwxyz"), true, predictions=given, separator="+")
    marks = [[[label in (cell or "") for label in "abc"] for cell in column] for column in (true, given)]
    assert result.macro_f1 == pytest.approx(metrics.f1_score(*marks, average="macro"))
    assert result.accuracy == 0.4


def test_rare_sets_of_labels_stay_as_given_in_cross_validation():
    labels = [["hill", "port"] if row == 0 else [own] for row, own in enumerate(TRAIN["village"])]
    result = sociolect.evaluate(TRAIN["text"], labels, recipe=WORDS, authors=TRAIN["author"], folds=2)
    assert result.per_label["port"].support == 49


def test_intervals_widen_when_mistakes_go_by_author():
    labels, given = ["a", "b"] * 200, ["a", "b"] * 100 + ["b", "a"] * 100
    by_row, by_author = (
        sociolect.evaluate([""] * 400, labels, predictions=given, authors=authors).intervals["accuracy"]
        for authors in (None, np.arange(400) // 40)
    )
    assert np.ptp(by_author) > 4 * np.ptp(by_row)


def test_a_threshold_reaches_its_precision_at_the_base_rate():
    scores = np.linspace(0.995, 0.005, 100)
    true = np.where((np.arange(100) < 20) & (np.arange(100) != 10), "yes", "no")
    table = {"prediction": np.where(scores > 0.5, "yes", "no"), "probability": np.maximum(scores, 1 - scores)}
    here, rare = (
        sociolect.evaluate(
            [""] * 100, true, predictions=table, label="yes", precision=0.9, base_rate=rate
        ).detection
        for rate in (None, 0.001)
    )
    assert (here.thresholds[0].recall, here.thresholds[0].false_alarms_per_1000) == (1, pytest.approx(10))
    assert (rare.thresholds[0].recall, rare.thresholds[0].false_alarms_per_1000) == (10 / 19, 0)
    assert rare.thresholds[0].most_false_alarms_per_1000 > 40


@pytest.mark.parametrize("per", ["text", "author"])
@pytest.mark.parametrize(
    "how",
    [
        {"folds": 4},
        {"folds": TRAIN["fold"]},
        {"folds": TRAIN["forum"]},
        {"groups": TRAIN["forum"]},
        {"groups": TRAIN["forum"], "folds": TRAIN["fold"]},
    ],
)
def test_each_text_is_tested_once_with_its_author_fold_and_group_held_out(how, per):
    (plan,) = plans(Sample.of(TRAIN["text"], TRAIN["village"], TRAIN["author"], per=per, **how), 0)
    data = plan.rows.targets[0]
    assert sorted(np.concatenate([split.test for split in plan.splits])) == list(range(len(data)))
    assert len(data.posts.texts) == len(TRAIN)
    for split in plan.splits:
        assert len(split.train) > 0.25 * len(data)
        for column in [TRAIN["author"], *(value for value in how.values() if isinstance(value, pl.Series))]:
            assert not set(column.gather(data.first[split.train])) & set(
                column.gather(data.first[split.test])
            )
    by_forum_alone = [getattr(value, "name", "") for value in how.values()] == ["forum"]
    assert plan.shared_authors == 24 * by_forum_alone


def test_habits_of_authors_do_not_inflate_the_score():
    posts = villages(signal=0)
    how = {"per": "text", "recipe": "svm", "folds": posts["forum"]}
    assert cross_validate(posts, **how).accuracy < 0.55
    leaky = cross_validate(posts, **how, authors=None)
    assert leaky.accuracy > 0.8
    assert "writers may be on both sides" in leaky.split


@pytest.mark.parametrize("how", [{}, {"always_label": True}])
def test_copies_leave_the_training_side_and_are_counted(how):
    copies = TRAIN.filter(fold="0").head(5).with_columns(author=pl.lit("copycat"), fold=pl.lit("1"))
    posts = pl.concat([TRAIN, copies])
    result = cross_validate(posts, folds=posts["fold"], per="text", **how)
    assert result.targets[0].dropped_copies == 10
    assert result.confusion.sum() == len(posts)


def test_shared_counts_give_what_training_from_scratch_gives():
    shared, fresh = (cross_validate(per="text", always_label=flag) for flag in (False, True))
    assert (shared.confusion == fresh.confusion).all()
    assert shared.log_loss == pytest.approx(fresh.log_loss, abs=0.03)


def test_targets_of_each_kind_in_one_go():
    posts = villages(4, signal=0.5)
    result = cross_validate(posts, ["region", "author", "village"], folds=2)
    assert [one.target for one in result.targets] == ["region", "author", "village"]
    assert "split by text" in result.targets[1].split and "split by author" in result.split
    assert result["region"].accuracy >= result["village"].accuracy > 0.6


def test_a_label_that_only_one_fold_has_is_reported():
    posts = TRAIN.with_columns(
        village=pl.when(pl.col("author") == "w0-0").then(pl.lit("fen")).otherwise("village")
    )
    result = cross_validate(posts, folds=posts["fold"])
    assert result.per_label["fen"].recall == 0
    assert "never on their training side: fen" in result.warnings[0]
    with pytest.raises(InputError, match="only one author: fen"):
        cross_validate(posts)


def test_the_audit_exposes_a_collection_hashtag(cli):
    posts = villages(signal=0)
    posts.with_columns(text=pl.col("text") + " #" + pl.col("village") + "life").write_csv("posts.csv")
    how = ["posts.csv", "--target", "village", "--per", "text", "--recipe", "kosmajac-lid", "--json"]
    done = cli("evaluate", *how, "--keep", "hashtags", "--audit", "--folds", 2, "--report", "audit.html")
    found = json.loads(done.out)
    assert found["accuracy"] > 0.9 > 0.6 > found["audit"]["kept_tokens_masked"]["accuracy"]
    assert found["audit"]["content_masked"]["accuracy"] < 0.6
    assert found["audit"]["text_1_in_4"]["accuracy"] < found["accuracy"]
    assert {one["token"] for one in found["giveaways"]} == {"#hilllife", "#moorlife", "#portlife"}
    assert (
        "#hilllife (hill)"
        in json.loads(cli("train", *how, "--keep", "hashtags", "-o", "m").out)["warnings"][0]
    )
    assert json.loads(cli("train", *how, "-o", "m").out)["warnings"] == []


def test_train_shows_each_target_and_its_report(cli, tmp_path):
    TRAIN.write_csv("posts.csv")
    how = ["train", "posts.csv", "--target", "region", "--target", "village", "--per", "text", "-o", "m"]
    found = json.loads(cli(*how, "--json", "--report", "train.html").out)
    assert list(found["targets"]) == ["region", "village"]
    assert found["baseline"] == pytest.approx(2 / 3)
    assert found["targets"]["village"]["accuracy"] == pytest.approx(
        found["cards"]["village"]["accuracy"], abs=0.05
    )
    page = (tmp_path / "train.html").read_text("utf-8")
    for title in [
        "against the baseline",
        "Confusion matrix",
        "Reliability",
        "Precision and recall",
        "amount of text",
    ]:
        assert title in page
    assert "Markers in context" in page and "The surest mistakes" in page and "Model card" in page


@pytest.mark.parametrize(
    ("name", "per"),
    [
        ("p.csv", "text"),
        ("p.jsonl", "author"),
        ("p.fasttext", "text"),
        ("p.vardial", "text"),
        ("p.pan", "author"),
    ],
)
def test_our_predictions_score_as_the_model_does(cli, model, name, per):
    model.save("m")
    TEST.write_csv("test.csv")
    assert cli("predict", "m", "test.csv", "--per", per, "-o", name).status == 0
    direct = json.loads(cli("evaluate", "test.csv", "--model", "m", "--per", per, "--json").out)
    TEST.reverse().write_csv("test.csv")
    filed = json.loads(cli("evaluate", "test.csv", "--predictions", name, "--json").out)
    assert (filed["unit"], filed["confusion"], filed["log_loss"]) == (per, direct["confusion"], None)
    fields = {
        "accuracy",
        "macro_f1",
        "coverage",
        "log_loss",
        "calibration_error",
        "per_label",
        "split",
        "warnings",
    }
    assert fields <= set(direct)


@pytest.mark.parametrize(
    "content",
    [
        "a\nb\nb\n",
        "__label__a\n__label__b\n__label__b\n",
        "__label__a 1.00001\n__label__b 0.6\n__label__b 0.7\n",
    ],
)
def test_bare_labels_are_matched_by_position(cli, tmp_path, content):
    (tmp_path / "gold.txt").write_text("one two three\ta\nfour five six\tb\nseven eight nine\ta\n")
    (tmp_path / "run.txt").write_text(content)
    done = cli("evaluate", "gold.txt", "--predictions", "run.txt", "--json")
    assert json.loads(done.out)["accuracy"] == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Say what to evaluate"),
        (["--model", "m", "--folds", "3"], "--folds cannot apply"),
        (["--target", "village", "--folds", "1"], "at least 2 folds"),
        (["--target", "village", "--folds", "nope"], "no column 'nope'"),
        (["--target", "region", "--group", "region"], "only the class"),
        (["--target", "village", "--base-rate", "0.1"], "--label"),
        (["--target", "village", "--label", "fen"], "no label 'fen'"),
        (["--predictions", "short.csv"], "3 predictions for 144 texts"),
        (["--predictions", "other.csv", "--target", "village"], "other texts"),
    ],
)
def test_bad_usage_gets_a_message(cli, arguments, message):
    TRAIN.write_csv("posts.csv")
    pl.DataFrame({"prediction": ["hill", "moor", "port"]}).write_csv("short.csv")
    TEST.select("text", prediction="village").write_csv("other.csv")
    done = cli("evaluate", "posts.csv", *arguments)
    assert (done.status, done.out) == (2, "")
    assert message in done.err
