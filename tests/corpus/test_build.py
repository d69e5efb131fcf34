import json
import random

import polars as pl
import pytest
from corpus.exports import TWEETS

from sociolect import read


@pytest.fixture
def build(cli, save, tmp_path):
    """Run ``corpus`` on records or a file; gives the rows written and the summary."""

    def run(data, *options):
        path = save("in.jsonl", data) if isinstance(data, list) else data
        outcome = cli("corpus", path, "-o", "out.jsonl", "--json", *options)
        assert outcome.status == 0, outcome.err
        return read(tmp_path / "out.jsonl"), json.loads(outcome.out)

    return run


def table(columns, *rows):
    return [dict(zip(columns.split(), row, strict=True)) for row in rows]


def crowd(count=300):
    chance = random.Random(0)
    authors = chance.choices(range(40), k=count)
    words = ["the", "house", "was", "green", "and", "we", "never", "left", "because", "of", "rain"]
    texts = (" ".join(chance.choices(words, k=chance.randint(1, 9))) for _ in authors)
    return table(
        "text author flair", *((t, f"a{a}", "xy"[a % 4 == 0]) for t, a in zip(texts, authors, strict=True))
    )


def test_by_default_no_post_is_dropped(build):
    rows, summary = build(
        table("text author", ("a &amp; b", "x"), ("a & b", "x"), ("RT @y: c", None), (None, "z"))
    )
    assert rows["text"].to_list() == ["a & b", "a & b", "RT @y: c", None]
    assert (summary["rows"], summary["authors"], summary["cleaned"]["entities"]) == (4, 2, 1)


def test_the_funnel_counts_posts_and_authors(build):
    posts = table(
        "text author", ("one", "a"), ("one", "b"), ("RT @a: one", "c"), (None, "a"), ("two", "[deleted]")
    )
    rows, summary = build(posts, "--drop", "deleted,reposts", "--drop", "duplicates", "--min-posts", 1)
    assert rows.rows() == [("one", "a")]
    assert [(step["step"], step["rows_removed"], step["authors_removed"]) for step in summary["funnel"]] == [
        ("read", None, None),
        ("deleted", 1, 0),
        ("reposts", 1, 1),
        ("duplicates", 1, 1),
        ("no author", 1, 0),
        ("few posts", 0, 0),
    ]


@pytest.mark.parametrize("shape", [[], ["--join"], ["--chunk", 7]])
def test_a_stream_spilled_to_disk_gives_the_same_corpus(build, save, tiny_memory, shape):
    save("map.csv", "flair,label\nx,big\ny,small\n")
    options = ["--map", "map.csv", "--drop", "all", "--max-posts", 6, "--min-posts", 2, "--balance", *shape]
    options += ["--test-share", 0.3]
    rows, summary = build(crowd(), *options)
    assert rows["label"].value_counts()["count"].n_unique() == 1
    assert rows.select("author", "split").n_unique() == rows["author"].n_unique()
    tiny_memory(4000)
    again, same = build(crowd(), *options)
    assert again.equals(rows)
    assert same == summary


def test_mappings_chain_and_spread_over_an_author(build, save):
    save("a.csv", "Flair;l1\nGermany;German\nAustria;German\nSpain;Spanish\n")
    save("b.csv", "l1,family\nGerman,Germanic\nSpanish,Romance\n")
    save("c.csv", "forum,domain\neurope,in\n*,out\n")
    posts = table(
        "text author flair forum l1",
        ("1", "ann", "germany", "europe", "mine"),
        ("2", "ann", None, "cats", "mine"),
        ("3", "ann", "Austria", "europe", "mine"),
        ("4", "bob", "Spain", "europe", "mine"),
        ("5", "bob", "Austria", "europe", "mine"),
        ("6", "cy", "Earth", "europe", "mine"),
    )
    rows, _ = build(posts, "--map", "a.csv", "--map", "b.csv", "--map", "c.csv")
    assert rows.select("text", "input_l1", "l1", "family", "domain").rows() == [
        (text, "mine", "German", "Germanic", domain)
        for text, domain in zip("123", ["in", "out", "in"], strict=True)
    ]
    assert build(posts, "--map", "a.csv", "--per", "text")[0]["text"].to_list() == [*"1345"]


def test_mapping_by_hashtag(build, save):
    save("tags.csv", "hashtag,l1\n#Bahn,de\ntatort,de\nparis,fr\n")
    texts = ["#bahn #Tatort", "#bahn #paris", "#other #paris", "none"]
    assert build([{"text": text} for text in texts], "--map", "tags.csv")[0].rows() == [
        (texts[0], "de"),
        (texts[2], "fr"),
    ]


def test_places(build, save):
    triangle, hole = [[0, 0], [10, 0], [0, 10], [0, 0]], [[1, 1], [2, 1], [2, 2], [1, 2], [1, 1]]
    shape = {"properties": {"NAME": "land"}, "geometry": {"type": "Polygon", "coordinates": [triangle, hole]}}
    save("land.geojson", json.dumps({"type": "FeatureCollection", "features": [shape]}))
    points = {"in": (4, 4), "corner": (8, 8), "hole": (1.5, 1.5), "east": (-179, 0), "both": (8.5, 0.5)}
    posts = table(
        "text lon lat", *((name, *point) for name, point in points.items()), ("nowhere", None, None)
    )
    rows, _ = build(
        posts, "--places", "land.geojson", "--box", "fiji=170,-5,-170,5", "--box", "coast=8,0,9,1"
    )
    assert rows.select("text", "label").rows() == [("in", "land"), ("east", "fiji")]


def test_joining_keeps_constant_columns_and_marks_reposts(build):
    posts = table(
        "text author l1 n", ("one", "a", "nl", 1), ("x", "b", "de", 2), ("RT @b: x\ny", "a", "nl", 3)
    )
    assert build(posts, "--join")[0].to_dicts() == table(
        "text author l1 posts", ("one\n> RT @b: x\n> y", "a", "nl", "2"), ("x", "b", "de", "1")
    )


def test_chunks_are_equal(build):
    posts = table(
        "text author", ("a b", "x"), ("你好世界", "y"), ("RT @y: no", "x"), ("c d, e f g", "x"), ("h", "z")
    )
    assert build(posts, "--chunk", 3)[0].rows() == [("a b\nc", "x"), ("d, e f", "x"), ("你好世", "y")]


def test_a_file_for_each_part(cli, save, tmp_path):
    options = ["--target", "flair", "--test-share", 0.2, "--dev-share", 0.1]
    assert cli("corpus", save("in.jsonl", crowd()), "-o", "{split}.csv", *options).status == 0
    parts = [read(tmp_path / f"{part}.csv").unique("author") for part in ("train", "test", "dev")]
    assert [sorted(part["flair"].value_counts()["count"]) for part in parts] == [[7, 21], [2, 6], [1, 3]]


def test_pseudonyms_depend_on_the_key_and_leave_no_name(build, save, cli, tmp_path):
    text = "hi @ann, u/ann, ann@m.example and https://twitter.com/ann/status/1"
    posts = table("text author username", (text, "ann", "ann"), ("b", "bob", None))
    rows, _ = build(posts, "--pseudonyms", "key", "--report", "r.html", "--min-chars", 1)
    assert "ann" not in (tmp_path / "out.jsonl").read_text()
    assert f"@{rows['author'][0]}," in rows["text"][0]
    assert (tmp_path / "key").stat().st_mode & 0o077 == 0
    assert build(posts, "--pseudonyms", "key")[0].equals(rows)
    assert set(build(posts, "--pseudonyms", "other")[0]["author"]).isdisjoint(rows["author"])
    tweets, summary = build(TWEETS, "--pseudonyms", "key")
    assert all(tweets[name].str.contains("^u[0-9a-f]{16}$").all() for name in ("author", "handle", "id"))
    assert "coordinates" in summary["warnings"][0]


def test_shared_task_lines_hold_the_label(cli, save, tmp_path):
    save("map.csv", "flair,l1\nx,big\n")
    cli("corpus", save("in.jsonl", table("text flair", ("a", "x"))), "--map", "map.csv", "-o", "out.fasttext")
    assert (tmp_path / "out.fasttext").read_text() == "__label__big a\n"


def test_the_report_shows_the_funnel_and_what_was_removed(cli, save, tmp_path):
    posts = table("text", ("long enough to stay",), ("<b>ig",))
    outcome = cli(
        "corpus", save("a.jsonl", posts), "-o", "-", "--clean", "none", "--min-chars", 9, "--report", "r.html"
    )
    assert outcome.out == "text\nlong enough to stay\n"
    assert "&lt;b&gt;ig" in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--min-chars", 99, "--max-posts", 1, "--join", "--test-share", 0.5], "after the step 'short'"),
        (["--min-posts", 9, "--chunk", 2, "--target", "flair", "--balance"], "after the step 'few posts'"),
        (["--map", "none.csv", "--drop", "all"], "Values with no label: x"),
        (["--map", "twice.csv"], "two different labels"),
        (["--map", "other.csv"], "no column 'land'"),
        (["--drop", "spam"], "no step 'spam'"),
        (["--balance"], "--target"),
        (["--box", "a=1,2,3"], "is not a box"),
        (["--box", "a=1,2,3,4"], "no columns latitude and longitude"),
        (["--places", "other.csv"], "not a table of boxes"),
        (["--community-language", "nl"], "community or subreddit"),
        (["--language", "english"], "no language code"),
        (["--test-share", 1], "something to train on"),
        (["--pseudonyms", "none.csv"], "short enough to guess"),
        (["-o", "in.csv"], "also an input"),
    ],
)
def test_bad_requests_leave_no_output(cli, save, tmp_path, options, message):
    save("none.csv", "flair,l\nz,1\n")
    save("twice.csv", "flair,l\nx,1\nX,2\n")
    save("other.csv", "land,l\nx,1\n")
    outcome = cli("corpus", save("in.csv", "text,author,flair\nhello,a,x\n"), "-o", "out.csv", *options)
    assert outcome.status == 2
    assert message in outcome.err
    assert len(list(tmp_path.iterdir())) == 4


def test_a_thousand_labels_are_not_listed(build):
    rows, summary = build([{"text": "a", "label": n} for n in range(1100)], "--balance")
    assert (rows.height, summary["labels"]) == (1100, [])


def test_without_authors_a_split_says_that_it_is_by_row(build):
    rows, summary = build([{"text": str(n)} for n in range(10)], "--test-share", 0.2)
    assert rows.filter(pl.col("split") == "test").height == 2
    assert "by row" in summary["warnings"][0]
