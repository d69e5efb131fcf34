import json

import numpy as np
import polars as pl
import pytest
from browser import open_page  # noqa: F401
from surveys import SURVEY, WAVE_2, themed, vectors_of


def test_a_survey_is_coded_beside_its_own_columns_and_the_next_wave_follows(cli, tmp_path):
    first = cli(
        "topics",
        SURVEY,
        "--by",
        "Gender",
        "--by",
        "age",
        "--weight",
        "weight",
        "--codebook",
        "book.toml",
        "-o",
        "one.csv",
        "--json",
    )
    assert first.status == 0, first.err
    result, coded = json.loads(first.out), pl.read_csv(tmp_path / "one.csv")
    higher = {
        (row["topic"], row["group"])
        for row in result["shares"]
        if row["differs"] and row["share"] > row["others"]
    }
    assert higher == {("family", "woman"), ("money", "man")}
    assert len([row for row in result["groups"] if row["by"] == "age"]) == 4
    assert coded[:, :5].equals(pl.read_csv(SURVEY))
    assert {topic["name"]: topic["answers"] for topic in result["topics"]} == {
        name.removeprefix("topic_"): coded[name].sum() for name in coded.columns if name.startswith("topic_")
    }
    book = tmp_path / "book.toml"
    book.write_text(edited := book.read_text("utf-8").replace('name = "family"', 'name = "kin"'), "utf-8")
    second = cli("topics", WAVE_2, "--codebook", book, "-o", "-")
    assert "topic_kin" in pl.read_csv(second.out.encode()).columns
    assert book.read_text("utf-8") == edited


def test_users_text_stays_text_in_the_table_and_the_report(cli, tmp_path, open_page):  # noqa: F811
    texts, themes = themed()
    hostile = "</style><script>alert(1)</script>"
    rows = {
        "Answer": [f"={text} {hostile}" for text in texts],
        "topic": [f"{hostile}{at % 2}" for at in range(150)],
    }
    pl.DataFrame(rows).write_csv(tmp_path / "in.csv")
    np.save(tmp_path / "v.npy", vectors_of(themes))
    options = ["--text", "answer", "--by", "topic", "--vectors", "v.npy", "--sweep", "2-3,5"]
    outcome = cli("topics", "in.csv", *options, "-o", "out.csv", "--report", "r.html")
    assert "fall into 3 topics" in outcome.out
    lines = (tmp_path / "out.csv").read_text().splitlines()
    assert lines[0].startswith("Answer,input_topic,topic,note,topic_")
    assert not lines[1].startswith("=")
    with open_page(tmp_path / "r.html") as page:
        assert hostile in page.inner_text("body")
        titles = page.locator("h2").all_inner_texts()
    assert {
        "Topic sizes",
        "Typical answers",
        "Shares by topic",
        "Coherence against the number of topics",
    } <= set(titles)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--by", "region"], "no column 'region'"),
        (["--weight", "gender"], "Row 1 has the weight"),
        (["--sweep", "9-2"], "Cannot read --sweep"),
        (["--graph", "g.csv"], "Only the method gtc"),
        (["--method", "gtc", "--word-vectors", "en.vec"], "needs a language code"),
        (["--vectors", SURVEY], "numpy.save"),
        (["--codebook", "out.csv"], "the same file"),
        (["--codebook", WAVE_2], "not valid TOML"),
    ],
)
def test_bad_usage_gives_one_message_and_no_output(cli, tmp_path, options, message):
    outcome = cli("topics", SURVEY, "-o", "out.csv", *options)
    assert (outcome.status, message in outcome.err, list(tmp_path.iterdir())) == (2, True, [])
