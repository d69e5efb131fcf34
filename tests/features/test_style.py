import re

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sociolect.base.errors import InputError
from sociolect.features.posts import Posts, TextSettings
from sociolect.features.readability import FORMULAS
from sociolect.features.style import COUNTS, style_counts
from sociolect.features.views import measures, symbols
from sociolect.text import spelling
from sociolect.text.english import FUNCTION_WORDS

WORDS = ["the", "The", "NASA", "iPhone", "sooo", "elephants", "don't", "a"]
OTHERS = {"42": "numbers", "🙂": "emoji", ":-)": "emoticons", "@bob": "mentions", "http://a.io": "urls"}
MARKS = [".", ",", "?", "--"]
tokens = st.lists(st.sampled_from([*WORDS, *OTHERS, *MARKS]), max_size=12)


def posts_of(texts, owners=None, **settings):
    return Posts.of(texts, owners, settings=TextSettings(**{"language": "en", **settings}))


def measured(name, text, **settings):
    made = measures(posts_of([text], **settings), name)
    return dict(zip(made.names, made.values[0].tolist(), strict=True))


def slow_counts(posts):
    every = [token for post in posts for token in post]
    words = [token for token in every if token in WORDS]
    sentences = [part for post in posts for part in re.split(r"(?<!\S)[.?]", " ".join(post))]
    openers = [found[0] for part in sentences if (found := [t for t in part.split() if t in WORDS])]
    return {
        **{name: every.count(token) for token, name in OTHERS.items()},
        "posts": sum(map(bool, posts)),
        "words": len(words),
        "letters": len("".join(words)),
        "title_case_words": words.count("The"),
        "capital_words": words.count("NASA"),
        "mixed_case_words": words.count("iPhone"),
        "elongated_words": words.count("sooo"),
        "long_words": sum(len(word) >= 7 for word in words),
        "short_words": sum(len(word) <= 3 for word in words),
        "function_words": sum(word.lower() in FUNCTION_WORDS for word in words),
        "sentences": len(openers),
        "lower_case_starts": sum(map(str.islower, openers)),
        "mark ,": every.count(","),
        "mark ?": every.count("?"),
        "mark -": 2 * every.count("--"),
        "mark '": every.count("don't"),
    }


@given(st.lists(tokens, min_size=1, max_size=3), st.booleans())
def test_counts_equal_a_slow_twin_with_or_without_masking(posts, masked):
    made = posts_of(list(map(" ".join, posts)), np.zeros(len(posts), int), mask_content=masked)
    counts, expected = dict(zip(COUNTS, style_counts(made)[0].tolist(), strict=True)), slow_counts(posts)
    assert {name: counts[name] for name in expected} == expected


@pytest.mark.parametrize("name", ["style", "articles", "readability", "spelling"])
def test_someone_elses_words_and_empty_texts_give_no_measure(name):
    texts = ["The cat sat.", "> I SHOUT!!!\nThe cat sat.", "", "RT @bob: I SHOUT"]
    values = measures(posts_of(texts), name).values
    assert np.array_equal(values[0], values[1]) and np.isnan(values[2:]).all()
    assert measures(posts_of([]), name).values.shape == (0, values.shape[1])


def test_articles_are_rates_per_word():
    assert measured("articles", "The cat, the dog and a 7 fox saw") == {"word a": 1 / 8, "word the": 2 / 8}


def test_stems_follow_the_language():
    def stems(text, stream="stems", **settings):
        return symbols(posts_of([text], **settings), stream).source.lists()[0]

    assert stems("The ponies’ owners, running 3rd") == ["the", "poni", "owner", "run", "3rd"]
    assert stems("The ponies were running", "content-stems") == ["poni", "run"]
    assert stems("The ponies were running", "content-words") == ["ponies", "running"]
    assert stems("niñas cantando", language="es+en") == ["niñ", "cant"]
    assert stems("ponies", language="und") == ["ponies"]


def test_readability_follows_the_formulas():
    english = measured("readability", "The table is heavy. We played loudly")
    assert english["flesch"] == pytest.approx(206.835 - 1.015 * 7 / 2 - 84.6 * 10 / 7)
    spanish = measured("readability", "El país tiene ciudades. ¿Quién leía?", language="es")
    assert spanish["fernandez_huerta"] == pytest.approx(206.84 - 1.02 * 6 / 2 - 60 * 12 / 6)


@pytest.mark.parametrize(
    ("language", "split"),
    [
        ("en", "the make makes box-es want-ed ta-ble late-ly ra-di-o na-tion play-ing did-n't league were"),
        ("es", "y hoy a-é-re-o que gue-rra pin-güi-no Pa-ra-guay dí-a cui-dar ba-úl es-tu-diáis a-yer"),
    ],
)
def test_syllables(language, split):
    words = pl.Series(split.lower().replace("-", "").split())
    assert FORMULAS[language].syllables(words).tolist() == [word.count("-") + 1 for word in split.split()]


def test_spelling_deltas():
    deltas = {"colour": 0, "color": 0, "dog's": 0, "well-known": 0, "don’t": 0, "recieve": 1, "eachother": 1}
    deltas |= {"goverment": 1, "definetly": 2, "zxqwvk": spelling.UNKNOWN}
    assert spelling.spelling_deltas(list(deltas)).tolist() == list(deltas.values())


def test_spelling_views_check_each_lower_case_word_once():
    text = "Recieve the neccesary neccesary zxqwvk"
    checks = spelling._dictionary().edits
    before = checks.cache_info().misses
    expected = {"spelling_delta": 4 / 5, "misspelled_words": 2 / 5, "unknown_words": 1 / 5}
    assert measured("spelling", text) == measured("spelling", text, mask_content=True) == expected
    assert symbols(posts_of([text]), "misspellings").source.lists() == [["neccesary"] * 2]
    assert "neccesary" not in symbols(posts_of([text], mask_content=True), "misspellings").source.strings()
    assert 1 <= checks.cache_info().misses - before <= 2


def test_a_language_with_no_dictionary_is_named():
    with pytest.raises(InputError, match=r"English only.*'fi'"):
        measured("spelling", "hyvää päivää", language="fi")
