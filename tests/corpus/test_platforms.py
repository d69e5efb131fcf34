import json
from datetime import UTC, datetime
from xml.etree import ElementTree

import polars as pl
import pytest
from corpus.exports import BLUESKY, MASTODON, OUTBOX, PAGE, PAN, REDDIT, TWEETS, tweet

from sociolect import InputError, read
from sociolect.corpus.opening import compressor
from sociolect.corpus.source import Source
from sociolect.corpus.write import write_table

TIME = datetime(2019, 4, 13, 10, tzinfo=UTC)


def posts(frame):
    assert frame["time"].to_list() == [TIME] * frame.height
    return frame.select("text", "author", "repost", "reply").rows()


@pytest.mark.parametrize("as_document", [False, True])
def test_twitter(save, as_document):
    source = Source.of(save("a.json", json.dumps(TWEETS, indent=1) if as_document else TWEETS))
    frame = source.read()
    assert posts(frame) == [
        ("Fish & chips #yum", "1234567890123456789", False, False),
        ("RT @bob: All of it", "2", True, False),
        ("@ann half \ufffd", "3", False, True),
    ]
    assert frame.select("latitude", "longitude").rows() == [(52.0, 4.0), (None, None), (11.0, 72.0)]
    assert frame.row(0, named=True).items() >= {"hashtags": ["yum"], "client": "Web", "stance": "for"}.items()
    assert source.tally.passed["notices of the stream"] == 2


def test_more_fields_of_an_export(save):
    path = save("a.jsonl", TWEETS)
    assert read(path, fields=["user.location"])["user.location"].to_list() == ["Delft"] * 3
    assert read(path, author="user.screen_name")["author"][0] == "user1234567890123456789"
    assert read(path, where=["Reply=true"])["author"].to_list() == ["3"]


def test_a_record_of_another_shape_is_a_broken_line(save):
    path = save("a.jsonl", [tweet("a", 1), {"user": "ann"}, tweet("b", 2)])
    with pytest.raises(InputError, match="line 2 is not a tweet"):
        read(path)
    assert read(path, skip_bad=True)["text"].to_list() == ["a", "b"]


def test_twarc_pages_stream_items_and_flat_tweets(save):
    first, second = PAGE["data"]
    users, original = PAGE["includes"]["users"], PAGE["includes"]["tweets"][0] | {"type": "retweeted"}
    flat = [
        first | {"author": users[0], "geo": PAGE["includes"]["places"][0]},
        second | {"author": users[0], "referenced_tweets": [original | {"author": users[1]}]},
    ]
    for records in (
        [PAGE, {"meta": {"result_count": 0}}],
        [PAGE | {"data": t} for t in (first, second)],
        flat,
    ):
        frame = read(save("a.jsonl", records))
        assert posts(frame) == [("A long & whole note", "7", False, True), ("RT @bob: All", "7", True, False)]
        assert frame.select("handle", "latitude", "longitude").row(0) == ("ann", 51.0, 5.0)
    with pytest.raises(InputError, match="line 2 is cut short"):
        read(save("a.jsonl", json.dumps(PAGE) + "\n" + json.dumps(PAGE)[:50]))


def test_x_archive(save, tmp_path):
    def part(text, **more):
        item = {"full_text": text, "id_str": "1", "created_at": "Sat Apr 13 10:00:00 +0000 2019"} | more
        return "window.YTD.tweets.part0 = " + json.dumps([{"tweet": item}], indent=2)

    save(
        "x/data/account.js", 'window.YTD.account.part0 = [{"account": {"accountId": "42", "username": "a"}}]'
    )
    save("x/data/tweets-part1.js", part("RT @bob: yes"))
    save("x/data/direct-messages.js", part("secret"))
    first = save("x/data/tweets.js", part("a = b", coordinates={"coordinates": ["4.5", "52"]}))
    assert posts(read(tmp_path / "x")) == [("a = b", "42", False, False), ("RT @bob: yes", "42", True, False)]
    assert read(first).select("author", "latitude").rows() == [("42", 52.0)]


@pytest.mark.parametrize("shape", ["dump", "slow", "listing"])
def test_reddit(save, shape):
    zstd, content = compressor("zstd"), "".join(json.dumps(record) + "\n" for record in REDDIT).encode()
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    listing = {"kind": "Listing", "data": {"children": [{"kind": "t1", "data": each} for each in REDDIT]}}
    if shape == "dump":
        path = save("RC_2019-04.zst", packer.compress(content) + packer.flush())
    else:
        path = save("a.json", content + b"{broken\n" if shape == "slow" else json.dumps(listing))
    frame = read(path, skip_bad=shape == "slow")
    assert posts(frame) == [
        ("> quoted\n\nMine & more", "ann", False, True),
        (None, None, False, False),
        ("Title\n\nBody", "007", False, False),
        ("Only a title", "bob", True, False),
    ]
    assert read(path, skip_bad=True, where=["Subreddit=europe", "score=1"]).height == 2
    assert frame.columns[-3:] == ["community", "flair", "stance"]
    assert frame.row(0)[-3:] == ("europe", "Netherlands", "for")


def test_mastodon(save, tmp_path):
    path = save("export/outbox.json", json.dumps(OUTBOX))
    text, actor = "@bob see https://a.example/long\n\n1 < 2", "https://m.example/users/ann"
    public = [(text, actor, False, True), ("https://m.example/1", actor, True, False)]
    assert posts(read(path)) == posts(read(tmp_path / "export")) == public
    assert read(path, fields=["visibility"])["visibility"].to_list() == [
        "public",
        "unlisted",
        "private",
        "direct",
    ]
    expected = [(text, "ann", False, True), (text, "bob@m.example", True, False)]
    assert (
        posts(read(save("a.json", json.dumps(MASTODON))))
        == posts(read(save("a.jsonl", MASTODON)))
        == expected
    )


def test_bluesky(save):
    text = "Café https://a.example/long/way and this https://b.example"
    assert posts(read(save("a.jsonl", BLUESKY))) == [
        (text, "did:plc:ann", False, True),
        (text, "did:plc:bob", False, True),
        ("https://bsky.app/profile/did:plc:ann/post/1", "did:plc:cy", True, False),
        (text, "did:plc:ann", False, True),
        (text, "did:plc:dee", True, False),
        (text, None, False, True),
    ]


def test_a_table_that_only_resembles_an_export_keeps_its_columns(save):
    record = {"id": "1", "text": "a &amp; b", "author_id": "7", "subreddit": "x", "user": "ann"}
    assert read(save("a.jsonl", [record])).to_dicts() == [record]
    assert "parent_id" in read(save("b.jsonl", REDDIT), format="jsonl", text="body")


@pytest.mark.parametrize(
    ("truth", "expected"),
    [
        ("bot:::bot", {"type": "bot", "gender": "bot"}),
        ("female:::canada", {"gender": "female", "variety": "canada"}),
        ("M:::25-34:::0:::-0.1", {"gender": "M", "age_group": "25-34", "extroverted": "0", "stable": "-0.1"}),
        ("1", {"label": "1"}),
    ],
)
def test_pan(save, tmp_path, truth, expected):
    save("pan/en/a1.xml", PAN)
    save("pan/en/truth.txt", f"a1:::{truth}\r\n")
    rows = read(tmp_path / "pan").to_dicts()
    assert rows == [{"text": text, "author": "a1", "lang": "en"} | expected for text in ("1 < 2", "a & b")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<!DOCTYPE author [<!ENTITY a "b">]><author><document>&a;</document></author>', "never expanded"),
        ("<author>" + "<a>" * 200, "nested more than"),
        (PAN[:-20], "not valid XML"),
    ],
)
def test_xml_that_is_refused(save, content, message):
    with pytest.raises(InputError, match=message):
        read(save("a.xml", content))


def test_pan_answers(tmp_path):
    frame = pl.DataFrame({"author": ["a1", "b2"], "lang": "en", "prediction_kind": ["bot", "human"]})
    write_table(frame.with_columns(prediction_gender=pl.lit("male")), tmp_path / "out.pan")
    answer = ElementTree.parse(tmp_path / "out.pan" / "a1.xml").getroot()
    assert (answer.tag, answer.attrib) == (
        "author",
        {"id": "a1", "lang": "en", "type": "bot", "gender": "bot"},
    )
    assert read(tmp_path / "out.pan").select("author", "gender").rows() == [("a1", "bot"), ("b2", "male")]
    with pytest.raises(InputError, match="cannot be the name"):
        write_table(frame.with_columns(author=pl.Series(["a", "../b"])), tmp_path / "bad.pan")
    assert [path.name for path in tmp_path.iterdir()] == ["out.pan"]
