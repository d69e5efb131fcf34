import json
import pickle

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from tiny_models import MARKS, model, posts_by, table

from sociolect.corpus import spill
from sociolect.evaluation import rank
from sociolect.evaluation.rank import Ranker, Ranking, rankings

NEW = table(30, 22, seed=1)


def ranked(kind, label="south", frames=(NEW,), **how):
    return pl.concat(rankings(Ranking(Ranker.of(model(kind).model_, label, **how)), frames))


def probabilities(frame, column="probability"):
    return dict(frame["author", column].rows())


def predicted(kind, column=1):
    shares = model(kind).predict_proba(NEW["text"], authors=NEW["author"])[:, column]
    return dict(zip(NEW["author"].unique(maintain_order=True), shares, strict=True))


def test_authors_come_best_first_with_the_probability_of_predict_and_the_evidence_of_explain():
    frame = ranked("author")
    assert frame["rank"].to_list() == list(range(1, 31)) and frame["probability"].is_sorted(descending=True)
    assert frame["author"][:10].str.starts_with("south").all()
    assert probabilities(frame) == pytest.approx(predicted("author"), rel=1e-3)
    for author, evidence in frame["author", "evidence"].rows()[:3]:
        spans = pl.DataFrame(model("author").explain(posts_by(author, NEW), label="south").spans)
        words = spans.group_by(pl.col("text").str.to_lowercase()).agg(pl.sum("weight"), pl.len())
        best = words.sort(pl.col("weight") / pl.col("len").sqrt(), descending=True).rows()[:5]
        assert evidence == "; ".join(f"“{word}”" + f" ×{uses}" * (uses > 1) for word, _, uses in best)


def test_a_model_of_texts_gives_the_mean_over_usable_posts():
    own = NEW.filter(~pl.col("text").str.starts_with("RT @"))
    own = own.with_columns(probability=model("text").predict_proba(own["text"])[:, 1])
    expected = probabilities(own.group_by("author").agg(pl.mean("probability")))
    assert probabilities(ranked("text")) == pytest.approx(expected, rel=1e-3)


def test_a_base_rate_shifts_the_odds_and_keeps_the_order():
    plain, rare = ranked("masked"), ranked("masked", base_rate=0.01)
    shares = plain["probability"].to_numpy()
    has, rest = shares * 0.01 / (1 / 3), (1 - shares) * 0.99 / (2 / 3)
    assert rare["author"].equals(plain["author"])
    assert rare["probability"].to_numpy() == pytest.approx(has / (has + rest), rel=1e-2)


def test_a_coarser_label_sums_its_classes():
    assert ranked("nested", "new")["author"][-10:].str.starts_with("north").all()


def test_a_masked_model_is_shown_beside():
    frame = ranked("author", beside=model("masked").model_)
    assert probabilities(frame, "probability_masked") == pytest.approx(predicted("masked"), rel=1e-3)


def test_posts_spread_over_a_stream_that_spills_give_the_same_table(monkeypatch):
    whole = ranked("author")
    for name, value in {
        "HELD_BYTES": 20_000,
        "FRAME_BYTES": 2000,
        "_ROWS_A_BUCKET": 7,
        "_BUCKETS": 8,
    }.items():
        monkeypatch.setattr(spill, name, value)
    monkeypatch.setattr(rank, "_JOB_CHARS", 2000)
    assert_frame_equal(ranked("author", frames=NEW.iter_slices(100)), whole)


def test_a_batch_can_be_ranked_in_another_process():
    ranker, (frame,) = Ranker.of(model("author").model_, "west"), spill.by_author([NEW])
    there = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(ranker.batch))(frame)))
    assert_frame_equal(there.table, ranker.batch(frame).table)


def test_a_model_that_is_not_linear_explains_the_first_authors_by_occlusion():
    frame = ranked("stack", occluded=3)
    assert frame["evidence"].is_not_null().to_list() == [True] * 3 + [False] * 27
    assert all(any(word in line for word in MARKS["south"]) for line in frame["evidence"][:3])
    assert ranked("forest", "north", occluded=2)["evidence"][0]


def test_authors_with_no_evidence_come_last_with_no_rank(cli):
    model("author").save("m")
    bare = pl.DataFrame({"text": ["RT @bo: howdy", None], "author": ["echo", "silent"]})
    pl.concat([bare, NEW["text", "author"]]).rename({"author": "who"}).write_csv("posts.csv")
    outcome = cli(
        "rank", "m", "posts.csv", "--label", "south", "--author", "who", "-o", "out.parquet", "--json"
    )
    last = pl.read_parquet("out.parquet").tail(2)
    assert last["author", "rank", "probability", "evidence"].rows() == [
        (name, None, None, None) for name in bare["author"]
    ]
    assert last["note"].is_not_null().all()
    summary = json.loads(outcome.out)
    assert (summary["total"], summary["ranked"]) == (32, 30) and "--base-rate" in summary["warnings"][0]


def test_without_authors_each_row_is_ranked_and_keeps_its_columns(cli):
    model("text").save("m")
    pl.DataFrame({"text": ["the bairn", "howdy there"], "rank": ["a", "b"]}).write_csv("posts.csv")
    assert "howdy there" in cli("rank", "m", "posts.csv", "--label", "south", "-o", "out.csv").out
    assert pl.read_csv("out.csv")["input_rank", "rank"].rows() == [("b", 1), ("a", 2)]


@pytest.mark.parametrize("header", ["text", "text,author"])
def test_an_empty_table_gives_an_empty_ranking(cli, tmp_path, header):
    model("author").save("m")
    (tmp_path / "posts.csv").write_text(header + "\n")
    assert "Ranked 0 of 0" in cli("rank", "m", "posts.csv", "--label", "south", "-o", "out.csv").out
    assert {"author", "rank", "probability", "evidence"} <= set(pl.read_csv("out.csv").columns)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--label", "east"], "north, south, west"),
        (["--label", "west", "--base-rate", "5"], "between 0 and 1"),
    ],
)
def test_bad_usage_writes_nothing(cli, tmp_path, arguments, message):
    model("author").save("m"), NEW.write_csv("posts.csv")
    outcome = cli("rank", "m", "posts.csv", "-o", "out.csv", *arguments)
    assert outcome.status == 2 and message in outcome.err and not (tmp_path / "out.csv").exists()
