"""The quick readers against the standard library, and every parser against damaged input."""

import csv
import io
import json
import os
import random

import polars as pl
import pytest
from corpus.exports import BLUESKY, MASTODON, OUTBOX, PAGE, PAN, REDDIT, TWEETS
from hypothesis import given, settings
from hypothesis import strategies as st

from sociolect import InputError, read
from sociolect.corpus import spill
from sociolect.corpus.formats.jsonl import spelled
from sociolect.corpus.source import Source

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "15"))
CELLS = st.text('ab ,;"\n\té😀\\', max_size=8)
VALUES = st.none() | st.booleans() | st.integers(-(10**25), 10**25) | st.sampled_from([0.5, 2.0]) | CELLS
JUNK = [None, 7, -1.5, 10**30, "", "x", "\ud83d", [], [[]], [1, "a"], {}, {"id": {}}, True]
EXPORTS = {"twitter": TWEETS, "twarc": [PAGE], "reddit": REDDIT, "mastodon": [OUTBOX, *MASTODON]}
EXPORTS |= {"bluesky": BLUESKY}


@settings(max_examples=ROUNDS * 2)
@given(st.lists(CELLS, min_size=1, max_size=12), st.sampled_from(",;\t"), st.sampled_from([24, 10**6]))
def test_csv_gives_back_what_the_csv_module_wrote(save, tiny_memory, texts, separator, batch):
    tiny_memory(batch)
    texts = [text.replace("\t", "") for text in texts] if separator == "\t" else texts  # these are ambiguous
    content = io.StringIO()
    csv.writer(content, delimiter=separator).writerows([("id", "text"), *enumerate(texts)])
    assert read(save("a.csv", content.getvalue()))["text"].to_list() == [text or None for text in texts]


@settings(max_examples=ROUNDS * 2)
@given(st.lists(st.fixed_dictionaries({"text": VALUES}, optional={"n": VALUES}), min_size=1, max_size=8))
def test_json_lines_give_what_the_json_module_reads(save, tiny_memory, records):
    for batch in (60, 10**6):
        tiny_memory(batch)
        frame = pl.concat(Source.of(save("a.jsonl", records)).batches())
        assert frame["text"].to_list() == [spelled(record["text"]) or None for record in records]


def spoiled(value, chance):
    if chance.random() < 0.04:
        return chance.choice(JUNK)
    if isinstance(value, dict):
        return {key: spoiled(item, chance) for key, item in value.items() if chance.random() > 0.03}
    return [spoiled(item, chance) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("format", EXPORTS)
def test_misshapen_records_are_read_or_counted(save, format):
    chance = random.Random(0)
    records = [spoiled(record, chance) for _ in range(ROUNDS * 20) for record in EXPORTS[format]]
    source = Source.of(save("a.jsonl", EXPORTS[format] + records), format=format, skip_bad=True)
    assert source.read().height > ROUNDS
    assert source.tally.broken


SAMPLES = {
    "a.csv": 'Title\ntext;l\n"a\nb";1\nc;"[""x""]"\n',
    "a.tsv": 'text\tl\n"a\t1\nb\t2\n',
    "a.txt": "__label__a b\nc __label__d\n",
    "a.vardial": "a b c\tBE\nd\tZH\n",
    "a.jsonl": '{"text": "a", "l": ["x"]}\n{"text": "b\\ud83d", "n": 1e3}\n',
    "a.json": json.dumps(OUTBOX),
    "tweets.js": 'window.YTD.tweets.part0 = [{"tweet": {"full_text": "a"}}]',
    "a.xml": '<?xml version="1.0" encoding="UTF-8"?>' + PAN,
}


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_bytes_give_a_table_or_a_message(save, name):
    chance = random.Random(0)
    for _ in range(ROUNDS):
        content = bytearray(SAMPLES[name].encode())
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(content) + 1)
            content[at : at + chance.choice([0, 1, 9])] = chance.choices(b'",;\t\r\n{}[]<>\\\0\xff a', k=2)
        try:
            assert read(save(name, bytes(content)), skip_bad=chance.random() < 0.5)["text"].dtype == pl.String
        except InputError as error:
            assert name in str(error)


def test_regrouping_on_disk_keeps_authors_whole_and_restores_the_order(tiny_memory):
    tiny_memory(600)
    chance = random.Random(0)
    frame = pl.DataFrame({"author": chance.choices([None, *"abcdefghijklmnopqrst"], k=400), "n": range(400)})
    groups = list(spill.by_author(frame.iter_slices(30)))
    assert len(groups) > 3
    assert sum(group["author"].drop_nulls().n_unique() for group in groups) == 20
    assert pl.concat(spill.in_order(groups)).drop(spill.POSITION).equals(frame)
