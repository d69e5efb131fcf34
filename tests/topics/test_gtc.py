from importlib.util import find_spec
from itertools import chain
from xml.etree import ElementTree

import numpy as np
import pytest
from pipeline import needs_pipeline
from surveys import ENGLISH, FRENCH, SURVEY, same_partition

from sociolect import InputError, find_topics
from sociolect.topics import gtc
from sociolect.topics.settings import Settings
from sociolect.topics.survey import Survey

pytestmark = needs_pipeline


def vec_file(path, themes):
    rows = [
        f"{word} {' '.join(map(str, np.eye(3)[at]))}"
        for at, words in enumerate(themes)
        for word in words.split()
    ]
    path.write_text("\n".join([f"{len(rows)} 3", *rows]), encoding="utf-8")
    return path


@pytest.fixture
def english(tmp_path):
    themes = ["food diet vegetable fruit meal", "family grandchild child", "money pension worry saving bank"]
    return vec_file(tmp_path / "en.vec", themes)


def test_phrases_follow_the_patterns_after_spelling_repair():
    answers = Survey.of(["A helthy diet and good friends", "walking"]).answers
    pieces = gtc.read(answers, Settings(encoder="Xenova/all-MiniLM-L6-v2"))
    assert pieces.terms == [["healthy diet"], ["good friend"], ["walk"]]
    assert ("good", "friend", 1) in pieces.graph.rows()


@pytest.mark.parametrize("k_means", [False, True])
def test_word_vectors_come_from_a_vec_file(english, k_means):
    texts = [*chain(*ENGLISH), "the money and the food", "a quiet garden"]
    table = find_topics(texts, method="gtc", topics=3, word_vectors={"en": english}, k_means=k_means).table()
    assert same_partition(table["topic"][:12], np.arange(12) // 4)
    assert table[12:, 2:].sum_horizontal().to_list() == [2, 0]
    assert table["note"][-1] == "no topic fits"


def test_many_phrases_are_clustered_on_a_sparse_graph():
    from sociolect.text.encode import unit_rows
    from sociolect.topics.clustering import k_means

    themes = np.arange(900) % 3
    points = unit_rows(np.eye(12)[themes] + np.random.default_rng(0).normal(0, 0.13, (900, 12)))
    assert same_partition(k_means(gtc._spectral(gtc._affinity(points), 3, 0), np.ones(900), 3, 0), themes)


@pytest.mark.skipif(
    not find_spec("fr_core_news_sm"), reason="Install it with: python -m spacy download fr_core_news_sm"
)
def test_aligned_vectors_join_french_and_english(english, tmp_path):
    themes = [
        "aliment alimentation légume fruit repas",
        "famille enfant",
        "argent pension souci économie banque",
    ]
    files = {"en": english, "fr": vec_file(tmp_path / "fr.vec", themes)}
    texts = [*chain(*ENGLISH), *chain(*FRENCH)]
    topics = find_topics(texts, method="gtc", topics=3, word_vectors=files).table()["topic"]
    assert (topics[:12] == topics[12:]).sum() >= 10
    with pytest.raises(InputError, match="--word-vectors fr="):
        find_topics(texts, method="gtc", word_vectors={"en": english})


def test_the_word_graph_is_written_as_graphml_or_a_table(cli, tmp_path):
    for file in ("words.graphml", "words.csv"):
        outcome = cli(
            "topics",
            SURVEY,
            "--method",
            "gtc",
            "--topics",
            5,
            "--graph",
            file,
            "--codebook",
            "b.toml",
            "-o",
            f"{file}.tsv",
        )
        assert outcome.status == 0, outcome.err
    edges = ElementTree.parse(tmp_path / "words.graphml").findall(".//{*}edge")
    rows = (tmp_path / "words.csv").read_text().splitlines()[1:]
    assert [edge[0].text for edge in edges] == [row.split(",")[-1] for row in rows] != []
    assert (tmp_path / "words.graphml.tsv").read_text() == (tmp_path / "words.csv.tsv").read_text()
