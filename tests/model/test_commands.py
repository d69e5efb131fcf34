import json
from pathlib import Path

import polars as pl
import pytest
from writers import Town

from sociolect.corpus import spill

TOWN = Town()


@pytest.fixture
def trained(cli):
    TOWN.posts().write_csv("posts.csv")

    def train(*flags):
        outcome = cli("train", "posts.csv", "--target", "label", "-o", "model", *flags)
        assert outcome.status == 0, outcome.err
        return outcome

    return train


def test_train_prints_its_estimate_beside_the_baseline(trained):
    printed = trained().out
    assert "baseline" in printed and "split by author" in printed and "per author" in printed


def test_predict_keeps_rows_and_columns(cli, trained):
    trained("--per", "text")
    north = " ".join(TOWN.markers["north"])
    pl.DataFrame({"Body": [north, None, "🙂"], "note": ["a", "007", None]}).write_csv("new.csv")
    assert cli("predict", "model", "new.csv", "--text", "Body", "--top", 2, "-o", "out.parquet").status == 0
    out = pl.read_parquet("out.parquet")
    assert out.columns == [
        "Body",
        "input_note",
        "prediction",
        "probability",
        "prediction_2",
        "probability_2",
        "note",
    ]
    assert out["prediction"].to_list() == ["north", None, None] and out["input_note"][1] == "007"
    assert out["note"].is_null().to_list() == [True, False, False]
    lines = cli("predict", "model", "new.csv", "--text", "Body", "--json").out.splitlines()
    assert [json.loads(line)["prediction"] for line in lines] == ["north", None, None]


@pytest.mark.parametrize("held", [spill.HELD_BYTES, 1000])
def test_predict_gives_a_row_per_author_with_their_constant_columns(cli, trained, held, monkeypatch):
    trained()
    new = TOWN.posts(seed=2).sample(fraction=1, shuffle=True, seed=0).with_row_index("id")
    new.write_ndjson("new.jsonl")
    monkeypatch.setattr(spill, "HELD_BYTES", held)
    out = pl.read_csv(cli("predict", "model", "new.jsonl").out.encode())
    assert out.columns == ["author", "label", "prediction", "probability", "note"]
    assert out["author"].to_list() == new["author"].unique(maintain_order=True).to_list()
    assert (out["prediction"] == out["label"]).all()
    new.drop("author").write_csv("rows.csv")
    outcome = cli("predict", "model", "rows.csv")
    assert len(outcome.out.splitlines()) == new.height + 1 and "no author column" in outcome.err


def test_a_mapping_adds_coarser_targets(cli, trained):
    Path("map.csv").write_text("label,half\nnorth,up\nsouth,down\nwest,down\n")
    trained("--mapping", "map.csv")
    out = pl.read_csv(cli("predict", "model", "posts.csv").out.encode())
    assert ((out["prediction_label"] == "north") == (out["prediction_half"] == "up")).all()
    Path("map.csv").write_text("label,half\nnorth,up\n")
    assert (
        "no row for south, west"
        in cli("train", "posts.csv", "--target", "label", "--mapping", "map.csv", "-o", "m").err
    )


def test_bad_usage_writes_nothing(cli, trained):
    trained()
    before = Path("posts.csv").read_bytes()
    for arguments, message in [
        (["train", "posts.csv", "--target", "l1", "-o", "new"], "no column 'l1'"),
        (["train", "posts.csv", "--target", "label", "-o", "posts.csv"], "posts.csv"),
        (["train", "posts.csv", "--target", "label", "--recipe", "best", "-o", "new"], "auto"),
        (["predict", "posts.csv", "posts.csv", "-o", "new.csv"], "not a sociolect model"),
        (["predict", "model", "posts.csv", "--only", "east", "-o", "new.csv"], "no label east"),
    ]:
        outcome = cli(*arguments)
        assert outcome.status == 2 and message in outcome.err
    assert sorted(path.name for path in Path().iterdir()) == ["model", "posts.csv"]
    assert Path("posts.csv").read_bytes() == before


def test_an_interrupt_leaves_the_old_model(cli, trained, monkeypatch):
    trained()
    before = Path("model").read_bytes()

    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr("os.fsync", interrupt)
    assert cli("train", "posts.csv", "--target", "label", "--recipe", "svm", "-o", "model").status == 130
    assert Path("model").read_bytes() == before and len(list(Path().iterdir())) == 2


def test_a_printed_recipe_trains(cli, trained):
    assert "svm" in json.loads(cli("recipes", "--json").out)
    Path("mine.toml").write_text(cli("recipes", "svm").out.replace("[1, 5]", "[2, 3]"))
    trained("--recipe", "mine.toml")
    assert "ngrams = [2, 3]" in cli("recipes", "model").out


def test_the_demo_replaces_no_file_of_the_users(cli):
    Path("train.csv").write_text("text\nmine\n")
    assert cli("demo", "-o", ".").status == 2 and Path("train.csv").read_text() == "text\nmine\n"
