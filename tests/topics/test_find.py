from importlib.util import find_spec
from itertools import chain

import numpy as np
import pandas as pd
import pytest
from surveys import ENGLISH, FRENCH, SURVEY, same_partition, themed, vectors_of

import sociolect
from sociolect import InputError, find_topics
from sociolect.base.threads import use_threads
from sociolect.report.summary import summarize
from sociolect.text import encode
from sociolect.topics import languages
from sociolect.topics.pieces import Answers, clauses

TEXTS, THEMES = themed()
VECTORS = vectors_of(THEMES)
IN_ENGLISH, IN_FRENCH = list(chain(*ENGLISH)), list(chain(*FRENCH))


@pytest.mark.parametrize("method", ["sentences", "lda", "btm", "wntm"])
def test_each_method_finds_plain_themes_alike_at_any_thread_count(method):
    found = find_topics(TEXTS, topics=3, method=method)
    assert same_partition(found.table()["topic"], THEMES)
    with use_threads(1):
        assert find_topics(TEXTS, topics=3, method=method).table().equals(found.table())


def test_the_number_of_topics_is_chosen_where_it_is_plain():
    found = find_topics(TEXTS, vectors=VECTORS)
    assert same_partition(found.table()["topic"], THEMES)
    assert len(found.questions[0].trials) > 4


def test_a_sweep_does_not_override_the_number_asked_for():
    found = find_topics(TEXTS, vectors=VECTORS, topics=2, sweep=[1, 3])
    assert (len(found.topics), [trial.topics for trial in found.questions[0].trials]) == (2, [1, 2, 3])


def test_an_answer_has_every_topic_that_it_lists():
    texts = [*sociolect.read(SURVEY)["text"], "Good sleep, my family and enough money"]
    row = find_topics(texts, topics=5).table().row(-1, named=True)
    assert {name for name, value in row.items() if name.startswith("topic_") and value} == {
        "topic_sleep",
        "topic_family",
        "topic_money",
    }


def test_a_pasted_document_is_cut_with_a_warning():
    found = find_topics([*TEXTS, "school " * 3000 + "zebra " * 9000], topics=3, method="lda")
    assert "read only up to 20,000 characters: 1." in found.warnings[0]
    assert not any("zebra" in phrase for topic in found.topics for phrase in topic.phrases)


def test_lists_are_split_at_the_commas_of_other_scripts():
    texts = ["العائلة، الرياضة", "家人，运动"]
    answers = Answers(texts, [[], []], np.ones(2), ["ar", "zh"])
    assert clauses(answers)[0] == ["العائلة", "الرياضة", "家人", "运动"]


def test_a_large_survey_is_clustered_along_what_parts_its_topics():
    themes, random = np.arange(1200) % 4, np.random.default_rng(0)
    vectors = np.eye(60)[themes] + random.normal(0, 0.12, (1200, 60))
    texts = [f"answer {number}" for number in range(1200)]
    assert same_partition(find_topics(texts, vectors=vectors, topics=4).table()["topic"], themes)


def test_non_answers_keep_their_place_and_stay_out_of_shares():
    extra = ["Don't know"] * 200 + [None, "https://example.org", "🙂", "N/A", "asdfghjkl"]
    column = pd.Series(TEXTS + extra, index=np.arange(355) * 3)
    found = find_topics(column, topics=3, method="lda")
    assert found.table()["note"].to_list()[-6:] == [
        "non-answer",
        "empty",
        "no words",
        "no words",
        "non-answer",
        "gibberish",
    ]
    assert found.table()["topic"].null_count() == 205
    assert [topic.share for topic in found.topics] == pytest.approx([1 / 3] * 3)


@pytest.mark.parametrize("method", ["sentences", "lda", "btm", "wntm"])
@pytest.mark.parametrize("texts", [TEXTS[:10], ["bus fares"] * 30, ["bus", "bus", "all of it"]])
def test_few_answers_give_fewer_topics_and_say_so(texts, method):
    found = find_topics(texts, topics=8, method=method)
    assert 1 <= len(found.topics) <= 3
    assert "too few or too alike for 8 topics" in found.warnings[0]
    assert found.table().height == len(texts)
    assert summarize(found).finding.startswith(f"The answers fall into {len(found.topics)} topic")


def test_one_answer_is_one_topic():
    assert find_topics(["Parking"]).table().rows() == [("parking", None, 1)]


def test_questions_have_topics_of_their_own():
    found = find_topics([*TEXTS, ""], topics=3, method="lda", questions=["a"] * 75 + ["b"] * 75 + ["c"])
    table = found.table()
    assert [name[:8] for name in table.columns[2:]] == ["topic_a_"] * 3 + ["topic_b_"] * 3
    assert table[:75, 5:].sum_horizontal().sum() == 0
    assert found.warnings == ["Nobody answered c."]


def test_coherence_can_be_measured_on_a_reference():
    own = find_topics(TEXTS, topics=3, vectors=VECTORS)
    apart = find_topics(TEXTS, topics=3, vectors=VECTORS, reference=" ".join(TEXTS).split())
    assert own.topics[0].coherence.npmi > 0.3 > -0.5 > apart.topics[0].coherence.npmi


def test_an_english_encoder_never_reads_other_languages_silently(monkeypatch):
    monkeypatch.setattr(languages, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"not in English \(fr\).*multilingual"):
        find_topics(IN_ENGLISH + IN_FRENCH)
    found = find_topics(IN_ENGLISH + IN_FRENCH, topics=3, encoder=encode.ENGLISH)
    assert found.notes[:12] == [None] * 12
    assert found.notes[12:].count("other language") >= 11
    stray = find_topics([*IN_ENGLISH, "家人和朋友"], topics=3)
    assert stray.notes[-1] == "other language"
    assert "set aside: 1" in stray.warnings[0]


@pytest.mark.skipif(
    not find_spec("sentence_transformers"), reason='Install it with: pip install ".[multilingual]"'
)
def test_french_and_english_answers_share_topics():
    found = find_topics(IN_ENGLISH + IN_FRENCH, topics=3)
    assert found.settings.encoder == encode.MULTILINGUAL
    assert same_partition(found.table()["topic"], np.arange(24) // 4 % 3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"topics": 0}, "whole number from 1"),
        ({"method": "nmf"}, "no method 'nmf'"),
        ({"method": "lda", "encoder": "x"}, "no use for --encoder"),
        ({"vectors": VECTORS[:5]}, r"150 texts, but vectors of shape \(5, 8\)"),
        ({"vectors": VECTORS * np.nan}, "vector of row 1"),
        ({"by": {"age": [1, 2]}}, "150 texts but 2 age"),
        ({"weights": [1] * 149 + [-1]}, "Row 150 has the weight '-1'"),
        ({"texts": ["", "n/a"]}, "empty: 1, non-answer: 1"),
        ({"texts": []}, "no answers"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(InputError, match=message):
        find_topics(**{"texts": TEXTS} | options)
