"""On the cluster, each command gives what it gives on one machine."""

import json
from pathlib import Path

import polars as pl
import pytest
import tiny_models
from villages import villages

import sociolect
from sociolect.model import merged_counts

TABLES = {
    "predict texts": "predict text.model --top 2",
    "predict authors": "predict author.model",
    "predict adapted": "predict author.model --adapt",
    "rank": "rank author.model --label west",
    "profile authors": "profile",
    "profile groups": "profile --by region",
    "bots": "bots",
    "corpus of posts": "corpus --map map.csv --per text --drop reposts,near-duplicates --where origin=new",
    "corpus of authors": "corpus --map map.csv --drop all --max-posts 9 --chunk 7 --balance --test-share 0.3",
}


def leftovers():
    return list(Path().glob(".sociolect-*"))


@pytest.mark.parametrize("line", TABLES.values(), ids=TABLES)
def test_tables_and_summaries_equal_the_local_ones(cli, remote, shards, line):
    Path("map.csv").write_text("region,side\nnorth,up\nwest,left\n")
    arguments = [*line.split(), *shards, "-o", "out.csv", "--json"]
    here, expected = cli(*arguments), pl.read_csv("out.csv", infer_schema=False)
    Path("out.csv").unlink()
    there = remote(*arguments)
    assert (here.status, there.status) == (0, 0), there.err
    assert expected.height
    assert pl.read_csv("out.csv", infer_schema=False).equals(expected)
    assert _without_examples(there.out) == _without_examples(here.out)
    assert not leftovers()


def _without_examples(summary):
    return json.loads(summary, object_hook=lambda table: {k: v for k, v in table.items() if k != "examples"})


def test_shards_may_differ_in_format_and_columns(cli, remote, shards):
    Path("a.csv").write_text("Text;Author;Age\nhowdy among;ann;31\nbroken;line;has;more\n")
    Path("b.csv").write_text("text,author,age\n")
    Path("c.jsonl").write_text('{"text": "bairn whilst", "author": "ann", "age": 31, "tags": ["x"]}\n')
    arguments = ["predict", "text.model", "a.csv", "b.csv", "c.jsonl", "--skip-bad"]
    here, there = cli(*arguments), remote(*arguments)
    assert there.out == here.out
    assert there.out.startswith("Text,Author,Age,tags,prediction")
    assert "Skipped broken lines: 1." in there.err
    assert remote("predict", "author.model", "b.csv").out == cli("predict", "author.model", "b.csv").out


@pytest.mark.parametrize("per", ["text", "author"])
def test_a_model_from_merged_counts_equals_the_local_one(cli, remote, shards, monkeypatch, per):
    monkeypatch.setattr(merged_counts, "SHARD_CHARS", 5000)
    merges, merged = [], merged_counts.merged
    monkeypatch.setattr(merged_counts, "merged", lambda *given: merges.append(given[0]) or merged(*given))
    arguments = ["train", *shards, shards[0], "--target", "region", "--per", per, "--json", "-o"]
    assert cli(*arguments, "here.model").status == 0
    assert not merges
    outcome = remote(*arguments, "there.model")
    assert outcome.status == 0, outcome.err
    assert len(merges[0]) > 2
    assert Path("there.model").read_bytes() == Path("here.model").read_bytes()
    assert not leftovers()


@pytest.mark.parametrize(
    "line",
    ["evaluate --folds 2", "evaluate --folds 2 --open-set", "compare --folds 2 --recipe svm --vary c=1,9"],
)
def test_folds_give_the_local_scores(cli, remote, line):
    villages(noise=0.9).write_csv("posts.csv")
    arguments = [*line.split(), "posts.csv", "--target", "village", "--per", "text", "--json"]
    there = remote(*arguments)
    assert there.status == 0, there.err
    assert json.loads(there.out) == json.loads(cli(*arguments).out)


def test_trials_run_side_by_side_with_the_local_scores(cli, remote):
    villages(noise=0.9).write_csv("posts.csv")
    line = "tune posts.csv --target village --per text --budget 600 --trials 3 --json -o"
    here, there = (json.loads(run(*line.split(), "r.toml").out)["trials"] for run in (cli, remote))
    assert len(there) == 5
    assert [trial["score"] for trial in there] == [trial["score"] for trial in here]


def test_python_takes_a_client(cli, client, shards):
    posts, model = tiny_models.table(), tiny_models.model("text")
    with sociolect.Cluster(client) as cluster:
        assert sociolect.read("part*.jsonl").drop("id").equals(posts)
        assert leftovers()
        refitted = tiny_models.fitted(per="text")
        assert cluster.predict(refitted, "part*.jsonl", "out.parquet").rows == posts.height
    assert pl.read_parquet("out.parquet")["prediction"].to_list() == list(model.predict(posts["text"]))
    assert cluster.rank("author.model", shards, "rank.csv", label="west").head["author"][0].startswith("west")
    assert cluster.profile(shards, "out.csv", by="origin").groups == 2
    assert sum(cluster.corpus(shards, "out.csv", join=True, where={"origin": "old"}).rows.values()) == 6
    assert cluster.bots(shards).table().equals(sociolect.find_bots(sociolect.read(shards)).table())
    assert client.status == "running"
    assert not leftovers()
