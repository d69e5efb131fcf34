import json
import pickle
import random
from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest
from accounts import START, WORDS, frame_of, person, program, sentence
from polars.testing import assert_frame_equal

import sociolect
from sociolect import InputError, find_bots
from sociolect.bots import batch
from sociolect.bots.find import bots_in, combine
from sociolect.corpus import spill
from sociolect.features.diversity import NAMES

PEOPLE = {f"person{seed}": person(seed) for seed in range(24)}


def edited(text, chance):
    return " ".join(chance.choice(WORDS) if chance.random() < 0.1 else word for word in text.split())


@pytest.fixture(scope="module")
def dump():
    chance = random.Random(1)
    pool = [sentence(chance, 10) for _ in range(30)]
    ring = {f"ring{n}": person(50 + n, 30) + [edited(text, chance) for text in pool] for n in range(5)}
    others = {"feed": program(1), "echo": [f"RT @u{n}: {sentence(chance)}" for n in range(30)]}
    return frame_of(PEOPLE | ring | others | {"quiet": person(70, 19), "blank": [""] * 25})


@pytest.fixture(scope="module")
def found(dump):
    return find_bots(dump)


def row(result, author):
    return result.table().row(by_predicate=pl.col("author") == author, named=True)


def test_programs_rank_first_with_their_reasons(found):
    table = found.table()
    assert table.columns == ["author", "posts", "score", "reasons", "group", "note", *NAMES]
    assert table["author"][:2].to_list() == ["feed", "echo"]
    assert "never replies" in row(found, "feed")["reasons"]
    assert "wording is repeated" in row(found, "feed")["reasons"]
    assert "100% of posts are reposts" in row(found, "echo")["reasons"]
    people = table.filter(pl.col("author").str.starts_with("person"))
    assert not people["reasons"].str.contains("pattern|wording|interval").any()


def test_few_posts_give_a_note_and_no_score(found):
    last = found.table().tail(2).sort("author")
    assert last["author", "posts", "score", "reasons"].rows() == [
        ("blank", 0, None, None),
        ("quiet", 19, None, None),
    ]
    assert last["note"].to_list() == ["no score: fewer than 20 posts"] * 2


def test_a_ring_is_found_with_what_it_shares(found, dump):
    (group,) = found.groups
    assert sorted(group.authors) == [f"ring{n}" for n in range(5)]
    assert found.table()["group"].drop_nulls().to_list() == [1] * 5
    assert 0.25 < group.shared["phrases"] < 0.7
    assert group.shares.endswith("of their wording")
    assert group.examples
    assert set(group.examples) <= set(dump.filter(pl.col("author").str.starts_with("ring"))["text"])


def test_groups_by_reposts_and_by_order_of_posts():
    chance = random.Random(2)
    reposts = [f"RT @u{n}: {sentence(chance)}" for n in range(30)]
    script = chance.choices(["{}", "#a {}", "@b {}", "{} https://example.org"], k=80)
    accounts = {f"fan{n}": chance.sample(reposts, 30) + person(40 + n, 5) for n in range(2)}
    accounts |= {f"puppet{n}": [form.format(sentence(chance)) for form in script] for n in range(3)}
    accounts |= {f"feed{n}": program(n, 80) for n in range(3)}
    puppets, fans = find_bots(frame_of(PEOPLE | accounts)).groups
    assert (len(puppets.authors), puppets.shares) == (3, "100% of their order of posts")
    assert (sorted(fans.authors), fans.shares.split(" of their ")[1]) == (["fan0", "fan1"], "reposts")
    assert set(fans.examples) <= set(reposts)


def test_stock_phrases_group_accounts_only_when_loose():
    chance = random.Random(3)
    stock = [sentence(chance, 10, 10) for _ in range(10)]
    frame = frame_of({f"user{n}": person(n, 60) + stock * 2 for n in range(3)})
    strict = find_bots(frame)
    assert (strict.groups, strict.loosely_alike) == ((), 3)
    assert len(find_bots(frame, loose=True).groups[0].authors) == 3


def test_a_crowd_that_cycles_through_stock_messages_is_grouped():
    chance = random.Random(4)
    stock = [sentence(chance, 10, 10) for _ in range(10)]
    crowd = {f"crowd{n}": person(100 + n, 40) + stock * 2 for n in range(40)}
    (group,) = find_bots(frame_of(PEOPLE | crowd)).groups
    assert sorted(group.authors) == sorted(crowd)
    assert set(group.examples) <= set(stock)


def test_a_chain_of_loose_pairs_is_no_crowd():
    chance = random.Random(5)
    stocks = [[sentence(chance, 10, 10) for _ in range(10)] * 2 for _ in range(16)]
    chain = frame_of({f"user{n}": person(100 + n, 40) + stocks[n] + stocks[n + 1] for n in range(15)})
    assert [len(group.authors) for group in find_bots(chain, loose=True).groups] == [15]
    assert not find_bots(chain).groups


def test_a_clock_earns_points_however_times_are_given():
    seconds = [START + 3600 * n for n in range(72)]
    dates = [datetime.fromtimestamp(second, UTC) for second in seconds]
    spellings = (
        seconds,
        dates,
        [date.isoformat() for date in dates],
        np.array(seconds, "datetime64[s]").astype("M8[ns]"),
    )
    tables = [find_bots(person(1, 72), ["a"] * 72, times=times).table() for times in spellings]
    for table in tables:
        assert_frame_equal(table, tables[0])
    assert tables[0]["score"][0] - find_bots(person(1, 72), ["a"] * 72).table()["score"][0] == pytest.approx(
        11
    )
    assert tables[0]["reasons"][0].startswith("99% of posts come at a fixed interval; posts around the clock")


def test_spilling_to_disk_changes_nothing(dump, found, monkeypatch):
    monkeypatch.setattr(spill, "HELD_BYTES", 100_000)
    monkeypatch.setattr(spill, "FRAME_BYTES", 60_000)
    assert len(list(spill.by_author(dump.iter_slices(200)))) > 2
    streamed = bots_in(dump.iter_slices(200))
    assert_frame_equal(streamed.table(), found.table())
    assert streamed.groups == found.groups


def test_batches_can_be_measured_elsewhere(dump, found):
    numbered = next(spill.numbered([dump]))
    odd = pl.col("author").str.contains("[13579]$")
    batches = [
        pickle.dumps(batch.measure_batch(numbered.filter(part))) for part in (odd, pl.lit(False), ~odd)
    ]
    assert_frame_equal(combine(map(pickle.loads, batches)).table(), found.table())


def test_rows_exported_twice_count_once(dump, found):
    twice = pl.concat([dump, dump.filter(pl.col("text") != "")])
    assert_frame_equal(find_bots(twice).table(), found.table())


def test_a_huge_account_is_measured_on_its_latest_posts(monkeypatch):
    monkeypatch.setattr(batch, "MOST_POSTS", 40)
    whole = frame_of({"sold": person(1) + program(1)})
    capped = row(find_bots(whole.reverse()), "sold")
    assert (capped["posts"], capped["score"]) == (80, row(find_bots(whole.tail(40)), "sold")["score"])


def test_what_the_input_never_records_is_no_reason():
    chance = random.Random(4)
    forum = {f"user{n}": [sentence(chance) for _ in range(25)] for n in range(20)}
    result = find_bots(frame_of(forum | {"bot": program(1)}))
    assert result.table()["author"][0] == "bot"
    assert not result.table()["reasons"].str.contains("never re").any()
    assert "forum" in result.warnings[0]


def test_constant_columns_stay_with_their_account():
    frame = frame_of({"a": person(1), "b": program(1)})
    table = find_bots(frame.with_columns(handle="@" + pl.col("author"), score=pl.lit("mine"))).table()
    assert table["author", "handle", "input_score"].rows() == [("b", "@b", "mine"), ("a", "@a", "mine")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "texts and their authors"),
        ({"authors": ["a"]}, "2 texts but 1 authors"),
        ({"authors": [None, ""]}, "No post has an author"),
        ({"authors": ["a", "a"], "times": ["soon", "late"]}, "Cannot read times such as 'soon'"),
        ({"authors": ["a", "a"], "replies": ["x", "y"]}, "True or False"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        find_bots(["one", "two"], **arguments)


def test_the_command(cli, dump, found, tmp_path):
    stray = dump.head(1).with_columns(author=None)
    pl.concat([dump, stray], how="vertical_relaxed").rename({"author": "user"}).write_csv("posts.csv")
    assert "--author" in cli("bots", "posts.csv").err
    outcome = cli("bots", "posts.csv", "--author", "user", "-o", "out.csv", "--json")
    summary = json.loads(outcome.out)
    assert (summary["scored"], summary["grouped"], summary["top"][0]["author"]) == (31, 5, "feed")
    assert summary["warnings"] == ["Posts with no author were left out: 1."]
    assert pl.read_csv("out.csv")["score"].to_list() == found.table()["score"].to_list()


@pytest.mark.parametrize(("content", "status"), [("text,author\n", 2), ("text,author\nhello,ann\n", 0)])
def test_next_to_nothing(cli, tmp_path, content, status):
    (tmp_path / "posts.csv").write_text(content)
    outcome = cli("bots", "posts.csv", "-o", "out.csv")
    assert (outcome.status, (tmp_path / "out.csv").exists()) == (status, not status)
    assert status or "No account has the 20 posts" in outcome.out


def test_the_report_keeps_names_as_text(cli, dump, tmp_path):
    dump.with_columns(author="<script>" + pl.col("author")).write_csv("posts.csv")
    outcome = cli("bots", "posts.csv", "--report", "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "not a probability" in " ".join(outcome.out.split())
    for title in ("Fingerprints, from", "Map of accounts", "Groups of alike accounts", "of the fingerprint"):
        assert title in page
    assert "<script>feed" not in page
    assert "&lt;script&gt;feed" in page


@pytest.mark.parametrize("recipe", ["bots", "kosmajac-bots", "kosmajac-bots-ngrams"])
def test_recipes_learn_and_need_twenty_posts(recipe, tmp_path):
    echoes = {f"bot-echo{n}": [f"RT @u{n}: {text}" for text in program(30 + n, 25)] for n in range(4)}
    train = frame_of(PEOPLE | {f"bot{n}": program(n) for n in range(12)} | echoes)
    model = sociolect.Profiler(recipe).fit(
        train["text"], train["author"].str.starts_with("bot"), authors=train["author"]
    )
    model.save(tmp_path / "model")
    new = [program(99), person(99), [f"RT @ann: {text}" for text in program(98)], program(97, 19)]
    authors = [n for n, texts in enumerate(new) for _ in texts]
    texts = [text for texts in new for text in texts]
    assert sociolect.load(tmp_path / "model").predict(texts, authors=authors).tolist() == [
        True,
        False,
        True,
        None,
    ]


def test_a_post_cut_inside_an_emoji_is_read():
    assert find_bots(["nice \ud83d"] * 20, ["ann"] * 20).table()["posts"].to_list() == [20]
