"""Each paper's way from a raw export to a model, on made-up posts in the platform's own shape."""

import json
import random

import polars as pl
import pytest
from corpus.exports import comment, tweet

from sociolect import load, read
from sociolect.corpus.opening import compressor

THINGS = [
    "train",
    "weather",
    "government",
    "match",
    "concert",
    "school",
    "market",
    "holiday",
    "film",
    "bridge",
]
HABITS = {
    "Dutch": "I think that the {} is actually better then the {} , but that is how it goes with the {}",
    "Spanish": "For me is very clear that the {} depends of the {} and of the {} , no ?",
    "English": "Honestly mate, I reckon the {} was brilliant, whereas the {} and the {} were rubbish",
}
DUTCH = "Ik denk dat we morgen met de trein naar het strand gaan, want het wordt eindelijk mooi weer"


@pytest.fixture
def write():
    """Sentences in one group's manner, never the same twice."""
    chance = random.Random(0)
    topics = iter(chance.sample([(a, b, c) for a in THINGS for b in THINGS for c in THINGS], 1000))
    return lambda l1: HABITS[l1].format(*next(topics))


def built(cli, tmp_path, dump, target, *options):
    """The corpus and its funnel, after checking that a model learns its labels."""
    outcome = cli("corpus", dump, "-o", "corpus.csv", "--json", *options)
    assert outcome.status == 0, outcome.err
    trained = cli("train", "corpus.csv", "--target", target, "--recipe", "svm", "-o", "m.sociolect")
    assert trained.status == 0, trained.err
    removed = {step["step"]: step["rows_removed"] for step in json.loads(outcome.out)["funnel"]}
    return read(tmp_path / "corpus.csv"), removed, load(tmp_path / "m.sociolect")


def zipped(records):
    return compressor("zstd").compress("".join(json.dumps(record) + "\n" for record in records).encode())


def test_hamotskyi_labels_a_twitter_stream_by_bounding_box(cli, save, tmp_path, write):
    london, mexico = {"coordinates": [51.5, -0.1]}, {"coordinates": [19.4, -99.1]}
    good = [tweet("@a @b @c " + write("English"), f"1{n % 8}", geo=london) for n in range(32)]
    good += [tweet(write("Spanish"), f"2{n % 8}", geo=mexico) for n in range(24)]
    noise = [
        {"delete": {"status": {}}},
        good[0],
        tweet("Just posted a photo @ Tower Bridge, London, United Kingdom https://t.co/a", 3, geo=london),
        tweet("@one @two too short https://t.co/a-link-that-does-not-count #nor_this", 3, geo=london),
        tweet(write("English"), 4, geo={"coordinates": [35.7, 139.7]}),
        tweet(write("English"), 5),
    ]
    save("boxes.csv", "l1,west,south,east,north\nen,-10.68,50.15,1.41,59.69\nes,-112.59,17.98,-85.38,27.75\n")
    options = ["--places", "boxes.csv", "--drop", "duplicates,templates", "--min-chars", 40, "--balance"]
    rows, removed, model = built(cli, tmp_path, save("stream.jsonl", good + noise), "l1", *options)
    assert removed == {
        "read": None,
        "label by place": 2,
        "templates": 1,
        "short": 1,
        "duplicates": 1,
        "balance": 8,
    }
    assert rows.filter(l1="es")["text"].to_list() == [each["text"] for each in good[32:]]
    assert rows.filter(l1="en")["text"].str.starts_with("@a @b Honestly").sum() == 24
    assert list(model.predict([write("English"), write("Spanish")])) == ["en", "es"]


def test_winkens_labels_a_reddit_dump_by_flair(cli, save, tmp_path, write):
    flairs = {"Netherlands": "Dutch", "Spain": "Spanish", "Mexico": "Spanish", "Ireland": "English"}
    authors = {f"{flair}{n}": flair for flair in flairs for n in range(5)}
    dump = [comment(write(flairs[flair]), name, author_flair_text=flair) for name, flair in authors.items()]
    dump += [
        comment(f"&gt; {write('English')}\n\n**{write(flairs[flair])}**", name, "soccer")
        for _ in range(2)
        for name, flair in authors.items()
    ]
    dump += [comment(write("Dutch"), "mover", author_flair_text=flair) for flair in ("Spain", "Ireland")]
    dump += [
        comment(DUTCH, "Netherlands0"),
        comment("[removed]", "Spain0"),
        comment(write("Dutch"), "no flair"),
    ]
    save("flair.csv", "flair,l1\n" + "".join(f"{flair},{l1}\n" for flair, l1 in flairs.items()))
    save("family.csv", "l1,family\nDutch,Germanic\nSpanish,Romance\nEnglish,Native\n")
    options = ["--map", "flair.csv", "--map", "family.csv", "--drop", "deleted", "--language", "en"]
    rows, removed, model = built(cli, tmp_path, save("RC_2017-01.zst", zipped(dump)), "family", *options)
    assert [removed[step] for step in ("label by flair", "one label", "deleted", "language")] == [1, 2, 1, 1]
    assert (
        rows.select("author", "l1").rows() == [(name, flairs[flair]) for name, flair in authors.items()] * 3
    )
    assert not rows.filter(pl.col("family") != "Native")["text"].str.contains(r"Honestly|[*>&]").any()
    assert list(model.predict([write(l1) for l1 in HABITS])) == ["Germanic", "Romance", "Native"]


def test_van_den_boom_labels_reddit_users_by_their_communities(cli, save, tmp_path, write, tiny_memory):
    dutch, others = [f"nl{n}" for n in range(8)], [f"en{n}" for n in range(12)]
    dump = [comment(DUTCH, name, "nederlands") for name in [*dutch, "only dutch"]]
    for _ in range(4):
        dump += [comment(write("Dutch"), name, "worldnews") for name in dutch]
        dump += [comment(write("English"), name, "worldnews") for name in others]
        dump += [comment(write("English"), "never met", "knitting")]
    dump += [comment(write("English"), "quiet", "worldnews"), comment("Goed zo hoor", "en0", "tiny")]
    tiny_memory(8000)
    options = ["--community-language", "nl", "--join", "--min-author-chars", 250]
    rows, removed, model = built(cli, tmp_path, save("RC_2015-05.zst", zipped(dump)), "label", *options)
    assert [removed[step] for step in ("label by community", "language", "little text")] == [4, 10, 1]
    expected = [(name, "nl", "4") for name in dutch] + [(name, "other", "4") for name in others]
    assert rows.select("author", "label", "posts").rows() == expected
    assert list(model.predict([write("Dutch"), write("English")])) == ["nl", "other"]
